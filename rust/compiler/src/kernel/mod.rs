//! The kernel IR: statements on scalar variables and memory, as one work-item runs them.
//!
//! Blocks live in an arena and form a tree from `Kernel::root`. Coordinates map work-items to items and lanes.

pub mod barriers;
mod build;
mod hasty;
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
pub use passes::{CUTTING, FOR_NVIDIA, ORDERING, PAUSING, Pass, SHAPING, run};
pub use statements::*;
