//! Instructions on the general registers and the flags, and moves of all kinds.

use super::encoding::{Assembler, Map, Place, Prefix, Vex};
use crate::form::{Access, Condition, Op, Stored, Type};
use regalloc2::RegClass;

pub const MOVE_VECTOR: Vex = Vex::new(Prefix::X66, Map::X0F, 0x10);
const COMPARE_DOUBLES: Vex = Vex::new(Prefix::X66, Map::X0F, 0x2E);
const SIGN_EXTEND: [u8; 1] = [0x63];

/// The instruction that stores what this one loads.
pub fn storing(load: Vex) -> Vex {
    Vex { code: load.code + 1, ..load }
}

/// An instruction on mask registers.
pub fn on_masks(code: u8, has_two_sources: bool) -> Vex {
    Vex::new(Prefix::X66, Map::X0F, code).plain().with_length(has_two_sources.into())
}

pub fn memory(access: Access, sources: &[Place]) -> Place {
    let index = if let Place::Register(index) = sources[1] { Some((index, access.scale)) } else { None };
    Place::Memory { base: sources[0].register(), index, offset: access.offset }
}

impl Assembler {
    /// The length of a whole vector.
    pub fn length(&self) -> u8 {
        (self.lanes as u8 / 2).ilog2() as u8
    }

    /// It leaves the flags as they are.
    pub fn transfer(&mut self, class: RegClass, to: Place, from: Place) {
        let vector = MOVE_VECTOR.with_length(self.length());
        match (class, to, from) {
            (RegClass::Int, Place::Register(to), Place::Constant(bits)) => match i32::try_from(bits as i64) {
                Ok(small) => self.with_immediate(0xC7, 0, to, &small.to_le_bytes()),
                Err(_) => self.put(&[&[0x48 | to >> 3, 0xB8 | to & 7][..], &bits.to_le_bytes()].concat()),
            },
            (RegClass::Int, Place::Register(to), _) => self.wide(&[0x8B], to, from),
            (RegClass::Int, ..) => self.wide(&[0x89], from.register(), to),
            (RegClass::Float, Place::Register(to), Place::Constant(0)) => self.clear(to),
            (RegClass::Float, Place::Register(to), _) => self.vex(vector, to, 0, from),
            (RegClass::Float, ..) => self.vex(storing(vector), from.register(), 0, to),
            (RegClass::Vector, Place::Register(to), Place::Constant(bits)) => {
                self.vex(on_masks(if bits == 0 { 0x47 } else { 0x46 }, true), to, 0, Place::Register(0))
            }
            (RegClass::Vector, Place::Register(to), _) => self.vex(on_masks(0x90, false), to, 0, from),
            (RegClass::Vector, ..) => self.vex(on_masks(0x91, false), from.register(), 0, to),
        }
    }

    /// Sets a vector to 0, which also frees what follows from waiting for its old value.
    pub fn clear(&mut self, vector: u8) {
        self.vex(Vex::new(Prefix::X66, Map::X0F, 0x57), vector, vector, Place::Register(vector));
    }

    fn with_immediate(&mut self, code: u8, extension: u8, register: u8, immediate: &[u8]) {
        self.wide(&[code], extension, Place::Register(register));
        self.put(immediate);
    }

    /// `register = register op other`, or for a comparison the flags alone.
    pub fn arithmetic(&mut self, op: Op, register: u8, other: Place) {
        let number = match op {
            Op::Or => 1,
            Op::And => 4,
            Op::Sub => 5,
            Op::Xor => 6,
            Op::Compare(_) => 7,
            _ => unreachable!("{op:?} is not of this group"),
        };
        match other {
            Place::Constant(bits) => match i8::try_from(bits as i64) {
                Ok(small) => self.with_immediate(0x83, number, register, &small.to_le_bytes()),
                Err(_) => self.with_immediate(0x81, number, register, &(bits as i32).to_le_bytes()),
            },
            _ => self.wide(&[number << 3 | 3], register, other),
        }
    }

