//! Functions that call functions, or that look at how they were called.

use super::control::part;
use super::{Args, Builtin, Takes};
use crate::host::Kind;
use crate::profile::state::{Env, Frame, Id, Slot};
use crate::profile::value::*;
use crate::profile::{Eval, Profiler};
use crate::syntax::{Call, Expr, Formal, Function, Literal};
use std::rc::Rc;

pub const BUILTINS: &[Builtin] = &[
    Builtin::lazy("lapply", &["X", "FUN", "..."], lapply),
    Builtin::syntax("replicate", replicate),
    Builtin::strict("do.call", &["what", "args"], do_call).takes(Takes::AnyClass),
    Builtin::syntax("with", |cx, call, frame| match call.arguments.as_slice() {
        [_, expr] if expr.name.is_none() => {
            let data = part(cx, call, 0, frame)?;
            within_data(cx, &data, &expr.value, frame)
        }
        _ => cx.unsupported("`with()` takes the data and then the expression"),
    }),
    Builtin::syntax("missing", |cx, call, frame| {
        let Some(name) = call.assigned_name() else { return cx.fail("`missing()` takes an argument's name") };
        let slot = Slot::Variable(frame, name.clone());
        cx.each(&cx.state.get(&slot), &mut |cx, held| {
            cx.state.set(slot.clone(), held.clone());
            let is_missing = cx.is_missing_argument(&name, frame, true);
            Ok(cx.boolean(is_missing))
        })
    }),
    Builtin::syntax("match.arg", match_arg),
    Builtin::syntax("...length", |cx, _, frame| {
        let count = cx.dots(Env::Frame(frame))?.len();
        Ok(cx.scalar(Kind::Integer, cx.ir.of(count as i32)))
    }),
    Builtin::syntax("::", namespaced),
    Builtin::syntax(":::", namespaced),
    Builtin::syntax("~", |cx, call, frame| {
        let quoted = cx.syntax_object(call.node, frame)?;
        let formula = cx.call_host(".as_formula", &[quoted])?;
        cx.formulas.extend(cx.origin_of(&formula).map(|object| (object, frame)));
        Ok(formula)
    }),
    Builtin::strict(".variable", &["formula", "k", "data"], variable).takes(Takes::AnyClass),
];

fn namespaced(cx: &mut Profiler, call: &Call, _: Id) -> Eval<Value> {
    match call.arguments.iter().filter_map(|argument| argument.value.as_name()).collect::<Vec<_>>().as_slice() {
        [package, name] if matches!(&**package, "base" | "stats" | "utils" | "gpuapply") => {
            cx.lookup_global(name, &**package == "gpuapply")
        }
        [package, name] => {
            cx.call_host("getExportedValue", &[cx.strings([package.clone()]), cx.strings([name.clone()])])
        }
        _ => cx.fail("`::` takes two names"),
    }
}

/// A function, or the one that a string names for the user.
fn as_function(cx: &mut Profiler, value: &Value) -> Eval<Value> {
    if value.is_function() { Ok(value.clone()) } else { cx.lookup(&cx.static_string(value)?, cx.user_env(), true) }
}

fn lapply(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let function = cx.force(&args["FUN"]).and_then(|function| as_function(cx, &function))?;
    let sequence = cx.force(&args["X"])?;
    cx.each(&sequence, &mut |cx, sequence| {
        let classes = cx.classes(sequence);
        let names = cx.attribute(sequence, "names")?;
        let mut apply = |cx: &mut Profiler, element| {
            cx.call(&function, [Arg::plain(element)].into_iter().chain(args.dots.clone()).collect())
        };
        let results = match sequence {
            Value::Vector(vector) if classes.iter().any(|class| matches!(&**class, "factor" | "Date")) => {
                let places = cx.call_named("seq_len", &[cx.scalar(Kind::Integer, vector.len)])?;
                cx.over_elements(&places, &[], false, &mut |cx, place| {
                    let element = cx.call_named("[[", &[sequence.clone(), place])?;
                    apply(cx, element)
                })?
            }
            _ if classes.iter().all(|class| super::traits::has_pure_methods(class)) => {
                cx.over_elements(sequence, &[], false, &mut apply)?
            }
            _ => return cx.unsupported(format!("`lapply()` over an object of class \"{}\"", classes[0])),
        };
        Ok(results.with_attributes(Attributes::default().with("names", names)))
    })
}

