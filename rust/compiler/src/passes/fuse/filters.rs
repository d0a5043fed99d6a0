//! A loop over all that a filter keeps runs over the filter's own turns, so that `sum(x[x > 0])` stores nothing.
//!
//!     kept, k = loop i < n: filter f(i), p(i)          loop i < n: sum (if p(i) then g(f(i)) else 0)
//!     loop j < k: sum g(kept[j])                 =>
//!
//! A light map over a short filter becomes a filter itself. Lanes share any other better as a map.

use super::graph::{Cost, Filter, Turn};
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most that a filter's test may cost, since each reader repeats it.
const AFFORDABLE: usize = 60;

/// Filters, by the number of turns that they keep.
type Filters<'a> = FxHashMap<ValueId, Filter<'a>>;

pub fn offer<'a>(filters: &mut Filters<'a>, of: &'a Loop, output: &Output, cost: &Cost) {
    if let Some(count) = of.count_of(output).filter(|_| cost.work <= AFFORDABLE) {
        let filter =
            filters.entry(count).or_insert(Filter { keep: Turn { of, value: output.operands[1] }, arrays: vec![] });
        filter.arrays.push([output.results[0], output.operands[0]]);
    }
}

/// The loops that can be fused with one of these, by their indices.
pub fn readers<'a>(program: &Program, filters: &Filters<'a>) -> FxHashMap<ValueId, Filter<'a>> {
    let mut readers = FxHashMap::default();
    program.body.walk(&mut |op| {
        if let Op::Loop(reader) = op
            && let Some(filter) = reader.count.and_then(|count| filters.get(&count))
            && only_reads(&program.values, op, reader, filter)
        {
            readers.insert(reader.index, filter.clone());
        }
    });
    readers
}

/// Whether the loop uses its index only to read the filter's arrays, and its outputs do not depend on positions.
fn only_reads(values: &Values, op: &Op, reader: &Loop, filter: &Filter) -> bool {
    let mut used = FxHashSet::default();
    op.walk(&mut |op| match op {
        Op::Get { array, index, .. } if *index == reader.index && filter.arrays.iter().any(|it| it[0] == *array) => {}
        other => {
            let yielded = other.blocks().into_iter().flat_map(|(_, yielded)| yielded);
            other.operands().into_iter().chain(yielded).for_each(|value| values.reach(value, &mut used, |_| {}));
        }
    });
    let needs_position = |output: &Output| match output.gather {
        Gather::Reduce(operator) => !operator.has_neutral(),
        Gather::Collect => !(filter.keep.of.is_short_and_light(values) && reader.has_light_turns()),
        other => matches!(other, Gather::WhichMin | Gather::Scan(_)),
    };
    reader.is_parallel() && !used.contains(&reader.index) && !reader.outputs.iter().any(needs_position)
}

/// Operands that leave a gather as it was.
pub fn neutral(ir: &Builder, gather: Gather, operands: &[Scalar]) -> Vec<ValueId> {
    match gather {
        Gather::Reduce(operator) => operator.neutral(ir, operands[0]),
        _ => operands.iter().map(|&scalar| ir.constant(Const::whole(scalar, 0))).collect(),
    }
}

/// A mask keeps a position, or a constant for NA. Taken apart, the position is the turn's own, whose reads are at hand.
pub fn by_cases(ir: &Builder, elements: &[ValueId], mut read: impl FnMut(&[ValueId]) -> Vec<ValueId>) -> Vec<ValueId> {
    match (elements, ir.made_by(Prim::Select, elements[0])) {
        ([_], Some([is_na, marker, position])) if ir.as_whole(marker).is_some() => {
            ir.branch(is_na, |is_na| read(&[if is_na { marker } else { position }]))
        }
        _ => read(elements),
    }
}
