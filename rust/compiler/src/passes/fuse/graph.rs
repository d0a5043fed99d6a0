//! The edges that a round fuses, by what makes the array.

use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Edges<'a> {
    /// Each array that is no longer stored, with how an element is had without it.
    pub arrays: FxHashMap<ValueId, (Element<'a>, Cost)>,
    /// Each loop over all that a filter keeps, by its index.
    pub loops: FxHashMap<ValueId, Filter<'a>>,
}

#[derive(Clone)]
pub enum Element<'a> {
    Turn(Turn<'a>),
    /// The first or the last that a filter keeps. Its loop then seeks that turn.
    End(Turn<'a>, End),
    /// That of the arm which was taken.
    Either(&'a If, [Side<'a>; 2]),
}

/// A value that a turn of a map works out.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub of: &'a Loop,
    pub value: ValueId,
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    First,
    Last,
}

#[derive(Clone)]
pub enum Side<'a> {
    /// An array from before the branch.
    Passed(ValueId),
    /// A map within the arm, and the scalars of the arm that it needs.
    Made(Turn<'a>, Vec<ValueId>),
}

#[derive(Clone)]
pub struct Filter<'a> {
    pub keep: Turn<'a>,
    /// Each array that it makes, with the value that goes into it.
    pub arrays: Vec<[ValueId; 2]>,
}

/// What it takes to work one element out.
#[derive(Clone, Default)]
pub struct Cost {
    pub work: usize,
    /// The rows by which it divides its index, which costs nothing for a reader that has the row and the column.
    pub rows: Option<ValueId>,
    /// Whether it reads at a place that it has read from an array.
    pub is_indirect: bool,
    /// The stored arrays that it comes from.
    pub sources: FxHashSet<ValueId>,
}

impl Edges<'_> {
    pub fn is_empty(&self) -> bool {
        self.arrays.is_empty() && self.loops.is_empty()
    }
}
