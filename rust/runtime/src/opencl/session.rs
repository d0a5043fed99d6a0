//! An open device, with all that it keeps from one call to the next.

use super::home::Home;
use super::layout::{Limits, MAX_SLOTS};
use super::open::{JobPrograms, OpenDevice, StageProgram, Staging};
use super::pipeline::{Pipeline, Progress};
use super::pool::Pool;
use super::programs::{Key, Programs, Rehearsal};
use super::staging::{Mailbox, Ring};
use crate::demand::{Demand, History};
use crate::engine::{Engine, Workload};
use crate::errand::{Patience, on_deep_stack};
use crate::tuning::POOLED_MEMORY_PERCENT;
use crate::waiting::Waiter;
use crate::{DeviceInfo, Error, Origin, Result, Run, TakeStep};
use compiler::launch::{Code, Kernel};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

static GATHER_SOURCE: LazyLock<Arc<str>> = LazyLock::new(|| include_str!("gather.cl").into());
static DECODER_SOURCE: LazyLock<Arc<str>> = LazyLock::new(|| include_str!("decode.cl").into());

pub(crate) struct Session {
    pub(super) programs: Programs,
    pub(super) staging: Staging,
    pub(super) device: OpenDevice,
    pub(super) info: DeviceInfo,
}

/// Waits for whatever a run left in the queues, even on a panic. All lending of host memory to a device rests on this.
struct Drain<'a>(&'a OpenDevice);

impl Drop for Drain<'_> {
    fn drop(&mut self) {
        self.0.transfers.drain();
        self.0.kernels.drain();
        self.0.beside.drain();
    }
}

impl Session {
    pub(super) fn open(info: &DeviceInfo, home: Arc<Home>) -> Result<Self> {
        let context = home.context.clone();
        let (kernels, beside, transfers) = (context.queue(true)?, context.queue(true)?, context.queue(false)?);
        home.hand_over_to(&kernels)?;
        let mailboxes = (0..MAX_SLOTS).map(|_| Mailbox::new(&context, &transfers)).collect::<Result<_>>()?;
        let staging = Staging { ring: Ring::new(transfers.clone()), mailboxes, wants_decoder: false };
        let programs = Programs::new(context.clone(), info.clone());
        let device = OpenDevice { pool: Pool::default(), kernels, beside, transfers, context, home };
        Ok(Self { programs, staging, device, info: info.clone() })
    }

    /// Its place in the inventory.
    pub fn index(&self) -> usize {
        self.device.home.device
    }

    /// Starts the job's builds, and says whether they have ended.
    pub fn prepare(&mut self, work: Workload, patience: Patience) -> Result<bool> {
        Ok(self.programs_for(work, self.needs_pauses(work), patience)?.is_some())
    }

    fn needs_pauses(&self, work: Workload) -> bool {
        let (limits, demand) = (Limits::new(&self.info, work.settings), Demand::new(work.recipe, &History::default()));
        let can_pause = |it: &&Kernel| matches!(it.code, Code::OpenCl { resumable: Some(_), .. });
        work.recipe.kernels().filter(can_pause).any(|it| limits.pace(&demand).needs_pauses(it, work.dispenser.count()))
    }

    fn programs_for(&mut self, work: Workload, pauses: bool, mut patience: Patience) -> Result<Option<JobPrograms>> {
        let (disk, mut stages) = (work.settings.disk.as_ref(), Vec::new());
        for kernel in work.recipe.kernels() {
            let Code::OpenCl { source, resumable } = &kernel.code else {
                return Err(Error::Invalid("it is for the built-in engine".into()));
            };
            let resumable = resumable
                .as_ref()
                .filter(|_| pauses)
                .map(|it| on_deep_stack(|| it.resumable().map_err(Error::Invalid)))
                .transpose()?;
            let rehearsal = || {
                let (more, state_bytes) = resumable.map_or((&[][..], 0), |it| (&it.arguments, it.state_bytes));
                Some(Rehearsal {
                    group_size: kernel.grid.group_size(),
                    arguments: [&kernel.arguments, more].concat(),
                    state_bytes,
                })
            };
            let key = Key::of(resumable.map_or(source, |it| &it.source));
            let Some(built) = self.programs.get(key, rehearsal, disk, patience.as_deref_mut())? else {
                return Ok(None);
            };
            stages.push(StageProgram { built, resumable: resumable.cloned() });
        }
        let decoder =
            self.staging.wants_decoder.then(|| self.programs.get(Key::of(&DECODER_SOURCE), || None, None, None));
        let decoder = decoder.transpose()?.flatten();
        if !work.operands.has_resident_input() {
            return Ok(Some(JobPrograms { stages, gather: None, decoder }));
        }
        let gather = self.programs.get(Key::of(&GATHER_SOURCE), || None, disk, patience)?;
        Ok(gather.is_some().then_some(JobPrograms { stages, gather, decoder }))
    }

