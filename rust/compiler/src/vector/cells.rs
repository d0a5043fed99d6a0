//! Reading and writing at positions, in a vector or along the axes of an array.

use super::context::Vectors;
use super::elements::cycle;
use super::positions::Positions;
use crate::ir::{Builder, Operator, ValueId};
use crate::value::Vector;

/// The position in an array of these extents of a cell, given its position along each.
pub fn flat(ir: &Builder, positions: &[ValueId], dim: &[ValueId]) -> ValueId {
    std::iter::zip(positions, dim)
        .rev()
        .fold(None, |outer, (&position, &extent)| {
            Some(outer.map_or(position, |outer| ir.flat(position, outer, extent)))
        })
        .unwrap_or(ir.of(0))
}

/// The reverse of `flat`.
pub fn unflat(ir: &Builder, mut index: ValueId, dim: &[ValueId]) -> Vec<ValueId> {
    let mut positions = Vec::new();
    for &extent in &dim[..dim.len().saturating_sub(1)] {
        positions.push(ir.rem(index, extent));
        index = ir.div(index, extent);
    }
    positions.extend(dim.last().map(|_| index));
    positions
}

pub fn gather(cx: &Vectors, x: &Vector, positions: Positions) -> Vector {
    x.with_data(positions.count, cx.ir.tabulate(positions.count, |index| cx.element_or_na(x, positions.at(cx, index))))
}

/// The position in `x` of cell `index` of a selection, and whether there is one.
pub fn selected_cell(
    cx: &Vectors,
    x: &Vector,
    axes: &[Positions],
    counts: &[ValueId],
    index: ValueId,
) -> (ValueId, ValueId) {
    let ir = cx.ir;
    let positions: Vec<_> = std::iter::zip(axes, unflat(ir, index, counts)).map(|(axis, at)| axis.at(cx, at)).collect();
    let is_within = ir
        .all(std::iter::zip(&positions, &x.attributes.dim).map(|(&position, &extent)| cx.is_within(position, extent)));
    // Under a check that fails, a position says nothing of its row, so `flat` is given one that does.
    let positions: Vec<_> = positions.into_iter().map(|position| cx.checked(position, is_within)).collect();
    (flat(ir, &positions, &x.attributes.dim), is_within)
}

pub fn check_lengths(cx: &Vectors, count: ValueId, value: &Vector, must_divide: bool) {
    let ir = cx.ir;
    if cx.same_size(count, value.len).is_none() {
        cx.fail_if(ir.and(ir.lt(0, count), ir.eq(value.len, 0)), "the replacement is empty");
        let is_uneven = ir.ne(ir.rem(count, value.len), 0);
        let reason = "the number of places is not a multiple of the replacement's length";
        if must_divide { cx.fail_if(is_uneven, reason) } else { cx.warn_if(is_uneven, reason) }
    }
}

/// Writes in order, so that the last of equal positions wins. `place` gives a position, and whether there is one.
pub fn scatter(
    cx: &Vectors,
    x: &Vector,
    count: ValueId,
    value: &Vector,
    place: impl Fn(ValueId) -> (ValueId, ValueId),
) -> ValueId {
    let ir = cx.ir;
    ir.histogram(Operator::Last, cx.in_registers(x.data, x.len), count, |index| {
        let ((position, is_within), element) = (place(index), cycle(cx, value, index));
        cx.replay_if(ir.and(ir.not(is_within), ir.lt(1, value.len)), "an index of an assignment is NA");
        [element, position, is_within]
    })
}
