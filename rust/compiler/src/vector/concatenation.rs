//! Vectors, end to end.

use super::coercion::common_type;
use super::context::Vectors;
use crate::ir::{Def, Type, ValueId};
use crate::sites::Eval;
use crate::value::Vector;
use std::rc::Rc;

pub fn concatenate(cx: &Vectors, vectors: &[Rc<Vector>]) -> Eval<Vector> {
    let (ir, model) = (cx.ir, common_type(cx, vectors)?);
    let vectors: Vec<_> = vectors.iter().filter(|vector| ir.as_whole(vector.len) != Some(0)).collect();
    let Some(first) = vectors.first() else { return Ok(model) };
    let mut ends = vec![ir.of(0)];
    vectors.iter().for_each(|vector| ends.push(cx.add_lengths(ends[ends.len() - 1], vector.len)));
    let len = ends[vectors.len()];
    let element = |part: usize, index| cx.convert(ir.get(vectors[part].data, index), model.kind);
    let data = if vectors.len() == 1 {
        cx.stored_as(first, model.kind)
    } else if let Some(lengths) = vectors.iter().map(|vector| ir.as_small(vector.len)).collect::<Option<Vec<_>>>() {
        let places = lengths.into_iter().enumerate().flat_map(|(part, len)| (0..len as i32).map(move |at| (part, at)));
        ir.pack(model.kind.scalar(), places.map(|(part, at)| element(part, ir.of(at))).collect())
    } else if ir.def(first.data) == Def::Variable && ir.as_const(len).is_none() {
        // `x <- c(x, more)` in a loop grows in place.
        let filler = ir.filler(Type::Scalar(model.kind.scalar()), ir.range(first.data));
        let grown = ir.extend(cx.stored_as(first, model.kind), first.len, len, filler);
        (1..vectors.len()).fold(grown, |all, part| {
            ir.overwrite(all, ends[part], cx.stored_as(vectors[part], model.kind), vectors[part].len)
        })
    } else {
        ir.tabulate(len, |index| element_among(cx, &ends, 0..vectors.len(), index, &element))
    };
    Ok(model.with_data(len, data))
}

fn element_among(
    cx: &Vectors,
    ends: &[ValueId],
    parts: std::ops::Range<usize>,
    index: ValueId,
    element: &dyn Fn(usize, ValueId) -> ValueId,
) -> ValueId {
    let (ir, middle) = (cx.ir, parts.start.midpoint(parts.end));
    if parts.len() == 1 {
        let is_scalar = ir.as_whole(ir.sub(ends[parts.end], ends[parts.start])) == Some(1);
        return element(parts.start, if is_scalar { ir.of(0) } else { ir.sub(index, ends[parts.start]) });
    }
    let half = |is_first| if is_first { parts.start..middle } else { middle..parts.end };
    ir.branch(ir.lt(index, ends[middle]), |is_first| vec![element_among(cx, ends, half(is_first), index, element)])[0]
}
