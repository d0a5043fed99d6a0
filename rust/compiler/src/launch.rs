//! What the runtime is asked to do: kernels, buffers and arguments, with every size worked out.
//!
//! Items run in chunks. For each chunk the runtime sends the slices, resets the report, runs the stages in order and
//! fetches the report and the outputs. Nothing here depends on how large a chunk is.

use crate::host::{Handle, Kind};
use crate::syntax::Name;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// What the compiler needs to know of a device.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    pub is_gpu: bool,
    pub is_built_in: bool,
    /// It shares a call with the built-in engine, and so takes none of its driver's elementary functions.
    pub must_agree: bool,
    /// The call names other devices too, whose stages must need the same buffers.
    pub has_company: bool,
    pub compute_units: u32,
    pub max_group_size: u32,
    pub local_memory_bytes: u32,
    pub max_parameter_bytes: u32,
    pub has_doubles: bool,
    /// The native vector width for doubles.
    pub vector_width: u32,
    /// NVIDIA's compute capability times ten, where inline PTX works.
    pub nvidia_capability: Option<u32>,
    /// Lanes per item, in place of the schedule's own choice. Tests set it.
    pub lanes: Option<u32>,
}

/// The elements of a buffer. Logicals are integers, as in R, and so are strings: see `Launch::strings`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Element {
    Integer,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BufferId(pub u32);

/// Where an item's `width` values lie in a buffer that holds one chunk. Item 0 is the chunk's first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Slicing {
    /// The object is a matrix with a row for each item, and maybe more: `item + k * pitch`.
    Rows,
    /// The object has a column for each item, and maybe more: `item * width + k`.
    Columns,
}

/// A buffer holds one element at least, even for an empty object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Buffer {
    /// A whole object, which kernels only read.
    Shared { object: Handle, element: Element },
    /// The part of an object that a chunk's items own, which kernels only read.
    Sliced { object: Handle, element: Element, width: u64, slicing: Slicing },
    /// Doubles that pass from one stage to a later one, as `Slicing::Columns`.
    Temporary { width: u64 },
    /// Results, as `Slicing::Columns`.
    Output { element: Element, width: u64 },
}

#[derive(Clone, Debug)]
pub enum Argument {
    Integer(i32),
    Double(f64),
    Buffer(BufferId),
    /// `long`: the pitch of a `Slicing::Rows` buffer, in elements.
    Pitch(BufferId),
    /// `long`: the number of items before this chunk.
    FirstItem,
    /// `int`: the number of items in this chunk.
    ItemCount,
    /// `uint*`: see `report`.
    Report,
    /// `ushort*`, one for each item of the chunk: 0, or 1 + the site that sends the item back to R.
    Status,
    /// `int*`, on the built-in engine: the host sets it to 1 to end a running kernel early, whose results are then void.
    Interrupt,
    /// `long`: the instructions after which a work-item gives up, and reports `OUT_OF_TIME`.
    Budget,
    /// `long`: those after which one of a `Resumable` kernel pauses, and reports the same.
    Slice,
    /// `long*`: `Resumable::state_bytes` for each work-item, all 0 at first.
    State,
    /// `long*`: a word for each of these, which is a number itself, or where among the words a copy of a buffer begins.
    Packed(Vec<Argument>),
    /// `uint*`: `streams::table` of the first item's state, or of that of each item of the whole call.
    Streams,
    /// `int`: 1 if `Streams` has a state for each item, else 0.
    StreamPerItem,
    /// Scratch memory: `ScratchCapacity` times `Grid::Workers::arenas_per_group` elements for each work-group.
    Scratch(Element),
    /// `int`: the elements that one arena holds.
    ScratchCapacity(Element),
    /// `double*`: where the items of a chunk put encoded results.
    Heap,
    /// `int`: the doubles that the heap holds.
    HeapCapacity,
}

