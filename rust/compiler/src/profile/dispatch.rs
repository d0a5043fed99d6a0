//! What a call of one of R's own functions becomes: set-up in R, a method, a builtin, or a function of the library.

use super::calls::match_arguments;
use super::state::Env;
use super::value::*;
use super::{Eval, Profiler, Stop};
use crate::builtins::{self, Args, Builtin, Lowering, Takes, traits};
use crate::host::{Description, Query};
use crate::rules::ObjectId;
use crate::syntax::{Expr, Literal, Name};
use std::rc::Rc;

impl Profiler<'_> {
    pub(super) fn call_known(&mut self, name: &Name, mut args: Vec<Arg>) -> Eval<Value> {
        let builtin = builtins::find(name);
        match builtin.map(|builtin| builtin.lowering) {
            Some(Lowering::Syntax(_)) => return self.unsupported(format!("`{name}` is passed as a function")),
            Some(Lowering::Lazy(lower)) => {
                let args = self.match_builtin(builtin.expect("it has a lowering"), args)?;
                return lower(self, &args);
            }
            Some(Lowering::Strict(_)) => args = self.force_all(args)?,
            None if self.library(name).is_none() && !self.is_set_up_function(name) => {
                return self.unknown_function(name);
            }
            None if self.library(name).is_none() || (self.has_cells && traits::is_elementwise(name)) => {
                args = self.force_all(args)?
            }
            None => self.force_harmlessly(name, &mut args)?,
        }
        self.call_forced(name, builtin, args)
    }

    pub(super) fn unknown_function(&self, name: &str) -> Eval<Value> {
        if traits::writes_outside(name) {
            return self.refuse(format!("`{name}()` changes something outside FUN"), super::writes::HINT);
        }
        self.unsupported(format!("`{name}()` does not run on a device"))
    }

    fn is_set_up_function(&self, name: &Name) -> bool {
        let is_defined = || self.ask(self.object(Query::Global(name.clone()))).description != Description::Failed;
        builtins::is_pure(name) || (name.starts_with('.') && self.is_in_library() && is_defined())
    }

    fn is_in_library(&self) -> bool {
        self.caller.is_none_or(|caller| self.state.frame(caller).code == Code::Library)
    }

    fn force_all(&mut self, args: Vec<Arg>) -> Eval<Vec<Arg>> {
        args.into_iter().map(|arg| Ok(Arg { value: self.force_argument(&arg.value)?, ..arg })).collect()
    }

    /// An argument that its caller was not given is passed on as missing, as in `x[i, ]` within `function(x, i)`.
    fn force_argument(&mut self, value: &Value) -> Eval<Value> {
        match value {
            Value::Promise(it) if matches!(&it.expr, Expr::Symbol(name) if self.is_missing_argument(name, it.frame, false)) => {
                Ok(Value::Missing)
            }
            value => self.force(value),
        }
    }

    /// Forces the first argument of a library function, to see its class, and the others if they all turn out to be
    /// shared. R's order of evaluation is the library's to keep, so nothing with an effect is forced out of turn.
    fn force_harmlessly(&mut self, name: &Name, args: &mut [Arg]) -> Eval<()> {
        let Some(first) = args.first().filter(|_| !name.starts_with('.')).map(|arg| arg.value.clone()) else {
            return Ok(());
        };
        if traits::forces_first_argument_late(name) {
            let attempt = self.arm(|cx| cx.force(&first));
            if !attempt.is_pure() && !attempt.outcome.as_ref().is_err_and(Stop::ends_profile) {
                return Ok(());
            }
            self.accept(attempt)?;
        }
        let first = self.force_argument(&first)?;
        if builtins::is_pure(name) && self.origin_of(&first).is_some() {
            let attempt = self.arm(|cx| {
                let is_shared = |cx: &mut Self, arg: &Arg| {
                    cx.force_argument(&arg.value).map(|it| it.is_missing() || cx.origin_of(&it).is_some())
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
    fn forced(&self, arg: &Arg) -> Value {
        self.peek(arg.value.clone(), &|slot| self.state.get(slot))
    }

    fn call_forced(&mut self, name: &Name, builtin: Option<&'static Builtin>, mut args: Vec<Arg>) -> Eval<Value> {
        let values: Vec<_> = args.iter().map(|arg| self.forced(arg)).collect();
        let takes = builtin.map_or(Takes::Plain, |builtin| builtin.takes);
        let inspected = match takes {
            _ if builtin.is_none() && name.starts_with('.') => 0,
            Takes::Anything => 0,
            Takes::AnyLast => values.len().saturating_sub(1),
            _ if builtin.is_none() => values.len().min(1),
            _ => values.len(),
        };
        if values.iter().any(|value| matches!(value, Value::Cell(_))) && takes != Takes::Anything {
            return self.call_on_cells(name, args);
        }
        // The library splits a choice itself, unless its alternatives have classes.
        let must_split = |value: &Value| matches!(value, Value::Choice(it) if builtin.is_some() || it.alternatives.iter().any(|it| !self.classes(it).is_empty()));
        if let Some(at) = values[..inspected].iter().position(must_split) {
            return self.each(&values[at], &mut |cx, alternative| {
                args[at].value = alternative.clone();
                cx.call_forced(name, builtin, args.clone())
            });
        }

        let recipe = self.recipe(name, &args, &values);
        let has_class = values[..inspected].iter().any(|value| !self.classes(value).is_empty());
        let is_native = builtin.is_some() || self.library(name).is_some();
        let is_short = |value: &Value| !matches!(value, Value::Vector(it) if self.ir.as_small(it.len).is_none());
        let prefers_device = traits::is_structural(name) && !(has_class && takes != Takes::AnyClass)
            || (values.iter().all(is_short)
                && !has_class
                && (builtin.is_some() || traits::builds_from_short_vectors(name)));
        match recipe {
            Some(recipe) if !is_native || !prefers_device => self.import(recipe),
            Some(recipe) => {
                let attempt = self.arm(|cx| cx.call_native(name, builtin, args, &values[..inspected]));
                match &attempt.outcome {
                    Err(Stop::Rare(rare)) if rare.is_refusal() => self.import(recipe),
                    _ => Ok(self.accept(attempt)?.with_origin(Some(recipe))),
                }
            }
            None if is_native => self.call_native(name, builtin, args, &values[..inspected]),
            None => {
                values.iter().try_for_each(|value| {
                    if let Value::Vector(it) = value { self.prefer_constant(it.data) } else { Ok(()) }
                })?;
                self.unsupported(format!("`{name}()` runs only on values that are the same for all items"))
            }
        }
    }

    /// The call as set-up, if the function is pure and all its arguments are shared.
    fn recipe(&self, name: &Name, args: &[Arg], values: &[Value]) -> Option<ObjectId> {
        let is_native_primitive =
            name.starts_with('.') && (builtins::find(name).is_some() || self.library(name).is_some());
        if is_native_primitive || !(builtins::is_pure(name) || name.starts_with('.')) {
            return None;
        }
        let argument = |(arg, value): (&Arg, &Value)| {
            let origin = match value {
                // R cannot be handed an empty index, and TRUE selects as much.
                Value::Missing if &**name == "[" => self.object(Query::Literal(Literal::Logical(vec![1]))),
                _ if !name.starts_with('.')
                    && !self.classes(value).iter().all(|class| traits::has_pure_methods(class)) =>
                {
                    return None;
                }
                value => self.origin_of(value)?,
            };
            let symbol = arg.symbol().filter(|_| traits::reads_symbols(name));
            let is_deparsed = &**name == "data.frame" && arg.name.is_none() && symbol.is_none();
            (!is_deparsed).then(|| (arg.name.clone().or(symbol), origin))
        };
        Some(self.call_object(name, args.iter().zip(values).map(argument).collect::<Option<_>>()?))
    }

    pub fn classes(&self, value: &Value) -> Vec<Name> {
        match value {
            Value::Object(object) => object.outline.class.clone(),
            Value::Opaque(classes) => classes.to_vec(),
            value => match value.attributes().map(|it| it.get("class")) {
                Some(class @ Value::Vector(_)) => {
                    self.static_strings(&class).unwrap_or_default().into_iter().flatten().collect()
                }
                _ => vec![],
            },
        }
    }

    /// `inspected` are the arguments whose classes matter.
    fn call_native(
        &mut self,
        name: &Name,
        builtin: Option<&'static Builtin>,
        args: Vec<Arg>,
        inspected: &[Value],
    ) -> Eval<Value> {
        let group = builtin.and_then(|builtin| builtin.group);
        let dispatched = match (group, builtin.map(|builtin| builtin.takes)) {
            (_, Some(Takes::AnyClass)) => 0,
            (Some("Ops"), _) => 2,
            _ => 1,
        };
        for value in inspected.iter().take(dispatched) {
            let classes = self.classes(value);
            let generics = || [Some(&**name), group].into_iter().flatten();
            let mut methods =
                classes.iter().flat_map(|class| generics().map(move |generic| format!("{generic}.{class}")));
            if let Some(function) = methods.find_map(|method| self.library(&method)) {
                self.refuse_other_methods(name, group, &classes, true)?;
                return self.call_closure(
                    &Closure { function, env: Env::Library, code: Code::Library },
                    args,
                    Some(name),
                );
            } else if !classes.is_empty() && (builtin.is_some() || !traits::takes_any_class(name)) {
                if builtin.is_none() && !classes.iter().all(|class| traits::has_pure_methods(class)) {
                    return self.unsupported(format!(
                        "`{name}()` does not take an object of class \"{}\" on a device",
                        classes[0]
                    ));
                }
                self.refuse_other_methods(name, group, &classes, false)?;
            }
        }
        match builtin.map(|builtin| (builtin, builtin.lowering)) {
            Some((builtin, Lowering::Strict(lower))) => {
                let args = self.match_builtin(builtin, args)?;
                let value = lower(self, &args)?;
                self.settle().map(|()| value)
            }
            _ => {
                let function = self.library(name).expect("it is native");
                self.call_closure(&Closure { function, env: Env::Library, code: Code::Library }, args, None)
            }
        }
    }

    /// Refuses a call that R would dispatch to a method which the library does not stand in for.
    fn refuse_other_methods(&mut self, name: &Name, group: Option<&str>, classes: &[Name], has_own: bool) -> Eval<()> {
        let is_covered = |class: &Name| has_own && traits::has_pure_methods(class);
        for class in classes.iter().filter(|class| !is_covered(class)) {
            for generic in [Some(&**name), group].into_iter().flatten() {
                let method: Name = format!("{generic}.{class}").into();
                let registered = self.call_host(".is_registered_method", &[self.strings([method.clone()])])?;
                let mut is_found = self.static_contents(&registered)? != Literal::Logical(vec![0]);
                if let Some((closure, _)) = self.position.user {
                    let variable = self.object(Query::Variable { closure, name: method.clone(), callable: true });
                    is_found |= self.ask(variable).description != Description::Failed;
                }
                if is_found {
                    return self
                        .unsupported(format!("R would call the method `{method}`, which a device does not have"));
                }
            }
        }
        Ok(())
    }

    pub fn match_builtin(&mut self, builtin: &'static Builtin, args: Vec<Arg>) -> Eval<Args> {
        match match_arguments(builtin.formals, args) {
            Ok(matched) => Ok(Args::new(builtin, matched)),
            Err(reason) => self.unsupported(reason),
        }
    }

    /// An elementwise function of cells, and of scalars that are the same for all of them, gives a cell.
    fn call_on_cells(&mut self, name: &Name, args: Vec<Arg>) -> Eval<Value> {
        let refuse = |cx: &Self| {
            cx.refuse(
                format!("outer() passes whole vectors to FUN, and `{name}()` is not elementwise here"),
                builtins::VECTORIZE_HINT,
            )
        };
        if !traits::is_elementwise(name) {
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
        let stream = self.state.get(&super::state::Slot::Stream);
        let value = self.call_known(name, unwrapped)?;
        if self.state.get(&super::state::Slot::Stream) != stream && !matches!(&**name, "mapply" | "sapply" | "vapply") {
            return refuse(self);
        }
        Ok(Value::Cell(Rc::new(value)))
    }
}
