//! A filter of which only an end is read is a reduction, as in `which(x > 0)[1]`.
//!
//!     kept = loop i < n: filter f(i), p(i)          first = loop i < n: min (i where p(i))
//!     ... kept[0] ...                         =>    ... f(first) ...

use super::graph::End;
use crate::ir::bounds::constant_difference;
use crate::ir::*;
use crate::passes::analysis::{Arrays, Maker, Producer, Read};

/// The end that all reads of the filter's array are of.
pub fn find(values: &Values, arrays: &Arrays, filter: &Producer) -> Option<End> {
    let Maker::Loop(of, output) = filter.maker else { return None };
    let is_last =
        |index| of.count_of(output).is_some_and(|count| constant_difference(values, index, count) == Some(-1));
    let end = |read: &Read| match values.whole(read.index) {
        _ if read.loops.len() != filter.depth => None,
        Some(0) => Some(End::First),
        _ => is_last(read.index).then_some(End::Last),
    };
    arrays.reads.get(&filter.array)?.iter().map(end).reduce(|a, b| a.filter(|_| a == b))?
}

impl End {
    /// What gathers the number of its turn.
    pub fn sought(self, ir: &Builder, index: ValueId, keep: ValueId) -> (Gather, Vec<ValueId>) {
        match self {
            End::First => (Gather::Min, vec![ir.select(keep, index, i32::MAX)]),
            End::Last => (Gather::Max, vec![ir.select(keep, index, -1)]),
        }
    }
}
