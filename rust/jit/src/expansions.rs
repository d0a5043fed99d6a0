//! What only AVX-512 does in one instruction, in terms of what any processor does.

use crate::builder::Builder;
use crate::form::*;

/// With this added, a whole number below 2^51 in size is in a double's low bits.
const WHOLE_BITS: f64 = (3u64 << 51) as f64;

impl Builder {
    pub(crate) fn has_eight(&self) -> bool {
        self.lanes == Lanes::Eight
    }

    pub(crate) fn expansion(&self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let is_lacking = ty == Type::Long || (ty == Type::Longs && !self.has_eight());
        Some(match (op, operands) {
            (Op::Min, &[a, b]) if is_lacking => self.select(self.compare(Condition::Less, b, a), b, a),
            (Op::Max, &[a, b]) if is_lacking => self.select(self.compare(Condition::Less, a, b), b, a),
            (Op::AsInt, &[a]) if ty == Type::Longs => self.with(Op::MulInts, a, 1),
            (Op::Mul, _) if ty == Type::Longs && is_lacking => self.by_lanes(ty, operands, |it| self.apply(op, it)),
            (Op::Div, _) if ty == Type::Longs => self.by_lanes(ty, operands, |it| self.apply(op, it)),
            (Op::ShiftLeft | Op::ShiftRight, &[_, by]) if ty == Type::Longs && self.as_constant(by).is_none() => {
                self.by_lanes(ty, operands, |it| self.apply(op, it))
            }
            _ => return None,
        })
    }

    /// The vector of what `scalar` gives for the operands' lanes.
    pub fn by_lanes(&self, ty: Type, operands: &[Value], scalar: impl Fn(&[Value]) -> Value) -> Value {
        (0..self.lanes as u8).fold(self.constant(ty, 0), |vector, lane| {
            let own = scalar(&operands.iter().map(|&it| self.lane(it, lane)).collect::<Values>());
            let is_here = self.compare(Condition::Equal, self.places(), self.constant(Type::Longs, lane.into()));
            self.select(is_here, self.splat(own), vector)
        })
    }

    /// A whole result must fit. With `is_int`, the whole number has 32 bits at most.
    pub fn convert(&self, ty: Type, value: Value, is_int: bool) -> Value {
        let bits = WHOLE_BITS.to_bits() as i64;
        match ty {
            _ if !ty.is_vector() || self.has_eight() => self.pure(Op::Convert, ty, &[value]),
            Type::Doubles if is_int => self.with(Op::Sub, self.reinterpret(ty, self.with(Op::Add, value, bits)), bits),
            _ if is_int => {
                let shifted = self.with(Op::Add, self.apply(Op::Round(Rounding::TowardsZero), &[value]), bits);
                self.with(Op::Sub, self.reinterpret(ty, shifted), bits)
            }
            _ => self.by_lanes(ty, &[value], |it| self.convert(ty.of_lane(), it[0], false)),
        }
    }
}
