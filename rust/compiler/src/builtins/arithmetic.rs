//! Arithmetic, comparisons and logic.

use super::builtin::{Builtin, Lower};
use super::combine::as_strings_if_any;
use super::math::call_routine;
use crate::entry::Trait::*;
use crate::eval::{Args, Profiler};
use crate::host::Kind;
use crate::ir::{Const, MAX_LENGTH, Mark, Math, Prim, Scalar, ValueId};
use crate::routines::Routine;
use crate::scope::Scopes;
use crate::sites::Eval;
use crate::syntax::{NA_INTEGER, NA_REAL};
use crate::value::{Value, Vector};
use crate::vector::{Recycled, Truth, Vectors, to_integer};
use std::rc::Rc;

const OVERFLOW: &str = "an integer overflows";

const fn operator(name: &'static str, lower: Lower) -> Builtin {
    Builtin::strict(name, &["e1", "e2"], lower)
        .group("Ops")
        .is(&[Pure, Elementwise, IgnoresNames])
        .probe("gappy", "each_pairing")
        .example("f(x, y)")
}

pub const BUILTINS: &[Builtin] = &[
    operator("+", |cx, args| arithmetic(cx, args, Operator::Add)).is(&[ReadsAllAtOnce]),
    operator("-", |cx, args| arithmetic(cx, args, Operator::Subtract)).is(&[ReadsAllAtOnce]),
    operator("*", |cx, args| arithmetic(cx, args, Operator::Multiply)).is(&[ReadsAllAtOnce]),
    operator("/", |cx, args| arithmetic(cx, args, Operator::Divide)).is(&[ReadsAllAtOnce]),
    operator("^", |cx, args| arithmetic(cx, args, Operator::Power))
        .is(&[Inexact])
        .device_probe("gappy", "f(x[-3L], 1.5), f(x[-3L], -2L), f(7L, x[[1L]] > 0)"),
    operator("%%", |cx, args| arithmetic(cx, args, Operator::Modulo))
        .is(&[ReadsAllAtOnce])
        .device_probe("gappy", "f(x[-3L], 1.5), f(x[-3L], -2L), f(7L, x[[1L]] > 0)"),
    operator("%/%", |cx, args| arithmetic(cx, args, Operator::Quotient))
        .device_probe("gappy", "f(x[-3L], 1.5), f(x[-3L], -2L), f(7L, x[[1L]] > 0)"),
    operator("==", |cx, args| compare(cx, args, true, |cx, a, b| cx.ir.eq(a, b))).is(&[ReadsAllAtOnce]),
    operator("!=", |cx, args| compare(cx, args, true, |cx, a, b| cx.ir.ne(a, b))).is(&[ReadsAllAtOnce]),
    operator("<", |cx, args| compare(cx, args, false, |cx, a, b| cx.ir.lt(a, b))).is(&[ReadsAllAtOnce]),
    operator(">", |cx, args| compare(cx, args, false, |cx, a, b| cx.ir.lt(b, a))).is(&[ReadsAllAtOnce]),
    operator("<=", |cx, args| compare(cx, args, false, |cx, a, b| cx.ir.le(a, b))).is(&[ReadsAllAtOnce]),
    operator(">=", |cx, args| compare(cx, args, false, |cx, a, b| cx.ir.le(b, a))).is(&[ReadsAllAtOnce]),
    operator("&", |cx, args| logic(cx, args, and)),
    operator("|", |cx, args| logic(cx, args, |cx, a, b| not(cx, and(cx, not(cx, a), not(cx, b))))),
    Builtin::strict("!", &["x"], |cx, args| {
        let x = cx.numbers(&args["x"])?;
        cx.replay_if(cx.ir.of(args["x"] == Value::Null), "it negates NULL");
        leave_logicals_in_disguise(cx, &x);
        let data = cx.map(x.len, |index| cx.logical(not(cx, cx.truth(cx.ir.get(x.data, index)))));
        let attributes = if x.kind == Kind::Logical { x.attributes.clone() } else { x.attributes.layout() };
        Ok(cx.vector(Kind::Logical, x.len, data).with_attributes(attributes).into())
    })
    .group("Ops")
    .is(&[Pure, Elementwise, ReadsAllAtOnce])
    .probe("wholes", "!x")
    .example("!x"),
    Builtin::strict("bitwAnd", &["a", "b"], |cx, args| bitwise(cx, &args["a"], &args["b"], Prim::And))
        .is(&[Pure, Elementwise])
        .probe("wholes", "f(x, 3L)")
        .example("bitwAnd(n, n)"),
    Builtin::strict("bitwOr", &["a", "b"], |cx, args| bitwise(cx, &args["a"], &args["b"], Prim::Or))
        .is(&[Pure, Elementwise])
        .probe("wholes", "f(x, 3L)")
        .example("bitwOr(n, n)"),
    Builtin::strict("bitwXor", &["a", "b"], |cx, args| bitwise(cx, &args["a"], &args["b"], Prim::Xor))
        .is(&[Pure, Elementwise])
        .probe("wholes", "f(x, 3L)")
        .example("bitwXor(n, n)"),
    Builtin::strict("bitwNot", &["a"], |cx, args| bitwise(cx, &args["a"], &cx.integers(vec![cx.ir.of(-1)]), Prim::Xor))
        .is(&[Pure, Elementwise])
        .probe("wholes", "bitwNot(x)")
        .example("bitwNot(n)"),
    Builtin::strict("bitwShiftL", &["a", "n"], |cx, args| bitwise(cx, &args["a"], &args["n"], Prim::ShiftLeft))
        .is(&[Pure, Elementwise])
        .probe("wholes", "f(x, 3L)")
        .example("bitwShiftL(n, n)"),
    Builtin::strict("bitwShiftR", &["a", "n"], |cx, args| bitwise(cx, &args["a"], &args["n"], Prim::ShiftRight))
        .is(&[Pure, Elementwise])
        .probe("wholes", "f(x, 3L)")
        .example("bitwShiftR(n, n)"),
];

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Modulo,
    Quotient,
}

