//! Cuts a program into stages where something is done for all items at once: a batched product, algebra that many groups
//! share, or a step of the host's.
//!
//!     a = f(x); y = step a       =>      stage 1: a = f(x); write a
//!     ... x, y ...                       the cut: each item's y from its a
//!                                        stage 2: ... x, the item's y ...
//!
//! Nothing but the cuts' results passes between stages. Each works out again what it needs, its random numbers too, so
//! the last one does all that the item does, and it alone reports warnings and writes results.

use super::batch::Batch;
use super::spread::{Matrix, Spread};
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;
use crate::parameter::ObjectId;
use std::mem::{Discriminant, discriminant};

#[derive(Clone, Debug)]
pub enum Cut {
    Product(Batch),
    Spread(Spread),
    Step(Step),
}

impl Cut {
    /// Tells it from the other cuts of its program.
    pub fn key(&self) -> (Discriminant<Cut>, ValueId) {
        let first_result = match self {
            Cut::Product(batch) => batch.result,
            Cut::Spread(spread) => spread.results[0].0,
            Cut::Step(step) => step.results[0].array,
        };
        (discriminant(self), first_result)
    }

    pub fn is_at(&self, op: &Op) -> bool {
        matches!(op, Op::Contract(_) | Op::Bulk(_) | Op::Step(_)) && op.results().first() == Some(&self.key().1)
    }
}

/// Those that were `chosen`, and the steps that an item takes once at most, in the program's order.
pub fn cuts(block: &Block, chosen: &[Cut]) -> Vec<Cut> {
    let within = |op: &Op| match op {
        Op::Step(step) => vec![Cut::Step(step.clone())],
        Op::If(it) => it.arms.iter().flat_map(|arm| cuts(arm, chosen)).collect(),
        _ => chosen.iter().find(|cut| cut.is_at(op)).into_iter().cloned().collect(),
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
    let stops_items =
        cuts.iter().any(|cut| matches!(cut, Cut::Step(_))) || program.body.may_run_for_ages(&program.values);
    let mut stage = rewrite(&program, &ir, &mut Cutter { cuts, own, sites, stops_items });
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
    /// Each stage stops the items that fail, so that the host takes no step for them, and no loop goes on for ever.
    stops_items: bool,
}

impl<'a> Rewrite<'a> for Cutter<'_> {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let (ir, is_last) = (copier.ir, self.own.is_none());
        let stops = |site: SiteId| self.stops_items && !self.sites[site.index()].event.keeps_value();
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
            Cut::Spread(spread) if self.own == Some(at) => return write_matrices(copier, sink, spread),
            Cut::Spread(spread) => return read_results(copier, at, spread),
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
        let read = reader(ir, at, width);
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

/// Reads what a cut has made for the item.
fn reader(ir: &Builder, at: usize, width: ValueId) -> impl Fn(ValueId) -> ValueId {
    let made = Def::Input { source: Source::Product(at as u32), length: width };
    let made = ir.float(made, Type::Array { element: Scalar::Double, length: None }, Range::ANY);
    move |place| ir.get(made, ir.flat(place, ir.item(), width))
}

fn write_matrices(copier: &mut Copier, sink: Sink, spread: &Spread) {
    let ir = copier.ir;
    spread.matrices.iter().fold(ir.of(0), |start, &Matrix { array, extents, is_mirrored }| {
        let (array, [rows, columns]) = (copier.value(array), extents.map(|extent| copier.value(extent)));
        ir.each(ir.area(rows, columns), |cell| {
            let place = if is_mirrored { ir.flat(ir.div(cell, rows), ir.rem(cell, rows), columns) } else { cell };
            ir.write(sink, ir.add(start, cell), ir.get(array, place))
        });
        ir.add(start, ir.area(rows, columns))
    });
}

fn read_results(copier: &mut Copier, at: usize, spread: &Spread) {
    let (ir, old) = (copier.ir, copier.old);
    let length = |(_, extents): &(_, Vec<_>)| copier.values(extents).into_iter().reduce(|a, b| ir.area(a, b));
    let lengths: Vec<_> = spread.results.iter().map(length).collect();
    let read = reader(ir, at, lengths.iter().fold(ir.of(0), |width, it| ir.add(width, it.unwrap_or(ir.of(1)))));
    let whole = |place| ir.convert(Scalar::Int, read(place));
    std::iter::zip(&spread.results, lengths).fold(ir.of(0), |start, (&(result, _), length)| {
        let Some(length) = length else {
            copier.bind(result, ir.clamp(whole(start), old[result].range.low as i32, old[result].range.high as i32));
            return ir.add(start, 1);
        };
        let element = |index| match old[result].ty.scalar() {
            Scalar::Double => read(ir.add(start, index)),
            _ => ir.clamp(whole(ir.add(start, index)), 0, ir.max(ir.sub(length, 1), 0)),
        };
        copier.bind(result, ir.tabulate(length, element));
        ir.add(start, length)
    });
}
