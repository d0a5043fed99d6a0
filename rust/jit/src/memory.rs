//! Loads and stores, and the cheapest forms of their addresses.

use crate::builder::Builder;
use crate::form::*;

/// A processor's own fetching stops at the end of each page.
const BYTES_FETCHED_AHEAD: i32 = 1024;

#[derive(Clone, Copy)]
pub struct Address {
    pub base: Value,
    /// In elements.
    pub index: Value,
    pub stored: Stored,
}

impl Builder {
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

    /// The base and the index. What stays the same in a loop goes into the base, and constants into the offset.
    fn access(&self, ty: Type, Address { mut base, mut index, stored }: Address) -> (Access, [Value; 2]) {
        let (mut scale, mut offset) = (stored.bytes(ty), 0);
        let mut add = |base: &mut Value, part: Value, scale: i64| {
            let bytes = self.as_constant(part).and_then(|it| i32::try_from(it.checked_mul(scale)?).ok());
            match bytes.and_then(|bytes| bytes.checked_add(offset)) {
                Some(sum) => offset = sum,
                None => *base = self.apply(Op::Add, &[*base, self.with(Op::Mul, part, scale)]),
            }
        };
        if let Some((Op::Add, parts)) =
            self.maker(base).filter(|it| it.1.last().and_then(|&it| self.as_constant(it)).is_some())
        {
            base = parts[0];
            add(&mut base, parts[1], 1);
        }
        let is_steadier = |a: Value, b: Value| self.as_constant(a).is_some() || self.depth(a) < self.depth(b);
        while let Some((op, parts)) = self.maker(index).filter(|_| self.ty(index) == Type::Long) {
            match (op, &parts[..]) {
                (Op::Add, &[a, b] | &[b, a]) if is_steadier(a, b) => {
                    add(&mut base, a, scale);
                    index = b;
                }
                (Op::ShiftLeft, &[a, by]) if fits_scale(self.as_constant(by), scale) => {
                    (index, scale) = (a, scale << self.as_constant(by).unwrap_or(0));
                }
                _ => break,
            }
        }
        if self.ty(index) == Type::Long && self.as_constant(index).is_some() {
            add(&mut base, std::mem::replace(&mut index, self.long(0)), scale);
        }
        let index = self.with(Op::Mul, index, (scale / 8).max(1));
        (Access { stored, scale: scale.min(8) as u8, offset }, [base, index])
    }
}

/// Whether a shift of an index can go into its scale.
fn fits_scale(by: Option<i64>, scale: i64) -> bool {
    by.is_some_and(|by| (0..16).contains(&by)) && scale < 1 << 16
}
