//! The types that resident values are stored in, and how R's numbers become their little-endian bytes.

use crate::{Input, Output};
use compiler::launch::Element;
use compiler::syntax::{NA_INTEGER, NA_REAL};
use half::f16;
use serde::{Deserialize, Serialize};

/// Quiet NaNs that, like R's `NA`, end in the bits of 1954.
const NA_FLOAT: u32 = 0x7fc0_07a2;
const NA_HALF: u16 = 0x7fa2;

/// `gather.cl` knows these by their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ElementType {
    Double,
    Float,
    Half,
    Int,
    Uint,
    Long,
    Ulong,
    Char,
    Bool,
}

impl ElementType {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::Double | Self::Long | Self::Ulong => 8,
            Self::Float | Self::Int | Self::Uint => 4,
            Self::Half => 2,
            Self::Char | Self::Bool => 1,
        }
    }

    /// What R and compiled kernels see it as.
    pub fn widened(self) -> Element {
        if matches!(self, Self::Int | Self::Char | Self::Bool) { Element::Integer } else { Element::Double }
    }

    /// The low `bytes()` of the result, or `None` if the type cannot hold the value. Floating types round.
    fn bits_of(self, value: f64) -> Option<u64> {
        let is_na = value.is_nan() && value.to_bits() as u32 == NA_REAL.to_bits() as u32;
        let whole = |low: i128, high: i128| {
            Some(value as i128).filter(|whole| value.fract() == 0.0 && (low..=high).contains(whole)).map(|it| it as u64)
        };
        match self {
            Self::Double => Some(value.to_bits()),
            Self::Float if is_na => Some(NA_FLOAT.into()),
            Self::Float => {
                Some(value as f32).filter(|it| it.is_finite() == value.is_finite()).map(|it| it.to_bits().into())
            }
            Self::Half if is_na => Some(NA_HALF.into()),
            Self::Half => Some(f16::from_f64(value))
                .filter(|it| it.is_finite() == value.is_finite())
                .map(|it| it.to_bits().into()),
            Self::Int if is_na => Some(NA_INTEGER as u64),
            Self::Int => whole((-i32::MAX).into(), i32::MAX.into()),
            Self::Uint => whole(0, u32::MAX.into()),
            Self::Long => whole(i64::MIN.into(), i64::MAX.into()),
            Self::Ulong => whole(0, u64::MAX.into()),
            Self::Char | Self::Bool => whole(i8::MIN.into(), i8::MAX.into()),
        }
    }

    /// An integer's `NA` stays -2^31.
    fn value_of(self, bytes: &[u8]) -> f64 {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match self {
            Self::Double => f64::from_bits(bits),
            Self::Float if bits as u32 == NA_FLOAT => NA_REAL,
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Half if bits as u16 == NA_HALF => NA_REAL,
            Self::Half => f16::from_bits(bits as u16).into(),
            Self::Int => (bits as i32).into(),
            Self::Uint | Self::Ulong => bits as f64,
            Self::Long => bits as i64 as f64,
            Self::Char | Self::Bool => (bits as i8).into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub element: ElementType,
    /// Whatever a user's kernel has written, all but 0 and `NA` read as 1.
    pub is_logical: bool,
}

/// A value that a type cannot hold, and its place from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Misfit {
    pub element: ElementType,
    pub index: usize,
    pub value: f64,
}

impl Misfit {
    pub(crate) fn shown(&self) -> String {
        match self.value {
            value if value.is_nan() => "a missing value".into(),
            value if value.is_infinite() => "an infinite value".into(),
            value if value.abs() >= 1e15 => format!("{value:e}"),
            value => value.to_string(),
        }
    }
}

impl Format {
    /// Whether compiled kernels can read the stored bytes as they are.
    pub fn is_native(self) -> bool {
        matches!(self.element, ElementType::Double | ElementType::Int) && !self.is_logical
    }

    /// The values' own bytes, if they need no conversion.
    pub(crate) fn as_stored(self, values: Input<'_>) -> Option<&[u8]> {
        match (self.element, values) {
            (ElementType::Double, Input::Doubles(_)) | (ElementType::Int, Input::Integers(_)) => {
                Some(values.as_bytes())
            }
            _ => None,
        }
    }

    pub fn encode(self, values: Input, range: std::ops::Range<usize>) -> Result<Vec<u8>, Misfit> {
        let element = self.element;
        let mut bytes = Vec::with_capacity(range.len() * element.bytes());
        for index in range {
            let value = match values {
                Input::Doubles(values) => values[index],
                Input::Integers(values) if values[index] == NA_INTEGER => NA_REAL,
                Input::Integers(values) => values[index].into(),
            };
            let bits = element.bits_of(value).ok_or(Misfit { element, index, value })?;
            bytes.extend_from_slice(&bits.to_le_bytes()[..element.bytes()]);
        }
        Ok(bytes)
    }

    /// One stored element. An integer's `NA` stays -2^31.
    pub fn decode_one(self, bytes: &[u8]) -> f64 {
        let value = self.element.value_of(bytes);
        if self.is_logical && value != 0.0 && value != NA_INTEGER.into() { 1.0 } else { value }
    }

    /// Fills `to` from its element `first` on.
    pub fn decode(self, bytes: &[u8], to: &mut Output, first: usize) {
        let values = bytes.chunks_exact(self.element.bytes()).map(|one| self.decode_one(one));
        match to {
            Output::Doubles(to) => to[first..].iter_mut().zip(values).for_each(|(slot, it)| _ = slot.write(it)),
            Output::Integers(to) => to[first..].iter_mut().zip(values).for_each(|(slot, it)| _ = slot.write(it as i32)),
        }
    }
}
