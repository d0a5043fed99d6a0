//! After a refusal, goes through the text of the user's functions for the other calls that a device does not have, so
//! that the user learns of them all at once, each in code of their own.

use super::context::Profiler;
use crate::entry::Trait;
use crate::host::{Description, Query};
use crate::parameter::ObjectId;
use crate::setup::Setup;
use crate::sites::{Rare, Stop};
use crate::syntax::{Expr, Function, Name, NodeId};
use crate::value::{Code, Env};
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// More functions than this have more faults than anyone would read about.
const MOST_FUNCTIONS: usize = 40;

/// What a function and those within it call, and the names that they bind.
#[derive(Default)]
struct Text {
    calls: Vec<(Name, NodeId)>,
    locals: FxHashSet<Name>,
}

impl Text {
    fn read_function(&mut self, cx: &Setup, function: &Function) {
        self.locals.extend(function.body.assigned_names());
        self.locals.extend(function.formals.iter().map(|formal| formal.name.clone()));
        self.read(cx, &function.body);
    }

    fn read(&mut self, cx: &Setup, expr: &Expr) {
        match expr {
            Expr::Function(function) => self.read_function(cx, function),
            Expr::Call(call) if !cx.callee_is(call, Trait::LeavesArgumentsToR) => {
                self.calls.extend(call.callee.as_name().map(|name| (name, call.node)));
                call.arguments.iter().for_each(|argument| self.read(cx, &argument.value));
            }
            _ => {}
        }
    }
}

impl Profiler<'_> {
    pub fn other_unsupported_calls(&mut self, first: &Rare) -> Vec<Rare> {
        let entered = self.notes.entered.iter().map(|&frame| self.state.frame(frame));
        let mut closures: Vec<ObjectId> = entered
            .filter_map(|frame| match (frame.parent, frame.code) {
                (Env::Host(_), Code::User { closure, .. }) => Some(closure),
                _ => None,
            })
            .collect();
        let mut others: Vec<Rare> = Vec::new();
        let mut read = FxHashSet::default();
        let mut next = 0..MOST_FUNCTIONS;
        while let Some(&closure) = next.next().and_then(|at| closures.get(at)) {
            if closure != self.job && !self.is_users(closure) {
                continue;
            }
            let handle = self.ask(closure).handle;
            let mut text = Text::default();
            let code = self.questions.borrow_mut().host.code(handle);
            text.read_function(self, &code);
            for (name, node) in text.calls.into_iter().filter(|(name, _)| !text.locals.contains(name)) {
                let callee = self.object(Query::Variable { closure, name, callable: true });
                match self.ask(callee).description {
                    Description::Closure { fingerprint, .. } if read.insert(fingerprint) => closures.push(callee),
                    Description::Known { name } if !self.has_function(&name) && !self.may_compile(&name) => {
                        (self.position.user, self.caller) = (Some((closure, node)), None);
                        if let Err(Stop::Rare(rare) | Stop::Refused(rare)) = self.unknown_function(&name)
                            && [first].into_iter().chain(&others).all(|known| known.reason != rare.reason)
                        {
                            others.extend(Rc::into_inner(rare));
                        }
                    }
                    _ => {}
                }
            }
        }
        others
    }

    fn may_compile(&self, function: &Name) -> bool {
        self.holds(".may_compile", [self.object(Query::Global(function.clone()))])
    }

    pub fn has_function(&self, name: &Name) -> bool {
        self.builtins.find(name).is_some() || self.library(name).is_some() || self.is(name, Trait::Pure)
    }
}
