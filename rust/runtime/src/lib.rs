//! Runs compiled launches on OpenCL devices. This crate does not link R.

mod devices;
mod disk;
mod driver;
mod error;
mod job;
mod plans;
mod recent;
mod tuning;

pub use devices::{Choice, DeviceInfo, DeviceKind, Inventory};
pub use disk::{DiskCache, DiskEntry, EntryKind};
pub use driver::{fail_driver_call_after, live_device_bytes};
pub use error::{Allocation, BuildProblem, Error, Result};
pub use job::{Assignment, Costs, Data, Heap, Input, Job, Origin, Output, Run, Settings, Stopped, Streams};
pub use plans::{Found, PlanCache};

/// The devices of a process, with their programs and pooled memory. Making one touches no OpenCL.
#[derive(Default)]
pub struct Runtime {
    inventory: Option<Inventory>,
}

impl Runtime {
    /// Loads OpenCL on first use. `Inventory::choose` picks a device, whose `target` the compiler wants.
    pub fn inventory(&mut self) -> Result<&Inventory> {
        if self.inventory.is_none() {
            self.inventory = Some(Inventory::discover()?);
        }
        Ok(self.inventory.get_or_insert_default())
    }

    /// Runs a job on one device or several. `interrupted` is called on this thread now and then during long waits.
    /// Whatever the outcome, no device touches the job's memory afterwards.
    pub fn run(
        &mut self,
        _assignments: &[Assignment],
        _job: Job,
        _settings: &Settings,
        _interrupted: &mut dyn FnMut() -> bool,
    ) -> Result<Run> {
        Err(Error::Invalid("launches cannot run yet".into()))
    }

    /// Waits until programs are on disk. Call it before the process ends, and before listing or clearing the cache.
    pub fn flush(&mut self) {}

    /// Frees every device's programs and memory. They are opened again when needed.
    pub fn release(&mut self) {}
}
