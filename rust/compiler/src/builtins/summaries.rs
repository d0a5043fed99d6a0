//! R's Summary group, and the search for an element.

use super::builtin::{Builtin, Lower};
use super::sums::{Summer, Terms};
use crate::entry::Trait::*;
use crate::eval::{Args, Profiler};
use crate::host::Kind;
use crate::ir::{Def, Gather, Math, Prim, Scalar, ValueId};
use crate::sites::Eval;
use crate::syntax::{NA_INTEGER, NA_REAL};
use crate::value::{Attributes, Value, Vector};
use crate::vector::{Truth, Vectors};
use std::rc::Rc;

const fn summary(name: &'static str, lower: Lower) -> Builtin {
    Builtin::strict(name, &["...", "na.rm"], lower)
        .group("Summary")
        .is(&[Pure, Flattens])
        .probe("gappy", "f(x), f(x, na.rm = TRUE), f(x > 0, na.rm = TRUE)")
}

pub const BUILTINS: &[Builtin] = &[
    summary("sum", sum).example("sum(x), sum(x, y)"),
    summary("prod", product),
    summary("min", |cx, args| extreme(cx, args, Gather::Min, Prim::Min)),
    summary("max", |cx, args| extreme(cx, args, Gather::Max, Prim::Max)).example("max(x, y)"),
    summary("any", |cx, args| quantify(cx, args, true)).probe("flags", "any(x), any(x[0L])").example("any(x > y)"),
    summary("all", |cx, args| quantify(cx, args, false))
        .probe("flags", "all(x), all(x, na.rm = TRUE)")
        .example("all(x > y)"),
    Builtin::strict("which", &["x", "arr.ind", "useNames"], which)
        .is(&[Pure, MayLeaveLast])
        .probe("flags", "which(x), which(matrix(x, 2L), arr.ind = TRUE)")
        .example("which(x > y)"),
    Builtin::strict("which.min", &["x"], |cx, args| which_extreme(cx, &args["x"], false))
        .is(&[Pure])
        .dispatches_on(&["xtfrm", "is.numeric", "length"])
        .probe("gappy", "f(x), f(x > 0), f(x[0L])"),
    Builtin::strict("which.max", &["x"], |cx, args| which_extreme(cx, &args["x"], true))
        .is(&[Pure])
        .dispatches_on(&["xtfrm", "is.numeric", "length"])
        .probe("gappy", "f(x), f(x > 0), f(x[0L])"),
];

/// The vectors, and whether NA is left out.
fn operands(cx: &mut Profiler, args: &Args) -> Eval<(Vec<Rc<Vector>>, ValueId)> {
    let given = args.dots.iter().filter(|arg| arg.value != Value::Null);
    Ok((given.map(|arg| cx.numbers(&arg.value)).collect::<Eval<_>>()?, cx.option(&args["na.rm"])?))
}

/// The highest type among them, and at least integer.
fn highest_tag(cx: &Vectors, vectors: &[Rc<Vector>]) -> ValueId {
    vectors.iter().fold(cx.ir.of(Kind::Integer.code()), |tag, vector| cx.ir.max(tag, vector.tag))
}

fn sum_of(cx: &Vectors, vector: &Vector, drops_na: ValueId) -> ValueId {
    if vector.kind == Kind::Double {
        return Summer::new(cx).sum(&Terms::of(cx, vector, drops_na));
    }
    let (total, has_na) = integer_sum(cx, vector, drops_na);
    cx.ir.select(has_na, NA_REAL, cx.ir.convert(Scalar::Double, total))
}

/// R rounds the result for each argument, and takes those together as plain doubles.
fn across_arguments(cx: &Vectors, parts: Vec<ValueId>, prim: Prim, of_none: f64) -> ValueId {
    parts.into_iter().reduce(|all, part| cx.ir.prim(prim, &[all, part])).unwrap_or_else(|| cx.ir.of(of_none))
}

/// The sum of the elements that are there, and whether any that is not counts.
pub fn integer_sum(cx: &Vectors, vector: &Vector, drops_na: ValueId) -> (ValueId, ValueId) {
    let ir = cx.ir;
    let results = ir.reduce(vector.len, |index| {
        let element = ir.get(vector.data, index);
        let term = match vector.kind {
            Kind::Logical => cx.flag_as_int(cx.truth(element).is_true),
            _ => ir.convert(Scalar::Long, ir.select(cx.is_na(element), 0, cx.without_na(element))),
        };
        vec![(Gather::Add, vec![term]), (Gather::Max, vec![cx.flag_as_int(cx.is_na(element))])]
    });
    (results[0][0], ir.and(ir.not(drops_na), ir.lt(0, results[1][0])))
}

