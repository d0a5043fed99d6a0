//! The bytes of instructions, after volume 2 of Intel's Software Developer's Manual.

use crate::form::Lanes;
use rustc_hash::FxHashMap;

/// Of code, of the stack, and of constants.
pub const ALIGNMENT: usize = 64;

pub const RAX: u8 = 0;
pub const RDX: u8 = 2;
pub const RSP: u8 = 4;
pub const RBP: u8 = 5;
/// With the last vector register and the last mask register, it is never given to a value.
pub const SPARE: u8 = 11;
pub const SPARE_MASK: u8 = 7;

/// Where an operand is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Register(u8),
    /// The index comes with its scale.
    Memory {
        base: u8,
        index: Option<(u8, u8)>,
        offset: i32,
    },
    /// An immediate, or else a vector with these bits in each lane.
    Constant(u64),
    /// The vector 0, 1, 2, ...
    Places,
}

impl Place {
    pub fn on_stack(offset: i32) -> Place {
        Place::Memory { base: RSP, index: None, offset }
    }

    pub fn register(self) -> u8 {
        let Place::Register(register) = self else { unreachable!("{self:?} was to be a register") };
        register
    }

    /// The registers that go in the index and the base fields.
    fn fields(self) -> (u8, u8) {
        match self {
            Place::Register(register) => (0, register),
            Place::Memory { base, index, .. } => (index.map_or(0, |(index, _)| index), base),
            Place::Constant(_) | Place::Places => (0, 0),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Prefix {
    None,
    X66,
    XF3,
    XF2,
}

#[derive(Clone, Copy)]
pub enum Map {
    X0F = 1,
    X0F38,
    X0F3A,
}

/// An instruction with a VEX or an EVEX prefix.
#[derive(Clone, Copy)]
pub struct Vex {
    pub prefix: Prefix,
    pub map: Map,
    pub code: u8,
    /// The W bit, under each prefix.
    pub w: [bool; 2],
    /// The binary logarithm of the operands' length in units of 128 bits, or else a way of rounding.
    pub length: u8,
    pub rounds: bool,
    pub mask: u8,
    pub zeroes: bool,
    /// It has no EVEX form.
    pub is_plain: bool,
    pub immediate: Option<u8>,
}

impl Vex {
    /// For 64-bit elements, in 128 bits.
    pub const fn new(prefix: Prefix, map: Map, code: u8) -> Vex {
        let w = [false, true];
        Vex { prefix, map, code, w, length: 0, rounds: false, mask: 0, zeroes: false, is_plain: false, immediate: None }
    }

    pub const fn with_w(self, w: bool) -> Vex {
        Vex { w: [w; 2], ..self }
    }

    pub const fn with_length(self, length: u8) -> Vex {
        Vex { length, ..self }
    }

    pub const fn with_immediate(self, immediate: u8) -> Vex {
        Vex { immediate: Some(immediate), ..self }
    }

    pub const fn plain(self) -> Vex {
        Vex { is_plain: true, ..self }
    }
}

pub struct Assembler {
    pub lanes: Lanes,
    pub bytes: Vec<u8>,
    /// Where the vector that `Op::Lane` picks from is put, on the stack.
    pub spare_slot: i32,
    /// For each constant vector, the displacements that lead to it, each with the end of its instruction.
    constants: FxHashMap<[u64; 8], Vec<[usize; 2]>>,
}

impl Assembler {
    pub fn new(lanes: Lanes, spare_slot: i32) -> Assembler {
        Assembler { lanes, bytes: Vec::new(), spare_slot, constants: FxHashMap::default() }
    }

    pub fn has_masks(&self) -> bool {
        self.lanes == Lanes::Eight
    }

    pub fn put(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
    }

    /// A 64-bit instruction on general registers.
    pub fn wide(&mut self, code: &[u8], register: u8, other: Place) {
        self.general(true, code, register, other);
    }

    pub fn general(&mut self, is_wide: bool, code: &[u8], register: u8, other: Place) {
        let (index, base) = other.fields();
        self.put(&[0x40 | u8::from(is_wide) << 3 | register >> 3 << 2 | index >> 3 << 1 | base >> 3]);
        self.put(code);
        self.operands(register, other, 0);
    }

    /// `second` is 0 for an instruction that has no such operand.
    pub fn vex(&mut self, it: Vex, register: u8, second: u8, other: Place) {
        let (bit, (index, base)) = (|register: u8, at: u8| !register >> at & 1, other.fields());
        let is_extended = self.has_masks() && !it.is_plain;
        let last = u8::from(it.w[usize::from(is_extended)]) << 7 | (!second & 15) << 3 | it.prefix as u8;
        let first = bit(register, 3) << 7 | bit(base, 3) << 5 | it.map as u8;
        if is_extended {
            let x = if let Place::Register(other) = other { bit(other, 4) } else { bit(index, 3) };
            let modes = u8::from(it.zeroes) << 7 | it.length << 5 | u8::from(it.rounds) << 4 | it.mask;
            self.put(&[0x62, first | x << 6 | bit(register, 4) << 4, last | 4, modes | bit(second | index, 4) << 3]);
        } else {
            self.put(&[0xC4, first | bit(index, 3) << 6, last | it.length << 2]);
        }
        self.put(&[it.code]);
        self.operands(register, other, it.immediate.as_slice().len());
        self.put(it.immediate.as_slice());
    }

    /// A displacement has 32 bits or none, since EVEX scales one of 8 in a different way for each instruction.
    fn operands(&mut self, register: u8, other: Place, bytes_after: usize) {
        let field = (register & 7) << 3;
        match other {
            Place::Register(other) => self.put(&[0xC0 | field | other & 7]),
            Place::Memory { base, index, offset } => {
                let mode = if offset == 0 && base & 7 != RBP { 0 } else { 0x80 };
                let (index, scale) = index.unwrap_or((RSP, 1));
                self.put(&[mode | field | 4, (scale.ilog2() as u8) << 6 | (index & 7) << 3 | base & 7]);
                self.put(&offset.to_le_bytes()[..if mode == 0 { 0 } else { 4 }]);
            }
            Place::Constant(_) | Place::Places => {
                let lanes = std::array::from_fn(|at| if let Place::Constant(bits) = other { bits } else { at as u64 });
                self.put(&[field | 5, 0, 0, 0, 0]);
                self.constants.entry(lanes).or_default().push([self.bytes.len() - 4, self.bytes.len() + bytes_after]);
            }
        }
    }

    /// Has the displacement `at` lead from `end` to `target`.
    pub fn patch(&mut self, [at, end]: [usize; 2], target: usize) {
        self.bytes[at..at + 4].copy_from_slice(&(target as i32 - end as i32).to_le_bytes());
    }

    /// Pads with instructions that do nothing.
    pub fn align(&mut self, alignment: usize) {
        const LONG: [u8; 8] = [0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0];
        const SHORT: [u8; 4] = [0x0F, 0x1F, 0x40, 0];
        while let missing @ 1.. = self.bytes.len().next_multiple_of(alignment) - self.bytes.len() {
            self.put(if missing >= 8 {
                &LONG
            } else if missing >= 4 {
                &SHORT
            } else {
                &[0x66, 0x66, 0x90][3 - missing..]
            });
        }
    }

    /// The code, with its constants after it.
    pub fn finish(mut self) -> Vec<u8> {
        self.align(ALIGNMENT);
        for (lanes, uses) in std::mem::take(&mut self.constants) {
            uses.into_iter().for_each(|displacement| self.patch(displacement, self.bytes.len()));
            lanes[..self.lanes as usize].iter().for_each(|lane| self.put(&lane.to_le_bytes()));
        }
        self.bytes
    }
}
