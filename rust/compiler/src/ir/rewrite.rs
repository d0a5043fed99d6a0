//! Copies a program through a `Builder`, which folds and shares anew. A pass overrides how some operations are copied.

use super::*;
use crate::arena::Table;

pub trait Rewrite<'a>: Sized {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        copier.op(self, op);
    }

    fn block(&mut self, copier: &mut Copier<'a>, block: &'a Block) {
        block.ops.iter().for_each(|op| self.op(copier, op));
    }

    /// What the copy of a loop gathers for an output, given the new index and operands.
    fn gather(&mut self, _: &Builder, _: ValueId, output: &Output, operands: Vec<ValueId>) -> (Gather, Vec<ValueId>) {
        (output.gather, operands)
    }
}

/// The pass that changes nothing itself.
pub struct Refold;

impl Rewrite<'_> for Refold {}

pub struct Copier<'a> {
    pub old: &'a Values,
    pub ir: &'a Builder,
    /// False while code is copied that also stays where it was.
    pub keeps_effects: bool,
    copies: Vec<Option<ValueId>>,
    /// The values of each old block that have a copy. A block may be copied many times.
    copied: Table<Scope, Vec<ValueId>>,
}

pub fn rewrite<'a>(program: &'a Program, ir: &'a Builder, pass: &mut impl Rewrite<'a>) -> Program {
    let copies = vec![None; program.values.0.len()];
    ir.reserve(copies.len());
    pass.block(
        &mut Copier { old: &program.values, ir, keeps_effects: true, copies, copied: Table::default() },
        &program.body,
    );
    ir.finish()
}

/// `None` if no operation `concerns` the pass, which is then not even made.
pub fn rewrite_if<'a, R: Rewrite<'a>>(
    program: &'a Program,
    ir: &'a Builder,
    concerns: impl Fn(&Op) -> bool,
    pass: impl FnOnce() -> R,
) -> Option<Program> {
    program.body.any(concerns).then(|| rewrite(program, ir, &mut pass()))
}

impl<'a> Copier<'a> {
    pub fn bind(&mut self, old: ValueId, new: ValueId) {
        self.copies[old.index()] = Some(new);
        self.copied.entry(self.old[old].scope).or_default().push(old);
    }

    pub fn bind_all(&mut self, old: &[ValueId], new: &[ValueId]) {
        std::iter::zip(old, new).for_each(|(&old, &new)| self.bind(old, new));
    }

    pub fn forget(&mut self, block: &Block) {
        for value in self.copied.remove(&block.scope).unwrap_or_default() {
            self.copies[value.index()] = None;
        }
    }

    /// The copies of a block's values so far.
    pub fn bindings(&self, block: &Block) -> Vec<[ValueId; 2]> {
        let copied = self.copied.get(&block.scope).into_iter().flatten();
        copied.filter_map(|&old| Some([old, self.copies[old.index()]?])).collect()
    }

    pub fn restore(&mut self, block: &Block, bindings: Vec<[ValueId; 2]>) {
        self.forget(block);
        bindings.into_iter().for_each(|[old, new]| self.bind(old, new));
    }

    pub fn value(&mut self, old: ValueId) -> ValueId {
        if let Some(new) = self.copies[old.index()] {
            return new;
        }
        let (ir, data) = (self.ir, &self.old[old]);
        let new = match &data.def {
            Def::Prim(prim, operands) => ir.prim(*prim, &self.values(operands)),
            Def::Pack(elements) => ir.pack(data.ty.scalar(), self.values(elements)),
            &Def::Input { source, length } => {
                ir.float(Def::Input { source, length: self.value(length) }, data.ty, data.range)
            }
            _ if self.old.is_pinned(old) => panic!("{old} is used where it is not defined"),
            def => ir.float(def.clone(), data.ty, data.range),
        };
        self.bind(old, new);
        new
    }

    pub fn values(&mut self, old: &[ValueId]) -> Vec<ValueId> {
        old.iter().map(|&old| self.value(old)).collect()
    }

    /// Opens the copy of a loop, with its index and all that it carries.
    pub fn reopen(&mut self, it: &Loop) -> OpenLoop {
        let (ir, old) = (self.ir, self.old);
        let initials = self.values(&it.carried.iter().map(|it| it.initial).collect::<Vec<_>>());
        let mut open = ir.open_loop(it.count.map(|count| self.value(count)));
        open.may_not_end = it.may_not_end;
        self.bind(it.index, open.index);
        for (&Carried { current, .. }, initial) in it.carried.iter().zip(initials) {
            self.bind(current, ir.carry(&mut open, initial, old[current].ty, old[current].range));
        }
        open
    }

