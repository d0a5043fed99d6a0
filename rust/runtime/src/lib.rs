//! Runs compiled launches on OpenCL devices. This crate does not link R.
//!
//! `Runtime::run` checks a job (`operands`) and shares its items among devices (`sharing`). Each device's `session`
//! finds the program (`programs`), sizes chunks and grids (`layout`), and moves the chunks through a `pipeline`.

mod copy;
mod demand;
mod devices;
mod disk;
mod driver;
mod error;
mod interrupt;
mod job;
mod layout;
mod objects;
mod operands;
mod pipeline;
mod plans;
mod pool;
mod programs;
mod recent;
mod session;
mod sharing;
mod staging;
mod tuning;

pub use devices::{Choice, DeviceInfo, DeviceKind, Inventory};
pub use disk::{DiskCache, DiskEntry, EntryKind};
pub use driver::{fail_driver_call_after, live_device_bytes};
pub use error::{Allocation, BuildProblem, Error, Result};
pub use job::{Assignment, Costs, Data, Heap, Input, Job, Origin, Output, Run, Settings, Stopped, Streams};
pub use plans::{Found, PlanCache};

use operands::{Operands, Recipe, check_launch, require};
use session::Session;

/// The devices of a process, with their programs and pooled memory. Making one touches no OpenCL.
#[derive(Default)]
pub struct Runtime {
    inventory: Option<Inventory>,
    /// By device. Each is opened by its first job.
    sessions: Vec<Option<Session>>,
}

impl Runtime {
    /// Loads OpenCL on first use. `Inventory::choose` picks a device, whose `target` the compiler wants.
    pub fn inventory(&mut self) -> Result<&Inventory> {
        if driver::is_forked() {
            return Err(Error::Forked);
        }
        let inventory = self.inventory.take().map_or_else(Inventory::discover, Ok)?;
        Ok(self.inventory.insert(inventory))
    }

    /// Runs a job on one device or several. `interrupted` is called on this thread now and then during long waits.
    /// Whatever the outcome, no device touches the job's memory afterwards.
    pub fn run(
        &mut self,
        assignments: &[Assignment],
        job: Job,
        settings: &Settings,
        interrupted: &mut dyn FnMut() -> bool,
    ) -> Result<Run> {
        let first = assignments.first().ok_or_else(|| Error::Invalid("no device was given".into()))?.launch;
        assignments.iter().try_for_each(|assignment| check_launch(assignment.launch, first))?;
        let dispensers = sharing::dispensers(first.items, assignments.len(), job.shares)?;
        let operands = Operands::new(first, job)?;
        if first.items == 0 {
            return Ok(Run { first_items: vec![None; first.sites], ..Run::default() });
        }
        let mut sessions = self.take_sessions(assignments)?;
        let devices =
            sessions.iter_mut().zip(assignments.iter().map(|assignment| Recipe::of(assignment.launch))).collect();
        let outcome = sharing::run(devices, &operands, &dispensers, settings, interrupted);
        // A failure may have left a context unusable, so the next call starts afresh.
        if !matches!(outcome, Err(Error::Driver { .. })) {
            for (session, assignment) in sessions.into_iter().zip(assignments) {
                self.sessions[assignment.device] = Some(session);
            }
        }
        outcome
    }

    fn take_sessions(&mut self, assignments: &[Assignment]) -> Result<Vec<Session>> {
        let count = self.inventory()?.devices.len();
        self.sessions.resize_with(count, || None);
        let devices = self.inventory.as_ref().map_or(&[][..], |inventory| &inventory.devices);
        for (position, &Assignment { device, .. }) in assignments.iter().enumerate() {
            devices.get(device).ok_or(Error::NoDevice { wanted: Choice::Index(device) })?;
            require(assignments[..position].iter().all(|other| other.device != device), "a device is named twice")?;
        }
        let take =
            |one: &Assignment| self.sessions[one.device].take().map_or_else(|| Session::open(&devices[one.device]), Ok);
        assignments.iter().map(take).collect()
    }

    /// Waits until programs are on disk. Call it before listing or clearing the cache. It also runs at exit.
    pub fn flush(&mut self) {
        programs::finish_saving();
    }

    /// Frees every device's programs and memory. They are opened again when needed.
    pub fn release(&mut self) {
        self.flush();
        let sessions = std::mem::take(&mut self.sessions);
        if driver::is_forked() {
            // Releasing them would wait for threads that only the parent has.
            std::mem::forget(sessions);
        }
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.release();
    }
}
