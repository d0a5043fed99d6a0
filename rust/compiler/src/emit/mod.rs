//! From verified kernels to what an engine runs. No text of the user's reaches this room.

mod captures;
pub mod native;
pub mod opencl;
mod parameters;
pub mod tiling;

pub use parameters::Parameters;
