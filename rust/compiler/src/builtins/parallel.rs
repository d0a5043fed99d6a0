//! The IR's histogram and bulk operations, for the library.

use super::builtin::Builtin;
use crate::eval::{Args, Profiler};
use crate::host::Kind;
use crate::ir::{Method, Operator, ValueId};
use crate::sites::Eval;
use crate::value::{Attributes, Value, Vector};
use crate::vector::{Vectors, cycle};

pub const BUILTINS: &[Builtin] = &[
    // The integers `into`, with the recycled `values` added to their `bins`, or with the least of those in each. A bin
    // that is NA or beyond `into` takes nothing. The values must hold no NA, and the sums must fit.
    Builtin::strict(".binned_sums", &["into", "bins", "values"], |cx, args| histogram(cx, args, Operator::Add)),
    Builtin::strict(".binned_minima", &["into", "bins", "values"], |cx, args| histogram(cx, args, Operator::Min)),
    // The upper root of a square matrix. If there is none, not all its diagonal is above 0.
    Builtin::strict(".cholesky_root", &["a"], |cx, args| {
        let (order, results) = factorise(cx, args, Method::Cholesky)?;
        Ok(matrix(cx, [order; 2], results[0]))
    }),
    // A list of L below the diagonal with U on and above it, the rows of `a` that they are of, and the parity of those.
    Builtin::strict(".lu_parts", &["a"], |cx, args| {
        let (ir, (order, results)) = (cx.ir, factorise(cx, args, Method::Lu)?);
        let rows = cx.vector(Kind::Integer, order, ir.tabulate(order, |at| ir.add(ir.get(results[1], at), 1)));
        Ok(Value::list(vec![matrix(cx, [order; 2], results[0]), rows.into(), cx.scalar(Kind::Integer, results[2])]))
    }),
    // The solution for each column of `sides`. The system is the `upper` or the lower half of the first rows and columns
    // of `triangle`, or of its transpose, with ones on the diagonal if it is `unit`.
    Builtin::strict(".triangular_solve", &["triangle", "sides", "upper", "transposed", "unit"], solve),
    // A list of the two parts of a Fourier transform, given those of its input and of its turns. All have one length.
    Builtin::strict(".fourier_parts", &["re", "im", "cosines", "sines"], fourier),
    // n, n - 1 and so on, for `size` turns.
    Builtin::strict(".countdown", &["n", "size"], |cx, args| {
        let (ir, n, size) = (cx.ir, cx.count(&args["n"])?, cx.count(&args["size"])?);
        Ok(cx.vector(Kind::Integer, size, ir.tabulate(size, |turn| ir.sub(n, turn))).into())
    }),
    // What `places` take from a pool of 1 to n, whose last value fills each gap.
    Builtin::strict(".from_pool", &["places", "n"], |cx, args| {
        let (ir, places, n) = (cx.ir, cx.numbers(&args["places"])?, cx.count(&args["n"])?);
        let operands = vec![ir.max(n, places.len), cx.stored_as(&places, Kind::Integer), places.len];
        Ok(cx.vector(Kind::Integer, places.len, ir.bulk(Method::Pool, operands)[0]).into())
    }),
];

fn histogram(cx: &mut Profiler, args: &Args, operator: Operator) -> Eval<Value> {
    let (into, bins, values) = (cx.numbers(&args["into"])?, cx.numbers(&args["bins"])?, cx.numbers(&args["values"])?);
    let ir = cx.ir;
    let data = ir.histogram(operator, cx.stored_as(&into, Kind::Integer), bins.len, |index| {
        let bin = ir.sub(ir.max(cx.convert(ir.get(bins.data, index), Kind::Integer), 0), 1);
        [cx.convert(cycle(cx, &values, index), Kind::Integer), bin, cx.is_within(bin, into.len)]
    });
    Ok(cx.vector(Kind::Integer, into.len, data).into())
}

fn fourier(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let (ir, length) = (cx.ir, cx.length(&args["re"])?);
    let mut operands = vec![length];
    for part in ["re", "im", "cosines", "sines"] {
        let part = cx.numbers(&args[part])?;
        operands.push(match cx.same_size(part.len, length) {
            Some(_) => cx.stored_as(&part, Kind::Double),
            None => ir.tabulate(length, |at| cx.convert(cycle(cx, &part, at), Kind::Double)),
        });
    }
    let parts = ir.bulk(Method::Fourier, operands).into_iter();
    Ok(Value::list(parts.map(|part| cx.vector(Kind::Double, length, part).into()).collect()))
}

/// The doubles of a matrix, and its extents.
fn cells(cx: &mut Profiler, value: &Value) -> Eval<(ValueId, [ValueId; 2])> {
    let x = cx.numbers(value)?;
    match x.attributes.dim[..] {
        [rows, columns] => Ok((cx.stored_as(&x, Kind::Double), [rows, columns])),
        _ => cx.fail("an argument is not a matrix"),
    }
}

fn matrix(cx: &Vectors, [rows, columns]: [ValueId; 2], data: ValueId) -> Value {
    let attributes = Attributes { dim: vec![rows, columns], others: vec![] };
    Vector { attributes, ..cx.vector(Kind::Double, cx.ir.area(rows, columns), data) }.into()
}

/// The order of a system, or 0 for an item whose matrix has too few rows or columns for it.
fn order_within(cx: &Vectors, order: ValueId, extents: [ValueId; 2]) -> ValueId {
    let fits = cx.ir.all(extents.map(|extent| cx.at_most(order, extent)));
    cx.fail_if(cx.ir.not(fits), "a matrix is smaller than its system");
    cx.ir.select(fits, order, 0)
}

fn factorise(cx: &mut Profiler, args: &Args, method: Method) -> Eval<(ValueId, Vec<ValueId>)> {
    let (data, extents) = cells(cx, &args["a"])?;
    let order = order_within(cx, extents[0], extents);
    Ok((order, cx.ir.bulk(method, vec![order, data])))
}

fn solve(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let ((triangle, extents), (sides, [rows, columns])) = (cells(cx, &args["triangle"])?, cells(cx, &args["sides"])?);
    let order = order_within(cx, rows, extents);
    let mut operands = vec![order, triangle, extents[0], sides, columns];
    for flag in ["upper", "transposed", "unit"] {
        operands.push(cx.option(&args[flag])?);
    }
    Ok(matrix(cx, [order, columns], cx.ir.bulk(Method::Solve, operands)[0]))
}
