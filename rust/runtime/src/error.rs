//! Why a call failed. After any of these, the next call can work.

use crate::{Choice, Misfit};
use compiler::launch::BufferId;
use opencl3::error_codes::{CL_INVALID_BUFFER_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY};
use serde::Serialize;
use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("the OpenCL loader is not installed")]
    NoLoader,
    /// There is no device at all, or none that fits the choice.
    #[error("there is no OpenCL device{wanted}")]
    NoDevice { wanted: Choice },
    #[error("the device name pattern is not a regular expression: {0}")]
    BadPattern(String),
    #[error("{device} has no double precision")]
    NoDoubles { device: String },
    #[error("the driver could not build the kernel: {}", problems.first().map_or(log, |first| &first.message))]
    Build { log: String, problems: Vec<BuildProblem> },
    /// Sizes are in bytes.
    #[error("{what} needs {needed} bytes of memory, and {available} are available")]
    OutOfMemory { what: Allocation, needed: u64, available: u64 },
    #[error("the OpenCL driver failed in {call} with {} ({code})", opencl3::error_codes::error_text(*code))]
    Driver { call: &'static str, code: i32 },
    #[error("the type {} cannot hold {}, which is element {}", .0.element.name(), .0.shown(), .0.index + 1)]
    Misfit(Misfit),
    #[error(transparent)]
    Kernel(KernelFault),
    #[error("the device has been reset, and what the gpuMatrix held is lost")]
    Lost,
    /// The GPU that joined a call. The call can run again without it.
    #[error(transparent)]
    Helper(Box<Error>),
    #[error("the built-in engine cannot make machine code here: {0}")]
    NoMachineCode(String),
    #[error("no thread could be started: {0}")]
    NoThread(String),
    #[error("interrupted")]
    Interrupted,
    #[error("OpenCL cannot be used in a process that was forked after its parent used it")]
    Forked,
    /// The launch and its data do not fit together, which is a bug of the caller's.
    #[error("invalid launch: {0}")]
    Invalid(String),
}

/// How a launch does not suit its kernel.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KernelFault {
    #[error("the source has no kernel named `{name}`; it has {}", if known.is_empty() { "none" } else { known })]
    UnknownName { name: String, known: String },
    #[error("the kernel takes {wanted} arguments, and `parms` has {given}")]
    ArgumentCount { wanted: usize, given: usize },
    /// Counted from 1.
    #[error("the kernel's argument {0} must be a pointer, since each of `parms` is passed as one")]
    NotPointer(u32),
    #[error("the kernel's local arguments need {needed} bytes, and the device has {available}")]
    LocalMemory { needed: usize, available: usize },
    #[error("the kernel cannot run in groups of {0} threads, so set `localThreadNum` in its options")]
    GroupSize(usize),
    #[error("a kernel in OpenCL C needs a device with an OpenCL driver, and the built-in engine has none")]
    NoDriver,
    #[error("the driver does not know the flags `{0}`")]
    Flags(String),
}

/// What memory was wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocation {
    /// All of a shared buffer, or one item's part of any other.
    Buffer(BufferId),
    /// The arenas of one work-group.
    Scratch,
    /// Encoded results.
    Heap,
    Streams,
    /// A value that is to stay on the device.
    Resident,
    /// Reports, statuses and staging.
    Bookkeeping,
}

impl fmt::Display for Allocation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Buffer(id) => write!(formatter, "buffer {}", id.0),
            Self::Scratch => formatter.write_str("the items' working storage"),
            Self::Heap => formatter.write_str("an item's result"),
            Self::Streams => formatter.write_str("the random-number state"),
            Self::Resident => formatter.write_str("the gpuMatrix"),
            Self::Bookkeeping => formatter.write_str("the call"),
        }
    }
}

/// An error in a driver's build log. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct BuildProblem {
    pub line: u32,
    pub column: Option<u32>,
    pub message: String,
}

impl Error {
    pub(crate) fn no_thread(cause: impl fmt::Display) -> Self {
        Self::NoThread(cause.to_string())
    }

    /// A driver may allocate a buffer only at its first use, so any command can fail like this.
    pub fn is_failed_allocation(&self) -> bool {
        const CODES: [i32; 3] = [CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_INVALID_BUFFER_SIZE];
        matches!(self, Self::Driver { code, .. } if CODES.contains(code))
    }
}

/// For what only a bug can break.
pub(crate) fn require(condition: bool, otherwise: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::Invalid(otherwise.into())) }
}
