//! Errors, warnings and their handlers. Their texts are left to R, which replays the item.

use super::builtin::Builtin;
use super::handled_text::evaluate_parts;
use crate::entry::Takes;
use crate::entry::Trait::*;
use crate::eval::{Args, Profiler};
use crate::host::Kind;
use crate::setup::ROption;
use crate::sites::{Eval, Handler, Stop};
use crate::syntax::{Argument, Expr, Name};
use crate::value::{Arg, Id, Opaque, Signal, Value};
use crate::vector::Vectors;

const ALL_SIGNALS: &[Signal] = &[Signal::Error, Signal::Warning, Signal::Message];

pub const BUILTINS: &[Builtin] = &[
    Builtin::lazy("stop", &["..."], |cx, args| {
        make_handled_text(cx, args)?;
        cx.position.is_failure_unsure = false;
        cx.fail("it calls `stop()`")
    })
    .is(&[LeavesArgumentsToR, Reports])
    .probe("counts", r#"fails(stop("no"))"#),
    Builtin::lazy("stopifnot", &["...", "exprs", "exprObject", "local"], stop_if_not)
        .is(&[Reports])
        .probe("counts", "fails(stopifnot(x > 2L))"),
    Builtin::lazy("warning", &["...", "call.", "immediate.", "noBreaks.", "domain"], warning)
        .is(&[LeavesArgumentsToR, Reports])
        .probe("counts", r#"tryCatch(warning("no"), warning = function(w) x)"#),
    Builtin::strict("message", &["...", "domain", "appendLF"], message)
        .takes(Takes::Anything)
        .is(&[Prints, Reports])
        .probe("counts", r#"tryCatch(message("x is ", x), message = function(m) x)"#)
        .example("message(x)"),
    Builtin::lazy("suppressWarnings", &["expr"], |cx, args| {
        handling(cx, &[Handler { signal: Signal::Warning, target: None }], |cx| cx.force(&args["expr"]))
    })
    .probe("counts", "suppressWarnings(sqrt(2.5 - x))"),
    Builtin::lazy("withCallingHandlers", &["expr", "..."], with_calling_handlers)
        .probe("counts", r#"withCallingHandlers(sqrt(2.5 - x), warning = function(w) invokeRestart("muffleWarning"))"#),
    Builtin::lazy("suppressMessages", &["expr"], |cx, args| {
        handling(cx, &[Handler { signal: Signal::Message, target: None }], |cx| cx.force(&args["expr"]))
    })
    .probe("counts", "suppressMessages(x)"),
    // For the library: code within which an item that fails is replayed, whatever the handlers.
    Builtin::lazy(".unhandled", &["code"], |cx, args| {
        let hidden = cx.handler(Signal::Error).map(|it| Handler { target: None, ..it });
        handling(cx, hidden.as_slice(), |cx| cx.force(&args["code"]))
    }),
    Builtin::lazy("tryCatch", &["expr", "...", "finally"], try_catch)
        .probe("counts", r#"tryCatch(stop("no"), error = function(e) x)"#),
    Builtin::lazy("try", &["expr", "silent"], attempt)
        .probe("counts", r#"inherits(try(if (x > 2L) stop("no"), silent = TRUE), "try-error")"#),
];

fn stop_if_not(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    if !args["exprs"].is_missing() || !args["exprObject"].is_missing() {
        return cx.unsupported("`stopifnot()` takes its conditions as plain arguments here");
    }
    cx.position.is_failure_unsure = false;
    for arg in &args.dots {
        let value = cx.force(&arg.value)?;
        cx.each(&value, &mut |cx, value| match value {
            Value::Vector(tests) if tests.kind != Kind::Character => {
                cx.fail_if(cx.ir.not(cx.is_of_kind(tests, Kind::Logical)), "a condition is not logical");
                cx.sweep(tests.len, |index| {
                    cx.fail_if(cx.ir.not(cx.truth(cx.ir.get(tests.data, index)).is_true), "`stopifnot()` fails");
                    vec![]
                });
                cx.settle().map(|()| Value::Null)
            }
            _ => cx.unsupported("a condition is not logical"),
        })?;
    }
    Ok(Value::Null)
}

/// A handled signal is not replayed, so its arguments run here.
fn make_handled_text(cx: &mut Profiler, args: &Args) -> Eval<()> {
    if cx.handlers.is_empty() { Ok(()) } else { evaluate_parts(cx, &args.dots) }
}

/// A text that is the same for all items needs one replay. Any other needs one for each item.
fn warning(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let mut text = Some(Vec::new());
    if cx.handler(Signal::Warning).is_some() {
        make_handled_text(cx, args)?;
    } else {
        let attempt = cx.arm(|cx| {
            for arg in &args.dots {
                let origin = cx.force(&arg.value).map(|part| cx.origin_of(&part))?;
                text = text.take().zip(origin).map(|(earlier, origin)| [earlier, vec![origin]].concat());
            }
            Ok(Value::Null)
        });
        if attempt.outcome.as_ref().is_err_and(Stop::ends_profile) {
            return attempt.outcome;
        } else if text.is_none() || !attempt.is_pure() {
            return cx.leave_to_r("it calls `warning()`");
        }
    }
    cx.warn_of(text, cx.ir.of(true), "it calls `warning()`");
    cx.settle().map(|()| Value::Opaque(Opaque::Text))
}

fn message(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let is_text = |value: &Value| matches!(value, Value::Null | Value::Vector(_)) || cx.stands_for_text(value);
    let is_odd_domain = match &args["domain"] {
        Value::Vector(it) => it.kind != Kind::Character && it.kind != Kind::Logical,
        other => !other.is_missing() && *other != Value::Null,
    };
    if is_odd_domain || !args.dots.iter().flat_map(|arg| arg.value.alternatives()).all(is_text) {
        return cx.leave_to_r("it sends a message that only R can make");
    }
    match cx.handler(Signal::Message) {
        Some(Handler { target: Some(target), .. }) => cx.jump(target, Value::Null),
        Some(_) => Ok(Value::Null),
        None => {
            let ending = (!args["appendLF"].is_missing()).then(|| Arg::named("appendLF", args["appendLF"].clone()));
            let parts = args.dots.iter().cloned().chain(ending).collect();
            let step = cx.step(&cx.strings(["message"]), parts, false)?;
            cx.do_afterwards(&step)
        }
    }
}

fn attempt(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    catch(cx, &[&[Signal::Error]], &args["expr"], &mut |cx, _, _| {
        let is_silent = cx.force(&args["silent"]).and_then(|silent| cx.option(&silent))?;
        if cx.is_on(ROption::PrintsErrors) {
            cx.replay_if(cx.ir.not(is_silent), "`try()` prints an error, unless `silent = TRUE`");
        }
        Ok(Value::Opaque(Opaque::TryError))
    })
}

fn handling(cx: &mut Profiler, handlers: &[Handler], body: impl FnOnce(&mut Profiler) -> Eval<Value>) -> Eval<Value> {
    let outer = cx.handlers.len();
    cx.handlers.extend(handlers);
    let outcome = body(cx);
    cx.handlers.truncate(outer);
    outcome
}

fn signals_of(cx: &Vectors, handler: &Arg) -> Eval<&'static [Signal]> {
    Ok(match handler.name.as_deref() {
        Some("error") => &[Signal::Error],
        Some("warning") => &[Signal::Warning],
        Some("message") => &[Signal::Message],
        Some("interrupt") => &[],
        Some(_) => ALL_SIGNALS,
        None => return cx.unsupported("a handler has no name"),
    })
}

/// A handler that only muffles is followed. An item that comes to any other is replayed.
fn with_calling_handlers(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let (mut muffled, mut replayed) = (Vec::new(), Vec::new());
    for handler in &args.dots {
        let function = cx.force(&handler.value)?;
        for &signal in signals_of(cx, handler)? {
            let is_muffler = matches!(&function, Value::Closure(it) if muffles(&it.function.body, signal));
            if is_muffler && signals_of(cx, handler)?.len() == 1 && !replayed.contains(&signal) {
                muffled.push(Handler { signal, target: None });
            } else {
                replayed.push(signal);
            }
        }
    }
    let replay = &mut |cx: &mut Profiler, _, _| cx.leave_to_r("it comes to a calling handler");
    handling(cx, &muffled, |cx| catch(cx, &[&replayed], &args["expr"], replay))
}

fn muffles(code: &Expr, signal: Signal) -> bool {
    let Expr::Call(call) = code else { return false };
    match (&call.arguments[..], signal) {
        ([only], _) if call.is("{") => muffles(&only.value, signal),
        ([Argument { value: restart @ Expr::Literal(_), .. }], Signal::Warning | Signal::Message) => {
            let wanted = if signal == Signal::Warning { "muffleWarning" } else { "muffleMessage" };
            (call.is("invokeRestart") || call.is("tryInvokeRestart")) && restart.as_name().as_deref() == Some(wanted)
        }
        _ => false,
    }
}

fn try_catch(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let (mut clauses, mut functions) = (Vec::new(), Vec::new());
    for handler in &args.dots {
        clauses.push(signals_of(cx, handler)?);
        // Only R knows the narrower classes of a condition.
        let is_general = matches!(handler.name.as_deref(), Some("error" | "warning" | "message" | "condition"));
        functions.push(Some(cx.force(&handler.value)?).filter(|_| is_general));
    }
    let body = |cx: &mut Profiler| {
        catch(cx, &clauses, &args["expr"], &mut |cx, clause, signal| match &functions[clause] {
            Some(function) => cx.call(function, vec![Arg::plain(Value::Opaque(Opaque::Condition(signal)))]),
            None => cx.leave_to_r("it comes to the handler of a class of conditions"),
        })
    };
    if args["finally"].is_missing() {
        return body(cx);
    }
    cx.with_cleanup(body, &mut |cx| cx.force(&args["finally"]))
}

type Handle<'h> = dyn FnMut(&mut Profiler, usize, Signal) -> Eval<Value> + 'h;

/// Forces `expr`. An item that meets a signal gets the value of `handle` for the first of the clauses that has it.
fn catch(cx: &mut Profiler, clauses: &[&[Signal]], expr: &Value, handle: &mut Handle) -> Eval<Value> {
    let cases = clauses.iter().enumerate().flat_map(|(clause, signals)| signals.iter().map(move |&it| (clause, it)));
    let (cases, done): (Vec<_>, _) = (cases.collect(), cx.state.new_id());
    cx.with_target(done, |cx| catch_within(cx, &cases, &[], done, expr, handle))
}

/// Nests a target for each case, the last outermost. Falling out of one runs its handler. As in R, the `later` clauses
/// are then still in force.
fn catch_within(
    cx: &mut Profiler,
    cases: &[(usize, Signal)],
    later: &[(usize, Handler)],
    done: Id,
    expr: &Value,
    handle: &mut Handle,
) -> Eval<Value> {
    let value = match cases.split_last() {
        None => {
            let handlers: Vec<_> = later.iter().map(|it| it.1).collect();
            handling(cx, &handlers, |cx| cx.force(expr))?
        }
        Some((&(clause, signal), earlier)) => {
            let target = cx.state.new_id();
            let all = [later, &[(clause, Handler { signal, target: Some(target) })]].concat();
            cx.with_target(target, |cx| catch_within(cx, earlier, &all, done, expr, handle))?;
            let handlers: Vec<_> = later.iter().filter(|it| it.0 != clause).map(|it| it.1).collect();
            handling(cx, &handlers, |cx| handle(cx, clause, signal))?
        }
    };
    cx.jump(done, value)
}

/// `inherits()` for a condition, whose narrower classes only R knows.
pub fn condition_inherits(cx: &Vectors, signal: Signal, classes: &[Option<Name>]) -> Eval<Value> {
    let mut holds = false;
    for class in classes {
        holds |= match class.as_deref().unwrap_or_default() {
            "condition" => true,
            "error" => signal == Signal::Error,
            "warning" => signal == Signal::Warning,
            "message" => signal == Signal::Message,
            "try-error" | "factor" | "Date" | "POSIXt" | "difftime" | "data.frame" => false,
            _ => return cx.unsupported("it asks about the class of a condition"),
        };
    }
    Ok(cx.boolean(holds))
}
