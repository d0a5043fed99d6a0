//! What a caller hands to `Runtime::run`, and what comes back.

use crate::{Codes, DiskCache, Resident};
use compiler::launch::Launch;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU64;

/// One device's part in a job. All the launches of a job have the same items, buffers and sites.
#[derive(Clone, Copy)]
pub struct Assignment<'a> {
    /// An index into `Runtime::devices`.
    pub device: usize,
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

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Integers(&'a [i32]),
    Doubles(&'a [f64]),
}

pub enum Output<'a> {
    Integers(&'a mut [MaybeUninit<i32>]),
    Doubles(&'a mut [MaybeUninit<f64>]),
}

impl<'a> Input<'a> {
    pub fn as_bytes(self) -> &'a [u8] {
        match self {
            Self::Integers(values) => crate::operands::bytes_of(values),
            Self::Doubles(values) => crate::operands::bytes_of(values),
        }
    }

    pub fn count(self) -> usize {
        match self {
            Self::Integers(values) => values.len(),
            Self::Doubles(values) => values.len(),
        }
    }
}

impl<'a> Output<'a> {
    pub fn into_bytes(self) -> &'a mut [MaybeUninit<u8>] {
        let (start, bytes) = match self {
            Self::Integers(values) => (values.as_mut_ptr().cast(), size_of_val(values)),
            Self::Doubles(values) => (values.as_mut_ptr().cast(), size_of_val(values)),
        };
        // SAFETY: this is the same memory, and any bytes make a number.
        unsafe { std::slice::from_raw_parts_mut(start, bytes) }
    }
}

/// The words of `Argument::Streams`.
#[derive(Clone, Copy, Default)]
pub enum Streams<'a> {
    #[default]
    None,
    /// From `compiler::streams::table`.
    Table(&'a [u32]),
    /// Six words for each item.
    PerItem(&'a [u32]),
}

#[derive(Default)]
pub struct Job<'a> {
    /// One for each of `Launch::buffers`.
    pub data: Vec<Data<'a>>,
    pub streams: Streams<'a>,
    /// The sites at which one item voids the whole run, which then stops early.
    pub voiding_sites: &'a [usize],
    /// A weight for each assignment, which fixes its share of the items. Without them a free device takes a chunk.
    pub shares: Option<&'a [f64]>,
    /// Counts the items as they finish. With it, a job that may be long goes in more chunks.
    pub finished: Option<&'a AtomicU64>,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The most bytes that a job may hold on a device.
    pub memory_cap: Option<u64>,
    /// Where programs are kept between processes.
    pub disk: Option<DiskCache>,
    /// Treat a CPU device as a GPU: copy through pinned buffers, where the default is to use host memory in place.
    pub always_stage: bool,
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
    /// The sum of all kernels' device event times.
    pub kernel_seconds: f64,
    /// The time that the host spent moving data.
    pub transfer_seconds: f64,
    /// The bytes of inputs and streams that were copied to a device. Memory that is used in place does not count.
    pub bytes_sent: u64,
    pub build_seconds: f64,
    /// The dearest origin among the devices' programs.
    pub build: Origin,
    pub chunks: u64,
}