fn replicate(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    let args = cx.delay_arguments(call, 0, frame)?;
    let matched =
        crate::profile::calls::match_arguments(&["n", "expr", "simplify"], args).or_else(|reason| cx.fail(reason))?;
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
    let (function, list) = (as_function(cx, &args["what"])?, &args["args"]);
    let name = if let Value::Known(name) = &function { &**name } else { "" };
    let is_long = match list {
        Value::Table(table) => cx.ir.as_small(table.len).is_none() || matches!(name, "rbind" | "cbind"),
        _ => false,
    };
    match name {
        "rbind" if is_long => cx.call_named(".bind_rows", std::slice::from_ref(list)),
        "cbind" if is_long => cx.call_named(".bind_columns", std::slice::from_ref(list)),
        "c" | "sum" | "prod" | "min" | "max" | "any" | "all" | "range" if is_long => {
            let flattened = cx.call_named("unlist", &[list.clone(), cx.boolean(false)])?;
            cx.call(&function, vec![Arg::plain(flattened)])
        }
        _ => {
            let list = cx.as_short_list(list)?;
            let args = cx.as_arguments(&list)?;
            cx.call(&function, args)
        }
    }
}

fn match_arg(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    let choices = match (call.arguments.as_slice(), call.assigned_name()) {
        ([_], Some(name)) => {
            let function = cx.state.frame(frame).function.clone();
            let default =
                function.formals.iter().find(|formal| formal.name == name).and_then(|formal| formal.default.as_ref());
            default.map_or(Ok(Value::Null), |default| cx.eval(default, frame))?
        }
        ([_, choices], _) if choices.name.as_deref().is_none_or(|name| name == "choices") => part(cx, call, 1, frame)?,
        _ => return cx.unsupported("`match.arg()` takes one choice here"),
    };
    let given = part(cx, call, 0, frame)?;
    let (given, choices) = (cx.static_strings(&given)?, cx.static_strings(&choices)?);
    let starts = |choice: &&Option<crate::syntax::Name>| matches!((choice, &given[..]), (Some(choice), [Some(start)]) if choice.starts_with(&**start));
    let chosen = match choices.iter().filter(starts).collect::<Vec<_>>()[..] {
        _ if given.is_empty() || given == choices => choices.first(),
        [only] => Some(only),
        _ => choices.iter().find(|&choice| given == [choice.clone()]),
    };
    match chosen {
        Some(choice) => Ok(cx.literal(&Literal::Character(vec![choice.clone()]))),
        None => cx.fail("`match.arg()` finds no such choice"),
    }
}

/// Evaluates `expr` with the fields of `data` that it names in front of the variables of `parent`.
fn within_data(cx: &mut Profiler, data: &Value, expr: &Expr, parent: Id) -> Eval<Value> {
    let outer = cx.state.frame(parent).clone();
    let frame = cx.state.new_frame(Frame { parent: Env::Frame(parent), caller: Some(parent), ..outer });
    cx.each(data, &mut |cx, data| {
        let data = match data {
            Value::Vector(_) => return cx.unsupported("the data must be a list or a data frame"),
            Value::Null => Value::list(vec![]),
            list => cx.open(list)?,
        };
        for Arg { name, value } in cx.as_arguments(&data)?.into_iter().rev() {
            name.into_iter().for_each(|name| cx.state.set(Slot::Variable(frame, name), value.clone()));
        }
        cx.with_target(frame, |cx| cx.eval(expr, frame))
    })
}

/// A variable of a model formula, as `model.frame()` finds it.
fn variable(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let getter = cx.call_host(".variable_getter", &[args["formula"].clone(), args["k"].clone()])?;
    let Value::Closure(getter) = getter else { return cx.unsupported("this formula") };
    // A formula that the library made of the item's own has the same home.
    let mut sources = cx.origin_of(&args["formula"]).into_iter().collect::<Vec<_>>();
    let mut home = None;
    while let Some(source) = sources.pop().filter(|_| home.is_none()) {
        home = cx.formulas.get(&source).copied();
        sources.extend(cx.query_of(source).objects());
    }
    let closure = Closure { env: home.map_or(getter.env, Env::Frame), ..(*getter).clone() };
    let frame = cx.enter_frame(&closure, vec![])?;
    within_data(cx, &args["data"], &closure.function.body, frame)
}
