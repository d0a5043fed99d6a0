//! Chooses algorithms and mappings for a call's sizes, and remembers what earlier calls worked out.

use super::mappings::{Forms, Liberties, Workload, toolkit};
use super::sizes::Sizes;
use crate::diagnostic::Failure;
use crate::ir::{Const, Op, Precision};
use crate::kernel::lower::Mapping;
use crate::passes::batch::{self, Batch};
use crate::passes::{Context, cut};
use crate::routines::Toolkit;
use crate::stages::{Executable, Forecast, Profile, depends_on_order};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

/// A product is batched when the shared matrix has at least this many rows and columns, and there are this many items.
const BATCHED_EXTENT: f64 = 24.0;
const BATCHED_ITEMS: u64 = 2;
/// Smaller matrices are quicker as loops, with items side by side.
const DENSE_EXTENT: f64 = 24.0;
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
    has_large_matrices: bool,
    toolkit: Toolkit,
}

struct Staged {
    stages: Vec<Forms>,
    built: Vec<(Vec<Mapping>, Rc<Executable>)>,
}

#[derive(Clone)]
pub struct Choice {
    pub executable: Rc<Executable>,
    pub forecast: Forecast,
    parameters: Rc<[Const]>,
}

impl Memo {
    pub fn choose(&mut self, profile: &Profile, work: Workload) -> Result<Choice, Failure> {
        let parameters: Rc<[_]> = profile.parameters.iter().map(|&(it, scalar)| (work.parameter)(it, scalar)).collect();
        if let Some(latest) =
            self.latest.as_ref().filter(|it| it.parameters == parameters && it.executable.target == *work.target)
        {
            return Ok(latest.clone());
        }
        let executable = self.executable(profile, work)?;
        let forecast = executable.forecast(work);
        Ok(self.latest.insert(Choice { executable, forecast, parameters }).clone())
    }

    fn executable(&mut self, profile: &Profile, work: Workload) -> Result<Rc<Executable>, Failure> {
        let (program, is_double) = (&profile.program, profile.options.precision == Precision::Double);
        let (candidates, sizes) = (batch::candidates(program), Sizes::new(program, work.parameter));
        let pays = |it: &Batch| {
            is_double && work.items >= BATCHED_ITEMS && sizes.of(it.outer).min(sizes.of(it.inner)) >= BATCHED_EXTENT
        };
        let batches: Vec<_> = candidates.iter().copied().filter(pays).collect();
        let cuts = cut::cuts(&program.body, &batches);
        // One lane to an item is the schedule for many, so a test that asks for it gets their algorithms too.
        let has_many_items = work.items >= MANY_ITEMS || work.target.lanes == Some(1);
        let sorts_many_items = has_many_items && program.body.any(|op| matches!(op, Op::Sort { .. }));
        let is_large = |op: &Op| match op {
            Op::Contract(it) if batches.iter().all(|batch| batch.result != it.result) => {
                let [rows, inner, columns] = [it.rows, it.inner, it.columns].map(|extent| sizes.of(extent));
                rows.min(columns) >= DENSE_EXTENT / 4.0 && rows * inner * columns >= DENSE_EXTENT.powi(3)
            }
            Op::Bulk(it) => it.method.is_algebra() && sizes.of(it.operands[0]) >= DENSE_EXTENT,
            _ => false,
        };
        let toolkit = if is_double { toolkit(program, &sizes, work.target) } else { Toolkit::None };
        let has_large_matrices =
            toolkit != Toolkit::None && work.target.lanes.map_or_else(|| program.body.any(is_large), |lanes| lanes > 1);
        let batched = candidates.iter().map(pays).collect();
        let algorithms = Algorithms { batched, sorts_many_items, has_large_matrices, toolkit };
        let context = Context { has_lanes: true, has_many_items: sorts_many_items, has_large_matrices, toolkit };
        let staged = match self.by_algorithms.entry(algorithms) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let stage = |own| Forms::new(cut::stage(program, &profile.sites, &cuts, own), context);
                let stages = (0..cuts.len()).map(Some).chain([None]).map(stage).collect::<Result<_, _>>()?;
                place.insert(Staged { stages, built: Vec::new() })
            }
        };
        let liberties = Liberties { may_widen: is_double, may_split: is_double && cuts.is_empty() };
        let mappings: Vec<_> = staged.stages.iter().map(|stage| stage.best_mapping(work, liberties)).collect();
        if let Some(built) = staged.about_as_quick(&mappings, work) {
            return Ok(built);
        }
        let programs = std::iter::zip(&staged.stages, &mappings).map(|(stage, &it)| stage.of(it).clone()).collect();
        let executable = Rc::new(Executable::new(profile, &cuts, programs, mappings.clone(), work.target)?);
        staged.built.push((mappings, executable.clone()));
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
        // What was built before must not show in the last bits.
        let rounds_alike = |(stage, (a, b)): (&Forms, (&Mapping, &Mapping))| {
            (a.lanes, a.parts, a.inward) == (b.lanes, b.parts, b.inward)
                || ![a, b].iter().any(|&&it| depends_on_order(stage.of(it)))
        };
        let serves = |it: &&(Vec<Mapping>, Rc<Executable>)| {
            it.1.target == *work.target && self.stages.iter().zip(it.0.iter().zip(best)).all(rounds_alike)
        };
        let timed = self.built.iter().filter(serves).map(|it| (seconds(&it.0), &it.1));
        timed.filter(|it| it.0 <= limit).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1.clone())
    }
}
