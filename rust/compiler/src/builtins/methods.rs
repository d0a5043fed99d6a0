//! Dispatch that is written in R code: a generic's to its method, and a method's to the next.

use super::builtin::Builtin;
use super::control::part;
use crate::eval::{Profiler, places_of};
use crate::scope::{Dispatch, Frame, Invoked, Slot};
use crate::sites::Eval;
use crate::syntax::{Call, Expr, Name};
use crate::value::{Arg, Code, Env, Id, Opaque, Value};

pub const BUILTINS: &[Builtin] = &[
    Builtin::syntax("UseMethod", use_method)
        .in_order(&["generic", "object"])
        .arity(1, 2)
        .probe("counts", "describe(x)"),
    Builtin::syntax("NextMethod", next_method).probe("counts", r#"describe(structure(x, class = "doubled"))"#),
    Builtin::syntax("@", |cx, call, frame| {
        let args = cx.delay_arguments(call, 0, frame)?;
        let [object, name] = &args[..] else { return cx.fail("`@` takes an object and a name") };
        let (object, name) = (cx.force(&object.value)?, cx.force(&name.value)?);
        cx.each(&object, &mut |cx, object| {
            let own = cx.classes(object).iter().map(|class| format!("@.{class}")).find(|it| cx.library(it).is_some());
            cx.call_named(own.as_deref().unwrap_or(".slot"), &[object.clone(), name.clone()])
        })
    })
    .probe("counts", "boxes[[x]]@side"),
    Builtin::syntax("standardGeneric", |cx, call, frame| {
        let name = part(cx, call, 0, frame).and_then(|name| cx.static_string(&name))?;
        let Code::User { closure, .. } = cx.state.frame(frame).code else { unreachable!("the library has none") };
        call_s4_method(
            cx,
            Dispatch { sides: vec![], ..Dispatch::new(&name, None, vec![], Some(Env::Host(closure))) },
            None,
            frame,
        )
    })
    .probe("counts", "volume(boxes[[x]])"),
    Builtin::syntax("callNextMethod", |cx, call, frame| {
        let given = (!call.arguments.is_empty()).then(|| cx.delay_arguments(call, 0, frame)).transpose()?;
        let dispatch = dispatch_around(cx, frame)?;
        call_s4_method(cx, dispatch, given, frame)
    })
    .of("methods")
    .probe("counts", "volume(boxes[[x]])"),
    Builtin::syntax("callGeneric", |cx, call, frame| {
        let args = if call.arguments.is_empty() { passed_on(cx, frame)? } else { cx.delay_arguments(call, 0, frame)? };
        let generic = dispatch_around(cx, frame)?.generic;
        let function = cx.lookup(&generic, Env::Frame(frame), true)?;
        cx.call(&function, args)
    })
    .of("methods")
    .probe("counts", "volume(list(boxes[[x]]))"),
];

/// A method is called from where its generic was.
fn call_in_place_of(cx: &mut Profiler, own: &Frame, call: impl FnOnce(&mut Profiler) -> Eval<Value>) -> Eval<Value> {
    let outer = (cx.caller, cx.invoking, cx.position.user);
    (cx.caller, cx.invoking) = (own.caller.or(cx.caller), own.invoked);
    if own.invoked == Invoked::Directly {
        cx.position.user = own.position.user;
    }
    let outcome = call(cx);
    (cx.caller, cx.invoking, cx.position.user) = outer;
    outcome
}

fn places(cx: &mut Profiler, own: &Frame) -> Eval<Vec<Option<usize>>> {
    places_of(&own.function.formal_names(), &own.args).or_else(|reason| cx.fail(reason))
}

fn use_method(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    let generic = part(cx, call, 0, frame).and_then(|name| cx.static_string(&name))?;
    let own = cx.state.frame(frame).clone();
    let is_formal = |name: &Name| own.function.formals.iter().any(|formal| formal.name == *name);
    let is_set = |name: &Name| cx.state.get(&Slot::Variable(frame, name.clone())) != Value::Unbound;
    // Some versions of R hand such variables on to the method.
    if own.function.body.assigned_names().iter().any(|name| !is_formal(name) && is_set(name)) {
        return cx.unsupported("a generic assigns variables before it dispatches");
    }
    let first = places(cx, &own)?.iter().position(|&place| place == Some(0)).unwrap_or(0);
    let object = match own.args.get(first) {
        _ if call.arguments.len() > 1 => part(cx, call, 1, frame)?,
        Some(arg) => cx.force(&arg.value)?,
        None => return cx.unsupported("a generic is called with no argument"),
    };
    let value = cx.each(&object, &mut |cx, object| {
        if matches!(object, Value::Opaque(Opaque::Condition(_))) {
            return cx.leave_to_r("only R knows the classes of a condition");
        }
        cx.require_readable(object)?;
        if let (Some(Value::Promise(promise)), 1) = (own.args.get(first).map(|it| &it.value), call.arguments.len()) {
            cx.state.set(Slot::Promise(promise.id), object.clone());
        }
        let search = Dispatch::new(&generic, None, cx.dispatch_classes(object), Some(own.parent));
        call_in_place_of(cx, &own, |cx| match cx.next_method(&search)? {
            Some(_) if cx.stand_in(object).is_some_and(|it| &*it != "S4") => {
                cx.unsupported(format!("`{generic}()` does not take this value on a device"))
            }
            Some(method) => cx.call_method(method, own.args.to_vec()),
            None => cx.fail("no method applies"),
        })
    })?;
    cx.jump(frame, value)
}

fn dispatch_around(cx: &Profiler, frame: Id) -> Eval<Dispatch> {
    let frames = std::iter::successors(Some(frame), |&it| cx.state.frame(it).parent.frame());
    match frames.take(2).find_map(|it| cx.state.frame(it).dispatch.clone()) {
        Some(dispatch) => Ok((*dispatch).clone()),
        None => cx.unsupported("a method that calls the next one must itself be reached by its generic"),
    }
}

/// The arguments as they were given, but with what their formals hold now.
fn passed_on(cx: &mut Profiler, frame: Id) -> Eval<Vec<Arg>> {
    let own = cx.state.frame(frame).clone();
    let current = |(at, (place, arg)): (usize, (Option<usize>, &Arg))| match place.filter(|_| !arg.value.is_missing()) {
        Some(place) => {
            let formal = Expr::Symbol(own.function.formals[place].name.clone());
            Arg { name: arg.name.clone(), value: cx.delay(&formal, frame, false, at) }
        }
        None => arg.clone(),
    };
    let places = places_of(&own.function.formal_names(), &own.args);
    Ok(places.expect("they were matched").into_iter().zip(own.args.iter()).enumerate().map(current).collect())
}

fn next_method(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    let (own, mut args) = (cx.state.frame(frame).clone(), passed_on(cx, frame)?);
    let Some(dispatch) = own.dispatch.clone() else {
        return cx.unsupported("a method that calls the next one must itself be reached by its generic");
    };
    let given = cx.delay_arguments(call, 0, frame)?;
    for extra in cx.match_or_fail(&["generic", "object", "..."], given)?.dots {
        match args.iter().position(|arg| extra.name.is_some() && arg.name == extra.name) {
            Some(at) => args[at] = extra,
            None => args.push(extra),
        }
    }
    let mut search = (*dispatch).clone();
    search.later.retain(|(class, _)| &**class != "default");
    search.later.extend(search.group.is_none().then(|| ("default".into(), true)));
    call_in_place_of(cx, &own, |cx| match cx.next_method(&search)? {
        Some(method) if method.1.method != dispatch.method => cx.call_method(method, args),
        _ => cx.call_default(&search.generic, args),
    })
}

/// The method that comes after those that `dispatch` has counted, on the frame's arguments unless others are `given`.
fn call_s4_method(cx: &mut Profiler, dispatch: Dispatch, given: Option<Vec<Arg>>, frame: Id) -> Eval<Value> {
    let Some(Env::Host(generic)) = dispatch.home else { return cx.unsupported("this is not an S4 method") };
    let signature = cx.import(cx.call_on(".s4_signature", [generic, cx.string_object(&dispatch.generic), cx.job]))?;
    let mut values = Vec::new();
    for name in cx.static_strings(&signature)?.into_iter().flatten() {
        let is_default =
            matches!(cx.state.get(&Slot::Variable(frame, name.clone())), Value::Promise(it) if it.is_default);
        let is_missing = is_default || cx.is_missing_argument(&name, frame);
        values.push(if is_missing { Value::Missing } else { cx.lookup(&name, Env::Frame(frame), false)? });
    }
    let (own, args) = (cx.state.frame(frame).clone(), given.map_or_else(|| passed_on(cx, frame), Ok)?);
    each_form(cx, &values, &mut |cx, values| match cx.s4_method(
        generic,
        &dispatch.generic,
        values,
        dispatch.sides.len(),
    )? {
        Some((function @ Value::Known(_), _)) => call_in_place_of(cx, &own, |cx| cx.call(&function, args.clone())),
        Some(method) => call_in_place_of(cx, &own, |cx| cx.call_method(method, args.clone())),
        None => cx.fail("no method applies"),
    })
}

/// Calls `body` with each combination of the values' alternatives.
fn each_form(
    cx: &mut Profiler,
    values: &[Value],
    body: &mut dyn FnMut(&mut Profiler, &[Value]) -> Eval<Value>,
) -> Eval<Value> {
    let Some(at) = values.iter().position(|value| matches!(value, Value::Choice(_))) else { return body(cx, values) };
    cx.each(&values[at], &mut |cx, form| {
        each_form(cx, &[&values[..at], std::slice::from_ref(form), &values[at + 1..]].concat(), body)
    })
}
