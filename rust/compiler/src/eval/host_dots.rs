//! The arguments in a `...` that R holds, such as a twin's. They pass as `..1` and so on, so that R evaluates each once.
//! What needs their code asks for it here.

use super::context::Profiler;
use crate::parameter::ObjectId;
use crate::sites::Eval;
use crate::syntax::{Expr, Literal, Name, dot_place};
use crate::value::{Arg, Closure, Env, Id, Value};

pub struct HostDot {
    /// The frame that passes it on, whose `closure` finds the `...` in its environment.
    frame: Id,
    closure: ObjectId,
    place: ObjectId,
}

impl Profiler<'_> {
    pub fn as_host_dot(&self, argument: &Value) -> Option<HostDot> {
        let Value::Promise(promise) = argument else { return None };
        let Expr::Symbol(name) = &promise.expr else { return None };
        let (place, frame, own) = (dot_place(name)?, promise.frame, self.state.frame(promise.frame));
        let Env::Host(closure) = own.parent else { return None };
        let has_own_dots = matches!(self.state.get(&self.state.variable(frame, &"...".into())), Value::Dots(_));
        let is_written_so = own.function.body.names().contains(name);
        (!has_own_dots && !is_written_so).then(|| HostDot { frame, closure, place: self.integer_object(place as i32) })
    }

    /// The variable that an argument was written as.
    pub fn label_of(&self, arg: &Arg) -> Option<Name> {
        let Some(dot) = self.as_host_dot(&arg.value) else { return arg.symbol() };
        match self.pin(self.call_on(".dot_label", [dot.closure, dot.place])) {
            Literal::Character(labels) => labels.into_iter().next()?,
            _ => None,
        }
    }

    /// Whether an argument goes back to one that R's `missing()` is true of.
    pub fn is_missing_host_dot(&self, argument: &Value) -> bool {
        match (self.as_host_dot(argument), argument) {
            (Some(dot), _) => self.holds(".dot_is_missing", [dot.closure, dot.place]),
            (None, Value::Promise(it)) if matches!(it.expr, Expr::Symbol(_)) && !it.is_default => {
                let passed = it.expr.as_name().map(|name| self.state.get(&self.state.variable(it.frame, &name)));
                passed.is_some_and(|passed| self.is_missing_host_dot(&passed))
            }
            _ => false,
        }
    }

    /// A function whose body is the argument's code, and whose scope is that of the call which passes it on.
    pub fn getter_of(&mut self, dot: HostDot) -> Eval<Closure> {
        let is_job = dot.closure == self.job;
        let getter = self.call_on(if is_job { ".dot_getter_of_job" } else { ".dot_getter" }, [dot.closure, dot.place]);
        match self.exists(getter).then(|| self.import(getter)).transpose()? {
            Some(Value::Closure(it)) => {
                Ok(Closure { env: if is_job { it.env } else { Env::Frame(dot.frame) }, ..(*it).clone() })
            }
            _ => self.unsupported_with_hint(
                "code that is passed through `...` names a variable of the function that loops",
                "write it within FUN, as in `function(d) subset(d, x > i)`",
            ),
        }
    }
}
