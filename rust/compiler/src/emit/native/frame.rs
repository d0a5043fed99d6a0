//! Where things lie in a kernel's frame. No function calls itself, so all have fixed places. Offsets are in bytes.

use crate::ir::{Const, Precision, Scalar};
use crate::kernel::{BlockId, Kernel, Port, Space, Var};
use crate::launch::NativeKernel;
use rustc_hash::FxHashMap;

const VECTOR_BYTES: usize = 64;
/// Room for the widest value, which is a vector of streams.
const SPARE_BYTES: usize = 6 * VECTOR_BYTES;

pub struct Frame {
    pub ports: FxHashMap<Port, i32>,
    /// The word with each function's address.
    pub links: FxHashMap<BlockId, i32>,
    /// By memory, for those that are no ports.
    pub memories: Vec<i32>,
    /// For a value on its way to a routine, or to one of its lanes.
    pub spare: i32,
    /// Where a variable waits while a function runs that uses it.
    homes: FxHashMap<Var, i32>,
    first_link: usize,
    presets: Vec<(usize, u64)>,
    bytes: usize,
}

impl Frame {
    pub fn new(kernel: &Kernel, functions: &[BlockId]) -> Frame {
        let (ports, words) = (kernel.ports(), |first: usize| (first..).map(|word| 8 * word as i32));
        let first_link = NativeKernel::ARGUMENTS + ports.len();
        let mut frame = Frame {
            ports: ports.into_iter().zip(words(NativeKernel::ARGUMENTS)).collect(),
            links: functions.iter().copied().zip(words(first_link + 1)).collect(),
            memories: vec![],
            spare: 0,
            homes: FxHashMap::default(),
            first_link,
            presets: vec![],
            bytes: 8 * (first_link + 1 + functions.len()),
        };
        frame.spare = frame.take(SPARE_BYTES);
        for memory in &kernel.memories {
            let offset = match &memory.space {
                Space::Global(_) => 0,
                Space::Local(length) | Space::Private(length) => frame.take(8 * *length as usize),
                Space::Constant(table) => frame.table(table, kernel.precision),
            };
            frame.memories.push(offset);
        }
        frame
    }

    fn take(&mut self, bytes: usize) -> i32 {
        let offset = self.bytes.next_multiple_of(bytes.next_power_of_two().clamp(8, VECTOR_BYTES));
        self.bytes = offset + bytes;
        offset as i32
    }

    fn table(&mut self, table: &[Const], precision: Precision) -> i32 {
        let is_narrow = |it: &Const| {
            it.scalar() != Scalar::Long && (it.scalar() != Scalar::Double || precision != Precision::Double)
        };
        let bytes = |it: &Const| bits(*it, precision).to_le_bytes().into_iter().take(if is_narrow(it) { 4 } else { 8 });
        let mut bytes: Vec<u8> = table.iter().flat_map(bytes).collect();
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        let offset = self.take(bytes.len());
        self.presets.extend((offset as usize / 8..).zip(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes)));
        offset
    }

    pub fn home(&mut self, var: Var, bytes: usize) -> i32 {
        self.homes.get(&var).copied().unwrap_or_else(|| {
            let offset = self.take(bytes);
            *self.homes.entry(var).or_insert(offset)
        })
    }

    pub fn finish(self, functions: Vec<jit::Function>) -> NativeKernel {
        NativeKernel { functions, links: self.first_link, words: self.bytes.div_ceil(8), presets: self.presets }
    }
}

/// Of a number or a truth. A float is NA if its low bits are those of a double's NA.
pub fn bits(constant: Const, precision: Precision) -> u64 {
    match constant {
        Const::Double(bits) if precision == Precision::Double => bits,
        Const::Double(bits) if f64::from_bits(bits).is_nan() => 0x7FC0_0000 | bits & 0xFFFF,
        Const::Double(bits) => (f64::from_bits(bits) as f32).to_bits().into(),
        _ => constant.as_whole().expect("a stream has words of its own") as u64,
    }
}
