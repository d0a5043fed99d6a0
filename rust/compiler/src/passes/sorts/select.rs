//! Finds one order statistic by counting, which lanes can share and which moves no element.
//!
//! Two elements enclose the one sought. Each round counts the elements up to a pivot between them, placed as if the
//! values were evenly spread, and moves one of the two to the element nearest the pivot on its side. While the same one
//! keeps moving, pivots lean towards the other, as in the Pegasus method (Dowell and Jarratt, BIT 12, 1972).

use crate::ir::*;

/// The pivot keeps this share of the gap from both ends, so that uneven values cannot stall it.
const LEAST_SHARE: f64 = 1.0 / 64.0;

/// From `low` up to, but not at, `high`.
fn pivot(ir: &Builder, [low, high]: [ValueId; 2], share: ValueId) -> ValueId {
    let (share, finite_high) = (ir.min(ir.max(share, LEAST_SHARE), 1.0 - LEAST_SHARE), ir.min(high, f64::MAX));
    let between = ir.add(ir.mul(low, ir.sub(1.0, share)), ir.mul(finite_high, share));
    ir.select(ir.and(ir.le(low, between), ir.lt(between, high)), between, low)
}

/// A place that was sought before, and its value. If that is the place before, one round will do.
pub type Found = [ValueId; 2];

pub fn select(ir: &Builder, array: ValueId, length: ValueId, place: ValueId, earlier: Option<Found>) -> ValueId {
    let [earlier_place, earlier_value] = earlier.unwrap_or([ir.of(-2), ir.of(0.0)]);
    let follows = ir.and(ir.le(earlier_place, place), ir.le(ir.sub(place, 1), earlier_place));
    let ends = ir.branch(ir.and(ir.of(earlier.is_some()), follows), |follows| match follows {
        true => vec![earlier_value, ir.of(f64::INFINITY)],
        false => {
            ir.reduce(length, |at| [Gather::Min, Gather::Max].map(|it| (it, vec![ir.get(array, at)])).into()).concat()
        }
    });
    let mut open = ir.open_loop(None);
    // With how many elements lie below the first and up to the second, and which of the two moved last.
    let initials = [ends[0], ends[1], ir.of(0), length, ir.of(1.0), ir.of(0)];
    let [low, high, before, through, lean, moved] = initials.map(|initial| {
        let range = if ir.scalar(initial) == Scalar::Int { Range::LENGTH } else { Range::ANY };
        ir.carry(&mut open, initial, ir.ty(initial), range)
    });
    let gap = |from, to| ir.sub(ir.convert(Scalar::Double, ir.sub(to, from)), 0.5);
    let [passed, left] = [ir.add(gap(before, place), 1.0), gap(place, through)];
    let guess = pivot(ir, [low, high], ir.div(ir.mul(lean, passed), ir.add(ir.mul(lean, passed), left)));
    let pivot = ir.select(ir.and(ir.of(earlier.is_some()), follows), low, guess);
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
    let (missed, side) = (gap(place, count), ir.select(is_below, 1, 2));
    let push =
        ir.select(ir.eq(side, moved), ir.add(ir.div(missed, ir.select(is_below, left, ir.neg(passed))), 1.0), 1.0);
    let next_lean = ir.select(is_below, ir.div(ir.min(lean, 1.0), push), ir.mul(ir.max(lean, 1.0), push));
    let counts = [ir.select(is_below, before, count), ir.select(is_below, count, through)];
    let nexts = vec![next_low, next_high, counts[0], counts[1], next_lean, side];
    // The second test ends it where a failed item's array has NaN.
    let proceed = ir.and(ir.lt(next_low, next_high), ir.or(ir.lt(low, next_low), ir.lt(next_high, high)));
    ir.close_loop(open, nexts, Some(proceed)).carried[0]
}
