//! Chooses algorithms and mappings for a call's sizes, and remembers what earlier calls worked out.

use super::mappings::{Forms, Liberties, Workload, toolkit};
use super::sizes::Sizes;
use crate::diagnostic::Failure;
use crate::ir::{Const, MAX_LENGTH, Op, Precision, ValueId};
use crate::kernel::lower::Mapping;
use crate::passes::Context;
use crate::passes::batch::{self, Batch};
use crate::passes::cut::{self, Cut};
use crate::passes::spread::{self, Spread};
use crate::routines::Toolkit;
use crate::stages::{Executable, Forecast, Profile, SPREAD_LANES, depends_on_order};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::mem::Discriminant;
use std::rc::Rc;

/// A product is batched when the shared matrix has at least this many rows and columns, and there are this many items.
const BATCHED_EXTENT: f64 = 24.0;
const BATCHED_ITEMS: u64 = 2;
/// Smaller matrices are quicker as loops, with items side by side.
const DENSE_EXTENT: f64 = 24.0;
/// Many groups may share algebra with so many cells and terms. One launch takes all the terms of a cell, and each
/// operation adds two builds.
const FEWEST_SPREAD_CELLS: f64 = 16384.0;
const FEWEST_SPREAD_TERMS: f64 = 2e7;
const DEEPEST_SPREAD: f64 = 1e5;
const MOST_SPREADS: usize = 8;
const MANY_ITEMS: u64 = 4096;
/// A schedule that is built already serves on, unless another would save this share of the time, and so many seconds on
/// a CPU, or on a GPU.
const WORTH_BUILDING: (f64, [f64; 2]) = (0.2, [2e-3, 5e-5]);

#[derive(Default)]
pub struct Memo {
    by_algorithms: FxHashMap<Algorithms, Staged>,
    pub latest: Option<Choice>,
}

/// A schedule whose kernels are yet to be made.
struct Draft {
    algorithms: Algorithms,
    cuts: Vec<Cut>,
    mappings: Vec<Mapping>,
    seconds: f64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Algorithms {
    cuts: Vec<(Discriminant<Cut>, ValueId)>,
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
        let spreads = worth_spreading(profile, work);
        let mut best = self.draft(profile, work, &spreads)?;
        // Each stage works out again what it needs, which may cost more than the groups gain.
        if !spreads.is_empty() && work.target.lanes.is_none() {
            let whole = self.draft(profile, work, &[])?;
            if whole.seconds <= best.seconds {
                best = whole;
            }
        }
        let Draft { algorithms, cuts, mappings, .. } = best;
        let staged = self.by_algorithms.get_mut(&algorithms).expect("it was drafted");
        if let Some(built) = staged.about_as_quick(&mappings, work) {
            return Ok(built);
        }
        let programs = std::iter::zip(&staged.stages, &mappings).map(|(stage, &it)| stage.of(it).clone()).collect();
        let executable = Rc::new(Executable::new(profile, &cuts, programs, mappings.clone(), work.target)?);
        staged.built.push((mappings, executable.clone()));
        Ok(executable)
    }

