//! Machine code for this processor, from a small SSA form. This crate knows neither R nor the compiler's IRs.
//!
//! A `Builder` writes a `Function`, and shares, folds and hoists as it goes. Cranelift compiles it. Cranelift's vectors
//! hold only two doubles, so a function with wider ones goes through `x86`, which shares its register allocator.

mod builder;
mod code;
mod expansions;
mod form;
mod memory;
mod portable;
mod prune;
mod simplify;
mod x86;

pub use builder::Builder;
pub use code::{Code, Entry};
pub use form::{Block, Condition, Function, Lanes, Op, Rounding, Stored, Type, Value};
pub use memory::Address;
