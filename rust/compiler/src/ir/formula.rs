//! A uniform value on its own, for the host to work out before a launch.

use super::{Arithmetic, Const, Def, Folding, Prim, Scalar, ValueId, Values};
use crate::parameter::Parameter;
use crate::syntax::NA_INTEGER;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

const DESCRIBED_DEPTH: u32 = 6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Step {
    Const(Const),
    Parameter(Parameter, Scalar),
    /// Operands are places of earlier steps.
    Prim(Prim, Vec<usize>),
}

/// The last step is its value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Formula(Vec<Step>);

impl Formula {
    pub fn new(values: &Values, value: ValueId) -> Formula {
        let mut order = Vec::new();
        values.reach(value, &mut FxHashSet::default(), |found| order.push(found));
        order.sort_unstable();
        let place = |operand: &ValueId| order.binary_search(operand).expect("operands were reached");
        let step = |&value: &ValueId| match &values[value].def {
            &Def::Const(constant) => Step::Const(constant),
            &Def::Parameter(parameter) => Step::Parameter(parameter, values[value].ty.scalar()),
            Def::Prim(prim, operands) => Step::Prim(*prim, operands.iter().map(place).collect()),
            other => panic!("{other:?} is not uniform"),
        };
        Formula(order.iter().map(step).collect())
    }

    pub fn evaluate(&self, parameter: impl FnMut(Parameter, Scalar) -> Const) -> Const {
        self.build(&Folding, parameter)
    }

    pub fn build<A: Arithmetic>(&self, with: &A, mut parameter: impl FnMut(Parameter, Scalar) -> A::Value) -> A::Value {
        let mut results = Vec::with_capacity(self.0.len());
        for step in &self.0 {
            results.push(match step {
                &Step::Const(constant) => with.constant(constant),
                &Step::Parameter(which, scalar) => parameter(which, scalar),
                Step::Prim(prim, operands) => {
                    with.prim(*prim, &operands.iter().map(|&at| results[at]).collect::<Vec<_>>())
                }
            });
        }
        results[results.len() - 1]
    }

    pub fn constant(constant: Const) -> Formula {
        Formula(vec![Step::Const(constant)])
    }

    pub fn as_constant(&self) -> Option<Const> {
        if let [Step::Const(constant)] = self.0[..] { Some(constant) } else { None }
    }

    pub fn reads_only_sizes(&self) -> bool {
        !self.0.iter().any(|step| matches!(step, Step::Parameter(Parameter::Number(..), _)))
    }

    /// In R's notation, as far as it has one.
    pub fn describe(&self, name: &impl Fn(Parameter) -> String) -> String {
        let last = self.0.len() - 1;
        match &self.0[last] {
            Step::Prim(Prim::LessEqual, sides) if self.whole_at(sides[0]) == Some(0) => {
                self.describe_bound(sides[1], name)
            }
            _ => self.describe_step(last, DESCRIBED_DEPTH, name),
        }
    }

    fn whole_at(&self, at: usize) -> Option<i64> {
        if let Step::Const(constant) = self.0[at] { constant.as_whole() } else { None }
    }

    /// `0 <= a + b * -1` reads better as `b <= a`.
    fn describe_bound(&self, sum: usize, name: &impl Fn(Parameter) -> String) -> String {
        let mut sides = [Vec::new(), Vec::new()];
        for (at, factor) in self.terms(sum, DESCRIBED_DEPTH) {
            let term = || self.describe_step(at, DESCRIBED_DEPTH, name);
            let (sign, text) = match self.whole_at(at) {
                Some(constant) => (constant.signum(), constant.unsigned_abs().to_string()),
                None if factor.unsigned_abs() == 1 => (factor, term()),
                None => (factor, format!("{} * {}", factor.unsigned_abs(), term())),
            };
            sides[usize::from(sign > 0)].push(text);
        }
        sides.map(|terms| if terms.is_empty() { "0".into() } else { terms.join(" + ") }).join(" <= ")
    }

    /// The steps that a sum adds, each with its factor.
    fn terms(&self, at: usize, depth: u32) -> Vec<(usize, i64)> {
        match &self.0[at] {
            Step::Prim(Prim::Add, parts) if depth > 0 => {
                parts.iter().flat_map(|&it| self.terms(it, depth - 1)).collect()
            }
            Step::Prim(Prim::Mul, parts) => vec![self.whole_at(parts[1]).map_or((at, 1), |factor| (parts[0], factor))],
            _ => vec![(at, 1)],
        }
    }

    fn describe_step(&self, at: usize, depth: u32, name: &impl Fn(Parameter) -> String) -> String {
        let (prim, operands) = match &self.0[at] {
            Step::Const(constant) => return constant.to_string(),
            Step::Parameter(parameter, _) => return name(*parameter),
            Step::Prim(..) if depth == 0 => return "...".into(),
            Step::Prim(prim, operands) => (*prim, operands),
        };
        let parts: Vec<_> = operands.iter().map(|&at| self.describe_step(at, depth - 1, name)).collect();
        match prim.operator() {
            _ if matches!(prim, Prim::Convert(_)) => parts.concat(),
            _ if prim == Prim::Equal && self.0[operands[1]] == Step::Const(Const::Int(NA_INTEGER)) => {
                format!("is.na({})", parts[0])
            }
            Some(operator) if parts.len() == 1 => format!("{operator}{}", parts[0]),
            Some(operator) if at + 1 == self.0.len() => parts.join(&format!(" {operator} ")),
            Some(operator) => format!("({})", parts.join(&format!(" {operator} "))),
            None => format!("{prim}({})", parts.join(", ")),
        }
    }
}
