//! A compiled job, with the rules that say which calls it serves.

pub use crate::explain::Explanation;
pub use crate::rules::{Binding, Mismatch};

use crate::diagnostic::{Failure, Location};
use crate::executable::{Executable, too_long};
use crate::host::{Host, Kind};
use crate::ir::formula::Formula;
use crate::ir::{Const, MAX_LENGTH, Op, Program, Scalar, SiteId};
use crate::kernel::lower::Mapping;
use crate::launch::{Launch, Target};
use crate::passes::{self, Context, batch};
use crate::rules::{ObjectId, Parameter, Rule};
use crate::schedule::{self, Sizes};
use crate::syntax::Name;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::rc::Rc;

/// A product is batched when the shared matrix has at least this many rows and columns, and there are this many items.
const BATCHED_EXTENT: f64 = 24.0;
const BATCHED_ITEMS: u64 = 16;
const MANY_ITEMS: u64 = 4096;
/// A schedule that is built already serves on, unless another would save so many seconds on a CPU, or on a GPU.
const WORTH_BUILDING: [f64; 2] = [2e-3, 5e-5];

/// Something that nearly always holds, such as "this index is positive", named by where it is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Assumption(pub u64);

/// How a device computes with R's doubles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Precision {
    #[default]
    Double,
    Single,
    /// Single, with contraction and the device's native functions.
    Fast,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    pub precision: Precision,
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

#[derive(Serialize, Deserialize)]
pub(crate) enum ResultForm {
    Regular { kind: Kind, is_tagged: bool, width: Formula, dim: Vec<Formula>, attributes: Vec<(Name, ObjectId)> },
    Encoded { objects: Vec<ObjectId> },
}

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub options: Options,
    pub sites: Vec<Site>,
    /// Whether any item may draw random numbers.
    pub draws: bool,
    /// In single precision, the assumption that no NaN matters.
    pub(crate) nan_site: Option<SiteId>,
    pub(crate) rules: Vec<Rule>,
    /// Conditions on sizes and shared numbers under which every item fails, each with its site.
    pub(crate) checks: Vec<(Formula, usize)>,
    pub(crate) program: Program,
    pub(crate) parameters: Vec<(Parameter, Scalar)>,
    pub(crate) result: ResultForm,
    pub(crate) strings: Vec<Name>,
    pub(crate) variables: Vec<(Name, String)>,
    #[serde(skip)]
    pub(crate) schedules: Schedules,
}

/// What earlier launches worked out.
#[derive(Default)]
pub(crate) struct Schedules {
    /// The stages, after the early passes.
    programs: FxHashMap<Algorithms, Vec<Program>>,
    executables: FxHashMap<(Algorithms, Vec<Mapping>, Target), Rc<Executable>>,
    latest: Option<Choice>,
}

/// Which products are batched, and whether sorts are for many items.
type Algorithms = (Vec<bool>, bool);

struct Choice {
    target: Target,
    parameters: Vec<Const>,
    executable: Rc<Executable>,
    scratch: [u64; 2],
}

impl Plan {
    pub fn compile(host: &mut dyn Host, options: Options) -> Result<Plan, Failure> {
        crate::compile::compile(host, options)
    }

    /// Applies the match rules, which runs the set-up.
    pub fn bind(&self, host: &mut dyn Host) -> Result<Binding, Mismatch> {
        Binding::new(&self.rules, host)
    }

    /// The site at which every item is bound to fail, going by sizes alone.
    pub fn check_sizes(&self, host: &dyn Host, binding: &Binding) -> Option<usize> {
        self.checks.iter().find(|(fails, _)| binding.evaluate(host, fails) == Const::Bool(true)).map(|&(_, site)| site)
    }

    /// Picks a schedule for these sizes, and generates its kernels unless an earlier launch did.
    pub fn launch(&mut self, host: &mut dyn Host, binding: &Binding, target: &Target) -> Result<Launch, Failure> {
        let (executable, scratch) = self.executable(host, binding, target)?;
        executable.launch(self, host, binding, scratch)
    }

