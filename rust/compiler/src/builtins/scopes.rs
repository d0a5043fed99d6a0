//! Expressions that are evaluated in a scope of their own: `local()`, `with()`, and the variables of a formula.

use super::builtin::Builtin;
use super::control::part;
use crate::entry::Takes;
use crate::entry::Trait::*;
use crate::eval::{Args, Profiler};
use crate::scope::Slot;
use crate::sites::Eval;
use crate::syntax::{Expr, Name};
use crate::value::{Arg, Closure, Code, Env, Id, Opaque, Value};

const WITH_FORM: &str = "`with()` takes the data and then the expression";

pub const BUILTINS: &[Builtin] = &[
    Builtin::syntax("local", |cx, call, frame| match call.arguments.as_slice() {
        [expr] => within_data(cx, &Value::Null, &expr.value, frame, Env::Frame(frame)),
        _ => cx.unsupported("`local()` takes only the expression"),
    })
    .in_order(&["expr"])
    .probe("counts", "local(x + 1L)"),
    Builtin::syntax("with", |cx, call, frame| match call.arguments.as_slice() {
        [_, expr] if expr.name.is_none() => {
            let data = part(cx, call, 0, frame)?;
            if cx.user_method(&"with".into(), None, std::slice::from_ref(&data))?.is_some() {
                return cx.unsupported("a device cannot call a method of `with()`");
            }
            match &cx.delay_arguments(call, 1, frame)?[..] {
                [only] if only.name.is_none() => promise_within(cx, &data, &only.value, None),
                _ => cx.unsupported(WITH_FORM),
            }
        }
        _ => cx.unsupported(WITH_FORM),
    })
    .in_order(&["data"])
    .probe("counts", "with(list(a = x), a)")
    .example("with(d, x)"),
    Builtin::syntax("~", |cx, call, frame| {
        let quoted = cx.syntax_object(call.node, frame)?;
        let formula = cx.call_host(".as_formula", &[quoted])?;
        cx.notes.formulas.extend(cx.origin_of(&formula).map(|object| (object, frame)));
        Ok(formula)
    })
    .is(&[LeavesArgumentsToR])
    .probe("counts", "t.test(response * x ~ halves)$p.value"),
    // For the library: variable k of a formula, and an argument or each of `...`, among the columns of `data`.
    Builtin::strict(".variable", &["formula", "k", "data"], |cx, args| {
        let getter = getter(cx, &args["formula"], &args["k"])?;
        let frame = cx.enter_frame(&getter, vec![], None)?;
        within_data(cx, &args["data"], &getter.function.body, frame, Env::Frame(frame))
    })
    .takes(Takes::AnyClass),
    Builtin::lazy(".within", &["data", "expr", "formula"], argument_within),
    Builtin::lazy(".again", &["argument"], |cx, args| again(cx, &args["argument"], None)),
    Builtin::lazy(".each_within", &["data", "..."], |cx, args| {
        let data = cx.force(&args["data"])?;
        let value = |arg: &Arg| Ok(Arg { value: promise_within(cx, &data, &arg.value, None)?, ..arg.clone() });
        let values = args.dots.iter().map(value).collect::<Eval<_>>()?;
        cx.call(&Value::Known("list".into()), values)
    }),
];

/// Evaluates `expr`, which is code of the frame `author`, with the fields of `data` in front of `parent`.
fn within_data(cx: &mut Profiler, data: &Value, expr: &Expr, author: Id, parent: Env) -> Eval<Value> {
    cx.each(data, &mut |cx, data| {
        let frame = match data {
            &Value::Environment(home) => cx.frame_among(home, author),
            _ => frame_of_fields(cx, data, &expr.names(), author, parent)?,
        };
        cx.with_target(frame, |cx| cx.eval(expr, frame))
    })
}

/// A scope with a list's fields. One that was put off is computed only if its name is `read`. A formula may read any.
pub fn frame_of_fields(cx: &mut Profiler, data: &Value, read: &[Name], author: Id, parent: Env) -> Eval<Id> {
    if matches!(data, Value::Vector(_)) || cx.stand_in(data).is_some() {
        return cx.unsupported("the data must be a list or a data frame");
    }
    let (data, frame) = (cx.as_short_list(data)?, cx.new_scope(author, parent));
    for Arg { name, value } in cx.as_lazy_arguments(&data)?.into_iter().rev() {
        let Some(name) = name else { continue };
        let value = match value {
            _ if read.iter().any(|it| *it == name || &**it == "~") => cx.demand(&value)?,
            Value::Later(_) => Value::Opaque(Opaque::Unknown),
            value => value,
        };
        cx.state.set(Slot::Variable(frame, name), value);
    }
    Ok(frame)
}

/// A function whose body is variable `k` of a formula, and whose scope is the formula's.
fn getter(cx: &mut Profiler, formula: &Value, k: &Value) -> Eval<Closure> {
    let Value::Closure(getter) = cx.call_host(".variable_getter", &[formula.clone(), k.clone()])? else {
        return cx.unsupported("a device cannot read this formula");
    };
    Ok(Closure { env: cx.home_of_formula(formula).map_or(getter.env, Env::Frame), ..(*getter).clone() })
}

/// An argument of a function of the library, among the columns of `data` and then in the scope of `formula`.
fn argument_within(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let data = cx.force(&args["data"])?;
    let scope = match cx.force(&args["formula"])? {
        Value::Missing => None,
        formula => Some(getter(cx, &formula, &cx.integers(vec![cx.ir.of(1)]))?.env),
    };
    promise_within(cx, &data, &args["expr"], scope)
}

/// Evaluates an argument anew, as a function does that evaluates its `match.call()`. That has only a name for code
/// that came through `...`. `receiver` is the library's frame that was given the argument.
fn again(cx: &mut Profiler, argument: &Value, receiver: Option<Id>) -> Eval<Value> {
    let Value::Promise(promise) = argument else { return Ok(argument.clone()) };
    let is_library = |frame: &Id| cx.state.frame(*frame).code == Code::Library;
    let giver = cx.state.callers(receiver).find(|it| !is_library(it));
    match &promise.expr {
        Expr::Symbol(name) if is_library(&promise.frame) => {
            again(cx, &cx.state.get(&Slot::Variable(promise.frame, name.clone())), Some(promise.frame))
        }
        _ if giver != Some(promise.frame) || cx.as_host_dot(argument).is_some() => cx.force(argument),
        _ => promise_within(cx, &Value::Null, argument, None),
    }
}

fn promise_within(cx: &mut Profiler, data: &Value, argument: &Value, scope: Option<Env>) -> Eval<Value> {
    if let Some(dot) = cx.as_host_dot(argument).filter(|_| scope.is_none()) {
        let getter = cx.getter_of(dot)?;
        let frame = cx.enter_frame(&getter, vec![], None)?;
        return within_data(cx, data, &getter.function.body, frame, Env::Frame(frame));
    }
    let Value::Promise(promise) = argument else { return Ok(argument.clone()) };
    match &promise.expr {
        Expr::Symbol(name) if cx.state.frame(promise.frame).code == Code::Library => {
            promise_within(cx, data, &cx.state.get(&Slot::Variable(promise.frame, name.clone())), scope)
        }
        expr => within_data(cx, data, expr, promise.frame, scope.unwrap_or(Env::Frame(promise.frame))),
    }
}