/// The words of a chunk's report. The runtime sets those before `SITES` to 0, and the others to `u32::MAX`.
pub mod report {
    /// Not 0 if any item's status is not 0.
    pub const ANY_STATUS: usize = 0;
    /// Not 0 if an arena was too small: at least this many elements are needed, and the chunk must run again.
    pub const INTEGERS_NEEDED: usize = 1;
    pub const DOUBLES_NEEDED: usize = 2;
    /// The doubles of the heap that were asked for. Past its capacity, the chunk must run again.
    pub const HEAP_USED: usize = 3;
    /// Not 0 if a work-item gave up, or paused.
    pub const OUT_OF_TIME: usize = 4;
    /// From here, one word for each site: the first item of the chunk that warned or broke an assumption there.
    pub const SITES: usize = 5;
}

#[derive(Clone, Debug)]
pub enum Grid {
    /// A range of one dimension. More than one work-group for every `items_per_group` items is of no use. Fewer do the
    /// whole chunk, since groups stride over it, except that a GPU must run them all if a group has many items and no
    /// scratch.
    Workers { group_size: u32, items_per_group: u32, arenas_per_group: u32 },
    /// A range of two dimensions, with groups of `group_size` by 1: `across` groups by one for every `items_per_group`.
    Tiles { group_size: u32, across: u64, items_per_group: u32 },
}

#[derive(Clone, Debug)]
pub enum Stage {
    Kernel(Kernel),
    Step(Step),
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub code: Code,
    pub grid: Grid,
    pub arguments: Vec<Argument>,
    pub instructions: Instructions,
}

/// Guesses at those that one work-item runs for one item.
#[derive(Clone, Copy, Debug)]
pub struct Instructions {
    pub likely: f64,
    /// With one turn of each loop that only the data bound, and that ends its launch if it runs out of time.
    pub foreseen: f64,
}

impl Instructions {
    pub fn known(count: f64) -> Instructions {
        Instructions { likely: count, foreseen: count }
    }
}

/// The same `Arc` serves every launch of a plan with one schedule.
#[derive(Clone, Debug)]
pub enum Code {
    /// OpenCL C 1.2, in which the kernel is called `KERNEL_NAME`.
    OpenCl {
        source: Arc<str>,
        resumable: Option<Arc<dyn Pausing>>,
    },
    Native(Arc<NativeKernel>),
}

pub const KERNEL_NAME: &str = "items";

/// Few kernels ever need to pause, so their form that can is made when it is asked for.
pub trait Pausing: std::fmt::Debug + Send + Sync {
    fn resumable(&self) -> Result<&Resumable, String>;
}

/// A kernel that gives the same results as its plain form, over as many launches as it takes. Its arguments are that
/// one's, with these after them.
#[derive(Clone, Debug)]
pub struct Resumable {
    pub source: Arc<str>,
    pub arguments: Vec<Argument>,
    pub state_bytes: u64,
}

/// For the built-in engine. Its functions share a frame of 64-bit words, which begins at a multiple of 64 bytes.
#[derive(Debug)]
pub struct NativeKernel {
    /// The first runs a group.
    pub functions: Vec<jit::Function>,
    /// The first of the words that are to hold the functions' addresses.
    pub links: usize,
    pub words: usize,
    /// Words, and the constants that they are to hold.
    pub presets: Vec<(usize, u64)>,
}

impl NativeKernel {
    /// The words for a tile's two coordinates, and for the first argument.
    pub const GROUP: usize = 0;
    pub const ROW: usize = 1;
    pub const ARGUMENTS: usize = 2;
}

/// What decides the last bits of a launch's results. Launches of a plan that are equal in this give the same ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Roundings {
    /// For each kernel over items, how its sums are dealt out: to lanes, parts and warps. None is dealt with one lane.
    pub orders: Vec<Order>,
}

/// The fields of a `Mapping` that a sum's order depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    pub lanes: u32,
    pub parts: u32,
    pub has_shuffles: bool,
    pub inward: u64,
}

impl Order {
    pub const PLAIN: Order = Order { lanes: 1, parts: 1, has_shuffles: false, inward: 0 };
}

/// The host calls a function for each item that asks and has no status, between two kernels of a chunk.
#[derive(Clone, Debug)]
pub struct Step {
    pub function: Handle,
    /// Where the next kernels stop an item that has no answer.
    pub site: usize,
    /// A temporary. Each item has 1 there if it asks and else 0, and then its arguments end to end.
    pub question: BufferId,
    /// Another, in which each item has 1 if it was answered and else 0, and then its results.
    pub answer: BufferId,
    /// The length of each.
    pub arguments: Vec<usize>,
    pub results: Vec<usize>,
}

