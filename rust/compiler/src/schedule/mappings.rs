//! The mappings that a device can run, and the time that each would take.

use super::cost;
use super::sizes::Sizes;
use crate::diagnostic::Failure;
use crate::ir::{Bulk, Const, Loop, Op, Program, Scalar, ValueId};
use crate::kernel::lower::{Mapping, TURNS_AT_ONCE, waiting_loops};
use crate::kernel::widen::EIGHT;
use crate::launch::Target;
use crate::parameter::Parameter;
use crate::passes::{self, Context, cut::Cut, split::long_loops, spread::Algebra};
use crate::routines::Toolkit;
use crate::stages::{Round, SPREAD_LANES, rounds};

const GPU_GROUP: u32 = 128;
const GPU_LANES: [u32; 4] = [32, 128, 256, 1024];
const MOST_WITH_ROUTINES: u32 = 256;
/// On a GPU with few ways for doubles, and on one with many.
const MOST_TERMS_IN_ROUTINE: [f64; 2] = [5e7, 1.5e9];
const CACHE_BYTES_PER_UNIT: f64 = 5e5;
/// Many registers leave no room for the largest groups, so only a program of fewer operations gets them.
const SHORT_PROGRAM: usize = 200;
/// Vectors take long to compile, so only a program of fewer operations gets them, or of more if registers hold them whole.
const WIDENED_PROGRAM: usize = 500;
/// With more branches and loops under masks, a driver may build for minutes.
const WIDENED_BRANCHES: usize = 64;
/// Vectors must save this share of the time, and so many seconds.
const WORTH_WIDENING: (f64, f64) = (0.2, 2e-5);
/// A loop that stores nothing is most often one lane's own, so it counts as shared by few.
const LANES_OF_REDUCTION: u32 = 4;
/// For a driver, and for the built-in engine.
const LONGEST_FUNCTION: [usize; 2] = [4000, 1000];

/// The groups that each compute unit gets when items are split, and the seconds that another stage costs.
const PARTS_PER_UNIT: u64 = 4;
const STAGE_SECONDS: [f64; 2] = [1e-4, 1e-5];

/// One call, on one device.
#[derive(Clone, Copy)]
pub struct Workload<'a> {
    pub parameter: &'a dyn Fn(Parameter, Scalar) -> Const,
    pub items: u64,
    pub target: &'a Target,
}

#[derive(Clone, Copy)]
pub struct Liberties {
    pub may_widen: bool,
    pub may_split: bool,
}

/// A stage's program after all the passes.
pub struct Forms {
    for_one_lane: Program,
    for_lanes: Program,
    toolkit: Toolkit,
}

/// A kernel cannot pause within a routine, so a GPU gets none if one might outlast a launch.
pub fn toolkit(program: &Program, cuts: &[Cut], sizes: &Sizes, target: &Target) -> Toolkit {
    let product = |extents: &[ValueId]| extents.iter().map(|&extent| sizes.of(extent)).product::<f64>();
    let terms = |op: &Op| match op {
        _ if cuts.iter().any(|cut| matches!(cut, Cut::Spread(_)) && cut.is_at(op)) => 0.0,
        Op::Contract(it) => product(&[it.rows, it.inner, it.columns]),
        Op::Bulk(it) if it.method.is_algebra() => product(&it.method.extents(&it.operands)) * sizes.of(it.operands[0]),
        Op::Bulk(Bulk { operands, .. }) => 100.0 * sizes.of(operands[0]),
        &Op::Sort { length, .. } => 200.0 * sizes.of(length),
        Op::Loop(it) if it.outputs.iter().any(|output| !output.gather.is_reduction()) => 10.0 * sizes.of(it.turns()),
        _ => 0.0,
    };
    let suits_groups = target.lanes.is_none_or(|lanes| lanes.is_multiple_of(32) && lanes <= MOST_WITH_ROUTINES)
        && !program.body.any(|op| terms(op) > MOST_TERMS_IN_ROUTINE[usize::from(target.has_quick_doubles())]);
    match target {
        Target { is_built_in: true, .. } => Toolkit::Cpu,
        Target { is_gpu: true, .. } if suits_groups => Toolkit::Group,
        _ => Toolkit::None,
    }
}

