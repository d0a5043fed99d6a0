//! Which doubles may differ from R's, and which of those are too random to tie.

use super::flow::{Flow, Origin};
use crate::ir::accuracy::Accuracy;
use crate::ir::*;

pub struct Classes {
    /// It carries an error on some path, and none on some path.
    inexact: Vec<bool>,
    may_be_exact: Vec<bool>,
    /// It follows from a continuous draw, so it equals nothing but a copy of itself.
    random: Vec<bool>,
}

/// What an operation does to the errors of its operands.
enum Effect<'a> {
    /// Its result is R's, once a check has shown that it does not jump.
    Ends,
    /// It is one of these.
    Picks(&'a [ValueId]),
    Passes(&'a [ValueId]),
    /// It adds an error of its own, except at special arguments such as whole numbers.
    MayAdd(&'a [ValueId]),
    Adds(&'a [ValueId]),
}

fn effect(prim: Prim, operands: &[ValueId]) -> Effect<'_> {
    match prim {
        Prim::Select => Effect::Picks(&operands[1..]),
        Prim::Min | Prim::Max => Effect::Picks(operands),
        Prim::Refine | Prim::Mark(Mark::Signed(_)) => Effect::Passes(&operands[..1]),
        Prim::Mark(Mark::Like) => Effect::Passes(&operands[1..]),
        Prim::Mark(Mark::Off) => Effect::MayAdd(&operands[..1]),
        Prim::Mark(Mark::Within) => Effect::Adds(&operands[..1]),
        Prim::Fma => Effect::MayAdd(operands),
        Prim::Math(Math::Floor | Math::Ceiling | Math::Trunc | Math::Round)
        | Prim::Convert(_)
        | Prim::SumError
        | Prim::Binade => Effect::Ends,
        _ if prim.is_elementary() => Effect::Adds(operands),
        Prim::Routine(routine) => match routine.accuracy() {
            Accuracy::Step => Effect::Ends,
            Accuracy::Exact => Effect::Passes(operands),
            Accuracy::ExactIfWhole(_) | Accuracy::Power => Effect::MayAdd(operands),
            Accuracy::Relative(_) | Accuracy::Absolute(_) => Effect::Adds(operands),
        },
        _ => Effect::Passes(operands),
    }
}

impl Classes {
    pub fn new(values: &Values, flow: &Flow) -> Classes {
        let is_double = |value: ValueId| values[value].ty.scalar() == Scalar::Double;
        let effect = |value: ValueId| match &flow[value] {
            _ if !is_double(value) => Effect::Ends,
            // The host works these out, with R's own maths library.
            Origin::Prim(prim, operands) if values[value].uniform && prim.is_elementary() => Effect::Passes(operands),
            Origin::Prim(prim, operands) => effect(*prim, operands),
            Origin::Copies(sources) | Origin::Passed(sources) => Effect::Picks(sources),
            Origin::Returned(sources) => Effect::Picks(&sources[..1]),
            Origin::Whole(sources) => Effect::Passes(sources),
            Origin::Sum(term, None) => Effect::Passes(std::slice::from_ref(term)),
            Origin::Draw(routine, parameters) => match routine.accuracy() {
                Accuracy::Step => Effect::Ends,
                Accuracy::Exact => Effect::Passes(parameters),
                _ => Effect::Adds(parameters),
            },
            Origin::Sum(_, Some(_)) => Effect::MayAdd(&[]),
            Origin::Outside | Origin::Place(_) => Effect::Ends,
        };
        let factors = |value| if let Origin::Sum(a, Some(b)) = flow[value] { vec![a, b] } else { vec![] };
        let inexact = flow.least(|value, is_inexact| match effect(value) {
            Effect::Ends => false,
            Effect::Picks(sources) | Effect::Passes(sources) => sources.iter().any(is_inexact),
            Effect::MayAdd(_) | Effect::Adds(_) => true,
        });
        let is_missing = |value| values.constant(value).and_then(Const::as_double).is_some_and(f64::is_nan);
        let is_nothing = |value: ValueId| is_missing(value) || values[value].def == Def::Empty;
        let may_be_exact = flow.least(|value, may_be| match effect(value) {
            Effect::Ends => true,
            Effect::Picks(sources) => {
                !inexact[value.index()] || sources.iter().any(|it| may_be(it) && !is_nothing(*it))
            }
            Effect::Passes(sources) | Effect::MayAdd(sources) => {
                !inexact[value.index()] || sources.iter().chain(&factors(value)).all(may_be)
            }
            Effect::Adds(_) => false,
        });
        let random = flow.least(|value, is_random| match (effect(value), &flow[value]) {
            (Effect::Ends, _) => false,
            (_, Origin::Draw(..)) => true,
            // A function bounds its errors if any call needs that. The results of the other calls are random still.
            (_, Origin::Passed(arguments)) => arguments.iter().all(is_random),
            (_, Origin::Returned(sources)) => sources.iter().any(is_random),
            (Effect::Picks(sources) | Effect::Passes(sources) | Effect::MayAdd(sources) | Effect::Adds(sources), _) => {
                sources.iter().chain(&factors(value)).any(is_random)
            }
        });
        Classes { inexact, may_be_exact, random }
    }

    pub fn is_inexact(&self, value: ValueId) -> bool {
        self.inexact[value.index()]
    }

    pub fn may_be_exact(&self, value: ValueId) -> bool {
        self.may_be_exact[value.index()]
    }

    pub fn is_random(&self, value: ValueId) -> bool {
        self.random[value.index()]
    }
}
