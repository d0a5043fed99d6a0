//! The sizes of one call, as far as they can be told before it runs.

use crate::ir::formula::Formula;
use crate::ir::*;
use crate::parameter::Parameter;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// What is assumed of a length or a number of turns that only the data can tell.
pub const UNKNOWN_SIZE: f64 = 64.0;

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
            Def::Prim(Prim::Max, _) => part(0).max(part(1)),
            Def::Prim(Prim::Select, _) => part(1).max(part(2)),
            Def::Prim(Prim::Sub | Prim::Clamp | Prim::Convert(_), _) => part(0),
            _ => self.typical,
        };
        let size = size.min(data.range.high as f64);
        self.known.borrow_mut().insert(value, size);
        size
    }
}
