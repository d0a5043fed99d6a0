//! The functions that the compiler lowers itself, a table to each family. All else is the library in `inst/library`.

mod arithmetic;
mod assignment;
mod attributes;
mod builtin;
mod code;
mod combine;
mod conditions;
mod control;
mod environments;
mod functionals;
mod gpumagic;
mod handled_text;
mod hashing;
mod indices;
mod inexact;
mod math;
mod methods;
mod moments;
mod operand_attributes;
mod options;
mod parallel;
mod primitives;
mod products;
mod reflection;
mod replacement;
mod running;
mod scopes;
mod sequences;
mod steps;
mod subset;
mod summaries;
mod sums;
mod table;
mod types;

pub use table::{Catalogue, FAMILIES};
