//! What is known of a function that calls itself.

use crate::scope::{Savepoint, Slot};
use crate::value::{Arg, Closure, Id, Value};

/// A recursion whose loop is being profiled.
pub struct Recursion {
    pub closure: Closure,
    /// Owns its slots, and is the target of a call that has no answer yet.
    pub id: Id,
    pub outside: Savepoint,
    pub handlers: usize,
    /// The values of the first call's arguments, which are there in every turn.
    pub given: Vec<Value>,
    /// The ways in which it is called. An argument is `Never` unless all calls pass it the same given value.
    pub patterns: Vec<Vec<Arg>>,
    /// The slots outside it that calls change.
    pub shared: Vec<Slot>,
    /// Whether the last two have grown, so that the loop must be profiled again.
    pub has_learned: bool,
}

impl Recursion {
    pub(super) fn slot(&self, name: &str) -> Slot {
        Slot::Variable(self.id, name.into())
    }

    /// The place of the pattern that takes these arguments.
    pub(super) fn pattern_of(&mut self, args: &[Arg]) -> usize {
        let has_their_names = |pattern: &Vec<Arg>| pattern.iter().map(|it| &it.name).eq(args.iter().map(|it| &it.name));
        let at = self.patterns.iter().position(has_their_names).unwrap_or_else(|| {
            self.has_learned = true;
            self.patterns.push(args.to_vec());
            self.patterns.len() - 1
        });
        for (known, arg) in self.patterns[at].iter_mut().zip(args).filter(|it| it.0.value != Value::Never) {
            if known.value != arg.value || !self.given.contains(&arg.value) {
                (known.value, self.has_learned) = (Value::Never, true);
            }
        }
        at
    }
}
