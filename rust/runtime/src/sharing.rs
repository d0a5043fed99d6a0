//! Sharing a job's items among devices, and joining what they give.

use crate::layout::Workload;
use crate::operands::{Operands, Recipe, require};
use crate::session::Session;
use crate::tuning::{CHUNKS_PER_DEVICE, POLL_INTERVAL};
use crate::{Error, Result, Run, Settings};
use opencl3::error_codes::CL_OUT_OF_HOST_MEMORY;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

/// Hands out each item of a range once.
pub(crate) struct Dispenser {
    next: AtomicU64,
    items: Range<u64>,
}

impl Dispenser {
    fn new(items: Range<u64>) -> Self {
        Self { next: AtomicU64::new(items.start), items }
    }

    pub fn take(&self, most: u64) -> Option<Range<u64>> {
        let start = self.next.fetch_add(most, Relaxed);
        (start < self.items.end).then(|| start..self.items.end.min(start + most))
    }
}

/// One for each share, or one that all devices take from.
pub(crate) fn dispensers(items: u64, devices: usize, shares: Option<&[f64]>) -> Result<Vec<Dispenser>> {
    let Some(shares) = shares else { return Ok(vec![Dispenser::new(0..items)]) };
    let total: f64 = shares.iter().sum();
    let are_weights = shares.iter().all(|&share| share >= 0.0) && total > 0.0 && total.is_finite();
    require(shares.len() == devices && are_weights, "each device needs a share, none negative and not all zero")?;
    let (mut start, mut sum) = (0, 0.0);
    let dispenser = |share| {
        sum += share;
        // The last sum is `total` exactly, so the last range ends with the last item.
        let end = (sum / total * items as f64).round() as u64;
        Dispenser::new(std::mem::replace(&mut start, end)..end)
    };
    Ok(shares.iter().map(dispenser).collect())
}

pub(crate) fn run(
    devices: Vec<(&mut Session, Recipe)>,
    operands: &Operands,
    dispensers: &[Dispenser],
    settings: &Settings,
    interrupted: &mut dyn FnMut() -> bool,
) -> Result<Run> {
    let count = devices.len();
    let min_chunks = if dispensers.len() < count { CHUNKS_PER_DEVICE * count as u64 } else { 1 };
    let mut parts = devices.into_iter().zip(dispensers.iter().cycle()).map(|((session, recipe), dispenser)| {
        let work = Workload { recipe, operands, items: dispenser.items.end - dispenser.items.start, min_chunks };
        move |interrupted: &mut dyn FnMut() -> bool| session.run(&work, dispenser, settings, interrupted)
    });
    let outcomes = match count {
        1 => parts.next().map(|mut part| part(interrupted)).into_iter().collect(),
        _ => on_threads(parts, interrupted),
    };
    join(outcomes)
}

/// A part that fails or is void stops the others, which then count as interrupted.
fn on_threads(
    parts: impl Iterator<Item = impl FnMut(&mut dyn FnMut() -> bool) -> Result<Run> + Send>,
    interrupted: &mut dyn FnMut() -> bool,
) -> Vec<Result<Run>> {
    let stop = &AtomicBool::new(false);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for mut part in parts {
            let failures = sender.clone();
            let sender = sender.clone();
            if driver_thread().spawn_scoped(scope, move || _ = sender.send(part(&mut || stop.load(Relaxed)))).is_err() {
                let _ = failures.send(Err(Error::Driver { call: "starting a thread", code: CL_OUT_OF_HOST_MEMORY }));
            }
        }
        drop(sender);
        let (mut outcomes, mut was_interrupted) = (Vec::new(), false);
        loop {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Ok(outcome) => {
                    stop.fetch_or(!outcome.as_ref().is_ok_and(|run| !run.voided), Relaxed);
                    outcomes.push(outcome);
                }
                Err(RecvTimeoutError::Timeout) => {
                    was_interrupted = was_interrupted || interrupted();
                    stop.fetch_or(was_interrupted, Relaxed);
                }
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        if was_interrupted {
            outcomes.retain(Result::is_err);
            outcomes.push(Err(Error::Interrupted));
        }
        outcomes
    })
}

/// A driver's compiler may run on the thread that calls it, and expects the stack of a main thread.
fn driver_thread() -> thread::Builder {
    thread::Builder::new().name("gpuapply".into()).stack_size(16 << 20)
}

fn join(outcomes: Vec<Result<Run>>) -> Result<Run> {
    let (mut whole, mut was_stopped) = (Run::default(), false);
    for outcome in outcomes {
        match outcome {
            Ok(part) => absorb(&mut whole, part),
            Err(Error::Interrupted) => was_stopped = true,
            Err(error) => return Err(error),
        }
    }
    if was_stopped && !whole.voided {
        return Err(Error::Interrupted);
    }
    whole.stopped.sort_unstable_by_key(|stopped| stopped.item);
    whole.heaps.sort_unstable_by_key(|heap| heap.first_item);
    Ok(whole)
}

fn absorb(whole: &mut Run, part: Run) {
    whole.voided |= part.voided;
    whole.stopped.extend(part.stopped);
    whole.heaps.extend(part.heaps);
    whole.first_items.resize(part.first_items.len(), None);
    for (first, other) in whole.first_items.iter_mut().zip(part.first_items) {
        *first = other.into_iter().chain(*first).min();
    }
    let (all, costs) = (&mut whole.costs, part.costs);
    all.kernel_seconds += costs.kernel_seconds;
    all.transfer_seconds += costs.transfer_seconds;
    all.bytes_sent += costs.bytes_sent;
    all.build_seconds = all.build_seconds.max(costs.build_seconds);
    all.build = all.build.max(costs.build);
    all.chunks += costs.chunks;
}
