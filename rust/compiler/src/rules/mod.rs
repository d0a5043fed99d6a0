//! Match rules: all that the compiler learned from the host, as data that can be checked against the next call.

mod binding;
pub mod wording;

pub use binding::{Binding, Mismatch, Rule};