/// The mappings that the device can run, the plainest first.
fn candidates(program: &Program, target: &Target, toolkit: Toolkit, may_widen: bool) -> Vec<Mapping> {
    let (ops, mut branches) = (program.body.size(), 0);
    program.body.walk(&mut |op| branches += usize::from(matches!(op, Op::If(_) | Op::Loop(_))));
    // Only a CPU has routines for several streams at once.
    let may_widen = may_widen && !(target.is_gpu && program.values.0.iter().any(|it| it.ty.scalar() == Scalar::Stream));
    let may_widen = may_widen && !program.body.seeds_twister();
    let is_nvidia = target.nvidia_capability.is_some();
    let mapping = |lanes: u32, width: u32| Mapping {
        lanes,
        width,
        group_size: match lanes {
            1 if target.is_gpu => GPU_GROUP.min(target.max_group_size),
            1 => width,
            _ => lanes,
        },
        parts: 1,
        is_for_gpu: target.is_gpu,
        is_built_in: target.is_built_in,
        has_shuffles: target.nvidia_capability.is_some_and(|capability| capability >= 70) && lanes.is_multiple_of(32),
        toolkit: if target.is_gpu && !(32..=MOST_WITH_ROUTINES).contains(&lanes) { Toolkit::None } else { toolkit },
        inward: 0,
        overlapped: 0,
        longest_function: LONGEST_FUNCTION[usize::from(target.is_built_in)],
    };
    let width = if !may_widen {
        1
    } else if !target.is_gpu {
        EIGHT
    } else {
        1 + u32::from(is_nvidia)
    };
    match target.lanes {
        Some(1) => vec![mapping(1, width)],
        // The lanes of the built-in engine are those of a vector, or none.
        Some(_) if target.is_built_in => vec![mapping(width, width)],
        Some(lanes) => vec![mapping(lanes, if lanes == width && !target.is_gpu { width } else { 1 })],
        None => {
            let most = target.max_group_size.min(if is_nvidia && ops < SHORT_PROGRAM { u32::MAX } else { 256 });
            let shared = GPU_LANES.into_iter().filter(|&lanes| target.is_gpu && lanes <= most).map(|it| mapping(it, 1));
            let most_widened = WIDENED_PROGRAM * if target.is_built_in { target.vector_width as usize / 2 } else { 1 };
            let widened = [Some(mapping(1, width)), (!target.is_gpu).then(|| mapping(width, width))];
            let is_short = ops < most_widened && (target.is_built_in || branches < WIDENED_BRANCHES);
            let widened = widened.into_iter().flatten().filter(|it| it.width > 1 && is_short);
            [mapping(1, 1)].into_iter().chain(shared).chain(widened).collect()
        }
    }
}

impl Forms {
    pub fn new(program: Program, context: Context) -> Result<Forms, Failure> {
        crate::ir::verify::check(&program, "cut")?;
        let early = passes::run(program, passes::EARLY, context)?;
        let late = |has_lanes| passes::run(early.clone(), passes::LATE, Context { has_lanes, ..context });
        Ok(Forms { for_one_lane: late(false)?, for_lanes: late(true)?, toolkit: context.toolkit })
    }

    pub fn of(&self, mapping: Mapping) -> &Program {
        if mapping.lanes > 1 { &self.for_lanes } else { &self.for_one_lane }
    }

    pub fn best_mapping(&self, work: Workload, liberties: Liberties) -> Mapping {
        let mut candidates = candidates(&self.for_lanes, work.target, self.toolkit, liberties.may_widen);
        // Routines need an item's arrays in one piece.
        let has_routines = |it: &Mapping| self.of(*it).body.any(|op| matches!(op, Op::Contract(_) | Op::Bulk(_)));
        candidates.retain(|it| (it.group_size == it.lanes && it.toolkit != Toolkit::None) || !has_routines(it));
        let parts = (PARTS_PER_UNIT * u64::from(work.target.compute_units) / work.items).next_power_of_two() as u32;
        if liberties.may_split && work.target.lanes.is_none() && parts > 2 && !long_loops(&self.for_lanes).is_empty() {
            candidates
                .extend(candidates.clone().into_iter().filter(|it| it.lanes > 1).map(|it| Mapping { parts, ..it }));
        }
        let sizes = Sizes::new(&self.for_lanes, work.parameter);
        let timed = candidates.into_iter().map(|mut mapping| {
            if mapping.lanes > 1 && mapping.parts == 1 {
                mapping.inward = cost::best_inward(&self.for_lanes, &sizes, mapping);
            }
            let (share, least) = if mapping.width > 1 { WORTH_WIDENING } else { (0.0, 0.0) };
            (mapping, self.seconds(mapping, work) / (1.0 - share) + least)
        });
        let best = timed.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is always one").0;
        Mapping { overlapped: self.worth_overlapping(best, &sizes), ..best }
    }