fn sum(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let (ir, (vectors, drops_na)) = (cx.ir, operands(cx, args)?);
    let (tag, limit) = (highest_tag(cx, &vectors), i64::from(i32::MAX));
    if vectors.iter().all(|vector| vector.kind != Kind::Double) {
        let (mut total, mut has_na, mut fits) = (ir.of(0i64), ir.of(false), ir.of(true));
        for (part, is_na) in vectors.iter().map(|vector| integer_sum(cx, vector, drops_na)) {
            (total, has_na) = (ir.add(total, ir.convert(Scalar::Long, part)), ir.or(has_na, is_na));
            fits = ir.and(fits, ir.or(has_na, ir.and(ir.le(-limit, total), ir.le(total, limit))));
        }
        // A sum that no integer holds is a double.
        let fits = cx.usually(fits, "a sum of integers overflows");
        if ir.as_bool(fits) == Some(true) {
            return Ok(cx.scalar(
                Kind::Integer,
                ir.select(has_na, NA_INTEGER, ir.convert(Scalar::Int, ir.clamp(total, -limit, limit))),
            ));
        }
        let total = cx.short_vector(Kind::Double, vec![ir.select(has_na, NA_REAL, ir.convert(Scalar::Double, total))]);
        return Ok(cx.tagged(total, ir.select(fits, Kind::Integer.code(), Kind::Double.code())).into());
    }
    let parts = vectors.iter().map(|vector| sum_of(cx, vector, drops_na)).collect();
    let total = across_arguments(cx, parts, Prim::Add, 0.0);
    let tag = ir.select(ir.lt(limit as f64, ir.math(Math::Abs, total)), Kind::Double.code(), tag);
    Ok(cx.tagged(cx.short_vector(Kind::Double, vec![total]), tag).into())
}

fn product(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let (vectors, drops_na) = operands(cx, args)?;
    let product = |factors: &Terms| Summer::new(cx).products(factors)[0];
    let parts = vectors.iter().map(|vector| product(&Terms::with_filler(cx, vector, drops_na, 1.0))).collect();
    Ok(cx.scalar(Kind::Double, across_arguments(cx, parts, Prim::Mul, 1.0)))
}

fn extreme(cx: &mut Profiler, args: &Args, gather: Gather, prim: Prim) -> Eval<Value> {
    let (ir, (vectors, drops_na)) = (cx.ir, operands(cx, args)?);
    if let Some(size) = extreme_size(cx, &vectors, prim) {
        return Ok(cx.scalar(Kind::Integer, size));
    }
    let kind = vectors.iter().map(|vector| vector.kind).fold(Kind::Integer, Kind::max);
    let neutral = gather.start(ir, kind.scalar())[0];
    let (mut best, mut worst_gap, mut has_number, mut has_element) = (None, ir.of(0), ir.of(false), ir.of(false));
    for vector in &vectors {
        let results = ir.reduce(vector.len, |index| {
            let element = cx.convert(ir.get(vector.data, index), kind);
            // NA wins over NaN, wherever each stands.
            let is_na = cx.is_na(element);
            let (value, gap) = match kind {
                Kind::Double => (element, ir.select(is_na, ir.select(ir.prim(Prim::IsNa, &[element]), 2, 1), 0)),
                _ => (ir.select(is_na, neutral, cx.without_na(element)), cx.flag_as_int(is_na)),
            };
            vec![(gather, vec![value]), (Gather::Max, vec![gap]), (Gather::Max, vec![cx.flag_as_int(ir.not(is_na))])]
        });
        best = Some(best.map_or(results[0][0], |best| ir.prim(prim, &[best, results[0][0]])));
        worst_gap = ir.max(worst_gap, results[1][0]);
        has_number = ir.or(has_number, ir.lt(0, results[2][0]));
        has_element = ir.or(has_element, cx.at_most(1, vector.len));
    }
    let is_void = ir.not(ir.select(drops_na, has_number, has_element));
    let (best, is_missing) = (best.unwrap_or(neutral), ir.and(ir.not(drops_na), ir.lt(0, worst_gap)));
    let is_void =
        if kind == Kind::Double { is_void } else { ir.not(cx.usually(ir.not(is_void), "there is nothing to compare")) };
    cx.warn_if(is_void, "there is nothing to compare");
    if kind != Kind::Double && ir.as_bool(is_void) == Some(false) {
        return Ok(cx.scalar(kind, ir.select(is_missing, NA_INTEGER, ir.max(best, -i32::MAX))));
    }
    let missing = if kind == Kind::Double { ir.select(ir.eq(worst_gap, 2), NA_REAL, f64::NAN) } else { ir.of(NA_REAL) };
    let best = if kind == Kind::Double {
        best
    } else {
        ir.select(is_void, gather.start(ir, Scalar::Double)[0], ir.convert(Scalar::Double, best))
    };
    let result = cx.short_vector(Kind::Double, vec![ir.select(is_missing, missing, best)]);
    Ok(cx.tagged(result, ir.select(is_void, Kind::Double.code(), highest_tag(cx, &vectors))).into())
}

