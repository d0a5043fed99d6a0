//! `<-` and `<<-`, with targets such as `x$a[i]`.

use super::Builtin;
use super::control::part;
use crate::profile::state::{Env, Id, Slot};
use crate::profile::value::{Arg, Code, Value};
use crate::profile::{Eval, Profiler};
use crate::syntax::{Call, Expr};

pub const BUILTINS: &[Builtin] = &[
    Builtin::syntax("<-", |cx, call, frame| assign(cx, call, frame, false)),
    Builtin::syntax("=", |cx, call, frame| assign(cx, call, frame, false)),
    Builtin::syntax("<<-", |cx, call, frame| assign(cx, call, frame, true)),
];

fn assign(cx: &mut Profiler, call: &Call, frame: Id, is_outer: bool) -> Eval<Value> {
    let Some(name) = call.assigned_name() else { return cx.fail("this cannot be assigned to") };
    let value = part(cx, call, 1, frame)?;
    let home = match is_outer {
        true => cx.frame_with(&name, cx.state.frame(frame).parent, false).map_or_else(|| cx.refuse_write(&name), Ok)?,
        false => frame,
    };
    if is_outer && cx.state.get(&Slot::Variable(home, name.clone())) == Value::Poison {
        return cx.track(&Slot::Variable(home, name));
    }
    let replaced = match &call.arguments[0].value {
        Expr::Call(target) => {
            let whole = cx.lookup(&name, Env::Frame(home), false)?;
            if matches!(&whole, Value::Object(object) if &*object.type_name == "environment") {
                return cx.refuse_write(&name);
            }
            let accessors: Vec<_> =
                std::iter::successors(Some(&**target), |call| match &call.arguments.first()?.value {
                    Expr::Call(inner) => Some(&**inner),
                    _ => None,
                })
                .collect();
            replace(cx, &accessors, whole, &value, frame)?
        }
        _ => value.clone(),
    };
    let is_carried = cx.rolled_loops() > 0
        && cx.state.frame(home).code != Code::Library
        && (cx.is_tracked(home, &name)
            || !matches!(cx.state.get(&Slot::Variable(home, name.clone())), Value::Poison | Value::Unbound));
    let replaced = if is_carried { cx.outlasting_turn(&replaced)? } else { replaced };
    cx.assign(&name, home, replaced);
    Ok(value)
}

/// `whole` with `value` in the part that the accessors reach, the last of which applies first.
fn replace(cx: &mut Profiler, accessors: &[&Call], whole: Value, value: &Value, frame: Id) -> Eval<Value> {
    let Some((accessor, outer)) = accessors.split_last() else { return Ok(value.clone()) };
    let Some(function) = accessor.callee.as_name() else { return cx.unsupported("this form of assignment") };
    let call = |cx: &mut Profiler, name: &str, last: Option<Arg>| {
        let callee = cx.lookup(&name.into(), Env::Frame(frame), true)?;
        let others = cx.delay_arguments(accessor, 1, frame)?;
        cx.call_from(&callee, [Arg::plain(whole.clone())].into_iter().chain(others).chain(last).collect(), Some(frame))
    };
    let part = if outer.is_empty() { Value::Null } else { call(cx, &function, None)? };
    if matches!(&part, Value::Object(object) if &*object.type_name == "environment") {
        return cx.refuse_write("an environment");
    }
    let part = replace(cx, outer, part, value, frame)?;
    call(cx, &format!("{function}<-"), Some(Arg::named("value", part)))
}
