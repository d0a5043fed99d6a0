//! What can be proved of whole numbers: intervals, and linear inequalities over loop indices.
//!
//! To show `i + 1 <= n` where `i` runs below `n`, write it as `n - i - 1 >= 0`, put the largest `i` in its place, and
//! see that what is left cannot be negative.

use super::*;
use crate::parameter::Parameter;

/// How many operations deep a proof looks.
const REACH: u32 = 8;
/// The longest sum that any pass unrolls.
pub const MOST_TERMS: usize = 64;

pub fn range_of(values: &Values, prim: Prim, operands: &[ValueId], scalar: Scalar) -> Range {
    if scalar == Scalar::Double && gives_nothing_negative(values, prim, operands) {
        return Range::NEVER_NEGATIVE;
    } else if !matches!(scalar, Scalar::Int | Scalar::Long) {
        return Range::ANY;
    }
    let ranges: Vec<_> = operands.iter().map(|&operand| values[operand].range).collect();
    let corners = |a: Range, b: Range, combine: fn(i64, i64) -> i64| {
        let corners = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
        corners.into_iter().map(|(a, b)| combine(a, b)).fold(Range::NONE, |all, it| all.join(Range::new(it, it)))
    };
    // Arithmetic is trusted not to overflow, so that its results are never NA.
    let trusted = |range: Range, limit: Range| Some(range.meet(limit)).filter(|it| it.low <= it.high).unwrap_or(limit);
    let arithmetic = |range| if scalar == Scalar::Int { trusted(range, Range::INTEGER) } else { range };
    match (prim, ranges.as_slice()) {
        (Prim::Add, &[a, b]) => arithmetic(corners(a, b, i64::saturating_add)),
        (Prim::Sub, &[a, b]) => arithmetic(corners(a, b, i64::saturating_sub)),
        (Prim::Mul, &[a, b]) => arithmetic(corners(a, b, i64::saturating_mul)),
        (Prim::Neg, &[a]) => arithmetic(Range::new(a.high.saturating_neg(), a.low.saturating_neg())),
        (Prim::Area, &[a, b]) => trusted(corners(a, b, i64::saturating_mul), Range::LENGTH),
        (Prim::Flat, &[row, column, rows]) => {
            let range = corners(row, corners(column, rows, i64::saturating_mul), i64::saturating_add);
            // A row of an input that is sent in slices may lie past any integer, so this is never a single value.
            trusted(range.join(Range::new(0, 1)), Range::LENGTH)
        }
        (Prim::Div, &[a, b]) => corners(a, b, |a, b| a / b.max(1)),
        (Prim::Rem, &[a, b]) => {
            let most = b.high.max(1) - 1;
            Range::new(a.low.clamp(-most, 0), a.high.clamp(0, most))
        }
        (Prim::Min, &[a, b]) => corners(a, b, i64::min),
        (Prim::Max, &[a, b]) => corners(a, b, i64::max),
        (Prim::Clamp, &[a, low, high]) => corners(corners(a, low, i64::max), high, i64::min),
        (Prim::Select, &[_, a, b]) => a.join(b),
        (Prim::And, &[a, b]) if a.low >= 0 || b.low >= 0 => Range::new(0, if b.low >= 0 { b.high } else { a.high }),
        (Prim::Exponent, _) => Range::new(-1100, 1100),
        (Prim::Convert(_), &[a]) => match values[operands[0]].ty.scalar() {
            Scalar::Bool => Range::new(0, 1),
            Scalar::Int | Scalar::Long if a.within(Range::of(scalar)) => a,
            _ => Range::of(scalar),
        },
        _ => Range::of(scalar),
    }
}

/// Whether a double, or each element of an array, is 0 or more, or NaN.
pub fn is_never_negative(values: &Values, value: ValueId) -> bool {
    values[value].range.low >= 0
}

fn gives_nothing_negative(values: &Values, prim: Prim, operands: &[ValueId]) -> bool {
    let all = |operands: &[ValueId]| operands.iter().all(|&it| is_never_negative(values, it));
    match prim {
        Prim::Math(Math::Abs | Math::Exp) | Prim::Binade | Prim::Salt => true,
        Prim::Mul if operands[0] == operands[1] => true,
        Prim::Add | Prim::Mul | Prim::Div | Prim::Min | Prim::Math(Math::Sqrt) => all(operands),
        Prim::Max | Prim::Refine | Prim::Mark(Mark::Off | Mark::Within) => all(&operands[..1]),
        Prim::Select => all(&operands[1..]),
        Prim::Convert(_) => all(operands) || values[operands[0]].ty.scalar() == Scalar::Bool,
        _ => false,
    }
}

/// A value that is NaN just when this one is. Looking past the precise form of a sum lets that go unused.
pub fn source_of_nan(values: &Values, value: ValueId) -> ValueId {
    let square = values.made_by(Prim::Math(Math::Sqrt), value).filter(|&[square]| is_never_negative(values, square));
    values.made_by(Prim::Refine, square.map_or(value, |[square]| square)).map_or(value, |[plain, _]| plain)
}

