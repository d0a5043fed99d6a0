//! Functions that call functions, or that look at how they were called.

use super::builtin::Builtin;
use super::combine::holds;
use super::control::part;
use super::environments::environment_or_callers;
use super::namespaces::namespaced;
use super::subset::has_shared_names;
use crate::entry::Trait::*;
use crate::entry::{ClassTrait, Takes};
use crate::eval::{Args, Profiler};
use crate::host::Kind;
use crate::scope::{Frame, Invoked};
use crate::sites::Eval;
use crate::syntax::{Call, Expr, Formal, Function, Literal, Name};
use crate::value::{Arg, Attributes, Closure, Env, Id, Opaque, Value};
use std::rc::Rc;

pub const BUILTINS: &[Builtin] = &[
    Builtin::lazy("lapply", &["X", "FUN", "..."], lapply)
        .is(&[Functional])
        .dispatches_on(&["[["])
        .probe("gappy", "lapply(x, max, 1)")
        .example("lapply(x, sqrt)"),
    Builtin::syntax("replicate", replicate).probe("gappy", "replicate(2L, x)").example("replicate(n, x)"),
    Builtin::strict("do.call", &["what", "args", "quote", "envir"], do_call)
        .takes(Takes::AnyClass)
        .is(&[Functional, ForcesFirstLate])
        .probe("counts", "do.call(max, list(x, 2.5))")
        .example("do.call(sum, list(x))"),
    Builtin::lazy("forceAndCall", &["n", "FUN", "..."], |cx, args| {
        let count = cx.force(&args["n"]).and_then(|count| cx.count(&count))?;
        let Some(count) = cx.ir.as_whole(count) else { return cx.unsupported("`n` must be a constant") };
        let function = cx.force(&args["FUN"])?;
        args.dots.iter().take(count as usize).try_for_each(|arg| cx.force(&arg.value).map(drop))?;
        cx.call(&function, args.dots.clone())
    })
    .probe("counts", "forceAndCall(1L, max, x)"),
    Builtin::syntax("Recall", |cx, call, frame| {
        let Frame { function, parent, code, .. } = cx.state.frame(frame).clone();
        let args = cx.delay_arguments(call, 0, frame)?;
        cx.call_from(&Value::Closure(Rc::new(Closure { function, env: parent, code })), args, Some(frame))
    })
    .probe("counts", "(function(n) if (n > 1L) n * Recall(n - 1L) else 1L)(x)"),
    Builtin::syntax("missing", |cx, call, frame| {
        let Some(name) = call.arguments[0].value.as_name() else {
            return cx.fail("`missing()` takes an argument's name");
        };
        if cx.state.get(&cx.state.variable(frame, &name)) == Value::Unbound && !cx.is_in_library_code(frame) {
            return cx.fail("`missing()` is given no argument of its own function");
        }
        is_missing(cx, &name, frame, true)
    })
    .arity(1, 1)
    .probe("counts", "(function(a, b) c(missing(a), missing(b)))(x)"),
    Builtin::syntax("match.arg", match_arg)
        .is(&[Reports])
        .probe("counts", r#"(function(how = c("mean", "max")) match.arg(how))("ma")"#),
    // For the library's Vectorize().
    Builtin::strict(".matched_arguments", &[".f", "..."], matched_arguments).takes(Takes::Anything),
    Builtin::strict("match.fun", &["FUN", "descend"], |cx, args| as_applied_function(cx, &args["FUN"]))
        .is(&[Reports])
        .probe("counts", r#"match.fun("max")(x)"#),
    Builtin::syntax("...length", |cx, _, frame| {
        let count = cx.dots(frame)?.len();
        Ok(cx.scalar(Kind::Integer, cx.ir.of(count as i32)))
    })
    .arity(0, 0)
    .probe("counts", "(function(...) ...length())(x, 1)"),
    Builtin::syntax("...names", |cx, _, frame| {
        let dots = cx.dots(frame)?;
        let names = dots.iter().map(|arg| arg.name.clone().unwrap_or_default());
        Ok(if dots.iter().any(|arg| arg.name.is_some()) { cx.strings(names) } else { Value::Null })
    })
    .arity(0, 0)
    .probe("counts", "(function(...) ...names())(a = x, 1)"),
    Builtin::syntax("...elt", |cx, call, frame| {
        let place = part(cx, call, 0, frame)?;
        let (place, dots) = (cx.count(&place)?, cx.dots(frame)?);
        cx.prefer_constant(place)?;
        cx.switch(place, dots.len() + 2, &mut |cx, at| match dots.get(at.wrapping_sub(1)) {
            Some(arg) => cx.force(&arg.value),
            None => cx.fail("`...` has too few arguments"),
        })
    })
    .arity(1, 1)
    .probe("counts", "(function(...) ...elt(2L))(1, x)"),
    Builtin::syntax("::", namespaced).probe("counts", "stats::sd(1:x)"),
    Builtin::syntax(":::", namespaced).probe("counts", "stats:::sd(1:x)"),
];

/// A default counts as missing in its `own` frame, but not in a function that it is passed on to.
fn is_missing(cx: &mut Profiler, name: &Name, frame: Id, is_own: bool) -> Eval<Value> {
    let slot = cx.state.variable(frame, name);
    let held = cx.read(slot.clone());
    // Only an argument can be missing, so other forms need no branch.
    if !held.alternatives().iter().any(|it| matches!(it, Value::Promise(_) | Value::Missing | Value::Dots(_))) {
        return Ok(cx.boolean(is_own && cx.is_missing_host_dot(&held)));
    }
    cx.each(&held, &mut |cx, form| {
        if form != &held {
            cx.state.set(slot.clone(), form.clone());
        }
        match form {
            _ if is_own && cx.is_missing_host_dot(form) => Ok(cx.boolean(true)),
            Value::Promise(it) if it.is_default => Ok(cx.boolean(is_own)),
            Value::Promise(it) => match &it.expr {
                Expr::Symbol(given) => is_missing(cx, given, it.frame, false),
                _ => Ok(cx.boolean(false)),
            },
            _ => Ok(cx.boolean(cx.is_missing_argument(name, frame))),
        }
    })
}

/// A function, or the one that a string names for the user.
fn as_function(cx: &mut Profiler, value: &Value) -> Eval<Value> {
    match value {
        _ if value.is_function() => Ok(value.clone()),
        Value::Object(it) if value.is_shared("symbol") => {
            let name = cx.import(cx.call_on("as.character", [it.id]))?;
            as_function(cx, &name)
        }
        _ => cx.each_string(value, &mut |cx, name| cx.lookup(name, cx.user_env(), true)),
    }
}

/// The same, for a functional. R's own would hand `$` the code of their call for the name of a field.
fn as_applied_function(cx: &mut Profiler, value: &Value) -> Eval<Value> {
    let function = as_function(cx, value)?;
    if function.alternatives().iter().any(Value::takes_field) { cx.refuse_unwritten_field() } else { Ok(function) }
}

fn lapply(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let function = cx.force(&args["FUN"]).and_then(|function| as_applied_function(cx, &function))?;
    let sequence = cx.force(&args["X"])?;
    cx.each(&sequence, &mut |cx, sequence| {
        let is_unusual = |class: &Name| !cx.class_is(class, ClassTrait::PureMethods) || &**class == "difftime";
        let needs_list = cx.classes(sequence).iter().any(is_unusual)
            || (matches!(sequence, Value::Object(_)) && !sequence.is_list());
        let sequence = &if needs_list { elements_of(cx, sequence)? } else { sequence.clone() };
        let classes = cx.classes(sequence);
        if !classes.is_empty() {
            cx.check_stand_in(&"lapply".into(), std::slice::from_ref(sequence))?;
        }
        let (names, loops) = (cx.attribute(sequence, "names")?, cx.rolled.len());
        let mut apply = |cx: &mut Profiler, element| {
            let value = cx.call(&function, [Arg::plain(element)].into_iter().chain(args.dots.clone()).collect())?;
            if cx.rolled.len() > loops { cx.outlasting_turn(&value) } else { Ok(value) }
        };
        let results = match sequence {
            Value::Vector(vector) if classes.iter().any(|class| cx.class_is(class, ClassTrait::ElementsKeepClass)) => {
                let places = cx.call_named("seq_len", &[cx.scalar(Kind::Integer, vector.len)])?;
                cx.over_elements(&places, &[], false, &mut |cx, place| {
                    let element = cx.call_named("[[", &[sequence.clone(), place])?;
                    apply(cx, element)
                })?
            }
            _ if classes.iter().all(|class| cx.class_is(class, ClassTrait::PureMethods) && &**class != "difftime")
                && cx.stand_in(sequence).is_none() =>
            {
                cx.over_elements(sequence, &[], false, &mut apply)?
            }
            _ => return cx.unsupported(format!("`lapply()` over an object of class \"{}\"", classes[0])),
        };
        Ok(results.with_attributes(Attributes::default().with("names", names)))
    })
}

/// What `lapply()` goes over, for an object that the library does not know.
fn elements_of(cx: &mut Profiler, object: &Value) -> Eval<Value> {
    let list = cx.call_named("as.list", std::slice::from_ref(object))?;
    if cx.classes(&list).is_empty() { Ok(list) } else { cx.call_named(".elements_by_method", &[list]) }
}

fn replicate(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    let args = cx.delay_arguments(call, 0, frame)?;
    let matched = cx.match_or_fail(&["n", "expr", "simplify"], args)?;
    let [count, expr, simplify] = <[Value; 3]>::try_from(matched.values).expect("there are three formals");
    let body = match expr {
        Value::Promise(promise) => promise.expr.clone(),
        constant => Expr::Literal(cx.static_contents(&constant)?),
    };
    let function =
        Rc::new(Function { node: call.node, formals: vec![Formal { name: "...".into(), default: None }], body });
    let closure = Closure { function, env: Env::Frame(frame), code: cx.state.frame(frame).code };
    let items = cx.call_from(&Value::Known("integer".into()), vec![Arg::plain(count)], Some(frame))?;
    let simplify = if simplify.is_missing() { cx.strings(["array"]) } else { simplify };
    let args = vec![Arg::plain(items), Arg::plain(Value::Closure(Rc::new(closure))), Arg::named("simplify", simplify)];
    cx.call_from(&Value::Known("sapply".into()), args, Some(frame))
}

fn do_call(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    if let (Value::Vector(_), false) = (&args["what"], args["envir"].is_missing()) {
        return cx.unsupported("`do.call()` takes a function, and not its name, beside `envir`");
    }
    let (function, list) = (as_function(cx, &args["what"])?, &args["args"]);
    if *list == Value::Null {
        return cx.fail("the arguments are not a list");
    }
    let name = if let Value::Known(name) = &function { &**name } else { "" };
    let is_long = match list {
        Value::Table(table) => cx.ir.as_small(table.len).is_none() || matches!(name, "rbind" | "cbind"),
        Value::List(_) => matches!(name, "rbind" | "cbind") && !has_shared_names(cx, list)?,
        _ => false,
    };
    match name {
        _ if is_long && holds(cx, list, |it| it.is_code() || cx.has_holes(it)) => {
            cx.unsupported("R would evaluate the code that is among these arguments")
        }
        _ if is_long && (cx.is(name, Flattens) || matches!(name, "rbind" | "cbind")) => {
            let has_objects = holds(cx, list, |it| !cx.classes(it).is_empty() && !cx.stands_for_text(it));
            cx.call_named(
                ".call_with_many",
                &[function.clone(), cx.strings([name]), list.clone(), cx.boolean(has_objects)],
            )
        }
        _ => {
            let list = cx.as_short_list(list)?;
            let (given, env) = (cx.as_arguments(&list)?, environment_or_callers(cx, &args["envir"])?);
            if cx.static_flag(&args["quote"], false)? {
                return call_with_values(cx, &function, given, env);
            }
            cx.each_of_parts(&given, &mut |cx, given| {
                let given = given.iter().map(|arg| as_evaluated(cx, arg, env)).collect::<Eval<_>>()?;
                call_with_values(cx, &function, given, env)
            })
        }
    }
}

/// `do.call()` evaluates an argument that is code.
fn as_evaluated(cx: &mut Profiler, arg: &Arg, env: Env) -> Eval<Arg> {
    if arg.value.is_code() || cx.has_holes(&arg.value) {
        Ok(Arg { name: arg.name.clone(), value: cx.promise_of_code(&arg.value, env)? })
    } else if arg.value.alternatives().contains(&Value::Opaque(Opaque::Code)) {
        cx.unsupported("R would evaluate the code that is among these arguments")
    } else {
        Ok(arg.clone())
    }
}

fn call_with_values(cx: &mut Profiler, function: &Value, given: Vec<Arg>, env: Env) -> Eval<Value> {
    match env {
        Env::Frame(frame) if cx.is_in_library_code(frame) => cx.call_from(function, given, Some(frame)),
        Env::Frame(frame) => cx.invoke(Invoked::WithValues, function, given, Some(frame)),
        _ => cx.invoke(Invoked::FromOutside, function, given, cx.caller),
    }
}

/// The arguments as a list, in the order of a function's formals and under their names.
fn matched_arguments(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let function = match &args[".f"] {
        Value::Closure(closure) => Some(closure.function.clone()),
        Value::Known(name) => cx.library(name),
        _ => None,
    };
    let Some(function) = function else { return cx.unsupported("a device does not know this function's arguments") };
    let formals = function.formal_names();
    let matched = cx.match_or_fail(&formals, args.dots.clone())?;
    if !matched.dots.is_empty() {
        return cx.unsupported("`Vectorize()` passes nothing through `...` on a device");
    }
    let given = formals.iter().zip(matched.values).filter(|(_, value)| !value.is_missing());
    cx.call(&Value::Known("list".into()), given.map(|(name, value)| Arg::named(name, value)).collect())
}

fn match_arg(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    let args = cx.delay_arguments(call, 0, frame)?;
    let symbol = args.first().and_then(Arg::symbol);
    let matched = cx.match_or_fail(&["arg", "choices", "several.ok"], args)?;
    let [given, choices, several] = <[Value; 3]>::try_from(matched.values).expect("there are three formals");
    let choices = match (choices, symbol) {
        (Value::Missing, Some(name)) => {
            let function = cx.state.frame(frame).function.clone();
            let default =
                function.formals.iter().find(|formal| formal.name == name).and_then(|formal| formal.default.as_ref());
            default.map_or(Ok(Value::Null), |default| cx.eval(default, frame))?
        }
        (choices, _) => cx.force(&choices)?,
    };
    let (given, several) = (cx.force(&given)?, cx.force(&several)?);
    if !several.is_missing() || cx.attribute(&choices, "names")? != Value::Null {
        let several = if several.is_missing() { cx.boolean(false) } else { several };
        return cx.call_host(".matched_choices", &[given, choices, several]);
    }
    let choices = cx.static_strings(&choices)?;
    let choose = |cx: &mut Profiler, given: &[Option<Name>]| {
        let starts = |choice: &&Option<Name>| matches!((choice, given), (Some(choice), [Some(start)]) if !start.is_empty() && choice.starts_with(&**start));
        let chosen = match choices.iter().filter(starts).collect::<Vec<_>>()[..] {
            _ if given.is_empty() || given == choices => choices.first(),
            [only] => Some(only),
            _ => choices.iter().find(|&choice| given == [choice.clone()]),
        };
        match chosen {
            Some(choice) => Ok(cx.literal(&Literal::Character(vec![choice.clone()]))),
            None => cx.fail("`match.arg()` finds no such choice"),
        }
    };
    cx.each(&given, &mut |cx, given| match cx.origin_of(given) {
        Some(_) => cx.static_strings(given).and_then(|given| choose(cx, &given)),
        None => cx.each_string(given, &mut |cx, given| choose(cx, &[Some(given.clone())])),
    })
}
