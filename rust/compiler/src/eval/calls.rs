//! Calls: matching arguments, and putting a closure's body in place.

use super::context::Profiler;
use super::matching::{Matched, match_arguments};
use super::recursion::code_key;
use crate::entry::Convention;
use crate::scope::{Dispatch, Frame, Invoked, Slot};
use crate::setup::ROption;
use crate::sites::{Eval, Position, Stop};
use crate::syntax::{Call, Expr};
use crate::value::{Arg, Closure, Code, Env, Id, Value};
use std::mem::replace;
use std::rc::Rc;

/// How often a function may be within itself, where all that decides so is known when compiling, and where not.
const STATIC_RECURSION: usize = 64;
const CONDITIONAL_RECURSION: usize = 3;
/// What a function of the user's adds to the budget on inlining, since each asks the host about its names.
const STEPS_OF_A_FRAME: usize = 16;

/// The variable of a frame that holds the promises of its `on.exit()`.
pub const ON_EXIT: &str = " on exit";

impl Profiler<'_> {
    /// `match_arguments`, with the warning that R may give for a name that is cut short.
    pub(super) fn match_arguments(&self, formals: &[&str], args: Vec<Arg>) -> Result<Matched, String> {
        let is_given = |formal: &str| args.iter().any(|arg| arg.name.as_deref() == Some(formal));
        for name in args.iter().flat_map(|arg| arg.name.as_deref()).filter(|name| !formals.contains(name)) {
            let mut open = formals.iter().take_while(|&&formal| formal != "...").filter(|formal| !is_given(formal));
            if let Some(formal) = open.find(|formal| formal.starts_with(name)) {
                self.matched_partially(ROption::WarnsOfPartialArguments, name, formal);
            }
        }
        match_arguments(formals, args)
    }

    pub fn match_or_fail(&mut self, formals: &[&str], args: Vec<Arg>) -> Eval<Matched> {
        self.match_arguments(formals, args).or_else(|reason| self.fail(reason))
    }

    pub(super) fn eval_call(&mut self, call: &Rc<Call>, frame: Id) -> Eval<Value> {
        let callee = self.callee(&call.callee, frame)?;
        self.each(&callee, &mut |cx, callee| {
            if let Value::Known(name) = callee
                && let Some(builtin) = cx.builtins.find(name).filter(|it| it.convention == Convention::Syntax)
            {
                cx.require_original(name)?;
                cx.require_usual_form(builtin, call)?;
                let outer = cx.caller.replace(frame);
                let outcome = cx.builtins.expand(cx, builtin, call, frame);
                cx.caller = outer;
                return outcome;
            }
            cx.or_once(call, frame, |cx| {
                let mut args = cx.delay_arguments(call, 0, frame)?;
                if callee.takes_field() {
                    cx.name_field(call, frame, &mut args)?;
                }
                let is_own = !cx.is_in_library_code(frame) && cx.position.user.is_some_and(|it| it.0 != cx.job);
                cx.invoke(if is_own { Invoked::Directly } else { Invoked::Indirectly }, callee, args, Some(frame))
            })
        })
    }

    pub fn callee(&mut self, expr: &Expr, frame: Id) -> Eval<Value> {
        match expr.as_name() {
            Some(name) => self.lookup(&name, Env::Frame(frame), true),
            None => self.eval(expr, frame),
        }
    }

    /// Promises for the arguments from place `first` on.
    pub fn delay_arguments(&mut self, call: &Call, first: usize, frame: Id) -> Eval<Vec<Arg>> {
        let mut args = Vec::with_capacity(call.arguments.len());
        for (place, argument) in call.arguments.iter().enumerate().skip(first) {
            match &argument.value {
                Expr::Symbol(field) if place == 1 && (call.is("$") || call.is("@")) && !self.is_hole(field, frame) => {
                    args.push(Arg::plain(self.strings([field.clone()])))
                }
                Expr::Symbol(name) if &**name == "..." => args.extend(self.dots(frame)?.iter().cloned()),
                expr => args.push(Arg { name: argument.name.clone(), value: self.delay(expr, frame, false, place) }),
            }
        }
        Ok(args)
    }

    /// Calls a function on behalf of a builtin.
    pub fn call(&mut self, callee: &Value, args: Vec<Arg>) -> Eval<Value> {
        self.call_from(callee, args, self.caller)
    }

    /// Calls a builtin or a function of the library on values.
    pub fn call_named(&mut self, name: &str, values: &[Value]) -> Eval<Value> {
        self.call(&Value::Known(name.into()), values.iter().cloned().map(Arg::plain).collect())
    }

    pub fn call_from(&mut self, callee: &Value, args: Vec<Arg>, caller: Option<Id>) -> Eval<Value> {
        self.invoke(Invoked::Indirectly, callee, args, caller)
    }

    pub fn invoke(&mut self, how: Invoked, callee: &Value, args: Vec<Arg>, caller: Option<Id>) -> Eval<Value> {
        let outer = (replace(&mut self.caller, caller), replace(&mut self.invoking, how));
        let outcome = match callee {
            Value::Closure(closure) => self.call_closure(closure, args, None),
            Value::Known(name) => self.call_known(name, args),
            Value::Choice(_) => self.each(callee, &mut |cx, callee| cx.invoke(how, callee, args.clone(), caller)),
            Value::Object(_) if !callee.is_list() => self.unsupported("only R can call this function"),
            _ => self.fail("this is not a function"),
        };
        (self.caller, self.invoking) = outer;
        outcome
    }

    pub fn call_closure(&mut self, closure: &Closure, args: Vec<Arg>, dispatch: Option<Dispatch>) -> Eval<Value> {
        if let Some(outcome) = self.call_recursive(closure, &args) {
            return outcome;
        }
        self.limit_recursion(closure)?;
        self.inline(closure, args, dispatch).map_err(|stop| self.leaving_package(stop))
    }

    pub fn inline(&mut self, closure: &Closure, args: Vec<Arg>, dispatch: Option<Dispatch>) -> Eval<Value> {
        let frame = self.enter_frame(closure, args, dispatch)?;
        let body = |cx: &mut Self| cx.with_target(frame, |cx| cx.eval(&closure.function.body, frame));
        if closure.code == Code::Library {
            return body(self);
        }
        self.budget.steps += STEPS_OF_A_FRAME;
        self.refuse_outside_writes(&closure.function, frame)?;
        if closure.function.body.calls_of("on.exit").is_empty() {
            return body(self);
        }
        let exits = self.state.variable(frame, &ON_EXIT.into());
        self.state.set(exits.clone(), Value::Dots([].into()));
        self.with_cleanup(body, &mut |cx| {
            cx.each(&cx.state.get(&exits), &mut |cx, exits| {
                exits.parts().into_iter().try_fold(Value::Null, |_, code| cx.force(code).map(|_| Value::Null))
            })
        })
    }

    pub fn enter_frame(&mut self, closure: &Closure, args: Vec<Arg>, dispatch: Option<Dispatch>) -> Eval<Id> {
        let (function, given, dispatch) = (&closure.function, args.as_slice().into(), dispatch.map(Rc::new));
        let formals = function.formal_names();
        let Matched { values, dots } = self.match_or_fail(&formals, args)?;
        let position = Position { watch: self.watch_within(closure), ..self.position };
        let (parent, caller, depth) = (closure.env, self.caller, self.ir.depth());
        let frame = self.scopes.state.new_frame(Frame {
            function: function.clone(),
            code: closure.code,
            parent,
            caller,
            position,
            depth,
            invoked: self.invoking,
            args: given,
            dispatch: dispatch.clone(),
        });
        if let Some(dispatch) = dispatch {
            let sides = dispatch.sides.iter().map(|&has| if has { dispatch.method.clone() } else { "".into() });
            self.scopes.state.set(Slot::Variable(frame, ".Generic".into()), self.strings([dispatch.generic.clone()]));
            if closure.code != Code::Library {
                self.scopes.state.set(Slot::Variable(frame, ".Method".into()), self.strings(sides));
            }
        }
        let dots: Rc<[Arg]> = dots.into();
        for (place, (formal, value)) in function.formals.iter().zip(values).enumerate() {
            let value = match (&formal.default, value) {
                _ if &*formal.name == "..." => Value::Dots(dots.clone()),
                (Some(default), Value::Missing) => self.delay(default, frame, true, place),
                (_, value) => value,
            };
            self.state.set(Slot::Variable(frame, formal.name.clone()), value);
        }
        Ok(frame)
    }

    /// A function is put within itself only so often. Past that, it gets a stack.
    fn limit_recursion(&mut self, closure: &Closure) -> Eval<()> {
        let activations = self.activations(closure);
        let mut depths: Vec<_> = activations.iter().map(|&frame| self.state.frame(frame).depth).collect();
        depths.dedup();
        let is_deep = activations.len() > STATIC_RECURSION;
        match code_key(closure) {
            None if is_deep => self.unsupported("this is nested too deeply"),
            Some(key) if activations.len() > CONDITIONAL_RECURSION => {
                self.budget.inner_calls += 1;
                if is_deep || depths.len() > CONDITIONAL_RECURSION || self.budget.inner_calls > STATIC_RECURSION {
                    self.lessons.recursive.insert(key);
                    return Err(Stop::Restart);
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
