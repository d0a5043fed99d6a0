//! Sorts a few scalars with no branch and no memory.

use crate::ir::*;
use std::ops::Range;

/// Batcher's odd-even merge sort (Knuth, The Art of Computer Programming, 5.3.4). Each half is done before the next is
/// read, so that most comparisons find their values in registers.
pub fn network(ir: &Builder, array: ValueId, length: usize) -> ValueId {
    ir.pack(Scalar::Double, sorted(ir, 0..length as i32, &mut |place| ir.get(array, place)))
}

pub fn sorted(ir: &Builder, places: Range<i32>, element: &mut impl FnMut(i32) -> ValueId) -> Vec<ValueId> {
    if places.len() < 2 {
        return places.map(element).collect();
    }
    let middle = places.start.midpoint(places.end);
    merged(ir, &sorted(ir, places.start..middle, element), &sorted(ir, middle..places.end, element))
}

fn merged(ir: &Builder, a: &[ValueId], b: &[ValueId]) -> Vec<ValueId> {
    let in_order = |a, b| vec![ir.min(a, b), ir.max(b, a)];
    match (a, b) {
        ([], all) | (all, []) => all.to_vec(),
        (&[a], &[b]) => in_order(a, b),
        _ => {
            let every_other = |run: &[ValueId], first| Vec::from_iter(run.iter().copied().skip(first).step_by(2));
            let [even, odd] = [0, 1].map(|first| merged(ir, &every_other(a, first), &every_other(b, first)));
            let pairs = odd.len().min(even.len() - 1);
            let between = (0..pairs).flat_map(|at| in_order(odd[at], even[at + 1]));
            let unpaired = odd[pairs..].iter().chain(&even[pairs + 1..]).copied();
            [even[0]].into_iter().chain(between).chain(unpaired).collect()
        }
    }
}
