//! The sizes of one call, as far as they can be told before it runs.

use crate::ir::formula::Formula;
use crate::ir::*;
use crate::parameter::Parameter;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{OnceCell, RefCell};

/// What is assumed of a length or a number of turns that only the data can tell.
pub const UNKNOWN_SIZE: f64 = 64.0;

/// Estimates whole numbers for one call.
pub struct Sizes<'a> {
    program: &'a Program,
    values: &'a Values,
    parameter: &'a dyn Fn(Parameter, Scalar) -> Const,
    /// The mean length of an item's part of the longest input, which stands in for lengths read from the data.
    typical: f64,
    known: RefCell<FxHashMap<ValueId, f64>>,
    sources: OnceCell<FxHashMap<ValueId, Vec<ValueId>>>,
}

impl<'a> Sizes<'a> {
    pub fn new(program: &'a Program, parameter: &'a dyn Fn(Parameter, Scalar) -> Const) -> Sizes<'a> {
        let (values, (known, sources)) = (&program.values, Default::default());
        let mut sizes = Sizes { program, values, parameter, typical: UNKNOWN_SIZE, known, sources };
        let items = parameter(Parameter::Items, Scalar::Int).as_whole().unwrap_or(1) as f64;
        let lengths = values
            .0
            .iter()
            .filter_map(|data| if let Def::Input { length, .. } = data.def { Some(length) } else { None });
        sizes.typical = lengths.map(|length| sizes.of(length) / items).fold(UNKNOWN_SIZE, f64::max);
        sizes
    }

    /// The arm that all items take.
    pub fn arm_of(&self, condition: ValueId) -> Option<usize> {
        let holds = || Formula::new(self.values, condition).evaluate(self.parameter) == Const::Bool(true);
        self.values[condition].uniform.then(|| usize::from(!holds()))
    }

    /// Exact for a uniform value, and otherwise a likely upper bound.
    pub fn of(&self, value: ValueId) -> f64 {
        if let Some(&known) = self.known.borrow().get(&value) {
            return known;
        }
        let data = &self.values[value];
        let part = |at: usize| self.of(self.values.operands(value)[at]);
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
            _ => match self.ceilings(value) {
                // Guesses that feed one another would grow without bound.
                Some(_) if self.values.is_pinned(value) => self.highest_ceiling(value).min(self.typical),
                Some(ceilings) => ceilings.iter().map(|&it| self.of(it)).fold(0.0, f64::max),
                None => self.typical,
            },
        };
        let size = size.min(data.range.high as f64);
        self.known.borrow_mut().insert(value, size);
        size
    }

    /// The values of which this one is likely no more than the largest.
    fn ceilings(&self, value: ValueId) -> Option<&[ValueId]> {
        match &self.values[value].def {
            _ if self.values[value].uniform => None,
            Def::Prim(Prim::Max, operands) => Some(operands),
            Def::Prim(Prim::Select, operands) => Some(&operands[1..]),
            Def::Prim(Prim::Sub | Prim::Clamp | Prim::Convert(_), operands) => Some(&operands[..1]),
            Def::Pinned { at_most: None } => {
                self.sources.get_or_init(|| sources(self.program)).get(&value).map(Vec::as_slice)
            }
            _ => None,
        }
    }

    /// Ceilings go round loops. A value that grows as it does so is taken to be typical.
    fn highest_ceiling(&self, value: ValueId) -> f64 {
        self.known.borrow_mut().insert(value, self.typical);
        let (mut pending, mut seen) =
            (self.ceilings(value).unwrap_or_default().to_vec(), FxHashSet::from_iter([value]));
        let mut highest = 0f64;
        while let Some(ceiling) = pending.pop() {
            match self.ceilings(ceiling).filter(|_| !self.known.borrow().contains_key(&ceiling)) {
                _ if !seen.insert(ceiling) => {}
                Some(further) => pending.extend(further),
                None => highest = highest.max(self.of(ceiling)),
            }
        }
        highest
    }
}

/// For each value that is merged, carried, passed or returned: those that it may be a copy of.
fn sources(program: &Program) -> FxHashMap<ValueId, Vec<ValueId>> {
    let (mut sources, functions) = (FxHashMap::<_, Vec<_>>::default(), program.functions());
    let mut add = |copy: ValueId, originals: &[ValueId]| sources.entry(copy).or_default().extend(originals);
    program.body.walk(&mut |op| match op {
        Op::If(it) => it.merges.iter().for_each(|merge| add(merge.result, &merge.from)),
        Op::Loop(it) => it.carried.iter().for_each(|carried| {
            add(carried.current, &[carried.initial, carried.next]);
            add(carried.result, &[carried.current]);
        }),
        Op::Call(call) => {
            let function = functions[&call.function];
            let passed = std::iter::zip(&function.parameters, &call.arguments);
            passed.chain(std::iter::zip(&call.results, &function.results)).for_each(|(&to, &from)| add(to, &[from]));
        }
        _ => {}
    });
    sources
}
