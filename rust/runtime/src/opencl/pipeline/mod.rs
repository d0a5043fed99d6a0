//! One device's run: chunks go through two slots, so that the host sends and fetches one while the device computes
//! the other. When a chunk overflows, the pass ends, and the next begins with a larger layout.

mod coded;
mod collect;
mod launching;
mod passes;
mod resident;
mod state;
mod steps;
mod submit;

pub(crate) use state::{Pipeline, Progress};
