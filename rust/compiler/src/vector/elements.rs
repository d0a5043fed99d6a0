//! Reading elements, with R's rules for NA.

use super::context::Vectors;
use crate::host::Kind;
use crate::ir::{Const, Def, Prim, Scalar, ValueId};
use crate::syntax::{NA_INTEGER, NA_REAL};
use crate::value::{Value, Vector};

/// A logical, as whether it is TRUE and whether it is NA. It is never both.
#[derive(Clone, Copy)]
pub struct Truth {
    pub is_true: ValueId,
    pub is_na: ValueId,
}

impl Vectors<'_> {
    pub fn na(&self, kind: Kind) -> ValueId {
        if kind == Kind::Double { self.ir.of(NA_REAL) } else { self.ir.of(NA_INTEGER) }
    }

    /// NA or NaN.
    pub fn is_na(&self, element: ValueId) -> ValueId {
        if self.ir.scalar(element) == Scalar::Double {
            self.ir.is_nan(element)
        } else {
            self.ir.eq(element, NA_INTEGER)
        }
    }

    /// An integer that may be NA, as any integer where it is.
    pub fn without_na(&self, element: ValueId) -> ValueId {
        match self.ir.made_by(Prim::Select, element) {
            Some([_, na, number]) if na == self.ir.of(NA_INTEGER) => self.without_na(number),
            _ => element,
        }
    }

    pub fn truth(&self, element: ValueId) -> Truth {
        let (ir, is_na) = (self.ir, self.is_na(element));
        let zero = ir.constant(Const::whole(ir.scalar(element), 0));
        let is_true = match ir.range(element) {
            range if range.high <= 1 && ir.range(self.without_na(element)).low >= 0 => ir.eq(element, 1),
            _ => {
                self.watch_order(ir.eq(element, zero), element, zero);
                ir.and(ir.ne(element, zero), ir.not(is_na))
            }
        };
        Truth { is_true, is_na }
    }

    pub fn logical(&self, truth: Truth) -> ValueId {
        self.ir.select(truth.is_na, NA_INTEGER, self.ir.convert(Scalar::Int, truth.is_true))
    }

    pub fn flag_as_int(&self, flag: ValueId) -> ValueId {
        self.ir.convert(Scalar::Int, flag)
    }

    /// Element `index` of a vector, or NA if there is none.
    pub fn element_or_na(&self, vector: &Vector, index: ValueId) -> ValueId {
        let is_within = self.is_within(index, vector.len);
        self.ir.guarded(is_within, self.na(vector.kind), || self.ir.get(vector.data, self.checked(index, is_within)))
    }

    /// An index as it is used under `is_within`. An input is sent in slices where it is indexed by the bare item.
    pub fn checked(&self, index: ValueId, is_within: ValueId) -> ValueId {
        if self.ir.def(index) == Def::Item { self.ir.select(is_within, index, 0) } else { index }
    }

    pub fn first(&self, vector: &Vector) -> ValueId {
        self.element_or_na(vector, self.ir.of(0))
    }

    /// The data of a short vector as scalars, so that constant indices cost nothing.
    pub fn in_registers(&self, data: ValueId, len: ValueId) -> ValueId {
        match self.ir.as_small(len) {
            Some(small) if small <= 4 || self.ir.def(data) != Def::Variable => {
                self.ir.tabulate(len, |index| self.ir.get(data, index))
            }
            _ => data,
        }
    }

    pub fn is_null(&self, value: &Value) -> ValueId {
        match value {
            Value::Choice(it) => it
                .alternatives
                .iter()
                .position(|it| *it == Value::Null)
                .map_or(self.ir.of(false), |at| self.ir.eq(it.selector, at as i32)),
            single => self.ir.of(*single == Value::Null),
        }
    }
}

/// Element `index` of a vector that repeats, or NA if it is empty.
pub fn cycle(cx: &Vectors, vector: &Vector, index: ValueId) -> ValueId {
    let ir = cx.ir;
    if ir.as_bool(cx.is_within(index, vector.len)) == Some(true) {
        return ir.get(vector.data, index);
    }
    ir.guarded(cx.at_most(1, vector.len), cx.na(vector.kind), || {
        ir.get(vector.data, ir.rem(ir.max(index, 0), vector.len))
    })
}
