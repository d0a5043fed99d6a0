//! A compiled job, with the rules that say which calls it serves.

use crate::diagnostic::{Diagnostic, Failure, Location};
use crate::host::{Handle, Host};
use crate::launch::{Launch, Target};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Something that nearly always holds, such as "this index is positive", named by where it is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Assumption(pub u64);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    /// Compile for any sizes, where the default is to specialise on small extents.
    pub any_sizes: bool,
    /// Assumptions that some item broke.
    pub doubted: BTreeSet<Assumption>,
    /// Make no assumption at all.
    pub doubt_all: bool,
}

/// A place where an item may leave the common path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    pub event: Event,
    pub location: Option<Location>,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Event {
    /// R must evaluate the item: it fails, or does what a device cannot.
    Replay,
    /// The item's value is right, and R replays one such item for the warning.
    Warning,
    /// The results are void: compile again with this assumption doubted.
    Broken(Assumption),
}

/// The objects of one call that a plan's rules accepted.
pub struct Binding {
    pub handles: Vec<Handle>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// Only a size differs.
    Size,
    Other,
}

/// What `gpuExplain()` prints, a line to each element.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    pub variables: Vec<String>,
    pub rules: Vec<String>,
    pub checks: Vec<String>,
    pub setup: Vec<String>,
    pub schedule: Vec<String>,
    pub replays: Vec<String>,
    pub array_ir: String,
    pub kernel_ir: String,
    pub source: String,
}

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub options: Options,
    pub sites: Vec<Site>,
    /// Whether any item may draw random numbers.
    pub draws: bool,
}

impl Plan {
    pub fn compile(_host: &mut dyn Host, _options: Options) -> Result<Plan, Failure> {
        let reason = "the front end is not there".to_string();
        Err(Failure::Refused(vec![Diagnostic { location: None, reason, hint: String::new() }]))
    }

    /// Applies the match rules, which runs the set-up.
    pub fn bind(&self, _host: &mut dyn Host) -> Result<Binding, Mismatch> {
        Err(Mismatch::Other)
    }

    /// The site at which every item is bound to fail, going by sizes alone.
    pub fn check_sizes(&self, _host: &dyn Host, _binding: &Binding) -> Option<usize> {
        None
    }

    /// Picks a schedule for these sizes, and generates its kernels unless an earlier launch did.
    pub fn launch(&mut self, _host: &mut dyn Host, _binding: &Binding, _target: &Target) -> Result<Launch, Failure> {
        unimplemented!()
    }

    pub fn explain(&mut self, _host: &mut dyn Host, _binding: &Binding, _target: &Target) -> Result<Explanation, Failure> {
        unimplemented!()
    }
}
