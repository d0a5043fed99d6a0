//! Turns any index into positions from 0. NA becomes -1, and a position may lie past the end.

use crate::host::Kind;
use crate::ir::{Scalar, ValueId};
use crate::profile::value::{Value, Vector};
use crate::profile::{Eval, Profiler};
use crate::syntax::Literal;

const NOT_POSITIVE: &str = "an index is zero or negative";

#[derive(Clone, Copy)]
pub struct Positions {
    pub count: ValueId,
    pub array: ValueId,
}

impl Positions {
    pub fn at(self, cx: &Profiler, index: impl crate::ir::Operand) -> ValueId {
        cx.ir.get(self.array, index)
    }

    pub fn all(cx: &Profiler, extent: ValueId) -> Positions {
        Positions { count: extent, array: cx.ir.tabulate(extent, |index| index) }
    }

    /// As an index of R's, which is shared if `origin` says so.
    pub fn as_index(self, cx: &Profiler, origin: Option<crate::rules::ObjectId>) -> Value {
        let ir = cx.ir;
        let place = |position| {
            ir.select(
                cx.at_most(0, position),
                ir.add(ir.clamp(position, 0, i32::MAX - 1), 1),
                crate::syntax::NA_INTEGER,
            )
        };
        Vector {
            origin,
            ..cx.vector(Kind::Integer, self.count, ir.tabulate(self.count, |index| place(self.at(cx, index))))
        }
        .into()
    }

    /// The positions that `index` picks from `extent` elements with these `names`.
    pub fn new(cx: &mut Profiler, index: &Value, extent: ValueId, names: &Value) -> Eval<Positions> {
        let ir = cx.ir;
        let vector = match index {
            Value::Missing => return Ok(Positions::all(cx, extent)),
            Value::Vector(strings) if strings.kind == Kind::Character => {
                let places =
                    cx.call_named(".places_of_names", &[index.with_attributes(Default::default()), names.clone()])?;
                let places = cx.numbers(&places)?;
                return Ok(positive(cx, &places));
            }
            index => cx.numbers(index)?,
        };
        let is_mask = cx.is_of_kind(&vector, Kind::Logical);
        if vector.kind != Kind::Logical {
            cx.replay_if(is_mask, "an index is logical for some items only");
            if holds_for_all(cx, &vector, |element| ir.not(is_below_one(cx, element))) {
                return Ok(positive(cx, &vector));
            }
        }
        let extent_value = cx.scalar(Kind::Integer, extent);
        let is_scalar = ir.as_whole(vector.len) == Some(1) && vector.kind != Kind::Logical;
        let is_constant = cx.as_literal(&vector).is_some();
        if is_scalar && let Some(positions) = all_but_one(cx, cx.first(&vector), extent) {
            return Ok(positions);
        }
        if cx.origin_of(index).is_some()
            && cx.origin_of(&extent_value).is_some()
            && !(is_constant && vector.kind == Kind::Logical && ir.as_small(extent).is_some())
        {
            let places = cx.call_host(".shared_places", &[index.clone(), extent_value])?;
            let places = cx.numbers(&places)?;
            return Ok(positive(cx, &places));
        }
        if vector.kind == Kind::Logical {
            return Ok(masked(cx, &vector, extent));
        }
        let is_hopeless = matches!(cx.as_literal(&vector), Some(Literal::Integer(_) | Literal::Double(_)))
            || ir.range(vector.data).high < 1
            || cx.negated.contains(&vector.data);
        if let Some(site) = cx.assumption(NOT_POSITIVE).filter(|_| !is_hopeless) {
            ir.each(vector.len, |index| ir.check(is_below_one(cx, ir.get(vector.data, index)), site));
            return Ok(positive(cx, &vector));
        }
        let places =
            cx.call_named(".positive_places", &[vector.with_attributes(Default::default()).into(), extent_value])?;
        let places = cx.numbers(&places)?;
        Ok(positive(cx, &places))
    }
}

/// Whether `test` can be shown to hold for every element, with no work on the device.
pub fn holds_for_all(cx: &Profiler, vector: &Vector, test: impl Fn(ValueId) -> ValueId) -> bool {
    let ir = cx.ir;
    let holds = |index| cx.rely_on(test(ir.get(vector.data, index)));
    let probe = ir.open_loop(Some(vector.len));
    let all_hold =
        ir.as_small(vector.len).map_or_else(|| holds(probe.index), |len| (0..len as i32).all(|at| holds(ir.of(at))));
    ir.leave();
    all_hold
}

fn is_below_one(cx: &Profiler, element: ValueId) -> ValueId {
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
pub fn position_of(cx: &Profiler, element: ValueId) -> ValueId {
    let ir = cx.ir;
    let whole = ir.convert(Scalar::Int, element);
    ir.sub(if ir.as_bool(cx.at_most(1, whole)) == Some(true) { whole } else { ir.max(whole, 0) }, 1)
}

fn positive(cx: &Profiler, places: &Vector) -> Positions {
    Positions {
        count: places.len,
        array: cx.ir.tabulate(places.len, |index| position_of(cx, cx.ir.get(places.data, index))),
    }
}

/// `x[-i]`, where `i` is within `x`.
fn all_but_one(cx: &Profiler, element: ValueId, extent: ValueId) -> Option<Positions> {
    let ir = cx.ir;
    let whole = cx.convert(element, Kind::Integer);
    let is_negated = ir.made_by::<1>(crate::ir::Prim::Neg, cx.without_na(element)).is_some();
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

fn masked(cx: &mut Profiler, mask: &Vector, extent: ValueId) -> Positions {
    let (ir, key) = (cx.ir, [mask.data, mask.len, extent]);
    if let Some(&[array, count]) = cx.selections.get(&key).filter(|found| found.iter().all(|&it| ir.is_visible(it))) {
        return Positions { count, array };
    }
    let same = cx.same_size(mask.len, extent);
    let span = same.unwrap_or_else(|| ir.select(ir.eq(mask.len, 0), 0, ir.max(mask.len, extent)));
    let [array, count] = ir.filter(span, |index| {
        let truth = cx.truth(ir.get(mask.data, if same.is_some() { index } else { ir.rem(index, mask.len) }));
        [ir.select(truth.is_na, -1, index), ir.or(truth.is_true, truth.is_na)]
    });
    cx.selections.insert(key, [array, count]);
    Positions { array, count }
}
