//! R's Math group, and the routines that the library maps over vectors.

use super::builtin::{Builtin, Lower};
use crate::entry::Trait::*;
use crate::eval::{Args, Profiler};
use crate::host::Kind;
use crate::ir::{Builder, Const, Math, Prim, Scalar, ValueId};
use crate::routines::Routine;
use crate::sites::Eval;
use crate::syntax::{NA_INTEGER, NA_REAL};
use crate::value::{Value, Vector};
use crate::vector::{Recycled, Vectors};

const MAKES_NAN: &str = "a result is NaN";

const fn math(name: &'static str, lower: Lower) -> Builtin {
    Builtin::strict(name, &["x"], lower)
        .group("Math")
        .is(&[Pure, Elementwise])
        .probe("shares", "f(x), f(c(a = NA, b = x[[1L]])), f(x > 2)")
}

macro_rules! elementary {
    ($name:literal, $function:ident) => {
        math($name, |cx, args| unary(cx, &args["x"], |cx, x| elementary(cx, Math::$function, x)))
    };
}

pub const BUILTINS: &[Builtin] = &[
    math("abs", abs),
    math("sign", |cx, args| unary(cx, &args["x"], sign)),
    elementary!("floor", Floor),
    elementary!("ceiling", Ceiling),
    elementary!("trunc", Trunc),
    elementary!("sqrt", Sqrt),
    elementary!("exp", Exp).is(&[Inexact]),
    elementary!("expm1", Expm1).is(&[Inexact]),
    elementary!("log1p", Log1p).is(&[Inexact]),
    elementary!("log2", Log2).is(&[Inexact]),
    elementary!("log10", Log10).is(&[Inexact]),
    elementary!("cos", Cos).is(&[Inexact]),
    elementary!("sin", Sin).is(&[Inexact]),
    elementary!("tan", Tan).is(&[Inexact]),
    elementary!("acos", Acos).is(&[Inexact]),
    elementary!("asin", Asin).is(&[Inexact]),
    elementary!("atan", Atan).is(&[Inexact]),
    elementary!("cosh", Cosh).is(&[Inexact]),
    elementary!("sinh", Sinh).is(&[Inexact]),
    elementary!("tanh", Tanh).is(&[Inexact]),
    elementary!("acosh", Acosh).is(&[Inexact]).probe("numbers", "acosh(x)"),
    elementary!("asinh", Asinh).is(&[Inexact]),
    elementary!("atanh", Atanh).is(&[Inexact]),
    math("cospi", |cx, args| map_routine(cx, Routine::named("r_cospi"), &[args["x"].clone()]))
        .is(&[Inexact])
        .device_probe("shares", "f(x / 2), f(x * 0 + 1)"),
    math("sinpi", |cx, args| map_routine(cx, Routine::named("r_sinpi"), &[args["x"].clone()]))
        .is(&[Inexact])
        .device_probe("shares", "f(x / 2), f(x * 0 + 1)"),
    math("tanpi", |cx, args| map_routine(cx, Routine::named("r_tanpi"), &[args["x"].clone()]))
        .is(&[Inexact])
        .device_probe("shares", "f(x / 2), f(x * 0 + 1)"),
    Builtin::strict("log", &["x", "base"], log)
        .is(&[TakesGaps])
        .group("Math")
        .is(&[Pure, Elementwise, Inexact])
        .probe("shares", "f(x), f(c(a = NA, b = x[[1L]])), f(x > 2), f(x, 3)"),
    Builtin::strict("atan2", &["y", "x"], |cx, args| {
        map_doubles(cx, &[args["y"].clone(), args["x"].clone()], |cx, pair| {
            keep_missing(cx, pair, cx.ir.prim(Prim::Atan2, pair))
        })
    })
    .is(&[Pure, Elementwise, Inexact])
    .probe("numbers", "atan2(x, -2)")
    .example("atan2(x, y)"),
    Builtin::strict("round", &["x", "digits"], |cx, args| round(cx, args, "round", 0.0))
        .is(&[TakesGaps])
        .group("Math")
        .is(&[Pure, Elementwise])
        .device_probe("numbers", "f(x * 1.05, 1L), f(x * 50, -2L), f(x + 0.5)")
        .example("round(x, n)"),
    Builtin::strict("signif", &["x", "digits"], |cx, args| round(cx, args, "signif", 6.0))
        .is(&[TakesGaps])
        .group("Math")
        .is(&[Pure, Elementwise])
        .device_probe("numbers", "f(x * 1.05, 1L), f(x * 50, -2L), f(x + 0.5)"),
];

