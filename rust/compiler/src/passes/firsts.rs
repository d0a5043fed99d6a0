//! Stores nothing for a filter of which only the first element is read, as in `which(x > 0)[1]`.
//!
//!     kept = loop i < n: filter f(i), p(i)          first = loop i < n: min (i where p(i))
//!     ... kept[0] ...                         =>    ... f(first) ...

use super::Context;
use super::analysis::{Arrays, Read, recompute};
use super::inline::measure;
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;
use rustc_hash::FxHashMap;

/// For each such array, its loop and the value that goes into it. The array's copy is the first turn that is kept.
struct Firsts<'a>(FxHashMap<ValueId, (&'a Loop, ValueId)>);

pub fn run(program: &Program, _: Context) -> Program {
    let (values, arrays) = (&program.values, Arrays::new(program));
    let filters = arrays.producers.iter().filter(|it| it.output.gather == Gather::Filter && it.of.is_parallel());
    let firsts = filters.filter_map(|producer| {
        let array = producer.output.results[0];
        let is_first = |read: &Read| values.whole(read.index) == Some(0) && read.loops.len() == producer.depth;
        let suits = arrays.reads.get(&array)?.iter().all(is_first)
            && !arrays.whole_uses.contains_key(&array)
            && !arrays.outlives_sources(values, producer, &measure(values, producer, &|_| None).sources);
        suits.then_some((array, (producer.of, producer.output.operands[0])))
    });
    rewrite(program, &Builder::default(), &mut Firsts(firsts.collect()))
}

impl<'a> Rewrite<'a> for Firsts<'a> {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        match *op {
            Op::Get { result, array, .. } if self.0.contains_key(&array) => {
                let (ir, (filter, element)) = (copier.ir, self.0[&array]);
                let last = ir.sub(copier.value(filter.count.expect("only a counted loop gathers")), 1);
                let turn = ir.min(ir.max(copier.value(array), 0), last);
                let element = recompute(copier, self, filter, turn, &[element])[0];
                copier.bind(result, element);
            }
            _ => copier.op(self, op),
        }
    }

    fn gather(
        &mut self,
        ir: &Builder,
        index: ValueId,
        output: &Output,
        operands: Vec<ValueId>,
    ) -> (Gather, Vec<ValueId>) {
        if self.0.contains_key(&output.results[0]) {
            (Gather::Min, vec![ir.select(operands[1], index, i32::MAX)])
        } else {
            (output.gather, operands)
        }
    }
}
