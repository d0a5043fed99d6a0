//! The kernel IR: statements on scalar variables and memory, as one work-item runs them.
//!
//! Blocks live in an arena and form a tree from `Kernel::root`. Coordinates map work-items to items and lanes.

pub mod barriers;
mod build;
pub mod lower;
pub mod memory;
mod passes;
mod pausing;
mod pieces;
mod rolled;
mod statements;
pub mod text;
pub mod uniformity;
pub mod verify;
pub mod widen;

pub use build::Writer;
pub use passes::{CUTTING, ORDERING, PAUSING, Pass, SHAPING, run};
pub use statements::*;