fn map_doubles(cx: &mut Profiler, values: &[Value], element: impl Fn(&Vectors, &[ValueId]) -> ValueId) -> Eval<Value> {
    let is_factor = |value: &Value| cx.inherits(value, "factor");
    if values.contains(&Value::Null) || values.iter().any(is_factor) {
        return cx.fail("a mathematical function is given NULL or a factor");
    }
    let vectors = values.iter().map(|value| cx.operand(value)).collect::<Eval<_>>()?;
    let operands = Recycled::new(cx, vectors);
    let data = cx.map(operands.len, |index| {
        element(
            cx,
            &operands.elements(cx, index).into_iter().map(|it| cx.convert(it, Kind::Double)).collect::<Vec<_>>(),
        )
    });
    operands.with_first_attributes(cx, &cx.vector(Kind::Double, operands.len, data), 0)
}

fn unary(cx: &mut Profiler, x: &Value, element: impl Fn(&Vectors, ValueId) -> ValueId) -> Eval<Value> {
    map_doubles(cx, std::slice::from_ref(x), |cx, operands| element(cx, operands[0]))
}

/// Where a function gives NaN for a number. Testing the operand leaves the function itself free to be dropped.
fn is_outside_domain(ir: &Builder, function: Math, x: ValueId) -> ValueId {
    match function {
        Math::Sqrt | Math::Log | Math::Log2 | Math::Log10 => ir.lt(x, 0.0),
        Math::Log1p => ir.lt(x, -1.0),
        Math::Acosh => ir.lt(x, 1.0),
        Math::Acos | Math::Asin | Math::Atanh => ir.lt(1.0, ir.math(Math::Abs, x)),
        Math::Cos | Math::Sin | Math::Tan => ir.eq(ir.math(Math::Abs, x), f64::INFINITY),
        _ => ir.of(false),
    }
}

fn sign(cx: &Vectors, x: ValueId) -> ValueId {
    let (ir, is_positive) = (cx.ir, cx.ir.lt(0.0, x));
    cx.watch_order(is_positive, x, ir.of(0.0));
    ir.select(is_positive, 1.0, ir.select(ir.lt(x, 0.0), -1.0, ir.select(ir.is_nan(x), x, 0.0)))
}

fn elementary(cx: &Vectors, function: Math, x: ValueId) -> ValueId {
    let ir = cx.ir;
    cx.warn_if(is_outside_domain(ir, function, x), MAKES_NAN);
    let result = ir.math(function, x);
    // Rounding often takes an argument to the end of these domains, and then just past it.
    match function {
        Math::Floor | Math::Ceiling | Math::Trunc | Math::Round => cx.watch_step(result, result),
        Math::Sqrt if !ir.is_never_negative(x) => cx.watch_order(result, x, ir.of(0.0)),
        Math::Acos | Math::Asin | Math::Acosh => cx.watch_order(result, ir.math(Math::Abs, x), ir.of(1.0)),
        _ => {}
    }
    match function {
        Math::Floor | Math::Ceiling | Math::Trunc | Math::Round | Math::Sqrt | Math::Exp | Math::Log => result,
        // A device's own function may turn NA into NaN.
        _ => ir.select(ir.is_nan(x), x, result),
    }
}

/// `result`, unless an operand is NA or NaN.
fn keep_missing(cx: &Vectors, operands: &[ValueId], result: ValueId) -> ValueId {
    let ir = cx.ir;
    let doubles = || operands.iter().copied().filter(|&operand| ir.scalar(operand) == Scalar::Double);
    let missing = ir.select(ir.any(doubles().map(|it| ir.prim(Prim::IsNa, &[it]))), NA_REAL, f64::NAN);
    ir.select(ir.any(doubles().map(|it| ir.is_nan(it))), missing, result)
}

/// Routines are never handed NaN, even where their result is not used.
pub fn call_routine(cx: &Vectors, routine: Routine, operands: &[ValueId]) -> ValueId {
    let ir = cx.ir;
    let safe = |&operand: &ValueId| {
        if ir.scalar(operand) == Scalar::Double { ir.select(ir.is_nan(operand), 1.0, operand) } else { operand }
    };
    let numbers: Vec<_> = operands.iter().map(safe).collect();
    let result = ir.prim(Prim::Routine(routine), &numbers);
    if let Some(step) = routine.jumps_with() {
        cx.watch_step(result, ir.prim(Prim::Routine(step), &numbers));
    }
    let is_used =
        ir.not(ir.any(operands.iter().filter(|&&it| ir.scalar(it) == Scalar::Double).map(|&it| ir.is_nan(it))));
    cx.replay_if(ir.and(is_used, is_left_to_r(cx, routine, result)), "R has its own way with these arguments");
    keep_missing(cx, operands, result)
}

pub fn is_left_to_r(cx: &Vectors, routine: Routine, result: ValueId) -> ValueId {
    if routine.may_leave_to_r() { cx.ir.prim(Prim::IsNa, &[result]) } else { cx.ir.of(false) }
}

/// R reads `log` and `lower.tail` as integers, so that a fraction is FALSE.
fn routine_flag(cx: &mut Profiler, flag: &Value) -> Eval<ValueId> {
    let whole = cx.only_element(flag, "an option").map(|element| cx.convert(element, Kind::Integer))?;
    cx.option(&cx.scalar(Kind::Integer, whole)).map(|is_on| cx.flag_as_int(is_on))
}

