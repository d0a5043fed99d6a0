//! What was seen of each promise when it was forced.

use super::state::Slot;
use crate::value::{Id, Promise, Value};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// What was seen when a promise was last forced.
pub struct Forcing {
    pub promise: Rc<Promise>,
    pub is_pure: bool,
    /// It may warn, so the handlers around it matter.
    pub may_warn: bool,
    /// Its value has variables of its own, which a second forcing would start afresh.
    pub has_state: bool,
    pub reads: Vec<(Slot, Value)>,
}

#[derive(Default)]
pub struct Promises {
    pub forcings: FxHashMap<Id, Forcing>,
    /// The promises being forced, and the variables that they have read so far.
    pub underway: Vec<Id>,
    pub reads: Vec<(Slot, Value)>,
}
