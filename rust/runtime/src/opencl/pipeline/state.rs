//! What a run holds on a device, for all its chunks and for each.

use crate::demand::{Demand, History};
use crate::engine::Workload;
use crate::opencl::layout::{Layout, Limits};
use crate::opencl::objects::{Event, Memory, Queue};
use crate::opencl::open::{JobPrograms, OpenDevice, Staging};
use crate::opencl::pool::Lease;
use crate::opencl::staging::Delivery;
use crate::operands::Recipe;
use crate::waiting::Waiter;
use crate::{Run, TakeStep};
use std::ops::{Deref, Range};
use std::time::Duration;

/// How far a pipeline came. It leaves items to run `again` only if its kernels must pause for those, and cannot.
pub(crate) struct Progress {
    pub run: Run,
    pub demand: Demand,
    pub again: Vec<Range<u64>>,
    pub history: Option<History>,
}

impl Progress {
    pub fn start(recipe: Recipe, history: &History) -> Progress {
        Progress { run: Run::blank(recipe.sites), demand: Demand::new(recipe, history), again: vec![], history: None }
    }
}

pub(crate) struct Pipeline<'a, 'poll> {
    pub(super) device: &'a OpenDevice,
    /// That of the chunk which is being submitted.
    pub(super) queue: &'a Queue,
    /// The end of the latest kernel, on the device's clock.
    pub(super) busy_until: Duration,
    pub(super) staging: &'a mut Staging,
    pub(super) programs: &'a JobPrograms,
    pub(super) work: Workload<'a>,
    pub(super) limits: &'a Limits,
    pub(super) waiter: Waiter<'poll>,
    pub(super) take_step: &'a TakeStep<'a>,
    pub(super) demand: Demand,
    /// The items of chunks that overflowed.
    pub(super) again: Vec<Range<u64>>,
    /// The ring holds uploads that the kernels' queue has not been told to wait for.
    pub(super) is_uploading: bool,
    /// Kernels that copy resident inputs, and belong to no chunk yet.
    pub(super) gathers: Vec<Event>,
    /// The buffers that coded inputs came in, likewise.
    pub(super) leases: Vec<Lease<'a>>,
    /// An input had a value that its sample lacked, as the next may well have.
    pub(super) has_palette_missed: bool,
    pub(super) items_done: u64,
    pub(super) most_heap_per_item: u64,
    pub(super) run: Run,
}

/// A buffer, wherever it lives.
pub(super) enum Placed<'a> {
    Pooled(Lease<'a>),
    InPlace(Memory),
    Resident(&'a Memory),
}

impl Deref for Placed<'_> {
    type Target = Memory;

    fn deref(&self) -> &Memory {
        match self {
            Self::Pooled(lease) => lease,
            Self::InPlace(memory) => memory,
            Self::Resident(memory) => memory,
        }
    }
}

/// What is sent once for the whole run.
pub(super) struct Constants<'a> {
    /// By `BufferId`, for the shared buffers.
    pub(super) buffers: Vec<Option<Placed<'a>>>,
    pub(super) streams: Placed<'a>,
}

/// What the chunks of one pass have in common.
pub(super) struct Pass<'a> {
    pub(super) layout: &'a Layout,
    pub(super) constants: &'a Constants<'a>,
    pub(super) scratch: [Lease<'a>; 2],
}

/// The buffers of one chunk in flight.
pub(super) struct Slot<'a> {
    /// Also that of its mailbox.
    pub(super) index: usize,
    /// By `BufferId`, for all but the shared buffers.
    pub(super) buffers: Vec<Option<Placed<'a>>>,
    pub(super) report: Lease<'a>,
    pub(super) status: Lease<'a>,
    pub(super) heap: Lease<'a>,
}

/// A chunk that has been submitted. What has no delivery did not fit the mailbox, and is fetched later.
pub(super) struct Flight<'a> {
    pub(super) slot: Slot<'a>,
    pub(super) items: Range<u64>,
    pub(super) kernels: Vec<Event>,
    /// Buffers that only one of its kernels uses.
    pub(super) leases: Vec<Lease<'a>>,
    /// Of those after the kernels.
    pub(super) last_command: Option<Event>,
    pub(super) report: Option<Delivery>,
    /// By `BufferId`.
    pub(super) outputs: Vec<Option<Delivery>>,
}

impl Flight<'_> {
    pub(super) fn count(&self) -> u64 {
        self.items.end - self.items.start
    }
}