impl Operator {
    /// The operation that it is, for those that can overflow.
    fn ring(self) -> Option<Prim> {
        match self {
            Operator::Add => Some(Prim::Add),
            Operator::Subtract => Some(Prim::Sub),
            Operator::Multiply => Some(Prim::Mul),
            _ => None,
        }
    }
}

fn arithmetic(cx: &mut Profiler, args: &Args, operator: Operator) -> Eval<Value> {
    let (ir, left) = (cx.ir, cx.operand(&args["e1"])?);
    if args["e2"].is_missing() && matches!(operator, Operator::Add | Operator::Subtract) {
        cx.fail_if(cx.is_null(&args["e1"]), "a sign is given to NULL");
        let result = signed(cx, &left, operator == Operator::Subtract);
        cx.memos.negated.borrow_mut().extend(Some(result.data).filter(|&data| data != left.data));
        return Ok(result.into());
    }
    let right = cx.operand(&args["e2"])?;
    let is_double = matches!(operator, Operator::Divide | Operator::Power)
        || [&left, &right].iter().any(|it| ir.as_whole(it.tag) == Some(Kind::Double.code().into()));
    let tag =
        if is_double { ir.of(Kind::Double.code()) } else { ir.max(ir.max(left.tag, right.tag), Kind::Integer.code()) };
    let kind = if is_double { Kind::Double } else { left.kind.max(right.kind).max(Kind::Integer) };
    let operands = Recycled::new(cx, vec![left, right]);
    operands.warn_of_remainder(cx);
    let data = cx.map(operands.len, |index| {
        let [a, b] = [0, 1].map(|side| cx.convert(operands.elements(cx, index)[side], kind));
        match kind {
            Kind::Double => {
                as_if_integer(cx, operator, double_arithmetic(cx, operator, a, b), b, ir.lt(tag, Kind::Double.code()))
            }
            _ => integer_arithmetic(cx, operator, a, b),
        }
    });
    let attributes = operands.operator_attributes(cx, true)?;
    operands.with_class(cx, &Vector { tag, attributes, ..cx.vector(kind, operands.len, data) }, 0)
}

/// Which attributes a unary operator keeps depends on whether its operand is logical.
fn leave_logicals_in_disguise(cx: &Vectors, x: &Vector) {
    if x.kind != Kind::Logical && x.attributes != x.attributes.layout() {
        cx.replay_if(cx.is_of_kind(x, Kind::Logical), "a logical value has attributes");
    }
}

