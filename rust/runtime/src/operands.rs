//! A job's launch and its host memory as bytes, checked against each other.

use crate::copy::Source;
use crate::error::require;
use crate::numbers::{bytes_of, element_bytes};
use crate::sink::Sink;
use crate::{Codes, Data, Error, Input, Job, Resident, Result, Streams, steps};
use compiler::launch::{Argument, Buffer, BufferId, Element, Grid, Kernel, Launch, Slicing, Stage, Step, report};
use std::collections::HashSet;
use std::ops::Range;
use std::sync::atomic::AtomicU64;

const STREAM_WORDS: u64 = 6;

/// What a device's thread needs of a launch, which as a whole cannot leave its own thread.
#[derive(Clone, Copy)]
pub(crate) struct Recipe<'a> {
    pub seconds: f64,
    pub stages: &'a [Stage],
    pub sites: usize,
    /// First guesses at the elements of each kind of arena.
    pub guesses: [u64; 2],
}

impl<'a> Recipe<'a> {
    pub fn of(launch: &'a Launch) -> Self {
        let guesses = [launch.scratch_integers, launch.scratch_doubles];
        Self { seconds: launch.seconds, stages: &launch.stages, sites: launch.sites, guesses }
    }

    pub fn kernels(self) -> impl Iterator<Item = &'a Kernel> {
        self.stages.iter().filter_map(Stage::as_kernel)
    }

    pub fn has_heap(self) -> bool {
        self.kernels().flat_map(|kernel| &kernel.arguments).any(|it| matches!(it, Argument::Heap))
    }

    pub fn uses_scratch(self, element: Element) -> bool {
        self.kernels()
            .flat_map(|kernel| &kernel.arguments)
            .any(|it| matches!(*it, Argument::Scratch(own) if own == element))
    }

    pub fn blank_report(self) -> Vec<u32> {
        [vec![0; report::SITES], vec![u32::MAX; self.sites]].concat()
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
    /// An earlier operand has some of its memory too, and OpenCL lets only one buffer wrap that.
    pub is_aliased: bool,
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

impl<'a> Operands<'a> {
    pub fn new(launch: &Launch, job: Job<'a>) -> Result<Self> {
        require(job.data.len() == launch.buffers.len(), "each buffer needs its data")?;
        require(job.voiding_sites.iter().all(|&site| site < launch.sites), "a voiding site does not exist")?;
        let operand = |(index, (buffer, data))| {
            let misfit = || Error::Invalid(format!("the data of buffer {index} has the wrong role, type or size"));
            Operand::new(buffer, data, launch.items).ok_or_else(misfit)
        };
        let mut buffers: Vec<Operand> =
            launch.buffers.iter().zip(job.data).enumerate().map(operand).collect::<Result<_>>()?;
        // Inputs are whole objects, so those that overlap begin together.
        let mut starts = HashSet::new();
        for operand in &mut buffers {
            if let Role::Shared(bytes) | Role::Columns(bytes) | Role::Rows { bytes, .. } = operand.role {
                operand.is_aliased = !starts.insert(bytes.as_ptr());
            }
        }
        let (words, stream_per_item) = match job.streams {
            Streams::None => (&[][..], false),
            Streams::Table(words) => (words, false),
            Streams::PerItem(words) => (words, true),
        };
        require(!stream_per_item || words.len() as u64 / STREAM_WORDS >= launch.items, "each item needs a stream")?;
        let Job { voiding_sites, finished, .. } = job;
        Ok(Self { buffers, streams: bytes_of(words), stream_per_item, voiding_sites, finished })
    }

    pub fn is_void(&self, words: &[u32]) -> bool {
        self.voiding_sites.iter().any(|&site| words[report::SITES + site] != u32::MAX)
    }

    pub fn has_resident_input(&self) -> bool {
        self.buffers.iter().any(|it| matches!(it.role, Role::SharedResident(_) | Role::SlicedResident { .. }))
    }
}

impl<'a> Operand<'a> {
    fn new(buffer: &Buffer, data: Data<'a>, items: u64) -> Option<Self> {
        let input = |values: Input<'a>, wanted| (values.element() == wanted).then(|| values.as_bytes());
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
            (&Buffer::Output { element, .. }, Data::Output(values)) if values.element() == element => {
                let result = values.into_bytes();
                holds(result.len(), items).then(|| Role::Output(Sink::new(result)))?
            }
            _ => return None,
        };
        Some(Self { role, item_bytes, is_aliased: false })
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
    let ends = [launch.stages.first(), launch.stages.last()];
    require(ends.iter().all(|end| matches!(end, Some(Stage::Kernel(_)))), "the stages must begin and end in a kernel")?;
    launch.stages.iter().try_for_each(|stage| match stage {
        Stage::Kernel(kernel) => check_kernel(launch, kernel),
        Stage::Step(step) => check_step(launch, step),
    })
}

fn check_kernel(launch: &Launch, kernel: &Kernel) -> Result<()> {
    require(kernel.grid.group_size() > 0 && kernel.grid.items_per_group() > 0, "a work-group is empty")?;
    let is_valid = |argument: &Argument| match argument {
        Argument::Buffer(id) | Argument::Pitch(id) => (id.0 as usize) < launch.buffers.len(),
        Argument::Scratch(_) => matches!(kernel.grid, Grid::Workers { .. }),
        _ => true,
    };
    require(kernel.arguments.iter().all(is_valid), "an argument names memory that does not exist")
}

fn check_step(launch: &Launch, step: &Step) -> Result<()> {
    let [asked, given] = steps::widths(step);
    let holds = |id: BufferId, width: usize| {
        launch.buffers.get(id.0 as usize) == Some(&Buffer::Temporary { width: width as u64 })
    };
    require(holds(step.question, asked) && holds(step.answer, given), "a step lacks its buffers")
}
