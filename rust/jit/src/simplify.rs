//! Arithmetic and comparisons, in the cheapest forms that say the same.

use crate::builder::Builder;
use crate::form::*;

impl Builder {
    /// An operation whose result has the type of its first operand.
    pub fn apply(&self, op: Op, operands: &[Value]) -> Value {
        let ty = self.ty(operands[0]);
        let simpler = match *operands {
            [a, b] if ty.is_whole() || ty == Type::Mask => self.of_wholes(op, ty, a, b),
            [a] if op == Op::AsInt => self.as_constant(a).map(|it| self.constant(ty, it as i32 as u64)),
            _ => None,
        };
        simpler.or_else(|| self.expansion(op, ty, operands)).unwrap_or_else(|| self.pure(op, ty, operands))
    }

    /// The same with a constant, given by its bits, as the second operand.
    pub fn with(&self, op: Op, value: Value, bits: i64) -> Value {
        self.apply(op, &[value, self.constant(self.ty(value), bits as u64)])
    }

    fn of_wholes(&self, op: Op, ty: Type, a: Value, b: Value) -> Option<Value> {
        let constant = |number: i64| self.constant(ty, number as u64);
        Some(match (op, self.as_constant(a), self.as_constant(b)) {
            (Op::Add, Some(a), Some(b)) => constant(a.wrapping_add(b)),
            (Op::Mul, Some(a), Some(b)) => constant(a.wrapping_mul(b)),
            (Op::And, Some(a), Some(b)) => constant(a & b),
            (Op::Or, Some(a), Some(b)) => constant(a | b),
            (Op::Xor, Some(a), Some(b)) => constant(a ^ b),
            (Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor, Some(_), None) => self.apply(op, &[b, a]),
            (Op::Sub, _, Some(b)) => self.with(Op::Add, a, b.wrapping_neg()),
            (Op::Add | Op::Or | Op::Xor | Op::ShiftLeft | Op::ShiftRight, _, Some(0))
            | (Op::Mul | Op::Div, _, Some(1))
            | (Op::And, _, Some(-1)) => a,
            (Op::Mul | Op::And, _, Some(0)) | (Op::Or, _, Some(-1)) => b,
            (Op::Mul, _, Some(b @ 2..)) if b.count_ones() == 1 => self.with(Op::ShiftLeft, a, b.ilog2().into()),
            (Op::Add | Op::Xor, _, Some(_)) => match self.maker(a)? {
                (own, inner) if own == op && self.as_constant(inner[1]).is_some() => {
                    self.apply(op, &[inner[0], self.apply(op, &[inner[1], b])])
                }
                _ => return None,
            },
            (Op::And, ..) if ty == Type::Mask => {
                let without = |a, b| Some(self.pure(Op::AndNot, ty, &[self.negated(a)?, b]));
                without(a, b).or_else(|| without(b, a))?
            }
            _ => return None,
        })
    }

    pub fn not(&self, truth: Value) -> Value {
        self.with(Op::Xor, truth, self.truth_bits(truth))
    }

    fn truth_bits(&self, truth: Value) -> i64 {
        if self.ty(truth) == Type::Mask { -1 } else { 1 }
    }

    /// What a truth is the opposite of.
    fn negated(&self, truth: Value) -> Option<Value> {
        let (op, operands) = self.maker(truth)?;
        (op == Op::Xor && self.as_constant(operands[1]) == Some(self.truth_bits(truth))).then(|| operands[0])
    }

    pub fn compare(&self, condition: Condition, a: Value, b: Value) -> Value {
        match (condition, self.ty(a)) {
            (Condition::Equal, ty) if a == b && !ty.is_whole() => self.not(self.compare(Condition::Unordered, a, a)),
            (Condition::Equal, Type::Double) if self.lanes > Lanes::Two => {
                let at_most = |a, b| self.compare(Condition::LessEqual, a, b);
                self.apply(Op::And, &[at_most(a, b), at_most(b, a)])
            }
            (Condition::LessEqual, Type::Longs) => self.not(self.compare(Condition::Less, b, a)),
            (_, ty) => self.pure(Op::Compare(condition), if ty.is_vector() { Type::Mask } else { Type::Long }, &[a, b]),
        }
    }

    /// A comparison, and whether a truth holds when that does or when it does not. Flags last for no time, so the
    /// comparison is made again where it is needed.
    pub(crate) fn test(&self, truth: Value) -> (Condition, [Value; 2], bool) {
        match (self.negated(truth), self.maker(truth)) {
            (Some(opposite), _) => {
                let (condition, operands, holds) = self.test(opposite);
                (condition, operands, !holds)
            }
            (_, Some((Op::Compare(condition), operands))) => (condition, [operands[0], operands[1]], true),
            _ => (Condition::Equal, [truth, self.long(0)], false),
        }
    }

    pub fn select(&self, truth: Value, yes: Value, no: Value) -> Value {
        let ty = self.ty(yes);
        match self.as_constant(truth) {
            _ if yes == no => yes,
            Some(bits) => [yes, no][usize::from(bits == 0)],
            None if ty == Type::Mask => {
                self.apply(Op::Or, &[self.apply(Op::And, &[truth, yes]), self.apply(Op::And, &[self.not(truth), no])])
            }
            None if ty.is_vector() => match self.negated(truth) {
                Some(opposite) => self.select(opposite, no, yes),
                None => self.pure(Op::Blend, ty, &[truth, yes, no]),
            },
            None => {
                let (condition, [a, b], holds) = self.test(truth);
                self.pure(Op::Select(condition), ty, &if holds { [a, b, yes, no] } else { [a, b, no, yes] })
            }
        }
    }

    pub fn reinterpret(&self, ty: Type, value: Value) -> Value {
        match (self.as_constant(value), self.maker(value)) {
            (Some(bits), _) => self.constant(ty, bits as u64),
            (_, Some((Op::Reinterpret, from))) if self.ty(from[0]) == ty => from[0],
            _ => self.pure(Op::Reinterpret, ty, &[value]),
        }
    }

    pub fn splat(&self, value: Value) -> Value {
        let ty = if self.ty(value) == Type::Double { Type::Doubles } else { Type::Longs };
        match (self.as_constant(value), self.maker(value)) {
            (Some(bits), _) => self.constant(ty, bits as u64),
            // A load fills the lanes at no cost.
            (_, Some((Op::Load(access), operands))) if ty == Type::Doubles && self.is_fresh(value) => {
                self.ordered(Op::LoadSplat(access), Some(ty), &operands).expect("it has a type")
            }
            _ => self.pure(Op::Splat, ty, &[value]),
        }
    }

    pub fn places(&self) -> Value {
        self.pure(Op::Places, Type::Longs, &[])
    }

    pub fn lane(&self, vector: Value, lane: u8) -> Value {
        let ty = self.ty(vector).of_lane();
        let constant = self.as_constant(vector).map(|bits| self.constant(ty, bits as u64));
        constant.unwrap_or_else(|| self.pure(Op::Lane(lane), ty, &[vector]))
    }

    pub fn bits(&self, mask: Value) -> Value {
        let constant = self.as_constant(mask).map(|bits| self.long(bits & self.all_bits()));
        constant.unwrap_or_else(|| self.pure(Op::Bits, Type::Long, &[mask]))
    }

    pub(crate) fn all_bits(&self) -> i64 {
        (1 << self.lanes as u32) - 1
    }

    pub fn argument(&self, ty: Type, offset: i32) -> Value {
        self.pure(Op::Argument(offset), ty, &[self.frame])
    }
}
