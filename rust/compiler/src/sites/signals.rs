//! Errors, warnings and replays that only some items meet.

use super::context::{Handler, Sites};
use super::position::Position;
use crate::ir::{Assumption, Event, Gather, Scalar, ValueId};
use crate::setup::ROption;
use crate::value::{Id, Signal};
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};

impl Sites<'_> {
    pub fn handler(&self, signal: Signal) -> Option<Handler> {
        self.handlers.iter().rev().find(|handler| handler.signal == signal).copied()
    }

    /// R raises an error where `condition` holds. What follows still runs, and must be safe.
    pub fn fail_if(&self, condition: ValueId, reason: &str) {
        match self.catcher() {
            Some(target) if self.ir.makes_checks() => self.jump_later_if(condition, target),
            _ => self.stop_if(condition, self.failure(), reason),
        }
    }

    /// Where an item goes on after a failure here, unless R is to evaluate it.
    pub fn catcher(&self) -> Option<Id> {
        self.handler(Signal::Error)?.target.filter(|_| !self.position.is_failure_unsure)
    }

    /// What a failure here is to the call.
    pub fn failure(&self) -> Event {
        if self.handler(Signal::Error).is_some() || self.position.is_failure_unsure {
            Event::Replay
        } else {
            Event::Error
        }
    }

    fn jump_later_if(&self, condition: ValueId, target: Id) {
        if self.ir.as_bool(condition) != Some(false) {
            self.found.borrow_mut().pending.push((condition, target));
        }
    }

    /// R raises a warning, with the same text for all items, where `condition` holds.
    pub fn warn_if(&self, condition: ValueId, reason: &str) {
        self.warn_of((), condition, reason);
    }

    /// `warn_if`, where `text` tells apart the warnings of one place. R replays an item for each.
    pub fn warn_of(&self, text: impl Hash, condition: ValueId, reason: &str) {
        if self.ir.as_bool(condition) == Some(false) {
            return;
        }
        self.found.borrow_mut().warnings += 1;
        match self.handler(Signal::Warning) {
            Some(Handler { target, .. }) => target.into_iter().for_each(|it| self.jump_later_if(condition, it)),
            // It becomes an error unless a handler outside the call takes it, which only R can tell.
            None if self.handler(Signal::Error).is_some() && self.is_on(ROption::WarningsAreErrors) => {
                self.replay_if(condition, reason)
            }
            None => self.ir.check(condition, self.site_with_key(self.key(text), self.position, Event::Warning, reason)),
        }
    }

    /// R may warn here, in the same way for all items.
    fn may_warn(&self, text: impl Hash, reason: &str) {
        match self.handler(Signal::Warning) {
            Some(Handler { target: Some(_), .. }) => self.replay_if(self.ir.of(true), reason),
            _ => self.warn_of(text, self.ir.of(true), reason),
        }
    }

    /// `given` has been taken for `full`, which it is short for.
    pub fn matched_partially(&self, option: ROption, given: &str, full: &str) {
        if self.is_on(option) {
            self.may_warn((given, full), "a name is matched in part");
        }
    }

    /// The item draws where `condition` holds. A call in which none does leaves R's generator alone.
    pub fn draw_if(&self, condition: ValueId) {
        let (ir, first_do) = (self.ir, Assumption(FxBuildHasher.hash_one("one of the first items draws")));
        let is_assumed = !self.options.doubt_all && !self.options.doubted.contains(&first_do);
        let is_watched = if is_assumed { ir.lt(ir.item(), Event::WATCHED_FOR_DRAWS) } else { ir.of(true) };
        let site = self.site_at(Position::default(), Event::Draw(is_assumed.then_some(first_do)), "an item draws");
        ir.check(ir.and(condition, is_watched), site);
        self.found.borrow_mut().draws = true;
    }

    /// No item after this one is wanted.
    pub fn mark_as_last(&self) {
        self.ir.check(self.ir.of(true), self.site_at(Position::default(), Event::Last, "an item is the last"));
    }

    /// Only R can tell what happens where `condition` holds.
    pub fn replay_if(&self, condition: ValueId, reason: &str) {
        self.stop_if(condition, Event::Replay, reason);
    }

    fn stop_if(&self, condition: ValueId, event: Event, reason: &str) {
        if self.ir.as_bool(condition) != Some(false) {
            self.ir.check(condition, self.site_at(self.position, event, reason));
        }
    }

    /// `Builder::reduce`, for turns that may signal.
    pub fn sweep(
        &self,
        count: ValueId,
        mut turn: impl FnMut(ValueId) -> Vec<(Gather, Vec<ValueId>)>,
    ) -> Vec<Vec<ValueId>> {
        let (ir, earlier) = (self.ir, self.found.borrow().pending.len());
        let targets: Vec<_> =
            [Signal::Warning, Signal::Error].into_iter().filter_map(|it| self.handler(it)?.target).collect();
        let mut results = ir.reduce(count, |index| {
            let mut gathers = turn(index);
            let met: Vec<_> = self.found.borrow_mut().pending.drain(earlier..).collect();
            let meets =
                |&target: &Id| ir.convert(Scalar::Int, ir.any(met.iter().filter(|it| it.1 == target).map(|it| it.0)));
            gathers.extend(targets.iter().map(|target| (Gather::Max, vec![meets(target)])));
            gathers
        });
        let met = results.split_off(results.len() - targets.len());
        self.found.borrow_mut().pending.extend(met.into_iter().map(|met| ir.lt(0, met[0])).zip(targets));
        results
    }

    /// `Builder::tabulate`, for elements that may signal.
    pub fn map(&self, length: ValueId, mut element: impl FnMut(ValueId) -> ValueId) -> ValueId {
        self.sweep(length, |index| vec![(Gather::Collect, vec![element(index)])])[0][0]
    }
}
