//! Chooses algorithms and mappings for a call's sizes, and remembers what earlier calls worked out.

use super::{Forms, Liberties, Sizes, Workload};
use crate::diagnostic::Failure;
use crate::executable::Executable;
use crate::ir::{Const, Op};
use crate::kernel::lower::Mapping;
use crate::launch::Target;
use crate::passes::batch::{self, Batch};
use crate::plan::{Plan, Precision};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

/// A product is batched when the shared matrix has at least this many rows and columns, and there are this many items.
const BATCHED_EXTENT: f64 = 24.0;
const BATCHED_ITEMS: u64 = 2;
const MANY_ITEMS: u64 = 4096;
/// A schedule that is built already serves on, unless another would save this share of the time, and so many seconds on
/// a CPU, or on a GPU.
const WORTH_BUILDING: (f64, [f64; 2]) = (0.2, [2e-3, 5e-5]);

#[derive(Default)]
pub struct Memo {
    by_algorithms: FxHashMap<Algorithms, Staged>,
    pub latest: Option<Choice>,
}

#[derive(PartialEq, Eq, Hash)]
struct Algorithms {
    batched: Vec<bool>,
    sorts_many_items: bool,
}

struct Staged {
    stages: Vec<Forms>,
    built: Vec<(Target, Vec<Mapping>, Rc<Executable>)>,
}

#[derive(Clone)]
pub struct Choice {
    pub executable: Rc<Executable>,
    pub scratch: [u64; 2],
    target: Target,
    parameters: Rc<[Const]>,
}

impl Memo {
    pub fn choose(&mut self, plan: &Plan, work: Workload) -> Result<Choice, Failure> {
        let parameters: Rc<[_]> = plan.parameters.iter().map(|&(it, scalar)| (work.parameter)(it, scalar)).collect();
        if let Some(latest) = self.latest.as_ref().filter(|it| it.parameters == parameters && it.target == *work.target)
        {
            return Ok(latest.clone());
        }
        let executable = self.executable(plan, work)?;
        let scratch = executable.scratch(work.parameter);
        Ok(self.latest.insert(Choice { executable, scratch, target: work.target.clone(), parameters }).clone())
    }

    fn executable(&mut self, plan: &Plan, work: Workload) -> Result<Rc<Executable>, Failure> {
        let (program, is_double) = (&plan.program, plan.options.precision == Precision::Double);
        let (candidates, sizes) = (batch::candidates(program), Sizes::new(&program.values, work.parameter));
        let pays = |it: &Batch| {
            is_double && work.items >= BATCHED_ITEMS && sizes.of(it.outer).min(sizes.of(it.inner)) >= BATCHED_EXTENT
        };
        let batches: Vec<_> = candidates.iter().copied().filter(pays).collect();
        // One lane to an item is the schedule for many, so a test that asks for it gets their algorithms too.
        let has_many_items = work.items >= MANY_ITEMS || work.target.lanes == Some(1);
        let sorts_many_items = has_many_items && program.body.any(|op| matches!(op, Op::Sort { .. }));
        let algorithms = Algorithms { batched: candidates.iter().map(pays).collect(), sorts_many_items };
        let staged = match self.by_algorithms.entry(algorithms) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let stage = |operand| Forms::new(batch::stage(program, &batches, operand), sorts_many_items);
                let stages = (0..batches.len()).map(Some).chain([None]).map(stage).collect::<Result<_, _>>()?;
                place.insert(Staged { stages, built: Vec::new() })
            }
        };
        let liberties = Liberties { may_widen: is_double, may_split: is_double && batches.is_empty() };
        let mappings: Vec<_> = staged.stages.iter().map(|stage| stage.best_mapping(work, liberties)).collect();
        if let Some(built) = staged.about_as_quick(&mappings, work) {
            return Ok(built);
        }
        let programs = std::iter::zip(&staged.stages, &mappings).map(|(stage, &it)| stage.of(it).clone()).collect();
        let executable = Rc::new(Executable::new(plan, &batches, programs, mappings.clone(), work.target)?);
        staged.built.push((work.target.clone(), mappings, executable.clone()));
        Ok(executable)
    }
}

impl Staged {
    fn about_as_quick(&self, best: &[Mapping], work: Workload) -> Option<Rc<Executable>> {
        let seconds = |mappings: &[Mapping]| -> f64 {
            std::iter::zip(&self.stages, mappings).map(|(stage, &mapping)| stage.seconds(mapping, work)).sum()
        };
        let (least, (share, by_device)) = (seconds(best), WORTH_BUILDING);
        let limit = least + (least * share).max(by_device[usize::from(work.target.is_gpu)]);
        let timed = self.built.iter().filter(|it| it.0 == *work.target).map(|it| (seconds(&it.1), &it.2));
        timed.filter(|it| it.0 <= limit).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1.clone())
    }
}
