//! Finds one order statistic by counting, which lanes can share and which moves no element.
//!
//! Two elements enclose the one sought. Each round counts the elements up to a pivot between them, placed as if the
//! values were evenly spread, and moves one of the two to the element nearest the pivot on its side.

use crate::ir::*;

/// The pivot keeps this share of the gap from both ends, so that uneven values cannot stall it.
const LEAST_SHARE: f64 = 1.0 / 64.0;

/// From `low` up to, but not at, `high`.
fn pivot(ir: &Builder, [low, high]: [ValueId; 2], share: ValueId) -> ValueId {
    let (share, finite_high) = (ir.min(ir.max(share, LEAST_SHARE), 1.0 - LEAST_SHARE), ir.min(high, f64::MAX));
    let between = ir.add(ir.mul(low, ir.sub(1.0, share)), ir.mul(finite_high, share));
    ir.select(ir.and(ir.le(low, between), ir.lt(between, high)), between, low)
}

pub fn select(ir: &Builder, array: ValueId, length: ValueId, place: ValueId) -> ValueId {
    let ends = ir.reduce(length, |at| [Gather::Min, Gather::Max].map(|it| (it, vec![ir.get(array, at)])).into());
    let mut open = ir.open_loop(None);
    // With how many elements lie below the first, and up to the second.
    let [low, high, before, through] = [ends[0][0], ends[1][0], ir.of(0), length].map(|initial| {
        let range = if ir.scalar(initial) == Scalar::Int { Range::LENGTH } else { Range::ANY };
        ir.carry(&mut open, initial, ir.ty(initial), range)
    });
    let [passed, left] = [place, through].map(|it| ir.convert(Scalar::Double, ir.sub(it, before)));
    let pivot = pivot(ir, [low, high], ir.div(ir.add(passed, 0.5), left));
    let sides = ir.reduce(length, |at| {
        let value = ir.get(array, at);
        let is_below = ir.le(value, pivot);
        vec![
            (Gather::Count, vec![is_below]),
            (Gather::Max, vec![ir.select(is_below, value, f64::NEG_INFINITY)]),
            (Gather::Min, vec![ir.select(is_below, f64::INFINITY, value)]),
        ]
    });
    let [count, below, above] = [0, 1, 2].map(|at| sides[at][0]);
    let (is_below, beyond) = (ir.lt(place, count), ir.sub(count, place));
    let next_low = ir.select(is_below, ir.select(ir.eq(beyond, 1), below, low), above);
    let next_high = ir.select(is_below, below, ir.select(ir.eq(beyond, 0), above, high));
    let nexts = vec![next_low, next_high, ir.select(is_below, before, count), ir.select(is_below, count, through)];
    // The second test ends it where a failed item's array has NaN.
    let proceed = ir.and(ir.lt(next_low, next_high), ir.or(ir.lt(low, next_low), ir.lt(next_high, high)));
    ir.close_loop(open, nexts, Some(proceed)).carried[0]
}
