//! Runs of numbers, and vectors of a given length.

use super::builtin::Builtin;
use crate::entry::Takes;
use crate::entry::Trait::*;
use crate::eval::{Args, Profiler};
use crate::host::Kind;
use crate::ir::{MAX_LENGTH, Math, Scalar, ValueId};
use crate::sites::Eval;
use crate::value::{Shape, Value, Vector};
use crate::vector::{TOO_LONG, Vectors};

pub const BUILTINS: &[Builtin] = &[
    Builtin::strict(":", &["from", "to"], colon)
        .is(&[Pure, Structural, IgnoresNames])
        .probe("counts", "1:x, x:0.5")
        .example("n:5"),
    Builtin::strict("seq_len", &["length.out"], |cx, args| {
        let length = cx.only_element(&args["length.out"], "a length")?;
        if cx.ir.scalar(length) == Scalar::Double && cx.ir.as_integer(length).is_none() {
            cx.fail_if(cx.ir.lt(length, 0.0), "a length is negative or missing");
        }
        Ok(counting(cx, cx.as_length(length)))
    })
    .is(&[Pure, Structural])
    .probe("counts", "seq_len(x)")
    .example("seq_len(n)"),
    Builtin::strict("seq_along", &["along.with"], |cx, args| {
        let along = &args["along.with"];
        if cx.classes(along).is_empty() {
            return cx.length(along).map(|count| counting(cx, count));
        }
        cx.call_named("length", std::slice::from_ref(along)).and_then(|count| cx.call_named("seq_len", &[count]))
    })
    .takes(Takes::AnyClass)
    .is(&[Pure, Structural])
    .dispatches_on(&["length"])
    .probe("counts", "seq_along(1:x)")
    .example("seq_along(x)"),
    Builtin::strict("vector", &["mode", "length"], vector)
        .is(&[Pure, Structural, NeedsNoArgument])
        .dispatches_on(&["length"])
        .probe("counts", r#"vector("list", 2L), vector("integer", x)"#)
        .example(r#"vector("list", n)"#),
];

fn counting(cx: &Vectors, count: ValueId) -> Value {
    cx.vector(Kind::Integer, count, cx.ir.tabulate(count, |index| cx.ir.add(index, 1))).into()
}

fn colon(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    if [&args["from"], &args["to"]].iter().all(|end| cx.classes(end).iter().any(|class| &**class == "factor")) {
        return cx.unsupported_with_hint("`:` crosses two factors", "paste their labels, or take as.integer() of each");
    }
    let (ir, mut ends) = (cx.ir, Vec::new());
    for end in [&args["from"], &args["to"]] {
        let vector = cx.numbers(end)?;
        cx.replay_if(ir.ne(vector.len, 1), "an end of a range is not one number");
        cx.fail_if(cx.is_na(cx.first(&vector)), "an end of a range is missing");
        ends.push(cx.first(&vector));
    }
    let wholes: Vec<_> = ends.iter().map(|&end| cx.convert(end, Kind::Integer)).collect();
    let is_whole = |(&end, &whole): (&ValueId, &ValueId)| match ir.scalar(end) {
        Scalar::Double => ir.or(ir.is_nan(end), ir.eq(cx.convert(whole, Kind::Double), end)),
        _ => ir.of(true),
    };
    cx.branch(
        cx.usually(ir.all(ends.iter().zip(&wholes).map(is_whole)), "an end of a range is not an integer"),
        |cx, are_whole| {
            let [from, to] = [0, 1].map(|end| {
                if are_whole {
                    ir.max(cx.without_na(wholes[end]), -i32::MAX)
                } else {
                    cx.convert(ends[end], Kind::Double)
                }
            });
            Ok(if are_whole { integer_range(cx, from, to) } else { double_range(cx, from, to) }.into())
        },
    )
}

fn integer_range(cx: &Vectors, from: ValueId, to: ValueId) -> Vector {
    let ir = cx.ir;
    let [rises, falls] = [cx.at_most(from, to), cx.at_most(to, from)];
    let is_known = |condition| ir.as_bool(condition) == Some(true);
    // A range down to a constant, as in `k:0`, most likely falls.
    let rises = match () {
        _ if is_known(rises) || is_known(falls) => ir.of(is_known(rises)),
        _ if ir.as_const(to).is_some_and(|_| ir.range(to).high <= 2) => ir.not(cx.usually(falls, "a range rises")),
        _ => cx.usually(rises, "a range falls"),
    };
    let (low, high) = (ir.select(rises, from, to), ir.select(rises, to, from));
    let is_short = cx.never_negative(&[(low, 1), (high, -1)], i64::from(MAX_LENGTH) - 1)
        && cx.never_negative(&[(low, -1), (high, 1)], i32::MAX.into());
    let len = if is_short {
        ir.clamp(ir.add(ir.sub(high, low), 1), 0, MAX_LENGTH)
    } else {
        let len = ir.add(ir.sub(ir.convert(Scalar::Long, high), ir.convert(Scalar::Long, low)), 1i64);
        let is_too_long = ir.lt(i64::from(MAX_LENGTH), len);
        cx.replay_if(is_too_long, TOO_LONG);
        ir.convert(Scalar::Int, ir.clamp(ir.select(is_too_long, 0i64, len), 0i64, i64::from(MAX_LENGTH)))
    };
    cx.vector(Kind::Integer, len, ir.tabulate(len, |index| ir.select(rises, ir.add(index, from), ir.sub(from, index))))
}

fn double_range(cx: &Vectors, from: ValueId, to: ValueId) -> Vector {
    let ir = cx.ir;
    // R forgives an end that falls short by a rounding error.
    let len = cx.as_length(ir.add(ir.add(ir.math(Math::Abs, ir.sub(to, from)), 1.0), f64::from(f32::EPSILON)));
    let step = ir.select(ir.le(from, to), 1.0, -1.0);
    let at = |index| ir.add(from, ir.mul(step, ir.convert(Scalar::Double, index)));
    let is_integer =
        ir.all([ir.eq(ir.math(Math::Trunc, from), from), cx.fits_integer(from), cx.fits_integer(at(ir.sub(len, 1)))]);
    cx.tagged(
        cx.vector(Kind::Double, len, ir.tabulate(len, at)),
        ir.select(is_integer, Kind::Integer.code(), Kind::Double.code()),
    )
}

fn vector(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    // numeric() and its kin fail just where this does.
    cx.position.is_failure_unsure = false;
    let ir = cx.ir;
    let mode = if args["mode"].is_missing() { "logical".into() } else { cx.static_string(&args["mode"])? };
    let len = if args["length"].is_missing() { ir.of(0) } else { cx.count(&args["length"])? };
    if let Value::Vector(given) = &args["length"] {
        cx.fail_if(cx.is_of_kind(given, Kind::Logical), "a length is logical");
    }
    let zero = match (&*mode, ir.as_small(len)) {
        ("logical", _) => cx.boolean(false),
        ("integer", _) => cx.scalar(Kind::Integer, ir.of(0)),
        ("double" | "numeric", _) => cx.scalar(Kind::Double, ir.of(0.0)),
        ("character", _) => cx.strings([""]),
        ("list", Some(len)) => return Ok(Value::list(vec![Value::Null; len])),
        ("list", None) => return Ok(cx.tabulate_list(len, &Shape::Fixed(Value::Null), |_| Value::Null).into()),
        _ => return cx.unsupported(format!("a device has no vectors of mode \"{mode}\"")),
    };
    let Value::Vector(zero) = zero else { unreachable!("it is a scalar") };
    Ok(zero.with_data(len, ir.tabulate(len, |_| cx.first(&zero))).into())
}
