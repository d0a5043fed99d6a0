//! Makes one loop of loops with one count, where none needs more of another than its element of the same turn.
//!
//!     a = loop i < n: collect f(i)            s, t = loop i < n:
//!     s = loop i < n: sum a[i]         =>       v = f(i)
//!     t = loop i < n: max a[i]                  sum v; max v
//!
//! Branches on one condition become one in the same way, so that the loops within them can merge in turn.
//!
//! Each operation of a block gets a stage, as early as what it needs allows. The loops of a stage come last in it.

use super::Context;
use super::analysis::{free_values, is_distributable};
use super::guards::Guards;
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;
use rustc_hash::FxHashMap;

struct Merger {
    has_lanes: bool,
    /// The element of the present turn, for each array of a loop being merged, with that loop's new index.
    forwarded: FxHashMap<ValueId, (ValueId, ValueId)>,
}

pub fn run(program: &Program, context: Context) -> Option<Program> {
    let mut merger = Merger { has_lanes: context.has_lanes, forwarded: FxHashMap::default() };
    Some(rewrite(program, &Builder::default(), &mut merger))
}

/// Operations of one family can merge.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Family {
    Loops { count: ValueId, are_shared: bool },
    Branches { condition: ValueId },
}

/// `after` must come after `before`, or else may share its turns.
struct Edge {
    before: usize,
    can_share: bool,
}

/// The arrays that an operation may change in place.
fn used_whole(values: &Values, op: &Op) -> Vec<ValueId> {
    let mut whole = Vec::new();
    op.walk(&mut |op| {
        if !matches!(op, Op::Get { .. }) {
            whole.extend(op.operands().into_iter().chain(op.blocks().into_iter().flat_map(|(_, yielded)| yielded)));
        }
    });
    whole.retain(|&value| values[value].ty.is_array());
    whole
}

fn reads_only_own_turn(reader: &Loop, array: ValueId) -> bool {
    !reader.body.any(|op| matches!(op, &Op::Get { array: read, index, .. } if read == array && index != reader.index))
}

impl Merger {
    fn family(&self, values: &Values, op: &Op) -> Option<Family> {
        let is_loop = |op: &Op| matches!(op, Op::Loop(_));
        match *op {
            Op::Loop(ref it @ Loop { count: Some(count), proceed: None, .. }) => {
                Some(Family::Loops { count, are_shared: self.has_lanes && is_distributable(values, it) })
            }
            Op::If(If { condition, ref arms, .. }) if arms.iter().any(|arm| arm.ops.iter().any(is_loop)) => {
                Some(Family::Branches { condition })
            }
            _ => None,
        }
    }

    /// `branches` have one condition, and none needs another's results.
    fn branches<'a>(&mut self, copier: &mut Copier<'a>, condition: ValueId, branches: &[&'a Op]) {
        let merged = copier.ir.branch(copier.value(condition), |taken| {
            let arms = branches.iter().map(|op| op.blocks().swap_remove(usize::from(!taken)));
            arms.flat_map(|(arm, yielded)| copier.inline(self, arm, &yielded)).collect()
        });
        copier.bind_all(&branches.iter().flat_map(|op| op.results()).collect::<Vec<_>>(), &merged);
    }

