//! How the arguments of one of R's own functions are forced and named before it is dispatched.

use super::context::Profiler;
use crate::entry::{ClassTrait, Trait};
use crate::sites::{Eval, Stop};
use crate::syntax::{Expr, Name};
use crate::value::{Arg, Value};

impl Profiler<'_> {
    pub(super) fn force_all(&mut self, args: Vec<Arg>) -> Eval<Vec<Arg>> {
        args.into_iter().map(|arg| Ok(Arg { value: self.force_argument(&arg.value)?, ..arg })).collect()
    }

    /// An argument that its caller was not given is passed on as missing, as in `x[i, ]` within `function(x, i)`.
    pub(super) fn force_argument(&mut self, value: &Value) -> Eval<Value> {
        match value {
            Value::Promise(it) if matches!(&it.expr, Expr::Symbol(name) if self.is_missing_argument(name, it.frame)) => {
                Ok(Value::Missing)
            }
            value => self.force(value),
        }
    }

    /// Forces the first argument of a library function, to see its class, and the others if they all turn out to be
    /// shared. R's order of evaluation is the library's to keep, so nothing with an effect is forced out of turn.
    pub(super) fn force_harmlessly(&mut self, name: &Name, args: &mut [Arg]) -> Eval<()> {
        let Some(first) = args.first().filter(|_| !name.starts_with('.')).map(|arg| arg.value.clone()) else {
            return Ok(());
        };
        if self.is(name, Trait::ForcesFirstLate) {
            let attempt = self.arm(|cx| cx.force(&first));
            if !attempt.is_pure() && !attempt.outcome.as_ref().is_err_and(Stop::ends_profile) {
                return Ok(());
            }
            self.accept(attempt)?;
        }
        let first = self.force_argument(&first)?;
        if self.is(name, Trait::Pure) && self.shared_origin(&first).is_some() {
            let attempt = self.arm(|cx| {
                let is_shared = |cx: &mut Self, arg: &Arg| {
                    cx.force_argument(&arg.value).map(|it| it.is_missing() || cx.shared_origin(&it).is_some())
                };
                let all_are = args.iter().try_fold(true, |so_far, arg| Ok(so_far && is_shared(cx, arg)?))?;
                Ok(if all_are { Value::Null } else { Value::Never })
            });
            if attempt.outcome.as_ref().is_err_and(Stop::ends_profile)
                || (attempt.is_pure() && matches!(attempt.outcome, Ok(Value::Null)))
            {
                self.accept(attempt)?;
            }
        }
        Ok(())
    }

    /// An argument's value, if it has been forced.
    pub(super) fn forced(&self, arg: &Arg) -> Value {
        self.peek_now(arg.value.clone())
    }

    /// The last argument of `[<-` is the value whatever it is called, but a method matches it as any function does.
    pub(super) fn name_assigned_value(&mut self, name: &Name, args: &mut [Arg]) -> Eval<()> {
        let [x, indices @ .., last] = args else { return Ok(()) };
        if last.name.as_deref() == Some("value") {
            return Ok(());
        }
        let x = self.force(&x.value)?;
        let classes = self.classes(&x);
        let is_found_by_position = last.name.is_none()
            && classes.first().is_some_and(|class| {
                self.class_is(class, ClassTrait::FindsValueByPosition)
                    || (&**class == "data.frame" && indices.len() == 2)
            });
        if !is_found_by_position && !self.is_in_library() && classes.iter().any(|it| self.serves_in_set_up(it)) {
            return self.unsupported(format!("`{name}` needs its last argument named `value` here"));
        }
        last.name = Some("value".into());
        Ok(())
    }

    /// Moves the argument that a function of the library dispatches on to the front, which changes no match.
    pub(super) fn put_object_first(&self, name: &str, args: &mut [Arg]) {
        let first = self.library(name).and_then(|function| Some(function.formals.first()?.name.clone()));
        let Some(first) = first.filter(|first| &**first != "...") else { return };
        let named = args.iter().position(|arg| arg.name.as_ref() == Some(&first));
        let may_be_partial = args.iter().flat_map(|arg| &arg.name).any(|name| first.starts_with(&**name));
        if let Some(at) = named.or(args.iter().position(|arg| arg.name.is_none() && !may_be_partial)) {
            args[..=at].rotate_right(1);
        }
    }
}
