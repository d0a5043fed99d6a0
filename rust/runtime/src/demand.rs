//! How much scratch, heap and time the items need, which only running them shows.

use crate::Result;
use crate::error::require;
use crate::operands::Recipe;
use crate::tuning::{FIRST_HEAP_DOUBLES_PER_ITEM, GROWTH_FACTOR};
use compiler::launch::Element;
use compiler::launch::report::{DOUBLES_NEEDED, HEAP_USED, INTEGERS_NEEDED};

pub(crate) const STATUS_BYTES: u64 = 2;
pub(crate) const HEAP_ELEMENT_BYTES: u64 = 8;

/// Kernels count a chunk's items and its heap in an `int`, with room to step past the end.
pub(crate) const MAX_COUNT: u64 = 1 << 30;
pub(crate) const MAX_ARENA_ELEMENTS: u64 = i32::MAX as u64;

/// A guess counts arrays that no item may make, so an arena gets more than this only once a kernel asks for it.
const MOST_TRUSTED_GUESS: u64 = 1 << 27;

/// A device that another program keeps busy must not end up with launches that do nothing.
const MOST_EXCESS: f64 = 15.0;

/// The order of every array with an entry for each kind of arena.
pub(crate) const ARENA_ELEMENTS: [Element; 2] = [Element::Integer, Element::Double];

pub(crate) fn arena_index(element: Element) -> usize {
    usize::from(element == Element::Double)
}

/// In elements. Less than `required` is known to fail, and `wanted` is likely to do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Need {
    pub required: u64,
    pub wanted: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    pub arenas: [Need; 2],
    /// For each item.
    pub heap: Need,
    pub kernel_seconds_per_item: Option<f64>,
    pub caution: Caution,
}

/// What keeps a driver's launches short, beyond the kernels' own guesses.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Caution {
    /// By how much launches have overrun their time, less 1.
    pub excess: f64,
    /// A chunk of more has run out of time.
    pub most_items: Option<u64>,
    /// So has one that can be no smaller, and the kernels must pause.
    pub pauses: bool,
}

/// What the last run of a program found.
#[derive(Clone, Copy, Default)]
pub(crate) struct History {
    /// The first guesses then, at arenas and seconds. Others mean other sizes, for which its arenas and caution do not hold.
    pub guesses: ([u64; 2], f64),
    pub caution: Caution,
    pub arenas: [u64; 2],
    pub heap_per_item: u64,
    pub kernel_seconds_per_item: Option<f64>,
}

impl Demand {
    pub fn new(Recipe { guesses, seconds, .. }: Recipe, history: &History) -> Self {
        let required = guesses.map(|guess| if guess > MOST_TRUSTED_GUESS { 1 } else { guess.max(1) });
        let earlier = if history.guesses.0 == guesses { history.arenas } else { required };
        Self {
            arenas: [0, 1].map(|index| Need { required: required[index], wanted: earlier[index].max(required[index]) }),
            heap: Need { required: 1, wanted: history.heap_per_item.max(FIRST_HEAP_DOUBLES_PER_ITEM) },
            kernel_seconds_per_item: history.kernel_seconds_per_item,
            caution: if history.guesses == (guesses, seconds) { history.caution } else { Caution::default() },
        }
    }

    pub fn want_arenas_of(&mut self, elements: u64) {
        self.arenas.iter_mut().for_each(|need| need.wanted = need.wanted.max(elements));
    }

    /// Learns from the report of a chunk that had these capacities, and says whether any overflowed.
    pub fn grow(&mut self, report: &[u32], items: u64, arenas: [u64; 2], heap: u64) -> Result<bool> {
        let (needed, used) = ([report[INTEGERS_NEEDED], report[DOUBLES_NEEDED]], u64::from(report[HEAP_USED]));
        for index in (0..2).filter(|&index| needed[index] != 0) {
            require(arenas[index] > 0, "a kernel needs an arena that it lacks")?;
            self.grow_arena(index, arenas[index], needed[index].into());
        }
        if used > heap {
            require(heap > 0, "a kernel needs a heap that it lacks")?;
            self.grow_heap(items, heap, used);
        }
        Ok(needed != [0; 2] || used > heap)
    }

    /// After a launch that took this share of its time.
    pub fn slow_down(&mut self, share: f64) {
        self.caution.excess = ((1.0 + self.caution.excess) * share.max(1.0) - 1.0).min(MOST_EXCESS);
    }

    fn grow_arena(&mut self, index: usize, capacity: u64, needed: u64) {
        let need = &mut self.arenas[index];
        need.required = need.required.max(needed).max(capacity + 1);
        need.wanted = need.wanted.max(GROWTH_FACTOR * capacity).max(2 * need.required);
    }

    /// Once the heap can grow no more, wanting more for each item makes the chunks smaller.
    fn grow_heap(&mut self, items: u64, capacity: u64, used: u64) {
        self.heap.required = self.heap.required.max(used.div_ceil(items));
        self.heap.wanted = self.heap.wanted.max((GROWTH_FACTOR * capacity).max(2 * used).div_ceil(items));
    }
}
