//! Cuts a program into stages where something is done for all items at once: a batched product, or a step of the host's.
//!
//!     a = f(x); y = step a       =>      stage 1: a = f(x); write a
//!     ... x, y ...                       the cut: each item's y from its a
//!                                        stage 2: ... x, the item's y ...
//!
//! Nothing but the cuts' results passes between stages. Each works out again what it needs, its random numbers too, so
//! the last one does all that the item does, and it alone reports warnings and writes results.

use super::batch::Batch;
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;
use crate::parameter::ObjectId;

#[derive(Clone, Debug)]
pub enum Cut {
    Product(Batch),
    Step(Step),
}

impl Cut {
    fn is_at(&self, op: &Op) -> bool {
        match (self, op) {
            (Cut::Product(batch), Op::Contract(it)) => it.result == batch.result,
            (Cut::Step(step), Op::Step(it)) => it.results[0].array == step.results[0].array,
            _ => false,
        }
    }
}

/// These products, and the steps that an item takes once at most, in the program's order.
pub fn cuts(block: &Block, batches: &[Batch]) -> Vec<Cut> {
    let within = |op: &Op| match op {
        Op::Step(step) => vec![Cut::Step(step.clone())],
        Op::If(it) => it.arms.iter().flat_map(|arm| cuts(arm, batches)).collect(),
        _ => batches.iter().map(|&batch| Cut::Product(batch)).filter(|cut| cut.is_at(op)).collect(),
    };
    block.ops.iter().flat_map(within).collect()
}

/// The stage that writes the operands of cut `own`, or else the last stage.
pub fn stage(program: &Program, sites: &[Site], cuts: &[Cut], own: Option<usize>) -> Program {
    let (mut program, ir) = (program.clone(), Builder::default());
    if let Some(at) = own {
        end_at(&mut program.body, &cuts[at]);
        if let Cut::Step(_) = cuts[at] {
            // An item may not take the branch that asks.
            ir.write(Sink::Operand(at as u32), 0, ir.of(0.0));
        }
    }
    let has_steps = cuts.iter().any(|cut| matches!(cut, Cut::Step(_)));
    let mut stage = rewrite(&program, &ir, &mut Cutter { cuts, own, sites, has_steps });
    super::prune::run(&mut stage);
    stage
}

/// The input, if all that a stage does is to write the item's whole column of it.
pub fn copied_columns(stage: &Program) -> Option<ObjectId> {
    let (values, [Op::Loop(it)]) = (&stage.values, &stage.body.ops[..]) else { return None };
    let &[Op::Get { result, array, index }, Op::Write { index: place, value, .. }] = &it.body.ops[..] else {
        return None;
    };
    let (Def::Input { source: Source::Object(input), .. }, [row, column, rows]) =
        (&values[array].def, values.made_by(Prim::Flat, index)?)
    else {
        return None;
    };
    let is_own_column = row == it.index && values[column].def == Def::Item && it.count == Some(rows);
    (it.is_parallel() && is_own_column && place == it.index && value == result).then_some(*input)
}

/// Drops all that comes after a cut, or that lies in another arm. Says whether the block has the cut.
fn end_at(block: &mut Block, cut: &Cut) -> bool {
    let ends_here = |op: &mut Op| {
        let Op::If(it) = op else { return cut.is_at(op) };
        let Some(side) = it.arms.iter_mut().position(|arm| end_at(arm, cut)) else { return false };
        it.arms[1 - side].ops.clear();
        it.merges.clear();
        true
    };
    block.ops.iter_mut().position(ends_here).map(|last| block.ops.truncate(last + 1)).is_some()
}

struct Cutter<'c> {
    cuts: &'c [Cut],
    own: Option<usize>,
    sites: &'c [Site],
    /// Then each stage stops the items that fail, so that the host takes no step for them.
    has_steps: bool,
}

impl<'a> Rewrite<'a> for Cutter<'_> {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let (ir, is_last) = (copier.ir, self.own.is_none());
        let stops = |site: SiteId| self.has_steps && !self.sites[site.index()].event.keeps_value();
        match (op, self.cuts.iter().position(|cut| cut.is_at(op))) {
            (_, Some(at)) => self.cut(copier, at),
            (Op::Step(step), None) => {
                let lengths: Vec<_> = step.results.iter().map(|it| copier.value(it.length)).collect();
                copier.bind_all(&op.results(), &ir.forgo_step(step.site, &lengths));
            }
            (&Op::Check { site, .. }, _) if !is_last && !stops(site) => {}
            (Op::Write { .. }, _) if !is_last => {}
            (&Op::Claim { result, .. }, _) if !is_last => copier.bind(result, ir.of(0)),
            _ => copier.op(self, op),
        }
    }
}

impl Cutter<'_> {
    /// `launch::Step` says how the numbers of a step lie.
    fn cut(&self, copier: &mut Copier, at: usize) {
        let (ir, sink) = (copier.ir, Sink::Operand(at as u32));
        let (first, operands, results) = match &self.cuts[at] {
            Cut::Step(step) => (ir.of(1), step.arguments.clone(), step.results.clone()),
            &Cut::Product(Batch { result, vector, outer, inner, .. }) => {
                (ir.of(0), vec![Span { array: vector, length: inner }], vec![Span { array: result, length: outer }])
            }
        };
        if self.own == Some(at) {
            operands.iter().fold(first, |start, it| {
                let [array, length] = [it.array, it.length].map(|value| copier.value(value));
                ir.each(length, |index| ir.write(sink, ir.add(start, index), ir.get(array, index)));
                ir.add(start, length)
            });
            if let Cut::Step(_) = self.cuts[at] {
                ir.write(sink, 0, ir.of(1.0));
            }
            return;
        }
        let width = results.iter().fold(first, |width, it| ir.add(width, copier.value(it.length)));
        let made = Def::Input { source: Source::Product(at as u32), length: width };
        let made = ir.float(made, Type::Array { element: Scalar::Double, length: None }, Range::ANY);
        let read = |place| ir.get(made, ir.flat(place, ir.item(), width));
        if let Cut::Step(step) = &self.cuts[at] {
            ir.check(ir.ne(read(ir.of(0)), 1.0), step.site);
        }
        results.iter().fold(first, |start, it| {
            let length = copier.value(it.length);
            copier.bind(it.array, ir.tabulate(length, |index| read(ir.add(start, index))));
            ir.add(start, length)
        });
    }
}
