//! A gpuMatrix: values on a device, which R sees as an ordinary vector.
//!
//! R reads them from a copy on the host, which is made on demand. R edits that same copy, and since it asks to write
//! far more often than it does, a hash tells whether it has. Duplicates share their device memory until one changes.

mod callbacks;
mod entry_points;
mod values;

pub use values::CLASS;
