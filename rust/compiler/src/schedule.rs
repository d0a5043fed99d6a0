//! Picks how many lanes an item gets, from a rough model of the time that each choice would take.

use crate::ir::formula::Formula;
use crate::ir::*;
use crate::kernel::lower::Mapping;
use crate::launch::Target;
use crate::passes::is_distributable;
use crate::rules::Parameter;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

const GPU_GROUP: u32 = 128;
const LANE_CHOICES: [u32; 4] = [1, 32, 256, 1024];
/// The work-items that one compute unit needs to stay busy.
const BUSY_WORK_ITEMS: f64 = 512.0;
/// What is assumed of a length or a number of turns that only the data can tell.
const UNKNOWN_SIZE: f64 = 64.0;
/// Costs, in instructions.
const STRIDED_READ: f64 = 24.0;
const COMBINING_LANES: f64 = 80.0;

/// Estimates whole numbers for one call.
pub struct Sizes<'a> {
    values: &'a Values,
    parameter: &'a dyn Fn(Parameter, Scalar) -> Const,
    /// The mean length of an item's part of the longest input, which stands in for lengths read from the data.
    typical: f64,
    known: RefCell<FxHashMap<ValueId, f64>>,
}

impl<'a> Sizes<'a> {
    pub fn new(values: &'a Values, parameter: &'a dyn Fn(Parameter, Scalar) -> Const) -> Sizes<'a> {
        let mut sizes = Sizes { values, parameter, typical: UNKNOWN_SIZE, known: RefCell::default() };
        let items = parameter(Parameter::Items, Scalar::Int).as_whole().unwrap_or(1) as f64;
        let lengths = values
            .0
            .iter()
            .filter_map(|data| if let Def::Input { length, .. } = data.def { Some(length) } else { None });
        sizes.typical = lengths.map(|length| sizes.of(length) / items).fold(UNKNOWN_SIZE, f64::max);
        sizes
    }

    /// Exact for a uniform value, and otherwise a likely upper bound.
    pub fn of(&self, value: ValueId) -> f64 {
        if let Some(&known) = self.known.borrow().get(&value) {
            return known;
        }
        let data = &self.values[value];
        let part = |at: usize| crate::arena::deeper(|| self.of(self.values.operands(value)[at]));
        let size = match data.def {
            _ if data.uniform => {
                let exact = Formula::new(self.values, value).evaluate(self.parameter);
                exact
                    .as_whole()
                    .map(|whole| whole as f64)
                    .or(exact.as_double())
                    .filter(|size| size.is_finite())
                    .unwrap_or(0.0)
            }
            Def::Index { count: Some(bound) } | Def::Pinned { at_most: Some(bound) } => self.of(bound),
            Def::Prim(Prim::Add, _) => part(0) + part(1),
            Def::Prim(Prim::Mul | Prim::Area, _) => part(0) * part(1),
            Def::Prim(Prim::Min, _) => part(0).min(part(1)),
            Def::Prim(Prim::Max, _) => part(0).max(part(1)),
            Def::Prim(Prim::Select, _) => part(1).max(part(2)),
            Def::Prim(Prim::Sub | Prim::Clamp | Prim::Convert(_), _) => part(0),
            _ => self.typical,
        };
        let size = size.min(data.range.high as f64);
        self.known.borrow_mut().insert(value, size);
        size
    }

    /// The instructions that one lane runs for a block, where `lanes` are free to share its loops.
    fn time(&self, block: &Block, lanes: u32, all_lanes: u32) -> f64 {
        block.ops.iter().map(|op| crate::arena::deeper(|| self.time_of(op, lanes, all_lanes))).sum::<f64>() + 4.0
    }

    fn time_of(&self, op: &Op, lanes: u32, all_lanes: u32) -> f64 {
        match op {
            Op::Get { index, .. } => {
                // Neighbouring work-items should read neighbouring elements.
                let item_at = self
                    .values
                    .made_by::<3>(Prim::Flat, *index)
                    .and_then(|parts| parts.iter().position(|&it| self.values[it].def == Def::Item));
                if item_at == Some(usize::from(all_lanes == 1)) { STRIDED_READ } else { 4.0 }
            }
            Op::Draw { .. } => 60.0,
            Op::Update { .. } if lanes > 1 => 30.0,
            Op::Sort { length, goal, .. } => {
                let length = self.of(*length).max(2.0);
                let passes = if matches!(goal, SortGoal::Place(_)) && lanes == 1 { 4.0 } else { length.log2() };
                passes * (length / f64::from(lanes) * 30.0 + if lanes > 1 { 300.0 } else { 0.0 })
            }
            Op::If(it) => it.arms.iter().map(|arm| self.time(arm, lanes, all_lanes)).fold(0.0, f64::max),
            Op::Loop(it) => {
                let turns = it.count.map_or(UNKNOWN_SIZE, |count| self.of(count)).max(1.0);
                let gathering = 6.0 * it.outputs.len() as f64 + 4.0 * it.carried.len() as f64;
                if lanes > 1 && is_distributable(self.values, it) {
                    (turns / f64::from(lanes)).ceil() * (self.time(&it.body, 1, all_lanes) + gathering)
                        + COMBINING_LANES * f64::from(lanes.ilog2()) / 5.0
                } else {
                    turns * (self.time(&it.body, lanes, all_lanes) + gathering)
                }
            }
            _ => 2.0,
        }
    }
}

pub fn mapping(program: &Program, sizes: &Sizes, items: u64, target: &Target) -> Mapping {
    let time = |&lanes: &u32| {
        let waves = items as f64 * f64::from(lanes) / (f64::from(target.compute_units) * BUSY_WORK_ITEMS);
        sizes.time(&program.body, lanes, lanes) * waves.max(1.0)
    };
    // Many registers leave no room for the largest groups, so only a short program gets them.
    let mut ops = 0;
    program.body.walk(&mut |_| ops += 1);
    let most = if target.nvidia_capability.is_some() && ops < 200 {
        target.max_group_size
    } else {
        target.max_group_size.min(256)
    };
    let choices = LANE_CHOICES.into_iter().filter(|&lanes| lanes == 1 || (target.is_gpu && lanes <= most));
    let lanes = target.lanes.or(choices.min_by(|a, b| time(a).total_cmp(&time(b)))).unwrap_or(1);
    let group_size = if lanes > 1 || !target.is_gpu { lanes } else { GPU_GROUP.min(target.max_group_size) };
    let has_shuffles = target.nvidia_capability.is_some_and(|capability| capability >= 70) && lanes % 32 == 0;
    Mapping { lanes, group_size, takes_runs: group_size == 1, has_shuffles }
}
