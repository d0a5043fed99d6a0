//! What is known of a function before it is called. A builtin's entry is in its family's table, and any other
//! function's is in `inst/library`, where each word is one of these in snake case.

mod class_trait;
mod facts;
mod function_trait;
mod signature;

pub use class_trait::ClassTrait;
pub use facts::Facts;
pub use function_trait::Trait;
pub use signature::{Convention, Signature, Signatures, Takes};
