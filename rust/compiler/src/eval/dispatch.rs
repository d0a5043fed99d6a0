//! What a call of one of R's own functions becomes: set-up in R, a method, a builtin, or a function of the library.

use super::context::Profiler;
use super::writes::WRITING_HINT;
use crate::entry::{ClassTrait, Convention, Signature, Takes, Trait};
use crate::host::Kind;
use crate::ir::Def;
use crate::scope::{Dispatch, Slot};
use crate::sites::{Eval, GENERAL_HINT, Stop};
use crate::syntax::{Literal, Name};
use crate::value::{Arg, Opaque, Value, Vector};
use std::rc::Rc;

const PRINTING_HINT: &str = "remove it, or return the values and print them afterwards";

impl Profiler<'_> {
    pub(super) fn call_known(&mut self, name: &Name, mut args: Vec<Arg>) -> Eval<Value> {
        let builtin = self.builtins.find(name);
        self.require_usual_options(name)?;
        if self.is(name, Trait::AssignsLast) {
            self.name_assigned_value(name, &mut args)?;
        }
        match builtin.map(|builtin| builtin.convention) {
            Some(Convention::Syntax) => return self.unsupported(format!("`{name}` is passed as a function")),
            Some(Convention::Lazy) => {
                self.require_original(name)?;
                let args = self.match_builtin(builtin.expect("it has a convention"), args)?;
                return self.builtins.apply(self, &args);
            }
            Some(Convention::Strict) => {
                if self.is(name, Trait::ForcesFirstLate) || self.is(name, Trait::MayLeaveLast) {
                    self.force_out_of_turn(name, &args)?;
                }
                // The first is never passed on as missing, and its class may decide how the others are taken.
                if let Some(first) = args.first().filter(|first| first.name.is_none() && !name.starts_with('.')) {
                    let first = self.force(&first.value)?;
                    let quotes = |cx: &Self, it: &Value| {
                        cx.classes(it).iter().any(|it| cx.class_is(it, ClassTrait::QuotesIndices))
                    };
                    if let (Value::Choice(forms), "[") = (&first, &**name)
                        && forms.alternatives.iter().any(|it| quotes(self, it))
                    {
                        return self.each(&first, &mut |cx, form| {
                            args[0].value = form.clone();
                            cx.call_known(name, args.clone())
                        });
                    } else if &**name == "[" && quotes(self, &first) {
                        let method = self.object_method(name, builtin, &[first])?.expect("the class has a method");
                        return self.call_method(method, args);
                    }
                    // R's methods for a data frame look at the column before the row.
                    if let [_, _, Arg { name: None, value: column }, ..] = &args[..]
                        && name.starts_with('[')
                        && self.has_first_class(&first, "data.frame")
                    {
                        self.force_argument(column)?;
                    }
                }
                args = self.force_for_builtin(name, args)?
            }
            None if self.library(name).is_none() && !self.is_set_up_function(name) => {
                return self.call_unknown(name, args);
            }
            None if self.library(name).is_none() && !name.starts_with('.') => return self.call_set_up(name, args),
            None if self.library(name).is_none() || (self.notes.has_cells && self.is(name, Trait::Elementwise)) => {
                args = self.force_all(args)?
            }
            None => {
                let as_written = self.put_object_first(name, &mut args);
                self.force_harmlessly(name, &mut args)?;
                // A method that is not the library's may take them in `...`, where their order shows.
                if let Some(as_written) = as_written {
                    let object = [self.forced(&args[0])];
                    let own = self.user_method(name, None, &object)?;
                    let method = if own.is_some() { own } else { self.object_method(name, None, &object)? };
                    if let Some(method @ (Value::Closure(_), _)) = method {
                        return self.call_method(method, as_written);
                    }
                }
            }
        }
        self.call_forced(name, builtin, args)
    }

    /// A function that the library has not.
    fn call_unknown(&mut self, name: &Name, args: Vec<Arg>) -> Eval<Value> {
        if let Some(first) = args.first().filter(|first| first.name.is_none() && self.generic_of(name).is_some()) {
            let object = self.force(&first.value)?;
            if let Some(method) = self.user_method(name, None, &[object])? {
                return self.call_method(method, args);
            }
        }
        if let Some(generic) = name.strip_suffix(".default").filter(|generic| self.library(generic).is_some()) {
            return self.call_known_method(name, args, Dispatch::new(&generic.into(), None, vec![], None));
        }
        let value = if self.acts_on_session(name) { None } else { self.call_source(name, &args, None)? };
        value.map_or_else(|| self.unknown_function(name), Ok)
    }

    pub(super) fn unknown_function(&self, name: &str) -> Eval<Value> {
        let own_hint = self.facts(name).and_then(|facts| facts.hint.clone());
        if self.is(name, Trait::Writes) {
            return self.refuse(
                format!("`{name}()` changes something outside FUN"),
                own_hint.as_deref().unwrap_or(WRITING_HINT),
            );
        }
        let hint =
            own_hint.as_deref().unwrap_or(if self.is(name, Trait::Prints) { PRINTING_HINT } else { GENERAL_HINT });
        self.unsupported_with_hint(format!("`{name}()` does not run on a device"), hint)
    }

    pub(super) fn call_forced(
        &mut self,
        name: &Name,
        builtin: Option<&'static Signature>,
        mut args: Vec<Arg>,
    ) -> Eval<Value> {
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
        // The library splits a choice itself, unless its alternatives have classes or some are strings.
        let is_special = |value: &Value| !self.classes(value).is_empty() || value.is_strings();
        let must_split = |value: &Value| matches!(value, Value::Choice(it) if builtin.is_some() || it.alternatives.iter().any(is_special));
        if let Some(at) = values[..inspected].iter().position(must_split) {
            return self.each(&values[at], &mut |cx, alternative| {
                match &args[at].value {
                    // The promise still says how the argument was written.
                    Value::Promise(it) if builtin.is_none() => cx.state.set(Slot::Promise(it.id), alternative.clone()),
                    _ => args[at].value = alternative.clone(),
                }
                cx.call_forced(name, builtin, args.clone())
            });
        }

        if args.iter().all(|arg| matches!(arg.name.as_deref(), None | Some("value")))
            && let Some(value) = self.edit_code(name, &values)?
        {
            return Ok(value);
        }
        let makes_text = self.is(name, Trait::TextOfFirst) || self.is(name, Trait::TextOfUnnamed);
        if values.contains(&Value::Opaque(Opaque::Code)) && makes_text {
            return Ok(Value::Opaque(Opaque::Code));
        }
        let method = match self.s4_method_of_known(name, builtin, &values[..inspected])? {
            None => self.user_method(name, builtin, &values[..inspected])?,
            method => method,
        };
        if let Some(method) = method {
            return self.call_method(method, args);
        }

        if let Some(stand_in) = self.standing_in.clone().filter(|_| builtin.is_some() && self.is_in_library()) {
            values[..inspected].iter().try_for_each(|value| self.check_object(&stand_in, value))?;
        }

        let recipe = self.recipe(name, &args, &values);
        let has_class = values[..inspected].iter().any(|value| !self.classes(value).is_empty());
        let is_native = builtin.is_some() || self.library(name).is_some();
        let is_short = |value: &Value| !matches!(value, Value::Vector(it) if self.ir.as_small(it.len).is_none());
        let is_resident = recipe.is_some_and(|recipe| self.is_resident(recipe));
        let is_view = || self.is(name, Trait::View) && values.iter().skip(1).all(is_short);
        let is_long_numbers =
            |value: &Value| !is_short(value) && matches!(value, Value::Vector(it) if it.kind != Kind::Character);
        let is_own_work = self.notes.is_sole_item
            && !has_class
            && !self.is(name, Trait::Structural)
            && values.iter().any(is_long_numbers);
        let prefers_device = self.is(name, Trait::Structural) && !(has_class && takes != Takes::AnyClass)
            || is_own_work
            || (is_resident && is_view())
            || (self.is(name, Trait::KeepsFormula) && self.is_formula(&values))
            || (values.iter().all(is_short) && !has_class && (builtin.is_some() || self.is(name, Trait::Patterned)));
        // What the host's description leaves out of code, such as the names in a call, only R can tell.
        let is_code = |value: &Value| matches!(value, Value::Object(_)) && !value.is_list();
        let prefers_device = prefers_device && !values[..inspected].iter().any(is_code);
        if let Some((recipe, caller)) = recipe.zip(self.caller).filter(|_| self.is(name, Trait::MakesFormula))
            && matches!(values.first(), Some(first) if self.classes(first).is_empty())
            && !args.iter().any(|arg| arg.name.as_deref() == Some("env"))
        {
            self.notes.formulas.insert(recipe, caller);
        }
        match recipe {
            Some(recipe) if !is_native || !prefers_device || self.is_called_by_itself(name) => {
                // R sees all methods, but set-up on constants is not done again unless some rule fails.
                if self.is_closed(recipe) && !self.is_in_library() {
                    _ = self.check_stand_in(name, &values);
                }
                self.import(recipe)
            }
            Some(recipe) => {
                let attempt = self.arm(|cx| cx.call_native(name, builtin, args, &values[..inspected]));
                match &attempt.outcome {
                    Err(Stop::Rare(rare)) if rare.is_refusal() => self.import(recipe),
                    Ok(_) if is_own_work => self.accept(attempt),
                    // The library has given a list the class of a stand-in, which means nothing to R.
                    Ok(value) if builtin.is_some() && self.stand_in(value).is_some() => self.accept(attempt),
                    // R knows the sizes of a resident value without it.
                    Ok(value) if is_resident && self.origin_of(value).is_some() => self.accept(attempt),
                    _ => Ok(self.accept(attempt)?.with_origin(Some(recipe))),
                }
            }
            None if builtin.is_some() => self.call_native(name, builtin, args, &values[..inspected]),
            None if is_native => {
                self.or_by_setting(name, args, |cx, args| cx.call_native(name, None, args, &values[..inspected]))
            }
            None => self.call_beyond_set_up(name, args, &values),
        }
    }

    /// A function that the library leaves to R, on values that are not all shared.
    fn call_beyond_set_up(&mut self, name: &Name, mut args: Vec<Arg>, values: &[Value]) -> Eval<Value> {
        self.prefer_constants(values)?;
        let is_known =
            |value: &Value| value.is_missing() || self.origin_of(value).is_some() || self.is_own_string(value);
        if let Some(at) = values.iter().position(|it| matches!(it, Value::Choice(_))).filter(|_| !name.starts_with('.'))
        {
            return self.each(&values[at], &mut |cx, alternative| {
                args[at].value = alternative.clone();
                cx.call_forced(name, None, args.clone())
            });
        } else if let Some(at) =
            values.iter().position(|it| self.is_own_string(it)).filter(|_| values.iter().all(is_known))
        {
            return self.each_string(&values[at], &mut |cx, string| {
                let attributes = values[at].attributes().filter(|it| it.has("class")).cloned().unwrap_or_default();
                args[at].value = cx.strings([string.clone()]).with_attributes(attributes);
                cx.call_forced(name, None, args.clone())
            });
        }
        if name.starts_with('.') {
            return self
                .unsupported("an argument that shapes its result, such as a formula, must be the same for all items");
        }
        self.call_source(name, &args, None)?.map_or_else(
            || self.unsupported(format!("`{name}()` runs only on values that are the same for all items")),
            Ok,
        )
    }

    /// Whether these are a formula of the place, from which bounds can be proved, with no index but -1.
    fn is_formula(&self, values: &[Value]) -> bool {
        let x = match values {
            [Value::Vector(x)] => x,
            [Value::Vector(x), Value::Vector(index)] if self.is_minus_one(index) => x,
            _ => return false,
        };
        x.kind == Kind::Integer && x.attributes.is_empty() && self.ir.as_small(x.len).is_none() && {
            let probe = self.ir.open_loop(Some(x.len));
            let element = self.ir.get(x.data, probe.index);
            self.ir.leave();
            let mut reads_data = false;
            self.ir.values().reach(element, &mut Default::default(), |part| {
                reads_data |= part != probe.index && matches!(self.ir.def(part), Def::Pinned { .. })
            });
            !reads_data
        }
    }

    fn is_minus_one(&self, index: &Vector) -> bool {
        self.as_literal(index)
            .is_some_and(|it| it == Literal::Integer(vec![-1]) || it == Literal::Double(vec![(-1f64).to_bits()]))
    }

    /// A function of the library calls itself on shared values to have R's own do the work.
    fn is_called_by_itself(&self, name: &str) -> bool {
        self.caller
            .zip(self.library(name))
            .is_some_and(|(caller, own)| Rc::ptr_eq(&self.state.frame(caller).function, &own))
    }
}
