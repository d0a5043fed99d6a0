//! The places where an item may leave the common path.

use crate::arena::index_type;
use crate::parameter::ObjectId;
use crate::syntax::NodeId;
use serde::{Deserialize, Serialize};

index_type!(SiteId, "site");

/// Something that nearly always holds, such as "this index is positive", named by where it is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Assumption(pub u64);

impl Assumption {
    /// In single precision, that it does not matter whether a number is NA or NaN.
    pub const NO_NAN: Assumption = Assumption(0);
    /// That no value is missing, wherever that is asked. Data with NA in one place soon has it in another.
    pub const COMPLETE: Assumption = Assumption(1);
}

/// A place where an item may leave the common path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    pub event: Event,
    /// The closure and the call in it. Their text may have changed by an edit, so it is not kept.
    pub code: Option<(ObjectId, NodeId)>,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Event {
    /// R must evaluate the item, which does what a device cannot.
    Replay,
    /// As `Replay`, and R raises an error that FUN does not catch.
    Error,
    /// As `Replay`, but a plan that takes steps in R may serve the item.
    WantsStep,
    /// The item's value is right, and R replays one such item for the warning.
    Warning,
    /// The results are void: compile again with this assumption doubted.
    Broken(Assumption),
    /// The item draws random numbers. Under the assumption that one of them does, only the first items say so.
    Draw(Option<Assumption>),
    /// The item's value is right, and no later one is wanted, as after a loop's `break`.
    Last,
}

impl Event {
    /// How many items are the first for `Event::Draw`.
    pub const WATCHED_FOR_DRAWS: i32 = 64;

    /// Whether the item stops, and has no value.
    pub fn replays(self) -> bool {
        matches!(self, Event::Replay | Event::Error | Event::WantsStep)
    }

    /// Whether the item's value stands.
    pub fn keeps_value(self) -> bool {
        matches!(self, Event::Warning | Event::Draw(_) | Event::Last)
    }
}
