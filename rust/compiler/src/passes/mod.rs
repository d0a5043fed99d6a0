//! From array IR to array IR. `pipeline.rs` has the order, and each pass begins with a before and an after.

mod analysis;
pub mod batch;
mod bulk;
mod calls;
mod context;
pub mod cut;
pub mod doubts;
mod draws;
mod filters;
mod fold;
mod fuse;
mod growing;
mod guards;
mod hoist;
mod merge;
mod pipeline;
mod products;
pub mod prune;
mod recurrence;
mod screen;
mod sequence;
mod sorts;
mod speculate;
pub mod split;
pub mod spread;
pub mod terms;
mod unroll;

pub use analysis::{Grid, Nest, grids, is_distributable, nests};
pub use context::Context;
pub use pipeline::{EARLY, LATE, Pass, Pipeline, run, run_watched};
pub use screen::is_screen;
