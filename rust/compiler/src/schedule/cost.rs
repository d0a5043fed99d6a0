//! Counts the instructions that one work-item runs for its items.

use super::sizes::{Sizes, UNKNOWN_SIZE};
use crate::arena::Table;
use crate::ir::bounds::is_one_to_one;
use crate::ir::*;
use crate::kernel::lower::{LoopForms, Mapping, placement};
use crate::kernel::widen::{EIGHT, routine_for_eight};
use crate::passes::{Nest, is_distributable, is_screen, nests, split::long_loops};
use rustc_hash::FxHashMap;

const COMBINING_LANES: f64 = 80.0;
/// A lane goes through its run of turns twice, far from its neighbours'.
const RUNS: f64 = 4.0;
const NEXT_COLUMN: f64 = 10.0;
const DRAW: f64 = 60.0;
const SORTING: f64 = 60.0;
/// The rounds of attempts until all the lanes of a vector have a place.
const REJECTIONS: f64 = 2.5;
const WORTH_GOING_INWARD: f64 = 0.8;
/// The turns of a loop with no bound, where each has loops of its own. Such loops mostly converge.
const ROUNDS: f64 = 8.0;
/// An instruction on a CPU's vector, and what it adds to do something in each of its lanes.
const VECTOR: f64 = 1.5;
const IN_EACH_LANE: f64 = 1.3;

/// What differs between neighbours, be they work-items or the lanes of a vector.
#[derive(Clone, Copy, PartialEq)]
enum Varying {
    Nothing,
    Item,
    Turn(ValueId),
}

/// How neighbours' indices lie.
#[derive(Clone, Copy, PartialEq)]
enum Spread {
    Same,
    Run,
    Scattered,
}

struct Counter<'a> {
    values: &'a Values,
    sizes: &'a Sizes<'a>,
    mapping: Mapping,
    arithmetic: Table<Scope, Vec<(ValueId, Prim)>>,
    /// The index of each loop that parts can share.
    split: Vec<ValueId>,
    /// The body of each loop in which a rejected draw takes a turn of its own.
    retrying: Vec<Scope>,
    forms: LoopForms,
    functions: FxHashMap<ValueId, &'a Function>,
    /// Whether to guess at the turns of a loop that watches its own time.
    guesses_turns: bool,
}

pub fn instructions(program: &Program, sizes: &Sizes, mapping: Mapping) -> f64 {
    Counter::new(program, sizes, mapping).all(program)
}

/// Guesses at loops within one another multiply, and so can be wrong by thousands of times. This makes none that it can
/// do without.
pub fn foreseen_instructions(program: &Program, sizes: &Sizes, mapping: Mapping) -> f64 {
    Counter { guesses_turns: false, ..Counter::new(program, sizes, mapping) }.all(program)
}

/// The bytes of the longest array that an item stores.
pub fn footprint(program: &Program, sizes: &Sizes) -> f64 {
    let mut most = 0f64;
    program.body.walk(&mut |op| match op {
        Op::Loop(it) if it.outputs.iter().any(|output| output.gather == Gather::Collect) => {
            most = most.max(8.0 * sizes.of(it.turns()))
        }
        _ => {}
    });
    most
}

/// The best `Mapping::inward`.
pub fn best_inward(program: &Program, sizes: &Sizes, mapping: Mapping) -> u64 {
    let nests = nests(program);
    if nests.is_empty() {
        return 0;
    }
    let (mut counter, mut inward) = (Counter::new(program, sizes, mapping), 0);
    for (bit, nest) in nests.into_iter().enumerate().rev() {
        let (Nest::Written(it) | Nest::Cells(it, _)) = nest;
        let (outer, earlier) = (counter.repetition(it, Varying::Nothing, mapping.lanes), counter.forms.clone());
        counter.forms.go_inward(nest);
        if counter.repetition(it, Varying::Nothing, mapping.lanes) < WORTH_GOING_INWARD * outer {
            inward |= 1 << bit;
        } else {
            counter.forms = earlier;
        }
    }
    inward
}