/// The extreme of sizes that are the same for all items, as one of them, so that it is known which.
fn extreme_size(cx: &Vectors, vectors: &[Rc<Vector>], prim: Prim) -> Option<ValueId> {
    let ir = cx.ir;
    let mut sizes = Vec::new();
    for vector in vectors {
        let Def::Pack(elements) = ir.def(vector.data) else { return None };
        sizes.extend(elements.into_iter().map(|it| (vector.kind == Kind::Integer && cx.is_size(it)).then_some(it)));
    }
    sizes.into_iter().collect::<Option<Vec<_>>>()?.into_iter().reduce(|a, b| match cx.same_size(a, b) {
        Some(same) => same,
        None if cx.decide(ir.lt(a, b)) == (prim == Prim::Min) => a,
        None => b,
    })
}

/// `any()` looks for TRUE, and `all()` for FALSE.
fn quantify(cx: &mut Profiler, args: &Args, sought: bool) -> Eval<Value> {
    let (ir, (vectors, drops_na)) = (cx.ir, operands(cx, args)?);
    let (mut is_found, mut has_na) = (ir.of(false), ir.of(false));
    for vector in &vectors {
        // R looks no further than the argument that settles it.
        let is_coerced = ir.all([cx.is_of_kind(vector, Kind::Double), ir.lt(0, vector.len), ir.not(is_found)]);
        cx.warn_if(is_coerced, "a double is taken as a logical");
        let results = ir.reduce(vector.len, |index| {
            let truth = cx.truth(ir.get(vector.data, index));
            let is_sought = if sought { truth.is_true } else { ir.not(ir.or(truth.is_true, truth.is_na)) };
            [is_sought, truth.is_na].map(|flag| (Gather::Max, vec![cx.flag_as_int(flag)])).to_vec()
        });
        is_found = ir.or(is_found, ir.lt(0, results[0][0]));
        has_na = ir.or(has_na, ir.lt(0, results[1][0]));
    }
    let is_na = ir.all([has_na, ir.not(drops_na), ir.not(is_found)]);
    let is_true = if sought { is_found } else { ir.not(ir.or(is_found, is_na)) };
    Ok(cx.scalar(Kind::Logical, cx.logical(Truth { is_true, is_na })))
}

/// Places from 1, under the names that they have in `x`.
fn named_places(cx: &mut Profiler, x: &Value, places: Vector) -> Eval<Value> {
    let names = cx.attribute(x, "names")?;
    let names = cx.each(&names, &mut |cx, names| {
        cx.call_named(
            if matches!(names, Value::Later(_)) { ".later_labels" } else { "[" },
            &[names.clone(), places.clone().into()],
        )
    })?;
    Ok(places.with_attributes(Attributes::default().with("names", names)).into())
}

fn which(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let (ir, x) = (cx.ir, cx.numbers(&args["x"])?);
    let is_logical = ir.and(cx.is_of_kind(&x, Kind::Logical), ir.not(cx.is_null(&args["x"])));
    cx.fail_if(ir.not(is_logical), "the argument of `which()` is not logical");
    let found = ir.filter(x.len, |index| [ir.add(index, 1), cx.truth(ir.get(x.data, index)).is_true]);
    let places = cx.vector(Kind::Integer, found[1], found[0]);
    if matches!(&args["arr.ind"], Value::Vector(it) if it.kind != Kind::Logical) {
        return cx.leave_to_r("`arr.ind` is not TRUE or FALSE");
    }
    let by_axis = cx.option(&args["arr.ind"])?;
    let uses_names = if args["useNames"].is_missing() { ir.of(true) } else { cx.option(&args["useNames"])? };
    cx.branch(ir.and(by_axis, ir.of(!x.attributes.dim.is_empty())), |cx, by_axis| match by_axis {
        true => cx.call_named(".places_by_axis", &[places.clone().into(), args["x"].clone(), cx.boolean(uses_names)]),
        // `useNames` is only for the places by axis.
        false => named_places(cx, &args["x"], places.clone()),
    })
}

fn which_extreme(cx: &mut Profiler, value: &Value, is_max: bool) -> Eval<Value> {
    // Newer versions of R rank an object by `xtfrm()`, which asks for the other two.
    cx.refuse_methods_of(if is_max { "which.max" } else { "which.min" }, value)?;
    let (ir, x) = (cx.ir, cx.numbers(value)?);
    let key = |element| if is_max { ir.neg(element) } else { element };
    let place = ir
        .reduce(x.len, |index| vec![(Gather::WhichMin, vec![key(cx.convert(ir.get(x.data, index), Kind::Double))])])[0]
        [0];
    cx.watch_pairs(place, &x, x.len, |index| {
        [index, ir.clamp(place, 0, ir.sub(x.len, 1))].map(|at| ir.get(x.data, at))
    });
    cx.branch(cx.usually(ir.le(0, place), "all the elements are missing"), |cx, is_found| match is_found {
        true => named_places(cx, value, cx.short_vector(Kind::Integer, vec![ir.add(ir.max(place, 0), 1)])),
        false => Ok(cx.integers(vec![])),
    })
}