    pub(crate) fn latest_executable(&self) -> Option<&Executable> {
        self.schedules.latest.as_ref().map(|latest| &*latest.executable)
    }

    pub(crate) fn executable(
        &mut self,
        host: &dyn Host,
        binding: &Binding,
        target: &Target,
    ) -> Result<(Rc<Executable>, [u64; 2]), Failure> {
        if host.items() > MAX_LENGTH as u64 {
            return Err(too_long("the call", host.items()));
        }
        let parameter = |parameter, scalar| binding.parameter(host, parameter, scalar);
        let parameters: Vec<_> = self.parameters.iter().map(|&(which, scalar)| parameter(which, scalar)).collect();
        if let Some(latest) =
            self.schedules.latest.as_ref().filter(|it| it.parameters == parameters && it.target == *target)
        {
            return Ok((latest.executable.clone(), latest.scratch));
        }
        let executable = self.schedule(&parameter, host.items(), target)?;
        let scratch = executable.scratch(&parameter);
        self.schedules.latest =
            Some(Choice { target: target.clone(), parameters, executable: executable.clone(), scratch });
        Ok((executable, scratch))
    }

    fn schedule(
        &mut self,
        parameter: &dyn Fn(Parameter, Scalar) -> Const,
        items: u64,
        target: &Target,
    ) -> Result<Rc<Executable>, Failure> {
        let (candidates, sizes) = (batch::candidates(&self.program), Sizes::new(&self.program.values, parameter));
        let can_batch = items >= BATCHED_ITEMS && self.options.precision == Precision::Double;
        let pays = |it: &batch::Batch| can_batch && sizes.of(it.outer).min(sizes.of(it.inner)) >= BATCHED_EXTENT;
        let has_many_items = items >= MANY_ITEMS && self.program.body.any(|op| matches!(op, Op::Sort { .. }));
        let chosen: Algorithms = (candidates.iter().map(pays).collect(), has_many_items);
        let batches: Vec<_> = candidates.iter().copied().filter(pays).collect();
        if !self.schedules.programs.contains_key(&chosen) {
            let early = |operand| {
                passes::run(
                    batch::stage(&self.program, &batches, operand),
                    passes::EARLY,
                    Context { has_lanes: false, has_many_items },
                )
            };
            let programs = (0..batches.len()).map(Some).chain([None]).map(early).collect::<Result<_, _>>()?;
            self.schedules.programs.insert(chosen.clone(), programs);
        }
        let programs = &self.schedules.programs[&chosen];
        let is_double = self.options.precision == Precision::Double;
        let liberties = schedule::Liberties { may_widen: is_double, may_split: is_double && batches.is_empty() };
        let mappings = programs
            .iter()
            .map(|it| schedule::mapping(it, &Sizes::new(&it.values, parameter), items, target, liberties))
            .collect();
        let seconds = |mappings: &[Mapping]| -> f64 {
            let stages = std::iter::zip(programs, mappings);
            stages
                .map(|(it, &mapping)| schedule::seconds(it, &Sizes::new(&it.values, parameter), mapping, items, target))
                .sum()
        };
        let key: (_, Vec<_>, _) = (chosen, mappings, target.clone());
        let built = self.schedules.executables.keys().filter(|it| it.0 == key.0 && it.2 == key.2);
        let worth_building = WORTH_BUILDING[usize::from(target.is_gpu)];
        let limit = (seconds(&key.1) * 1.2).max(seconds(&key.1) + worth_building);
        let nearest =
            built.map(|it| (seconds(&it.1), it)).filter(|it| it.0 <= limit).min_by(|a, b| a.0.total_cmp(&b.0));
        let key = nearest.map_or_else(|| key.clone(), |it| it.1.clone());
        if let Some(known) = self.schedules.executables.get(&key) {
            return Ok(known.clone());
        }
        let executable = Rc::new(Executable::new(self, &batches, programs, &key.1, target)?);
        self.schedules.executables.insert(key, executable.clone());
        Ok(executable)
    }
}
