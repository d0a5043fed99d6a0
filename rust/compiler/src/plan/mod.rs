//! A compiled job, with the rules that say which calls it serves. This room is the compiler's front door.

mod compile;
mod explain;
mod finishing;
mod launching;
pub mod recording;
mod rehearsal;

pub use crate::builtins::FAMILIES;
pub use crate::ir::{Assumption, Event, Precision, Site};
pub use crate::rules::{Binding, Mismatch};
pub use crate::setup::Options;
pub use explain::Explanation;
pub use launching::Plan;

/// The stack that the compiler needs for the longest code that it takes. Only the pages that it touches cost memory.
pub const STACK_BYTES: usize = 512 << 20;
