//! What the package's R code calls in the jobs that it makes: the slices of `gpuApply()`, and marks on values.

use super::builtin::Builtin;
use super::subset::by_one_index;
use crate::entry::Takes;
use crate::entry::Trait::*;
use crate::eval::{Args, Profiler, VECTORIZE_HINT, axis_labels};
use crate::sites::Eval;
use crate::syntax::Literal;
use crate::value::{Attributes, Value, Vector};
use crate::vector::{flat, position_of, unflat};
use std::rc::Rc;

pub const BUILTINS: &[Builtin] = &[
    Builtin::strict("slice_of", &["X", "MARGIN", "i"], slice).takes(Takes::AnyClass).is(&[ForTwins]).of("gpuapply"),
    Builtin::strict("on_device", &["x"], |_, args| {
        let Value::Vector(vector) = &args["x"] else { return Ok(args["x"].clone()) };
        Ok(Vector { origin: None, ..(**vector).clone() }.into())
    })
    .is(&[ForTwins])
    .of("gpuapply"),
    Builtin::lazy("sole_item", &["x"], |cx, args| {
        cx.notes.is_sole_item = true;
        cx.force(&args["x"])
    })
    .is(&[ForTwins])
    .of("gpuapply"),
    Builtin::strict("cell", &["x"], |_, args| Ok(Value::Cell(Rc::new(args["x"].clone()))))
        .takes(Takes::Anything)
        .is(&[ForTwins])
        .of("gpuapply"),
    Builtin::lazy("cell_result", &["x"], |cx, args| {
        cx.notes.has_cells = true;
        let value = cx.force(&args["x"])?;
        cx.each(&value, &mut |cx, value| match value {
            Value::Cell(inner) => Ok((**inner).clone()),
            _ => cx.refuse(
                "outer() passes whole vectors to FUN, and this FUN does not give a value for each cell",
                VECTORIZE_HINT,
            ),
        })
    })
    .is(&[ForTwins])
    .of("gpuapply"),
];

/// Slice `i` across `MARGIN`. Leading and trailing margins index as a matrix does, so that the input can go in slices.
fn slice(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let (ir, Value::Vector(x)) = (cx.ir, &args["X"]) else {
        return cx.unsupported("`gpuApply()` takes an atomic array");
    };
    let Literal::Integer(margin) = cx.static_contents(&args["MARGIN"])? else {
        unreachable!("the margin is of integers")
    };
    let margin: Vec<_> = margin.into_iter().map(|axis| axis as usize - 1).collect();
    let within: Vec<_> = (0..x.attributes.dim.len()).filter(|axis| !margin.contains(axis)).collect();
    let [outer, inner] =
        [&margin, &within].map(|axes| axes.iter().map(|&axis| x.attributes.dim[axis]).collect::<Vec<_>>());
    let [count, len] =
        [&outer, &inner].map(|extents| extents.iter().fold(ir.of(1), |area, &extent| ir.area(area, extent)));
    let item = cx.only_element(&args["i"], "the item").map(|place| position_of(cx, place))?;
    let is_item = cx.is_within(item, count);
    let data = ir.tabulate(len, |index| {
        let position = if margin.iter().copied().eq(0..margin.len()) {
            ir.flat(cx.checked(item, is_item), index, count)
        } else if margin.iter().copied().eq(within.len()..x.attributes.dim.len()) {
            ir.flat(index, cx.checked(item, is_item), len)
        } else {
            let mut positions: Vec<_> = margin
                .iter()
                .zip(unflat(ir, item, &outer))
                .chain(within.iter().zip(unflat(ir, index, &inner)))
                .collect();
            positions.sort_unstable();
            flat(ir, &positions.into_iter().map(|(_, position)| position).collect::<Vec<_>>(), &x.attributes.dim)
        };
        ir.guarded(is_item, cx.na(x.kind), || ir.get(x.data, position))
    });
    let dimnames = x.attributes.get("dimnames");
    let attributes = match within[..] {
        [] => Attributes::default(),
        [axis] => Attributes::default().with("names", axis_labels(cx, &dimnames, axis)?),
        _ => {
            let axes = cx.integers(within.iter().map(|&axis| ir.of(axis as i32 + 1)).collect());
            Attributes { dim: inner, others: vec![] }.with("dimnames", dimnames_of_axes(cx, &dimnames, &axes)?)
        }
    };
    Ok(x.with_data(len, data).with_attributes(attributes).into())
}

fn dimnames_of_axes(cx: &mut Profiler, dimnames: &Value, axes: &Value) -> Eval<Value> {
    if *dimnames == Value::Null { Ok(Value::Null) } else { by_one_index(cx, dimnames, axes, &Value::Missing) }
}
