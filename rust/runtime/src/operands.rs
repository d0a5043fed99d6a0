//! A job's launch and its host memory as bytes, checked against each other.

use crate::copy::{Blank, Source, ask_for_huge_pages};
use crate::{Codes, Data, Error, Input, Job, Output, Resident, Result, Streams};
use compiler::launch::{Argument, Buffer, Element, Grid, Launch, Slicing, Stage};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

const STREAM_WORDS: u64 = 6;

/// What a device's thread needs of a launch, which as a whole cannot leave its own thread.
#[derive(Clone, Copy)]
pub(crate) struct Recipe<'a> {
    pub source: &'a Arc<str>,
    pub stages: &'a [Stage],
    pub sites: usize,
    /// At the elements of an arena, for each kind.
    pub guesses: [u64; 2],
}

impl<'a> Recipe<'a> {
    pub fn of(launch: &'a Launch) -> Self {
        let guesses = [launch.scratch_integers, launch.scratch_doubles];
        Self { source: &launch.source, stages: &launch.stages, sites: launch.sites, guesses }
    }
}

pub(crate) struct Operands<'a> {
    /// One for each of `Launch::buffers`.
    pub buffers: Vec<Operand<'a>>,
    pub streams: &'a [u8],
    pub stream_per_item: bool,
    pub voiding_sites: &'a [usize],
    pub finished: Option<&'a AtomicU64>,
}

pub(crate) struct Operand<'a> {
    pub role: Role<'a>,
    /// What each item of a chunk takes.
    pub item_bytes: u64,
}