pub fn map_routine(cx: &mut Profiler, routine: Routine, values: &[Value]) -> Eval<Value> {
    if values.len() != routine.parameters().len() {
        return cx.unsupported(format!("{} takes {} arguments", routine.name(), routine.parameters().len()));
    }
    let doubles = routine.parameters().iter().filter(|&&scalar| scalar == Scalar::Double).count();
    let flags = values[doubles..].iter().map(|flag| routine_flag(cx, flag)).collect::<Eval<Vec<_>>>()?;
    map_doubles(cx, &values[..doubles], |cx, operands| {
        let (ir, result) = (cx.ir, call_routine(cx, routine, &[operands, &flags].concat()));
        let is_excused = ir.any(operands.iter().map(|&it| ir.is_nan(it)).chain([is_left_to_r(cx, routine, result)]));
        cx.warn_if(ir.and(ir.is_nan(result), ir.not(is_excused)), MAKES_NAN);
        result
    })
}

fn abs(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let (ir, x) = (cx.ir, cx.operand(&args["x"])?);
    cx.fail_if(ir.of(args["x"] == Value::Null), "a mathematical function is given NULL");
    let size = |whole| ir.max(ir.max(whole, ir.neg(whole)), 0);
    let data = cx.map(x.len, |index| match ir.get(x.data, index) {
        element if x.kind != Kind::Double => {
            ir.select(cx.is_na(element), NA_INTEGER, size(ir.max(cx.without_na(element), -i32::MAX)))
        }
        element => {
            ir.as_integer(element).map_or(ir.math(Math::Abs, element), |whole| ir.convert(Scalar::Double, size(whole)))
        }
    });
    Ok(Vector {
        kind: x.kind.max(Kind::Integer),
        tag: ir.max(x.tag, Kind::Integer.code()),
        data,
        origin: None,
        ..(*x).clone()
    }
    .into())
}

fn log(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    if args["base"].is_missing() {
        return unary(cx, &args["x"], |cx, x| elementary(cx, Math::Log, x));
    }
    map_doubles(cx, &[args["x"].clone(), args["base"].clone()], |cx, pair| {
        let (ir, x, base) = (cx.ir, pair[0], pair[1]);
        let general = ir.div(ir.math(Math::Log, x), ir.math(Math::Log, base));
        let result = ir.select(
            ir.eq(base, 10.0),
            ir.math(Math::Log10, x),
            ir.select(ir.eq(base, 2.0), ir.math(Math::Log2, x), general),
        );
        cx.warn_if(ir.and(ir.is_nan(result), ir.not(ir.unordered(x, base))), MAKES_NAN);
        keep_missing(cx, pair, result)
    })
}

fn round(cx: &mut Profiler, args: &Args, function: &str, default_digits: f64) -> Eval<Value> {
    let ir = cx.ir;
    let digits = if args["digits"].is_missing() {
        cx.scalar(Kind::Double, ir.of(default_digits))
    } else {
        args["digits"].clone()
    };
    if !cx.classes(&args["x"]).is_empty() || !cx.classes(&digits).is_empty() {
        let [len, digits] = [cx.length(&args["x"])?, cx.length(&digits)?];
        cx.branch(ir.lt(len, digits), |cx, is_recycled| {
            if is_recycled { cx.unsupported("an object is recycled against its digits") } else { Ok(Value::Null) }
        })?;
    }
    let has_no_digits = cx.length(&digits).map(|len| ir.eq(len, 0))?;
    cx.replay_if(has_no_digits, "`digits` is empty");
    let rounded = map_doubles(cx, &[args["x"].clone(), digits.clone()], |cx, pair| {
        match ir.as_const(pair[1]).and_then(Const::as_double) {
            Some(0.0) if function == "round" => elementary(cx, Math::Round, pair[0]),
            _ => call_routine(cx, Routine::named(&format!("r_{function}")), pair),
        }
    })?;
    let x = cx.numbers(&args["x"])?;
    if ir.as_whole(x.tag) == Some(Kind::Double.code().into()) {
        return Ok(rounded);
    }
    // Whether integers stay integers depends on R's version and on the digits, so R is asked.
    let digits = Some(digits).filter(|it| cx.origin_of(it).is_some() && !args["digits"].is_missing());
    let mut tag = ir.of(Kind::Double.code());
    for kind in [Kind::Logical, Kind::Integer] {
        let probe: Vec<_> = [cx.scalar(kind, ir.of(1))].into_iter().chain(digits.clone()).collect();
        if let Value::Vector(answer) = cx.call_host(function, &probe)? {
            tag = ir.select(cx.is_of_kind(&x, kind), answer.tag, tag);
        }
    }
    cx.each(&rounded, &mut |cx, rounded| cx.numbers(rounded).map(|it| cx.tagged((*it).clone(), tag).into()))
}
