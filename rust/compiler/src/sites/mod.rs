//! Leaving the common path: errors, warnings, assumptions and refusals, each tied to a place in the user's code.
//!
//! `Sites` is `Setup` with that place.

mod assumptions;
mod context;
mod position;
mod signals;
mod stop;
mod watching;

pub use context::{GENERAL_HINT, Handler, Sites};
pub use position::{Position, Watch};
pub use stop::{Eval, Rare, Stop};
