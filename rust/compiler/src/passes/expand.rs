//! Picks an algorithm for each matrix product and each sort.
//!
//! A product becomes loops, which fuse like any others. A short sort becomes a network of comparisons on scalars, of
//! which only those that the used places depend on stay. A long sort of which few places are read becomes selection.

use super::Context;
use super::analysis::Arrays;
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;
use rustc_hash::FxHashMap;

/// The longest network, for when only constant places are read, and otherwise.
const SELECTING_NETWORK: i64 = 128;
const SORTING_NETWORK: i64 = 32;
const MOST_SELECTIONS: usize = 2;

struct Expander<'a> {
    arrays: Arrays<'a>,
    /// Sorted arrays that are read by selection, each with its source and length.
    selected: FxHashMap<ValueId, [ValueId; 2]>,
}

pub fn run(program: &Program, _: Context) -> Program {
    rewrite(
        program,
        &Builder::default(),
        &mut Expander { arrays: Arrays::new(program), selected: FxHashMap::default() },
    )
}

fn product(ir: &Builder, it: &Contract, operands: &[ValueId]) -> ValueId {
    let &[left, right, rows, inner, columns] = operands else { unreachable!("a product has five operands") };
    ir.tabulate(ir.area(rows, columns), |index| {
        let (row, column) = (ir.rem(index, rows), ir.div(index, rows));
        ir.reduce(inner, |k| {
            let from_left = if it.left.transposed { ir.flat(k, row, inner) } else { ir.flat(row, k, rows) };
            let from_right = if it.right.transposed { ir.flat(column, k, columns) } else { ir.flat(k, column, inner) };
            vec![(Gather::Dot, vec![ir.get(left, from_left), ir.get(right, from_right)])]
        })[0][0]
    })
}

/// Batcher's merge exchange (Knuth, The Art of Computer Programming, 5.2.2, Algorithm M).
fn network(ir: &Builder, array: ValueId, length: usize) -> ValueId {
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

impl<'a> Rewrite<'a> for Expander<'a> {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let (ir, old) = (copier.ir, copier.old);
        match *op {
            Op::Contract(ref it) => {
                let operands = copier.values(&op.operands());
                copier.bind(it.result, product(ir, it, &operands));
            }
            Op::Sort { result, array, length, goal: SortGoal::Values } => {
                let reads = self.arrays.reads.get(&result).filter(|_| !self.arrays.whole_uses.contains_key(&result));
                let are_constant = reads.is_some_and(|reads| reads.iter().all(|read| old.whole(read.index).is_some()));
                let is_outside_loops =
                    |read: &super::analysis::Read| read.loops.iter().all(|(it, _)| it.index < result);
                match old.whole(length) {
                    Some(length) if length <= if are_constant { SELECTING_NETWORK } else { SORTING_NETWORK } => {
                        let sorted = network(ir, copier.value(array), length as usize);
                        copier.bind(result, sorted);
                    }
                    _ if reads.is_some_and(|reads| {
                        reads.len() <= MOST_SELECTIONS + 1 && reads.iter().all(is_outside_loops)
                    }) =>
                    {
                        self.selected.insert(result, [array, length]);
                    }
                    _ => copier.op(self, op),
                }
            }
            Op::Get { result, array, index } if self.selected.contains_key(&array) => {
                let ([source, length], place) = (self.selected[&array].map(|it| copier.value(it)), copier.value(index));
                copier.bind(result, ir.get(ir.sort(source, length, SortGoal::Place(place)), place));
            }
            _ => copier.op(self, op),
        }
    }
}
