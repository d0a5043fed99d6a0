//! Changing the type of a vector's elements.

use super::context::Vectors;
use crate::host::Kind;
use crate::ir::{Math, Scalar, ValueId};
use crate::sites::Eval;
use crate::syntax::{Literal, NA_INTEGER, NA_REAL};
use crate::value::{Vector, merge_pools};
use std::rc::Rc;

impl Vectors<'_> {
    /// Whether its R type is `kind`, for this item.
    pub fn is_of_kind(&self, vector: &Vector, kind: Kind) -> ValueId {
        if kind > vector.kind { self.ir.of(false) } else { self.ir.eq(vector.tag, kind.code()) }
    }

    /// Its elements in the storage of `kind`, which must hold them.
    pub fn stored_as(&self, vector: &Vector, kind: Kind) -> ValueId {
        if vector.kind.scalar() == kind.scalar() {
            return vector.data;
        }
        self.ir.tabulate(vector.len, |index| self.convert(self.ir.get(vector.data, index), kind))
    }

    /// An element in the storage of `kind`. A double that no integer holds becomes NA.
    pub fn convert(&self, element: ValueId, kind: Kind) -> ValueId {
        let ir = self.ir;
        match (ir.scalar(element), kind.scalar()) {
            (Scalar::Int, Scalar::Double) => {
                ir.select(self.is_na(element), NA_REAL, ir.convert(Scalar::Double, self.without_na(element)))
            }
            (Scalar::Double, Scalar::Int) => match ir.as_integer(element) {
                Some(whole) => whole,
                None => {
                    let whole = ir.convert(Scalar::Int, element);
                    self.watch_step(whole, whole);
                    ir.select(self.fits_integer(element), ir.max(whole, -i32::MAX), NA_INTEGER)
                }
            },
            _ => element,
        }
    }

    pub fn fits_integer(&self, double: ValueId) -> ValueId {
        let fits = self.ir.lt(self.ir.math(Math::Abs, double), 2_147_483_648.0);
        if self.ir.as_integer(double).is_some() || self.rely_on(fits) { self.ir.of(true) } else { fits }
    }
}

pub fn to_integer(cx: &Vectors, element: ValueId) -> ValueId {
    if cx.ir.scalar(element) == Scalar::Double {
        cx.warn_if(
            cx.ir.not(cx.ir.or(cx.fits_integer(element), cx.is_na(element))),
            "a number is too large for an integer",
        );
    }
    cx.convert(element, Kind::Integer)
}

/// The type that holds the elements of all, as a vector with none. NA is the only number that goes among strings.
pub fn common_type(cx: &Vectors, vectors: &[Rc<Vector>]) -> Eval<Vector> {
    let ir = cx.ir;
    let kind = vectors.iter().map(|vector| vector.kind).max().unwrap_or(Kind::Logical);
    let is_blank = |vector: &Vector| matches!(cx.as_literal(vector), Some(Literal::Logical(all)) if all.iter().all(|&it| it == NA_INTEGER));
    if vectors
        .iter()
        .any(|it| kind == Kind::Character && it.kind != kind && !is_blank(it) && ir.as_whole(it.len) != Some(0))
    {
        return cx.unsupported("a device cannot turn numbers into strings");
    }
    let tag = vectors.iter().fold(ir.of(0), |tag, vector| ir.max(tag, vector.tag));
    let pool = vectors.iter().fold(vec![], |pool, vector| merge_pools(&pool, &vector.pool));
    Ok(Vector { tag, pool, ..cx.short_vector(kind, vec![]) })
}
