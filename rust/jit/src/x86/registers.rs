//! Where each instruction wants its operands, as the register allocator asks it.

use super::encoding::{RAX, RBP, RDX, RSP, SPARE, SPARE_MASK};
use crate::form::{self, End, Instruction, Lanes, Op, Type, Value};
use regalloc2::{Block, Inst, InstRange, MachineEnv, Operand, PReg, PRegSet, RegClass, VReg};
use smallvec::SmallVec;

/// System V's registers for whole arguments, and those that a call leaves as they were.
pub const FOR_ARGUMENTS: [u8; 6] = [7, 6, 2, 1, 8, 9];
pub const PRESERVED: [u8; 5] = [3, 12, 13, 14, 15];

pub enum Task<'a> {
    /// Takes the frame's address.
    Begin,
    Constant(Type, u64),
    /// Puts an argument for which there is no register at this place on the stack.
    Pass(i32),
    Do(&'a Instruction),
    End(&'a End),
}

pub struct Step<'a> {
    pub task: Task<'a>,
    /// The sources that are no constants, and then the result.
    operands: SmallVec<[Operand; 4]>,
    /// For each source, its bits if it stays a constant.
    pub sources: SmallVec<[Option<u64>; 4]>,
    clobbers: PRegSet,
}

#[derive(Clone, Copy, PartialEq)]
enum Want {
    Register,
    /// One that the result does not share.
    OwnRegister,
    Fixed(u8),
    /// A register, memory, or a constant that the instruction can hold.
    Anywhere,
    /// A register, or such a constant.
    NotInMemory,
    /// A register, or nothing for 0.
    Index,
}

pub struct Steps<'a> {
    function: &'a form::Function,
    pub steps: Vec<Step<'a>>,
    blocks: Vec<BlockSteps>,
    registers: usize,
    pub passed_bytes: i32,
}

#[derive(Default)]
struct BlockSteps {
    range: [usize; 2],
    parameters: Vec<VReg>,
    arguments: Vec<VReg>,
    successors: Vec<Block>,
    predecessors: Vec<Block>,
}

pub fn spare_vector(lanes: Lanes) -> u8 {
    if lanes == Lanes::Eight { 31 } else { 15 }
}

fn register(number: u8, class: RegClass) -> PReg {
    PReg::new(number.into(), class)
}

/// Those that a call may change.
fn volatile(lanes: Lanes) -> [Vec<PReg>; 3] {
    let general = (0..16).filter(|it| ![RSP, RBP, SPARE].contains(it) && !PRESERVED.contains(it));
    [
        general.map(|it| register(it, RegClass::Int)).collect(),
        (0..spare_vector(lanes)).map(|it| register(it, RegClass::Float)).collect(),
        (1..SPARE_MASK).map(|it| register(it, RegClass::Vector)).collect(),
    ]
}

pub fn environment(lanes: Lanes) -> MachineEnv {
    let spares = [(SPARE, RegClass::Int), (spare_vector(lanes), RegClass::Float), (SPARE_MASK, RegClass::Vector)];
    MachineEnv {
        preferred_regs_by_class: volatile(lanes),
        non_preferred_regs_by_class: [PRESERVED.map(|it| register(it, RegClass::Int)).into(), vec![], vec![]],
        scratch_by_class: spares.map(|(number, class)| Some(register(number, class))),
        fixed_stack_slots: vec![],
    }
}

/// What the allocator calls `Vector` are the mask registers.
pub fn class(ty: Type, lanes: Lanes) -> RegClass {
    match ty {
        Type::Long => RegClass::Int,
        Type::Mask if lanes == Lanes::Eight => RegClass::Vector,
        _ => RegClass::Float,
    }
}

