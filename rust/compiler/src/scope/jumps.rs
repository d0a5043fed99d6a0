//! The flags that say whether an item is on its way to a target.

use super::context::Scopes;
use super::state::Slot;
use crate::ir::ValueId;
use crate::sites::{Eval, Stop};
use crate::value::{Id, Value};

impl Scopes<'_> {
    pub fn flag(&self, target: Id) -> ValueId {
        if let Value::Raw(flag) = self.state.get(&Slot::Jumped(target)) { flag } else { self.ir.of(false) }
    }

    pub fn lower_flag(&mut self, target: Id) {
        self.state.set(Slot::Jumped(target), Value::Raw(self.ir.of(false)));
    }

    pub fn has_left(&self) -> ValueId {
        self.ir.any(self.targets.iter().map(|&target| self.flag(target)))
    }

    pub fn jump<T>(&mut self, target: Id, value: Value) -> Eval<T> {
        if !self.targets.contains(&target) {
            return self.unsupported("it jumps to a function or loop that has ended");
        }
        self.state.set(Slot::Jumped(target), Value::Raw(self.ir.of(true)));
        self.state.set(Slot::Result(target), value);
        Err(Stop::Jumped)
    }
}
