//! The elements of R's vectors of numbers and of bytes, to read and to fill.

use super::jump::guarded;
use super::{Object, Type, ffi};
use compiler::syntax::{Literal, NA_INTEGER, NA_REAL};
use runtime::{Input, Output};
use std::mem::MaybeUninit;

impl Object {
    /// An element of a logical, integer or double vector. A compact sequence stays compact.
    pub fn number(&self, index: usize) -> f64 {
        let (vector, index) = (self.raw_of(&[Type::LGLSXP, Type::INTSXP, Type::REALSXP]), self.checked_index(index));
        let widen = |integer| if integer == NA_INTEGER { NA_REAL } else { f64::from(integer) };
        // SAFETY: the type and the index were checked.
        guarded(|| unsafe {
            match self.type_of() {
                Type::LGLSXP => widen(ffi::LOGICAL_ELT(vector, index)),
                Type::INTSXP => widen(ffi::INTEGER_ELT(vector, index)),
                _ => ffi::REAL_ELT(vector, index),
            }
        })
    }

    /// The elements of a logical or integer vector.
    pub fn integers(&self) -> &[i32] {
        // SAFETY: both types hold `int`s.
        unsafe { self.data(&[Type::LGLSXP, Type::INTSXP]) }
    }

    pub fn doubles(&self) -> &[f64] {
        // SAFETY: this type holds `double`s.
        unsafe { self.data(&[Type::REALSXP]) }
    }

    /// # Safety
    /// Vectors of these types must hold elements of `T`.
    unsafe fn data<T>(&self, types: &[Type]) -> &[T] {
        let (vector, length) = (self.raw_of(types), self.len());
        if length == 0 {
            return &[];
        }
        // SAFETY: R neither moves nor changes a vector while we hold a reference to it.
        unsafe { std::slice::from_raw_parts(self.accessing(|| ffi::DATAPTR_RO(vector)).cast(), length) }
    }

    /// The elements of a logical or integer vector that was just made.
    pub fn integers_to_fill(&mut self) -> &mut [MaybeUninit<i32>] {
        let vector = self.raw_of(&[Type::LGLSXP, Type::INTSXP]);
        // SAFETY: the type was checked, and `INTEGER` points to the vector's elements.
        unsafe { self.slots(self.accessing(|| ffi::INTEGER(vector))) }
    }

    pub fn doubles_to_fill(&mut self) -> &mut [MaybeUninit<f64>] {
        let vector = self.raw_of(&[Type::REALSXP]);
        // SAFETY: the type was checked, and `REAL` points to the vector's elements.
        unsafe { self.slots(self.accessing(|| ffi::REAL(vector))) }
    }

    pub fn bytes_to_fill(&mut self) -> &mut [MaybeUninit<u8>] {
        let vector = self.raw_of(&[Type::RAWSXP]);
        // SAFETY: the type was checked, and `RAW` points to the vector's elements.
        unsafe { self.slots(self.accessing(|| ffi::RAW(vector))) }
    }

    pub fn as_output(&mut self) -> Output<'_> {
        match self.type_of() {
            Type::REALSXP => Output::Doubles(self.doubles_to_fill()),
            _ => Output::Integers(self.integers_to_fill()),
        }
    }

    pub fn as_input(&self) -> Input<'_> {
        if self.type_of() == Type::REALSXP { Input::Doubles(self.doubles()) } else { Input::Integers(self.integers()) }
    }

    /// The elements of a raw, logical, integer or double vector, as they lie in memory.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: a raw vector holds bytes.
        if self.type_of() == Type::RAWSXP { unsafe { self.data(&[Type::RAWSXP]) } } else { self.as_input().as_bytes() }
    }

    /// # Safety
    /// `first` must point to this vector's elements.
    unsafe fn slots<T>(&mut self, first: *mut T) -> &mut [MaybeUninit<T>] {
        match self.len() {
            0 => &mut [],
            // SAFETY: R does not move vectors, and nothing else refers to a new one.
            length => unsafe { std::slice::from_raw_parts_mut(first.cast(), length) },
        }
    }

    /// The elements of `NULL` or of a logical, integer, double or character vector.
    pub fn to_literal(&self) -> Option<Literal> {
        Some(match self.type_of() {
            Type::NILSXP => Literal::Null,
            Type::LGLSXP => Literal::Logical(self.integers().to_vec()),
            // Element by element, which leaves a compact sequence compact.
            Type::INTSXP => Literal::Integer((0..self.len()).map(|index| narrow(self.number(index))).collect()),
            Type::REALSXP => Literal::Double((0..self.len()).map(|index| self.number(index).to_bits()).collect()),
            Type::STRSXP => Literal::Character(self.strings().collect()),
            _ => return None,
        })
    }
}

/// An integer or logical that was held as a double.
pub fn narrow(value: f64) -> i32 {
    if value.is_nan() { NA_INTEGER } else { value as i32 }
}
