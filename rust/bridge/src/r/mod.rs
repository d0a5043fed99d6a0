//! A safe face on R's C interface. extendr carries objects across the entry points; its accessors would expand a
//! compact sequence, skip the re-encoding of a string or let R jump over Rust's frames.

mod altrep;
mod build;
mod environment;
mod ffi;
mod handover;
pub mod jump;
mod numbers;
mod object;
mod read;
mod shelter;
mod text;
mod write;

pub use altrep::{HostCopy, Matrix, MatrixVector, Place};
pub use environment::Binding;
pub use extendr_ffi::SEXPTYPE as Type;
pub use numbers::narrow;
pub use object::{Bare, Object};
