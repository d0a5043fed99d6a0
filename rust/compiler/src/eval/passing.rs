//! How the arguments of one of R's own functions are forced, named and matched.

use super::context::Profiler;
use super::matching::Args;
use crate::entry::{ClassTrait, Signature, Trait};
use crate::sites::Eval;
use crate::syntax::{Argument, Call, Expr, Name};
use crate::value::{Arg, Id, Value};

impl Profiler<'_> {
    pub(super) fn force_all(&mut self, args: Vec<Arg>) -> Eval<Vec<Arg>> {
        args.into_iter().map(|arg| Ok(Arg { value: self.force_argument(&arg.value)?, ..arg })).collect()
    }

    /// An argument that its caller was not given is passed on as missing, as in `x[i, ]` within `function(x, i)`.
    pub(super) fn force_argument(&mut self, value: &Value) -> Eval<Value> {
        if self.frame_lacking_argument(value).is_some() { Ok(Value::Missing) } else { self.force(value) }
    }

    /// Most builtins fail on an argument that the user's function was not given. The library's stands for a default.
    pub(super) fn force_for_builtin(&mut self, name: &Name, mut args: Vec<Arg>) -> Eval<Vec<Arg>> {
        let takes_gaps = name.starts_with('.') || self.is(name, Trait::TakesGaps);
        let mut has_users_gap = false;
        for Arg { value, .. } in &mut args {
            let lacking = self.frame_lacking_argument(value);
            let is_users = lacking.is_some_and(|it| !self.is_in_library_code(it));
            // R sees a gap only where the variable is written in the call, and not where it comes through `...`.
            if is_users && takes_gaps && !self.is_in_library() && !self.is_written_in_call(value) {
                return self.leave_to_r("an argument is missing");
            }
            has_users_gap |= is_users;
            *value = if lacking.is_some() && (takes_gaps || !is_users) { Value::Missing } else { self.force(value)? };
        }
        // A method is given the variable, and most fail on it.
        let has_method = |it: &Value| !self.classes(it).is_empty() && !self.has_first_class(it, "data.frame");
        if has_users_gap && name.starts_with('[') && has_method(&args[0].value) {
            return self.leave_to_r("an argument is missing");
        }
        Ok(args)
    }

    fn is_written_in_call(&self, value: &Value) -> bool {
        matches!(value, Value::Promise(promise) if self.caller == Some(promise.frame))
    }

    /// For a builtin whose arguments R does not simply take from left to right.
    pub(super) fn force_out_of_turn(&mut self, name: &Name, args: &[Arg]) -> Eval<()> {
        let builtin = self.builtins.find(name).expect("it is one");
        let matched = self.match_builtin(builtin, args.to_vec())?;
        if builtin.is(Trait::ForcesFirstLate) {
            return self.force_argument(&matched[builtin.formals[1]]).map(drop);
        }
        let last = builtin.formals[builtin.formals.len() - 1];
        let attempt = self.arm(|cx| cx.force_argument(&matched[last]));
        if attempt.is_harmless() {
            return self.accept(attempt).map(drop);
        }
        self.unsupported(format!("`{last}` has a side effect, and R may not evaluate it"))
    }

    fn frame_lacking_argument(&self, value: &Value) -> Option<Id> {
        let Value::Promise(promise) = value else { return None };
        let Expr::Symbol(name) = &promise.expr else { return None };
        self.frame_lacking(name, promise.frame)
    }

    pub(super) fn match_builtin(&self, builtin: &'static Signature, mut args: Vec<Arg>) -> Eval<Args> {
        let mut lacks_one = false;
        if builtin.is(Trait::IgnoresNames) {
            let options = || builtin.formals.iter().skip_while(|&&formal| formal != "...");
            for Arg { name, .. } in &mut args {
                name.take_if(|name| !options().any(|&option| option == &**name));
            }
            lacks_one = !builtin.is(Trait::TakesGaps) && args.iter().any(|arg| arg.value.is_missing());
        }
        let matched = self.match_arguments(builtin.formals, args).or_else(|reason| self.unsupported(reason))?;
        lacks_one |= matched.values.iter().enumerate().any(|(place, it)| it.is_missing() && builtin.needs(place));
        if lacks_one && !self.is_in_library() {
            return self.leave_to_r("an argument is missing");
        }
        Ok(Args::new(builtin, matched))
    }

    /// Holds a call to the form that a builtin which sees the call takes for granted.
    pub(super) fn require_usual_form(&self, builtin: &Signature, call: &Call) -> Eval<()> {
        let is_misplaced = |(formal, argument): (&&str, &Argument)| {
            argument.name.as_deref().is_some_and(|name| !formal.starts_with(name))
        };
        if !builtin.arity.contains(&call.arguments.len()) {
            self.leave_to_r(format!("`{}` is given too many or too few arguments", builtin.name))
        } else if std::iter::zip(builtin.formals, &call.arguments).any(is_misplaced) {
            self.unsupported(format!("`{}()` takes its arguments only in their usual order", builtin.name))
        } else {
            Ok(())
        }
    }

    /// `$` and `$<-` take the name of a field as it is written, under whatever name they are called.
    pub(super) fn name_field(&self, call: &Call, frame: Id, args: &mut [Arg]) -> Eval<()> {
        match (call.arguments.get(1).map(|it| &it.value), args.get_mut(1)) {
            (Some(Expr::Symbol(name)), Some(field)) if &**name != "..." => {
                if matches!(field.value, Value::Promise(_)) && !self.is_hole(name, frame) {
                    field.value = self.strings([name.clone()]);
                }
                Ok(())
            }
            (Some(Expr::Literal(_) | Expr::Embedded(_)), Some(_)) => Ok(()),
            _ => self.refuse_unwritten_field(),
        }
    }

    pub fn refuse_unwritten_field<T>(&self) -> Eval<T> {
        self.unsupported_with_hint("`$` takes the name of a field as it is written, and not as a value", "use `[[`")
    }

    /// Forces the first argument of a library function, to see its class, and the others if they all turn out to be
    /// shared. R's order of evaluation is the library's to keep, so nothing with an effect is forced out of turn.
    pub(super) fn force_harmlessly(&mut self, name: &Name, args: &mut [Arg]) -> Eval<()> {
        let Some(first) = args.first().filter(|_| !name.starts_with('.')).map(|arg| arg.value.clone()) else {
            return Ok(());
        };
        if self.is(name, Trait::ForcesFirstLate) {
            let attempt = self.arm(|cx| cx.force(&first));
            if !attempt.is_harmless() {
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
            if attempt.is_harmless() && !matches!(attempt.outcome, Ok(Value::Never)) {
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
        let needs_name = |form: &Value| {
            let classes = self.classes(form);
            let is_found_by_position = last.name.is_none()
                && classes.first().is_some_and(|class| {
                    self.class_is(class, ClassTrait::FindsValueByPosition)
                        || (&**class == "data.frame" && indices.len() == 2)
                });
            !is_found_by_position && classes.iter().any(|it| self.serves_in_set_up(it))
        };
        if !self.is_in_library() && x.alternatives().iter().any(needs_name) {
            return self.unsupported(format!("`{name}` needs its last argument named `value` here"));
        }
        last.name = Some("value".into());
        Ok(())
    }

    /// Moves the argument that a function of the library dispatches on to the front, which changes no match. If it
    /// has moved, this gives the arguments as they were.
    pub(super) fn put_object_first(&self, name: &str, args: &mut [Arg]) -> Option<Vec<Arg>> {
        let first = self.library(name)?.formals.first().map(|it| it.name.clone()).filter(|it| &**it != "...")?;
        let named = args.iter().position(|arg| arg.name.as_ref() == Some(&first));
        let may_be_partial = args.iter().flat_map(|arg| &arg.name).any(|name| first.starts_with(&**name));
        let at = named.or(args.iter().position(|arg| arg.name.is_none() && !may_be_partial)).filter(|&at| at > 0)?;
        let as_written = args.to_vec();
        args[..=at].rotate_right(1);
        Some(as_written)
    }
}
