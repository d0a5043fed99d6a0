//! Why a call failed, as data. R words it and raises the condition.

use crate::r::Object;
use compiler::diagnostic::{Diagnostic, Failure};
use runtime::{BuildProblem, Error};
use serde::Serialize;

pub enum Fault {
    Refused(Vec<Diagnostic>),
    Bug(String),
    Runtime(Error),
    /// A fault that one of the package's R functions made.
    FromR(Object),
    /// R could not allocate this many bytes for a result.
    HostMemory {
        needed: usize,
    },
    /// A variable of the user's does not fit on the device. Sizes are in bytes.
    TooLarge {
        name: Option<String>,
        needed: u64,
        available: u64,
    },
}

impl Fault {
    pub fn is_lack_of_device_memory(&self) -> bool {
        match self {
            Self::TooLarge { .. } | Self::Runtime(Error::OutOfMemory { .. }) => true,
            Self::Runtime(error) => error.is_failed_allocation(),
            _ => false,
        }
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(diagnostics) => Self::Refused(diagnostics),
            Failure::Bug(message) => Self::Bug(message),
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Runtime(error)
    }
}

/// What `stop_fault()` reads.
#[derive(Default, Serialize)]
struct Record {
    kind: Kind,
    message: String,
    diagnostics: Vec<Diagnostic>,
    /// Of a driver's build.
    log: Option<String>,
    problems: Vec<BuildProblem>,
}

/// `faults` in R/conditions.R has the class of each, and a way forward.
#[derive(Default, Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Refused,
    NoLoader,
    WrongDevice,
    NoDoubles,
    Misfit,
    Kernel,
    Build,
    Memory,
    ResidentMemory,
    HostMemory,
    Driver,
    Lost,
    System,
    Forked,
    #[default]
    Bug,
}

impl From<Fault> for Object {
    fn from(fault: Fault) -> Self {
        let plain = |kind, message| Record { kind, message, ..Record::default() };
        let mut fault = Self::written(&match fault {
            Fault::FromR(fault) => return fault,
            Fault::Refused(diagnostics) => Record { kind: Kind::Refused, diagnostics, ..Record::default() },
            Fault::Bug(message) => plain(Kind::Bug, message),
            Fault::HostMemory { needed } => {
                plain(Kind::HostMemory, format!("the result needs {needed} bytes of memory, which R cannot get"))
            }
            Fault::TooLarge { name, needed, available } => {
                let what = name.map_or("a value that FUN uses or returns".into(), |name| format!("`{name}`"));
                plain(Kind::Memory, format!("{what} needs {needed} bytes of memory, and {available} are available"))
            }
            Fault::Runtime(error) => match (plain(kind_of(&error), error.to_string()), error) {
                (record, Error::Build { log, problems }) => Record { log: Some(log), problems, ..record },
                (record, _) => record,
            },
        });
        fault.set_attribute(&Self::symbol("class"), &"gpuapply_fault".into());
        fault
    }
}

fn kind_of(error: &Error) -> Kind {
    match error {
        Error::NoLoader => Kind::NoLoader,
        Error::NoDevice { .. } | Error::BadPattern(_) => Kind::WrongDevice,
        Error::NoDoubles { .. } => Kind::NoDoubles,
        Error::Misfit(_) => Kind::Misfit,
        Error::Kernel(_) => Kind::Kernel,
        Error::Build { .. } => Kind::Build,
        Error::OutOfMemory { what: runtime::Allocation::Resident, .. } => Kind::ResidentMemory,
        Error::OutOfMemory { .. } => Kind::Memory,
        Error::Driver { .. } => Kind::Driver,
        Error::Helper(cause) => kind_of(cause),
        Error::Lost => Kind::Lost,
        Error::NoMachineCode(_) | Error::NoThread(_) => Kind::System,
        Error::Forked => Kind::Forked,
        // An interrupt leaves by R's own jump, so it gets here only by mistake.
        Error::Interrupted | Error::Invalid(_) => Kind::Bug,
    }
}
