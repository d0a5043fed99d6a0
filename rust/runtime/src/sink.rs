//! A result that several devices fill, each in the parts of its own chunks.

use crate::copy::{ask_for_huge_pages, start_backing};
use crate::numbers::Blank;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;

pub(crate) struct Sink<'a> {
    start: *mut MaybeUninit<u8>,
    bytes: usize,
    borrow: PhantomData<&'a mut Blank>,
}

// SAFETY: the only access is through `part` and `address`, whose callers keep to ranges of their own.
unsafe impl Sync for Sink<'_> {}

impl<'a> Sink<'a> {
    pub fn new(result: &'a mut Blank) -> Self {
        ask_for_huge_pages(result);
        Self { bytes: result.len(), start: result.as_mut_ptr(), borrow: PhantomData }
    }

    pub fn address(&self) -> usize {
        self.start as usize
    }

    pub fn start_backing(&self) {
        start_backing(self.address()..self.address() + self.bytes);
    }

    /// # Safety
    /// Nothing else may use the range while the slice lives.
    #[expect(clippy::mut_from_ref)]
    pub unsafe fn part(&self, range: Range<usize>) -> &mut Blank {
        assert!(range.start <= range.end && range.end <= self.bytes);
        // SAFETY: the range is within the borrowed slice, and the caller has it alone.
        unsafe { slice::from_raw_parts_mut(self.start.add(range.start), range.len()) }
    }
}
