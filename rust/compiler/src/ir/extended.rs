//! C's `long double`, in which R adds and multiplies, as a pair of doubles.
//!
//! An operation is worked out to about 106 bits, after Dekker (Numerische Mathematik 18, 1971), and then rounded to the
//! format's digits. The range is a double's, so callers watch for its ends.

use super::{Arithmetic, Const, Math, Prim};
use serde::{Deserialize, Serialize};

/// What the R that is running has for a long double.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LongDouble {
    /// Just a double, as on Apple's processors.
    Double,
    /// The 64 digits of x86.
    Extended,
    /// The same, for sums in which no term dwarfs another. Their low parts add up exactly, which saves work.
    Peers,
    /// At least the digits that a pair has.
    Wider,
}

impl LongDouble {
    pub fn with_digits(digits: i32) -> LongDouble {
        match digits {
            ..=53 => LongDouble::Double,
            54..=64 => LongDouble::Extended,
            _ => LongDouble::Wider,
        }
    }

    /// The most that an operation is off by, as a share of its result.
    pub fn unit(self) -> f64 {
        2f64.powi(match self {
            LongDouble::Double => -53,
            LongDouble::Extended | LongDouble::Peers => -64,
            LongDouble::Wider => -96,
        })
    }
}

/// The number `head + rest`, where `rest` is at most half of the last digit of `head`.
#[derive(Clone, Copy)]
pub struct Wide<V> {
    pub head: V,
    pub rest: Option<V>,
}

impl<V: Copy> Wide<V> {
    pub fn of(head: V) -> Wide<V> {
        Wide { head, rest: None }
    }

    pub fn from_parts(parts: &[V]) -> Wide<V> {
        Wide { head: parts[0], rest: parts.get(1).copied() }
    }

    pub fn parts(self) -> Vec<V> {
        [self.head].into_iter().chain(self.rest).collect()
    }
}

/// Arithmetic that rounds to a format.
pub struct Rounding<'a, A> {
    pub with: &'a A,
    pub format: LongDouble,
}

