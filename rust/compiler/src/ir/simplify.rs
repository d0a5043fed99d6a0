//! Algebra on scalar operations, applied as each is made. No rule changes a double, its sign or its NaN.

use super::logic::{Equivalent, Tables};
use super::*;

impl Builder {
    pub fn prim(&self, prim: Prim, operands: &[ValueId]) -> ValueId {
        if let Prim::Mark(mark) = prim {
            return self.mark(mark, operands);
        }
        let constants: Option<Vec<_>> = operands.iter().map(|&operand| self.as_const(operand)).collect();
        if let Some(folded) = constants.and_then(|constants| prim.fold(&constants)) {
            return self.constant(folded);
        }
        let simpler = match operands.last().map(|&last| self.scalar(last)) {
            _ if prim == Prim::Select => self.simplify_select(operands[0], operands[1], operands[2]),
            Some(Scalar::Bool) => self.simplify_logic(prim, operands),
            Some(Scalar::Double) => self.simplify_double(prim, operands),
            _ => self.simplify_whole(prim, operands),
        };
        simpler.unwrap_or_else(|| self.unfolded(prim, operands))
    }

    /// A mark that says nothing is not made. One that gives a constant an error or a sign is not folded away.
    pub fn mark(&self, mark: Mark, operands: &[ValueId]) -> ValueId {
        let is_infinite = |&it: &ValueId| self.as_const(it).and_then(Const::as_double).is_some_and(f64::is_infinite);
        let is_settled = |&value: &ValueId| self.as_const(value).is_some() || self.as_integer(value).is_some();
        match (mark, operands) {
            (Mark::IfUsed, &[value, holds]) if self.as_const(value).is_some() || self.as_bool(holds) == Some(false) => {
                holds
            }
            (Mark::MayBeExact, _) if operands.iter().all(is_settled) => self.of(true),
            (Mark::Near | Mark::Close, _) if operands.iter().all(is_settled) => self.of(false),
            // As in is.finite(), which would otherwise ask for a bound on all that its operand is made of.
            (Mark::Near | Mark::Close, _) if operands.iter().any(is_infinite) => self.of(false),
            (Mark::Off, &[value, error]) if error == self.of(0.0) => value,
            _ => self.unfolded(Prim::Mark(mark), operands),
        }
    }

    pub(super) fn unfolded(&self, prim: Prim, operands: &[ValueId]) -> ValueId {
        let scalars: Vec<_> = operands.iter().map(|&operand| self.scalar(operand)).collect();
        let scalar = prim.result(&scalars).unwrap_or_else(|| panic!("{prim:?} does not take {scalars:?}"));
        let range = bounds::range_of(&self.values(), prim, operands, scalar);
        if range.low == range.high {
            return self.constant(Const::whole(scalar, range.low));
        }
        self.float(Def::Prim(prim, operands.into()), Type::Scalar(scalar), range)
    }

    fn simplify_select(&self, test: ValueId, a: ValueId, b: ValueId) -> Option<ValueId> {
        let under = |value, arm: usize| match self.made_by::<3>(Prim::Select, value) {
            Some(inner) if inner[0] == test => inner[arm],
            _ => value,
        };
        if let Some(taken) = self.as_bool(test) {
            return Some(if taken { a } else { b });
        } else if a == b {
            return Some(a);
        } else if let Some([opposite]) = self.made_by(Prim::Not, test) {
            return Some(self.select(opposite, b, a));
        } else if (under(a, 1), under(b, 2)) != (a, b) {
            return Some(self.select(test, under(a, 1), under(b, 2)));
        }
        match (self.as_const(a), self.as_const(b)) {
            (Some(Const::Bool(true)), _) => Some(self.or(test, b)),
            (Some(Const::Bool(false)), _) => Some(self.and(self.not(test), b)),
            (_, Some(Const::Bool(true))) => Some(self.or(self.not(test), a)),
            (_, Some(Const::Bool(false))) => Some(self.and(test, a)),
            (Some(Const::Int(1)), Some(Const::Int(0))) => Some(self.convert(Scalar::Int, test)),
            _ => None,
        }
    }

    fn simplify_logic(&self, prim: Prim, operands: &[ValueId]) -> Option<ValueId> {
        match (prim, operands) {
            (Prim::Not, &[a]) => self.made_by(Prim::Not, a).map(|[inner]| inner),
            (Prim::And | Prim::Or, &[a, b]) => {
                let absorbing = prim == Prim::Or;
                let with_constant = |(a, b)| self.as_bool(a).map(|known| if known == absorbing { a } else { b });
                with_constant((a, b)).or_else(|| with_constant((b, a))).or_else(|| {
                    let equivalent = Tables::new(&self.values(), a, b)
                        .and_then(|(tables, [a, b])| tables.equivalent(if absorbing { a | b } else { a & b }));
                    Some(match equivalent? {
                        Equivalent::Constant(constant) => self.of(constant),
                        Equivalent::Same(condition) => condition,
                        Equivalent::Opposite(condition) => self.not(condition),
                    })
                })
            }
            _ => None,
        }
    }