pub(crate) enum Role<'a> {
    Shared(&'a [u8]),
    Columns(&'a [u8]),
    Rows { bytes: &'a [u8], rows: usize, element_bytes: usize },
    Temporary,
    Output(Sink<'a>),
    Codes(Codes<'a>),
    SharedResident(&'a Resident),
    SlicedResident { resident: &'a Resident, slicing: Slicing, rows: u64 },
    Kept(&'a Resident),
}

/// A result that several devices fill, each in the parts of its own chunks.
pub(crate) struct Sink<'a> {
    start: *mut MaybeUninit<u8>,
    bytes: usize,
    borrow: PhantomData<&'a mut Blank>,
}

// SAFETY: the only access is through `part`, whose callers keep to ranges of their own.
unsafe impl Sync for Sink<'_> {}

impl<'a> Sink<'a> {
    fn new<T>(values: &'a mut [MaybeUninit<T>]) -> Self {
        let sink = Self { start: values.as_mut_ptr().cast(), bytes: size_of_val(values), borrow: PhantomData };
        // SAFETY: nobody else has the sink yet.
        ask_for_huge_pages(unsafe { sink.part(0..sink.bytes) });
        sink
    }

    /// # Safety
    /// Nothing else may use the range while the slice lives.
    #[expect(clippy::mut_from_ref)]
    pub unsafe fn part(&self, range: Range<usize>) -> &mut Blank {
        assert!(range.start <= range.end && range.end <= self.bytes);
        // SAFETY: the range is within the borrowed slice, and the caller has it alone.
        unsafe { slice::from_raw_parts_mut(self.start.add(range.start), range.len()) }
    }
}

/// A number with no padding, for which all bytes are valid.
pub(crate) trait Plain: Copy {}
impl Plain for i32 {}
impl Plain for u32 {}
impl Plain for f64 {}

pub(crate) fn bytes_of<T: Plain>(values: &[T]) -> &[u8] {
    // SAFETY: every byte of a `Plain` value is initialised.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

pub(crate) fn element_bytes(element: Element) -> u64 {
    match element {
        Element::Integer => 4,
        Element::Double => 8,
    }
}

impl<'a> Operands<'a> {
    pub fn new(launch: &Launch, job: Job<'a>) -> Result<Self> {
        require(job.data.len() == launch.buffers.len(), "each buffer needs its data")?;
        require(job.voiding_sites.iter().all(|&site| site < launch.sites), "a voiding site does not exist")?;
        let operand = |(index, (buffer, data))| {
            let misfit = || Error::Invalid(format!("the data of buffer {index} has the wrong role, type or size"));
            Operand::new(buffer, data, launch.items).ok_or_else(misfit)
        };
        let buffers = launch.buffers.iter().zip(job.data).enumerate().map(operand).collect::<Result<_>>()?;
        let (words, stream_per_item) = match job.streams {
            Streams::None => (&[][..], false),
            Streams::Table(words) => (words, false),
            Streams::PerItem(words) => (words, true),
        };
        require(!stream_per_item || words.len() as u64 / STREAM_WORDS >= launch.items, "each item needs a stream")?;
        let Job { voiding_sites, finished, .. } = job;
        Ok(Self { buffers, streams: bytes_of(words), stream_per_item, voiding_sites, finished })
    }

    pub fn has_resident_input(&self) -> bool {
        self.buffers.iter().any(|it| matches!(it.role, Role::SharedResident(_) | Role::SlicedResident { .. }))
    }
}

impl<'a> Operand<'a> {
    fn new(buffer: &Buffer, data: Data<'a>, items: u64) -> Option<Self> {
        let input = |values, wanted| match (values, wanted) {
            (Input::Integers(values), Element::Integer) => Some(bytes_of(values)),
            (Input::Doubles(values), Element::Double) => Some(bytes_of(values)),
            _ => None,
        };
        let item_bytes = match *buffer {
            Buffer::Shared { .. } => 0,
            Buffer::Temporary { width } => width.checked_mul(element_bytes(Element::Double))?,
            Buffer::Sliced { element, width, .. } | Buffer::Output { element, width } => {
                width.checked_mul(element_bytes(element))?
            }
        };
        let holds = |bytes: usize, count: u64| count.checked_mul(item_bytes).is_some_and(|all| all <= bytes as u64);
        let widened = |resident: &Resident, wanted| {
            (resident.format.element.widened() == wanted).then(|| resident.len * element_bytes(wanted) as usize)
        };
        let role = match (buffer, data) {
            (&Buffer::Shared { element, .. }, Data::Resident { values, .. }) => {
                widened(values, element).map(|_| Role::SharedResident(values))?
            }
            (&Buffer::Sliced { element, slicing, .. }, Data::Resident { values, rows }) => {
                let slices = if slicing == Slicing::Rows { rows } else { items };
                let fits = slices >= items && holds(widened(values, element)?, slices);
                fits.then_some(Role::SlicedResident { resident: values, slicing, rows })?
            }
            (&Buffer::Output { element, .. }, Data::Kept(kept)) => {
                (widened(kept, element)? == kept.bytes() && holds(kept.bytes(), items)).then_some(Role::Kept(kept))?
            }
            (&Buffer::Shared { element, .. }, Data::Input { values, .. }) => Role::Shared(input(values, element)?),
            (&Buffer::Sliced { element, slicing: Slicing::Columns, .. }, Data::Input { values, .. }) => {
                Role::Columns(input(values, element).filter(|bytes| holds(bytes.len(), items))?)
            }
            (&Buffer::Sliced { element, slicing: Slicing::Rows, .. }, Data::Input { values, rows }) => {
                let bytes = input(values, element).filter(|bytes| rows >= items && holds(bytes.len(), rows))?;
                Role::Rows { bytes, rows: rows as usize, element_bytes: element_bytes(element) as usize }
            }
            (Buffer::Temporary { .. }, Data::Temporary) => Role::Temporary,
            (Buffer::Output { element: Element::Integer, width: 1 }, Data::Codes(codes)) => Role::Codes(codes),
            (&Buffer::Output { element, .. }, Data::Output(values)) => {
                let sink = match (values, element) {
                    (Output::Integers(values), Element::Integer) => Sink::new(values),
                    (Output::Doubles(values), Element::Double) => Sink::new(values),
                    _ => return None,
                };
                Role::Output(holds(sink.bytes, items).then_some(sink)?)
            }
            _ => return None,
        };
        Some(Self { role, item_bytes })
    }

    /// What it takes of a device's memory for one item.
    pub fn least_bytes(&self) -> u64 {
        match self.role {
            Role::Shared(bytes) => bytes.len() as u64,
            Role::SharedResident(it) if !it.format.is_native() => {
                it.len as u64 * element_bytes(it.format.element.widened())
            }
            _ => self.item_bytes,
        }
    }

    pub fn resident(&self) -> Option<&'a Resident> {
        match self.role {
            Role::SharedResident(resident) | Role::SlicedResident { resident, .. } | Role::Kept(resident) => {
                Some(resident)
            }
            _ => None,
        }
    }

    /// Whether it is resident, and a chunk that begins with the first item needs no buffer for it.
    pub fn serves_as_it_lies(&self) -> bool {
        matches!(self.role, Role::Kept(_)) || self.resident().is_some_and(|resident| resident.format.is_native())
    }

    /// The bytes of `items`, in the order of `Slicing::Columns`.
    pub fn range(&self, items: &Range<u64>) -> Range<usize> {
        (items.start * self.item_bytes) as usize..(items.end * self.item_bytes) as usize
    }

    /// What `items` own of a sliced input.
    pub fn slice(&self, items: &Range<u64>) -> Option<Source<'a>> {
        match self.role {
            Role::Columns(bytes) => Some(Source::whole(&bytes[self.range(items)])),
            Role::Rows { bytes, rows, element_bytes: size } => {
                let (first, count) = (items.start as usize, (items.end - items.start) as usize);
                Some(Source::strided(bytes, first * size, count * size, rows * size, self.item_bytes as usize / size))
            }
            _ => None,
        }
    }
}

/// Checks what would otherwise be a panic here, or a stray access on a device.
pub(crate) fn check_launch(launch: &Launch, first: &Launch) -> Result<()> {
    let agree = (launch.items, launch.sites, &launch.buffers) == (first.items, first.sites, &first.buffers);
    require(agree, "the devices' launches differ in their items, sites or buffers")?;
    require(!launch.stages.is_empty(), "there is no stage")?;
    for stage in &launch.stages {
        let (Grid::Workers { group_size, items_per_group, .. } | Grid::Tiles { group_size, items_per_group, .. }) =
            stage.grid;
        require(group_size > 0 && items_per_group > 0, "a work-group is empty")?;
        let is_valid = |argument: &Argument| match argument {
            Argument::Buffer(id) | Argument::Pitch(id) => (id.0 as usize) < launch.buffers.len(),
            Argument::Scratch(_) => matches!(stage.grid, Grid::Workers { .. }),
            _ => true,
        };
        require(stage.arguments.iter().all(is_valid), "an argument names memory that does not exist")?;
    }
    Ok(())
}

pub(crate) fn require(condition: bool, otherwise: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::Invalid(otherwise.into())) }
}
