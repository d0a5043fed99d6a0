//! Instructions on the vector and mask registers. A double is the first lane of a vector.

use super::encoding::{Assembler, Map, Place, Prefix, SPARE_MASK, Vex};
use super::registers::spare_vector;
use super::scalars::{MOVE_VECTOR, memory, on_masks, storing};
use crate::form::{Access, Condition, Op, Stored, Type};
use regalloc2::RegClass;

const MOVE_DOUBLE: Vex = Vex::new(Prefix::XF2, Map::X0F, 0x10);
const FROM_GENERAL: Vex = Vex::new(Prefix::X66, Map::X0F, 0x6E).with_w(true);
const BROADCAST: Vex = Vex::new(Prefix::X66, Map::X0F38, 0x19);
const WIDEN_INTS: Vex = Vex::new(Prefix::X66, Map::X0F38, 0x25).with_w(false);
const EQUAL_LONGS: Vex = Vex::new(Prefix::X66, Map::X0F38, 0x29);

impl Assembler {
    /// `types` are those of the sources, and then that of the result.
    pub fn vector(&mut self, op: Op, types: &[Type], result: u8, sources: &[Place]) {
        let (ty, is_vector) = (types[0], types.iter().any(|ty| ty.is_vector()));
        let length = if is_vector { self.length() } else { 0 };
        let packed = |map, code| Vex::new(Prefix::X66, map, code).with_length(length);
        let arithmetic =
            |code| Vex { prefix: if is_vector { Prefix::X66 } else { Prefix::XF2 }, ..packed(Map::X0F, code) };
        let binary = match (op, ty) {
            (Op::And, Type::Mask) if self.has_masks() => on_masks(0x41, true),
            (Op::AndNot, Type::Mask) if self.has_masks() => on_masks(0x42, true),
            (Op::Or, Type::Mask) if self.has_masks() => on_masks(0x45, true),
            (Op::Xor, Type::Mask) if self.has_masks() => on_masks(0x47, true),
            (Op::And, _) => packed(Map::X0F, 0x54),
            (Op::AndNot, _) => packed(Map::X0F, 0x55),
            (Op::Or, _) => packed(Map::X0F, 0x56),
            (Op::Xor, _) => packed(Map::X0F, 0x57),
            (Op::Add, Type::Longs) => packed(Map::X0F, 0xD4),
            (Op::Sub, Type::Longs) => packed(Map::X0F, 0xFB),
            (Op::Mul, Type::Longs) => packed(Map::X0F38, 0x40),
            (Op::MulInts, _) => packed(Map::X0F38, 0x28),
            (Op::Min, Type::Longs) => packed(Map::X0F38, 0x39),
            (Op::Max, Type::Longs) => packed(Map::X0F38, 0x3D),
            (Op::Compare(Condition::Equal), Type::Longs) => EQUAL_LONGS.with_length(length),
            (Op::Compare(_), Type::Longs) => packed(Map::X0F38, 0x37),
            (Op::Compare(condition), Type::Doubles) => arithmetic(0xC2).with_immediate(predicate(condition)),
            (Op::Add, _) => arithmetic(0x58),
            (Op::Mul, _) => arithmetic(0x59),
            (Op::Sub, _) => arithmetic(0x5C),
            (Op::Min, _) => arithmetic(0x5D),
            (Op::Div, _) => arithmetic(0x5E),
            (Op::Max, _) => arithmetic(0x5F),
            (Op::Smaller, _) => packed(Map::X0F3A, 0x50).with_immediate(6),
            (Op::Larger, _) => packed(Map::X0F3A, 0x50).with_immediate(7),
            (Op::AddTowardsZero, _) => Vex { rounds: true, length: 3, ..arithmetic(0x58) },
            (Op::Fma, _) => packed(Map::X0F38, if is_vector { 0xB8 } else { 0xB9 }).with_w(true),
            _ => return self.other(op, types, length, result, sources),
        };
        // Of equals and of NaN the processor gives its second operand, and it has only "greater" for whole numbers.
        let is_reversed = matches!((op, ty), (Op::Min | Op::Max, _) | (Op::Compare(_), Type::Longs));
        let [first, second] = if is_reversed { [sources[1], sources[0]] } else { [sources[0], sources[1]] };
        self.vex(binary, result, first.register(), second);
    }