    fn edges(&self, values: &Values, block: &Block, families: &[Option<Family>]) -> Vec<Vec<Edge>> {
        let mut makers: FxHashMap<ValueId, usize> = FxHashMap::default();
        let mut readers: FxHashMap<ValueId, Vec<usize>> = FxHashMap::default();
        let (mut all, mut guards) = (Vec::new(), Guards::default());
        for (at, op) in block.ops.iter().enumerate() {
            let (free, whole) = (free_values(values, op), used_whole(values, op));
            let is_alike = |before: usize| families[at].is_some() && families[at] == families[before];
            let mut edges = Vec::new();
            for value in free {
                let can_share = |before: usize| match (&block.ops[before], op) {
                    (Op::Loop(maker), Op::Loop(reader)) if is_alike(before) => {
                        maker.collecting(value).is_some()
                            && !whole.contains(&value)
                            && reads_only_own_turn(reader, value)
                    }
                    _ => false,
                };
                edges.extend(makers.get(&value).map(|&before| Edge { before, can_share: can_share(before) }));
                if values[value].ty.is_array() {
                    let earlier = readers.entry(value).or_default();
                    // A change in place must wait for the readers that came before it.
                    edges.extend(
                        earlier
                            .iter()
                            .filter(|_| whole.contains(&value))
                            .map(|&before| Edge { before, can_share: false }),
                    );
                    earlier.push(at);
                }
            }
            // One turn's check may guard another turn's inner loop.
            let has_long_turns = matches!(op, Op::Loop(it) if it.body.may_run_for_ages(values));
            let checks = guards.before(values, at, op).into_iter();
            edges.extend(checks.map(|before| Edge { before, can_share: is_alike(before) && !has_long_turns }));
            makers.extend(op.results().into_iter().map(|result| (result, at)));
            all.push(edges);
        }
        all
    }
}

fn stages(edges: &[Vec<Edge>], families: &[Option<Family>]) -> Vec<usize> {
    let gap = |edge: &Edge| usize::from(families[edge.before].is_some() && !edge.can_share);
    let mut stages: Vec<usize> = Vec::new();
    for edges in edges {
        stages.push(edges.iter().map(|edge| stages[edge.before] + gap(edge)).max().unwrap_or(0));
    }
    // A loop whose first users could share its turns moves down to them.
    let mut latest: Vec<Option<(usize, bool)>> = vec![None; edges.len()];
    for at in (0..edges.len()).rev() {
        if let Some((stage, false)) = latest[at] {
            stages[at] = stage;
        }
        for edge in &edges[at] {
            let bound = (stages[at] - gap(edge), !edge.can_share);
            latest[edge.before] = Some(latest[edge.before].map_or(bound, |known| known.min(bound)));
        }
    }
    stages
}

impl<'a> Rewrite<'a> for Merger {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        match op {
            &Op::Get { result, array, index }
                if self.forwarded.get(&array).is_some_and(|it| it.0 == copier.value(index)) =>
            {
                copier.bind(result, self.forwarded[&array].1);
            }
            _ => copier.op(self, op),
        }
    }

    fn block(&mut self, copier: &mut Copier<'a>, block: &'a Block) {
        let mut families: Vec<_> = block.ops.iter().map(|op| self.family(copier.old, op)).collect();
        // A branch that is alone of its kind must not hold back what follows it.
        let mut sizes = FxHashMap::<Family, usize>::default();
        families.iter().flatten().for_each(|&family| *sizes.entry(family).or_default() += 1);
        for family in &mut families {
            family.take_if(|family| matches!(family, Family::Branches { .. }) && sizes[family] == 1);
        }
        if families.iter().flatten().count() < 2 {
            return block.ops.iter().for_each(|op| self.op(copier, op));
        }
        let stages = stages(&self.edges(copier.old, block, &families), &families);
        let mut order: Vec<_> = (0..block.ops.len()).collect();
        order.sort_by_key(|&at| (stages[at], families[at]));
        for group in
            order.chunk_by(|&a, &b| families[a].is_some() && (stages[a], families[a]) == (stages[b], families[b]))
        {
            let ops: Vec<_> = group.iter().map(|&at| &block.ops[at]).collect();
            match (&ops[..], families[group[0]]) {
                ([only], _) => self.op(copier, only),
                (_, Some(Family::Branches { condition })) => self.branches(copier, condition, &ops),
                _ => {
                    let loops = ops.iter().filter_map(|op| if let Op::Loop(it) = op { Some(it) } else { None });
                    copier.loops(self, &loops.collect::<Vec<_>>());
                }
            }
        }
    }

    fn gather(
        &mut self,
        _: &Builder,
        index: ValueId,
        output: &Output,
        operands: Vec<ValueId>,
    ) -> (Gather, Vec<ValueId>) {
        if output.gather == Gather::Collect {
            self.forwarded.insert(output.results[0], (index, operands[0]));
        }
        (output.gather, operands)
    }
}