impl<A: Arithmetic> Rounding<'_, A> {
    fn double(&self, number: f64) -> A::Value {
        self.with.constant(Const::double(number))
    }

    fn negated(&self, value: A::Value) -> A::Value {
        self.with.prim(Prim::Neg, &[value])
    }

    fn plus(&self, a: A::Value, b: Option<A::Value>) -> A::Value {
        b.map_or(a, |b| self.with.prim(Prim::Add, &[a, b]))
    }

    /// `a * b + c`.
    fn plus_product(&self, a: A::Value, b: Option<A::Value>, c: A::Value) -> A::Value {
        b.map_or(c, |b| self.with.prim(Prim::Fma, &[a, b, c]))
    }

    /// Both parts, as the state of a loop.
    pub fn state(&self, value: Wide<A::Value>) -> Vec<A::Value> {
        vec![value.head, value.rest.unwrap_or_else(|| self.double(0.0))]
    }

    /// The result of an operation, from that in doubles and what it lost.
    fn round(&self, plain: A::Value, lost: A::Value) -> Wide<A::Value> {
        if self.format == LongDouble::Double {
            return Wide::of(plain);
        }
        let [head, rest] = self.renormalised(plain, lost);
        self.round_rest(head, rest, [plain, lost])
    }

    fn renormalised(&self, plain: A::Value, lost: A::Value) -> [A::Value; 2] {
        let head = self.with.prim(Prim::Add, &[plain, lost]);
        [head, self.with.prim(Prim::Sub, &[lost, self.with.prim(Prim::Sub, &[head, plain])])]
    }

    /// `round`, where `lost` is itself short of `dropped`. That decides what looks like a tie.
    fn round_beyond_tie(&self, plain: A::Value, lost: A::Value, dropped: A::Value) -> Wide<A::Value> {
        let (with, rounded) = (self.with, self.round(plain, lost));
        let (LongDouble::Extended, Some(even)) = (self.format, rounded.rest) else { return rounded };
        let half = with.prim(Prim::Mul, &[with.prim(Prim::Binade, &[plain, lost]), self.double(self.format.unit())]);
        let magnified = with.prim(Prim::Mul, &[dropped, self.double(1e300)]);
        let onwards = with.prim(Prim::Min, &[with.prim(Prim::Max, &[magnified, self.negated(half)]), half]);
        let [_, rest] = self.renormalised(plain, lost);
        let went_back = with.prim(Prim::Equal, &[with.prim(Prim::Sub, &[rest, even]), onwards]);
        let rest = with.prim(Prim::Select, &[went_back, with.prim(Prim::Add, &[rest, onwards]), even]);
        Wide { rest: Some(rest), ..rounded }
    }

    /// `terms` have the same sum, and are at hand sooner.
    fn round_rest(&self, head: A::Value, rest: A::Value, terms: [A::Value; 2]) -> Wide<A::Value> {
        let rest = match self.format {
            LongDouble::Double => None,
            LongDouble::Wider => Some(rest),
            LongDouble::Extended | LongDouble::Peers => {
                // The last digit of this multiple has the place of the 64th, so adding it rounds there.
                let (binade, multiple) = (self.with.prim(Prim::Binade, &terms), 1.5 / 2048.0);
                let shifted = self.with.prim(Prim::Fma, &[binade, self.double(multiple), rest]);
                Some(self.with.prim(Prim::Fma, &[binade, self.double(-multiple), shifted]))
            }
        };
        Wide { head, rest }
    }

    /// The nearest double. Rounding the rest may have made a tie, which `head` was not chosen by.
    pub fn to_double(&self, value: Wide<A::Value>) -> A::Value {
        self.plus(value.head, value.rest)
    }

    pub fn add(&self, a: Wide<A::Value>, b: Wide<A::Value>) -> Wide<A::Value> {
        let sum = self.with.prim(Prim::Add, &[a.head, b.head]);
        let lost = self.with.prim(Prim::SumError, &[a.head, b.head, sum]);
        let (mut low, mut dropped) = (lost, None);
        for rest in b.rest.into_iter().chain(a.rest) {
            let before = low;
            low = self.with.prim(Prim::Add, &[before, rest]);
            dropped = Some(self.plus(self.with.prim(Prim::SumError, &[before, rest, low]), dropped));
        }
        match dropped {
            None => self.round_rest(sum, lost, [sum, lost]),
            Some(dropped) => self.round_beyond_tie(sum, low, dropped),
        }
    }

    pub fn subtract(&self, a: Wide<A::Value>, b: Wide<A::Value>) -> Wide<A::Value> {
        self.add(a, Wide { head: self.negated(b.head), rest: b.rest.map(|rest| self.negated(rest)) })
    }

    pub fn multiply(&self, a: Wide<A::Value>, b: Wide<A::Value>) -> Wide<A::Value> {
        let product = self.with.prim(Prim::Mul, &[a.head, b.head]);
        let lost = self.with.prim(Prim::Fma, &[a.head, b.head, self.negated(product)]);
        self.round(product, self.plus_product(a.head, b.rest, self.plus_product(b.head, a.rest, lost)))
    }

    pub fn divide(&self, a: Wide<A::Value>, b: Wide<A::Value>) -> Wide<A::Value> {
        let quotient = self.with.prim(Prim::Div, &[a.head, b.head]);
        let remainder = self.with.prim(Prim::Fma, &[self.negated(quotient), b.head, a.head]);
        let remainder = self.plus_product(self.negated(quotient), b.rest, self.plus(remainder, a.rest));
        self.round(quotient, self.with.prim(Prim::Div, &[remainder, b.head]))
    }

    pub fn root(&self, a: Wide<A::Value>) -> Wide<A::Value> {
        let (with, root) = (self.with, self.with.prim(Prim::Math(Math::Sqrt), &[a.head]));
        let remainder = self.plus(with.prim(Prim::Fma, &[self.negated(root), root, a.head]), a.rest);
        let twice = with.prim(Prim::Max, &[with.prim(Prim::Add, &[root, root]), self.double(f64::MIN_POSITIVE)]);
        self.round(root, with.prim(Prim::Div, &[remainder, twice]))
    }
}