    /// Gives the code of the flags that say that the condition holds. Its last bit turns it into its opposite.
    pub fn set_flags(&mut self, condition: Condition, ty: Type, a: Place, b: Place) -> u8 {
        match ty {
            Type::Long => self.arithmetic(Op::Compare(condition), a.register(), b),
            _ => self.vex(COMPARE_DOUBLES, b.register(), 0, a),
        }
        match (condition, ty) {
            (Condition::Less, Type::Long) => 0xC,
            (Condition::LessEqual, Type::Long) => 0xE,
            (Condition::Equal, _) => 0x4,
            (Condition::Less, _) => 0x7,
            (Condition::LessEqual, _) => 0x3,
            (Condition::Unordered, _) => 0xA,
        }
    }

    /// `types` are those of the sources, and then that of the result.
    pub fn scalar(&mut self, op: Op, types: &[Type], result: u8, sources: &[Place]) {
        match (op, sources) {
            (Op::Add, &[a, b]) => {
                let (index, offset) = match b {
                    Place::Constant(bits) => (None, bits as i32),
                    _ => (Some((b.register(), 1)), 0),
                };
                self.wide(&[0x8D], result, Place::Memory { base: a.register(), index, offset })
            }
            (Op::Sub | Op::And | Op::Or | Op::Xor, &[_, b]) => self.arithmetic(op, result, b),
            (Op::Mul, &[_, Place::Constant(bits)]) => {
                self.with_immediate(0x69, result, result, &(bits as i32).to_le_bytes())
            }
            (Op::Mul, &[_, b]) => self.wide(&[0x0F, 0xAF], result, b),
            (Op::Div, &[_, b]) => {
                self.put(&[0x48, 0x99]);
                self.wide(&[0xF7], 7, b)
            }
            (Op::ShiftLeft, &[_, by]) => self.shift(4, Prefix::X66, result, by),
            (Op::ShiftRight, &[_, by]) => self.shift(5, Prefix::XF2, result, by),
            (Op::ShiftSigned, &[_, by]) => self.shift(7, Prefix::XF3, result, by),
            (Op::AsInt, &[a]) => self.wide(&SIGN_EXTEND, result, a),
            (Op::Compare(condition), &[a, b]) => {
                let flags = self.set_flags(condition, types[0], a, b);
                self.general(false, &[0x0F, 0x90 | flags], 0, Place::Register(result));
                self.general(false, &[0x0F, 0xB6], result, Place::Register(result))
            }
            (Op::Select(condition), &[a, b, yes, _]) => {
                let flags = self.set_flags(condition, types[0], a, b);
                if types[2] == Type::Long {
                    return self.wide(&[0x0F, 0x40 | flags], result, yes);
                }
                self.put(&[0x70 | (flags ^ 1), 0]);
                let start = self.bytes.len();
                self.vex(MOVE_VECTOR, result, 0, yes);
                self.bytes[start - 1] = (self.bytes.len() - start) as u8;
            }
            (Op::Argument(offset), &[frame]) => {
                self.wide(&[0x8B], result, Place::Memory { base: frame.register(), index: None, offset })
            }
            (Op::Load(access), _) => self.wide(
                if access.stored == Stored::Int { &SIGN_EXTEND } else { &[0x8B] },
                result,
                memory(access, sources),
            ),
            (Op::Store(access), &[.., value]) => {
                self.put(if access.stored == Stored::Short { &[0x66] } else { &[] });
                self.general(access.stored == Stored::AsItIs, &[0x89], value.register(), memory(access, sources))
            }
            (Op::Prefetch(access), _) => self.general(false, &[0x0F, 0x18], 1, memory(access, sources)),
            _ => unreachable!("there is no {op:?} of {types:?}"),
        }
    }

    fn shift(&mut self, extension: u8, prefix: Prefix, register: u8, by: Place) {
        match by {
            Place::Constant(bits) => self.with_immediate(0xC1, extension, register, &[bits as u8]),
            _ => {
                let shift = Vex::new(prefix, Map::X0F38, 0xF7).with_w(true).plain();
                self.vex(shift, register, by.register(), Place::Register(register))
            }
        }
    }
}
