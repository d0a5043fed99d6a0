//! Making code, and evaluating it.

use super::builtin::Builtin;
use super::environments::environment_or_callers;
use super::scopes::frame_of_fields;
use crate::entry::Takes;
use crate::entry::Trait::*;
use crate::eval::{Profiler, Quoted};
use crate::parameter::ObjectId;
use crate::scope::Invoked;
use crate::sites::Eval;
use crate::syntax::{Call, Expr, Name};
use crate::value::{Arg, Code, Env, Id, Opaque, Value};

pub const BUILTINS: &[Builtin] = &[
    Builtin::syntax("quote", |cx, call, frame| match &call.arguments[..] {
        [only] => cx.import(cx.code_object(&only.value, cx.state.frame(frame).code)?),
        _ => cx.fail("`quote()` takes one argument"),
    })
    .in_order(&["expr"])
    .is(&[LeavesArgumentsToR])
    .probe("counts", "eval(quote(x + 1L))"),
    Builtin::syntax("expression", |cx, call, frame| quoted_arguments(cx, ".expression_of", call, frame))
        .is(&[LeavesArgumentsToR])
        .probe("counts", "eval(expression(1, x + 1L))"),
    Builtin::syntax("alist", |cx, call, frame| quoted_arguments(cx, ".list_of", call, frame))
        .is(&[LeavesArgumentsToR])
        .probe("counts", "do.call(max, alist(x, 2.5))"),
    Builtin::syntax("bquote", bquote)
        .in_order(&["expr"])
        .is(&[LeavesArgumentsToR])
        .probe("counts", "eval(bquote(.(x) + 1L))"),
    Builtin::syntax("substitute", substitute)
        .in_order(&["expr", "env"])
        .is(&[LeavesArgumentsToR])
        .probe("counts", "(function(a) eval(substitute(a), list(y = 2)))(y * 3) + x"),
    Builtin::strict("call", &["name", "..."], |cx, args| {
        cx.each_string(&args["name"], &mut |cx, name| {
            let head = cx.import(cx.symbol_object(name))?;
            call_of(cx, &[vec![Arg::plain(head)], args.dots.clone()].concat())
        })
    })
    .takes(Takes::Anything)
    .probe("counts", r#"eval(call("max", x, 2.5))"#),
    Builtin::strict("as.call", &["x"], |cx, args| {
        cx.each(&args["x"], &mut |cx, parts| match parts {
            _ if parts.is_shared("language") => Ok(parts.clone()),
            Value::Object(_) => cx.call_host(".as_call", std::slice::from_ref(parts)),
            _ => cx.as_short_list(parts).and_then(|it| cx.as_arguments(&it)).and_then(|it| call_of(cx, &it)),
        })
    })
    .takes(Takes::Anything)
    .is(&[InternalGeneric])
    .probe("counts", "eval(as.call(list(max, x, 2.5)))"),
    Builtin::strict("eval", &["expr", "envir", "enclos"], |cx, args| {
        cx.each_code(&args["expr"], &mut |cx, code| eval(cx, code, &args["envir"], &args["enclos"]))
    })
    .takes(Takes::Anything)
    .probe("counts", "eval(quote(x + y), list(y = 1L))"),
    Builtin::lazy("evalq", &["expr", "envir", "enclos"], |cx, args| {
        if cx.as_host_dot(&args["expr"]).is_some() {
            return cx.unsupported("`evalq()` is given its code through `...`");
        }
        let Value::Promise(it) = &args["expr"] else { return Ok(args["expr"].clone()) };
        let code = cx.import(cx.code_object(&it.expr, cx.state.frame(it.frame).code)?)?;
        let (place, enclosure) = (cx.force(&args["envir"])?, cx.force(&args["enclos"])?);
        eval(cx, &code, &place, &enclosure)
    })
    .probe("counts", "evalq(x + y, list(y = 1L))"),
    Builtin::syntax(".Internal", internal).probe("counts", "mean.default(structure(1:x, class = \"a\"))"),
    compiled(".Call"),
    compiled(".C"),
    compiled(".Fortran"),
    compiled(".External"),
    compiled(".External2"),
    compiled(".Call.graphics"),
    compiled(".External.graphics"),
];

const fn compiled(name: &'static str) -> Builtin {
    Builtin::syntax(name, |cx, call, frame| {
        let routine = call.arguments.first().and_then(|it| it.value.as_name());
        in_place_of_compiled(cx, routine, call, 1, frame)
    })
    .is(&[LeavesArgumentsToR])
}

fn internal(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    let Some(Expr::Call(inner)) = call.arguments.first().map(|it| &it.value) else { return cx.meet_compiled_code() };
    in_place_of_compiled(cx, inner.callee.as_name(), inner, 0, frame)
}

/// The library has a function for some of R's own routines, such as `.internal.mean`.
fn in_place_of_compiled(cx: &mut Profiler, routine: Option<Name>, call: &Call, first: usize, frame: Id) -> Eval<Value> {
    let name = routine.map(|name| Name::from(format!(".internal.{name}"))).filter(|name| cx.library(name).is_some());
    let (Some(name), Code::User { closure, .. }) = (name, cx.state.frame(frame).code) else {
        return cx.meet_compiled_code();
    };
    if !cx.holds(".is_r_own", [closure]) {
        return cx.meet_compiled_code();
    }
    let args = cx.delay_arguments(call, first, frame)?.into_iter().map(|arg| Arg::plain(arg.value));
    cx.call(&Value::Known(name), args.collect())
}

fn quoted_arguments(cx: &mut Profiler, maker: &str, call: &Call, frame: Id) -> Eval<Value> {
    let code = cx.state.frame(frame).code;
    let parts = call.arguments.iter().map(|it| Ok(Quoted { code: cx.code_object(&it.value, code)?, holes: vec![] }));
    let parts = parts.collect::<Eval<_>>()?;
    cx.assembled(maker, &[cx.tags_object(call.arguments.iter().map(|it| &it.name))], parts)
}

fn call_of(cx: &mut Profiler, parts: &[Arg]) -> Eval<Value> {
    assembled_of(cx, ".call_of", cx.tags_object(parts.iter().map(|it| &it.name)), parts)
}

fn assembled_of(cx: &mut Profiler, maker: &str, head: ObjectId, parts: &[Arg]) -> Eval<Value> {
    cx.each_of_parts(parts, &mut |cx, parts| {
        let quoted = parts.iter().map(|part| cx.embedded(&part.value)).collect::<Eval<_>>()?;
        cx.assembled(maker, &[head], quoted)
    })
}

fn bquote(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    let [template] = &call.arguments[..] else { return cx.unsupported("`bquote()` takes only the expression") };
    let (code, mut parts) = (cx.code_object(&template.value, cx.state.frame(frame).code)?, Vec::new());
    for unquoted in template.value.calls_of(".") {
        let value = unquoted.arguments.first().map_or(Ok(Value::Null), |it| cx.eval(&it.value, frame))?;
        parts.push(Arg::plain(value));
    }
    let filled = cx.arm(|cx| assembled_of(cx, ".unquoted", code, &parts));
    if filled.outcome.is_ok() { cx.accept(filled) } else { cx.unsupported("`bquote()` has `.()` within a function") }
}

fn substitute(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    let Some(template) = call.arguments.first() else { return cx.unsupported("`substitute()` needs an expression") };
    let place = call.arguments.get(1).map_or(Ok(Value::Environment(frame)), |it| cx.eval(&it.value, frame))?;
    let code = cx.code_object(&template.value, cx.state.frame(frame).code)?;
    cx.each(&place, &mut |cx, place| {
        let home = match place {
            &Value::Environment(home) => cx.state.home(home),
            list => frame_of_fields(cx, list, &template.value.names(), frame, Env::Library)?,
        };
        let (mut symbols, mut parts) = (Vec::new(), Vec::new());
        for name in template.value.names() {
            let slot = cx.state.variable(home, &name);
            let given = match cx.read(slot.clone()) {
                Value::Unbound => continue,
                Value::Poison => return cx.track(&slot),
                Value::Choice(it) if it.alternatives.iter().any(|it| !it.is_data()) => {
                    return Ok(Value::Opaque(Opaque::Code));
                }
                Value::Dots(dots) => dots.to_vec(),
                value => vec![Arg::plain(value)],
            };
            for part in given {
                if is_passed_unseen(cx, &part.value, home) {
                    return Ok(Value::Opaque(Opaque::Code));
                }
                symbols.push(Some(name.clone()));
                parts.push(part);
            }
        }
        let has_dots = matches!(cx.state.get(&cx.state.variable(home, &"...".into())), Value::Dots(_));
        let has_dots = cx.origin_of(&cx.boolean(has_dots)).expect("it is a constant");
        let head = [code, has_dots, cx.tags_object(&symbols), cx.tags_object(parts.iter().map(|it| &it.name))];
        cx.each_of_parts(&parts, &mut |cx, parts| {
            let written = parts.iter().map(|part| as_written(cx, &part.value, home)).collect::<Eval<Option<_>>>()?;
            written.map_or(Ok(Value::Opaque(Opaque::Code)), |written| cx.assembled(".substituted", &head, written))
        })
    })
}

/// Whether one of R's own functions passed this value to `home`, in code of its own.
fn is_passed_unseen(cx: &Profiler, value: &Value, home: Id) -> bool {
    let own = cx.state.frame(home);
    // Other generics have put values in the place of their arguments' promises.
    let keeps_promises = |generic: &Name| match cx.library(generic) {
        Some(_) => !cx.is(generic, Elementwise),
        None => !cx.has_function(generic),
    };
    let is_own_value = own.invoked == Invoked::WithValues
        || (own.invoked == Invoked::Directly && own.dispatch.as_ref().is_none_or(|it| keeps_promises(&it.generic)))
        || own.code == Code::Library;
    !is_own_value
        && !matches!(value, Value::Missing | Value::Promise(_))
        && own.args.iter().any(|it| it.value == *value)
}

/// What `substitute()` makes of a variable of `home`, or `None` if that is the code of one of R's own functions.
pub fn as_written(cx: &mut Profiler, value: &Value, home: Id) -> Eval<Option<Quoted>> {
    let own = cx.state.frame(home).clone();
    let shared = |code| Ok(Some(Quoted { code, holes: vec![] }));
    match value {
        Value::Missing => shared(cx.symbol_object(&"".into())),
        _ if cx.as_host_dot(value).is_some() => Ok(None),
        Value::Promise(promise) => match (cx.state.frame(promise.frame).code, &promise.expr) {
            (Code::Library, Expr::Symbol(formal)) if own.code == Code::Library && !promise.is_default => {
                as_written(cx, &cx.state.get(&cx.state.variable(promise.frame, formal)), promise.frame)
            }
            (Code::Library, _) if own.code != Code::Library => Ok(None),
            (Code::User { closure, .. }, _) if closure == cx.job => Ok(None),
            (code, expr) => shared(cx.code_object(expr, code)?),
        },
        _ if is_passed_unseen(cx, value, home) => Ok(None),
        Value::Opaque(_) => Ok(None),
        _ => cx.embedded(value).map(Some),
    }
}

fn eval(cx: &mut Profiler, code: &Value, place: &Value, enclosure: &Value) -> Eval<Value> {
    if *code == Value::Opaque(Opaque::Code) {
        return cx.unsupported("it evaluates the code of an argument that one of R's own functions passed");
    } else if !code.is_code() && !code.is_shared("expression") && !cx.has_holes(code) {
        return Ok(code.clone());
    }
    cx.each(place, &mut |cx, place| {
        let env = if place.is_list() || *place == Value::Null {
            let symbols = cx.embedded(code).map(|it| cx.call_on("all.names", [it.code]))?;
            let read: Vec<_> =
                cx.import(symbols).and_then(|it| cx.static_strings(&it))?.into_iter().flatten().collect();
            let (enclosure, caller) = (environment_or_callers(cx, enclosure)?, cx.caller.expect("code calls it"));
            Env::Frame(frame_of_fields(cx, place, &read, caller, enclosure)?)
        } else {
            environment_or_callers(cx, place)?
        };
        let (frame, body) = cx.frame_for_code(code, env)?;
        cx.position.is_failure_unsure = cx.is_in_library_code(frame);
        cx.with_target(frame, |cx| cx.eval(&body, frame))
    })
}
