//! Picks an algorithm for each sort, by its length and by which places are read.
//!
//!     short                     a network of comparisons, of which only those that the used places need stay
//!     only the first few        one pass that keeps the least so far, so that nothing is stored
//!     a few places anywhere     selection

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

/// Batcher's merge exchange (Knuth, The Art of Computer Programming, 5.2.2, Algorithm M).
fn network(ir: &Builder, array: ValueId, length: usize) -> ValueId {
    let mut values: Vec<_> = (0..length as i32).map(|index| ir.get(array, index)).collect();
    let top = length.next_power_of_two() / 2;
    for bit in std::iter::successors(Some(top), |bit| Some(bit / 2)).take_while(|&bit| bit > 0) {
        let later = std::iter::successors(Some(top), |span| Some(span / 2))
            .take_while(|&span| span > bit)
            .map(|span| (span - bit, bit));
        for (distance, wanted) in [(bit, 0)].into_iter().chain(later) {
            for low in (0..length - distance).filter(|low| low & bit == wanted) {
                let (a, b) = (values[low], values[low + distance]);
                (values[low], values[low + distance]) = (ir.min(a, b), ir.max(b, a));
            }
        }
    }
    ir.pack(Scalar::Double, values)
}

/// The first `count` places of what the sort would give.
fn leaders(ir: &Builder, array: ValueId, length: ValueId, goal: SortGoal, count: usize) -> Vec<ValueId> {
    let is_order = goal == SortGoal::Order;
    if count == 1 {
        let gather = if is_order { Gather::WhichMin } else { Gather::Min };
        let least = ir.reduce(length, |at| vec![(gather, vec![ir.get(array, at)])])[0][0];
        return vec![if is_order { ir.max(least, 0) } else { least }];
    }
    let mut open = ir.open_loop(Some(length));
    let mut carry = |initial: ValueId, range| ir.carry(&mut open, initial, ir.ty(initial), range);
    let bar = carry(ir.of(f64::INFINITY), Range::ANY);
    // A place that is not yet taken holds NaN, which every value goes before.
    let keys: Vec<_> = (0..count).map(|_| carry(ir.of(f64::NAN), Range::ANY)).collect();
    let positions = Range::new(0, (ir.range(length).high - 1).max(1));
    let places: Vec<_> = (0..count).map(|_| carry(ir.of(0), positions)).collect();

    let key = ir.get(array, open.index);
    let (qualifies, goes_before) = (ir.le(key, bar), |at: usize| ir.not(ir.le(keys[at], key)));
    let inserted = |ranked: &[ValueId], new, at: usize| {
        let own = ir.select(goes_before(at), new, ranked[at]);
        at.checked_sub(1).map_or(own, |ahead| ir.select(goes_before(ahead), ranked[ahead], own))
    };
    let mut nexts = vec![ir.select(qualifies, ir.min(f64::INFINITY, inserted(&keys, key, count - 1)), bar)];
    for (ranked, new) in [(&keys, key), (&places, open.index)] {
        nexts.extend((0..count).map(|at| ir.select(qualifies, inserted(ranked, new, at), ranked[at])));
    }
    ir.close_loop(open, nexts, None).carried[1 + count * usize::from(is_order)..][..count].to_vec()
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
                    let sorted = network(ir, copier.value(array), length as usize);
                    copier.bind(result, sorted);
                } else if let Some(count) = self.leading_places(old, result) {
                    let first = leaders(ir, copier.value(array), copier.value(length), goal, count);
                    copier.bind(result, ir.pack(old[result].ty.scalar(), first));
                } else if goal == SortGoal::Values && self.suits_selection(result) {
                    self.selected.insert(result, [array, length]);
                } else {
                    copier.op(self, op);
                }
            }
            Op::Get { result, array, index } if self.selected.contains_key(&array) => {
                let ([source, length], place) = (self.selected[&array].map(|it| copier.value(it)), copier.value(index));
                copier.bind(result, ir.get(ir.sort(source, length, SortGoal::Place(place)), place));
            }
            _ => copier.op(self, op),
        }
    }
}