    fn other(&mut self, op: Op, types: &[Type], length: u8, result: u8, sources: &[Place]) {
        let packed = |map, code| Vex::new(Prefix::X66, map, code).with_length(length);
        let with_general = |code| Vex::new(Prefix::XF2, Map::X0F, code).with_w(true);
        match (op, types[0], sources) {
            (Op::Compare(_), ..) => self.scalar(op, types, result, sources),
            (Op::Sqrt, Type::Double, &[a]) => self.vex(Vex::new(Prefix::XF2, Map::X0F, 0x51), result, a.register(), a),
            (Op::Sqrt, _, &[a]) => self.vex(packed(Map::X0F, 0x51), result, 0, a),
            (Op::Round(way), _, &[a]) => self.vex(packed(Map::X0F3A, 0x09).with_immediate(8 | way as u8), result, 0, a),
            (Op::ShiftLeft | Op::ShiftRight, _, &[a, Place::Constant(by)]) => self.vex(
                packed(Map::X0F, 0x73).with_immediate(by as u8),
                if op == Op::ShiftLeft { 6 } else { 2 },
                result,
                a,
            ),
            (Op::Convert, Type::Long, &[a]) => {
                self.clear(result);
                self.vex(with_general(0x2A), result, result, a)
            }
            (Op::Convert, Type::Double, &[a]) => self.vex(with_general(0x2C), result, 0, a),
            (Op::Convert, Type::Longs, &[a]) => {
                self.vex(Vex { prefix: Prefix::XF3, ..packed(Map::X0F, 0xE6) }, result, 0, a)
            }
            (Op::Convert, _, &[a]) => self.vex(packed(Map::X0F, 0x7A), result, 0, a),
            (Op::Reinterpret, Type::Long, &[a]) => self.vex(FROM_GENERAL, result, 0, a),
            (Op::Reinterpret, Type::Double, &[a]) => {
                self.vex(Vex { code: 0x7E, ..FROM_GENERAL }, a.register(), 0, Place::Register(result))
            }
            (Op::Reinterpret, ..) => {}
            (Op::Blend, _, &[mask, on, off]) => {
                let blend = match self.has_masks() {
                    true => Vex { mask: mask.register(), ..packed(Map::X0F38, 0x65) },
                    false => packed(Map::X0F3A, 0x4B).with_immediate(mask.register() << 4),
                };
                self.vex(blend, result, off.register(), on)
            }
            (Op::Splat, Type::Long, &[a]) if self.has_masks() => self.vex(packed(Map::X0F38, 0x7C), result, 0, a),
            (Op::Splat, Type::Long, &[a]) => {
                self.vex(FROM_GENERAL, result, 0, a);
                self.vex(BROADCAST.with_length(length), result, 0, Place::Register(result))
            }
            (Op::Splat, _, &[a]) => self.vex(BROADCAST.with_length(length), result, 0, a),
            (Op::Places, ..) => self.transfer(RegClass::Float, Place::Register(result), Place::Places),
            (Op::Lane(lane), ty, &[a]) => {
                self.transfer(RegClass::Float, Place::on_stack(self.spare_slot), a);
                let element = Place::on_stack(self.spare_slot + 8 * i32::from(lane));
                match ty {
                    Type::Longs => self.transfer(RegClass::Int, Place::Register(result), element),
                    _ => self.vex(MOVE_DOUBLE, result, 0, element),
                }
            }
            (Op::Bits, _, &[a]) if self.has_masks() => self.vex(on_masks(0x93, false), result, 0, a),
            (Op::Bits, _, &[a]) => self.vex(packed(Map::X0F, 0x50), result, 0, a),
            (Op::Argument(offset), _, &[frame]) => {
                self.vex(MOVE_DOUBLE, result, 0, Place::Memory { base: frame.register(), index: None, offset })
            }
            (Op::LoadSplat(access), ..) => self.vex(BROADCAST.with_length(length), result, 0, memory(access, sources)),
            (Op::Load(access), ..) => {
                let mask = sources.get(2).map_or(0, |it| it.register());
                self.vex(Vex { mask, zeroes: mask != 0, ..loading(access, length) }, result, 0, memory(access, sources))
            }
            (Op::Store(access), ..) => self.store(access, length, sources),
            (Op::Gather(access), ..) => self.gather(access, result, memory(access, sources)),
            _ => unreachable!("there is no {op:?} of {types:?}"),
        }
    }

    fn store(&mut self, access: Access, length: u8, sources: &[Place]) {
        let (to, value) = (memory(access, sources), sources[2].register());
        let mask = sources.get(3).map_or(0, |it| it.register());
        if access.stored == Stored::AsItIs {
            self.vex(Vex { mask, ..storing(loading(access, length)) }, value, 0, to);
        } else if self.has_masks() {
            self.vex(Vex { mask, length, ..Vex::new(Prefix::XF3, Map::X0F38, 0x35).with_w(false) }, value, 0, to);
        } else {
            let spare = spare_vector(self.lanes);
            let upper_half = Vex::new(Prefix::X66, Map::X0F3A, 0x19).with_length(length).with_immediate(1);
            self.vex(upper_half, value, 0, Place::Register(spare));
            let even_words = Vex::new(Prefix::None, Map::X0F, 0xC6).with_immediate(0x88);
            self.vex(even_words, spare, value, Place::Register(spare));
            self.vex(storing(MOVE_VECTOR), spare, 0, to);
        }
    }

    fn gather(&mut self, access: Access, result: u8, from: Place) {
        let (length, spare, has_ints) = (self.length(), spare_vector(self.lanes), access.stored == Stored::Int);
        let gather = Vex::new(Prefix::X66, Map::X0F38, 0x91).with_w(!has_ints).with_length(length);
        self.clear(result);
        if self.has_masks() {
            self.transfer(RegClass::Vector, Place::Register(SPARE_MASK), Place::Constant(u64::MAX));
            self.vex(Vex { mask: SPARE_MASK, ..gather }, result, 0, from);
        } else {
            self.vex(EQUAL_LONGS.with_length(length), spare, result, Place::Register(result));
            self.vex(gather, result, spare, from);
        }
        if has_ints {
            self.vex(WIDEN_INTS.with_length(length), result, 0, Place::Register(result));
        }
    }
}

fn loading(access: Access, length: u8) -> Vex {
    match access.stored {
        Stored::Int => WIDEN_INTS.with_length(length),
        _ if length == 0 => MOVE_DOUBLE,
        _ => MOVE_VECTOR.with_length(length),
    }
}

/// Those that raise no signal for NaN.
fn predicate(condition: Condition) -> u8 {
    match condition {
        Condition::Less => 0x11,
        Condition::LessEqual => 0x12,
        Condition::Equal => 0x00,
        Condition::Unordered => 0x03,
    }
}
