//! Associative operators over tuples of numbers, as data. Reduce, scan and histogram take any of them.

use super::{Arithmetic, Const, Prim, Scalar};
use Neutral::{Greatest, Least, Zero};
use Term::{Apply, Left, Right};
use serde::{Deserialize, Serialize};

/// A formula of the parts of two tuples. The left one stands for earlier turns.
enum Term {
    Left(usize),
    Right(usize),
    Apply(Prim, &'static [Term]),
}

/// A number of any type.
#[derive(Clone, Copy)]
enum Neutral {
    Zero,
    Least,
    Greatest,
}

/// One part of the tuple.
struct Part {
    /// `None` for any kind of number.
    scalar: Option<Scalar>,
    neutral: Option<Neutral>,
    formula: Term,
}

const fn number(neutral: Neutral, formula: Term) -> Part {
    Part { scalar: None, neutral: Some(neutral), formula }
}

const fn double(neutral: Neutral, formula: Term) -> Part {
    Part { scalar: Some(Scalar::Double), neutral: Some(neutral), formula }
}

const fn integer(neutral: Neutral, formula: Term) -> Part {
    Part { scalar: Some(Scalar::Int), neutral: Some(neutral), formula }
}

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident { commutes: $commutes:literal, parts: $parts:expr $(,)? })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Operator { $($(#[$doc])* $name),* }

        impl Operator {
            pub const ALL: &[Operator] = &[$(Operator::$name),*];

            pub fn commutes(self) -> bool {
                match self { $(Operator::$name => $commutes),* }
            }

            fn parts(self) -> &'static [Part] {
                match self { $(Operator::$name => const { &$parts }),* }
            }
        }
    };
}

const RIGHT_IS_GREATER: Term = Apply(Prim::Less, &[Left(0), Right(0)]);
const LEFT_IS_NAN: Term = Apply(Prim::Unordered, &[Left(0), Left(0)]);
const RIGHT_IS_NAN: Term = Apply(Prim::Unordered, &[Right(0), Right(0)]);
const RIGHT_NAN_OR_MIN: Term = Apply(Prim::Select, &[RIGHT_IS_NAN, Right(0), Apply(Prim::Min, &[Right(0), Left(0)])]);
const RIGHT_NAN_OR_MAX: Term = Apply(Prim::Select, &[RIGHT_IS_NAN, Right(0), Apply(Prim::Max, &[Right(0), Left(0)])]);

operators! {
    /// On doubles its roundings depend on the order, so only a reduction takes those.
    Add { commutes: true, parts: [number(Zero, Apply(Prim::Add, &[Left(0), Right(0)]))] }
    /// These two skip NaN.
    Min { commutes: true, parts: [number(Greatest, Apply(Prim::Min, &[Left(0), Right(0)]))] }
    Max { commutes: true, parts: [number(Least, Apply(Prim::Max, &[Left(0), Right(0)]))] }
    /// The later one. Its histogram is a scatter.
    Last { commutes: false, parts: [Part { scalar: None, neutral: None, formula: Right(0) }] }
    /// These two give the first NaN, or else the last of the extremes, which tells 0 from -0.
    MinOrNan { commutes: false, parts: [double(Greatest, Apply(Prim::Select, &[LEFT_IS_NAN, Left(0), RIGHT_NAN_OR_MIN]))] }
    MaxOrNan { commutes: false, parts: [double(Least, Apply(Prim::Select, &[LEFT_IS_NAN, Left(0), RIGHT_NAN_OR_MAX]))] }
    /// The first of the greatest keys, which are above -Inf, and the integer that goes with it.
    FirstMax {
        commutes: false,
        parts: [
            double(Least, Apply(Prim::Select, &[RIGHT_IS_GREATER, Right(0), Left(0)])),
            integer(Zero, Apply(Prim::Select, &[RIGHT_IS_GREATER, Right(1), Left(1)])),
        ],
    }
    /// A sum of whole numbers, with the least and the greatest that it has been on its way from 0 to any NaN.
    Excursion {
        commutes: false,
        parts: [
            double(Zero, Apply(Prim::Add, &[Left(0), Right(0)])),
            double(Zero, Apply(Prim::Min, &[Left(1), Apply(Prim::Add, &[Left(0), Right(1)])])),
            double(Zero, Apply(Prim::Max, &[Left(2), Apply(Prim::Add, &[Left(0), Right(2)])])),
        ],
    }
}