impl<'a> Steps<'a> {
    /// Blocks are numbered by their place in the function's order.
    pub fn new(function: &'a form::Function) -> Steps<'a> {
        let blocks = function.order.iter().map(|_| BlockSteps::default()).collect();
        let mut all = Steps { function, steps: vec![], blocks, registers: function.values.len(), passed_bytes: 0 };
        let mut numbers = vec![0; function.blocks.len()];
        function.order.iter().enumerate().for_each(|(at, block)| numbers[block.0 as usize] = at);
        for (at, &block) in function.order.iter().enumerate() {
            let (first, end) = (all.steps.len(), function.end(block));
            let mut parameters: Vec<_> = function[block].parameters.iter().map(|&it| all.name(it)).collect();
            if let Some(frame) = parameters.pop_if(|_| at == 0) {
                all.push(
                    Task::Begin,
                    &[],
                    Some(Operand::reg_fixed_def(frame, register(FOR_ARGUMENTS[0], RegClass::Int))),
                );
            }
            function[block].instructions.iter().for_each(|instruction| all.instruction(instruction));
            let arguments = all.end(end);
            let successors: Vec<_> = end.successors().iter().map(|it| Block::new(numbers[it.0 as usize])).collect();
            successors.iter().for_each(|next| all.blocks[next.index()].predecessors.push(Block::new(at)));
            let predecessors = std::mem::take(&mut all.blocks[at].predecessors);
            all.blocks[at] =
                BlockSteps { range: [first, all.steps.len()], parameters, arguments, successors, predecessors };
        }
        all
    }

    fn class(&self, value: Value) -> RegClass {
        class(self.function[value].ty, self.function.lanes)
    }

    fn name(&self, value: Value) -> VReg {
        VReg::new(value.0 as usize, self.class(value))
    }

    /// A constant gets a new register for each use.
    fn held(&mut self, value: Value) -> VReg {
        let Some(bits) = self.function[value].constant else { return self.name(value) };
        let name = VReg::new(self.registers, self.class(value));
        self.registers += 1;
        self.push(Task::Constant(self.function[value].ty, bits), &[], Some(Operand::reg_def(name)));
        name
    }

    fn push(&mut self, task: Task<'a>, sources: &[(Value, Want)], result: Option<Operand>) {
        let mut step = Step { task, operands: SmallVec::new(), sources: SmallVec::new(), clobbers: PRegSet::empty() };
        for &(value, want) in sources {
            let class = self.class(value);
            let constant = self.function[value].constant.filter(|_| self.stays_constant(value, want));
            step.sources.push(constant);
            if constant.is_none() {
                let name = self.held(value);
                step.operands.push(match want {
                    Want::Anywhere => Operand::any_use(name),
                    Want::OwnRegister => Operand::reg_use_at_end(name),
                    Want::Fixed(number) => Operand::reg_fixed_use(name, register(number, class)),
                    Want::Register | Want::NotInMemory | Want::Index => Operand::reg_use(name),
                });
            }
        }
        step.operands.extend(result);
        self.steps.push(step);
    }

    fn clobber(&mut self, clobbers: PRegSet) {
        self.steps.last_mut().expect("a step was just made").clobbers = clobbers;
    }

    fn end(&mut self, end: &'a End) -> Vec<VReg> {
        let (sources, arguments) = match *end {
            End::Jump(_, ref arguments) => (vec![], arguments.iter().map(|&it| self.held(it)).collect()),
            End::Branch(_, [a, b], _) => (std::iter::zip([a, b], self.compared(a)).collect(), vec![]),
            End::Return(result) => (vec![(result, Want::Fixed(RAX))], vec![]),
        };
        self.push(Task::End(end), &sources, None);
        arguments
    }

    /// Scalar doubles are compared the other way round, so that NaN fails the test.
    fn compared(&self, first: Value) -> [Want; 2] {
        let is_whole = self.function[first].ty == Type::Long;
        if is_whole { [Want::Register, Want::NotInMemory] } else { [Want::Anywhere, Want::Register] }
    }

    fn instruction(&mut self, it: &'a Instruction) {
        use Want::{Anywhere, Fixed, Index, NotInMemory, OwnRegister, Register};
        let first = it.operands.first().map(|&first| self.function[first].ty);
        let is_general = first == Some(Type::Long);
        let is_on_masks = it.operands.iter().all(|&it| self.class(it) == RegClass::Vector);
        // With the source whose register the result takes over.
        let (wants, reused): (&[Want], _) = match it.op {
            Op::Call => return self.call(it),
            Op::Div if is_general => (&[Fixed(RAX), OwnRegister], None),
            Op::Add if is_general => (&[Register, NotInMemory], None),
            Op::ShiftLeft | Op::ShiftRight | Op::ShiftSigned => (&[Register, NotInMemory], is_general.then_some(0)),
            Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor if is_general => (&[Register, Anywhere], Some(0)),
            Op::Compare(_) if first == Some(Type::Doubles) => (&[Register, Anywhere], None),
            Op::Compare(_) if first != Some(Type::Longs) => (&self.compared(it.operands[0]), None),
            Op::Compare(_) | Op::Min | Op::Max => (&[Anywhere, Register], None),
            Op::Select(_) => {
                (&[Register, if is_general { NotInMemory } else { Register }, Register, Register], Some(3))
            }
            Op::Fma => (&[Register, Anywhere, Register], Some(2)),
            Op::Blend => (&[Register, Anywhere, Register], None),
            Op::Reinterpret => (&[Register], first.filter(|it| it.is_vector()).map(|_| 0)),
            Op::Gather(_) => (&[Register, OwnRegister], None),
            Op::Load(_) | Op::LoadSplat(_) | Op::Store(_) | Op::Prefetch(_) => {
                (&[Register, Index, Register, Register], None)
            }
            Op::AddTowardsZero => (&[Register, Register], None),
            _ => (&[Register, if is_on_masks { Register } else { Anywhere }], None),
        };
        let sources: SmallVec<[_; 4]> = std::iter::zip(&it.operands, wants).map(|(&it, &want)| (it, want)).collect();
        let is_division = wants[0] == Fixed(RAX);
        let result = it.result.map(|result| match reused {
            Some(source) => {
                let is_dropped = |&&(value, want): &&(Value, Want)| self.stays_constant(value, want);
                Operand::reg_reuse_def(self.name(result), source - sources[..source].iter().filter(is_dropped).count())
            }
            None if is_division => Operand::reg_fixed_def(self.name(result), register(RAX, RegClass::Int)),
            None => Operand::reg_def(self.name(result)),
        });
        self.push(Task::Do(it), &sources, result);
        if is_division {
            self.clobber(PRegSet::empty().with(register(RDX, RegClass::Int)));
        }
    }

    fn stays_constant(&self, value: Value, want: Want) -> bool {
        self.function[value].constant.is_some_and(|bits| match want {
            Want::Anywhere | Want::NotInMemory => {
                self.class(value) != RegClass::Int || i32::try_from(bits as i64).is_ok()
            }
            _ => want == Want::Index && bits == 0,
        })
    }

    fn call(&mut self, it: &'a Instruction) {
        let (mut general, mut vectors, mut passed) = (FOR_ARGUMENTS.into_iter(), 0..8, 0);
        let mut sources = vec![(it.operands[0], Want::Fixed(RAX))];
        for &argument in &it.operands[1..] {
            let free = match self.class(argument) {
                RegClass::Int => general.next(),
                _ => Some(vectors.next().expect("no routine takes more than eight doubles")),
            };
            match free {
                Some(number) => sources.push((argument, Want::Fixed(number))),
                None => {
                    self.push(Task::Pass(passed), &[(argument, Want::Register)], None);
                    passed += 8;
                }
            }
        }
        self.passed_bytes = self.passed_bytes.max(passed);
        let home = it.result.map(|result| register(0, self.class(result)));
        let result = it.result.zip(home).map(|(result, home)| Operand::reg_fixed_def(self.name(result), home));
        self.push(Task::Do(it), &sources, result);
        self.clobber(volatile(self.function.lanes).into_iter().flatten().filter(|&it| Some(it) != home).collect());
    }
}

impl regalloc2::Function for Steps<'_> {
    fn num_insts(&self) -> usize {
        self.steps.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let [first, end] = self.blocks[block.index()].range.map(Inst::new);
        InstRange::new(first, end)
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].parameters
    }

    fn is_ret(&self, step: Inst) -> bool {
        matches!(self.steps[step.index()].task, Task::End(End::Return(_)))
    }

    fn is_branch(&self, step: Inst) -> bool {
        matches!(self.steps[step.index()].task, Task::End(End::Jump(..) | End::Branch(..)))
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments
    }

    fn inst_operands(&self, step: Inst) -> &[Operand] {
        &self.steps[step.index()].operands
    }

    fn inst_clobbers(&self, step: Inst) -> PRegSet {
        self.steps[step.index()].clobbers
    }

    fn num_vregs(&self) -> usize {
        self.registers
    }

    /// In words of 8 bytes.
    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == RegClass::Float { self.function.lanes as usize } else { 1 }
    }
}
