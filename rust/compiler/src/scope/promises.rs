//! Lazy arguments.
//!
//! A promise is a slot like any other, so the exact way to join "forced" with "not yet" is a choice. That is slow, and
//! seldom needed: a promise with no effects has the same value whenever it is forced, as long as the variables that it
//! read stay the same and no handler takes its warnings. Such a promise is kept *tentative*, and if that does change
//! the profile starts again.

use super::context::Scopes;
use super::state::Slot;
use crate::syntax::Expr;
use crate::value::{Id, Promise, Value};
use std::rc::Rc;

/// Whether this form of a promise's slot has no value. `Poison` is that of one whose evaluation was cut short.
pub fn is_unforced(form: &Value) -> bool {
    matches!(form, Value::Unbound | Value::Poison)
}

impl Scopes<'_> {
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

    pub fn still_holds(&self, promise: Id, read: &dyn Fn(&Slot) -> Value) -> bool {
        self.promises.forcings[&promise].reads.iter().all(|(slot, value)| read(slot) == *value)
    }

    /// Whether the promise read one of these variables when it was last forced.
    pub fn has_read_any(&self, promise: Id, slots: &[Slot]) -> bool {
        self.promises.forcings.get(&promise).is_some_and(|it| it.reads.iter().any(|(slot, _)| slots.contains(slot)))
    }

    /// The promise, if it may be forced sooner or more often than R would.
    pub fn movable(&self, promise: Id) -> Option<Rc<Promise>> {
        let forcing = self.promises.forcings.get(&promise)?;
        (forcing.is_pure && !self.lessons.exact.contains(&forcing.promise.key)).then(|| forcing.promise.clone())
    }

    pub fn reconcile_promise(&mut self, promise: Id, values: [Value; 2]) -> [Value; 2] {
        let is_open = |value: &Value| matches!(value, Value::Unbound | Value::Tentative(_));
        if !values.iter().any(is_open) || self.movable(promise).is_none() {
            return values.map(|value| if is_open(&value) { Value::Unbound } else { value });
        } else if self.promises.forcings[&promise].has_state {
            return values.map(|value| match value {
                Value::Tentative(forced) => forced.map_or(Value::Unbound, |it| (*it).clone()),
                other => other,
            });
        }
        [Value::Tentative(None), Value::Tentative(None)]
    }

    /// `peek`, in the present state.
    pub fn peek_now(&self, value: Value) -> Value {
        self.peek(value, &|slot| self.state.get(slot))
    }

    /// A variable's value in place of its promise, if that takes no evaluation.
    pub fn peek(&self, value: Value, read: &dyn Fn(&Slot) -> Value) -> Value {
        let Value::Promise(promise) = &value else { return value };
        match read(&Slot::Promise(promise.id)) {
            Value::Tentative(Some(forced)) if self.still_holds(promise.id, read) => (*forced).clone(),
            Value::Tentative(_) | Value::Never => value,
            held if held.alternatives().iter().any(is_unforced) => value,
            forced => forced,
        }
    }
}
