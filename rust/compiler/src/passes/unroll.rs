//! Unrolls a short loop around long ones, which can then merge and share what they read.
//!
//!     loop j < 2:                            s0 = loop i < n: sum x[i, 0]
//!       collect (loop i < n: sum x[i, j])    s1 = loop i < n: sum x[i, 1]
//!                                     =>     pack s0, s1
//!
//! It also unrolls a short loop over the item's own row within another loop, so that the row can stay in registers.

use super::Context;
use crate::ir::rewrite::{Copier, Rewrite, rewrite_if};
use crate::ir::*;

/// The most copies of a body, whose sums all need registers, and the most operations that they may come to.
const MOST_TURNS: i64 = 64;
const MOST_OPS: usize = 200;

const LONGEST_ROW: i64 = 40;

#[derive(Default)]
struct Unroller {
    is_in_loop: bool,
}

pub fn run(program: &Program, _: Context) -> Option<Program> {
    let has_fixed_count = |it: &Loop| it.count.is_some_and(|count| program.values.whole(count).is_some());
    rewrite_if(program, &Builder::default(), |op| matches!(op, Op::Loop(it) if has_fixed_count(it)), Unroller::default)
}

fn lets_loops_merge(values: &Values, it: &Loop, turns: i64) -> bool {
    let is_longer = |count| values.whole(count).is_none_or(|inner| inner > turns);
    let (mut ops, mut loops, mut mergeable) = (0, 0, 0);
    it.body.walk(&mut |op| {
        ops += 1;
        loops += usize::from(matches!(op, Op::Loop(_) | Op::Sort { .. } | Op::Contract(_) | Op::Bulk(_)));
    });
    for op in &it.body.ops {
        let is_alike =
            |inner: &Loop| inner.count.is_some_and(|count| values[count].scope != it.body.scope && is_longer(count));
        mergeable += usize::from(matches!(op, Op::Loop(inner) if inner.is_parallel() && is_alike(inner)));
    }
    let is_short = (2..=MOST_TURNS).contains(&turns) && turns as usize * ops <= MOST_OPS;
    is_short && it.is_parallel() && loops > 0 && loops == mergeable
}

fn reads_own_row(values: &Values, it: &Loop, turns: i64) -> bool {
    let is_own = |op: &Op| match *op {
        Op::Get { index, .. } => values.made_by(Prim::Flat, index).is_some_and(|[row, column, _]| {
            [[row, column], [column, row]].iter().any(|&[a, b]| values[a].def == Def::Item && b == it.index)
        }),
        _ => false,
    };
    let is_plain = it.body.ops.iter().all(|op| matches!(op, Op::Get { .. }));
    (2..=LONGEST_ROW).contains(&turns) && is_plain && it.body.ops.iter().any(is_own)
}

impl<'a> Rewrite<'a> for Unroller {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let (ir, old) = (copier.ir, copier.old);
        let Op::Loop(it) = op else { return copier.op(self, op) };
        let can_unroll = it.proceed.is_none()
            && it.outputs.iter().all(|output| !matches!(output.gather, Gather::Filter | Gather::Histogram(_)));
        let pays = |&turns: &i64| lets_loops_merge(old, it, turns) || self.is_in_loop && reads_own_row(old, it, turns);
        let Some(turns) = it.count.and_then(|count| old.whole(count)).filter(|_| can_unroll).filter(pays) else {
            let was_in_loop = std::mem::replace(&mut self.is_in_loop, true);
            copier.op(self, op);
            self.is_in_loop = was_in_loop;
            return;
        };
        let mut state = copier.values(&it.carried.iter().map(|carried| carried.initial).collect::<Vec<_>>());
        let yielded: Vec<_> = it.yielded().collect();
        let turn = |index| {
            copier.bind(it.index, ir.of(index as i32));
            std::iter::zip(&it.carried, &state).for_each(|(carried, &value)| copier.bind(carried.current, value));
            let mut yielded = copier.inline(self, &it.body, &yielded).into_iter();
            state = yielded.by_ref().take(state.len()).collect();
            yielded
        };
        let mut turns: Vec<_> = (0..turns).map(turn).collect();
        std::iter::zip(&it.carried, state).for_each(|(carried, value)| copier.bind(carried.result, value));
        for output in &it.outputs {
            let operands: Vec<_> = turns.iter_mut().map(|turn| turn.take(output.operands.len()).collect()).collect();
            copier.bind_all(&output.results, &ir.gather_now(output.gather, &operands));
        }
    }
}
