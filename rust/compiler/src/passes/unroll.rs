//! Unrolls a short loop around long ones, which can then merge and share what they read.
//!
//!     loop j < 2:                            s0 = loop i < n: sum x[i, 0]
//!       collect (loop i < n: sum x[i, j])    s1 = loop i < n: sum x[i, 1]
//!                                     =>     pack s0, s1

use super::Context;
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;

/// The most copies of a body, whose sums all need registers, and the most operations that they may come to.
const MOST_TURNS: i64 = 64;
const MOST_OPS: usize = 200;

struct Unroller;

pub fn run(program: &Program, _: Context) -> Program {
    rewrite(program, &Builder::default(), &mut Unroller)
}

fn pays(values: &Values, it: &Loop, turns: i64) -> bool {
    let is_longer = |count| values.whole(count).is_none_or(|inner| inner > turns);
    let (mut ops, mut loops, mut mergeable) = (0, 0, 0);
    it.body.walk(&mut |op| {
        ops += 1;
        loops += usize::from(matches!(op, Op::Loop(_) | Op::Sort { .. }));
    });
    for op in &it.body.ops {
        let is_alike =
            |inner: &Loop| inner.count.is_some_and(|count| values[count].scope != it.body.scope && is_longer(count));
        mergeable += usize::from(matches!(op, Op::Loop(inner) if inner.is_parallel() && is_alike(inner)));
    }
    let is_short = (2..=MOST_TURNS).contains(&turns) && turns as usize * ops <= MOST_OPS;
    let can_gather = it.outputs.iter().all(|output| output.gather != Gather::Filter);
    is_short && it.is_parallel() && can_gather && loops > 0 && loops == mergeable
}

impl<'a> Rewrite<'a> for Unroller {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let (ir, old) = (copier.ir, copier.old);
        let Op::Loop(it) = op else { return copier.op(self, op) };
        let Some(turns) = it.count.and_then(|count| old.whole(count)).filter(|&turns| pays(old, it, turns)) else {
            return copier.op(self, op);
        };
        let yielded: Vec<_> = it.yielded().collect();
        let turn = |index| {
            copier.bind(it.index, ir.of(index as i32));
            copier.inline(self, &it.body, &yielded).into_iter()
        };
        let mut turns: Vec<_> = (0..turns).map(turn).collect();
        for output in &it.outputs {
            let operands: Vec<_> = turns.iter_mut().map(|turn| turn.take(output.operands.len()).collect()).collect();
            copier.bind_all(&output.results, &ir.gather_now(output.gather, &operands));
        }
    }
}
