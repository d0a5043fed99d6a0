//! Vectors and matrices that the library makes element by element.

use super::builtin::Builtin;
use crate::eval::{Profiler, Repetition};
use crate::host::Kind;
use crate::ir::{Gather, Range, Scalar, Type, ValueId};
use crate::sites::Eval;
use crate::value::{Arg, Attributes, Column, Value, Vector};
use crate::vector::{Vectors, common_type, unflat};

pub const BUILTINS: &[Builtin] = &[
    // The vector of f(1), ..., f(n), each of length one.
    Builtin::strict(".tabulate", &["n", "f"], |cx, args| {
        let len = cx.count(&args["n"])?;
        tabulate(cx, len, &args["f"], &|_, index| vec![index]).map(Value::from)
    }),
    // The matrix of f(i, j).
    Builtin::strict(".grid", &["nrow", "ncol", "f"], |cx, args| {
        let extents = [cx.count(&args["nrow"])?, cx.count(&args["ncol"])?];
        let (len, dim) = cx.extents(&extents);
        let cells = tabulate(cx, len, &args["f"], &|cx, index| unflat(cx.ir, index, &dim))?;
        Ok(cells.with_attributes(Attributes { dim, others: vec![] }).into())
    }),
];

/// The vector of `function` at the places, from 0, that `places` gives for each index.
fn tabulate(
    cx: &mut Profiler,
    len: ValueId,
    function: &Value,
    places: &dyn Fn(&Vectors, ValueId) -> Vec<ValueId>,
) -> Eval<Vector> {
    let ir = cx.ir;
    let mut element = |cx: &mut Profiler, index| {
        let args =
            places(cx, index).into_iter().map(|place| Arg::plain(cx.scalar(Kind::Integer, ir.add(place, 1)))).collect();
        let value = cx.call(function, args)?;
        cx.each(&value, &mut |cx, value| cx.atomic(value).map(|it| cx.single(&it, cx.first(&it))))
    };
    let elements = if ir.as_whole(len) == Some(0) {
        // The function is profiled only to learn its type.
        let probe = cx.arm(|cx| element(cx, ir.filler(Type::Scalar(Scalar::Int), Range::LENGTH)));
        return match probe.outcome {
            Ok(Value::Vector(model)) => {
                Ok(Vector { tag: ir.of(model.kind.code()), ..model.with_data(len, ir.empty(model.kind.scalar())) })
            }
            Err(stop) if stop.ends_profile() => Err(stop),
            _ => Ok(cx.short_vector(Kind::Logical, vec![])),
        };
    } else {
        cx.repeat(Repetition::plain(Some(len)), &mut element)?
    };
    match &elements {
        Value::List(list) => {
            let vectors = list.elements.iter().map(|element| cx.atomic(element)).collect::<Eval<Vec<_>>>()?;
            let model = common_type(cx, &vectors)?;
            let data =
                ir.pack(model.kind.scalar(), vectors.iter().map(|it| cx.convert(cx.first(it), model.kind)).collect());
            Ok(model.with_data(ir.of(vectors.len() as i32), data))
        }
        Value::Table(table) => {
            let probe = ir.open_loop(Some(len));
            let model = cx.table_element(table, probe.index);
            ir.leave();
            let Value::Vector(model) = model else {
                return cx.unsupported("the elements are strings for some places only");
            };
            let (tag, data) = match &table.columns[..] {
                [] => (model.tag, ir.tabulate(len, |_| cx.first(&model))),
                [tags, elements] => {
                    let highest = ir.reduce(len, |index| vec![(Gather::Max, vec![cx.column_at(tags, index)])])[0][0];
                    let highest = ir.select(ir.eq(len, 0), model.kind.code(), ir.clamp(highest, 0, model.kind.code()));
                    let tag = if let &Column::Same(tag) = tags { tag } else { highest };
                    (
                        tag,
                        if let &Column::Scalars(array) = elements {
                            array
                        } else {
                            ir.tabulate(len, |index| cx.column_at(elements, index))
                        },
                    )
                }
                _ => unreachable!("a scalar has a tag and an element"),
            };
            Ok(Vector { tag, ..model.with_data(len, data) })
        }
        _ => unreachable!("a loop gives a list"),
    }
}
