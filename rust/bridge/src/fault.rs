//! Why a call failed, as data. R words it and raises the condition.

use crate::r::Object;
use compiler::diagnostic::{Diagnostic, Failure, Location};
use runtime::Error;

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

impl From<Fault> for Object {
    fn from(fault: Fault) -> Self {
        let mut problems = Self::null();
        let (kind, message, details) = match fault {
            Fault::Refused(diagnostics) => ("refused", String::new(), Self::list(diagnostics.iter().map(diagnostic))),
            Fault::FromR(fault) => return fault,
            Fault::Bug(message) => ("bug", message, Self::null()),
            Fault::HostMemory { needed } => {
                ("host_memory", format!("the result needs {needed} bytes of memory, which R cannot get"), Self::null())
            }
            Fault::TooLarge { name, needed, available } => {
                let what = name.map_or("a value that FUN uses or returns".into(), |name| format!("`{name}`"));
                let message = format!("{what} needs {needed} bytes of memory, and {available} are available");
                ("memory", message, Self::null())
            }
            Fault::Runtime(error) => {
                let mut details = Self::null();
                if let Error::Build { log, problems: found } = &error {
                    let lines = Self::from_doubles(found.iter().map(|problem| problem.line.into()));
                    let messages = Self::from_strings(found.iter().map(|problem| Some(&problem.message)));
                    (details, problems) =
                        (log.as_str().into(), Self::record(&[("line", lines), ("message", messages)]));
                }
                (kind_of(&error), error.to_string(), details)
            }
        };
        let (kind, message) = (kind.into(), (*message).into());
        let mut fault =
            Self::record(&[("kind", kind), ("message", message), ("details", details), ("problems", problems)]);
        fault.set_attribute(&Self::symbol("class"), &"gpuapply_fault".into());
        fault
    }
}

fn kind_of(error: &Error) -> &'static str {
    match error {
        Error::NoLoader => "no_loader",
        Error::NoDevice { wanted: runtime::Choice::Best } => "no_device",
        Error::NoDevice { .. } | Error::BadPattern(_) => "wrong_device",
        Error::NoDoubles { .. } => "no_doubles",
        Error::Misfit(_) => "misfit",
        Error::Kernel(_) => "kernel",
        Error::Build { .. } => "build",
        Error::OutOfMemory { what: runtime::Allocation::Resident, .. } => "resident_memory",
        Error::OutOfMemory { .. } => "memory",
        Error::Driver { .. } => "driver",
        Error::Forked => "forked",
        // An interrupt leaves by R's own jump, so it gets here only by mistake.
        Error::Interrupted | Error::Invalid(_) => "bug",
    }
}

fn diagnostic(diagnostic: &Diagnostic) -> Object {
    Object::record(&[
        ("location", diagnostic.location.as_ref().into()),
        ("reason", diagnostic.reason.as_str().into()),
        ("hint", diagnostic.hint.as_str().into()),
    ])
}

impl From<&Location> for Object {
    fn from(location: &Location) -> Self {
        Self::record(&[
            ("text", location.text.as_str().into()),
            ("file", location.file.as_deref().into()),
            ("line", location.line.map(f64::from).into()),
        ])
    }
}
