//! How the library says that a result is not R's to the bit, since R has it from LAPACK, LINPACK or the BLAS.

use super::builtin::Builtin;
use crate::entry::Takes;
use crate::eval::{Args, Profiler};
use crate::host::Kind;
use crate::ir::{Event, Mark, Math, Prim, ValueId};
use crate::sites::Eval;
use crate::value::{Value, Vector};
use crate::vector::{Vectors, cycle};

pub const BUILTINS: &[Builtin] = &[
    // x, as the input of an algorithm whose roundings are not R's. Errors are followed through it.
    Builtin::strict(".inexact", &["x"], |cx, args| {
        marked(cx, args, Mark::Off, |cx, x, _| {
            let ir = cx.ir;
            ir.mul(ir.mul(ir.math(Math::Abs, x), 2.0 * f64::EPSILON), ir.prim(Prim::Salt, &[x]))
        })
    })
    .takes(Takes::AnyClass),
    // x, each element of which is off by no more than `error`, recycled. What it was made from is not followed.
    Builtin::strict(".off_by", &["x", "error"], |cx, args| with_each(cx, args, Mark::Within, "error"))
        .takes(Takes::AnyClass),
    // x, each element of which is as far off as that of `model`, recycled.
    Builtin::strict(".off_like", &["x", "model"], |cx, args| with_each(cx, args, Mark::Like, "model"))
        .takes(Takes::AnyClass),
    // x, whose sign is R's choice. Elements with equal keys change sign together.
    Builtin::strict(".either_sign", &["x", "key"], |cx, args| {
        let reason = "the result depends on the sign of an eigenvector or a singular vector, which is LAPACK's choice";
        with_each(cx, args, Mark::Signed(cx.site_at(cx.position, Event::WantsStep, reason)), "key")
    })
    .takes(Takes::AnyClass),
];

fn with_each(cx: &mut Profiler, args: &Args, mark: Mark, formal: &str) -> Eval<Value> {
    let seconds = cx.numbers(&args[formal])?;
    marked(cx, args, mark, |cx, _, index| cx.convert(cycle(cx, &seconds, index), Kind::Double))
}

/// `second` gives the mark's second operand, from an element and its index.
fn marked(
    cx: &mut Profiler,
    args: &Args,
    mark: Mark,
    second: impl Fn(&Vectors, ValueId, ValueId) -> ValueId,
) -> Eval<Value> {
    let (ir, x) = (cx.ir, cx.numbers(&args["x"])?);
    let data = ir.tabulate(x.len, |index| {
        let element = cx.convert(ir.get(x.data, index), Kind::Double);
        ir.mark(mark, &[element, second(cx, element, index)])
    });
    Ok(Vector { attributes: x.attributes.clone(), ..cx.vector(Kind::Double, x.len, data) }.into())
}
