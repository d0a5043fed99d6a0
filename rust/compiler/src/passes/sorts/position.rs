//! Finds one element of a stable order, from the value that sorts to its place.

use crate::ir::*;

/// Where in `array` the element lies that sorts to `place`, and so equals `value`.
pub fn position(ir: &Builder, array: ValueId, length: ValueId, place: ValueId, value: ValueId) -> ValueId {
    let found = ir.reduce(length, |at| {
        let element = ir.get(array, at);
        let first = ir.select(ir.eq(element, value), at, MAX_LENGTH);
        vec![(Gather::Add, vec![ir.convert(Scalar::Int, ir.lt(element, value))]), (Gather::Min, vec![first])]
    });
    let (earlier_ties, first) = (ir.sub(place, found[0][0]), found[1][0]);
    let position = ir.guarded(ir.lt(0, earlier_ties), first, || {
        let initial = [(ir.of(0), Range::LENGTH), (ir.of(0), Range::LENGTH)];
        ir.scan(length, &initial, |at, state| {
            let (ties, is_tie) = (state[0], ir.eq(ir.get(array, at), value));
            let counted = ir.min(ir.add(ties, ir.convert(Scalar::Int, is_tie)), MAX_LENGTH);
            (vec![counted, ir.select(ir.eq(ties, earlier_ties), at, state[1])], vec![])
        })[1]
    });
    // A failed item's array may have NaN, which equals nothing.
    ir.max(ir.min(position, ir.sub(length, 1)), 0)
}
