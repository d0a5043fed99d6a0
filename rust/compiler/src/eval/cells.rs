//! Functions of the cells that stand for the whole vectors of `outer()`.

use super::context::Profiler;
use crate::entry::Trait;
use crate::scope::Slot;
use crate::sites::Eval;
use crate::syntax::Name;
use crate::value::{Arg, Value};
use std::rc::Rc;

pub const VECTORIZE_HINT: &str = "wrap FUN in Vectorize() if it takes one pair of values at a time";

impl Profiler<'_> {
    /// An elementwise function of cells, and of scalars that are the same for all of them, gives a cell.
    pub(super) fn call_on_cells(&mut self, name: &Name, args: Vec<Arg>) -> Eval<Value> {
        let refuse = |cx: &Self| {
            cx.refuse(
                format!("outer() passes whole vectors to FUN, and `{name}()` is not elementwise here"),
                VECTORIZE_HINT,
            )
        };
        if !self.is(name, Trait::Elementwise) {
            return refuse(self);
        }
        let mut unwrapped = Vec::new();
        for Arg { name, value } in self.force_all(args)? {
            let value = match value {
                Value::Cell(inner) => (*inner).clone(),
                Value::Vector(it) if self.ir.as_whole(it.len) != Some(1) => return refuse(self),
                other if other.is_list() && name.as_deref() != Some("MoreArgs") => return refuse(self),
                other => other,
            };
            unwrapped.push(Arg { name, value });
        }
        let stream = self.state.get(&Slot::Stream);
        let value = self.call_known(name, unwrapped)?;
        if self.state.get(&Slot::Stream) != stream && !self.is(name, Trait::Functional) {
            return refuse(self);
        }
        Ok(Value::Cell(Rc::new(value)))
    }
}
