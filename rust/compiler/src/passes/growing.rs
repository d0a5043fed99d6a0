//! Compensates a long sum with no negative term in three additions for each, where Knuth's way takes six. Dekker's way is
//! exact if no term is above the sum so far, and none is in a run of turns that does not double that sum.
//!
//!     loop i < n: sum f(i)      =>      loop over runs, carrying s:
//!                                         t = s + the run, in Dekker's way
//!                                         s = if t <= 1.99 s then t else s + the run, in Knuth's way
//!
//! The result is the very same.

use super::Context;
use super::analysis::recompute;
use crate::ir::rewrite::{Copier, Rewrite, rewrite_if};
use crate::ir::*;
use rustc_hash::FxHashSet;

const RUN: i32 = 32;
/// These would often double the sum.
const FIRST_TURNS: i32 = 2 * RUN;
const MOST_GROWTH: f64 = 1.99;
/// A term of more operations gains too little for a second copy of its code.
const MOST_ARITHMETIC: usize = 12;

struct Runs;

pub fn run(program: &Program, context: Context) -> Option<Program> {
    rewrite_if(
        program,
        &Builder::default(),
        |op| !context.has_lanes && matches!(op, Op::Loop(it) if suits(&program.values, it)),
        || Runs,
    )
}

fn suits(values: &Values, it: &Loop) -> bool {
    let [Output { gather: Gather::Sum, operands, .. }] = &it.outputs[..] else { return false };
    let mut arithmetic = 0;
    values.reach(operands[0], &mut FxHashSet::default(), |part| match values[part] {
        ValueData { def: Def::Prim(prim, _), ty: Type::Scalar(Scalar::Double), scope, .. }
            if scope == it.body.scope =>
        {
            arithmetic += prim.cost()
        }
        _ => {}
    });
    it.is_parallel()
        && values[it.turns()].range.high >= i64::from(4 * FIRST_TURNS)
        && it.body.ops.iter().all(|op| matches!(op, Op::Get { .. }))
        && arithmetic <= MOST_ARITHMETIC
        && bounds::is_never_negative(values, operands[0])
}

/// The sum and what it has lost.
fn carry_sum(ir: &Builder, open: &mut OpenLoop, state: &[ValueId]) -> Vec<ValueId> {
    state.iter().map(|&part| ir.carry(open, part, Type::Scalar(Scalar::Double), Range::ANY)).collect()
}

fn in_dekkers_way(ir: &Builder, state: &[ValueId], term: ValueId) -> Vec<ValueId> {
    let sum = ir.add(state[0], term);
    vec![sum, ir.add(state[1], ir.sub(term, ir.sub(sum, state[0])))]
}

impl<'a> Rewrite<'a> for Runs {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let it = match op {
            Op::Loop(it) if suits(copier.old, it) => it,
            _ => return copier.op(self, op),
        };
        let (ir, output, count) = (copier.ir, &it.outputs[0], copier.value(it.turns()));
        let mut runs = ir.open_loop(Some(ir.div(ir.add(count, RUN - 1), RUN)));
        let before = carry_sum(ir, &mut runs, &Gather::Sum.start(ir, Scalar::Double));
        let first = ir.mul(runs.index, RUN);
        let mut add_up = |turns: ValueId, step: &dyn Fn(&[ValueId], ValueId) -> Vec<ValueId>| {
            let mut open = ir.open_loop(Some(turns));
            let state = carry_sum(ir, &mut open, &before);
            let term = recompute(copier, self, it, ir.add(first, open.index), &output.operands)[0];
            ir.close_loop(open, step(&state, term), None).carried
        };
        let left = ir.sub(count, first);
        let tried = ir.branch(ir.and(ir.le(FIRST_TURNS, first), ir.le(RUN, left)), |is_tried| match is_tried {
            true => add_up(ir.of(RUN), &|state, term| in_dekkers_way(ir, state, term)),
            false => vec![ir.of(f64::NAN); 2],
        });
        let is_in_doubt = ir.not(ir.le(tried[0], ir.mul(before[0], MOST_GROWTH)));
        let after = ir.branch(ir.rarely(is_in_doubt), |is_in_doubt| match is_in_doubt {
            true => add_up(ir.clamp(left, 0, RUN), &|state, term| Gather::Sum.step(ir, state, &[term], first)),
            false => tried.clone(),
        });
        copier.bind_all(&output.results, &ir.close_loop(runs, after, None).carried);
    }
}
