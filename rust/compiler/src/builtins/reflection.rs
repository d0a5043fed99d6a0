//! What a function can ask about itself and its call, and what it leaves for its end.

use super::builtin::Builtin;
use super::code::as_written;
use super::environments::NO_STACK;
use crate::entry::Takes;
use crate::entry::Trait::*;
use crate::eval::{Args, ON_EXIT, Profiler, Quoted};
use crate::host::{Kind, Query};
use crate::scope::{Frame, Invoked};
use crate::sites::Eval;
use crate::syntax::{Call, Literal};
use crate::value::{Arg, Closure, Id, Opaque, Value};
use std::rc::Rc;

pub const BUILTINS: &[Builtin] = &[
    Builtin::syntax("sys.function", |cx, call, frame| {
        asking_frame(cx, call, frame).and_then(|_| own_function(cx, frame))
    })
    .probe("counts", "(function(a = 2L) formals(sys.function())$a)() + x"),
    Builtin::syntax("sys.call", |cx, call, frame| match asking_frame(cx, call, frame) {
        Ok(Frame { invoked: Invoked::Directly, position, dispatch: None, .. }) => {
            let (closure, node) = position.user.expect("the user wrote the call");
            cx.import(cx.object(Query::Syntax { closure, node }))
        }
        _ => Ok(Value::Opaque(Opaque::Code)),
    })
    .is(&[Reports])
    .probe("counts", "(function(...) length(sys.call()))(x, 1)"),
    Builtin::syntax("match.call", match_call)
        .is(&[Reports])
        .probe("counts", "(function(ab) names(match.call()))(a = x)"),
    Builtin::syntax("nargs", |cx, call, frame| {
        let count = asking_frame(cx, call, frame)?.args.len();
        Ok(cx.scalar(Kind::Integer, cx.ir.of(count as i32)))
    })
    .probe("counts", "(function(a, b) nargs())(x)"),
    Builtin::syntax("on.exit", on_exit).probe("counts", "{ (function() on.exit(x <<- x + 1L))(); x }"),
    Builtin::strict(".function_in", &["frame"], |cx, args| match args["frame"] {
        Value::Environment(frame) => own_function(cx, frame),
        _ => cx.unsupported(NO_STACK),
    })
    .takes(Takes::Anything),
    // What a function of R's gives for the code of f.
    Builtin::strict(".of_function", &["what", "f"], of_function).takes(Takes::Anything),
    // The function with the code that a set-up function makes of its own, and of `value`.
    Builtin::strict(".with_code", &["what", "f", "value"], with_code).takes(Takes::Anything),
];

/// The function's own frame, for a question about no other.
fn asking_frame(cx: &Profiler, call: &Call, frame: Id) -> Eval<Frame> {
    let own = cx.state.frame(frame).clone();
    if !call.arguments.is_empty() || matches!(own.invoked, Invoked::AsScope | Invoked::Among(_)) {
        return cx.unsupported(NO_STACK);
    }
    Ok(own)
}

fn own_function(cx: &Profiler, frame: Id) -> Eval<Value> {
    match cx.state.frame(frame).clone() {
        Frame { invoked: Invoked::AsScope | Invoked::Among(_), .. } => cx.unsupported("no function has this frame"),
        Frame { function, parent, code, .. } => Ok(Value::Closure(Rc::new(Closure { function, env: parent, code }))),
    }
}

fn of_function(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let what = cx.static_string(&args["what"])?;
    cx.each(&args["f"], &mut |cx, function| cx.import(cx.call_on(&what, [cx.function_object(function)?])))
}

fn with_code(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let Some(value) = cx.origin_of(&args["value"]) else {
        return cx.unsupported("a function's new code must be the same for all items");
    };
    let arguments = vec![(None, cx.function_object(&args["f"])?), (None, value)];
    match (&args["f"], cx.import(cx.call_object(&cx.static_string(&args["what"])?, arguments))?) {
        (Value::Closure(old), Value::Closure(new)) => {
            Ok(Value::Closure(Rc::new(Closure { env: old.env, ..(*new).clone() })))
        }
        (old @ Value::Known(_), new) if new == *old => Ok(new),
        _ => cx.unsupported("a device cannot change this function"),
    }
}

fn match_call(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    let (unknown, own) = (Ok(Value::Opaque(Opaque::Code)), cx.state.frame(frame).clone());
    let expands = match &call.arguments[..] {
        [] => Literal::Logical(vec![1]),
        [only] if only.name.as_deref().is_some_and(|it| "expand.dots".starts_with(it) && it.len() > 1) => {
            cx.eval(&only.value, frame).and_then(|flag| cx.static_contents(&flag))?
        }
        _ => return unknown,
    };
    let (Invoked::Directly, Some((closure, node)), Some(caller)) = (own.invoked, own.position.user, own.caller) else {
        return unknown;
    };
    let mut parts = Vec::new();
    for arg in own.args.iter() {
        let dots =
            if let Value::Promise(it) = &arg.value { (it.frame != caller).then(|| cx.dots(caller).ok()) } else { None };
        parts.push(match dots.map(|dots| dots?.iter().position(|it| it.value == arg.value)) {
            // R words the code that came through the caller's `...` by its place there.
            Some(Some(at)) => Quoted { code: cx.symbol_object(&format!("..{}", at + 1).into()), holes: vec![] },
            Some(None) => return unknown,
            None => match as_written(cx, &arg.value, frame)? {
                Some(part) => part,
                None => return unknown,
            },
        });
    }
    let head = [
        cx.function_object(&own_function(cx, frame)?)?,
        cx.object(Query::Syntax { closure, node }),
        cx.tags_object([&own.dispatch.as_ref().map(|it| it.method.clone())]),
        cx.object(Query::Literal(expands)),
        cx.tags_object(own.args.iter().map(|arg| &arg.name)),
    ];
    cx.assembled(".matched_call", &head, parts)
}

fn on_exit(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    let args = cx.delay_arguments(call, 0, frame)?;
    let given = cx.match_or_fail(&["expr", "add", "after"], args)?.values;
    let mut flag = |value: &Value, default| cx.force(value).and_then(|it| cx.static_flag(&it, default));
    let (adds, is_after) = (flag(&given[1], false)?, flag(&given[2], true)?);
    let slot = cx.state.variable(frame, &ON_EXIT.into());
    if cx.state.home(frame) != frame {
        return cx.unsupported("`on.exit()` is within `eval()`");
    }
    cx.each(&cx.state.get(&slot), &mut |cx, earlier| {
        let Value::Dots(earlier) = earlier else {
            return cx.unsupported("`on.exit()` is not in a function's own code");
        };
        let mut exits = if adds { earlier.to_vec() } else { vec![] };
        if matches!(given[0], Value::Promise(_)) {
            exits.insert(if is_after { exits.len() } else { 0 }, Arg::plain(given[0].clone()));
        }
        cx.state.set(slot.clone(), Value::Dots(exits.into()));
        Ok(Value::Null)
    })
}
