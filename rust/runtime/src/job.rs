//! What a caller hands to `Runtime::run`, and what comes back.

use crate::{Choice, Codes, DeviceId, DeviceInfo, DiskCache, Error, Input, Output, Resident, Result};
use compiler::launch::{Launch, Step, report};
use std::sync::atomic::AtomicU64;

/// One device's part in a job. All the launches of a job have the same items, buffers and sites.
#[derive(Clone, Copy)]
pub struct Assignment<'a> {
    pub device: DeviceId,
    pub launch: &'a Launch,
}

/// The memory for one `Buffer`.
pub enum Data<'a> {
    /// The whole object of a `Shared` or `Sliced` buffer. Only `Slicing::Rows` looks at `rows`.
    Input {
        values: Input<'a>,
        rows: u64,
    },
    /// `items * width` elements. They are all set when a run ends well, but those of an item with a status are junk.
    Output(Output<'a>),
    /// As `Output`, for one small integer an item.
    Codes(Codes<'a>),
    /// As `Input`, on the job's one device.
    Resident {
        values: &'a Resident,
        rows: u64,
    },
    /// As `Output`, on the job's one device.
    Kept(&'a Resident),
    Temporary,
}

/// The words of `Argument::Streams`.
#[derive(Clone, Copy, Default)]
pub enum Streams<'a> {
    #[default]
    None,
    /// `compiler::streams::table` of the first item's state.
    Table(&'a [u32]),
    /// The same of each item's.
    PerItem(&'a [u32]),
}

#[derive(Default)]
pub struct Job<'a> {
    /// One for each of `Launch::buffers`.
    pub data: Vec<Data<'a>>,
    pub streams: Streams<'a>,
    /// The sites at which one item voids the whole run, which then stops early.
    pub voiding_sites: &'a [usize],
    /// A weight for each assignment, which fixes its share of the items. Without them a free device takes a chunk,
    /// if all give the same bits.
    pub shares: Option<&'a [f64]>,
    /// Counts the items as they finish. With it, a job that may be long goes in more chunks.
    pub finished: Option<&'a AtomicU64>,
    /// Called on the thread that runs the job. A launch with a step needs it.
    pub take_step: Option<&'a TakeStep<'a>>,
    pub help: Option<&'a Help<'a>>,
}

/// Lets a device join a job of the built-in engine's.
pub struct Help<'a> {
    pub choice: Choice,
    /// What the built-in engine has spent on such jobs before.
    pub seconds_before: f64,
    /// Called once at most, on the thread that runs the job. `None` if the device would not shorten it.
    pub launch_for: &'a dyn Fn(&DeviceInfo) -> Option<Launch>,
}

/// Gives each item's results end to end, or `None` for one that is to stop. It may be asked again for the same item.
pub type TakeStep<'a> = dyn Fn(&Request) -> Result<Vec<Option<Vec<f64>>>> + 'a;

/// Some items that have come to a step.
#[derive(Clone)]
pub struct Request {
    pub step: Step,
    pub items: Vec<u64>,
    /// For each item, its arguments end to end.
    pub arguments: Vec<Vec<f64>>,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The most bytes that a job may hold on a device.
    pub memory_cap: Option<u64>,
    /// Where programs are kept between processes.
    pub disk: Option<DiskCache>,
    /// Treat a CPU device as a GPU: copy through pinned buffers, where the default is to use host memory in place.
    pub always_stage: bool,
    /// The most that the built-in engine uses.
    pub threads: Option<usize>,
    pub vector_width: Option<u32>,
    /// What a driver's launch aims to stay within.
    pub launch_seconds: Option<f64>,
}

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
        whole.stopped.sort_unstable_by_key(|stopped| stopped.item);
        whole.heaps.sort_unstable_by_key(|heap| heap.first_item);
        if was_stopped && !whole.voided { Err(Error::Interrupted) } else { Ok(whole) }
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
