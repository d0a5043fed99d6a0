//! Environments, and their variables by name. An item may change only its own.

use super::builtin::Builtin;
use super::control::part;
use super::scopes::frame_of_fields;
use crate::entry::Takes;
use crate::entry::Trait::*;
use crate::eval::{Args, Profiler, Search};
use crate::scope::Invoked;
use crate::sites::Eval;
use crate::syntax::{Argument, Call};
use crate::value::{Closure, Env, Id, Value};
use std::rc::Rc;

pub const NO_STACK: &str = "a device has no stack of calls to ask about";

const fn on_any_class(name: &'static str, formals: &'static [&'static str], lower: super::builtin::Lower) -> Builtin {
    Builtin::strict(name, formals, lower).takes(Takes::AnyClass)
}

pub const BUILTINS: &[Builtin] = &[
    on_any_class("new.env", &["hash", "parent", "size"], |cx, args| {
        let (parent, caller) = (environment_or_callers(cx, &args["parent"])?, cx.caller.expect("code calls it"));
        Ok(Value::Environment(cx.new_scope(caller, parent)))
    })
    .is(&[NeedsNoArgument])
    .probe("counts", "is.null(new.env()$x)")
    .example("new.env()$a"),
    on_any_class("list2env", &["x", "envir", "parent", "hash", "size"], list_to_environment)
        .probe("counts", "list2env(list(a = x))$a"),
    on_any_class("environment", &["fun"], |cx, args| match &args["fun"] {
        Value::Missing | Value::Null => {
            environment_or_callers(cx, &Value::Missing).and_then(|env| cx.env_as_value(env))
        }
        Value::Closure(closure) => cx.env_as_value(closure.env),
        other => match cx.home_of_formula(other) {
            Some(home) => cx.env_as_value(Env::Frame(home)),
            None => {
                let object = cx.origin_of(other).map_or_else(|| cx.function_object(other), Ok)?;
                cx.env_as_value(Env::Host(object))
            }
        },
    })
    .is(&[NeedsNoArgument])
    .probe("counts", "environment()$x"),
    on_any_class("environment<-", &["fun", "value"], |cx, args| match &args["fun"] {
        Value::Closure(it) => {
            Ok(Value::Closure(Rc::new(Closure { env: cx.as_env(&args["value"])?, ..(**it).clone() })))
        }
        _ => cx.unsupported("a device changes the environment only of a function"),
    })
    .probe("counts", "`environment<-`(function() x, list2env(list(x = 1L)))() + x"),
    Builtin::syntax("parent.frame", parent_frame).probe("counts", "(function() parent.frame()$x)()"),
    on_any_class("parent.env", &["env"], |cx, args| match &args["env"] {
        &Value::Environment(frame) => cx.env_as_value(cx.state.frame(frame).parent),
        shared => cx.call_host(".enclosure_of", std::slice::from_ref(shared)),
    })
    .probe("counts", "parent.env(new.env())$x"),
    on_any_class("globalenv", &[], |cx, _| cx.named_environment("global")).probe("counts", "is.environment(f())"),
    on_any_class("baseenv", &[], |cx, _| cx.named_environment("base")).probe("counts", "f()$pi * x"),
    on_any_class("emptyenv", &[], |cx, _| cx.named_environment("empty")).probe("counts", r#"exists("x", f())"#),
    on_any_class("get", &["x", "pos", "envir", "mode", "inherits"], |cx, args| {
        find(cx, args, &args["pos"], &mut |cx, found| found.map_or_else(|| cx.fail("a variable is not found"), Ok))
    })
    .probe("counts", r#"get("x"), get("a", list(a = x))"#),
    on_any_class("get0", &["x", "envir", "mode", "inherits", "ifnotfound"], |cx, args| {
        let otherwise = if args["ifnotfound"].is_missing() { &Value::Null } else { &args["ifnotfound"] };
        find(cx, args, &Value::Missing, &mut |_, found| Ok(found.unwrap_or(otherwise.clone())))
    })
    .probe("counts", r#"get0("x"), get0("no such", ifnotfound = x)"#),
    on_any_class("exists", &["x", "where", "envir", "frame", "mode", "inherits"], |cx, args| {
        if !args["frame"].is_missing() {
            return cx.unsupported(NO_STACK);
        }
        let (env, search) = search_of(cx, args, &args["where"])?;
        cx.each_string(&args["x"], &mut |cx, name| {
            cx.find_variable(name, env, search, &mut |cx, home| Ok(cx.boolean(home.is_some())))
        })
    })
    .probe("counts", r#"exists("x"), exists("no such"), exists("x", mode = "function")"#),
    Builtin::syntax("rm", remove).probe("counts", r#"local({ y <- 1; rm(y); exists("y", inherits = FALSE) })"#),
    on_any_class("assign", &["x", "value", "pos", "envir"], |cx, args| {
        let place = if args["envir"].is_missing() { &args["pos"] } else { &args["envir"] };
        match place {
            Value::Missing | Value::Environment(_) => {
                let frame = environment_or_callers(cx, place)?.frame().expect("it is the item's");
                set_variable(cx, frame, &args["x"], &args["value"])
            }
            _ => cx.static_string(&args["x"]).and_then(|name| cx.refuse_write(&name)),
        }
    })
    .takes(Takes::Anything)
    .probe("counts", r#"local({ assign("y", x); y })"#),
];

/// The environment that an argument gives, or else that of the code which calls the builtin.
pub fn environment_or_callers(cx: &mut Profiler, given: &Value) -> Eval<Env> {
    if given.is_missing() { Ok(Env::Frame(cx.caller.expect("code calls it"))) } else { cx.as_env(given) }
}

/// `$` and `[[`.
pub fn own_variable(cx: &mut Profiler, frame: Id, name: &Value) -> Eval<Value> {
    let search = Search { inherits: false, callable: false };
    cx.each_string(name, &mut |cx, name| {
        cx.find_variable(name, Env::Frame(frame), search, &mut |cx, home| {
            home.map_or(Ok(Value::Null), |it| cx.lookup(name, it, false))
        })
    })
}

pub fn set_variable(cx: &mut Profiler, frame: Id, name: &Value, value: &Value) -> Eval<Value> {
    cx.each_string(name, &mut |cx, name| {
        cx.assign(name, frame, value.clone());
        Ok(value.clone())
    })
}

fn search_of(cx: &mut Profiler, args: &Args, position: &Value) -> Eval<(Env, Search)> {
    let env = match (&args["envir"], position) {
        (Value::Missing, list) if list.is_list() => {
            let nothing = cx.named_environment("empty").and_then(|it| cx.as_env(&it))?;
            Env::Frame(frame_of_fields(cx, list, &["~".into()], cx.caller.expect("code calls it"), nothing)?)
        }
        (Value::Missing, place) | (place, _) => environment_or_callers(cx, place)?,
    };
    let mode = if args["mode"].is_missing() { "any".into() } else { cx.static_string(&args["mode"])? };
    if !matches!(&*mode, "any" | "function") {
        return cx.unsupported("a device looks for any variable or for a function, and for no other `mode`");
    }
    let inherits = cx.static_flag(&args["inherits"], true)?;
    Ok((env, Search { inherits, callable: &*mode == "function" }))
}

fn find(
    cx: &mut Profiler,
    args: &Args,
    position: &Value,
    then: &mut dyn FnMut(&mut Profiler, Option<Value>) -> Eval<Value>,
) -> Eval<Value> {
    let (env, search) = search_of(cx, args, position)?;
    cx.each_string(&args["x"], &mut |cx, name| {
        cx.find_variable(name, env, search, &mut |cx, home| {
            let value = home.map(|home| cx.lookup(name, home, search.callable)).transpose()?;
            then(cx, value)
        })
    })
}

/// The frame's own variables, as written or in `list`.
fn remove(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    let mut names = Vec::new();
    for Argument { name, value } in &call.arguments {
        match (name.as_deref(), value.as_name()) {
            (None, Some(variable)) => names.push(variable),
            (Some("list"), _) => {
                names.extend(cx.eval(value, frame).and_then(|it| cx.static_strings(&it))?.into_iter().flatten())
            }
            _ => return cx.refuse_write("an environment"),
        }
    }
    for name in names {
        let search = Search { inherits: false, callable: false };
        cx.find_variable(&name, Env::Frame(frame), search, &mut |cx, home| {
            cx.warn_of(&name, cx.ir.of(home.is_none()), "a variable that is to be removed is not found");
            cx.settle().map(|()| Value::Null)
        })?;
        cx.scopes.state.set(cx.state.variable(frame, &name), Value::Unbound);
    }
    Ok(Value::Null)
}

fn list_to_environment(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let home = match &args["envir"] {
        Value::Missing | Value::Null => {
            let parent = environment_or_callers(cx, &args["parent"])?;
            cx.new_scope(cx.caller.expect("code calls it"), parent)
        }
        &Value::Environment(frame) => frame,
        _ => return cx.refuse_write("an environment"),
    };
    for field in cx.as_short_list(&args["x"]).and_then(|list| cx.as_arguments(&list))? {
        let Some(name) = field.name else { return cx.fail("an element has no name") };
        cx.assign(&name, home, field.value);
    }
    Ok(Value::Environment(home))
}

fn parent_frame(cx: &mut Profiler, call: &Call, mut frame: Id) -> Eval<Value> {
    let given = if call.arguments.is_empty() { None } else { Some(part(cx, call, 0, frame)?) };
    let generations = given.map_or(Ok(cx.ir.of(1)), |count| cx.count(&count))?;
    let Some(generations @ 1..) = cx.ir.as_whole(generations) else { return cx.unsupported("`n` must be a constant") };
    for left in (0..generations).rev() {
        let own = cx.state.frame(frame).clone();
        frame = match (own.invoked, own.caller) {
            (Invoked::Directly | Invoked::WithValues, Some(caller)) => caller,
            (Invoked::Indirectly, Some(caller)) if cx.is_in_library_code(frame) => caller,
            // The frame of lapply() or its like, whose own variables no one means to read.
            (Invoked::Indirectly, _) if left == 0 => {
                let base = cx.named_environment("namespace:base").and_then(|it| cx.as_env(&it))?;
                cx.new_scope(frame, base)
            }
            _ => return cx.unsupported(NO_STACK),
        };
    }
    cx.env_as_value(Env::Frame(frame))
}
