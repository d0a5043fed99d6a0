//! Picks how items are spread over a device, from a rough model of the time that each choice would take.

mod cost;
mod memo;
mod sizes;

pub use memo::Memo;
pub use sizes::Sizes;

use crate::diagnostic::Failure;
use crate::ir::{Const, Program, Scalar};
use crate::kernel::lower::Mapping;
use crate::kernel::widen::EIGHT;
use crate::launch::Target;
use crate::passes::{self, Context, split::long_loops};
use crate::rules::Parameter;

const GPU_GROUP: u32 = 128;
const GPU_LANES: [u32; 3] = [32, 256, 1024];
/// Many registers leave no room for the largest groups, so only a program of fewer operations gets them.
const SHORT_PROGRAM: usize = 200;
/// A driver takes long over vectors, so only a program of fewer operations gets them.
const WIDENED_PROGRAM: usize = 500;
/// Vectors must save this share of the time, and so many seconds.
const WORTH_WIDENING: (f64, f64) = (0.2, 2e-5);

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
struct Liberties {
    may_widen: bool,
    may_split: bool,
}

/// A stage's program after all the passes.
struct Forms {
    for_one_lane: Program,
    for_lanes: Program,
}

/// The mappings that the device can run, the plainest first.
fn candidates(program: &Program, target: &Target, may_widen: bool) -> Vec<Mapping> {
    let mut ops = 0;
    program.body.walk(&mut |_| ops += 1);
    // Only a CPU has routines for several streams at once.
    let may_widen = may_widen && !(target.is_gpu && program.values.0.iter().any(|it| it.ty.scalar() == Scalar::Stream));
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
        has_shuffles: target.nvidia_capability.is_some_and(|capability| capability >= 70) && lanes.is_multiple_of(32),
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
        Some(lanes) => vec![mapping(lanes, if lanes == width && !target.is_gpu { width } else { 1 })],
        None => {
            let most = target.max_group_size.min(if is_nvidia && ops < SHORT_PROGRAM { u32::MAX } else { 256 });
            let shared = GPU_LANES.into_iter().filter(|&lanes| target.is_gpu && lanes <= most).map(|it| mapping(it, 1));
            let widened = [Some(mapping(1, width)), (!target.is_gpu).then(|| mapping(width, width))];
            let widened = widened.into_iter().flatten().filter(|it| it.width > 1 && ops < WIDENED_PROGRAM);
            [mapping(1, 1)].into_iter().chain(shared).chain(widened).collect()
        }
    }
}

impl Forms {
    fn new(program: Program, has_many_items: bool) -> Result<Forms, Failure> {
        let early = passes::run(program, passes::EARLY, Context { has_lanes: false, has_many_items })?;
        let late = |has_lanes| passes::run(early.clone(), passes::LATE, Context { has_lanes, has_many_items });
        Ok(Forms { for_one_lane: late(false)?, for_lanes: late(true)? })
    }

    fn of(&self, mapping: Mapping) -> &Program {
        if mapping.lanes > 1 { &self.for_lanes } else { &self.for_one_lane }
    }

    fn best_mapping(&self, work: Workload, liberties: Liberties) -> Mapping {
        let mut candidates = candidates(&self.for_lanes, work.target, liberties.may_widen);
        let parts = (PARTS_PER_UNIT * u64::from(work.target.compute_units) / work.items).next_power_of_two() as u32;
        if liberties.may_split && work.target.lanes.is_none() && parts > 2 && !long_loops(&self.for_lanes).is_empty() {
            candidates
                .extend(candidates.clone().into_iter().filter(|it| it.lanes > 1).map(|it| Mapping { parts, ..it }));
        }
        let timed = candidates.into_iter().map(|mapping| {
            let (share, least) = if mapping.width > 1 { WORTH_WIDENING } else { (0.0, 0.0) };
            (mapping, self.seconds(mapping, work) / (1.0 - share) + least)
        });
        timed.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is always one").0
    }

    fn seconds(&self, mapping: Mapping, Workload { parameter, items, target }: Workload) -> f64 {
        // The work-items that keep one compute unit busy, and how many instructions each then runs in a second.
        let (busy, rate) = if target.is_gpu { (512.0, 2.5e8) } else { (1.0, 4e9) };
        let work_items = (items as f64 * f64::from(mapping.lanes * mapping.parts) / f64::from(mapping.width)).ceil();
        let waves = work_items / (f64::from(target.compute_units) * busy);
        let waves = if target.is_gpu { waves.max(1.0) } else { waves.ceil() };
        let program = self.of(mapping);
        let stages = if mapping.parts > 1 { long_loops(program).len() as f64 } else { 0.0 };
        let instructions = cost::instructions(program, &Sizes::new(&program.values, parameter), mapping);
        instructions * waves / rate + stages * STAGE_SECONDS[usize::from(target.is_gpu)]
    }
}