/// An unknown of a linear form. The number of items may have no value yet.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Atom {
    Value(ValueId),
    Items,
}

#[derive(Clone, Default)]
pub struct Linear {
    terms: Vec<(Atom, i128)>,
    constant: i128,
}

impl Linear {
    /// `constant`, plus each value times its factor.
    pub fn new(values: &Values, terms: &[(ValueId, i64)], constant: i64) -> Linear {
        let mut form = Linear { terms: Vec::new(), constant: constant.into() };
        terms.iter().for_each(|&(value, factor)| form.add(values, value, factor.into(), REACH));
        form
    }

    fn add(&mut self, values: &Values, value: ValueId, factor: i128, reach: u32) {
        let whole = |value| values.whole(value).map(i128::from);
        let parts = match &values[value].def {
            Def::Const(_) => return self.constant += factor * whole(value).unwrap_or(0),
            Def::Parameter(Parameter::Items) => return self.add_atom(Atom::Items, factor),
            Def::Prim(prim, operands) if reach > 0 && factor.abs() < 1 << 40 => match (prim, operands.as_slice()) {
                (Prim::Add, &[a, b]) => Some(vec![(a, 1), (b, 1)]),
                (Prim::Sub, &[a, b]) => Some(vec![(a, 1), (b, -1)]),
                (Prim::Neg, &[a]) => Some(vec![(a, -1)]),
                (Prim::Mul | Prim::Area, &[a, b]) => product(values, a, b).map(|part| vec![part]),
                (Prim::Flat, &[row, a, b]) => product(values, a, b).map(|part| vec![(row, 1), part]),
                (Prim::Convert(Scalar::Long), &[a]) if values[a].ty.scalar() == Scalar::Int => Some(vec![(a, 1)]),
                _ => None,
            },
            _ => None,
        };
        match parts {
            Some(parts) => parts.into_iter().for_each(|(part, by)| self.add(values, part, factor * by, reach - 1)),
            None => self.add_atom(Atom::Value(value), factor),
        }
    }

    fn add_atom(&mut self, atom: Atom, factor: i128) {
        match self.terms.iter_mut().find(|(known, _)| *known == atom) {
            Some(term) => term.1 += factor,
            None => self.terms.push((atom, factor)),
        }
        self.terms.retain(|&(_, factor)| factor != 0);
    }

    fn lowest(&self, values: &Values) -> i128 {
        let term = |&(atom, factor): &(Atom, i128)| {
            let range = match atom {
                Atom::Value(value) => values[value].range,
                Atom::Items => Range::new(1, MAX_LENGTH.into()),
            };
            factor.saturating_mul((if factor > 0 { range.low } else { range.high }).into())
        };
        self.terms.iter().map(term).fold(self.constant, i128::saturating_add)
    }

    /// Replaces the latest atom that differs by item with a bound that can only lower the form.
    fn eliminate(&mut self, values: &Values) -> bool {
        let varying = self.terms.iter().enumerate().filter_map(|(at, &(atom, factor))| match atom {
            Atom::Value(value) if !values[value].uniform => Some((value, factor, at)),
            _ => None,
        });
        let Some((value, factor, at)) = varying.max() else { return false };
        self.terms.remove(at);
        match (factor < 0).then(|| upper_bound(values, value)).flatten() {
            Some((bound, offset)) => {
                match bound {
                    Atom::Value(bound) => self.add(values, bound, factor, REACH),
                    Atom::Items => self.add_atom(Atom::Items, factor),
                }
                self.constant += factor * offset;
            }
            None => self.constant = Linear { terms: vec![(Atom::Value(value), factor)], ..*self }.lowest(values),
        }
        true
    }

    pub fn is_never_negative(&self, values: &Values) -> bool {
        let mut form = self.clone();
        (0..REACH)
            .map_while(|step| (step == 0 || form.eliminate(values)).then(|| form.lowest(values)))
            .any(|it| it >= 0)
    }

    /// A condition on the parameters alone under which the form is never negative.
    pub fn sufficient_condition(mut self, ir: &Builder) -> Option<ValueId> {
        if self.is_never_negative(&ir.values()) {
            return Some(ir.of(true));
        }
        (0..2 * REACH).find(|_| !self.eliminate(&ir.values()))?;
        let small = |number: i128, bits: u32| (number.unsigned_abs() < 1 << bits).then_some(number as i64);
        let mut total = ir.of(small(self.constant, 60)?);
        for &(atom, factor) in &self.terms {
            let value = match atom {
                Atom::Value(value) => Some(value).filter(|&value| ir.scalar(value) == Scalar::Int)?,
                Atom::Items => ir.items(),
            };
            total = ir.add(total, ir.mul(ir.convert(Scalar::Long, value), small(factor, 24)?));
        }
        Some(ir.le(0i64, total))
    }
}

