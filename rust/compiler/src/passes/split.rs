//! Spreads a few huge items over many groups. Groups cannot wait for one another, so each long loop gets a stage.
//!
//!     s = loop i < n: sum f(i)      =>      stage 1: part p of the item sums its share, and writes that
//!     ... s ...                             stage 2: s = loop p < parts: sum what part p wrote
//!
//! A stage works out again all the scalars that its loop needs. No array may pass from one loop to another.

use super::is_distributable;
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;

/// Each share starts at a multiple of this, which keeps its reads aligned.
const ALIGNMENT: i32 = 64;

struct Splitter<'a> {
    loops: &'a [&'a Loop],
    parts: i32,
    /// The loop that this stage runs, if it is not the last stage.
    own: Option<usize>,
}

/// The loops that get a stage each.
pub fn long_loops(program: &Program) -> Vec<&Loop> {
    let values = &program.values;
    let is_stored = |result: ValueId| {
        values[result].ty.is_array() && values[result].ty.length().is_none_or(|it| it as usize > SMALL)
    };
    if program.body.any(|op| matches!(op, Op::Claim { .. }) || op.results().into_iter().any(is_stored)) {
        return vec![];
    }
    // Only the last stage makes checks, so the others must have no loop that one guards.
    if program.body.may_run_for_ages(values) {
        return vec![];
    }
    let can_split = |it: &&Loop| {
        // A part hands on two numbers for each output, in no order.
        let combines = |output: &Output| {
            output.gather.is_reduction()
                && output.gather.operator().is_none_or(|operator| operator.commutes() && output.results.len() == 1)
        };
        is_distributable(values, it) && it.count.is_some_and(|it| values[it].uniform) && it.outputs.iter().all(combines)
    };
    program
        .body
        .ops
        .iter()
        .filter_map(|op| if let Op::Loop(it) = op { Some(it) } else { None })
        .filter(can_split)
        .collect()
}

/// How many numbers each part writes for a loop.
pub fn partials(it: &Loop) -> usize {
    2 * it.outputs.len()
}

/// A stage for each long loop, and then the last one.
pub fn stages(program: &Program, parts: u32) -> Vec<Program> {
    let loops = long_loops(program);
    let stage = |own| {
        let mut stage =
            rewrite(program, &Builder::default(), &mut Splitter { loops: &loops, parts: parts as i32, own });
        super::prune::run(&mut stage);
        stage
    };
    (0..loops.len()).map(Some).chain([None]).map(stage).collect()
}

impl<'a> Splitter<'_> {
    fn run_share(&mut self, copier: &mut Copier<'a>, it: &'a Loop, sink: Sink) {
        let (ir, count) = (copier.ir, copier.value(it.count.expect("it is counted")));
        let part = ir.float(Def::Part, Type::Scalar(Scalar::Int), Range::new(0, self.parts.into()));
        let share = ir.mul(ir.add(ir.div(count, self.parts * ALIGNMENT), 1), ALIGNMENT);
        let wide = |value| ir.convert(Scalar::Long, value);
        let start = ir.convert(Scalar::Int, ir.min(ir.mul(wide(part), wide(share)), wide(count)));
        let mut open = ir.open_loop(Some(ir.max(ir.min(share, ir.sub(count, start)), 0)));
        copier.bind(it.index, ir.add(start, open.index));
        copier.keeps_effects = true;
        let mut operands = copier.inline(self, &it.body, &it.yielded().collect::<Vec<_>>()).into_iter();
        let mut places = Vec::new();
        for output in &it.outputs {
            let operands: Vec<_> = operands.by_ref().take(output.operands.len()).collect();
            let least = (output.gather == Gather::WhichMin).then(|| open.gather(Gather::Min, operands.clone()));
            places.push((open.gather(output.gather, operands), least));
        }
        let results = ir.close_loop(open, vec![], None).outputs;
        for (at, (place, least)) in (0..).step_by(2).zip(places) {
            let pair = match (least, results[place].as_slice()) {
                (Some(least), &[which]) => {
                    [ir.select(ir.lt(which, 0), f64::NAN, results[least][0]), ir.add(start, which)]
                }
                (_, all) => [all[0], all[all.len() - 1]],
            };
            for (row, value) in (at..).zip(pair) {
                ir.write(sink, ir.add(part, row * self.parts), ir.convert(Scalar::Double, value));
            }
        }
    }

    fn combine(&self, copier: &mut Copier<'a>, it: &Loop, source: Source) {
        let (ir, width) = (copier.ir, copier.ir.of(self.parts * partials(it) as i32));
        let written = ir.float(
            Def::Input { source, length: width },
            Type::Array { element: Scalar::Double, length: None },
            Range::ANY,
        );
        let read = |row: i32, part| ir.get(written, ir.flat(ir.add(part, row * self.parts), ir.item(), width));
        for (row, output) in (0..).step_by(2).zip(&it.outputs) {
            let scalar = copier.old[output.results[0]].ty.scalar();
            let over_parts = |gather, row, scalar| {
                ir.reduce(ir.of(self.parts), |part| vec![(gather, vec![ir.convert(scalar, read(row, part))])]).remove(0)
            };
            let results = match output.gather {
                Gather::Sum => {
                    let sum = over_parts(Gather::Sum, row, scalar);
                    vec![sum[0], ir.add(sum[1], over_parts(Gather::Add, row + 1, scalar)[0])]
                }
                Gather::WhichMin => {
                    let part = over_parts(Gather::WhichMin, row, Scalar::Double)[0];
                    vec![ir.select(ir.lt(part, 0), -1, ir.convert(scalar, read(row + 1, ir.max(part, 0))))]
                }
                gather @ Gather::Reduce(_) => over_parts(gather, row, scalar),
                _ => over_parts(Gather::Add, row, scalar),
            };
            copier.bind_all(&output.results, &results);
        }
    }
}

impl<'a> Rewrite<'a> for Splitter<'_> {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let is_it = |known: &&Loop| matches!(op, Op::Loop(it) if std::ptr::eq(it, *known));
        let (Some(at), Op::Loop(it)) = (self.loops.iter().position(is_it), op) else { return copier.op(self, op) };
        if self.own == Some(at) {
            self.run_share(copier, it, Sink::Partials(at as u32));
        }
        self.combine(copier, it, Source::Partials(at as u32));
    }

    fn block(&mut self, copier: &mut Copier<'a>, block: &'a Block) {
        for op in &block.ops {
            // Outside the long loops, only the last stage reports what happens to an item.
            if block.scope == Scope::ROOT {
                copier.keeps_effects = self.own.is_none();
            }
            self.op(copier, op);
        }
    }
}
