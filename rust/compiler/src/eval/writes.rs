//! Finds writes to what lies outside the item. They are refused wherever they stand, even on a path that is not
//! profiled, so this goes by the text.

use super::context::Profiler;
use crate::sites::Eval;
use crate::syntax::{Call, Expr, Function, Name};
use crate::value::Id;

pub const WRITING_HINT: &str =
    "items run at the same time, so return the value from FUN and combine the results afterwards";

impl Profiler<'_> {
    pub(super) fn refuse_outside_writes(&mut self, function: &Function, frame: Id) -> Eval<()> {
        if !self.notes.scanned.insert(std::ptr::from_ref(function) as usize) {
            return Ok(());
        }
        self.notes.entered.push(frame);
        let mut writes = Vec::new();
        find_writes(function, &[], &mut writes);
        match writes.into_iter().find(|(_, name)| self.frame_with(name, self.state.frame(frame).parent, true).is_none())
        {
            Some((call, name)) => self.at_call(call, frame, |cx| cx.refuse_write(&name)).map(drop),
            None => Ok(()),
        }
    }

    pub fn refuse_write<T>(&self, name: &str) -> Eval<T> {
        self.refuse(format!("it changes `{name}`, which is outside FUN"), WRITING_HINT)
    }
}

/// The uses of `<<-` in a function on a variable that no function between it and them has.
fn find_writes<'a>(function: &'a Function, enclosing: &[Name], writes: &mut Vec<(&'a Call, Name)>) {
    let mut own = function.body.assigned_names();
    own.extend(function.formals.iter().map(|formal| formal.name.clone()).chain(enclosing.iter().cloned()));
    let defaults = function.formals.iter().filter_map(|formal| formal.default.as_ref());
    for expr in defaults.chain([&function.body]) {
        expr.walk(&mut |expr| match expr {
            Expr::Function(inner) => find_writes(inner, &own, writes),
            Expr::Call(call) if call.is("<<-") => {
                writes
                    .extend(call.assigned_name().filter(|name| !enclosing.contains(name)).map(|name| (&**call, name)));
            }
            _ => {}
        });
    }
}