impl Target {
    /// Whether it takes the quicker forms in `routines/opencl/nvidia.cl`, whose last bits are their own.
    pub fn has_nvidia_routines(&self) -> bool {
        self.nvidia_capability.is_some() && !self.must_agree
    }

    /// Only NVIDIA's cards for data centres are known to. Other GPUs take up to 64 times as long as for floats.
    pub fn has_quick_doubles(&self) -> bool {
        !self.is_gpu || matches!(self.nvidia_capability, Some(60 | 70 | 80 | 90 | 100))
    }
}

impl Grid {
    pub fn group_size(&self) -> u32 {
        let (Grid::Workers { group_size, .. } | Grid::Tiles { group_size, .. }) = *self;
        group_size
    }

    pub fn items_per_group(&self) -> u32 {
        let (Grid::Workers { items_per_group, .. } | Grid::Tiles { items_per_group, .. }) = *self;
        items_per_group
    }
}

impl Kernel {
    /// 0 for a kernel with no scratch.
    pub fn arenas_per_group(&self) -> u64 {
        let has_scratch = self.arguments.iter().any(|argument| matches!(argument, Argument::Scratch(_)));
        match self.grid {
            Grid::Workers { arenas_per_group, .. } if has_scratch => arenas_per_group.into(),
            _ => 0,
        }
    }
}

impl Launch {
    /// Its `roundings`, if a second device that has the same could take some of its items.
    pub fn roundings_for_helper(&self) -> Option<&Roundings> {
        self.roundings.as_ref().filter(|_| self.stages.iter().all(|it| it.as_kernel().is_some()))
    }
}

impl Stage {
    pub fn as_kernel(&self) -> Option<&Kernel> {
        if let Stage::Kernel(kernel) = self { Some(kernel) } else { None }
    }
}

/// How to read the items' results.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// Each item gives a vector of the same length, with the same attributes, and of type `kind`, which is never
    /// `Character`. With `kinds`, a buffer of one integer for each item (0 logical, 1 integer, 2 double), items may be
    /// of a lower type than `kind`, though all are stored as `kind`.
    Regular { values: BufferId, kind: Kind, kinds: Option<BufferId>, attributes: Vec<(Name, Handle)> },
    /// Each item wrote a run of doubles (see `encoding`) to its chunk's heap. `starts` has one integer for each item.
    /// If it `has_steps`, R has yet to finish some values.
    Encoded { starts: BufferId, has_steps: bool },
}

/// An R value as doubles. It begins with one of these codes. Integers are exact, and their NA is -2^31.
///
/// `NULL` has nothing more; `SHARED` has an index into `Launch::objects`. The others have a length, the elements
/// (values again, for a list; ids, for strings), a number of attributes, and for each one its name's id and its value.
pub mod encoding {
    pub const LOGICAL: i32 = 0;
    pub const INTEGER: i32 = 1;
    pub const DOUBLE: i32 = 2;
    pub const CHARACTER: i32 = 3;
    pub const LIST: i32 = 4;
    pub const NULL: i32 = 5;
    pub const SHARED: i32 = 6;
}

#[derive(Clone, Debug)]
pub struct Launch {
    /// A guess at the kernels' time, from the sizes and the device alone.
    pub seconds: f64,
    /// `None` where they rest on the device's own functions.
    pub roundings: Option<Roundings>,
    pub items: u64,
    pub buffers: Vec<Buffer>,
    pub stages: Vec<Stage>,
    pub outcome: Outcome,
    /// The output from which `Plan::endings` makes corrections.
    pub endings: Option<BufferId>,
    /// The length of `Plan::sites`.
    pub sites: usize,
    /// First guesses at the elements that one arena needs.
    pub scratch_integers: u64,
    pub scratch_doubles: u64,
    /// On a device a string is its index in a table, and `NA` is the missing integer. The table begins with these,
    /// and goes on with the other strings of the character buffers.
    pub strings: Vec<Name>,
    pub objects: Vec<Handle>,
}
