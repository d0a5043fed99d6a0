//! What several passes need to know of a program: where arrays are made, read and used up.

use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::*;
use crate::parameter::Parameter;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most turns of a loop that may be written out one by one, and the most operations in each.
pub const SHORT_LOOP: i64 = 128;
const LIGHT_TURN: usize = 8;
/// So many turns are soon over.
const BRIEF_LOOP: i64 = 1 << 16;

/// A read of one element.
pub struct Read<'a> {
    pub index: ValueId,
    /// The loops around it, outermost first, each with the position of its end.
    pub loops: Vec<(&'a Loop, usize)>,
    pub position: usize,
    pub is_rare: bool,
}

#[derive(Clone, Copy)]
pub enum Maker<'a> {
    Loop(&'a Loop, &'a Output),
    Branch(&'a If, &'a Merge),
}

/// An array that a loop gathers, or that a branch chooses.
pub struct Producer<'a> {
    pub array: ValueId,
    pub maker: Maker<'a>,
    /// How many loops are around it.
    pub depth: usize,
    pub position: usize,
}

/// Positions count operations in the order of the text.
#[derive(Default)]
pub struct Arrays<'a> {
    /// In order.
    pub producers: Vec<Producer<'a>>,
    pub reads: FxHashMap<ValueId, Vec<Read<'a>>>,
    /// Where each array is used whole, and so may be changed in place.
    pub whole_uses: FxHashMap<ValueId, Vec<usize>>,
    loops: Vec<(&'a Loop, usize)>,
    position: usize,
    is_in_rare_arm: bool,
}

impl<'a> Arrays<'a> {
    pub fn new(program: &'a Program) -> Arrays<'a> {
        let mut arrays = Arrays::default();
        arrays.block(&program.values, &program.body);
        arrays
    }

    fn block(&mut self, values: &Values, block: &'a Block) {
        for op in &block.ops {
            self.position += 1;
            if let &Op::Get { array, index, .. } = op {
                self.reads.entry(array).or_default().push(Read {
                    index,
                    loops: self.loops.clone(),
                    position: self.position,
                    is_rare: self.is_in_rare_arm,
                });
                continue;
            }
            self.use_whole(values, op.operands());
            if let Op::Loop(it) = op {
                self.loops.push((it, self.position + it.body.size()));
            }
            let (was_in_rare_arm, rare_arm) =
                (self.is_in_rare_arm, if let Op::If(it) = op { it.rare_arm(values) } else { None });
            for (side, (inner, yielded)) in op.blocks().into_iter().enumerate() {
                self.is_in_rare_arm = was_in_rare_arm || rare_arm == Some(side);
                self.block(values, inner);
                self.is_in_rare_arm = was_in_rare_arm;
                self.use_whole(values, yielded);
            }
            let made: Vec<_> = match op {
                Op::Loop(it) => {
                    self.loops.pop();
                    it.outputs.iter().map(|output| (output.results[0], Maker::Loop(it, output))).collect()
                }
                Op::If(it) => it.merges.iter().map(|merge| (merge.result, Maker::Branch(it, merge))).collect(),
                _ => vec![],
            };
            let (depth, position) = (self.loops.len(), self.position);
            let arrays = made.into_iter().filter(|(array, _)| values[*array].ty.is_array());
            self.producers.extend(arrays.map(|(array, maker)| Producer { array, maker, depth, position }));
        }
    }

    fn use_whole(&mut self, values: &Values, used: Vec<ValueId>) {
        for array in used.into_iter().filter(|&value| values[value].ty.is_array()) {
            self.whole_uses.entry(array).or_default().push(self.position);
        }
    }

    /// Whether working the producer's elements out where they are read would keep one of `sources` from being
    /// changed in place.
    pub fn outlives_sources(&self, values: &Values, producer: &Producer, sources: &FxHashSet<ValueId>) -> bool {
        let reads = self.reads.get(&producer.array).into_iter().flatten();
        let last =
            reads.map(|read| read.loops.get(producer.depth).map_or(read.position, |&(_, end)| end)).max().unwrap_or(0);
        let changeable = sources.iter().filter(|&&source| values.is_pinned(source));
        changeable
            .filter_map(|source| self.whole_uses.get(source))
            .flatten()
            .any(|&at| producer.position < at && at < last)
    }
}

/// The operations of a block that `results` depend on, in order.
pub fn slice<'a>(values: &Values, block: &'a Block, results: &[ValueId]) -> (Vec<&'a Op>, FxHashSet<ValueId>) {
    let mut needed = FxHashSet::default();
    results.iter().for_each(|&result| values.reach(result, &mut needed, |_| {}));
    let mut ops = Vec::new();
    for op in block.ops.iter().rev() {
        if op.results().iter().any(|result| needed.contains(result)) {
            op.reads().into_iter().for_each(|read| values.reach(read, &mut needed, |_| {}));
            ops.push(op);
        }
    }
    ops.reverse();
    (ops, needed)
}