fn signed(cx: &Vectors, x: &Vector, is_negated: bool) -> Vector {
    let ir = cx.ir;
    leave_logicals_in_disguise(cx, x);
    let negate = |element| match (ir.scalar(element), ir.as_integer(element)) {
        (Scalar::Int, _) => ir.select(cx.is_na(element), NA_INTEGER, ir.neg(cx.without_na(element))),
        (_, Some(whole)) if ir.range(whole).low > 0 => ir.convert(Scalar::Double, ir.neg(whole)),
        // An integer has no negative zero.
        _ => ir.select(cx.is_of_kind(x, Kind::Double), ir.neg(element), ir.sub(0.0, element)),
    };
    let data = if is_negated { cx.map(x.len, |index| negate(ir.get(x.data, index))) } else { x.data };
    Vector {
        kind: x.kind.max(Kind::Integer),
        tag: ir.max(x.tag, Kind::Integer.code()),
        data,
        attributes: if x.kind == Kind::Logical { x.attributes.layout() } else { x.attributes.clone() },
        origin: None,
        ..x.clone()
    }
}

/// The operation on integers that are not NA, if it is sure not to overflow.
fn exactly(cx: &Vectors, prim: Prim, a: ValueId, b: ValueId) -> Option<ValueId> {
    let (ir, limit) = (cx.ir, i64::from(i32::MAX));
    let terms = match (prim, ir.as_whole(a), ir.as_whole(b)) {
        (Prim::Add, ..) => vec![(a, 1), (b, 1)],
        (Prim::Sub, ..) => vec![(a, 1), (b, -1)],
        (_, Some(factor), _) => vec![(b, factor)],
        (_, _, Some(factor)) => vec![(a, factor)],
        _ => {
            let [long_a, long_b] = [a, b].map(|it| ir.convert(Scalar::Long, it));
            let product = ir.mul(long_a, long_b);
            let fits = ir.and(ir.le(-limit, product), ir.le(product, limit));
            let is_size = |value| ir.range(value).low >= 0;
            return cx.rely_on(fits).then(|| {
                if is_size(a) && is_size(b) && cx.rely_on(ir.le(product, i64::from(MAX_LENGTH))) {
                    ir.area(a, b)
                } else {
                    ir.mul(a, b)
                }
            });
        }
    };
    let opposite: Vec<_> = terms.iter().map(|&(value, factor)| (value, -factor)).collect();
    (cx.never_negative(&terms, limit) && cx.never_negative(&opposite, limit)).then(|| ir.prim(prim, &[a, b]))
}

fn integer_arithmetic(cx: &Vectors, operator: Operator, a: ValueId, b: ValueId) -> ValueId {
    let (ir, [a, b]) = (cx.ir, [a, b].map(|operand| cx.as_written(operand)));
    let is_na = ir.or(cx.is_na(a), cx.is_na(b));
    let [a, b] = [a, b].map(|operand| ir.max(cx.without_na(operand), -i32::MAX));
    let Some(prim) = operator.ring() else {
        // Division truncates and needs a positive divisor, where R floors and takes the divisor's sign.
        let is_negative = ir.not(cx.at_most(0, b));
        let signed = |value| ir.select(is_negative, ir.neg(value), value);
        let (a, size) = (signed(a), signed(b));
        let (remainder, is_zero) = (ir.rem(a, size), if cx.rely_on(ir.ne(b, 0)) { ir.of(false) } else { ir.eq(b, 0) });
        let is_under = ir.lt(remainder, 0);
        let result = match operator {
            Operator::Modulo => signed(ir.select(is_under, ir.add(remainder, size), remainder)),
            _ => ir.sub(ir.div(a, size), cx.flag_as_int(is_under)),
        };
        return ir.select(ir.or(is_na, is_zero), NA_INTEGER, result);
    };
    if let Some(result) = exactly(cx, prim, a, b) {
        return ir.select(is_na, NA_INTEGER, result);
    }
    let (result, overflows) = match (prim, ir.as_whole(b)) {
        (Prim::Add, Some(step @ 0..)) => {
            let room = i32::MAX - step as i32;
            (ir.add(ir.min(a, room), b), ir.lt(room, a))
        }
        _ => {
            let (wide, limit) = (ir.prim(prim, &[a, b].map(|it| ir.convert(Scalar::Long, it))), i64::from(i32::MAX));
            let held = ir.clamp(wide, -limit, limit);
            (ir.convert(Scalar::Int, held), ir.ne(held, wide))
        }
    };
    let overflows = ir.and(overflows, ir.not(is_na));
    let overflows = ir.not(cx.usually(ir.not(overflows), OVERFLOW));
    cx.warn_if(overflows, OVERFLOW);
    ir.select(ir.or(is_na, overflows), NA_INTEGER, result)
}

