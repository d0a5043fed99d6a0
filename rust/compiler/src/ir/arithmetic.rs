//! Lets a formula be written once for programs, kernels and the host.

use super::{Const, Prim, Scalar};

/// Something that can do scalar arithmetic.
pub trait Arithmetic {
    type Value: Copy;
    fn constant(&self, constant: Const) -> Self::Value;
    fn prim(&self, prim: Prim, operands: &[Self::Value]) -> Self::Value;
    fn scalar(&self, value: Self::Value) -> Scalar;
}

/// Arithmetic on the host.
pub struct Folding;

impl Arithmetic for Folding {
    type Value = Const;

    fn constant(&self, constant: Const) -> Const {
        constant
    }

    fn prim(&self, prim: Prim, operands: &[Const]) -> Const {
        prim.fold(operands).unwrap_or_else(|| panic!("{prim:?} does not fold"))
    }

    fn scalar(&self, value: Const) -> Scalar {
        value.scalar()
    }
}