impl<'a> Counter<'a> {
    fn new(program: &'a Program, sizes: &'a Sizes<'a>, mapping: Mapping) -> Counter<'a> {
        let (values, mut arithmetic) = (&program.values, Table::<_, Vec<_>>::default());
        for (value, scope) in placement::place(program) {
            // Arithmetic on indices mostly folds away.
            match values[value].def {
                Def::Prim(Prim::Flat, _) => {}
                Def::Prim(prim, _) => arithmetic.entry(scope).or_default().push((value, prim)),
                _ => {}
            }
        }
        let (split, forms) = (long_loops(program).iter().map(|it| it.index).collect(), mapping.loop_forms(program));
        let mut retrying = Vec::new();
        program.body.walk(&mut |op| match op {
            Op::Loop(it) if mapping.has_cheap_retry(values, it) => retrying.push(it.body.scope),
            _ => {}
        });
        let functions = program.functions();
        Counter { values, sizes, mapping, arithmetic, split, retrying, forms, functions, guesses_turns: true }
    }

    fn all(&self, program: &Program) -> f64 {
        self.block(&program.body, if self.mapping.lanes == 1 { Varying::Item } else { Varying::Nothing })
    }

    /// What widening does to the cost of an instruction.
    fn factor(&self, varying: Varying, has_vector_form: bool) -> f64 {
        match self.mapping.width {
            _ if varying == Varying::Nothing => 1.0,
            1 => 1.0,
            EIGHT if has_vector_form => VECTOR,
            width if has_vector_form => width.into(),
            width => f64::from(width) * IN_EACH_LANE,
        }
    }

    fn block(&self, block: &Block, varying: Varying) -> f64 {
        let prim = |&(value, prim): &(ValueId, Prim)| {
            if self.place_in_grid(value).is_some() {
                return 0.0;
            }
            let has_vector_form = match prim {
                Prim::Routine(routine) => self.mapping.width == EIGHT && routine_for_eight(routine).is_some(),
                other => !matches!(other, Prim::Exponent | Prim::Scale),
            };
            prim.cost() as f64 * self.factor(varying, has_vector_form)
        };
        let arithmetic: f64 = self.arithmetic.get(&block.scope).into_iter().flatten().map(prim).sum();
        arithmetic + block.ops.iter().map(|op| self.op(op, varying)).sum::<f64>() + 1.0
    }

    /// How the row or the column lies, of a loop that goes by columns.
    fn place_in_grid(&self, value: ValueId) -> Option<Spread> {
        let grid = self.forms.by_columns.get(self.values.operands(value).first()?)?;
        (value == grid.row).then_some(Spread::Run).or((value == grid.column).then_some(Spread::Same))
    }

    fn spread(&self, index: ValueId, varying: Varying, reach: u32) -> Spread {
        let data = &self.values[index];
        if matches!(varying, Varying::Turn(turn) if index > turn && !data.uniform)
            && let Some(spread) = self.place_in_grid(index)
        {
            return spread;
        }
        match (&data.def, varying) {
            _ if data.uniform || varying == Varying::Nothing => Spread::Same,
            (Def::Item, Varying::Item) => Spread::Run,
            (_, Varying::Turn(turn)) if index <= turn => [Spread::Same, Spread::Run][usize::from(index == turn)],
            (Def::Index { .. } | Def::Item, _) => Spread::Same,
            (Def::Prim(prim, operands), _) if reach > 0 => {
                let spreads = operands.iter().map(|&operand| self.spread(operand, varying, reach - 1));
                match (prim, &spreads.enumerate().filter(|it| it.1 != Spread::Same).collect::<Vec<_>>()[..]) {
                    (_, []) => Spread::Same,
                    (Prim::Add, &[(_, only)]) | (Prim::Sub | Prim::Flat, &[(0, only)]) => only,
                    _ => Spread::Scattered,
                }
            }
            _ => Spread::Scattered,
        }
    }

    fn access(&self, array: ValueId, index: ValueId, varying: Varying) -> f64 {
        let is_own = varying == Varying::Item && !matches!(self.values[array].def, Def::Input { .. });
        let (width, spread) = (f64::from(self.mapping.width), self.spread(index, varying, 4));
        match (spread, self.mapping.is_for_gpu) {
            (Spread::Same, true) if !is_own => 4.0,
            (Spread::Same | Spread::Run, true) => 4.0 * width * if is_own { width } else { 1.0 },
            // A table that all items share stays in the cache, but their own slices do not.
            (Spread::Scattered, true) if self.values.made_by::<3>(Prim::Flat, index).is_some() => 32.0 * width,
            (Spread::Scattered, true) => 8.0 * width,
            (Spread::Scattered, false) if width > 1.0 => 3.0 * width,
            (_, false) => 2.0,
        }
    }

    fn op(&self, op: &Op, varying: Varying) -> f64 {
        let lanes = if varying == Varying::Nothing { self.mapping.lanes } else { 1 };
        let has_barriers = lanes > self.mapping.width;
        match op {
            &Op::Get { array, index, .. } => self.access(array, index, varying),
            Op::Update { .. } if has_barriers => 30.0,
            &Op::Update { array, index, .. } => self.access(array, index, varying),
            &Op::Draw { routine, result, .. } => {
                let waits = routine.result() == Scalar::Int
                    && varying != Varying::Nothing
                    && self.mapping.group_size > 1
                    && !(self.mapping.is_for_gpu && self.retrying.contains(&self.values[result].scope));
                let has_vector_form = self.mapping.width == EIGHT && routine_for_eight(routine).is_some();
                DRAW * self.factor(varying, has_vector_form) * if waits { REJECTIONS } else { 1.0 }
            }
            Op::Contract(it) => {
                let terms: f64 = [it.rows, it.inner, it.columns].map(|it| self.sizes.of(it)).iter().product();
                terms / if self.mapping.is_for_gpu { 2.0 * f64::from(lanes) } else { 4.0 }
            }
            Op::Bulk(it) => self.bulk(it),
            &Op::Sort { length, .. } if self.mapping.is_built_in => {
                self.sizes.of(length) * SORTING * self.factor(varying, false)
            }
            &Op::Sort { length, .. } => {
                let (length, one_lane) = (self.sizes.of(length).max(2.0), self.factor(Varying::Item, false));
                let share = (length / f64::from(lanes)).ceil();
                length.log2() * (share * 30.0 * one_lane + if lanes > 1 { 300.0 } else { 0.0 })
            }
            Op::If(it) => {
                if let Some(taken) = self.sizes.arm_of(it.condition) {
                    return self.block(&it.arms[taken], varying);
                }
                let [first, second] = it.arms.each_ref().map(|arm| self.block(arm, varying));
                match it.rare_arm(self.values) {
                    _ if is_screen(self.values, it.condition) => first,
                    Some(0) => second + self.factor(varying, true),
                    Some(_) => first,
                    None => first.max(second) + self.factor(varying, true),
                }
            }
            Op::Call(it) => self.block(&self.functions[&it.function].body, varying),
            Op::Loop(it) => self.repetition(it, varying, lanes),
            _ => self.factor(varying, true),
        }
    }

    /// Its routine.
    fn bulk(&self, Bulk { method, operands, .. }: &Bulk) -> f64 {
        let (count, lanes) = (self.sizes.of(operands[0]), f64::from(self.mapping.lanes));
        let cells: f64 = method.extents(operands).into_iter().map(|extent| self.sizes.of(extent)).product();
        let shrinks = *method == Method::Places && self.values.constant(operands[3]) == Some(Const::Bool(true));
        match (method, self.mapping.is_for_gpu) {
            (Method::Pool, _) => 15.0 * cells + 4.0 * count / lanes,
            (Method::Kept, false) => 4.0 * count,
            (Method::Kept, true) => 30.0 * count / lanes + COMBINING_LANES,
            (Method::Fourier, _) => 5.0 * count * count.max(1.0).log2(),
            (Method::Places, true) => {
                120.0 * count / lanes + 1000.0 * if shrinks { count.max(2.0).log2() } else { 1.0 }
            }
            (Method::Draws(_), true) => DRAW * count / lanes + 800.0,
            (Method::Places | Method::Draws(_), false) => (15.0 * count + 2000.0).min(DRAW * count),
            (_, true) => count * cells / lanes + 200.0 * count,
            (_, false) => count * cells / 4.0,
        }
    }

    /// What it takes to combine an output's turns in order, after lanes have shared them.
    fn in_order(&self, it: &Loop, output: &Output, turns: f64) -> f64 {
        let operator = match output.gather {
            Gather::Reduce(operator) if !operator.commutes() => operator,
            Gather::Histogram(operator) if !is_one_to_one(self.values, output.operands[1], it.index) => operator,
            Gather::Scan(operator) => operator,
            _ => return 0.0,
        };
        let (step, lanes) = ((operator.cost() + 4 * output.operands.len()) as f64, f64::from(self.mapping.lanes));
        if self.mapping.width > 1 { turns * step } else { ((turns / lanes).ceil() * RUNS + lanes) * step }
    }

    fn repetition(&self, it: &Loop, varying: Varying, lanes: u32) -> f64 {
        let unbounded = if it.has_long_turns(self.values) { ROUNDS } else { UNKNOWN_SIZE };
        let turns = it.count.map_or(unbounded, |count| self.sizes.of(count)).max(1.0);
        let step = |output: &Output| match output.gather {
            Gather::Sum => 7.0,
            Gather::InOrder(_) => 20.0,
            Gather::Collect | Gather::Filter | Gather::WhichMin => 4.0,
            Gather::Reduce(operator) => operator.cost() as f64,
            Gather::Scan(operator) | Gather::Histogram(operator) => operator.cost() as f64 + 4.0,
            Gather::Count | Gather::Dot => 1.0,
        };
        let gathering: f64 = it.outputs.iter().map(step).sum();
        let turn = |varying| self.block(&it.body, varying) + gathering * self.factor(varying, true);
        if lanes > 1 && is_distributable(self.values, it) && !self.forms.unshared.contains(&it.index) {
            let afterwards: f64 = it.outputs.iter().map(|output| self.in_order(it, output, turns)).sum();
            let combining = (COMBINING_LANES + 5.0 * gathering) * f64::from(lanes.ilog2()) / 5.0 + afterwards;
            let parts = if self.split.contains(&it.index) { self.mapping.parts } else { 1 };
            let rows =
                self.forms.by_columns.get(&it.index).map_or(turns, |it| self.sizes.of(it.rows).clamp(1.0, turns));
            let column = (rows / f64::from(lanes * parts)).ceil() * turn(Varying::Turn(it.index));
            return (column + NEXT_COLUMN) * turns / rows + combining;
        }
        let is_uneven = it.proceed.is_some() || it.count.is_some_and(|count| !self.values[count].uniform);
        let can_leave = it.has_long_turns(self.values) && !matches!(varying, Varying::Turn(_));
        if !self.guesses_turns && is_uneven && can_leave {
            return turn(varying);
        }
        // A vector goes on until its last lane ends.
        let waiting = if is_uneven && self.mapping.width > 1 && varying != Varying::Nothing { 2.0 } else { 1.0 };
        turns * waiting * turn(varying)
    }
}
