//! Calls of builtins and of the library's functions.

use super::context::Profiler;
use crate::entry::{ClassTrait, Signature, Trait};
use crate::scope::Dispatch;
use crate::sites::{Eval, Stop};
use crate::syntax::{Function, Name};
use crate::value::{Arg, Closure, Code, Env, Signal, Value};
use std::rc::Rc;

impl Profiler<'_> {
    /// `inspected` are the arguments whose classes matter.
    pub(super) fn call_native(
        &mut self,
        name: &Name,
        builtin: Option<&'static Signature>,
        args: Vec<Arg>,
        inspected: &[Value],
    ) -> Eval<Value> {
        let outer = (self.standing_in.clone(), self.position);
        if !self.is_in_library() {
            // One place in the code may call different functions, which warn in different words.
            (self.standing_in, self.position.key) = (None, self.key(name));
        }
        if builtin.is_none() {
            self.position.watch = self.position.watch.within(self, name);
        }
        let outcome = self.call_own_version(name, builtin, args, inspected);
        (self.standing_in, self.position) = outer;
        outcome
    }

    fn call_own_version(
        &mut self,
        name: &Name,
        builtin: Option<&'static Signature>,
        args: Vec<Arg>,
        inspected: &[Value],
    ) -> Eval<Value> {
        self.require_original(name)?;
        if let Some(method) = self.object_method(name, builtin, inspected)? {
            return self.call_method(method, args);
        }
        let is_taken =
            |it: &&Value| name.starts_with('.') || (self.stands_for_text(it) && self.is(name, Trait::TakesText));
        if let Some(kind) = inspected.iter().filter(|it| !is_taken(it)).find_map(|it| self.stand_in(it)) {
            return self.refuse_stand_in(name, &kind);
        }
        if builtin.is_some_and(|it| it.is(Trait::Elementwise)) {
            self.refuse_matrix_with_names(name, inspected)?;
        }
        // A function is only called, whatever its class.
        let classes = inspected.first().filter(|it| !it.is_function()).map_or(vec![], |it| self.classes(it));
        let unknown = classes.iter().find(|class| !self.class_is(class, ClassTrait::PureMethods));
        match unknown.filter(|_| builtin.is_none() && !self.is(name, Trait::TakesAnyClass)) {
            Some(class) => self.call_on_unknown_class(name, class, args),
            None => self.call_without_dispatch(name, args),
        }
    }

    fn refuse_stand_in(&self, name: &str, kind: &str) -> Eval<Value> {
        self.unsupported(format!("`{name}()` does not take a value of type {kind} on a device"))
    }

    /// R's own code comes to the object's methods just where R does.
    fn call_on_unknown_class(&mut self, name: &Name, class: &Name, args: Vec<Arg>) -> Eval<Value> {
        if self.is(name, Trait::InternalGeneric) || self.is(name, Trait::IgnoresClass) {
            return self.call_default(name, args);
        }
        match self.call_source(name, &args, None)? {
            Some(value) => Ok(value),
            None => self.unsupported(format!("`{name}()` does not take an object of class \"{class}\" on a device")),
        }
    }

    /// What R does for one of its generics once no method is left.
    pub fn call_default(&mut self, name: &Name, mut args: Vec<Arg>) -> Eval<Value> {
        let is_builtin = self.builtins.find(name).is_some();
        if !is_builtin && self.library(name).is_none() {
            return self.unknown_function(name);
        }
        let forced = if is_builtin { args.len() } else { args.len().min(1) };
        for at in 0..forced {
            args[at].value = self.force_argument(&args[at].value)?;
            if matches!(args[at].value, Value::Choice(_)) {
                return self.each(&args[at].value.clone(), &mut |cx, alternative| {
                    args[at].value = alternative.clone();
                    cx.call_default(name, args.clone())
                });
            } else if let Some(kind) = self.stand_in(&args[at].value) {
                return self.refuse_stand_in(name, &kind);
            }
        }
        if let Some(method) = args.first().filter(|_| !is_builtin).and_then(|it| self.inner_method(name, &it.value)) {
            let default = Name::from(format!("{name}.default"));
            return self.call_source(&default, &args, None)?.map_or_else(|| self.refuse_method(name, &method), Ok);
        }
        let keeps_class = self.is(name, Trait::InMath) || self.is(name, Trait::InComplex);
        if let Some(first) = args.first_mut().filter(|_| !is_builtin && !keeps_class) {
            if &**name == "rep" {
                let len = self.length(&first.value)?;
                self.replay_if(self.ir.eq(len, 0), "R gives an empty object back with its class");
            }
            first.value = self.call_named("unclass", std::slice::from_ref(&first.value))?;
        }
        if self.is(name, Trait::AssignsLast) {
            args.last_mut().into_iter().for_each(|last| last.name = Some("value".into()));
        }
        self.require_original(name)?;
        self.call_without_dispatch(name, args)
    }

    fn call_without_dispatch(&mut self, name: &Name, args: Vec<Arg>) -> Eval<Value> {
        let Some(builtin) = self.builtins.find(name) else {
            let function = self.library(name).expect("it is native");
            self.require_same_arguments(name, &function, &args)?;
            return self.call_library(name, function, args, None);
        };
        let args = self.match_builtin(builtin, args)?;
        let value = self.builtins.apply(self, &args)?;
        self.settle().map(|()| value)
    }

    /// A method of R's or of a package's, by its name.
    pub(super) fn call_known_method(&mut self, method: &Name, args: Vec<Arg>, dispatch: Dispatch) -> Eval<Value> {
        let generic = dispatch.generic.clone();
        if let Some(function) = self.library(method) {
            self.require_original(method)?;
            self.require_same_arguments(method, &function, &args)?;
            return self.call_library(&generic, function, args, Some(dispatch));
        }
        let object = args.first().map_or(Ok(Value::Null), |first| self.force_argument(&first.value))?;
        let is_known = |class: &Name| self.class_is(class, ClassTrait::PureMethods);
        let is_default = method.strip_prefix(&*generic) == Some(".default");
        if self.library(&generic).is_some() && !self.is(method, Trait::Pure) {
            // The library's generic does the work of R's methods for plain values.
            if self.classes(&object).is_empty() || (is_default && self.classes(&object).iter().all(is_known)) {
                return self.call_without_dispatch(&generic, args);
            } else if is_default && self.is(&generic, Trait::IgnoresClass) {
                return self.call_default(&generic, args);
            }
        }
        match self.call_source(method, &args, Some(dispatch))? {
            Some(value) => Ok(value),
            None => self.unsupported(format!("R would call the method `{method}`, which a device does not have")),
        }
    }

    fn call_library(
        &mut self,
        name: &Name,
        own: Rc<Function>,
        args: Vec<Arg>,
        dispatch: Option<Dispatch>,
    ) -> Eval<Value> {
        let own = Closure { function: own, env: Env::Library, code: Code::Library };
        if self.is_in_library() {
            return self.call_closure(&own, args, dispatch);
        }
        let values = |cx: &Self| args.iter().map(|arg| cx.forced(arg)).collect::<Vec<_>>();
        self.standing_in = match self.check_stand_in(name, &values(self)) {
            Err(refusal) if dispatch.is_none() && self.generic_of(name).is_none() => {
                return self.call_source(name, &args, None)?.ok_or(refusal);
            }
            stand_in => Some(stand_in?),
        };
        let is_method = dispatch.is_some();
        let outcome = self.call_closure(&own, args.clone(), dispatch);
        if outcome.as_ref().is_err_and(Stop::ends_profile) {
            return outcome;
        }
        self.refuse_matrix_with_names(name, &values(self))?;
        if self.is_misused(name, is_method, &values(self), &outcome) {
            return self.leave_to_r(format!("`{name}()` is given what it is not meant for"));
        }
        outcome
    }

    /// Each of R's functions keeps or drops those names in its own way, and its operators do so by chance.
    fn refuse_matrix_with_names(&self, name: &str, values: &[Value]) -> Eval<()> {
        let is_one = |value: &Value| matches!(value, Value::Vector(it) if it.attributes.dim.len() > 1 && it.attributes.has("names"));
        let knows = [Trait::Structural, Trait::View, Trait::KnowsNamedMatrices].into_iter().any(|it| self.is(name, it));
        if knows || self.is_in_library() || !values.iter().flat_map(Value::alternatives).any(is_one) {
            return Ok(());
        }
        self.unsupported_with_hint("a matrix has `names()` as well as dimensions", "give it colnames() or rownames()")
    }

    /// Whether R may reject the call, or warn of it first, in some way that the library does not know of.
    fn is_misused(&self, name: &str, is_method: bool, values: &[Value], outcome: &Eval<Value>) -> bool {
        let is_no_number = |place: usize, value: &Value| {
            let classes = self.classes(value);
            classes.iter().any(|class| &**class == "factor")
                || (place == 0 && classes.is_empty() && (value.is_strings() || value.is_list()))
        };
        let is_object = |value: &Value| !self.classes(value).is_empty();
        let is_caught = |signal| self.handler(signal).is_some_and(|handler| handler.target.is_some());
        match outcome {
            Err(Stop::Jumped) if is_caught(Signal::Warning) && is_caught(Signal::Error) => true,
            Err(Stop::Jumped) if is_caught(Signal::Error) && !is_method && values.iter().any(is_object) => true,
            Err(Stop::Rare(_)) => false,
            _ => {
                self.is(name, Trait::TakesNumbers)
                    && (0..)
                        .zip(values)
                        .any(|(place, value)| value.alternatives().iter().any(|it| is_no_number(place, it)))
            }
        }
    }
}
