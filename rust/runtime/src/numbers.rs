//! The host's numbers, and their bytes.

use compiler::launch::Element;
use std::mem::MaybeUninit;
use std::slice;

/// Bytes that are yet to be set.
pub(crate) type Blank = [MaybeUninit<u8>];

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Integers(&'a [i32]),
    Doubles(&'a [f64]),
}

pub enum Output<'a> {
    Integers(&'a mut [MaybeUninit<i32>]),
    Doubles(&'a mut [MaybeUninit<f64>]),
}

impl<'a> Input<'a> {
    pub(crate) fn element(self) -> Element {
        if matches!(self, Self::Integers(_)) { Element::Integer } else { Element::Double }
    }

    pub fn as_bytes(self) -> &'a [u8] {
        match self {
            Self::Integers(values) => bytes_of(values),
            Self::Doubles(values) => bytes_of(values),
        }
    }

    pub fn count(self) -> usize {
        match self {
            Self::Integers(values) => values.len(),
            Self::Doubles(values) => values.len(),
        }
    }
}

impl<'a> Output<'a> {
    pub(crate) fn element(&self) -> Element {
        if matches!(self, Self::Integers(_)) { Element::Integer } else { Element::Double }
    }

    pub fn into_bytes(self) -> &'a mut [MaybeUninit<u8>] {
        let (start, bytes) = match self {
            Self::Integers(values) => (values.as_mut_ptr().cast(), size_of_val(values)),
            Self::Doubles(values) => (values.as_mut_ptr().cast(), size_of_val(values)),
        };
        // SAFETY: this is the same memory, and any bytes make a number.
        unsafe { slice::from_raw_parts_mut(start, bytes) }
    }
}

/// A number with no padding, for which all bytes are valid.
pub(crate) trait Plain: Copy {}
impl Plain for u8 {}
impl Plain for u16 {}
impl Plain for u64 {}
impl Plain for i32 {}
impl Plain for u32 {}
impl Plain for f64 {}

pub(crate) fn bytes_of<T: Plain>(values: &[T]) -> &[u8] {
    // SAFETY: every byte of a `Plain` value is initialised.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

pub(crate) fn element_bytes(element: Element) -> u64 {
    match element {
        Element::Integer => 4,
        Element::Double => 8,
    }
}