    /// Copies a block's operations into the open block, and gives the copies of `yielded`.
    pub fn inline(&mut self, pass: &mut impl Rewrite<'a>, block: &'a Block, yielded: &[ValueId]) -> Vec<ValueId> {
        pass.block(self, block);
        let yielded = self.values(yielded);
        self.forget(block);
        yielded
    }

    pub fn op(&mut self, pass: &mut impl Rewrite<'a>, op: &'a Op) {
        if !self.keeps_effects && matches!(op, Op::Check { .. } | Op::Write { .. }) {
            return;
        }
        let (ir, operands) = (self.ir, self.values(&op.operands()));
        let results = match op {
            Op::Get { .. } => vec![ir.get(operands[0], operands[1])],
            Op::Update { .. } => vec![ir.update(operands[0], operands[1], operands[2])],
            Op::Extend { .. } => vec![ir.extend(operands[0], operands[1], operands[2], operands[3])],
            Op::Sort { goal, .. } => vec![ir.sort(operands[0], operands[1], *goal)],
            Op::Contract(it) => {
                let (left, right) =
                    (Factor { array: operands[0], ..it.left }, Factor { array: operands[1], ..it.right });
                vec![ir.contract(left, right, [operands[2], operands[3], operands[4]])]
            }
            Op::Bulk(it) => ir.bulk(it.method, operands),
            Op::Draw { routine, .. } => ir.draw(*routine, operands[0], operands[1..].to_vec()).to_vec(),
            Op::Check { site, .. } => return ir.check(operands[0], *site),
            Op::Step(it) => ir.step(it.function, it.site, &operands, it.results.len()),
            Op::Claim { .. } => vec![ir.claim(operands[0])],
            Op::Write { sink, .. } => return ir.write(*sink, operands[0], operands[1]),
            Op::If(_) => {
                let arms = op.blocks();
                ir.branch(operands[0], |taken| {
                    let (arm, yielded) = &arms[usize::from(!taken)];
                    self.inline(pass, arm, yielded)
                })
            }
            Op::Call(_) => ir.call(operands[0], operands[1..].to_vec()),
            Op::Function(it) => {
                let mut open = ir.open_function();
                for &parameter in &it.parameters {
                    self.bind(parameter, ir.take(&mut open, self.old[parameter].ty, self.old[parameter].range));
                }
                let results = self.inline(pass, &it.body, &it.results);
                vec![ir.close_function(open, results)]
            }
            Op::Loop(it) => return self.loops(pass, &[it]),
        };
        self.bind_all(&op.results(), &results);
    }

    /// Copies loops of one count as a single loop.
    pub fn loops(&mut self, pass: &mut impl Rewrite<'a>, loops: &[&'a Loop]) {
        let ir = self.ir;
        let all_carried = || loops.iter().flat_map(|it| &it.carried);
        let changes = |it: &&Carried| it.next != it.current && it.next != it.initial;
        for unchanged in all_carried().filter(|it| !changes(it)) {
            let initial = self.value(unchanged.initial);
            self.bind_all(&[unchanged.current, unchanged.result], &[initial; 2]);
        }
        let carried = || all_carried().filter(changes);
        let count = loops[0].count.map(|count| self.value(count));
        let initials: Vec<_> = carried().map(|it| self.value(it.initial)).collect();
        let mut open = ir.open_loop(count);
        open.may_not_end = loops[0].may_not_end;
        for (it, initial) in carried().zip(initials) {
            let data = &self.old[it.current];
            self.bind(it.current, ir.carry(&mut open, initial, data.ty, data.range));
        }
        let (mut nexts, mut places, mut proceed) = (Vec::new(), Vec::new(), None);
        for it in loops {
            self.bind(it.index, open.index);
            pass.block(self, &it.body);
            nexts.extend(it.carried.iter().filter(changes).map(|carried| self.value(carried.next)));
            proceed = it.proceed.map(|proceed| self.value(proceed));
            for output in &it.outputs {
                let operands = self.values(&output.operands);
                let (gather, operands) = pass.gather(ir, open.index, output, operands);
                let into = output.into.map(|into| self.value(into));
                places.push((output, open.gather_into(gather, operands, into)));
            }
            self.forget(&it.body);
        }
        let results = ir.close_loop(open, nexts, proceed);
        carried().zip(results.carried).for_each(|(it, result)| self.bind(it.result, result));
        places.into_iter().for_each(|(output, place)| self.bind_all(&output.results, &results.outputs[place]));
    }
}
