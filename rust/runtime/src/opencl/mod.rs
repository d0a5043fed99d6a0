//! Devices that an OpenCL driver offers.
//!
//! `drivers` finds and opens them. A device's `session` builds the `programs`, sizes chunks and grids (`layout`) so that
//! no launch is long (`pace`), and moves the chunks through a `pipeline`.

mod discovery;
mod driver;
mod drivers;
mod events;
pub(crate) mod home;
mod layout;
pub(crate) mod objects;
mod open;
mod pace;
mod pipeline;
mod pool;
mod programs;
mod residence;
mod session;
mod staging;
mod user_kernels;

pub use driver::{fail_driver_call_after, fail_next_look, live_device_bytes, reset_devices};
pub(crate) use drivers::Drivers;
pub(crate) use residence::OnDevice;
pub(crate) use session::Session;
