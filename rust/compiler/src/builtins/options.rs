//! R's options. An item may set some for a while, as long as nothing that it then calls reads them unseen.

use super::builtin::Builtin;
use crate::entry::Takes;
use crate::eval::{Args, Profiler};
use crate::scope::Slot;
use crate::sites::Eval;
use crate::syntax::Name;
use crate::value::{Arg, Attributes, Value};

pub const BUILTINS: &[Builtin] = &[
    Builtin::lazy("getOption", &["x", "default"], |cx, args| {
        let name = cx.force(&args["x"])?;
        let value = cx.each_string(&name, &mut option)?;
        cx.branch(cx.is_null(&value), |cx, is_unset| match &args["default"] {
            default if is_unset && !default.is_missing() => cx.force(default),
            _ => Ok(value.clone()),
        })
    })
    .probe("counts", r#"getOption("no such", x), getOption("digits")"#),
    Builtin::strict("options", &["..."], options)
        .takes(Takes::AnyClass)
        .probe("counts", r#"{ old <- options(digits = 3L); y <- getOption("digits"); options(old); x + y }"#),
];

fn usual_option(cx: &mut Profiler, name: &Name) -> Eval<Value> {
    cx.import(cx.call_on(".option", [cx.string_object(name), cx.job]))
}

fn option(cx: &mut Profiler, name: &Name) -> Eval<Value> {
    let changed = cx.read(Slot::Options);
    cx.each(&changed, &mut |cx, changed| {
        let Value::Dots(all) = changed else { unreachable!("options are held under their names") };
        all.iter()
            .find(|it| it.name.as_ref() == Some(name))
            .map_or_else(|| usual_option(cx, name), |it| Ok(it.value.clone()))
    })
}

fn options(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let given = match &args.dots[..] {
        [] => return cx.unsupported("`options()` needs the names of those that it is to give"),
        [Arg { name: None, value }] if value.is_list() => cx.as_arguments(value)?,
        all => all.to_vec(),
    };
    let (mut names, mut values) = (Vec::new(), Vec::new());
    for Arg { name, value } in given {
        let own = name.clone().map_or_else(|| cx.static_string(&value), Ok)?;
        values.push(option(cx, &own)?);
        if name.is_some() {
            set_option(cx, &own, &value)?;
        }
        names.push(own);
    }
    Ok(Value::list(values).with_attributes(Attributes::default().with("names", cx.strings(names))))
}

fn set_option(cx: &mut Profiler, name: &Name, value: &Value) -> Eval<Value> {
    let usual = usual_option(cx, name)?;
    let Some(origin) = cx.origin_of(value) else { return cx.unsupported("an option must be the same for all items") };
    let changed = if cx.origin_of(&usual) == Some(origin) {
        None
    } else {
        let stored = cx.call_on(".as_option", [cx.string_object(name), origin]);
        if !cx.exists(stored) {
            return cx.refuse(format!("it changes the option `{name}`"), "set the option before, outside FUN");
        }
        Some(Arg::named(name, cx.import(stored)?))
    };
    cx.each(&cx.state.get(&Slot::Options), &mut |cx, earlier| {
        let Value::Dots(earlier) = earlier else { unreachable!("options are held under their names") };
        let others = earlier.iter().filter(|it| it.name.as_ref() != Some(name)).cloned();
        cx.state.set(Slot::Options, Value::Dots(others.chain(changed.clone()).collect()));
        Ok(Value::Null)
    })
}