    /// The integer that a double is known to equal.
    pub fn as_integer(&self, value: ValueId) -> Option<ValueId> {
        if let Some(number) = self.as_const(value).and_then(Const::as_double) {
            let whole = number as i32;
            return (f64::from(whole).to_bits() == number.to_bits() && whole != i32::MIN).then(|| self.of(whole));
        }
        let [whole] = self.made_by(Prim::Convert(Scalar::Double), value)?;
        (self.scalar(whole) != Scalar::Long).then(|| self.convert(Scalar::Int, whole))
    }

    fn is_never_nan(&self, value: ValueId) -> bool {
        self.as_const(value).and_then(Const::as_double).is_some_and(|number| !number.is_nan())
            || self.made_by::<1>(Prim::Convert(Scalar::Double), value).is_some()
    }

    /// Whether the value is 0 or more, or NaN.
    pub fn is_never_negative(&self, value: ValueId) -> bool {
        bounds::is_never_negative(&self.values(), value)
    }

    /// The value without the `+ 0` by which a power turns -0 into 0.
    pub(super) fn with_either_zero(&self, value: ValueId) -> ValueId {
        let bare = |value| self.made_by(Prim::Add, value).filter(|&[_, b]| b == self.of(0.0)).map_or(value, |[a, _]| a);
        self.made_by(Prim::Mul, value).map_or_else(|| bare(value), |[a, b]| self.mul(bare(a), bare(b)))
    }

    fn simplify_double(&self, prim: Prim, operands: &[ValueId]) -> Option<ValueId> {
        let number = |value| self.as_const(value).and_then(Const::as_double);
        let unrounded = |value| bounds::source_of_nan(&self.values(), value);
        match (prim, operands) {
            (Prim::Unordered | Prim::IsNa, _) if operands.iter().any(|&it| unrounded(it) != it) => {
                Some(self.prim(prim, &operands.iter().map(|&it| unrounded(it)).collect::<Vec<_>>()))
            }
            (Prim::Refine, &[plain, precise]) if plain == precise => Some(plain),
            (Prim::Math(Math::Abs), &[a]) if self.with_either_zero(a) != a => {
                Some(self.math(Math::Abs, self.with_either_zero(a)))
            }
            (Prim::Convert(Scalar::Double), &[a]) => Some(a),
            (Prim::Convert(to), &[a]) => self.as_integer(a).map(|whole| self.convert(to, whole)),
            (Prim::Math(Math::Floor | Math::Ceiling | Math::Trunc | Math::Round), &[a]) => {
                self.as_integer(a).map(|_| a)
            }
            (Prim::Mul | Prim::Div, &[a, one]) | (Prim::Mul, &[one, a]) if number(one) == Some(1.0) => Some(a),
            (Prim::Sub, &[a, zero]) if zero == self.of(0.0) => Some(a),
            // The reciprocal of a power of two is exact.
            (Prim::Div, &[a, b]) => {
                let divisor =
                    number(b).filter(|it| it.is_normal() && it.recip().is_normal() && it.to_bits() << 12 == 0)?;
                Some(self.mul(a, divisor.recip()))
            }
            (Prim::Less, &[a, zero]) if number(zero) == Some(0.0) && self.is_never_negative(a) => Some(self.of(false)),
            (Prim::Less | Prim::LessEqual | Prim::Equal, &[a, b]) => {
                Some(self.prim(prim, &[self.as_integer(a)?, self.as_integer(b)?]))
            }
            (Prim::IsNa, &[a]) => self.is_never_nan(a).then(|| self.of(false)),
            (Prim::Unordered, &[a, b]) => match (self.is_never_nan(a), self.is_never_nan(b)) {
                (true, true) => Some(self.of(false)),
                (true, false) => Some(self.is_nan(b)),
                (false, true) => Some(self.is_nan(a)),
                (false, false) if a == b => self.through_select(a, |arm| self.is_nan(arm)),
                (false, false) => None,
            },
            _ => None,
        }
    }

    /// Applies `test` to both arms of a select with a constant arm. This is what undoes the encoding of NA.
    fn through_select(&self, value: ValueId, test: impl Fn(ValueId) -> ValueId) -> Option<ValueId> {
        let [condition, a, b] = self.made_by(Prim::Select, value)?;
        let has_constant = self.as_const(a).is_some() || self.as_const(b).is_some();
        has_constant.then(|| self.select(condition, test(a), test(b)))
    }

