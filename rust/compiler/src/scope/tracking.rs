//! Variables that are set on some paths only.

use super::context::Scopes;
use super::state::Slot;
use crate::sites::{Eval, Stop};
use crate::syntax::Name;
use crate::value::{Code, Id, Value};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// Each variable that turns out to need tracking costs a profile. After this many, all the user's are tracked.
const TRACKED_ONE_BY_ONE: usize = 8;

impl Scopes<'_> {
    fn tracking_key(&self, frame: Id, name: &Name) -> u64 {
        let frame = self.state.frame(frame);
        let code = if let Code::User { fingerprint, .. } = frame.code { fingerprint } else { 0 };
        FxBuildHasher.hash_one((code, frame.function.node, name))
    }

    /// Whether this variable is read where it may not be set.
    pub fn is_tracked(&self, frame: Id, name: &Name) -> bool {
        let tracks_all = self.lessons.tracked.len() > TRACKED_ONE_BY_ONE && !self.is_in_library_code(frame);
        tracks_all || self.lessons.tracked.contains(&self.tracking_key(frame, name))
    }

    pub fn track<T>(&mut self, slot: &Slot) -> Eval<T> {
        if let Slot::Variable(frame, name) = slot {
            let key = self.tracking_key(*frame, name);
            self.lessons.tracked.insert(key);
        }
        Err(Stop::Restart)
    }

    /// Makes a slot's two values fit to be joined. `read` gives any slot on either side.
    pub fn reconcile(
        &mut self,
        slot: &Slot,
        values: [Value; 2],
        read: impl Fn(&Self, usize, &Slot) -> Value,
    ) -> [Value; 2] {
        match slot {
            Slot::Promise(promise) => self.reconcile_promise(*promise, values),
            Slot::Variable(frame, name) if values.iter().any(|it| matches!(it, Value::Unbound | Value::Poison)) => {
                if self.is_tracked(*frame, name) {
                    self.peek_both(values, read)
                } else {
                    [Value::Poison, Value::Poison]
                }
            }
            _ if values[0] == values[1] || values.contains(&Value::Never) => values,
            _ if values.iter().any(|it| self.must_stay_argument(slot, it)) => values,
            _ => self.peek_both(values, read),
        }
    }

    /// Whether the function can tell this promise from its value.
    pub fn must_stay_argument(&self, slot: &Slot, value: &Value) -> bool {
        let (Slot::Variable(frame, name), Value::Promise(_)) = (slot, value) else { return false };
        !self.is_in_library_code(*frame) && self.state.frame(*frame).function.body.asks_after_assigning(name)
    }

    fn peek_both(&self, [a, b]: [Value; 2], read: impl Fn(&Self, usize, &Slot) -> Value) -> [Value; 2] {
        [self.peek(a, &|slot| read(self, 0, slot)), self.peek(b, &|slot| read(self, 1, slot))]
    }
}
