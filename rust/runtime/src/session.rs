//! An open device, with all that it keeps from one call to the next.

use crate::interrupt::{InterruptWord, Waiter};
use crate::layout::{Limits, MAX_SLOTS, Workload};
use crate::objects::{Context, Kernel, Queue};
use crate::pipeline::Pipeline;
use crate::pool::Pool;
use crate::programs::Programs;
use crate::resident::{GATHER_SOURCE, Home};
use crate::sharing::Dispenser;
use crate::staging::{Mailbox, Ring};
use crate::tuning::POOLED_MEMORY_PERCENT;
use crate::{DeviceInfo, Origin, Result, Run, Settings};
use std::cell::RefCell;
use std::sync::Arc;
use std::time::Instant;

pub(crate) struct Session {
    pub programs: Programs,
    pub staging: Staging,
    pub device: OpenDevice,
    pub info: DeviceInfo,
}

pub(crate) struct OpenDevice {
    pub pool: Pool,
    pub interrupt: InterruptWord,
    /// All kernels run here, one after another.
    pub kernels: Queue,
    pub transfers: Queue,
    /// Built for the first job with a resident input.
    pub gather: RefCell<Option<Kernel>>,
    pub context: Context,
    pub home: Arc<Home>,
}

pub(crate) struct Staging {
    pub ring: Ring,
    /// One for each slot.
    pub mailboxes: Vec<Mailbox>,
}

/// Ends whatever a run left in the queues, even on a panic. All lending of host memory to a device rests on this.
struct Drain<'a>(&'a OpenDevice);

impl Drop for Drain<'_> {
    fn drop(&mut self) {
        // A second try, since without the word the wait may never end.
        let _ = self.0.interrupt.set(true).or_else(|_| self.0.interrupt.set(true));
        self.0.transfers.drain();
        self.0.kernels.drain();
    }
}

impl Session {
    pub fn open(info: &DeviceInfo, home: Arc<Home>) -> Result<Self> {
        let context = home.context.clone();
        let (kernels, transfers) = (context.queue(true)?, context.queue(false)?);
        let interrupt = InterruptWord::new(&context, &transfers, !info.target.is_gpu)?;
        let mailboxes = (0..MAX_SLOTS).map(|_| Mailbox::new(&context, &transfers)).collect::<Result<_>>()?;
        let staging = Staging { ring: Ring::new(transfers.clone()), mailboxes };
        let device = OpenDevice {
            pool: Pool::default(),
            interrupt,
            kernels,
            transfers,
            gather: RefCell::new(None),
            context,
            home,
        };
        Ok(Self { programs: Programs::new(), staging, device, info: info.clone() })
    }

    /// Runs the items that `dispenser` gives it. The queues are empty before and after.
    pub fn run(
        &mut self,
        work: &Workload,
        dispenser: &Dispenser,
        settings: &Settings,
        interrupted: &mut dyn FnMut() -> bool,
    ) -> Result<Run> {
        let Self { programs, staging, device, info } = self;
        let mut waiter = Waiter::new(interrupted, !info.target.is_gpu);
        device.home.settle(&mut waiter)?;
        let (start, disk) = (Instant::now(), settings.disk.as_ref());
        let mut gather_origin = Origin::Memory;
        if work.operands.has_resident_input() && device.gather.get_mut().is_none() {
            let (program, origin) = programs.get(&device.context, info, &GATHER_SOURCE.into(), disk)?;
            (*device.gather.get_mut(), gather_origin) = (Some(program.program.kernel(c"gather")?), origin);
        }
        let (program, origin) = programs.get(&device.context, info, work.recipe.source, disk)?;
        let origin = origin.max(gather_origin);
        let build_seconds = if origin == Origin::Memory { 0.0 } else { start.elapsed().as_secs_f64() };

        let mut limits = Limits::new(info, settings);
        if !limits.in_place {
            limits.total_bytes = limits.total_bytes.min(device.home.room(info));
        }
        let allowed = limits.allowance.scratch_bytes + limits.allowance.chunk_bytes;
        device.pool.set_limit(allowed.min(info.memory_bytes / 100 * POOLED_MEMORY_PERCENT), settings.memory_cap);
        for mailbox in &mut staging.mailboxes {
            // SAFETY: the queues are empty.
            unsafe { mailbox.clear() };
        }

        let drain = Drain(device);
        let outcome = Pipeline::new(device, staging, program, work, &limits, waiter).run(dispenser);
        let lowered = if outcome.as_ref().is_ok_and(|run| !run.voided && run.costs.chunks > 0) {
            // The wait for the last chunk emptied the queues.
            std::mem::forget(drain);
            Ok(())
        } else {
            drop(drain);
            device.interrupt.set(false)
        };
        device.pool.trim();
        lowered?;
        let mut run = outcome?;
        (run.costs.build, run.costs.build_seconds) = (origin, build_seconds);
        Ok(run)
    }
}
