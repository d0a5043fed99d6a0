//! Results that are a number from 0 to 3 for each item. The host keeps them four to a byte, from the low bits up.

use crate::numbers::Blank;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

const BITS: usize = 2;
const PER_BYTE: usize = 8 / BITS;
const MASK: u8 = (1 << BITS) - 1;

/// The chunks of two devices may meet within a byte.
pub struct Codes<'a>(&'a [AtomicU8]);

impl<'a> Codes<'a> {
    pub fn bytes_for(items: usize) -> usize {
        items.div_ceil(PER_BYTE)
    }

    pub fn new(bytes: &'a mut Blank) -> Self {
        bytes.fill(MaybeUninit::new(0));
        // SAFETY: the bytes are set and ours alone, and an `AtomicU8` is laid out as one.
        Self(unsafe { std::slice::from_raw_parts(bytes.as_mut_ptr().cast(), bytes.len()) })
    }

    pub fn get(packed: &[u8], item: usize) -> i32 {
        (packed[item / PER_BYTE] >> shift(item) & MASK).into()
    }

    /// Each item is set once.
    pub fn set(&self, items: Range<usize>, code: impl Fn(usize) -> i32) {
        for at in items.start / PER_BYTE..Self::bytes_for(items.end) {
            let own = items.start.max(at * PER_BYTE)..items.end.min((at + 1) * PER_BYTE);
            let bits = own.clone().fold(0, |bits, item| bits | (code(item) as u8 & MASK) << shift(item));
            if own.len() == PER_BYTE {
                self.0[at].store(bits, Relaxed);
            } else {
                self.0[at].fetch_or(bits, Relaxed);
            }
        }
    }
}

fn shift(item: usize) -> usize {
    item % PER_BYTE * BITS
}
