//! Unrolls a short loop around long ones, which can then merge and share what they read.
//!
//!     loop j < 2:                            s0 = loop i < n: sum x[i, 0]
//!       collect (loop i < n: sum x[i, j])    s1 = loop i < n: sum x[i, 1]
//!                                     =>     pack s0, s1

use super::Context;
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;

/// The most operations that the copies of a body may come to.
const MOST_OPS: usize = 128;

struct Unroller;

pub fn run(program: &Program, _: Context) -> Program {
    rewrite(program, &Builder::default(), &mut Unroller)
}

fn pays(values: &Values, it: &Loop) -> bool {
    let Some(turns @ 2..) = it.count.and_then(|count| values.whole(count)) else { return false };
    let (mut ops, mut loops, mut mergeable) = (0, 0, 0);
    it.body.walk(&mut |op| {
        ops += 1;
        loops += usize::from(matches!(op, Op::Loop(_) | Op::Sort { .. }));
    });
    for op in &it.body.ops {
        let is_alike = |inner: &Loop| inner.count.is_some_and(|count| values[count].scope != it.body.scope);
        mergeable += usize::from(matches!(op, Op::Loop(inner) if inner.is_parallel() && is_alike(inner)));
    }
    let is_short = turns as usize <= SMALL && turns as usize * ops <= MOST_OPS;
    let can_gather = it.outputs.iter().all(|output| output.gather != Gather::Filter);
    is_short && it.is_parallel() && can_gather && loops > 0 && loops == mergeable
}

impl<'a> Rewrite<'a> for Unroller {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let (ir, old) = (copier.ir, copier.old);
        let Op::Loop(it) = op else { return copier.op(self, op) };
        let Some(count) = it.count.filter(|_| pays(old, it)) else { return copier.op(self, op) };
        let yielded: Vec<_> = it.yielded().collect();
        let results = ir.reduce(copier.value(count), |index| {
            copier.bind(it.index, index);
            let mut operands = copier.inline(self, &it.body, &yielded).into_iter();
            it.outputs.iter().map(|it| (it.gather, operands.by_ref().take(it.operands.len()).collect())).collect()
        });
        it.outputs.iter().zip(results).for_each(|(output, results)| copier.bind_all(&output.results, &results));
    }
}
