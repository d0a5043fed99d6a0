//! After a refusal, goes through the text of the user's functions for the other calls that a device does not have, so
//! that the user learns of them all at once.

use super::sites::Rare;
use super::state::Env;
use super::{Profiler, Stop};
use crate::builtins;
use crate::host::{Description, Query};
use crate::syntax::{Call, Expr, Name};
use std::rc::Rc;

/// The calls within an expression, but not those that only make a message.
fn calls<'a>(expr: &'a Expr, found: &mut Vec<&'a Rc<Call>>) {
    match expr {
        Expr::Function(function) => calls(&function.body, found),
        Expr::Call(call) if !call.is("stop") && !call.is("warning") && !call.is("~") => {
            found.push(call);
            call.arguments.iter().for_each(|argument| calls(&argument.value, found));
        }
        _ => {}
    }
}

impl Profiler<'_> {
    pub fn other_unsupported_calls(&mut self, first: &Rare) -> Vec<Rare> {
        let mut others: Vec<Rare> = Vec::new();
        for frame in self.entered.clone() {
            let (function, Env::Host(closure)) =
                (self.state.frame(frame).function.clone(), self.state.frame(frame).parent)
            else {
                continue;
            };
            let (mut found, mut locals) = (Vec::new(), function.body.assigned_names());
            locals.extend(function.formals.iter().map(|formal| formal.name.clone()));
            calls(&function.body, &mut found);
            for call in found {
                let Some(name) = call.callee.as_name().filter(|name| !locals.contains(name)) else { continue };
                let Description::Known { name } =
                    self.ask(self.object(Query::Variable { closure, name, callable: true })).description
                else {
                    continue;
                };
                if !self.has_function(&name)
                    && let Err(Stop::Rare(rare) | Stop::Refused(rare)) =
                        self.at_call(call, frame, |cx| cx.unknown_function(&name))
                    && [first].into_iter().chain(&others).all(|known| known.reason != rare.reason)
                {
                    others.extend(Rc::into_inner(rare));
                }
            }
        }
        others
    }

    fn has_function(&self, name: &Name) -> bool {
        builtins::find(name).is_some() || self.library(name).is_some() || builtins::is_pure(name)
    }
}
