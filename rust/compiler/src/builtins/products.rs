//! Matrix products, in which a plain vector is a row or a column as needed.

use super::builtin::Builtin;
use crate::entry::Trait::*;
use crate::eval::{Args, Profiler};
use crate::host::Kind;
use crate::ir::{Factor, ValueId};
use crate::sites::Eval;
use crate::value::{Attributes, Value, Vector};
use std::rc::Rc;

pub const BUILTINS: &[Builtin] = &[
    Builtin::strict("%*%", &["x", "y"], |cx, args| product(cx, args, [false, false]))
        .is(&[Pure, Inexact, IgnoresNames])
        .options(&["matprod"])
        .probe("squares", "f(x, x), f(x[, 1L], 1:3)")
        .example("m %*% m"),
    Builtin::strict("crossprod", &["x", "y"], |cx, args| product(cx, args, [true, false]))
        .is(&[Pure, Inexact])
        .options(&["matprod"])
        .probe("squares", "f(x, x), f(x[, 1L], 1:3)"),
    Builtin::strict("tcrossprod", &["x", "y"], |cx, args| product(cx, args, [false, true]))
        .is(&[Pure, Inexact])
        .options(&["matprod"])
        .probe("squares", "f(x, x), f(x[, 1L], 1:3)"),
];

/// An operand as the product reads it: its extent that the result keeps, and the one that is summed over.
#[derive(Clone, Copy)]
struct Reading {
    outer: ValueId,
    inner: ValueId,
}

fn product(cx: &mut Profiler, args: &Args, transposed: [bool; 2]) -> Eval<Value> {
    let ir = cx.ir;
    let is_alone = transposed != [false, false] && matches!(args["y"], Value::Missing | Value::Null);
    let operands = [cx.numbers(&args["x"])?, cx.numbers(&args[if is_alone { "x" } else { "y" }])?];
    let is_number = |it: &Value| *it != Value::Null && !cx.inherits(it, "factor");
    let are_numbers = is_number(&args["x"]) && (is_alone || is_number(&args["y"]));
    if operands.iter().any(|operand| operand.attributes.dim.len() > 2) || !are_numbers {
        return cx.unsupported("a product takes vectors and matrices");
    }
    // An array of one dimension counts as a vector, and its labels show only where each sum has one term.
    let has_own_labels = operands.iter().any(|it| it.attributes.dim.len() == 1 && it.attributes.has("dimnames"));
    let operands = operands.map(|operand| match operand.attributes.dim.len() {
        1 => Rc::new(operand.with_data(operand.len, operand.data)),
        _ => operand,
    });
    let outer_axis = |side: usize| side ^ usize::from(transposed[side]);
    let matrix = |side: usize| match &operands[side].attributes.dim[..] {
        [] => None,
        dim => Some(Reading { outer: dim[outer_axis(side)], inner: dim[1 - outer_axis(side)] }),
    };
    let along = |side: usize| Reading { outer: ir.of(1), inner: operands[side].len };
    let across = |side: usize| Reading { outer: operands[side].len, inner: ir.of(1) };
    // The readings that R tries, in order.
    let readings = match (matrix(0), matrix(1), transposed) {
        (Some(x), Some(y), _) => vec![[x, y]],
        (None, Some(y), [true, _]) => vec![[along(0), y]],
        (None, Some(y), _) => vec![[along(0), y], [across(0), y]],
        (Some(x), None, [_, true]) => vec![[x, across(1)]],
        (Some(x), None, _) => vec![[x, along(1)], [x, across(1)]],
        (None, None, [_, true]) => vec![[across(0), across(1)]],
        (None, None, _) => vec![[along(0), along(1)], [along(0), across(1)]],
    };
    if let (Some(x), None, [_, true]) = (matrix(0), matrix(1), transposed) {
        let is_number = ir.and(ir.eq(x.outer, 1), ir.eq(x.inner, 1));
        cx.replay_if(ir.and(is_number, ir.ne(operands[1].len, 1)), "the arguments are not conformable");
    }
    if has_own_labels {
        let [x, y] = readings[0];
        cx.replay_if(ir.or(ir.ne(x.inner, y.inner), ir.eq(x.inner, 1)), "a product may keep the labels of a table");
    }
    multiply(cx, &operands, transposed, &readings)
}

fn multiply(
    cx: &mut Profiler,
    operands: &[Rc<Vector>; 2],
    transposed: [bool; 2],
    readings: &[[Reading; 2]],
) -> Eval<Value> {
    let Some((&[x, y], others)) = readings.split_first() else {
        let matrices = operands.iter().filter(|operand| !operand.attributes.dim.is_empty()).count();
        if matrices == 2 || (matrices == 1 && transposed == [false, false]) {
            // R takes a vector that fits no other way as an empty matrix.
            let is_empty = cx.ir.any(operands.iter().map(|operand| cx.ir.eq(operand.len, 0)));
            cx.replay_if(cx.ir.and(matrices == 1, is_empty), "an empty matrix meets a vector");
            return cx.fail("the arguments are not conformable");
        }
        // Which other readings R allows depends on its version.
        return cx.leave_to_r("the arguments are not conformable");
    };
    let ir = cx.ir;
    let same = cx.same_size(x.inner, y.inner);
    let conforms = if same.is_some() {
        ir.of(true)
    } else {
        cx.usually(ir.eq(x.inner, y.inner), "the arguments are not conformable")
    };
    cx.branch(conforms, |cx, conforms| {
        if !conforms {
            return multiply(cx, operands, transposed, others);
        }
        let inner = same.unwrap_or(ir.select(ir.eq(x.inner, y.inner), x.inner, 0));
        let (len, dim) = cx.extents(&[x.outer, y.outer]);
        let [left, right] = [0, 1]
            .map(|side| Factor { array: cx.stored_as(&operands[side], Kind::Double), transposed: transposed[side] });
        let data = ir.contract(left, right, [dim[0], inner, dim[1]]);
        let product: Value =
            cx.vector(Kind::Double, len, data).with_attributes(Attributes { dim, others: vec![] }).into();
        if !operands.iter().any(|operand| operand.attributes.has("dimnames")) {
            return Ok(product);
        }
        let side = |side: usize| {
            let axis = (side ^ usize::from(transposed[side])) as i32 + 1;
            [operands[side].attributes.get("dimnames"), cx.integers(vec![ir.of(axis)])]
        };
        let labels = cx.call_named(".product_dimnames", &[side(0), side(1)].concat())?;
        cx.each(&labels, &mut |cx, labels| {
            let axes = [cx.element(labels, ir.of(0))?, cx.element(labels, ir.of(1))?];
            cx.branch(ir.all(axes.iter().map(|it| cx.is_null(it))), |cx, has_none| match has_none {
                true => Ok(product.clone()),
                false => cx.call_named("dimnames<-", &[product.clone(), labels.clone()]),
            })
        })
    })
}
