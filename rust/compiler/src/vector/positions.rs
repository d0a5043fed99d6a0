//! Positions from 0, which indices come to. NA becomes -1, and a position may lie past the end.

use super::context::Vectors;
use crate::host::Kind;
use crate::ir::{Operand, Prim, Scalar, ValueId};
use crate::parameter::ObjectId;
use crate::syntax::NA_INTEGER;
use crate::value::{Value, Vector};

#[derive(Clone, Copy)]
pub struct Positions {
    pub count: ValueId,
    pub array: ValueId,
}

impl Positions {
    pub fn at(self, cx: &Vectors, index: impl Operand) -> ValueId {
        cx.ir.get(self.array, index)
    }

    pub fn all(cx: &Vectors, extent: ValueId) -> Positions {
        Positions { count: extent, array: cx.ir.tabulate(extent, |index| index) }
    }

    /// As an index of R's, which is shared if `origin` says so.
    pub fn as_index(self, cx: &Vectors, origin: Option<ObjectId>) -> Value {
        let ir = cx.ir;
        let place =
            |position| ir.select(cx.at_most(0, position), ir.add(ir.clamp(position, 0, i32::MAX - 1), 1), NA_INTEGER);
        Vector {
            origin,
            ..cx.vector(Kind::Integer, self.count, ir.tabulate(self.count, |index| place(self.at(cx, index))))
        }
        .into()
    }
}

/// Whether `test` can be shown to hold for every element, with no work on the device.
pub fn holds_for_all(cx: &Vectors, vector: &Vector, test: impl Fn(ValueId) -> ValueId) -> bool {
    let ir = cx.ir;
    let holds = |index| cx.rely_on(test(ir.get(vector.data, index)));
    let probe = ir.open_loop(Some(vector.len));
    let all_hold =
        ir.as_small(vector.len).map_or_else(|| holds(probe.index), |len| (0..len as i32).all(|at| holds(ir.of(at))));
    ir.leave();
    all_hold
}

pub fn is_below_one(cx: &Vectors, element: ValueId) -> ValueId {
    let ir = cx.ir;
    match (ir.scalar(element), ir.as_integer(element)) {
        (Scalar::Double, None) => ir.lt(element, 1.0),
        (_, whole) => {
            let whole = whole.unwrap_or(element);
            ir.and(ir.not(cx.at_most(1, cx.without_na(whole))), ir.not(cx.is_na(whole)))
        }
    }
}

/// The position of an index that is 1 or more. Any other gives -1.
pub fn position_of(cx: &Vectors, element: ValueId) -> ValueId {
    let ir = cx.ir;
    let whole = ir.convert(Scalar::Int, element);
    ir.sub(if ir.as_bool(cx.at_most(1, whole)) == Some(true) { whole } else { ir.max(whole, 0) }, 1)
}

pub fn positive(cx: &Vectors, places: &Vector) -> Positions {
    Positions {
        count: places.len,
        array: cx.ir.tabulate(places.len, |index| position_of(cx, cx.ir.get(places.data, index))),
    }
}

/// `x[-i]`, where `i` is within `x`.
pub fn all_but_one(cx: &Vectors, element: ValueId, extent: ValueId) -> Option<Positions> {
    let ir = cx.ir;
    let whole = cx.convert(element, Kind::Integer);
    let is_negated = ir.made_by::<1>(Prim::Neg, cx.without_na(element)).is_some();
    if !is_negated && ir.range(whole).high >= 0 && !cx.rely_on(ir.lt(whole, 0)) {
        return None;
    }
    let position = ir.sub(-1, ir.max(cx.without_na(whole), -i32::MAX));
    let is_within = ir.and(ir.not(cx.is_na(whole)), cx.is_within(position, extent));
    if ir.as_bool(cx.usually(is_within, "a negative index leaves nothing out")) != Some(true) {
        return None;
    }
    let count = ir.max(ir.sub(extent, 1), 0);
    Some(Positions { count, array: ir.tabulate(count, |index| ir.add(index, cx.flag_as_int(ir.le(position, index)))) })
}

pub fn masked(cx: &Vectors, mask: &Vector, extent: ValueId) -> Positions {
    let (ir, key) = (cx.ir, [mask.data, mask.len, extent]);
    if let Some(&[array, count]) =
        cx.memos.selections.borrow().get(&key).filter(|found| found.iter().all(|&it| ir.is_visible(it)))
    {
        return Positions { count, array };
    }
    let same = cx.same_size(mask.len, extent);
    let span = same.unwrap_or_else(|| ir.select(ir.eq(mask.len, 0), 0, ir.max(mask.len, extent)));
    let [array, count] = ir.filter(span, |index| {
        let truth = cx.truth(ir.get(mask.data, if same.is_some() { index } else { ir.rem(index, mask.len) }));
        [ir.select(truth.is_na, -1, index), ir.or(truth.is_true, truth.is_na)]
    });
    cx.memos.selections.borrow_mut().insert(key, [array, count]);
    Positions { array, count }
}
