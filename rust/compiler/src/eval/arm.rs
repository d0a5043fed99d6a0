//! Code that was profiled and then taken back.

use crate::ir::{Block, ValueId};
use crate::scope::{Savepoint, Slot};
use crate::sites::{Eval, Stop};
use crate::value::Value;

/// Code that was profiled and then taken back, so that it can be merged, accepted or dropped.
pub struct Arm {
    pub block: Block,
    pub mark: Savepoint,
    pub outcome: Eval<Value>,
    pub changes: Vec<(Slot, Value)>,
}

/// A branch whose first arm has left, and whose second is the builder's open block.
pub struct Guard {
    pub has_left: ValueId,
    pub left: Arm,
    pub mark: Savepoint,
}

impl Arm {
    /// Whether it changes nothing that existed before it, promises aside.
    pub fn is_pure(&self) -> bool {
        let is_seen = |slot: &Slot| self.mark.knows(slot.owner()) && !matches!(slot, Slot::Promise(_));
        self.outcome.is_ok() && !self.changes.iter().any(|(slot, _)| is_seen(slot))
    }

    /// Whether it may be accepted before its turn: nothing can tell, or the profile ends with it anyway.
    pub fn is_harmless(&self) -> bool {
        self.is_pure() || self.outcome.as_ref().is_err_and(Stop::ends_profile)
    }
}
