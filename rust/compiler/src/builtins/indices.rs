//! Turns any index into positions.

use crate::eval::Profiler;
use crate::host::Kind;
use crate::ir::ValueId;
use crate::sites::Eval;
use crate::syntax::Literal;
use crate::value::Value;
use crate::vector::{Positions, all_but_one, holds_for_all, is_below_one, masked, positive};

const NOT_POSITIVE: &str = "an index is zero or negative";

impl Positions {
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
        // A mask that all items share may tell a length that set-up could not work out.
        let is_as_long = vector.kind == Kind::Logical
            && cx.origin_of(index).is_some()
            && cx.origin_of(&cx.scalar(Kind::Integer, extent)).is_none()
            && cx.same_size(vector.len, extent).is_some();
        let extent_value = cx.scalar(Kind::Integer, if is_as_long { vector.len } else { extent });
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
            || cx.memos.negated.borrow().contains(&vector.data);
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