/// The values that an operation uses and that were there before it, pinned ones only.
pub fn free_values(values: &Values, op: &Op) -> Vec<ValueId> {
    let mut inner = FxHashSet::default();
    op.walk(&mut |op| inner.extend(op.blocks().iter().map(|(block, _)| block.scope)));
    let (mut seen, mut free) = (FxHashSet::default(), Vec::new());
    for read in op.reads() {
        values.reach(read, &mut seen, |value| {
            free.extend(Some(value).filter(|&it| values.is_pinned(it) && !inner.contains(&values[it].scope)))
        });
    }
    free
}

/// Works out one turn of a loop again, at `index`, with no effects.
pub fn recompute<'a>(
    copier: &mut Copier<'a>,
    pass: &mut impl Rewrite<'a>,
    it: &'a Loop,
    index: ValueId,
    results: &[ValueId],
) -> Vec<ValueId> {
    copier.bind(it.index, index);
    let had_effects = std::mem::replace(&mut copier.keeps_effects, false);
    slice(copier.old, &it.body, results).0.into_iter().for_each(|op| pass.op(copier, op));
    copier.keeps_effects = had_effects;
    let results = copier.values(results);
    copier.forget(&it.body);
    results
}

/// Whether the lanes of an item can share the loop.
pub fn is_distributable(values: &Values, it: &Loop) -> bool {
    it.outputs.iter().all(|output| output.gather.may_be_shared()) && can_share_turns(values, it)
}

/// A loop that lanes can share, and that has a loop within it which they could share instead.
#[derive(Clone, Copy)]
pub enum Nest<'a> {
    Written(&'a Loop),
    /// It runs over the cells of a matrix with so many rows, and so over the rows of each column.
    Cells(&'a Loop, Grid),
}

#[derive(Clone, Copy)]
pub struct Grid {
    pub rows: ValueId,
    pub row: ValueId,
    pub column: ValueId,
}

/// By the index of each counted loop that divides it into a row and a column.
pub fn grids(program: &Program) -> FxHashMap<ValueId, Grid> {
    let (values, mut seen, mut remainders, mut quotients) =
        (&program.values, FxHashSet::default(), Vec::new(), FxHashMap::default());
    if !values.0.iter().any(|it| matches!(it.def, Def::Prim(Prim::Rem, _))) {
        return FxHashMap::default();
    }
    for read in program.body.ops.iter().flat_map(Op::reads) {
        values.reach(read, &mut seen, |value| {
            remainders.extend(values.made_by::<2>(Prim::Rem, value).map(|operands| (operands, value)));
            quotients.extend(values.made_by::<2>(Prim::Div, value).map(|operands| (operands, value)));
        });
    }
    let grid = |(operands @ [index, rows], row): ([ValueId; 2], ValueId)| {
        let is_own =
            matches!(values[index].def, Def::Index { count: Some(_) }) && values[rows].scope < values[index].scope;
        is_own.then_some((index, Grid { rows, row, column: *quotients.get(&operands)? }))
    };
    remainders.into_iter().filter_map(grid).collect()
}

/// There are at most 64.
pub fn nests(program: &Program) -> Vec<Nest<'_>> {
    let is_shared = |op: &Op| matches!(op, Op::Loop(it) if is_distributable(&program.values, it));
    let (grids, mut nests) = (grids(program), Vec::new());
    program.body.walk(&mut |op| match op {
        Op::Loop(it) if nests.len() < 64 && is_shared(op) => nests.extend(match it.body.any(is_shared) {
            true => Some(Nest::Written(it)),
            false => grids.get(&it.index).map(|&grid| Nest::Cells(it, grid)),
        }),
        _ => {}
    });
    nests
}

