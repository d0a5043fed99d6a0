//! Environments as values: the item's own frames, and those of the host.

use super::context::Profiler;
use crate::host::Query;
use crate::scope::{Frame, Invoked};
use crate::sites::Eval;
use crate::syntax::Name;
use crate::value::{Env, Id, Value};
use rustc_hash::FxHashSet;

impl Profiler<'_> {
    /// An empty scope for the code of `author`.
    pub fn new_scope(&mut self, author: Id, parent: Env) -> Id {
        let scope = self.state.frame(author).scope(author, parent);
        self.state.new_frame(scope)
    }

    /// A frame for the code of `author`, with the variables of `home`.
    pub fn frame_among(&mut self, home: Id, author: Id) -> Id {
        let scope = self.state.frame(author).scope(author, self.state.frame(home).parent);
        let invoked = Invoked::Among(self.state.home(home));
        self.state.new_frame(Frame { invoked, ..scope })
    }

    pub fn env_as_value(&mut self, env: Env) -> Eval<Value> {
        match env {
            Env::Frame(frame) => Ok(Value::Environment(self.state.home(frame))),
            Env::Host(closure) => self.import(self.call_on(".environment_of", [closure, self.job])),
            Env::Library => self.named_environment("namespace:base"),
        }
    }

    /// One of R's own. What it holds may change from call to call.
    pub fn named_environment(&mut self, name: &str) -> Eval<Value> {
        let name = self.string_object(name);
        self.import(self.call_on(".named_environment", [name, self.job]))
    }

    pub fn as_env(&mut self, value: &Value) -> Eval<Env> {
        match value {
            &Value::Environment(frame) => Ok(Env::Frame(frame)),
            Value::Object(it) if value.is_shared("environment") => Ok(Env::Host(self.call_on(".closure_in", [it.id]))),
            other => self.unsupported(format!("this needs an environment, and got {}", self.describe(other))),
        }
    }

    /// The frame that made a formula, or the one that set-up made it from.
    pub fn home_of_formula(&self, formula: &Value) -> Option<Id> {
        let mut sources = Vec::from_iter(self.origin_of(formula).filter(|_| !self.notes.formulas.is_empty()));
        let mut seen = FxHashSet::default();
        while let Some(source) = sources.pop() {
            if let Some(&home) = self.notes.formulas.get(&source) {
                return Some(home);
            }
            sources.extend(self.query_of(source).objects().into_iter().filter(|&it| seen.insert(it)));
        }
        None
    }

    /// Whether it is a formula of the item's, or set-up has left in it the stand-in for the frame of one.
    pub fn rests_on_own_frame(&self, value: &Value) -> bool {
        let made_from_one = self.home_of_formula(value).and(self.origin_of(value));
        self.is_own_formula(value) || made_from_one.is_some_and(|it| self.holds(".holds_environment", [it]))
    }

    pub fn is_own_formula(&self, value: &Value) -> bool {
        value.is_shared("language") && !value.is_code() && self.home_of_formula(value).is_some()
    }

    /// Calls `then` with where the variable is, or with `None` for the items that have no such variable.
    pub fn find_variable(
        &mut self,
        name: &Name,
        env: Env,
        search: Search,
        then: &mut dyn FnMut(&mut Self, Option<Env>) -> Eval<Value>,
    ) -> Eval<Value> {
        let frame = match env {
            Env::Frame(frame) => frame,
            Env::Host(closure) => {
                let variable = self.object(Query::Variable { closure, name: name.clone(), callable: search.callable });
                let is_own = |cx: &Self| {
                    let name = cx.string_object(name);
                    cx.holds(".has_own_variable", [closure, name])
                };
                let is_found = (search.inherits || is_own(self)) && self.exists(variable);
                return then(self, is_found.then_some(env));
            }
            Env::Library => return self.unsupported("a device does not have the frames of R's own functions"),
        };
        let (slot, parent) = (self.state.variable(frame, name), self.state.frame(frame).parent);
        let held = self.read(slot.clone());
        self.each(&held, &mut |cx, held| match held {
            Value::Poison => cx.track(&slot),
            Value::Unbound if search.inherits => cx.find_variable(name, parent, search, then),
            Value::Unbound => then(cx, None),
            _ if !search.callable || cx.force(held)?.is_function() => then(cx, Some(env)),
            _ if search.inherits => cx.find_variable(name, parent, search, then),
            _ => then(cx, None),
        })
    }
}

#[derive(Clone, Copy)]
pub struct Search {
    pub inherits: bool,
    /// It passes over all but functions.
    pub callable: bool,
}
