//! A kernel cannot be cancelled, so items that may take long look at the host's interrupt: as they begin, and after so
//! many turns of their loops. They then also leave if their work is void, as a failed item may loop for ever.

use super::Lowering;
use crate::ir::*;
use crate::kernel::{Atom, Port, Statement, Var};
use crate::rules::Parameter;

const TURNS_PER_POLL: i32 = 1 << 16;
/// A loop with no bound and short turns runs so many at a time. A counted one runs `TURNS_PER_POLL`.
const STINT: i32 = 256;
/// An item whose loops have no more turns than this is over in a moment.
const BRIEF: i64 = 1024;

/// When a loop counts its turns.
#[derive(Clone, Copy, PartialEq)]
pub enum Polling {
    Afterwards,
    EachTurn,
    /// With a flag for whether a turn has ended the loop.
    BetweenStints(Var),
}

/// Whether a loop may have far more turns than any vector in memory has elements.
fn may_run_for_ages(values: &Values, it: &Loop) -> bool {
    let Some(count) = it.count else { return true };
    let mut is_any_number = false;
    values.reach(count, &mut Default::default(), |part| {
        is_any_number |= match values[part].def {
            Def::Const(constant) => part == count && constant.as_whole().is_some(),
            ref other => matches!(other, Def::Parameter(Parameter::Number(..)) | Def::Pinned { at_most: None }),
        }
    });
    let stores = it.outputs.iter().any(|output| !output.gather.is_reduction());
    is_any_number && !stores && !it.carried.is_empty() && values[count].range.high > TURNS_PER_POLL.into()
}

fn needs_poll(values: &Values, it: &Loop) -> bool {
    it.has_long_turns() || may_run_for_ages(values, it)
}

impl Lowering<'_> {
    pub(super) fn start_clock(&mut self, body: &Block) {
        let (w, values) = (self.w, self.values);
        let any_loop = |test: &dyn Fn(&Loop) -> bool| body.any(|op| matches!(op, Op::Loop(it) if test(it)));
        let is_long = |it: &Loop| it.has_long_turns() || it.count.is_some_and(|it| values[it].range.high > BRIEF);
        let (polls, may_take_long) = (any_loop(&|it| needs_poll(values, it)), any_loop(&is_long));
        // A GPU's light items are many and the word is slow to read, so they first look after one stint.
        let waits = !may_take_long && self.mapping.is_for_gpu && self.mapping.lanes == 1;
        let clock = polls.then(|| w.declare(if waits { TURNS_PER_POLL } else { 0 }));
        w.kernel().clock = clock;
        if may_take_long || (polls && !waits) {
            let is_interrupted = self.in_any_lane(self.is_interrupted());
            w.push(Statement::BreakIf(is_interrupted));
        }
    }

    fn is_interrupted(&self) -> Atom {
        self.w.lt(0, self.w.load(self.w.global(Port::Interrupt, Scalar::Int), 0))
    }

    /// Lanes can leave only together, so not from a loop whose turns they share.
    pub(super) fn polling(&self, it: &Loop, is_shared: bool) -> Polling {
        let are_apart = is_shared || (self.is_divided && self.mapping.lanes > 1);
        if are_apart || !needs_poll(self.values, it) || self.has_cheap_retry(it) {
            Polling::Afterwards
        } else if it.has_long_turns() || (it.count.is_none() && self.mapping.lanes > 1) {
            Polling::EachTurn
        } else {
            Polling::BetweenStints(self.w.declare(false))
        }
    }

    pub(super) fn in_stints(&mut self, count: Option<Atom>, has_ended: Var, turn: impl FnOnce(&mut Self, Atom)) {
        let w = self.w;
        let stint = |this: &mut Self, start: Atom, end: Atom| {
            w.count(start, end, 1, |index| turn(this, index));
            w.push(Statement::BreakIf(has_ended.into()));
        };
        match count {
            Some(count) => w.count(0, count, TURNS_PER_POLL, |start| {
                self.poll(w.min(start, TURNS_PER_POLL));
                stint(self, start, w.min(w.add(start, TURNS_PER_POLL), count));
            }),
            None => w.forever(|| {
                stint(self, 0.into(), STINT.into());
                self.poll(STINT.into());
            }),
        }
        self.count_turns(count.unwrap_or(STINT.into()));
    }

    pub(super) fn poll(&mut self, more_turns: Atom) {
        let (w, clock) = (self.w, self.w.kernel().clock);
        let Some(turns) = clock else { return };
        w.assign(turns, w.add(turns, more_turns));
        w.when(w.lt(TURNS_PER_POLL, turns), || {
            w.assign(turns, 0);
            let must_leave = self.in_any_lane(w.or(self.is_interrupted(), self.is_void()));
            w.when(must_leave, || w.push(Statement::Leave));
        });
    }

    /// Counts the turns of a loop that does not poll.
    pub(super) fn count_turns(&self, count: Atom) {
        let (w, clock) = (self.w, self.w.kernel().clock);
        let Some(turns) = clock else { return };
        w.assign(turns, w.min(w.add(turns, w.clamp(count, 0, TURNS_PER_POLL)), TURNS_PER_POLL));
    }
}
