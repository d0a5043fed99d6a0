//! Devices that an OpenCL driver offers.
//!
//! `drivers` finds and opens them. A device's `session` builds the `programs`, sizes chunks and grids (`layout`) so that
//! no launch is long (`pace`), and moves the chunks through a `pipeline`.

mod build_log;
mod calls;
mod discovery;
mod drivers;
mod events;
pub(crate) mod home;
mod layout;
pub(crate) mod objects;
mod open;
mod pace;
mod pipeline;
mod pool;
mod process;
mod programs;
mod residence;
mod session;
mod staging;
mod user_kernels;

pub use calls::{fail_driver_call_after, fail_next_look, reset_devices};
pub(crate) use drivers::Drivers;
pub use objects::live_device_bytes;
pub use process::finish_errands;
pub(crate) use residence::OnDevice;
pub(crate) use session::Session;