    fn limits(&mut self, work: Workload) -> Limits {
        let mut limits = Limits::new(&self.info, work.settings);
        if !limits.in_place {
            limits.total_bytes = limits.total_bytes.min(self.device.home.room(&self.info));
        }
        let allowed = limits.allowance.scratch_bytes + limits.allowance.chunk_bytes;
        let pooled = allowed.min(self.info.memory_bytes / 100 * POOLED_MEMORY_PERCENT);
        self.device.pool.set_limit(pooled, work.settings.memory_cap);
        limits
    }

    fn go_on(
        &mut self,
        progress: Progress,
        programs: &JobPrograms,
        work: Workload,
        waiter: &mut Waiter,
        take_step: &TakeStep,
    ) -> Result<Progress> {
        let limits = self.limits(work);
        for mailbox in &mut self.staging.mailboxes {
            // SAFETY: the queues are empty.
            unsafe { mailbox.clear() };
        }
        self.staging.ring.rewind();
        let (drain, chunks) = (Drain(&self.device), progress.run.costs.chunks);
        let chore = waiter.chore.take();
        let waiter = Waiter::new(|| waiter.poll().is_err()).with_chore(chore);
        let outcome =
            Pipeline::new((&self.device, &mut self.staging), programs, work, &limits, waiter, take_step, progress)
                .run();
        match &outcome {
            // The wait for the last chunk emptied the queues.
            Ok(Progress { run, .. }) if !run.voided && run.costs.chunks > chunks => std::mem::forget(drain),
            _ => drop(drain),
        }
        self.device.pool.trim();
        outcome
    }
}

impl Engine for Session {
    /// The queues are empty before and after. If a chunk proves too long, it goes on with kernels that pause.
    fn run(&mut self, work: Workload, waiter: &mut Waiter, take_step: &TakeStep) -> Result<Run> {
        self.device.home.settle(waiter)?;
        let (mut pauses, mut progress, mut used) = (self.needs_pauses(work), None::<Progress>, Vec::new());
        let (mut build, mut build_seconds) = (Origin::Memory, 0.0);
        while progress.as_ref().is_none_or(|it| !it.run.voided && !it.again.is_empty()) {
            let start = Instant::now();
            let programs = self.programs_for(work, pauses, Some(waiter))?.expect("they were waited for");
            for built in programs.stages.iter().map(|it| &it.built).chain(&programs.gather) {
                build = build.max(std::mem::take(&mut built.state().origin));
                used.push(built.clone());
            }
            build_seconds += if build == Origin::Memory { 0.0 } else { start.elapsed().as_secs_f64() };
            let mut so_far = progress.take().unwrap_or_else(|| Progress::start(work.recipe, &used[0].state().history));
            so_far.demand.caution.pauses = pauses;
            (progress, pauses) = (Some(self.go_on(so_far, &programs, work, waiter, take_step)?), true);
        }
        let Progress { mut run, history, .. } = progress.expect("there was a pass");
        history.into_iter().for_each(|history| used[0].state().history = history);
        if let Some(disk) = work.settings.disk.as_ref().filter(|_| !run.voided) {
            let start = Instant::now();
            self.programs.save(&used, disk, Some(waiter))?;
            build_seconds += start.elapsed().as_secs_f64();
        }
        (run.costs.build, run.costs.build_seconds) = (build, build_seconds);
        Ok(run.in_order())
    }
}
