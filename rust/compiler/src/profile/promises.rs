//! Lazy arguments.
//!
//! A promise is a slot like any other, so the exact way to join "forced" with "not yet" is a choice. That is slow, and
//! seldom needed: a promise with no effects has the same value whenever it is forced, as long as the variables that it
//! read stay the same. Such a promise is kept *tentative*, and if those variables do change the profile starts again.

use super::state::{Id, Slot};
use super::value::*;
use super::{Eval, Profiler, Stop};
use crate::syntax::Expr;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// What was seen when a promise was last forced.
struct Forcing {
    promise: Rc<Promise>,
    is_pure: bool,
    reads: Vec<(Slot, Value)>,
}

#[derive(Default)]
pub struct Promises {
    forcings: FxHashMap<Id, Forcing>,
    /// The promises being forced, and the variables that they have read so far.
    underway: Vec<Id>,
    reads: Vec<(Slot, Value)>,
}

impl Profiler<'_> {
    pub fn delay(&mut self, expr: &Expr, frame: Id, is_default: bool, place: usize) -> Value {
        match expr {
            Expr::Missing => Value::Missing,
            Expr::Literal(literal) if !is_default => self.literal(literal),
            _ => {
                let key = self.key((place, is_default));
                Value::Promise(Rc::new(Promise { id: self.state.new_id(), expr: expr.clone(), frame, is_default, key }))
            }
        }
    }

    /// Reads a variable, on behalf of any promise being forced.
    pub fn read(&mut self, slot: Slot) -> Value {
        let value = self.state.get(&slot);
        if !self.promises.underway.is_empty() {
            self.promises.reads.push((slot, value.clone()));
        }
        value
    }

    pub fn force(&mut self, value: &Value) -> Eval<Value> {
        let Value::Promise(promise) = value else { return Ok(value.clone()) };
        let held = self.state.get(&Slot::Promise(promise.id));
        if matches!(held, Value::Choice(_)) && !held.parts().contains(&&Value::Unbound) {
            return Ok(held);
        }
        let is_choice = matches!(held, Value::Choice(_));
        self.each(&held, &mut |cx, held| match held {
            Value::Unbound => cx.evaluate_promise(promise),
            Value::Tentative(_) if !cx.still_holds(promise.id, &|slot| cx.state.get(slot)) => {
                cx.lessons.exact.insert(promise.key);
                Err(Stop::Restart)
            }
            Value::Tentative(None) => cx.evaluate_promise(promise),
            Value::Tentative(Some(value)) => {
                if !cx.promises.underway.is_empty() {
                    cx.promises.reads.extend(cx.promises.forcings[&promise.id].reads.clone());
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
        let is_pure = self.guards.len() == guards && !self.state.has_effects(mark);
        self.promises.forcings.insert(promise.id, Forcing { promise: promise.clone(), is_pure, reads });
        self.state.set(Slot::Promise(promise.id), value.clone());
        Ok(value)
    }

    fn still_holds(&self, promise: Id, read: &dyn Fn(&Slot) -> Value) -> bool {
        self.promises.forcings[&promise].reads.iter().all(|(slot, value)| read(slot) == *value)
    }

    /// Whether the promise read one of these variables when it was last forced.
    pub(super) fn has_read_any(&self, promise: Id, slots: &[Slot]) -> bool {
        self.promises.forcings.get(&promise).is_some_and(|it| it.reads.iter().any(|(slot, _)| slots.contains(slot)))
    }

    /// The promise, if it may be forced sooner or more often than R would.
    pub fn movable(&self, promise: Id) -> Option<Rc<Promise>> {
        let forcing = self.promises.forcings.get(&promise)?;
        (forcing.is_pure && !self.lessons.exact.contains(&forcing.promise.key)).then(|| forcing.promise.clone())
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

    pub(super) fn reconcile_promise(&mut self, promise: Id, values: [Value; 2]) -> [Value; 2] {
        let is_open = |value: &Value| matches!(value, Value::Unbound | Value::Tentative(_));
        if !values.iter().any(is_open) || self.movable(promise).is_none() {
            return values.map(|value| if is_open(&value) { Value::Unbound } else { value });
        }
        [Value::Tentative(None), Value::Tentative(None)]
    }

    /// A variable's value in place of its promise, if that takes no evaluation.
    pub fn peek(&self, value: Value, read: &dyn Fn(&Slot) -> Value) -> Value {
        let Value::Promise(promise) = &value else { return value };
        match read(&Slot::Promise(promise.id)) {
            Value::Tentative(Some(forced)) if self.still_holds(promise.id, read) => (*forced).clone(),
            Value::Unbound | Value::Tentative(_) | Value::Never => value,
            Value::Choice(choice) if choice.alternatives.contains(&Value::Unbound) => value,
            forced => forced,
        }
    }
}
