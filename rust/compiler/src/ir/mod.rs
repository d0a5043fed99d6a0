//! The array IR: structured SSA for one item, with arrays as values.
//!
//! Pure scalar operations *float*: they belong to no block, equal ones are one value, and they are safe to compute
//! anywhere. Whatever reads an array, repeats, branches or has an effect is an `Op` in a `Block`. There are no jumps,
//! and a failed check only sets a flag, so every access must be in bounds whatever the checks find.

pub mod accuracy;
mod algebra;
mod arithmetic;
pub mod bounds;
mod branches;
mod builder;
mod bulk;
mod display;
pub mod ending;
pub mod extended;
pub mod formula;
mod fourier;
mod functions;
pub mod interpret;
pub mod logic;
mod loops;
mod marks;
mod method;
mod operations;
mod operator;
mod ops;
mod precision;
mod prim;
pub mod reduction;
pub mod rewrite;
mod simplify;
mod sites;
mod step;
pub mod text;
mod values;
pub mod verify;

pub use crate::scalar::Scalar;
pub use arithmetic::{Arithmetic, Folding};
pub use builder::{Builder, Operand};
pub use loops::{LoopResults, OpenLoop};
pub use marks::Mark;
pub use method::{Bulk, Law, Method};
pub use operator::Operator;
pub use ops::*;
pub use precision::Precision;
pub use prim::{Const, Math, Prim};
pub use sites::{Assumption, Event, Site, SiteId};
pub use step::{Span, Step};
pub use values::*;

/// Arrays of a constant length up to this are unrolled into scalars.
pub const SMALL: usize = 16;
/// The longest vector within an item. The room above it lets `i + 1` be proved not to overflow.
pub const MAX_LENGTH: i32 = 2_147_000_000;