    fn simplify_whole(&self, prim: Prim, operands: &[ValueId]) -> Option<ValueId> {
        let whole = |value| self.as_whole(value);
        let like = |model, whole| self.constant(Const::whole(self.scalar(model), whole));
        let at_most = |a, b| bounds::proves_at_most(&self.values(), a, 0, b);
        let difference = |a, b| bounds::constant_difference(&self.values(), a, b);
        let below = |a, b| bounds::proves_at_most(&self.values(), a, 1, b);
        match (prim, operands) {
            (Prim::Convert(to), &[a]) if self.scalar(a) == to => Some(a),
            (Prim::Convert(to), &[a]) => {
                let [narrower] = self.made_by(Prim::Convert(self.scalar(a)), a)?;
                (self.scalar(narrower) < self.scalar(a)).then(|| self.convert(to, narrower))
            }
            (Prim::Add | Prim::Mul | Prim::Equal, &[a, b]) if whole(a).is_some() => Some(self.prim(prim, &[b, a])),
            (Prim::Add, &[a, b]) => self.simplify_sum(a, b),
            (Prim::Sub, &[a, b]) if whole(b).is_some() => Some(self.add(a, like(a, -whole(b)?))),
            (Prim::Sub, &[a, b]) => difference(a, b).map(|it| like(a, it)),
            (Prim::Neg, &[a]) => self.made_by(Prim::Neg, a).map(|[inner]| inner),
            (Prim::Mul | Prim::Div | Prim::Area, &[a, one]) | (Prim::Area, &[one, a]) if whole(one) == Some(1) => {
                Some(a)
            }
            (Prim::Flat, &[_, column, rows]) if whole(rows) == Some(1) => Some(column),
            (Prim::Flat, &[row, column, _]) if whole(column) == Some(0) && whole(row).is_none() => Some(row),
            (Prim::Flat, &[row, column, rows]) => {
                let [index, divisor] = self.made_by(Prim::Rem, row)?;
                (divisor == rows && self.made_by(Prim::Div, column) == Some([index, rows])).then_some(index)
            }
            (Prim::Rem, &[turn, length]) if self.is_all_or_one(turn, length) => {
                let [test, yes, no] = self.made_by(Prim::Select, length)?;
                Some(self.select(test, self.prim(prim, &[turn, yes]), self.prim(prim, &[turn, no])))
            }
            (Prim::Div | Prim::Rem, &[a, b]) => match self.made_by(Prim::Flat, a) {
                Some([row, column, rows]) if bounds::is_same_unless_zero(&self.values(), rows, b) => {
                    Some(if prim == Prim::Rem { row } else { column })
                }
                _ if self.def(a) == (Def::Index { count: Some(b) }) => {
                    Some(if prim == Prim::Rem { a } else { like(a, 0) })
                }
                _ if a == b && prim == Prim::Rem && self.range(a).low >= 0 => Some(like(a, 0)),
                _ => (self.range(a).low >= 0 && below(a, b)).then(|| if prim == Prim::Rem { a } else { like(a, 0) }),
            },
            (Prim::Min | Prim::Max, &[a, b]) => {
                let (lower, higher) = [(a, b), (b, a)].into_iter().find(|&(a, b)| at_most(a, b))?;
                Some(if prim == Prim::Min { lower } else { higher })
            }
            (Prim::Clamp, &[a, low, high]) if at_most(a, high) => Some(self.max(a, low)),
            (Prim::Clamp, &[a, low, high]) if at_most(low, a) => Some(self.min(a, high)),
            (Prim::Less, &[a, b]) if below(a, b) || at_most(b, a) => Some(self.of(below(a, b))),
            (Prim::LessEqual, &[a, b]) if at_most(a, b) || below(b, a) => Some(self.of(at_most(a, b))),
            (Prim::Equal, &[a, b]) if a == b || below(a, b) || below(b, a) => Some(self.of(a == b)),
            (Prim::Less | Prim::LessEqual | Prim::Equal, &[a, b]) => self
                .compare_arms(a, b, |a| self.prim(prim, &[a, b]))
                .or_else(|| self.compare_arms(b, a, |b| self.prim(prim, &[a, b]))),
            _ => None,
        }
    }

    /// Whether a branch picks the length, as 1 or as the count of turns.
    fn is_all_or_one(&self, turn: ValueId, length: ValueId) -> bool {
        let suits = |it: &ValueId| self.as_whole(*it) == Some(1) || self.def(turn) == Def::Index { count: Some(*it) };
        self.made_by::<3>(Prim::Select, length).is_some_and(|parts| parts[1..].iter().all(suits))
    }

    /// Moves constants outward, where they meet and cancel: `(i + 1) + -1` is `i`.
    fn simplify_sum(&self, a: ValueId, b: ValueId) -> Option<ValueId> {
        let offset = self.as_whole(b)?;
        if offset == 0 {
            return Some(a);
        }
        let [inner, first] = self.made_by(Prim::Add, a)?;
        let total = self.as_whole(first)?.checked_add(offset).filter(|&total| i32::try_from(total).is_ok())?;
        Some(self.add(inner, self.constant(Const::whole(self.scalar(a), total))))
    }

    /// Compares a choice between values with a constant, one arm at a time.
    fn compare_arms(&self, value: ValueId, other: ValueId, test: impl Fn(ValueId) -> ValueId) -> Option<ValueId> {
        self.as_const(other)?;
        match self.made_by(Prim::Convert(Scalar::Int), value) {
            Some([flag]) if self.scalar(flag) == Scalar::Bool => {
                Some(self.select(flag, test(self.of(1)), test(self.of(0))))
            }
            _ => self.through_select(value, test),
        }
    }
}
