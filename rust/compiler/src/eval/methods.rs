//! S3 dispatch: which method R would call, and whether the library stands in for it or it compiles from its source.

use super::context::Profiler;
use crate::entry::{ClassTrait, Signature, Takes, Trait};
use crate::host::Query;
use crate::scope::Dispatch;
use crate::sites::Eval;
use crate::syntax::{Name, unqualified};
use crate::value::{Arg, Env, Value};

/// A function, and how it was found.
pub type Method = (Value, Dispatch);

/// The method of a class, for a generic or else for its group.
pub fn method_names(generic: &str, group: Option<&str>, class: &str) -> Vec<Name> {
    [Some(unqualified(generic)), group]
        .into_iter()
        .flatten()
        .map(|generic| format!("{generic}.{class}").into())
        .collect()
}

impl Profiler<'_> {
    /// The group of generics that one of R's functions is in.
    pub(super) fn group_of(&self, name: &str) -> Option<&'static str> {
        let groups = [(Trait::InMath, "Math"), (Trait::InSummary, "Summary"), (Trait::InComplex, "Complex")];
        let of_library = || Some(groups.into_iter().find(|it| self.is(name, it.0))?.1);
        self.builtins.find(name).map_or_else(of_library, |builtin| builtin.group)
    }

    /// Whether it dispatches from within R, and so only on a class that is set.
    pub(super) fn is_internal_generic(&self, name: &str) -> bool {
        self.group_of(name).is_some() || self.is(name, Trait::InternalGeneric)
    }

    /// The function that a name means in `env`, if there is one.
    fn visible_function(&mut self, name: &Name, env: Env) -> Eval<Option<Value>> {
        let is_found = self.frame_with(name, env, false).is_some()
            || matches!(self.outermost(env), Env::Host(closure) if {
                let variable = self.object(Query::Variable { closure, name: name.clone(), callable: true });
                self.exists(variable)
            });
        is_found.then(|| self.lookup(name, env, true)).transpose()
    }

    /// What a set-up function finds under a method's name. A question about constants alone would not be asked again.
    fn found_by(&mut self, finder: &str, method: &Name, home: Option<Env>) -> Eval<Option<Value>> {
        let name = self.string_object(method);
        let beside = if let Some(Env::Host(closure)) = home.map(|it| self.outermost(it)) { closure } else { self.job };
        let found = self.call_on(finder, [name, beside, self.job]);
        Ok(Some(self.import(found)?).filter(|found| *found != Value::Null))
    }

    /// The function that is registered as this method, for one of R's generics or for one that was defined in `home`.
    fn registered(&mut self, method: &Name, home: Option<Env>) -> Eval<Option<Value>> {
        let one = std::slice::from_ref(method);
        let may_be = home.is_some()
            || !self.foreign_methods(one).is_empty()
            || !self.ask_names(".own_methods", &[one]).is_empty();
        if may_be { self.found_by(".registered_method", method, home) } else { Ok(None) }
    }

    /// A method that the user has defined or registered.
    fn users_method(&mut self, method: &Name) -> Eval<Option<Value>> {
        let visible = self.visible_function(method, self.user_env())?;
        let is_of_r = visible.as_ref().is_none_or(|it| *it == Value::Known(method.clone()));
        if is_of_r && !self.foreign_methods(std::slice::from_ref(method)).is_empty() {
            return Ok(self.found_by(".registered_by_user", method, None)?.or(visible));
        }
        Ok(visible)
    }

    /// The name that one of R's functions hands to `UseMethod()`.
    pub fn generic_of(&self, function: &Name) -> Option<Name> {
        (!function.starts_with('.')).then(|| self.ask_names(".generic_of", &[std::slice::from_ref(function)]).pop())?
    }

    /// The first method for the classes that `search` has left.
    fn first_method(
        &mut self,
        search: &Dispatch,
        find: &mut impl FnMut(&mut Self, &Name, &Name) -> Eval<Option<Value>>,
    ) -> Eval<Option<Method>> {
        let names = |class: &Name| method_names(&search.method, search.group, class);
        // One question serves for all.
        self.foreign_methods(&search.later.iter().flat_map(|it| names(&it.0)).collect::<Vec<_>>());
        for (at, (class, is_certain)) in search.later.iter().enumerate() {
            for method in names(class) {
                match find(self, &method, class)? {
                    Some(Value::Closure(_)) if !is_certain => {
                        return self.unsupported(format!("a device cannot call the method `{method}` here"));
                    }
                    Some(function) => {
                        return Ok(Some((
                            function,
                            Dispatch { method, later: search.later[at + 1..].to_vec(), ..search.clone() },
                        )));
                    }
                    None => {}
                }
            }
        }
        Ok(None)
    }

    /// Any method that `UseMethod()` or `NextMethod()` would find.
    pub fn next_method(&mut self, search: &Dispatch) -> Eval<Option<Method>> {
        let search = Dispatch { method: search.generic.clone(), ..search.clone() };
        self.first_method(&search, &mut |cx, method, _| {
            let visible = cx.users_method(method)?.filter(|it| cx.library(method).is_none() || !cx.is_packaged(it));
            match visible {
                Some(function) => Ok(Some(function)),
                None if cx.library(method).is_some() => Ok(Some(Value::Known(method.clone()))),
                None => match search.home {
                    Some(home) => cx
                        .registered(method, Some(home))?
                        .map_or_else(|| cx.visible_function(method, home), |it| Ok(Some(it))),
                    None => cx.registered(method, None),
                },
            }
        })
    }

    fn is_packaged(&self, function: &Value) -> bool {
        matches!(function, Value::Closure(it) if matches!(it.env, Env::Host(closure) if self.is_of_package(closure)))
    }

    /// The operands' one method. R lets that of a time overrule that of a difference.
    fn common_method(&self, name: &Name, mut found: Vec<Option<Method>>) -> Eval<Option<Method>> {
        let is = |it: &Option<Method>, names: &[&str]| it.as_ref().is_some_and(|it| names.contains(&&*it.1.method));
        if found.iter().any(|it| is(it, &["+.POSIXt", "-.POSIXt", "Ops.Date"])) {
            found.iter_mut().filter(|it| is(it, &["Ops.difftime"])).for_each(|it| *it = None);
        }
        let sides = found.iter().map(Option::is_some).collect();
        let mut methods = found.into_iter().flatten();
        let Some((function, dispatch)) = methods.next() else { return Ok(None) };
        // R has no method for the values that a class of the library's stands for, such as `.complex`.
        let is_of_r = |it: &Value| !matches!(it, Value::Known(name) if name.contains(".."));
        let is_the_librarys = |it: &Value| matches!(it, Value::Known(name) if self.library(name).is_some());
        let agree = |other: &Value| {
            *other == function
                || (is_the_librarys(&function) && is_the_librarys(other) && !(is_of_r(&function) && is_of_r(other)))
        };
        if methods.any(|other| !agree(&other.0)) {
            return self.unsupported(format!("the operands of `{name}` have different methods"));
        }
        Ok(Some((function, Dispatch { sides, ..dispatch })))
    }

    /// The method of the user's that R would call for one of R's own generics.
    pub fn user_method(
        &mut self,
        name: &Name,
        builtin: Option<&Signature>,
        operands: &[Value],
    ) -> Eval<Option<Method>> {
        let group = self.group_of(name);
        let is_internal = self.is_internal_generic(name);
        let Some(generic) = (if is_internal { Some(name.clone()) } else { self.generic_of(name) }) else {
            return Ok(None);
        };
        let generic = builtin.and_then(|builtin| builtin.alias_of).map_or(generic, Name::from);
        let mut found = Vec::new();
        for operand in operands.iter().take(if group == Some("Ops") { 2 } else { 1 }) {
            let is_plain = is_internal && self.classes(operand).is_empty();
            let mut later = if is_plain { vec![] } else { self.dispatch_classes(operand) };
            later.truncate(later.len().saturating_sub(usize::from(is_internal)));
            let search = Dispatch::new(&generic, group, later, None);
            let has_own = self.first_method(&search, &mut |cx, method, _| {
                // A package may export the methods that its stand-ins speak for.
                let is_stood_in_for = cx.library(method).is_some() || unqualified(name) != &**name;
                let found = cx.users_method(method)?.filter(|it| *it != Value::Known(method.clone()));
                Ok(found.filter(|it| !(is_stood_in_for && cx.is_packaged(it))))
            })?;
            // An earlier class may have a method of R's.
            found.push(if has_own.is_some() { self.next_method(&search)? } else { None });
        }
        let is_users = |(function, dispatch): &Method| *function != Value::Known(dispatch.method.clone());
        if !found.iter().flatten().any(is_users) {
            return Ok(None);
        }
        for (method, operand) in found.iter_mut().zip(operands).filter(|it| it.0.is_none()) {
            *method = self.method_of_classes(name, builtin, operand)?;
        }
        match self.common_method(name, found)? {
            Some((function, _))
                if self.is_in_library() && self.standing_in.is_some() && !self.is_packaged(&function) =>
            {
                self.unsupported(format!("a device cannot tell which method of `{name}` R would call here"))
            }
            method => Ok(method),
        }
    }

    /// The method of the library, of R or of a package for a call on objects.
    pub(super) fn object_method(
        &mut self,
        name: &Name,
        builtin: Option<&Signature>,
        operands: &[Value],
    ) -> Eval<Option<Method>> {
        let dispatched = match builtin.map(|builtin| (builtin.group, builtin.takes)) {
            Some((_, Takes::AnyClass)) => usize::from(operands.first().is_some_and(|it| self.stand_in(it).is_some())),
            Some((Some("Ops"), _)) => 2,
            _ => 1,
        };
        let found = operands
            .iter()
            .take(dispatched)
            .map(|it| self.method_of_classes(name, builtin, it))
            .collect::<Eval<_>>()?;
        self.common_method(name, found)
    }

    fn method_of_classes(&mut self, name: &Name, builtin: Option<&Signature>, object: &Value) -> Eval<Option<Method>> {
        let (group, alias) = (self.group_of(name), builtin.and_then(|builtin| builtin.alias_of));
        let later: Vec<_> = self.classes(object).into_iter().map(|class| (class, true)).collect();
        if later.is_empty() {
            return Ok(None);
        }
        let is_internal = self.is_internal_generic(name);
        let home = (name.as_ref() != unqualified(name)).then(|| Env::Host(self.object(Query::Global(name.clone()))));
        let generic = if is_internal { Some(alias.map_or(name.clone(), Name::from)) } else { self.generic_of(name) };
        let search = Dispatch::new(generic.as_ref().unwrap_or(name), group, later, home);
        let found = self.first_method(&search, &mut |cx, method, class| {
            // The library's method for a group stands in for R's methods of its members.
            let own = method_names(name, group, class).into_iter().find(|own| cx.library(own).is_some());
            match own {
                Some(own) => Ok(Some(Value::Known(own))),
                None if home.is_some() && cx.class_is(class, ClassTrait::PureMethods) => Ok(None),
                None if generic.is_some() => cx.registered(method, home),
                None => Ok(None),
            }
        })?;
        Ok(found.map(|(function, dispatch)| match &function {
            Value::Known(own) if self.library(own).is_some() => {
                let own = own.clone();
                (function, Dispatch { generic: name.clone(), method: own, ..dispatch })
            }
            _ => (function, dispatch),
        }))
    }

    pub fn call_method(&mut self, (function, dispatch): Method, args: Vec<Arg>) -> Eval<Value> {
        self.each(&function, &mut |cx, function| match function {
            Value::Closure(closure) => {
                let standing_in = cx.standing_in.take();
                let outcome = cx.call_closure(closure, args.clone(), Some(dispatch.clone()));
                cx.standing_in = standing_in;
                outcome
            }
            Value::Known(name) if *name == dispatch.method || !cx.has_function(name) => {
                cx.call_known_method(name, args.clone(), dispatch.clone())
            }
            other => cx.call(other, args.clone()),
        })
    }
}
