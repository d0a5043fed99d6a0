//! A uniform value on its own, for the host to work out before a launch.

use super::reduction::{Arithmetic, Folding};
use super::{Const, Def, Prim, Scalar, ValueId, Values};
use crate::rules::Parameter;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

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

    pub fn reads_only_sizes(&self) -> bool {
        !self.0.iter().any(|step| matches!(step, Step::Parameter(Parameter::Number(..), _)))
    }

    /// In R's notation, as far as it has one.
    pub fn describe(&self, name: &impl Fn(Parameter) -> String) -> String {
        self.describe_step(self.0.len() - 1, 6, name)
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
            Some(operator) if parts.len() == 1 => format!("{operator}{}", parts[0]),
            Some(operator) if at + 1 == self.0.len() => parts.join(&format!(" {operator} ")),
            Some(operator) => format!("({})", parts.join(&format!(" {operator} "))),
            None => format!("{prim}({})", parts.join(", ")),
        }
    }
}
