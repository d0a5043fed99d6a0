//! Takes filters out of maps, whose turns they would keep in order. One that only rare arms read moves into those.
//! Where lanes will share the map and there is a routine, it stores flags, and the filter becomes a gather.
//!
//!     a = loop i < n: filter f(i), g(i)    =>    flags, values = loop i < n: collect g(i); collect f(i)
//!                                                places = bulk kept n, flags
//!                                                a = loop j < kept: collect values[places[j]]

use super::Context;
use super::analysis::{can_share_turns, recompute};
use crate::ir::rewrite::{Copier, Refold, Rewrite, rewrite_if};
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

struct Mover<'a> {
    context: Context,
    /// The filters that only rare arms read, and none within a further loop.
    rare: FxHashMap<ValueId, (&'a Loop, &'a Output)>,
    /// For each rare arm, those of them that it reads.
    readers: FxHashMap<Scope, Vec<ValueId>>,
}

pub fn run(program: &Program, context: Context) -> Option<Program> {
    let mover = || {
        let mut mover = Mover { context, rare: FxHashMap::default(), readers: FxHashMap::default() };
        mover.survey(&program.values, &program.body, &mut FxHashSet::default());
        mover
    };
    rewrite_if(program, &Builder::default(), |op| matches!(op, Op::Loop(it) if filters(it).next().is_some()), mover)
}

fn filters(it: &Loop) -> impl Iterator<Item = &Output> {
    it.outputs.iter().filter(|output| output.gather == Gather::Filter && it.is_parallel())
}

impl<'a> Mover<'a> {
    /// `own` are the filters with no loop between them and this block.
    fn survey(&mut self, values: &Values, block: &'a Block, own: &mut FxHashSet<ValueId>) {
        for op in &block.ops {
            let yielded = op.blocks().into_iter().flat_map(|(_, yielded)| yielded);
            op.operands().into_iter().for_each(|read| _ = self.rare.remove(&read));
            match op {
                Op::If(it) => {
                    for (side, arm) in it.arms.iter().enumerate() {
                        match it.rare_arm(values) == Some(side) {
                            true => self.survey_rare(arm, own),
                            false => self.survey(values, arm, own),
                        }
                    }
                }
                _ => op.blocks().into_iter().for_each(|it| self.survey(values, it.0, &mut FxHashSet::default())),
            }
            yielded.for_each(|read| _ = self.rare.remove(&read));
            if let Op::Loop(it) = op {
                for output in filters(it).filter(|_| !it.body.any(|op| matches!(op, Op::Loop(_) | Op::Call(_)))) {
                    self.rare.insert(output.results[0], (it, output));
                    own.insert(output.results[0]);
                }
            }
            // A filter is made again from what its map read, which may be another.
            if matches!(op, Op::Loop(_)) {
                op.reads().into_iter().for_each(|read| _ = self.rare.remove(&read));
            }
        }
    }

    fn survey_rare(&mut self, arm: &Block, own: &FxHashSet<ValueId>) {
        let mut read: Vec<_> = arm.ops.iter().flat_map(Op::reads).filter(|it| own.contains(it)).collect();
        read.sort();
        read.dedup();
        self.readers.insert(arm.scope, read);
    }

    fn is_split(&self, values: &Values, it: &Loop) -> bool {
        let may_be_shared = |output: &Output| output.gather == Gather::Filter || output.gather.may_be_shared();
        self.context.has_routine(Method::Kept)
            && filters(it).any(|output| !self.rare.contains_key(&output.results[0]))
            && can_share_turns(values, it)
            && it.outputs.iter().all(may_be_shared)
    }

    fn split(&mut self, copier: &mut Copier<'a>, it: &'a Loop) {
        let (ir, count) = (copier.ir, copier.value(it.turns()));
        let mut open = ir.open_loop(Some(count));
        copier.bind(it.index, open.index);
        self.block(copier, &it.body);
        let gather = |output: &Output| match (output.gather, copier.values(&output.operands)) {
            (Gather::Filter, operands) => vec![
                open.gather(Gather::Collect, vec![operands[0]]),
                open.gather(Gather::Collect, vec![ir.convert(Scalar::Int, operands[1])]),
                open.gather(Gather::Count, vec![operands[1]]),
            ],
            (gather, operands) => vec![open.gather_into(gather, operands, output.into.map(|it| copier.value(it)))],
        };
        let places: Vec<_> = it.outputs.iter().map(gather).collect();
        copier.forget(&it.body);
        let gathered = ir.close_loop(open, vec![], None).outputs;
        let mut kept_by_flags = FxHashMap::default();
        for (output, places) in std::iter::zip(&it.outputs, places) {
            let &[values, flags, total] = &places.iter().map(|&at| gathered[at][0]).collect::<Vec<_>>()[..] else {
                copier.bind_all(&output.results, &gathered[places[0]]);
                continue;
            };
            let kept = *kept_by_flags.entry(flags).or_insert_with(|| ir.bulk(Method::Kept, vec![count, flags])[0]);
            copier.bind(output.results[0], ir.tabulate(total, |at| ir.get(values, ir.get(kept, at))));
        }
    }
}

impl<'a> Rewrite<'a> for Mover<'a> {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        match op {
            Op::Loop(it) if self.is_split(copier.old, it) => self.split(copier, it),
            _ => copier.op(self, op),
        }
    }

    fn block(&mut self, copier: &mut Copier<'a>, block: &'a Block) {
        let read = self.readers.get(&block.scope).into_iter().flatten();
        for &(it, output) in read.filter_map(|array| self.rare.get(array)) {
            let (ir, count) = (copier.ir, copier.value(it.turns()));
            let turn =
                |turn| recompute(copier, &mut Refold, it, turn, &output.operands).try_into().expect("it has two");
            let [array, _] = ir.filter(count, turn);
            copier.bind(output.results[0], array);
        }
        block.ops.iter().for_each(|op| self.op(copier, op));
    }
}
