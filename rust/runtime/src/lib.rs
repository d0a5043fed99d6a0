//! Runs compiled launches on OpenCL devices. This crate does not link R.
//!
//! `Runtime::run` checks a job (`operands`) and shares its items among devices (`sharing`). Each device's `session`
//! finds the program (`programs`), sizes chunks and grids (`layout`), and moves the chunks through a `pipeline`.
//! `Runtime::residence` opens a device for the values that stay on it (`resident`).

mod codes;
mod copy;
mod crew;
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
mod resident;
mod session;
mod sharing;
mod staging;
mod tuning;

pub use codes::Codes;
pub use copy::give_back_pages;
pub use devices::{Choice, DeviceInfo, DeviceKind, Inventory};
pub use disk::{DiskCache, DiskEntry, EntryKind};
pub use driver::{fail_driver_call_after, fail_next_look, live_device_bytes};
pub use error::{Allocation, BuildProblem, Error, Result};
pub use job::{Assignment, Costs, Data, Heap, Input, Job, Origin, Output, Run, Settings, Stopped, Streams};
pub use plans::{Found, PlanCache};
pub use resident::{ElementType, Format, KernelFault, Misfit, Residence, Resident, Usage, UserKernel};

use interrupt::Waiter;
use operands::{Operands, Recipe, check_launch, require};
use resident::{GATHER_SOURCE, Home};
use session::Session;
use std::sync::{Arc, Weak};
use std::time::Instant;

/// The devices of a process, with their programs and pooled memory. Making one touches no OpenCL.
#[derive(Default)]
pub struct Runtime {
    inventory: Option<Inventory>,
    /// By device. Each is opened by its first job.
    sessions: Vec<Option<Session>>,
    /// By device. Its session and its resident values keep one alive.
    homes: Vec<Weak<Home>>,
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
        let mut residents = operands.buffers.iter().filter_map(|operand| operand.resident());
        let are_at_hand = residents.all(|resident| assignments.iter().all(|it| it.device == resident.device()));
        require(are_at_hand, "a resident value is on another device")?;
        if first.items == 0 {
            return Ok(Run { first_items: vec![None; first.sites], ..Run::default() });
        }
        let mut sessions = self.take_sessions(assignments)?;
        let devices =
            sessions.iter_mut().zip(assignments.iter().map(|assignment| Recipe::of(assignment.launch))).collect();
        let mut outcome = sharing::run(devices, &operands, &dispensers, settings, interrupted);
        if let (Ok(run @ Run { voided: false, .. }), Some(disk)) = (&mut outcome, &settings.disk) {
            run.costs.build_seconds += save_programs(&mut sessions, assignments, disk);
        }
        // A failure may have left a context unusable, so the next call starts afresh.
        if !matches!(outcome, Err(Error::Driver { .. })) {
            for (session, assignment) in sessions.into_iter().zip(assignments) {
                self.sessions[assignment.device] = Some(session);
            }
        }
        outcome
    }

    pub fn residence<'a>(
        &'a mut self,
        device: usize,
        settings: &'a Settings,
        interrupted: &'a mut dyn FnMut() -> bool,
    ) -> Result<Residence<'a>> {
        let session = self.take_session(device)?;
        let waiter = Waiter::new(interrupted, !session.info.target.is_gpu);
        Ok(Residence { session: self.sessions[device].insert(session), settings, waiter })
    }

    /// By device, for those that have been listed. It touches no OpenCL that is not in use already.
    pub fn usage(&self) -> Vec<Usage> {
        let usage = |home: &Weak<Home>| home.upgrade().filter(|_| !driver::is_forked()).map(|home| Usage::of(&home));
        self.homes.iter().map(|home| usage(home).unwrap_or_default()).collect()
    }

    fn take_sessions(&mut self, assignments: &[Assignment]) -> Result<Vec<Session>> {
        for (position, one) in assignments.iter().enumerate() {
            require(assignments[..position].iter().all(|other| other.device != one.device), "a device is named twice")?;
        }
        assignments.iter().map(|one| self.take_session(one.device)).collect()
    }

    fn take_session(&mut self, device: usize) -> Result<Session> {
        let count = self.inventory()?.devices.len();
        self.sessions.resize_with(count, || None);
        self.homes.resize_with(count, Weak::new);
        let info = self.inventory.as_ref().and_then(|inventory| inventory.devices.get(device));
        let info = info.ok_or(Error::NoDevice { wanted: Choice::Index(device) })?;
        if let Some(session) = self.sessions[device].take() {
            return Ok(session);
        }
        let home = self.homes[device].upgrade().map_or_else(|| Home::new(info, device).map(Arc::new), Ok)?;
        self.homes[device] = Arc::downgrade(&home);
        Session::open(info, home)
    }

    /// Frees every device's programs and memory, but for resident values. They are opened again when needed.
    pub fn release(&mut self) {
        let sessions = std::mem::take(&mut self.sessions);
        if driver::is_forked() {
            // Releasing them would wait for threads that only the parent has.
            std::mem::forget(sessions);
        }
    }
}

/// Gives the seconds that it took. PoCL compiles a program again to give its binary, and no kernel can start meanwhile,
/// so doing this in the background would only move the wait to the next call.
fn save_programs(sessions: &mut [Session], assignments: &[Assignment], disk: &DiskCache) -> f64 {
    let start = Instant::now();
    for (session, assignment) in sessions.iter_mut().zip(assignments) {
        session.programs.save(&[&assignment.launch.source, GATHER_SOURCE], disk);
    }
    start.elapsed().as_secs_f64()
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.release();
    }
}
