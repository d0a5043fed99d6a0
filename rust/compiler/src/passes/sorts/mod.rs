//! Picks an algorithm for each sort, by its length and by which places are read.
//!
//!     short                     a network of comparisons, of which only those that the used places need stay
//!     a filter of a short one   the same, with infinity in the place of what is left out
//!     only the first few        one pass that keeps the least so far, so that nothing is stored
//!     a few places anywhere     selection; for an order, the value is found first and then its position

mod leaders;
mod network;
mod position;
mod select;

use super::Context;
use super::analysis::{Arrays, Maker, Read, SHORT_LOOP, recompute};
use crate::ir::rewrite::{Copier, Refold, Rewrite, rewrite_if};
use crate::ir::*;
use rustc_hash::FxHashMap;

/// The longest network, for many items and for few.
const LONGEST_NETWORK: i64 = SHORT_LOOP;
const SHORT_NETWORK: i64 = 16;
const MOST_SELECTIONS: usize = 6;

struct Chooser<'a> {
    arrays: Arrays<'a>,
    context: Context,
    selected: FxHashMap<ValueId, Selected>,
}

/// A sort whose places are found one by one.
#[derive(Clone, Copy)]
struct Selected {
    source: ValueId,
    length: ValueId,
    goal: SortGoal,
    /// The values in order, where a network gives them.
    sorted: Option<ValueId>,
    latest: Option<select::Found>,
}

pub fn run(program: &Program, context: Context) -> Option<Program> {
    let chooser = || Chooser { arrays: Arrays::new(program), context, selected: FxHashMap::default() };
    rewrite_if(program, &Builder::default(), |op| matches!(op, Op::Sort { .. }), chooser)
}

impl<'a> Chooser<'a> {
    /// All that is read of an array, unless it is also used whole.
    fn reads(&self, array: ValueId) -> Option<&[Read<'a>]> {
        self.arrays.reads.get(&array).filter(|_| !self.arrays.whole_uses.contains_key(&array)).map(Vec::as_slice)
    }

    /// How many places are read from the start, if they are few. One pass over several cannot be shared among lanes.
    fn leading_places(&self, values: &Values, sorted: ValueId) -> Option<usize> {
        let last = self.reads(sorted)?.iter().map(|read| values[read.index].range.high).max()?;
        let most = if self.context.has_many_items { SMALL } else { 1 };
        usize::try_from(last).ok().filter(|&last| last < most).map(|last| last + 1)
    }

    /// What is read of a sorted filter, if its loop is short and its turns are cheap to make again.
    fn padded_network(&self, copier: &mut Copier<'a>, array: ValueId, sorted: ValueId) -> Option<ValueId> {
        let (ir, old) = (copier.ir, copier.old);
        let producer = self.arrays.producers.iter().find(|it| it.array == array)?;
        let Maker::Loop(it, output @ Output { gather: Gather::Filter, .. }) = producer.maker else { return None };
        let turns = old.whole(it.count?).filter(|_| it.is_short_and_light(old))?;
        let last = self.reads(sorted)?.iter().map(|read| old[read.index].range.high).max()?;
        let mut padded = |turn| match recompute(copier, &mut Refold, it, ir.of(turn), &output.operands)[..] {
            [value, is_kept] => ir.select(is_kept, value, f64::INFINITY),
            _ => unreachable!("it was verified"),
        };
        let mut values = network::sorted(ir, 0..turns as i32, &mut padded);
        values.truncate(last.max(0) as usize + 1);
        Some(ir.pack(Scalar::Double, values))
    }

    fn suits_selection(&self, sorted: ValueId) -> bool {
        let is_outside_loops = |read: &Read| read.loops.iter().all(|(it, _)| it.index < sorted);
        self.reads(sorted).is_some_and(|reads| reads.len() <= MOST_SELECTIONS && reads.iter().all(is_outside_loops))
    }
}

impl<'a> Rewrite<'a> for Chooser<'a> {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let (ir, old) = (copier.ir, copier.old);
        match *op {
            Op::Sort { result, array, length, goal } => {
                let longest = if self.context.has_many_items { LONGEST_NETWORK } else { SHORT_NETWORK };
                let (source, short) = (copier.value(array), old.whole(length).filter(|&length| length <= longest));
                let by_network = || short.map(|length| network::network(ir, source, length as usize));
                if let Some(sorted) = (goal == SortGoal::Values).then(by_network).flatten() {
                    copier.bind(result, sorted);
                } else if let Some(count) = self.leading_places(old, result) {
                    let first = leaders::leaders(ir, source, copier.value(length), goal, count);
                    copier.bind(result, ir.pack(old[result].ty.scalar(), first));
                } else if goal == SortGoal::Values
                    && self.context.has_many_items
                    && let Some(sorted) = self.padded_network(copier, array, result)
                {
                    copier.bind(result, sorted);
                } else if self.suits_selection(result) {
                    let length = copier.value(length);
                    self.selected.insert(result, Selected { source, length, goal, sorted: by_network(), latest: None });
                } else {
                    copier.op(self, op);
                }
            }
            Op::Get { result, array, index } if self.selected.contains_key(&array) => {
                let (selected, place) = (self.selected.get_mut(&array).expect("it is there"), copier.value(index));
                let Selected { source, length, goal, sorted, latest } = *selected;
                let earlier = latest.filter(|found| found.iter().all(|&it| ir.is_visible(it)));
                let value =
                    sorted.map_or_else(|| select::select(ir, source, length, place, earlier), |it| ir.get(it, place));
                selected.latest = Some([place, value]);
                let found = match goal {
                    SortGoal::Values => value,
                    SortGoal::Order => position::position(ir, source, length, place, value),
                };
                copier.bind(result, found);
            }
            _ => copier.op(self, op),
        }
    }
}