/// Corrects a result in doubles for the items in which both operands are integers.
fn as_if_integer(cx: &Vectors, operator: Operator, result: ValueId, divisor: ValueId, is_integer: ValueId) -> ValueId {
    let ir = cx.ir;
    let is_void = if operator.ring().is_some() {
        ir.lt(f64::from(i32::MAX), ir.math(Math::Abs, result))
    } else {
        ir.eq(divisor, 0.0)
    };
    if operator.ring().is_some() {
        cx.warn_if(ir.and(is_integer, is_void), OVERFLOW);
    }
    ir.select(is_integer, ir.select(ir.or(is_void, ir.is_nan(result)), NA_REAL, ir.add(result, 0.0)), result)
}

fn double_arithmetic(cx: &Scopes, operator: Operator, a: ValueId, b: ValueId) -> ValueId {
    let ir = cx.ir;
    let is_beside_whole = |other| operator != Operator::Divide && ir.as_integer(other).is_some();
    let [a, b] = [(a, b), (b, a)].map(|(own, other)| if is_beside_whole(other) { cx.as_written(own) } else { own });
    // `i + 1` is a double in R, but the compiler can prove more of an integer. Only a negative factor gives -0.
    let wholes = ir.as_integer(a).zip(ir.as_integer(b));
    let are_natural = |(a, b): &(ValueId, ValueId)| ir.range(*a).low >= 0 && ir.range(*b).low >= 0;
    let whole = match (operator, operator.ring()) {
        (Operator::Multiply, _) => wholes.filter(are_natural).and_then(|(a, b)| exactly(cx, Prim::Mul, a, b)),
        (_, Some(prim)) => wholes.and_then(|(a, b)| exactly(cx, prim, a, b)),
        (Operator::Modulo | Operator::Quotient, _) => wholes
            .filter(|pair| are_natural(pair) && ir.range(pair.1).low > 0)
            .map(|(a, b)| integer_arithmetic(cx, operator, a, b)),
        _ => None,
    };
    match (whole, operator) {
        (Some(whole), _) => ir.convert(Scalar::Double, whole),
        (_, Operator::Divide) => ir.div(a, b),
        (_, Operator::Power) => power(cx, a, b),
        (_, Operator::Modulo) => {
            // This is NaN even for NA.
            ir.select(ir.eq(b, 0.0), f64::NAN, call_routine(cx, Routine::named("r_modulo"), &[a, b]))
        }
        (_, Operator::Quotient) => call_routine(cx, Routine::named("r_floor_divide"), &[a, b]),
        (_, ring) => ir.prim(ring.ring().expect("the other operators are matched above"), &[a, b]),
    }
}

/// Small constant powers are a few operations, and exact wherever the result can be.
fn power(cx: &Scopes, base: ValueId, exponent: ValueId) -> ValueId {
    let ir = cx.ir;
    let square = ir.mul(base, base);
    // R's own power rounds once, which makes no difference for a number of 13 digits.
    let unless_exact = |power, number| {
        let shifted = ir.mul(number, 2f64.powi(40) + 1.0);
        let is_short = ir.eq(ir.sub(shifted, ir.sub(shifted, number)), number);
        let error = ir.mul(ir.mul(ir.last_digit(power), 4.0), ir.prim(Prim::Salt, &[ir.math(Math::Abs, base)]));
        ir.mark(Mark::Off, &[power, ir.select(is_short, 0.0, error)])
    };
    match (ir.as_const(base).and_then(Const::as_double), ir.as_const(exponent).and_then(Const::as_double)) {
        (_, Some(0.0)) => ir.of(1.0),
        (_, Some(1.0)) => ir.add(base, 0.0),
        (_, Some(2.0)) => square,
        (Some(base), Some(exponent)) if base > 0.0 && base.is_finite() && exponent.is_finite() => {
            ir.of(base.powf(exponent))
        }
        // The library's statistics need R's one rounding.
        (_, Some(3.0)) if !cx.is_in_library() => unless_exact(ir.mul(square, ir.add(base, 0.0)), base),
        (_, Some(4.0)) if !cx.is_in_library() => unless_exact(ir.mul(square, square), base),
        (_, Some(0.5)) => {
            let root = ir.math(Math::Sqrt, ir.add(base, 0.0));
            unless_exact(root, root)
        }
        _ => ir.prim(Prim::Routine(Routine::named("r_power")), &[base, exponent]),
    }
}