impl Operator {
    /// The types of its tuple, if the first part is a `first`.
    pub fn scalars(self, first: Scalar) -> Vec<Scalar> {
        self.parts().iter().map(|part| part.scalar.unwrap_or(first)).collect()
    }

    pub fn has_neutral(self) -> bool {
        self.parts().iter().all(|part| part.neutral.is_some())
    }

    pub fn neutral<A: Arithmetic>(self, with: &A, first: Scalar) -> Vec<A::Value> {
        let constant = |part: &Part| match (part.neutral.expect("it has one"), part.scalar.unwrap_or(first)) {
            (Zero, scalar) => Const::whole(scalar, 0),
            (Least, Scalar::Double) => Const::double(f64::NEG_INFINITY),
            (Greatest, Scalar::Double) => Const::double(f64::INFINITY),
            (Least, Scalar::Long) => Const::Long(i64::MIN),
            (Greatest, Scalar::Long) => Const::Long(i64::MAX),
            (Least, _) => Const::Int(i32::MIN),
            (Greatest, _) => Const::Int(i32::MAX),
        };
        self.parts().iter().map(|part| with.constant(constant(part))).collect()
    }

    pub fn apply<A: Arithmetic>(self, with: &A, left: &[A::Value], right: &[A::Value]) -> Vec<A::Value> {
        self.parts().iter().map(|part| part.formula.build(with, left, right)).collect()
    }

    /// A rough count of instructions.
    pub fn cost(self) -> usize {
        self.parts().iter().map(|part| part.formula.cost()).sum()
    }
}

impl Term {
    fn build<A: Arithmetic>(&self, with: &A, left: &[A::Value], right: &[A::Value]) -> A::Value {
        match *self {
            Left(part) => left[part],
            Right(part) => right[part],
            Apply(prim, terms) => {
                with.prim(prim, &terms.iter().map(|it| it.build(with, left, right)).collect::<Vec<_>>())
            }
        }
    }

    fn cost(&self) -> usize {
        if let Apply(prim, terms) = self { prim.cost() + terms.iter().map(Term::cost).sum::<usize>() } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Folding;

    /// Tuples as the turns of a loop give them.
    fn samples(operator: Operator) -> Vec<Vec<Const>> {
        let doubles = |numbers: &[f64]| numbers.iter().copied().map(Const::double).collect::<Vec<_>>();
        match operator {
            Operator::MinOrNan | Operator::MaxOrNan => {
                [0.0, -0.0, 2.0, f64::NEG_INFINITY, f64::NAN, -f64::NAN].map(|it| doubles(&[it])).into()
            }
            Operator::FirstMax => {
                (0..).zip([1.0, 1.0, -1.0, 3.0]).map(|(at, key)| vec![Const::double(key), Const::Int(at)]).collect()
            }
            Operator::Excursion => {
                [-5.0, 0.0, 2.0, 7.0, f64::NAN].map(|it| doubles(&[it, it.min(0.0), it.max(0.0)])).into()
            }
            _ => [-3, 0, 4].map(|it| vec![Const::Int(it)]).into(),
        }
    }

    #[test]
    fn each_operator_keeps_its_laws() {
        for &operator in Operator::ALL {
            let (all, apply) = (samples(operator), |a: &[Const], b: &[Const]| operator.apply(&Folding, a, b));
            let pairs = || all.iter().flat_map(|a| all.iter().map(move |b| (a, b)));
            for ((a, b), c) in pairs().flat_map(|pair| all.iter().map(move |c| (pair, c))) {
                assert_eq!(apply(&apply(a, b), c), apply(a, &apply(b, c)), "{operator:?}");
            }
            assert_eq!(pairs().all(|(a, b)| apply(a, b) == apply(b, a)), operator.commutes(), "{operator:?}");
            for a in all.iter().filter(|_| operator.has_neutral()) {
                let neutral = operator.neutral(&Folding, a[0].scalar());
                assert_eq!([apply(&neutral, a), apply(a, &neutral)], [a.clone(), a.clone()], "{operator:?}");
            }
        }
    }
}
