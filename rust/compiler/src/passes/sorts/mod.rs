//! Picks an algorithm for each sort, by its length and by which places are read.
//!
//!     short                     a network of comparisons, of which only those that the used places need stay
//!     only the first few        one pass that keeps the least so far, so that nothing is stored
//!     a few places anywhere     selection

mod leaders;
mod network;
mod select;

use super::Context;
use super::analysis::{Arrays, Read};
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;
use rustc_hash::FxHashMap;

/// The longest network, for many items and for few.
const LONGEST_NETWORK: i64 = 128;
const SHORT_NETWORK: i64 = 16;
const MOST_SELECTIONS: usize = 3;

struct Chooser<'a> {
    arrays: Arrays<'a>,
    context: Context,
    /// Sorted arrays that are read by selection, each with its source and length.
    selected: FxHashMap<ValueId, [ValueId; 2]>,
}

pub fn run(program: &Program, context: Context) -> Program {
    let mut chooser = Chooser { arrays: Arrays::new(program), context, selected: FxHashMap::default() };
    rewrite(program, &Builder::default(), &mut chooser)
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
                let short = old.whole(length).filter(|&length| goal == SortGoal::Values && length <= longest);
                if let Some(length) = short {
                    let sorted = network::network(ir, copier.value(array), length as usize);
                    copier.bind(result, sorted);
                } else if let Some(count) = self.leading_places(old, result) {
                    let first = leaders::leaders(ir, copier.value(array), copier.value(length), goal, count);
                    copier.bind(result, ir.pack(old[result].ty.scalar(), first));
                } else if goal == SortGoal::Values && self.suits_selection(result) {
                    self.selected.insert(result, [array, length]);
                } else {
                    copier.op(self, op);
                }
            }
            Op::Get { result, array, index } if self.selected.contains_key(&array) => {
                let ([source, length], place) = (self.selected[&array].map(|it| copier.value(it)), copier.value(index));
                copier.bind(result, select::select(ir, source, length, place));
            }
            _ => copier.op(self, op),
        }
    }
}
