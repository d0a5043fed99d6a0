//! Frames, variables and promises.
//!
//! `Scopes` is `Vectors` with the state of the R code. It reads and changes that state, and runs no code.

mod constants;
mod context;
mod forcings;
mod frames;
mod guesses;
mod jumps;
mod lessons;
mod promises;
mod stacks;
mod state;
mod tracking;

pub use context::Scopes;
pub use forcings::Forcing;
pub use frames::{Dispatch, Frame, Invoked};
pub use guesses::{Carried, Lesson, Motion, Turns};
pub use lessons::Lessons;
pub use promises::is_unforced;
pub use state::{Savepoint, Slot};
