//! Loops that draw a place in each turn. A draw may be rejected, and neighbours would all wait for the unluckiest of
//! them in every turn, so a rejection takes a turn of its own instead.

use super::{Lowering, Mapping};
use crate::ir::*;
use crate::kernel::{Atom, CallArgument, Space, Statement, Unrolling};
use crate::routines::Routine;

const MOST_OPS: usize = 6;
/// Those of `try_three_places`.
const ATTEMPTS: i32 = 3;

impl Mapping {
    /// Whether the loop begins by drawing a place, and does so little else that it is best run again for a rejection.
    pub fn has_cheap_retry(self, values: &Values, it: &Loop) -> bool {
        let Some(Op::Draw { routine, stream, parameters, .. }) = it.body.ops.first() else { return false };
        let is_light = |op: &Op| matches!(op, Op::Get { .. } | Op::Check { .. });
        let has_neighbours = self.lanes == 1 && self.group_size > 1;
        // Retries put neighbours out of step, and then what they collect is no longer side by side.
        has_neighbours
            && *routine == Routine::named("r_place")
            && values[parameters[0]].range.low > 0
            && it.carried.iter().any(|carried| carried.current == *stream)
            && it.proceed.is_none()
            && it.outputs.iter().all(|output| output.gather.is_reduction())
            && it.body.ops.len() <= MOST_OPS
            && it.body.ops[1..].iter().all(is_light)
            && values[parameters[0]].scope != it.body.scope
    }
}

impl Lowering<'_> {
    pub(super) fn retry_turns(&mut self, it: &Loop, count: Atom, turn: impl FnOnce(&mut Self, Atom)) {
        let (w, draw) = (self.w, &it.body.ops[0]);
        let &Op::Draw { result, next, stream, ref parameters, .. } = draw else { unreachable!("it begins with one") };
        let (Atom::Var(state), limit) = (self.atom(stream), self.atom(parameters[0])) else {
            unreachable!("it is carried")
        };
        let index = w.declare(0);
        self.taken_out.push(draw);
        let take = |this: &mut Self, place: Atom| {
            this.atoms.extend([(result, place), (next, state.into())]);
            w.when(w.lt(0, place), || {
                turn(this, index.into());
                w.assign(index, w.add(index, 1));
            })
        };
        w.forever(|| {
            w.push(Statement::BreakIf(w.le(count, index)));
            let mut arguments = vec![CallArgument::Reference(state), CallArgument::Value(limit)];
            if !self.mapping.is_for_gpu {
                let place = w.new_var(Scalar::Int);
                w.push(Statement::Call { var: Some(place), routine: Routine::named("try_place"), arguments });
                return take(self, place.into());
            }
            let memory = w.memory(Space::Private(ATTEMPTS as u32), Scalar::Int);
            arguments.push(CallArgument::Value(w.sub(count, index)));
            arguments.push(CallArgument::Memory { memory, offset: 0.into(), is_written: true });
            w.push(Statement::Call { var: None, routine: Routine::named("try_three_places"), arguments });
            w.count(0, ATTEMPTS, 1, |attempt| {
                w.unroll(Unrolling::Whole);
                take(self, w.load(memory, attempt));
            });
        });
    }
}
