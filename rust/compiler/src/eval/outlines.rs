//! What is kept of the routines of the library that have become functions of the IR.

use crate::ir::{Scope, ValueId};
use crate::sites::Watch;
use crate::syntax::Name;
use crate::value::Shape;
use rustc_hash::FxHashMap;

/// What a handler around a call does with a signal.
#[derive(Clone, Copy, PartialEq)]
pub enum Handling {
    Nothing,
    Drops,
    Jumps,
}

/// All that the profile of a routine depends on, but for the leaves of its arguments.
#[derive(Clone, PartialEq)]
pub struct Circumstances {
    pub routine: Name,
    pub arguments: Shape,
    pub watch: Watch,
    /// For errors, and for warnings.
    pub handling: [Handling; 2],
}

/// A routine as it was profiled for one signature.
pub struct Outlined {
    pub circumstances: Circumstances,
    /// For each leaf of the arguments: a parameter, or a value that all calls share.
    pub given: Vec<ValueId>,
    pub parameters: Vec<ValueId>,
    pub function: ValueId,
    /// Its value, and the leaves of that. Those that are not among `results` follow from what is given.
    pub shape: Shape,
    pub leaves: Vec<ValueId>,
    pub results: Vec<ValueId>,
}

#[derive(Default)]
pub struct Outlines {
    pub made: Vec<std::rc::Rc<Outlined>>,
    /// The latest call of each routine that was put in place: a key for the calls that led to it, and its block.
    pub put_in_place: FxHashMap<Name, (u64, Scope)>,
}
