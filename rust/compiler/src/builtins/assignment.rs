//! `<-` and `<<-`, with targets such as `x$a[i]`.

use super::builtin::Builtin;
use super::control::part;
use super::namespaces::{EXPORTED, require_in_package};
use crate::eval::Profiler;
use crate::scope::Slot;
use crate::sites::Eval;
use crate::syntax::{Call, Expr, Name};
use crate::value::{Arg, Env, Id, Value};

pub const BUILTINS: &[Builtin] = &[
    Builtin::syntax("<-", |cx, call, frame| assign(cx, call, frame, false)).arity(2, 2).probe("counts", "(y <- x)"),
    Builtin::syntax("=", |cx, call, frame| assign(cx, call, frame, false))
        .arity(2, 2)
        .probe("counts", "do.call(function() (y = x), list())"),
    Builtin::syntax("<<-", |cx, call, frame| assign(cx, call, frame, true))
        .arity(2, 2)
        .probe("counts", "(function() x <<- x + 1L)()"),
];

fn assign(cx: &mut Profiler, call: &Call, frame: Id, is_outer: bool) -> Eval<Value> {
    let Some(name) = call.assigned_name() else { return cx.fail("this cannot be assigned to") };
    let value = part(cx, call, 1, frame)?;
    match is_outer {
        true => assign_outside(cx, call, frame, &name, &value),
        false => assign_in(cx, cx.state.home(frame), call, frame, &name, &value),
    }
}

/// A variable that only some items have sends the others further out.
fn assign_outside(cx: &mut Profiler, call: &Call, frame: Id, name: &Name, value: &Value) -> Eval<Value> {
    let Some(home) = cx.frame_with(name, cx.state.frame(frame).parent, false) else { return cx.refuse_write(name) };
    let slot = Slot::Variable(home, name.clone());
    match cx.state.get(&slot) {
        Value::Poison => cx.track(&slot),
        held if held.alternatives().contains(&Value::Unbound) => cx.each(&held, &mut |cx, form| {
            cx.state.set(slot.clone(), form.clone());
            assign_outside(cx, call, frame, name, value)
        }),
        _ => assign_in(cx, home, call, frame, name, value),
    }
}

fn assign_in(cx: &mut Profiler, home: Id, call: &Call, frame: Id, name: &Name, value: &Value) -> Eval<Value> {
    let replaced = match &call.arguments[0].value {
        Expr::Call(target) => {
            let whole = cx.lookup(name, Env::Frame(home), false)?;
            if whole.is_shared("environment") {
                return cx.refuse_write(name);
            }
            let accessors: Vec<_> =
                std::iter::successors(Some(&**target), |call| match &call.arguments.first()?.value {
                    Expr::Call(inner) => Some(&**inner),
                    _ => None,
                })
                .collect();
            replace(cx, &accessors, whole, value, frame)?
        }
        _ => value.clone(),
    };
    let is_carried = !cx.rolled.is_empty()
        && !cx.is_in_library_code(home)
        && (cx.is_tracked(home, name)
            || !matches!(cx.state.get(&Slot::Variable(home, name.clone())), Value::Poison | Value::Unbound));
    let replaced = if is_carried { cx.outlasting_turn(&replaced)? } else { replaced };
    cx.assign(name, home, replaced);
    Ok(value.clone())
}

/// `whole` with `value` in the part that the accessors reach, the last of which applies first.
fn replace(cx: &mut Profiler, accessors: &[&Call], whole: Value, value: &Value, frame: Id) -> Eval<Value> {
    let Some((accessor, outer)) = accessors.split_last() else { return Ok(value.clone()) };
    let (package, function) = match &accessor.callee {
        Expr::Call(it) if it.is("::") && it.arguments.len() == 2 => {
            (it.arguments[0].value.as_name(), it.arguments[1].value.as_name())
        }
        callee => (None, callee.as_name()),
    };
    let is_known = package.as_deref().is_none_or(|it| matches!(it, "base" | "stats"));
    let Some(function) = function.filter(|_| is_known) else { return cx.unsupported("this form of assignment") };
    let call = |cx: &mut Profiler, name: &str, last: Option<Arg>| {
        let env = match &package {
            Some(package) => require_in_package(cx, EXPORTED, package, name, frame).map(|()| Env::Library)?,
            None if name == ".slot" => Env::Library,
            None => Env::Frame(frame),
        };
        let callee = cx.lookup(&name.into(), env, true)?;
        let others = cx.delay_arguments(accessor, 1, frame)?;
        cx.call_from(&callee, [Arg::plain(whole.clone())].into_iter().chain(others).chain(last).collect(), Some(frame))
    };
    let part = match &*function {
        _ if outer.is_empty() => Value::Null,
        // `@` is syntax, which takes no values.
        "@" => call(cx, ".slot", None)?,
        getter => call(cx, getter, None)?,
    };
    if part.is_shared("environment") {
        return cx.refuse_write("an environment");
    }
    let part = replace(cx, outer, part, value, frame)?;
    call(cx, &format!("{function}<-"), Some(Arg::named("value", part)))
}
