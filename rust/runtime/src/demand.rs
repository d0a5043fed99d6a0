//! How much scratch and heap the items need, which only running them shows.

use crate::tuning::{FIRST_HEAP_DOUBLES_PER_ITEM, GROWTH_FACTOR};
use compiler::launch::Element;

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
}

/// What the last run of a program found.
#[derive(Clone, Copy, Default)]
pub(crate) struct History {
    /// The launch's first guesses then. Other guesses mean other sizes, of which that run says nothing.
    pub guesses: [u64; 2],
    pub arenas: [u64; 2],
    pub heap_per_item: u64,
    pub kernel_seconds_per_item: Option<f64>,
}

impl Demand {
    pub fn new(guesses: [u64; 2], history: &History) -> Self {
        let earlier = if history.guesses == guesses { history.arenas } else { guesses };
        let required = guesses.map(|guess| guess.max(1));
        Self {
            arenas: [0, 1].map(|index| Need { required: required[index], wanted: earlier[index].max(required[index]) }),
            heap: Need { required: 1, wanted: history.heap_per_item.max(FIRST_HEAP_DOUBLES_PER_ITEM) },
            kernel_seconds_per_item: history.kernel_seconds_per_item,
        }
    }

    pub fn grow_arena(&mut self, index: usize, capacity: u64, needed: u64) {
        let need = &mut self.arenas[index];
        need.required = need.required.max(needed).max(capacity + 1);
        need.wanted = need.wanted.max(GROWTH_FACTOR * capacity).max(2 * need.required);
    }

    /// Once the heap can grow no more, wanting more for each item makes the chunks smaller.
    pub fn grow_heap(&mut self, items: u64, capacity: u64, used: u64) {
        self.heap.required = self.heap.required.max(used.div_ceil(items));
        self.heap.wanted = self.heap.wanted.max((GROWTH_FACTOR * capacity).max(2 * used).div_ceil(items));
    }
}
