//! Sorts a few scalars with no branch and no memory.

use crate::ir::*;

/// Batcher's merge exchange (Knuth, The Art of Computer Programming, 5.2.2, Algorithm M).
pub fn network(ir: &Builder, array: ValueId, length: usize) -> ValueId {
    let mut values: Vec<_> = (0..length as i32).map(|index| ir.get(array, index)).collect();
    let top = length.next_power_of_two() / 2;
    for bit in std::iter::successors(Some(top), |bit| Some(bit / 2)).take_while(|&bit| bit > 0) {
        let later = std::iter::successors(Some(top), |span| Some(span / 2))
            .take_while(|&span| span > bit)
            .map(|span| (span - bit, bit));
        for (distance, wanted) in [(bit, 0)].into_iter().chain(later) {
            for low in (0..length - distance).filter(|low| low & bit == wanted) {
                let (a, b) = (values[low], values[low + distance]);
                (values[low], values[low + distance]) = (ir.min(a, b), ir.max(b, a));
            }
        }
    }
    ir.pack(Scalar::Double, values)
}
