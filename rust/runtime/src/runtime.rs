//! The engines of a process.

use crate::built_in::{BuiltIn, InHostMemory};
use crate::dispenser::dispensers;
use crate::engine::{Engine, Workload};
use crate::error::require;
use crate::opencl::{Drivers, OnDevice, Session};
use crate::operands::{Operands, Recipe, check_launch};
use crate::tuning::CHUNKS_PER_DEVICE;
use crate::waiting::Waiter;
use crate::{Assignment, DeviceId, Error, Inventory, Job, Residence, Result, Run, Settings, Usage, helper, sharing};

/// With their programs and pooled memory. Making one touches no OpenCL, and nor does the built-in engine.
#[derive(Default)]
pub struct Runtime {
    built_in: BuiltIn,
    drivers: Drivers,
}

impl Runtime {
    /// The drivers' devices. It loads OpenCL on first use.
    pub fn inventory(&mut self) -> Result<&Inventory> {
        Ok(self.drivers.inventory(Some(&mut Waiter::new(|| false)))?.expect("it was waited for"))
    }

    /// Whether this process can use those devices. One that was forked after its parent loaded OpenCL cannot.
    pub fn may_use_drivers(&self) -> bool {
        self.drivers.are_usable()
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
        for (at, one) in assignments.iter().enumerate() {
            check_launch(one.launch, first)?;
            require(assignments[..at].iter().all(|other| other.device != one.device), "a device is named twice")?;
        }
        let dispensers = dispensers(assignments, job.part.clone().unwrap_or(0..first.items), job.shares)?;
        let take_step = job.take_step.unwrap_or(&|_| Err(Error::Invalid("nothing takes the launch's steps".into())));
        let help = job.help.filter(|_| first.roundings_for_helper().is_some());
        let (meanwhile, operands) = (job.meanwhile, &Operands::new(first, job)?);
        for resident in operands.buffers.iter().filter_map(|operand| operand.resident()) {
            require(
                assignments.iter().all(|it| it.device == resident.device()),
                "a resident value is on another device",
            )?;
        }
        if first.items == 0 {
            return Ok(Run::blank(first.sites));
        }
        let min_chunks =
            if dispensers.len() < assignments.len() { CHUNKS_PER_DEVICE * assignments.len() as u64 } else { 1 };
        let work = |at: usize| {
            let (recipe, dispenser) = (Recipe::of(assignments[at].launch), &dispensers[at % dispensers.len()]);
            Workload { recipe, operands, dispenser, min_chunks, settings }
        };
        if let (Some(help), [Assignment { device: DeviceId::BuiltIn, .. }], true) =
            (help, assignments, self.may_use_drivers())
        {
            return helper::run((&mut self.built_in, &mut self.drivers), (first, work(0)), help, interrupted);
        }
        let waiter = &mut Waiter::new(interrupted).with_chore(meanwhile);
        let mut sessions = self.take_sessions(assignments, waiter)?;
        let mut built_in = Some(&mut self.built_in);
        let engines = sessions.iter_mut().map(|session| match session {
            Some(session) => session as &mut dyn Engine,
            None => built_in.take().expect("it is named once"),
        });
        let outcome = sharing::run(engines.zip((0..assignments.len()).map(work)).collect(), waiter, take_step);
        sessions.into_iter().flatten().for_each(|session| self.drivers.put_back(session, &outcome));
        outcome
    }

    /// `None` for the built-in engine.
    fn take_sessions(&mut self, assignments: &[Assignment], waiter: &mut Waiter) -> Result<Vec<Option<Session>>> {
        let take =
            |it: &Assignment| it.device.index().map_or(Ok(None), |at| self.drivers.take_session(at, Some(waiter)));
        assignments.iter().map(take).collect()
    }

    /// Has `work` done on a device's resident values.
    pub fn residence<T>(
        &mut self,
        device: DeviceId,
        settings: &Settings,
        interrupted: &mut dyn FnMut() -> bool,
        work: impl FnOnce(&mut dyn Residence) -> Result<T>,
    ) -> Result<T> {
        let DeviceId::Driver(index) = device else {
            return work(&mut InHostMemory { bytes: &self.built_in.resident_bytes, settings });
        };
        let mut waiter = Waiter::new(interrupted);
        let mut session = self.drivers.take_session(index, Some(&mut waiter))?.expect("it was waited for");
        let outcome = work(&mut OnDevice { session: &mut session, settings, waiter });
        self.drivers.put_back(session, &outcome);
        outcome
    }

    /// For the devices that have been opened. It touches no OpenCL that is not in use already.
    pub fn usage(&self) -> Vec<(DeviceId, Usage)> {
        let drivers = self.drivers.usage().map(|(index, usage)| (DeviceId::Driver(index), usage));
        drivers.chain([(DeviceId::BuiltIn, self.built_in.usage())]).collect()
    }

    /// Frees all programs and memory, but for resident values. Devices are opened again when needed.
    pub fn release(&mut self) {
        self.built_in.release();
        self.drivers.release();
    }
}
