//! Values that stay on a device from one call to the next, and users' own kernels, which work on them.

mod format;
mod residence;
mod value;

pub use format::{ElementType, Format, Misfit};
pub use residence::{Residence, UserKernel};
pub use value::Resident;
