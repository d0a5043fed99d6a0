//! Makes one loop of loops with one count, where none needs more of another than its element of the same turn.
//!
//!     a = loop i < n: collect f(i)            s, t = loop i < n:
//!     s = loop i < n: sum a[i]         =>       v = f(i)
//!     t = loop i < n: max a[i]                  sum v; max v
//!
//! Each operation of a block gets a stage, as early as what it needs allows. The loops of a stage come last in it.

use super::Context;
use super::analysis::{free_values, is_distributable};
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;
use rustc_hash::FxHashMap;

struct Merger {
    has_lanes: bool,
    /// The element of the present turn, for each array of a loop being merged, with that loop's new index.
    forwarded: FxHashMap<ValueId, (ValueId, ValueId)>,
}

pub fn run(program: &Program, context: Context) -> Program {
    rewrite(program, &Builder::default(), &mut Merger { has_lanes: context.has_lanes, forwarded: FxHashMap::default() })
}

/// Loops merge if these are equal: their count, and whether lanes share their turns.
type Family = (ValueId, bool);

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
        let Op::Loop(it @ Loop { count: Some(count), proceed: None, .. }) = op else { return None };
        Some((*count, self.has_lanes && is_distributable(values, it)))
    }

    fn edges(&self, values: &Values, block: &Block, families: &[Option<Family>]) -> Vec<Vec<Edge>> {
        let mut makers: FxHashMap<ValueId, usize> = FxHashMap::default();
        let mut readers: FxHashMap<ValueId, Vec<usize>> = FxHashMap::default();
        let mut all = Vec::new();
        for (at, op) in block.ops.iter().enumerate() {
            let (free, whole) = (free_values(values, op), used_whole(values, op));
            let mut edges = Vec::new();
            for value in free {
                let can_share = |before: usize| match (&block.ops[before], op) {
                    (Op::Loop(maker), Op::Loop(reader))
                        if families[at].is_some() && families[at] == families[before] =>
                    {
                        let is_collected =
                            maker.outputs.iter().any(|it| it.gather == Gather::Collect && it.results == [value]);
                        is_collected && !whole.contains(&value) && reads_only_own_turn(reader, value)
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
        let families: Vec<_> = block.ops.iter().map(|op| self.family(copier.old, op)).collect();
        if families.iter().flatten().count() < 2 {
            return block.ops.iter().for_each(|op| self.op(copier, op));
        }
        let stages = stages(&self.edges(copier.old, block, &families), &families);
        let mut order: Vec<_> = (0..block.ops.len()).collect();
        order.sort_by_key(|&at| (stages[at], families[at]));
        for group in
            order.chunk_by(|&a, &b| families[a].is_some() && (stages[a], families[a]) == (stages[b], families[b]))
        {
            let loops: Vec<_> = group
                .iter()
                .filter_map(|&at| if let Op::Loop(it) = &block.ops[at] { Some(it) } else { None })
                .collect();
            if loops.len() < 2 {
                self.op(copier, &block.ops[group[0]]);
                continue;
            }
            copier.loops(self, &loops);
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