    fn draft(&mut self, profile: &Profile, work: Workload, spreads: &[Spread]) -> Result<Draft, Failure> {
        let (program, is_double) = (&profile.program, profile.options.precision == Precision::Double);
        let sizes = Sizes::new(program, work.parameter);
        let pays = |it: &Batch| {
            is_double && work.items >= BATCHED_ITEMS && sizes.of(it.outer).min(sizes.of(it.inner)) >= BATCHED_EXTENT
        };
        let batches = batch::candidates(program).into_iter().filter(pays).map(Cut::Product);
        let chosen = Vec::from_iter(batches.chain(spreads.iter().cloned().map(Cut::Spread)));
        let cuts = cut::cuts(&program.body, &chosen);
        // One lane to an item is the schedule for many, so a test that asks for it gets their algorithms too.
        let has_many_items = work.items >= MANY_ITEMS || work.target.lanes == Some(1);
        let sorts_many_items = has_many_items && program.body.any(|op| matches!(op, Op::Sort { .. }));
        let is_large = |op: &Op| match op {
            _ if chosen.iter().any(|cut| cut.is_at(op)) => false,
            Op::Contract(it) => {
                let [rows, inner, columns] = [it.rows, it.inner, it.columns].map(|extent| sizes.of(extent));
                rows.min(columns) >= DENSE_EXTENT / 4.0 && rows * inner * columns >= DENSE_EXTENT.powi(3)
            }
            Op::Bulk(it) => it.method.is_algebra() && sizes.of(it.operands[0]) >= DENSE_EXTENT,
            _ => false,
        };
        let toolkit = if is_double { toolkit(program, &cuts, &sizes, work.target) } else { Toolkit::None };
        let has_large_matrices =
            toolkit != Toolkit::None && work.target.lanes.map_or_else(|| program.body.any(is_large), |lanes| lanes > 1);
        let algorithms =
            Algorithms { cuts: cuts.iter().map(Cut::key).collect(), sorts_many_items, has_large_matrices, toolkit };
        let context = Context { has_lanes: true, has_many_items: sorts_many_items, has_large_matrices, toolkit };
        let staged = match self.by_algorithms.entry(algorithms.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let stage = |own| Forms::new(cut::stage(program, &profile.sites, &cuts, own), context);
                let stages = (0..cuts.len()).map(Some).chain([None]).map(stage).collect::<Result<_, _>>()?;
                place.insert(Staged { stages, built: Vec::new() })
            }
        };
        let may_split = is_double && cuts.is_empty() && !work.target.has_company;
        let liberties = Liberties { may_widen: is_double, may_split };
        let mappings: Vec<_> = staged.stages.iter().map(|stage| stage.best_mapping(work, liberties)).collect();
        let of_spread = |it: &Spread| work.seconds_of_spread(it.algebra, &numbers(it, &sizes));
        let seconds = staged.seconds(&mappings, work) + spreads.iter().map(of_spread).sum::<f64>();
        Ok(Draft { algorithms, cuts, mappings, seconds })
    }
}

fn numbers(spread: &Spread, sizes: &Sizes) -> Vec<u64> {
    spread.numbers.iter().map(|&number| sizes.of(number) as u64).collect()
}

/// A test that asks for the lanes of a spread gets them all.
fn worth_spreading(profile: &Profile, Workload { target, parameter, items }: Workload) -> Vec<Spread> {
    let is_forced = target.lanes == Some(SPREAD_LANES) && !target.is_built_in;
    let suits = target.is_gpu && target.lanes.is_none() && target.max_group_size >= SPREAD_LANES;
    if profile.options.precision != Precision::Double
        || target.must_agree
        || target.has_company
        || !(suits || is_forced)
    {
        return Vec::new();
    }
    let sizes = Sizes::new(&profile.program, parameter);
    // Many items fill the device with a group each, if a routine's launch is short enough.
    if !is_forced
        && items >= target.compute_units.into()
        && toolkit(&profile.program, &[], &sizes, target) != Toolkit::None
    {
        return Vec::new();
    }
    let is_large = |it: &Spread| {
        let cells = |extents: &[ValueId]| extents.iter().map(|&extent| sizes.of(extent)).product::<f64>();
        let given: f64 = it.matrices.iter().map(|matrix| cells(&matrix.extents)).sum();
        let (made, depth) = (cells(&it.results[0].1), sizes.of(it.matrices[0].extents[1]));
        let fits =
            made >= 1.0 && depth >= 1.0 && given + 2.0 * made <= f64::from(MAX_LENGTH) && depth <= DEEPEST_SPREAD;
        fits && (is_forced || (made >= FEWEST_SPREAD_CELLS && made * depth >= FEWEST_SPREAD_TERMS))
    };
    spread::candidates(&profile.program).into_iter().filter(is_large).take(MOST_SPREADS).collect()
}

impl Staged {
    fn seconds(&self, mappings: &[Mapping], work: Workload) -> f64 {
        std::iter::zip(&self.stages, mappings).map(|(stage, &mapping)| stage.seconds(mapping, work)).sum()
    }

    fn about_as_quick(&self, best: &[Mapping], work: Workload) -> Option<Rc<Executable>> {
        let seconds = |mappings: &[Mapping]| self.seconds(mappings, work);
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