    /// With a lane to an item, a GPU has enough items at hand to hide their waits.
    fn worth_overlapping(&self, mapping: Mapping, sizes: &Sizes) -> u64 {
        if !mapping.is_for_gpu || mapping.lanes == 1 {
            return 0;
        }
        let by_columns = mapping.loop_forms(&self.for_lanes).by_columns;
        let is_long = |it: &Loop| {
            let takers =
                if it.outputs.iter().all(|it| it.gather.is_reduction()) { LANES_OF_REDUCTION } else { mapping.lanes };
            let turns = by_columns.get(&it.index).map_or(it.turns(), |grid| grid.rows);
            sizes.of(turns) >= f64::from(takers) * f64::from(TURNS_AT_ONCE)
        };
        (0..).zip(waiting_loops(&self.for_lanes)).map(|(bit, it)| u64::from(is_long(it)) << bit).sum()
    }

    pub fn seconds(&self, mapping: Mapping, work: Workload) -> f64 {
        let program = self.of(mapping);
        let stages = if mapping.parts > 1 { long_loops(program).len() as f64 } else { 0.0 };
        let sizes = Sizes::new(program, work.parameter);
        let instructions = cost::instructions(program, &sizes, mapping);
        let waiting = if work.target.is_gpu { work.waiting(mapping, program, &sizes) } else { 1.0 };
        work.seconds(mapping, instructions) * waiting + stages * STAGE_SECONDS[usize::from(work.target.is_gpu)]
    }
}

impl Workload<'_> {
    /// For a kernel in which a work-item runs so many instructions for each item.
    pub fn seconds(self, mapping: Mapping, instructions: f64) -> f64 {
        self.seconds_on(f64::from(mapping.lanes * mapping.parts) / f64::from(mapping.width), instructions)
    }

    pub fn seconds_of_spread(self, algebra: Algebra, numbers: &[u64]) -> f64 {
        let of_round = |it: Round| self.seconds_on((it.groups * u64::from(SPREAD_LANES)) as f64, it.instructions);
        rounds(algebra, numbers).into_iter().map(|it| of_round(it) + STAGE_SECONDS[1]).sum()
    }

    fn seconds_on(self, work_items_each: f64, instructions: f64) -> f64 {
        // The work-items that keep one compute unit busy, and how many instructions each then runs in a second.
        let (busy, rate) = if self.target.is_gpu { (512.0, 2.5e8) } else { (1.0, 4e9) };
        let work_items = (self.items as f64 * work_items_each).ceil();
        let waves = work_items / (f64::from(self.target.compute_units) * busy);
        instructions * if self.target.is_gpu { waves.max(1.0) } else { waves.ceil() } / rate
    }

    /// What a GPU loses when the arrays of the items that run at once overflow its cache, and more so with too few lanes
    /// to hide the wait.
    fn waiting(self, mapping: Mapping, program: &Program, sizes: &Sizes) -> f64 {
        // The registers of a product's routine leave room for few lanes.
        let room = if program.body.any(|op| matches!(op, Op::Contract(_))) { 256.0 } else { 1024.0 };
        let lanes_per_unit = self.items as f64 * f64::from(mapping.lanes) / f64::from(self.target.compute_units);
        let at_once = lanes_per_unit.min(room) / f64::from(mapping.lanes);
        let overflow = (at_once * cost::footprint(program, sizes) / CACHE_BYTES_PER_UNIT).clamp(1.0, 2.0);
        overflow * (room / lanes_per_unit).clamp(1.0, overflow)
    }

    /// For a product with so many terms for each item.
    pub fn seconds_of_products(self, terms: f64) -> f64 {
        let rate = if self.target.is_gpu { 6e10 } else { 4e9 * f64::from(self.target.vector_width) };
        terms * self.items as f64 / (rate * f64::from(self.target.compute_units))
    }
}
