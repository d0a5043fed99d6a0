//! What only AVX-512 does in one instruction, in terms of what any processor does.

use crate::builder::{Address, Builder};
use crate::form::*;

/// With this added, a whole number below 2^51 in size is in a double's low bits.
const WHOLE_BITS: f64 = (3u64 << 51) as f64;
/// A processor's own fetching stops at the end of each page.
const BYTES_FETCHED_AHEAD: i32 = 2048;

impl Builder {
    fn has_eight(&self) -> bool {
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

    /// With a vector as the index, it gathers.
    pub fn load(&self, ty: Type, address: Address) -> Value {
        let (access, operands) = self.access(ty, address);
        let op = if self.ty(address.index).is_vector() { Op::Gather(access) } else { Op::Load(access) };
        self.ordered(op, Some(ty), &operands).expect("it has a type")
    }

    pub fn store(&self, address: Address, value: Value) {
        let (access, [base, index]) = self.access(self.ty(value), address);
        self.ordered(Op::Store(access), None, &[base, index, value]);
    }

    /// Asks for the memory that a loop which reads here will soon come to.
    pub fn fetch_ahead(&self, ty: Type, address: Address) {
        let (access, operands) = self.access(ty, address);
        let offset = access.offset.saturating_add(BYTES_FETCHED_AHEAD);
        self.ordered(Op::Prefetch(Access { offset, ..access }), None, &operands);
    }

    fn is_full(&self, mask: Value) -> Value {
        self.compare(Condition::Equal, self.bits(mask), self.long(self.all_bits()))
    }

    /// A lane that is off reads nothing but the element at the base.
    pub fn load_masked(&self, ty: Type, address: Address, mask: Value) -> Value {
        if self.as_constant(mask) == Some(-1) {
            return self.load(ty, address);
        } else if self.has_eight() {
            let (access, [base, index]) = self.access(ty, address);
            return self.ordered(Op::Load(access), Some(ty), &[base, index, mask]).expect("it has a type");
        }
        let gathered = || {
            let index = self.apply(Op::Add, &[self.splat(address.index), self.places()]);
            self.load(ty, Address { index: self.select(mask, index, self.constant(Type::Longs, 0)), ..address })
        };
        self.either(self.is_full(mask), [false, true], |is_full| {
            vec![if is_full { self.load(ty, address) } else { gathered() }]
        })[0]
    }

    pub fn store_masked(&self, address: Address, value: Value, mask: Value) {
        if self.as_constant(mask) == Some(-1) {
            return self.store(address, value);
        } else if self.has_eight() {
            let (access, [base, index]) = self.access(self.ty(value), address);
            self.ordered(Op::Store(access), None, &[base, index, value, mask]);
            return;
        }
        self.either(self.is_full(mask), [false, true], |is_full| {
            if is_full {
                self.store(address, value);
            }
            for lane in (0..self.lanes as u8).filter(|_| !is_full) {
                let is_on = self.with(Op::And, self.with(Op::ShiftRight, self.bits(mask), lane.into()), 1);
                self.either(is_on, [false; 2], |is_on| {
                    if is_on {
                        let index = self.with(Op::Add, address.index, lane.into());
                        self.store(Address { index, ..address }, self.lane(value, lane));
                    }
                    vec![]
                });
            }
            vec![]
        });
    }
}
