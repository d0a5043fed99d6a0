//! Expressions and variables, by R's rules of scope.

use super::context::Profiler;
use crate::host::{Description, Query};
use crate::ir::Scope;
use crate::parameter::ObjectId;
use crate::sites::{Eval, Position};
use crate::syntax::{Call, Expr, Literal, Name, NodeId, dot_place};
use crate::value::{Arg, Closure, Code, Env, Id, Value};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::rc::Rc;

/// The most calls that the profiles of a plan follow, and how deeply they may nest.
const MOST_STEPS: usize = 400_000;
const MOST_NESTING: usize = 6_000;

impl Profiler<'_> {
    pub fn eval(&mut self, expr: &Expr, frame: Id) -> Eval<Value> {
        match expr {
            Expr::Literal(literal) => Ok(self.literal(literal)),
            Expr::Symbol(name) => self.lookup(name, Env::Frame(frame), false),
            Expr::Missing => self.fail("an argument is missing"),
            Expr::Call(call) => self.at_call(call, frame, |cx| cx.eval_call(call, frame)),
            Expr::Function(function) => {
                let code = self.state.frame(frame).code;
                Ok(Value::Closure(Rc::new(Closure { function: function.clone(), env: Env::Frame(frame), code })))
            }
            &Expr::Embedded(node) => self.syntax_object(node, frame),
        }
    }

    /// A piece of the user's code, as the object that R has for it.
    pub fn syntax_object(&mut self, node: NodeId, frame: Id) -> Eval<Value> {
        match self.state.frame(frame).code {
            Code::User { closure, .. } => self.import(self.object(Query::Syntax { closure, node })),
            Code::Library => self.unsupported("the library quotes code"),
        }
    }

    /// Those of earlier profiles too.
    pub fn steps_so_far(&self) -> usize {
        self.lessons.steps_spent + self.budget.steps
    }

    /// Runs `body` with diagnostics pointing at `call`.
    pub fn at_call(&mut self, call: &Call, frame: Id, body: impl FnOnce(&mut Self) -> Eval<Value>) -> Eval<Value> {
        let (outer, watch) = (self.position, self.state.frame(frame).position.watch);
        self.position = match self.state.frame(frame).code {
            Code::Library => Position {
                key: FxBuildHasher.hash_one((outer.key, call.node)),
                watch,
                is_failure_unsure: true,
                ..outer
            },
            Code::User { closure, fingerprint } => {
                let key = FxBuildHasher.hash_one((fingerprint, call.node));
                Position { user: Some((closure, call.node)), user_key: key, key, watch, is_failure_unsure: false }
            }
        };
        self.budget.nesting += 1;
        let outcome = self.spend(1).and_then(|()| body(self));
        (self.position, self.budget.nesting) = (outer, self.budget.nesting - 1);
        outcome
    }

    /// Counts some steps against the limit on the size of FUN.
    pub fn spend(&mut self, steps: usize) -> Eval<()> {
        self.budget.steps += steps;
        if self.steps_so_far() > MOST_STEPS || self.budget.nesting > MOST_NESTING {
            return self
                .refuse("FUN is too large, with all the functions that it calls", "split the work into smaller calls");
        }
        Ok(())
    }

    /// R evaluates an argument only if some item reads it. So one that may have an effect waits for that, and
    /// `R/awaited.R` then runs the job again.
    fn put_off_argument(&mut self, closure: ObjectId, name: &Name) -> Eval<()> {
        match self.ask(self.object(Query::MayAct { closure, name: name.clone() })).description {
            Description::Null => Ok(()),
            _ => self.leave_to_r(format!("it reads the argument `{name}`")),
        }
    }

    /// The value of a variable. `callable` passes over all but functions.
    pub fn lookup(&mut self, name: &Name, env: Env, callable: bool) -> Eval<Value> {
        if let Some(place) = dot_place(name)
            && let Some(Value::Dots(dots)) =
                env.frame().map(|it| self.state.get(&self.state.variable(it, &"...".into())))
        {
            return match dots.get(place.wrapping_sub(1)) {
                Some(arg) => self.force(&arg.value),
                None => self.fail("`...` has too few arguments"),
            };
        }
        let frame = match env {
            Env::Frame(frame) => frame,
            Env::Library => return self.lookup_global(name, callable),
            Env::Host(_) if &**name == "..." => return self.fail("`...` is used as a value"),
            Env::Host(closure) => {
                let variable = self.object(Query::Variable { closure, name: name.clone(), callable });
                if !callable && self.ir.scope() != Scope::ROOT && !self.imports.values.contains_key(&variable) {
                    self.put_off_argument(closure, name)?;
                }
                return match self.ask(variable).description {
                    Description::Failed => self.fail(format!("`{name}` is not found")),
                    _ => self.import(variable),
                };
            }
        };
        let (slot, parent) = (self.state.variable(frame, name), self.state.frame(frame).parent);
        let held = self.read(slot.clone());
        let is_plain =
            |value: &Value| !matches!(value, Value::Unbound | Value::Poison | Value::Missing | Value::Promise(_));
        if !callable && matches!(&held, Value::Choice(choice) if choice.alternatives.iter().all(is_plain)) {
            return Ok(held);
        }
        self.each(&held, &mut |cx, held| match held {
            Value::Unbound => cx.lookup(name, parent, callable),
            Value::Poison => cx.track(&slot),
            Value::Missing => cx.fail(format!("the argument `{name}` is missing")),
            Value::Dots(_) => cx.fail("`...` is used where it cannot be"),
            held => match cx.force_variable(name, frame, held)? {
                value if !callable || value.is_function() => Ok(value),
                Value::Choice(choice) if choice.alternatives.iter().any(Value::is_function) => {
                    cx.each(&Value::Choice(choice), &mut |cx, it| {
                        if it.is_function() { Ok(it.clone()) } else { cx.lookup(name, parent, true) }
                    })
                }
                _ => cx.lookup(name, parent, true),
            },
        })
    }

    /// What a name means to the library, or after `base::`.
    pub fn lookup_global(&mut self, name: &Name, callable: bool) -> Eval<Value> {
        if callable || self.builtins.find(name).is_some() || self.library(name).is_some() {
            return Ok(Value::Known(name.clone()));
        }
        match self.import(self.object(Query::Global(name.clone())))? {
            Value::Closure(_) => Ok(Value::Known(name.clone())),
            value => Ok(value),
        }
    }

    /// What `...` means in a frame.
    pub fn dots(&mut self, frame: Id) -> Eval<Rc<[Arg]>> {
        match (self.state.get(&self.state.variable(frame, &"...".into())), self.state.frame(frame).parent) {
            (Value::Dots(dots), _) => Ok(dots),
            (_, Env::Frame(parent)) => self.dots(parent),
            (_, Env::Host(closure)) => {
                let names = self.object(Query::Dots { closure });
                let is_found = self.exists(names);
                let Some(Literal::Character(names)) = is_found.then(|| self.pin(names)) else {
                    return self.fail("`...` is used where there is none");
                };
                let arguments = names.into_iter().enumerate().map(|(place, name)| {
                    let variable = Expr::Symbol(format!("..{}", place + 1).into());
                    Arg { name: name.filter(|it| !it.is_empty()), value: self.delay(&variable, frame, false, place) }
                });
                Ok(arguments.collect())
            }
            (_, Env::Library) => self.fail("`...` is used where there is none"),
        }
    }

    /// The elements of a list, as `do.call()` passes them.
    pub fn as_arguments(&mut self, list: &Value) -> Eval<Vec<Arg>> {
        self.as_lazy_arguments(list)?
            .into_iter()
            .map(|arg| Ok(Arg { value: self.demand(&arg.value)?, ..arg }))
            .collect()
    }

    /// The same, with what was put off left so.
    pub fn as_lazy_arguments(&mut self, list: &Value) -> Eval<Vec<Arg>> {
        let Value::List(list) = self.open(list)? else {
            return self.unsupported("the number of arguments differs by item");
        };
        let names = self.attribute(&Value::List(list.clone()), "names").and_then(|names| self.demand(&names))?;
        let names = self.static_strings(&names)?.into_iter().map(|name| name.filter(|it| !it.is_empty()));
        let names = names.chain(std::iter::repeat(None));
        Ok(list.elements.iter().cloned().zip(names).map(|(value, name)| Arg { name, value }).collect())
    }

    pub fn assign(&mut self, name: &Name, frame: Id, value: Value) {
        self.note_variable(name, frame, &value);
        self.scopes.state.set(self.state.variable(frame, name), value);
    }

    fn force_variable(&mut self, name: &Name, frame: Id, held: &Value) -> Eval<Value> {
        let value = self.force(held)?;
        if matches!(held, Value::Promise(_)) {
            self.note_variable(name, frame, &value);
        }
        Ok(value)
    }

    /// For `gpuExplain()`.
    fn note_variable(&mut self, name: &Name, frame: Id, value: &Value) {
        if let Code::User { closure, .. } = self.state.frame(frame).code
            && closure != self.job
        {
            let described = self.notation(value);
            match self.notes.variables.iter_mut().rev().take(200).find(|(known, _)| known == name) {
                Some(variable) => variable.1 = described,
                None => self.notes.variables.push((name.clone(), described)),
            }
        }
    }
}
