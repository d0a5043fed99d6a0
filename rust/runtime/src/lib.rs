//! Runs compiled launches on the built-in engine and on OpenCL devices. This crate does not link R.
//!
//! `Runtime::run` checks a job (`operands`) and deals its items to one `Engine` or several (`sharing`, `helper`).
//! `Runtime::residence` opens a device for the values that stay on it (`resident`).

mod built_in;
mod choice;
mod codes;
mod copy;
mod crew;
mod demand;
mod devices;
mod disk;
mod dispenser;
mod engine;
mod errand;
mod error;
mod helper;
mod job;
mod numbers;
mod opencl;
mod operands;
mod outcome;
mod palette;
mod plans;
mod recent;
mod resident;
mod room;
mod runtime;
mod sharing;
mod sink;
mod steps;
mod tuning;
mod waiting;

pub use choice::Choice;
pub use codes::Codes;
pub use copy::give_back_pages;
pub use devices::{DeviceId, DeviceInfo, DeviceKind, Inventory, Usage};
pub use disk::{DiskCache, DiskEntry, EntryKind};
pub use error::{Allocation, BuildProblem, Error, KernelFault, Result};
pub use job::{Assignment, Data, Help, Job, Request, Settings, Streams, TakeStep};
pub use numbers::{Input, Output};
pub use opencl::{fail_driver_call_after, fail_next_look, finish_errands, live_device_bytes, reset_devices};
pub use outcome::{Costs, Heap, Origin, Run, Stopped};
pub use plans::{Found, PlanCache};
pub use resident::{ElementType, Format, Misfit, Residence, Resident, UserKernel};
pub use runtime::Runtime;