fn compare(
    cx: &mut Profiler,
    args: &Args,
    takes_strings: bool,
    test: fn(&Vectors, ValueId, ValueId) -> ValueId,
) -> Eval<Value> {
    let strings = |value: &Value| {
        if let Value::Vector(it) = value { Some(it.clone()).filter(|it| it.kind == Kind::Character) } else { None }
    };
    let vectors = match (strings(&args["e1"]), strings(&args["e2"])) {
        (Some(a), Some(b)) if takes_strings => vec![a, b],
        (Some(_), Some(_)) => {
            let keys = cx.call_named(".collation_keys", &[args["e1"].clone(), args["e2"].clone()])?;
            keys.parts().into_iter().map(|key| cx.numbers(key)).collect::<Eval<_>>()?
        }
        (Some(only), None) | (None, Some(only)) if [&args["e1"], &args["e2"]].contains(&&Value::Null) => {
            vec![only, cx.numbers(&Value::Null)?]
        }
        (Some(_), None) | (None, Some(_)) if takes_strings => {
            let texts = as_strings_if_any(cx, vec![args["e1"].clone(), args["e2"].clone()])?;
            texts.iter().map(|text| strings(text).map_or_else(|| cx.numbers(text), Ok)).collect::<Eval<_>>()?
        }
        _ => vec![cx.numbers(&args["e1"])?, cx.numbers(&args["e2"])?],
    };
    let kind = vectors[0].kind.max(vectors[1].kind);
    logical_operator(cx, vectors, |cx, a, b| {
        let (ir, [a, b]) = (cx.ir, [a, b].map(|element| cx.convert(element, kind)));
        let is_na = if kind == Kind::Double { ir.unordered(a, b) } else { ir.or(cx.is_na(a), cx.is_na(b)) };
        let holds = test(cx, cx.without_na(a), cx.without_na(b));
        cx.watch_order(holds, a, b);
        Truth { is_true: ir.and(holds, ir.not(is_na)), is_na }
    })
}

fn not(cx: &Vectors, truth: Truth) -> Truth {
    Truth { is_true: cx.ir.not(cx.ir.or(truth.is_true, truth.is_na)), ..truth }
}

fn and(cx: &Vectors, a: Truth, b: Truth) -> Truth {
    let ir = cx.ir;
    let neither_is_false = ir.and(ir.or(a.is_true, a.is_na), ir.or(b.is_true, b.is_na));
    Truth { is_true: ir.and(a.is_true, b.is_true), is_na: ir.and(ir.or(a.is_na, b.is_na), neither_is_false) }
}

fn logic(cx: &mut Profiler, args: &Args, combine: fn(&Vectors, Truth, Truth) -> Truth) -> Eval<Value> {
    let vectors = vec![cx.numbers(&args["e1"])?, cx.numbers(&args["e2"])?];
    logical_operator(cx, vectors, |cx, a, b| combine(cx, cx.truth(a), cx.truth(b)))
}

fn logical_operator(
    cx: &mut Profiler,
    vectors: Vec<Rc<Vector>>,
    element: impl Fn(&Vectors, ValueId, ValueId) -> Truth,
) -> Eval<Value> {
    let operands = Recycled::new(cx, vectors);
    operands.warn_of_remainder(cx);
    let data = cx.map(operands.len, |index| {
        let pair = operands.elements(cx, index);
        cx.logical(element(cx, pair[0], pair[1]))
    });
    let attributes = operands.operator_attributes(cx, false)?;
    Ok(cx.vector(Kind::Logical, operands.len, data).with_attributes(attributes).into())
}

fn bitwise(cx: &mut Profiler, a: &Value, b: &Value, prim: Prim) -> Eval<Value> {
    let (ir, operands) = (cx.ir, vec![cx.numbers(a)?, cx.numbers(b)?]);
    cx.replay_if(ir.any(operands.iter().map(|it| cx.is_of_kind(it, Kind::Logical))), "an operand is logical");
    let operands = Recycled::new(cx, operands);
    let has_unread =
        ir.any(operands.vectors.iter().map(|it| ir.and(cx.is_of_kind(it, Kind::Double), ir.lt(0, it.len))));
    cx.replay_if(ir.and(ir.eq(operands.len, 0), has_unread), "R converts an operand that no element meets");
    let data = cx.map(operands.len, |index| {
        let [a, b] = [0, 1].map(|side| to_integer(cx, operands.elements(cx, index)[side]));
        let is_too_far = matches!(prim, Prim::ShiftLeft | Prim::ShiftRight).then(|| ir.or(ir.lt(b, 0), ir.lt(31, b)));
        ir.select(ir.any([cx.is_na(a), cx.is_na(b)].into_iter().chain(is_too_far)), NA_INTEGER, ir.prim(prim, &[a, b]))
    });
    Ok(cx.vector(Kind::Integer, operands.len, data).into())
}
