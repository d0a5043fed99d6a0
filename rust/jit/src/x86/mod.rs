//! Machine code for x86-64 with AVX2 or AVX-512. Each operation of the form is one instruction or a few.
//!
//! `registers` says where each wants its operands, and the allocator answers. `layout` then writes the blocks, with
//! `scalars` and `vectors` for their instructions and `encoding` for the bytes.

mod encoding;
mod layout;
mod registers;
mod scalars;
mod vectors;

pub use encoding::ALIGNMENT;
pub use layout::compile;
