//! Forcing a promise.

use super::context::Profiler;
use crate::scope::{Forcing, Slot, is_unforced};
use crate::sites::{Eval, Stop};
use crate::value::{Code, Promise, Signal, Value};
use std::rc::Rc;

impl Profiler<'_> {
    pub fn force(&mut self, value: &Value) -> Eval<Value> {
        let Value::Promise(promise) = value else { return Ok(value.clone()) };
        let held = self.state.get(&Slot::Promise(promise.id));
        if matches!(held, Value::Choice(_)) && !held.parts().into_iter().any(is_unforced) {
            return Ok(held);
        }
        let is_choice = matches!(held, Value::Choice(_));
        self.each(&held, &mut |cx, held| match held {
            Value::Unbound => cx.evaluate_promise(promise),
            Value::Poison => cx.leave_to_r("an argument is read again after it has failed"),
            Value::Tentative(_)
                if !cx.still_holds(promise.id, &|slot| cx.state.get(slot))
                    || (cx.promises.forcings[&promise.id].may_warn && cx.handler(Signal::Warning).is_some()) =>
            {
                cx.lessons.exact.insert(promise.key);
                Err(Stop::Restart)
            }
            Value::Tentative(None) => cx.evaluate_promise(promise),
            Value::Tentative(Some(value)) => {
                if !cx.promises.underway.is_empty() {
                    let reads = cx.promises.forcings[&promise.id].reads.clone();
                    cx.promises.reads.extend(reads);
                }
                Ok((**value).clone())
            }
            forced => {
                if is_choice {
                    cx.state.set(Slot::Promise(promise.id), forced.clone());
                }
                Ok(forced.clone())
            }
        })
    }

    fn evaluate_promise(&mut self, promise: &Rc<Promise>) -> Eval<Value> {
        if self.promises.underway.contains(&promise.id) {
            return self.fail("an argument's default refers to itself");
        }
        let (mark, guards, first_read) = (self.state.mark(), self.guards.len(), self.promises.reads.len());
        let warnings = self.found.borrow().warnings;
        // An item that jumps to a handler leaves the promise so, and R warns if it is read again.
        if self.handlers.iter().any(|it| it.target.is_some()) && !self.is_in_library_code(promise.frame) {
            self.state.set(Slot::Promise(promise.id), Value::Poison);
        }
        self.promises.underway.push(promise.id);
        let outcome = self.eval(&promise.expr, promise.frame);
        self.promises.underway.pop();
        let mut reads: Vec<(Slot, Value)> = Vec::new();
        for read in self.promises.reads.drain(first_read..) {
            if mark.knows(read.0.owner()) && !reads.iter().any(|known| known.0 == read.0) {
                reads.push(read);
            }
        }
        if !self.promises.underway.is_empty() {
            self.promises.reads.extend(reads.clone());
        }
        let value = outcome?;
        let may_warn = self.found.borrow().warnings > warnings;
        let is_handled = may_warn && self.handler(Signal::Warning).is_some();
        let is_pure = self.guards.len() == guards && !self.state.has_effects(mark) && !is_handled;
        let has_state = value.has_within(&|part| match part {
            &Value::Environment(frame) => !mark.knows(frame),
            Value::Closure(it) => it.code != Code::Library && it.env.frame().is_some_and(|frame| !mark.knows(frame)),
            _ => false,
        });
        // Only the latest forcing is on record, so one on another path must have read the same.
        if self.movable(promise.id).is_some() && self.promises.forcings[&promise.id].reads != reads {
            self.lessons.exact.insert(promise.key);
            return Err(Stop::Restart);
        }
        let forcing = Forcing { promise: promise.clone(), is_pure, may_warn, has_state, reads };
        self.promises.forcings.insert(promise.id, forcing);
        self.state.set(Slot::Promise(promise.id), value.clone());
        Ok(value)
    }

    /// Forces a movable promise before a loop, whose turns would each do it again.
    pub fn force_ahead(&mut self, promise: Rc<Promise>) -> Eval<()> {
        let mark = self.state.mark();
        self.force(&Value::Promise(promise))?;
        for (slot, value) in self.state.changes(mark) {
            if matches!(slot, Slot::Promise(id) if mark.knows(id) && self.movable(id).is_some()) {
                self.state.set(slot, Value::Tentative(Some(Rc::new(value))));
            }
        }
        Ok(())
    }
}