/// Each lane has only small arrays to itself, and cannot leave alone.
pub fn can_share_turns(values: &Values, it: &Loop) -> bool {
    let is_small = |length: Option<u32>| length.is_some_and(|length| length as usize <= SMALL);
    let needs_all_lanes = |op: &Op| {
        matches!(
            op,
            Op::Sort { .. }
                | Op::Contract(_)
                | Op::Bulk(_)
                | Op::Claim { .. }
                | Op::Call(_)
                | Op::Loop(Loop { count: None, .. })
        ) || op
            .results()
            .into_iter()
            .any(|result| values[result].ty.is_array() && !is_small(values[result].ty.length()))
    };
    it.is_parallel()
        && !is_small(it.count.and_then(|count| values.whole(count)).map(|count| count as u32))
        && !it.body.any(needs_all_lanes)
}

/// Whether a count is some number of the user's, and not the length of an input.
pub fn may_be_huge(values: &Values, count: ValueId) -> bool {
    let mut is_any_number = false;
    values.reach(count, &mut Default::default(), |part| {
        is_any_number |= match values[part].def {
            Def::Const(constant) => part == count && constant.as_whole().is_some(),
            ref other => matches!(other, Def::Parameter(Parameter::Number(..)) | Def::Pinned { at_most: None }),
        }
    });
    is_any_number && values[count].range.high > BRIEF_LOOP
}

impl Op {
    /// Whether it may keep an item busy for ever, unless a check before it has failed.
    pub fn may_run_for_ages(&self, values: &Values) -> bool {
        let mut found = false;
        self.walk(&mut |op| {
            found |= matches!(op, Op::Call(_)) || matches!(op, Op::Loop(it) if it.may_run_for_ages(values))
        });
        found
    }
}

impl Block {
    pub fn may_run_for_ages(&self, values: &Values) -> bool {
        self.ops.iter().any(|op| op.may_run_for_ages(values))
    }
}

impl Loop {
    /// The output that collects an element of this array in each turn.
    pub fn collecting(&self, array: ValueId) -> Option<&Output> {
        self.outputs.iter().find(|it| it.gather == Gather::Collect && it.results == [array])
    }

    /// Whether it may have far more turns than any vector in memory has elements.
    pub fn may_run_for_ages(&self, values: &Values) -> bool {
        let Some(count) = self.count else { return true };
        let stores = self.outputs.iter().any(|output| !output.gather.is_reduction());
        may_be_huge(values, count) && !stores && !self.carried.is_empty()
    }

    pub fn has_light_turns(&self) -> bool {
        let is_light = |op: &Op| matches!(op, Op::Get { .. } | Op::Check { .. } | Op::If(_));
        self.is_parallel() && self.body.size() <= LIGHT_TURN && !self.body.any(|op| !is_light(op))
    }

    pub fn is_short_and_light(&self, values: &Values) -> bool {
        self.has_light_turns() && values.whole(self.turns()).is_some_and(|turns| (1..=SHORT_LOOP).contains(&turns))
    }

    /// The result that says how many turns this filter of the loop's keeps.
    pub fn count_of(&self, filter: &Output) -> Option<ValueId> {
        let counts = |it: &&Output| it.gather == Gather::Count && it.operands == filter.operands[1..];
        self.outputs.iter().find(counts).map(|count| count.results[0])
    }
}
