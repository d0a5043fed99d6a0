//! What `Runtime::run` gives back, and how it is put together from chunks.

use crate::{DeviceId, Error, Result};
use compiler::launch::report;

/// Where a plan or a program was found, from the cheapest to the dearest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    #[default]
    Memory,
    Disk,
    Source,
}

/// A finished run. Items and sites count from 0.
#[derive(Debug, Default)]
pub struct Run {
    /// A voiding site was reached. Only `first_items` and `costs` mean anything then.
    pub voided: bool,
    /// The items with a status, in order.
    pub stopped: Vec<Stopped>,
    /// For each site, the first item that warned or broke an assumption there.
    pub first_items: Vec<Option<u64>>,
    /// In order of their items. Empty if no stage has a heap.
    pub heaps: Vec<Heap>,
    pub costs: Costs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped {
    pub item: u64,
    pub site: usize,
}

/// The encoded results of the chunk that begins at `first_item`.
#[derive(Debug)]
pub struct Heap {
    pub first_item: u64,
    pub values: Vec<f64>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Costs {
    /// The time in kernels, on the device that had most.
    pub kernel_seconds: f64,
    /// The bytes of inputs and streams that were copied to a device. Memory that is used in place does not count.
    pub bytes_sent: u64,
    pub build_seconds: f64,
    /// The dearest origin among the devices' programs.
    pub build: Origin,
    pub chunks: u64,
    /// The device that joined the built-in engine.
    pub helper: Option<DeviceId>,
}

impl Run {
    pub(crate) fn blank(sites: usize) -> Run {
        Run { first_items: vec![None; sites], ..Run::default() }
    }

    /// Of the chunk that begins at item `first`.
    pub(crate) fn note_report(&mut self, first: u64, words: &[u32]) {
        let here = words[report::SITES..].iter().map(|&item| (item != u32::MAX).then(|| first + u64::from(item)));
        self.note_first_items(here);
    }

    fn note_first_items(&mut self, items: impl Iterator<Item = Option<u64>>) {
        self.first_items.iter_mut().zip(items).for_each(|(first, item)| *first = item.into_iter().chain(*first).min());
    }

    pub(crate) fn note_statuses(&mut self, first: u64, statuses: impl Iterator<Item = u16>) {
        let stopped = |(item, status): (u64, u16)| Some(Stopped { item, site: status.checked_sub(1)?.into() });
        self.stopped.extend((first..).zip(statuses).filter_map(stopped));
    }

    /// The whole of parts that ran side by side. One that was stopped for another's sake counts as interrupted.
    pub(crate) fn join(outcomes: Vec<Result<Run>>) -> Result<Run> {
        let (mut whole, mut was_stopped) = (Run::default(), false);
        for outcome in outcomes {
            match outcome {
                Ok(part) => whole.absorb(part),
                Err(Error::Interrupted) => was_stopped = true,
                Err(error) => return Err(error),
            }
        }
        if was_stopped && !whole.voided { Err(Error::Interrupted) } else { Ok(whole.in_order()) }
    }

    /// Chunks end in any order.
    pub(crate) fn in_order(mut self) -> Run {
        self.stopped.sort_unstable_by_key(|stopped| stopped.item);
        self.heaps.sort_unstable_by_key(|heap| heap.first_item);
        self
    }

    fn absorb(&mut self, part: Run) {
        self.voided |= part.voided;
        self.stopped.extend(part.stopped);
        self.heaps.extend(part.heaps);
        self.first_items.resize(part.first_items.len(), None);
        self.note_first_items(part.first_items.into_iter());
        let (all, costs) = (&mut self.costs, part.costs);
        all.kernel_seconds = all.kernel_seconds.max(costs.kernel_seconds);
        all.bytes_sent += costs.bytes_sent;
        all.build_seconds = all.build_seconds.max(costs.build_seconds);
        all.build = all.build.max(costs.build);
        all.chunks += costs.chunks;
    }
}
