//! What the library needs to find equal values by putting them into bins.

use super::builtin::Builtin;
use crate::eval::{Args, Profiler};
use crate::host::Kind;
use crate::ir::{MAX_LENGTH, Math, Prim, Scalar, SortGoal};
use crate::sites::Eval;
use crate::value::Value;

pub const BUILTINS: &[Builtin] = &[
    // 1 for `low`, 2 for the next integer and so on up to `span`, then one for NA and one for all others.
    Builtin::strict(".bins_of", &["x", "low", "span"], bins_in_order),
    // Bins from 1 to `size`, the same for equal numbers and for all that are missing. Each `round` deals them anew.
    Builtin::strict(".hashed", &["x", "size", "round"], hashed),
    // Floats have too few bits for that.
    Builtin::strict(".can_hash", &[], |cx, _| Ok(cx.boolean(cx.is_double_precision()))),
    // `found`, which rests on which elements of x are equal. x holds no NA, and is sorted only if it is inexact.
    Builtin::strict(".unless_nearly_tied", &["found", "x"], |cx, args| {
        let (ir, found, x) = (cx.ir, cx.numbers(&args["found"])?, cx.numbers(&args["x"])?);
        let order = ir.sort(cx.stored_as(&x, Kind::Double), x.len, SortGoal::Order);
        let key = |place| ir.get(x.data, ir.get(order, place));
        cx.watch_pairs(found.data, &x, ir.max(ir.sub(x.len, 1), 0), |place| [key(place), key(ir.add(place, 1))]);
        Ok(Value::Vector(found))
    }),
];

fn bins_in_order(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let (ir, x, span) = (cx.ir, cx.numbers(&args["x"])?, cx.count(&args["span"])?);
    let low = cx.only_element(&args["low"], "a bound").map(|low| cx.without_na(cx.convert(low, Kind::Integer)))?;
    let [low, span] = [low, span].map(|it| ir.convert(Scalar::Long, it));
    let bins = ir.tabulate(x.len, |index| {
        let value = cx.convert(ir.get(x.data, index), Kind::Integer);
        let past = ir.sub(ir.convert(Scalar::Long, value), low);
        let beyond = ir.add(span, ir.convert(Scalar::Long, ir.not(cx.is_na(value))));
        let bin = ir.select(ir.and(ir.le(0i64, past), ir.lt(past, span)), past, beyond);
        ir.add(ir.convert(Scalar::Int, ir.clamp(bin, 0i64, i64::from(MAX_LENGTH))), 1)
    });
    Ok(cx.vector(Kind::Integer, x.len, bins).into())
}

/// Multiplicative hashing of the two halves of a salt's 48 bits, by the fractions of multiples of two irrationals.
fn hashed(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let (ir, x, size, round) = (cx.ir, cx.numbers(&args["x"])?, cx.count(&args["size"])?, cx.count(&args["round"])?);
    let fraction = |value| ir.sub(value, ir.math(Math::Floor, value));
    let factors = [1.25f64.sqrt() - 0.5, 2f64.sqrt()].map(|it| fraction(ir.mul(ir.convert(Scalar::Double, round), it)));
    let bins = ir.tabulate(x.len, |index| {
        let value = cx.convert(ir.get(x.data, index), Kind::Double);
        let salt = ir.prim(Prim::Salt, &[ir.select(ir.is_nan(value), 0.0, ir.add(value, 0.0))]);
        let bits = ir.mul(ir.sub(salt, 1.0), 2f64.powi(28));
        let [high, low] = [ir.math(Math::Floor, bits), ir.mul(fraction(bits), 2f64.powi(24))];
        let share = fraction(ir.add(ir.mul(high, factors[0]), ir.mul(low, factors[1])));
        let bin = ir.convert(Scalar::Int, ir.mul(share, ir.convert(Scalar::Double, size)));
        ir.add(ir.clamp(bin, 0, ir.max(ir.sub(size, 1), 0)), 1)
    });
    Ok(cx.vector(Kind::Integer, x.len, bins).into())
}
