//! What a caller hands to `Runtime::run`.

use crate::{Choice, Codes, DeviceId, DeviceInfo, DiskCache, Input, Output, Resident, Result};
use compiler::launch::{Launch, Step};
use std::ops::Range;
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
    /// The items to run, if not all. Nothing is written for the others.
    pub part: Option<Range<u64>>,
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
    /// Work for the thread that runs the job, which gets one call if that thread has to wait for a driver's kernels.
    pub meanwhile: Option<&'a dyn Fn()>,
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
