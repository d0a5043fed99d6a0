//! Writes a function's blocks, the cold ones last, with the moves that the register allocator asks for.

use super::encoding::{ALIGNMENT, Assembler, Place, RBP, RSP};
use super::registers::{PRESERVED, Steps, Task, class, environment};
use crate::form::{End, Function, Op, Type};
use regalloc2::{Allocation, Block, Edit, Function as _, Inst, InstOrEdit, Output, RegClass, RegallocOptions};
use smallvec::SmallVec;

const PAGE_BYTES: usize = 4096;
const LOOP_ALIGNMENT: usize = 16;
const CLEAR_UPPER_LANES: [u8; 3] = [0xC5, 0xF8, 0x77];

struct Writer<'a> {
    function: &'a Function,
    steps: &'a Steps<'a>,
    allocated: &'a Output,
    code: Assembler,
    /// The stack holds arguments, then a spare vector, and from here on spilled values.
    first_spill: i32,
    jumps: Vec<(usize, Block)>,
}

pub fn compile(function: &Function) -> Vec<u8> {
    let steps = &Steps::new(function);
    let options = RegallocOptions { validate_ssa: cfg!(debug_assertions), ..RegallocOptions::default() };
    let allocated = &regalloc2::run(steps, &environment(function.lanes), &options).expect("the form is SSA");
    let spare_slot = (steps.passed_bytes as usize).next_multiple_of(ALIGNMENT) as i32;
    let (code, first_spill) = (Assembler::new(function.lanes, spare_slot), spare_slot + ALIGNMENT as i32);
    let mut writer = Writer { function, steps, allocated, code, first_spill, jumps: vec![] };
    writer.write();
    writer.code.finish()
}

impl Writer<'_> {
    fn write(&mut self) {
        let all = (0..self.steps.num_blocks()).map(Block::new);
        let mut blocks: Vec<_> = all.filter(|&block| self.destination(block) == block).collect();
        blocks.sort_by_key(|&block| self.is_cold(block));
        let mut starts = vec![0; self.steps.num_blocks()];
        self.open_frame();
        for (at, &block) in blocks.iter().enumerate() {
            if !self.is_cold(block) && self.steps.block_preds(block).iter().any(|&from| from >= block) {
                self.code.align(LOOP_ALIGNMENT);
            }
            starts[block.index()] = self.code.bytes.len();
            for next in self.allocated.block_insts_and_edits(self.steps, block) {
                match next {
                    InstOrEdit::Edit(&Edit::Move { from, to }) => {
                        let class = from.as_reg().or(to.as_reg()).expect("one is a register").class();
                        self.code.transfer(class, self.place(to), self.place(from));
                    }
                    InstOrEdit::Inst(step) => self.step(step, block, blocks.get(at + 1).copied()),
                }
            }
        }
        for &(end, to) in &self.jumps {
            self.code.patch([end - 4, end], starts[to.index()]);
        }
    }

    fn is_cold(&self, block: Block) -> bool {
        self.function[self.function.order[block.index()]].is_cold
    }

    /// The first block on the way that does more than jump. The head of a loop counts as one, so that the way ends.
    fn destination(&self, mut block: Block) -> Block {
        while let ([next], [_]) = (self.steps.block_succs(block), self.steps.block_preds(block))
            && self.allocated.block_insts_and_edits(self.steps, block).nth(1).is_none()
        {
            block = *next;
        }
        block
    }

    fn place(&self, allocation: Allocation) -> Place {
        match allocation.as_reg() {
            Some(register) => Place::Register(register.hw_enc() as u8),
            None => Place::on_stack(self.first_spill + 8 * allocation.index() as i32),
        }
    }

    fn open_frame(&mut self) {
        let bytes = (self.first_spill as usize + 8 * self.allocated.num_spillslots).next_multiple_of(ALIGNMENT);
        let push = |code: &mut Assembler, register| code.general(false, &[0xFF], 6, Place::Register(register));
        [RBP].into_iter().chain(PRESERVED).for_each(|register| push(&mut self.code, register));
        self.code.transfer(RegClass::Int, Place::Register(RBP), Place::Register(RSP));
        self.code.arithmetic(Op::And, RSP, Place::Constant((ALIGNMENT as u64).wrapping_neg()));
        // A stack may grow only a page at a time.
        let touch = |code: &mut Assembler| code.wide(&[0x85], RSP, Place::on_stack(0));
        touch(&mut self.code);
        for taken in (0..bytes).step_by(PAGE_BYTES) {
            self.code.arithmetic(Op::Sub, RSP, Place::Constant((bytes - taken).min(PAGE_BYTES) as u64));
            touch(&mut self.code);
        }
    }

    fn close_frame(&mut self) {
        self.code.put(&CLEAR_UPPER_LANES);
        self.code.transfer(RegClass::Int, Place::Register(RSP), Place::Register(RBP));
        let pop = |code: &mut Assembler, register| code.general(false, &[0x8F], 0, Place::Register(register));
        [RBP].into_iter().chain(PRESERVED).rev().for_each(|register| pop(&mut self.code, register));
        self.code.put(&[0xC3]);
    }

    fn jump(&mut self, code: &[u8], to: Block) {
        self.code.put(&[code, &[0; 4]].concat());
        self.jumps.push((self.code.bytes.len(), to));
    }

    fn step(&mut self, at: Inst, block: Block, following: Option<Block>) {
        let (function, step) = (self.function, &self.steps.steps[at.index()]);
        let mut allocations = self.allocated.inst_allocs(at).iter().map(|&it| self.place(it));
        let source = |constant: &Option<u64>| constant.map(Place::Constant).or_else(|| allocations.next());
        let sources: SmallVec<[_; 4]> = step.sources.iter().filter_map(source).collect();
        let result = allocations.next().map_or(0, Place::register);
        match step.task {
            Task::Begin => {}
            Task::Constant(ty, bits) => {
                self.code.transfer(class(ty, function.lanes), Place::Register(result), Place::Constant(bits))
            }
            Task::Pass(offset) => self.code.transfer(RegClass::Int, Place::on_stack(offset), sources[0]),
            Task::Do(it) => {
                let types: SmallVec<[_; 5]> = it.operands.iter().chain(&it.result).map(|&it| function[it].ty).collect();
                if it.op == Op::Call {
                    // The C library has code for SSE, which is slow while they are in use.
                    self.code.put(if types.iter().any(|ty| ty.is_vector()) { &[] } else { &CLEAR_UPPER_LANES });
                    self.code.general(false, &[0xFF], 2, sources[0]);
                } else if types.iter().all(|&ty| ty == Type::Long) || matches!(it.op, Op::Select(_)) {
                    self.code.scalar(it.op, &types, result, &sources);
                } else {
                    self.code.vector(it.op, &types, result, &sources);
                }
            }
            Task::End(End::Return(_)) => self.close_frame(),
            Task::End(end) => {
                let mut targets: SmallVec<[_; 2]> =
                    self.steps.block_succs(block).iter().map(|&it| self.destination(it)).collect();
                if let &End::Branch(condition, [first, _], _) = end {
                    let flags = self.code.set_flags(condition, function[first].ty, sources[0], sources[1]);
                    let taken = usize::from(Some(targets[0]) == following);
                    self.jump(&[0x0F, 0x80 | (flags ^ taken as u8)], targets.remove(taken));
                }
                if Some(targets[0]) != following {
                    self.jump(&[0xE9], targets[0]);
                }
            }
        }
    }
}
