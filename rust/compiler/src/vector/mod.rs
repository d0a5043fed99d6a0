//! Coercion, recycling, indexing and merging: values in, values and IR out.
//!
//! `Vectors` is `Sites` with that work. It knows of no variable, and calls nothing.

mod cells;
mod classes;
mod coercion;
mod concatenation;
mod context;
mod description;
mod elements;
mod joining;
mod leaves;
mod lengths;
mod origins;
mod positions;
mod recycling;
mod tables;

pub use cells::{check_lengths, flat, gather, scatter, selected_cell, unflat};
pub use coercion::{common_type, to_integer};
pub use concatenation::concatenate;
pub use context::{Use, Vectors};
pub use elements::{Truth, cycle};
pub use lengths::TOO_LONG;
pub use positions::{Positions, all_but_one, holds_for_all, is_below_one, masked, position_of, positive};
pub use recycling::Recycled;
