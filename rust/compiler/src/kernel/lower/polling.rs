//! Items that may take long count the instructions of their loops on a clock, and now and then look up. They leave if
//! their work is void, as a failed item may loop for ever. On the built-in engine they also leave at the host's interrupt.
//! Nothing can reach a driver's kernel, so that gives up when it has spent its budget, and runs again in shorter launches.

use super::Lowering;
use crate::ir::*;
use crate::kernel::{Atom, Atomic, Port, Statement, Var};
use crate::launch::report;

/// The instructions between looks, and the most that the clock shows.
const PERIOD: i32 = 1 << 18;
const MOST_COUNTED: i32 = 1 << 29;
/// The turns that a loop with short ones runs at a time: one with no bound, and a counted one.
const STINT: i32 = 256;
const COUNTED_STINT: i32 = 1 << 14;

/// When a loop counts its turns.
#[derive(Clone, Copy, PartialEq)]
pub enum Polling {
    Afterwards,
    EachTurn,
    /// With a flag for whether a turn has ended the loop.
    BetweenStints(Var),
}

fn needs_poll(values: &Values, it: &Loop) -> bool {
    it.has_long_turns(values) || it.may_run_for_ages(values)
}

impl Lowering<'_> {
    pub(super) fn start_clock(&mut self, body: &Block) {
        let (w, values) = (self.w, self.values);
        let clock = body.any(|op| matches!(op, Op::Loop(it) if needs_poll(values, it))).then(|| w.declare(0));
        w.kernel().clock = clock;
        // Where a GPU's work-item takes one item only, it has spent nothing before.
        let has_one_item = self.mapping.is_for_gpu && self.mapping.lanes == 1 && !self.may_need_arena(body);
        if clock.is_some() && !has_one_item {
            w.push(Statement::BreakIf(self.must_stop()));
        }
    }

    fn may_need_arena(&self, body: &Block) -> bool {
        body.any(|op| op.results().into_iter().any(|result| self.values[result].ty.is_array()))
    }

    fn must_stop(&self) -> Atom {
        let w = self.w;
        match self.mapping.is_built_in {
            true => w.lt(0, w.load(w.global(Port::Interrupt, Scalar::Int), 0)),
            false => w.lt(w.port(Port::Budget, Scalar::Long), self.worker.spent),
        }
    }

    /// The instructions of one turn, but for those of loops that count their own.
    pub(super) fn turn_cost(&self, body: &Block) -> i32 {
        let of_op = |op: &Op| match op {
            Op::If(it) => it.arms.iter().map(|arm| self.turn_cost(arm)).max().unwrap_or(0),
            Op::Loop(it) if self.is_divided => STINT.saturating_mul(self.turn_cost(&it.body)),
            Op::Draw { .. } => 60,
            Op::Sort { .. } | Op::Contract(_) | Op::Bulk(_) => PERIOD,
            _ => 4,
        };
        let own = self.costs.get(&body.scope).map_or(1, |&cost| cost as i32);
        body.ops.iter().map(of_op).fold(own, i32::saturating_add).min(PERIOD)
    }

    /// Lanes can leave only together, so not from a loop whose turns they share.
    pub(super) fn polling(&self, it: &Loop, is_shared: bool) -> Polling {
        let are_apart = is_shared || (self.is_divided && self.mapping.lanes > 1);
        if are_apart || !needs_poll(self.values, it) || self.mapping.has_cheap_retry(self.values, it) {
            Polling::Afterwards
        } else if it.has_long_turns(self.values) || (it.count.is_none() && self.mapping.lanes > 1) {
            Polling::EachTurn
        } else {
            Polling::BetweenStints(self.w.declare(false))
        }
    }

    pub(super) fn in_stints(&mut self, it: &Loop, has_ended: Var, turn: impl FnOnce(&mut Self, Atom)) {
        let (w, cost) = (self.w, self.turn_cost(&it.body));
        let stint = |this: &mut Self, start: Atom, end: Atom| {
            w.count(start, end, 1, |index| turn(this, index));
            w.push(Statement::BreakIf(has_ended.into()));
        };
        match it.count.map(|count| self.atom(count)) {
            Some(count) => w.count(0, count, COUNTED_STINT, |start| {
                let end = w.min(w.add(start, COUNTED_STINT), count);
                stint(self, start, end);
                self.poll(w.sub(end, start), cost);
            }),
            None => w.forever(|| {
                stint(self, 0.into(), STINT.into());
                self.poll(STINT.into(), cost);
            }),
        }
    }

    pub(super) fn poll(&mut self, turns: Atom, cost: i32) {
        let (w, clock) = (self.w, self.w.kernel().clock);
        let Some(clock) = clock else { return };
        self.count_turns(turns, cost);
        w.when(w.lt(PERIOD, clock), || {
            if !self.mapping.is_built_in {
                w.assign(self.worker.spent, w.add(self.worker.spent, w.long(clock)));
                w.when(self.must_stop(), || {
                    w.atomic(Atomic::Max, w.global(Port::Report, Scalar::Int), report::OUT_OF_TIME, 1);
                });
            }
            w.assign(clock, 0);
            let must_leave = w.or(self.must_stop(), self.in_any_lane(self.is_void()));
            w.when(must_leave, || w.push(Statement::Leave));
        });
    }

    pub(super) fn count_turns(&self, turns: Atom, cost: i32) {
        let (w, clock) = (self.w, self.w.kernel().clock);
        let Some(clock) = clock else { return };
        w.assign(clock, w.min(w.add(clock, w.mul(w.clamp(turns, 0, MOST_COUNTED / cost), cost)), MOST_COUNTED));
    }
}
