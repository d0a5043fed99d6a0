//! Calls that a device cannot make, but that are the same for all items. R evaluates such code once, as set-up, if it
//! has no effects.

use super::context::Profiler;
use crate::host::Description;
use crate::parameter::ObjectId;
use crate::scope::Slot;
use crate::sites::{Eval, Stop};
use crate::syntax::{Call, Expr, Name, dot_place};
use crate::value::{Code, Env, Id, Value};
use std::rc::Rc;

/// Each refusal that teaches of such calls costs a profile.
const MOST_CALLS: usize = 120;
const MOST_STEPS_LOST: usize = 60_000;

impl Profiler<'_> {
    /// The call's value by `compile`, unless an earlier profile was refused within it.
    pub(super) fn or_once(
        &mut self,
        call: &Rc<Call>,
        frame: Id,
        compile: impl FnOnce(&mut Self) -> Eval<Value>,
    ) -> Eval<Value> {
        let (key, known) = (self.position.key, self.lessons.once.len());
        if self.is_in_library_code(frame) {
            return compile(self);
        } else if self.lessons.once.contains(&key) {
            let attempt = self.arm(|cx| cx.evaluate_once(&Expr::Call(call.clone()), frame));
            let has_value = attempt.is_pure() && !matches!(attempt.outcome, Ok(Value::Never));
            let has_ended = matches!(attempt.outcome, Err(Stop::Restart | Stop::TooBig | Stop::Unroll(_)));
            return if has_value || has_ended { self.accept(attempt) } else { compile(self) };
        }
        let outcome = compile(self);
        let is_refused = match &outcome {
            Err(stop) if stop.is_refusal() => known < MOST_CALLS && self.budget.steps < MOST_STEPS_LOST,
            // A call around one that R may evaluate is tried first.
            Err(Stop::Restart) => self.lessons.once.len() > known,
            _ => false,
        };
        let has_effect = || matches!(&call.callee, Expr::Symbol(name) if self.acts_on_session(name));
        if is_refused && !has_effect() && self.may_be_shared(&Expr::Call(call.clone()), frame) {
            self.lessons.once.insert(key);
            return Err(Stop::Restart);
        }
        outcome
    }

    /// The item's own variables that some code names, each with its frame.
    fn own_variables(&self, code: &Expr, frame: Id) -> Vec<(Name, Id)> {
        let home = |name: Name| Some((name.clone(), self.frame_with(&name, Env::Frame(frame), false)?));
        code.names().into_iter().filter_map(home).collect()
    }

    fn may_be_shared(&self, code: &Expr, frame: Id) -> bool {
        let may_be = |(name, home): (Name, Id)| match self.peek_now(self.state.get(&self.state.variable(home, &name))) {
            Value::Promise(_) | Value::Missing => true,
            Value::Dots(dots) => dots.is_empty(),
            value => self.object_for(&value).is_some(),
        };
        self.position.user.is_some_and(|(closure, _)| closure != self.job)
            && code.assigned_names().is_empty()
            && self.own_variables(code, frame).into_iter().all(may_be)
    }

    fn object_for(&self, value: &Value) -> Option<ObjectId> {
        match value {
            Value::Closure(it) if matches!((it.env, it.code), (Env::Host(a), Code::User { closure, .. }) if a == closure) => {
                self.function_object(value).ok()
            }
            Value::Known(name) if !name.starts_with('.') => self.function_object(value).ok(),
            _ => self.origin_of(value).filter(|_| self.stand_in(value).is_none() && !self.is_own_formula(value)),
        }
    }

    /// `Never` if R cannot.
    fn evaluate_once(&mut self, code: &Expr, frame: Id) -> Eval<Value> {
        let Env::Host(home) = self.outermost(Env::Frame(frame)) else { return Ok(Value::Never) };
        let has_usual_options = self.state.get(&Slot::Options) == Value::Dots([].into());
        if !has_usual_options
            || !self.may_be_shared(code, frame)
            || code.names().iter().any(|it| dot_place(it).is_some())
        {
            return Ok(Value::Never);
        }
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for (name, home) in self.own_variables(code, frame) {
            let value = match self.state.get(&self.state.variable(home, &name)) {
                Value::Dots(_) | Value::Missing => self.symbol_object(&"".into()),
                _ => match self.lookup(&name, Env::Frame(home), false).map(|it| self.object_for(&it))? {
                    Some(object) => object,
                    None => return Ok(Value::Never),
                },
            };
            names.push(Some(name));
            values.push(value);
        }
        let head = [self.code_object(code, self.state.frame(frame).code)?, home, self.tags_object(&names)];
        let once = self.call_on(".evaluated_once", head.into_iter().chain(values));
        if matches!(self.ask(once).description, Description::Failed | Description::Active) {
            return Ok(Value::Never);
        }
        self.import(once)
    }
}