/// Whether `extent` is `other`, or else the 0 that stands for it where a check has failed.
pub fn is_same_unless_zero(values: &Values, extent: ValueId, other: ValueId) -> bool {
    let Some([test, own, zero]) = values.made_by(Prim::Select, extent).filter(|_| extent != other) else {
        return extent == other;
    };
    let is_equal =
        values.made_by(Prim::Equal, test).is_some_and(|sides| sides == [own, other] || sides == [other, own]);
    values.whole(zero) == Some(0) && (own == other || is_equal)
}

/// A product with a constant, as the other value and that constant.
fn product(values: &Values, a: ValueId, b: ValueId) -> Option<(ValueId, i128)> {
    [(a, b), (b, a)].into_iter().find_map(|(a, b)| Some((a, values.whole(b)?.into())))
}

/// The count of the loop that `index` runs over. Within the loop it is positive.
fn count_of(values: &Values, index: ValueId) -> Option<ValueId> {
    let Def::Index { count: Some(count) } = values[index].def else { return None };
    Some(
        values
            .made_by(Prim::Max, count)
            .filter(|&[_, zero]| values.whole(zero) == Some(0))
            .map_or(count, |[count, _]| count),
    )
}

/// An atom and an offset whose sum `value` cannot exceed.
fn upper_bound_value(values: &Values, value: ValueId) -> Option<(ValueId, i128)> {
    // The other extent, where `index` runs over a matrix with so many rows.
    let columns = |index, rows| {
        let count = count_of(values, index)?;
        values.made_by(Prim::Area, count).filter(|&[found, _]| found == rows).map(|[_, columns]| columns)
    };
    match &values[value].def {
        Def::Index { .. } => Some((count_of(values, value)?, -1)),
        Def::Pinned { at_most } => Some(((*at_most)?, 0)),
        Def::Prim(prim, operands) => match (prim, operands.as_slice()) {
            (Prim::Rem, &[index, rows]) if values[rows].range.low > 0 || columns(index, rows).is_some() => {
                Some((rows, -1))
            }
            (Prim::Div, &[index, rows]) => Some((columns(index, rows)?, -1)),
            (Prim::Min, &[a, b]) => Some((if values[b].uniform && values.whole(b).is_none() { b } else { a }, 0)),
            _ => None,
        },
        _ => None,
    }
}

fn upper_bound(values: &Values, value: ValueId) -> Option<(Atom, i128)> {
    match values[value].def {
        Def::Item => Some((Atom::Items, -1)),
        _ => upper_bound_value(values, value).map(|(bound, offset)| (Atom::Value(bound), offset)),
    }
}

/// Whether `a + gap <= b` always.
pub fn proves_at_most(values: &Values, a: ValueId, gap: i64, b: ValueId) -> bool {
    values[a].range.high.saturating_add(gap) <= values[b].range.low
        || Linear::new(values, &[(b, 1), (a, -1)], -gap).is_never_negative(values)
}

pub fn constant_difference(values: &Values, a: ValueId, b: ValueId) -> Option<i64> {
    let form = Linear::new(values, &[(a, 1), (b, -1)], 0);
    form.terms.is_empty().then_some(form.constant as i64)
}

/// `a - b` in the first turn of the loop over `index`, if that is a constant.
pub fn first_difference(values: &Values, a: ValueId, b: ValueId, index: ValueId) -> Option<i64> {
    let form = Linear::new(values, &[(a, 1), (b, -1)], 0);
    form.terms.iter().all(|&(atom, _)| atom == Atom::Value(index)).then_some(form.constant as i64)
}

/// Whether `value` is another in each turn of the loop over `index`.
pub fn is_one_to_one(values: &Values, value: ValueId, index: ValueId) -> bool {
    let is_steady = |part: &ValueId| {
        let mut moves = false;
        values.reach(*part, &mut Default::default(), |it| moves |= it >= index && values.is_pinned(it));
        !moves
    };
    let (prim, operands) = match &values[value].def {
        Def::Prim(prim, operands) => (*prim, operands),
        _ => return value == index,
    };
    let moving: Vec<_> = (0..operands.len()).filter(|&at| !is_steady(&operands[at])).collect();
    let parts = match (prim, &moving[..]) {
        (Prim::Add | Prim::Sub | Prim::Flat, [0 | 1]) | (Prim::Select, [1, 2]) => &moving[..],
        _ => return false,
    };
    parts.iter().all(|&at| is_one_to_one(values, operands[at], index))
}

/// Whether `value` is a loop's index plus what the host can work out.
pub fn moves_in_step(values: &Values, value: ValueId, index: ValueId) -> bool {
    let offset = Linear::new(values, &[(value, 1), (index, -1)], 0);
    offset.terms.iter().all(|(atom, _)| !matches!(*atom, Atom::Value(part) if !values[part].uniform))
}
