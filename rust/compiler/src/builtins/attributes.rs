//! Reading and setting attributes. The setters keep labels as long as what they label.

use super::builtin::{Builtin, Lower};
use super::conditions::condition_inherits;
use super::types::type_name;
use crate::entry::Takes;
use crate::entry::Trait::*;
use crate::eval::Profiler;
use crate::host::Kind;
use crate::ir::ValueId;
use crate::setup::ROption;
use crate::sites::Eval;
use crate::syntax::{Literal, Name};
use crate::value::{Attributes, List, Opaque, Value, Vector, is_of_library};

/// Those that `class<-` takes for a type or a shape, and does not set.
const BASIC_CLASSES: &[&str] = &[
    "array",
    "character",
    "complex",
    "double",
    "expression",
    "function",
    "integer",
    "list",
    "logical",
    "matrix",
    "numeric",
    "pairlist",
    "raw",
];

const fn setter(name: &'static str, lower: Lower) -> Builtin {
    Builtin::strict(name, &["x", "value"], lower).is(&[Pure, Structural, IgnoresNames])
}

pub const BUILTINS: &[Builtin] = &[
    Builtin::strict("length", &["x"], |cx, args| cx.length(&args["x"]).map(|len| cx.scalar(Kind::Integer, len)))
        .is(&[Pure, Structural, InternalGeneric, SetUpOnAnyClass, ReadsAllAtOnce])
        .probe("gappy", "each_form"),
    Builtin::strict("names", &["x"], |cx, args| match &args["x"] {
        Value::Environment(_) => cx.unsupported("a device cannot list the variables of an environment"),
        x => cx.attribute(x, "names").and_then(|names| cx.demand(&names)),
    })
    .is(&[Pure, Structural, InternalGeneric])
    .probe("gappy", "each_form"),
    Builtin::strict("dim", &["x"], |cx, args| cx.attribute(&args["x"], "dim"))
        .is(&[Pure, Structural, InternalGeneric])
        .probe("gappy", "each_form"),
    Builtin::strict("dimnames", &["x"], |cx, args| cx.attribute(&args["x"], "dimnames"))
        .is(&[Pure, Structural, InternalGeneric])
        .probe("gappy", "each_form"),
    Builtin::strict("attr", &["x", "which", "exact"], |cx, args| {
        let which = cx.static_string(&args["which"])?;
        let is_exact = cx.static_flag(&args["exact"], false)?;
        let names = attribute_names(cx, &args["x"]);
        let name = match names.iter().filter(|name| name.starts_with(&*which)).collect::<Vec<_>>()[..] {
            [only] if !is_exact => only,
            ref several if !is_exact && several.len() > 1 => {
                // An item may have only one of them.
                let (mut lacks_own, mut has_other) = (cx.ir.of(true), cx.ir.of(false));
                for &name in several {
                    let is_absent = cx.attribute(&args["x"], name).map(|value| cx.is_null(&value))?;
                    match *name == which {
                        true => lacks_own = is_absent,
                        false => has_other = cx.ir.or(has_other, cx.ir.not(is_absent)),
                    }
                }
                cx.replay_if(cx.ir.and(lacks_own, has_other), "an attribute may be matched in part");
                &which
            }
            _ => &which,
        };
        if *name != which {
            cx.matched_partially(ROption::WarnsOfPartialAttributes, &which, name);
        }
        visible_attribute(cx, &args["x"], name).and_then(|value| cx.demand(&value))
    })
    .takes(Takes::AnyClass)
    .is(&[Pure, Structural])
    .probe("gappy", r#"attr(x, "nam")"#)
    .example(r#"attr(x, "names")"#),
    Builtin::strict("attributes", &["x"], |cx, args| {
        cx.require_readable(&args["x"])?;
        let names = attribute_names(cx, &args["x"]);
        all_attributes(cx, &args["x"], &names, &[])
    })
    .takes(Takes::AnyClass)
    .is(&[Pure, Structural])
    .probe("gappy", "each_form")
    .example("attributes(x)"),
    Builtin::strict("class", &["x"], |cx, args| class(cx, &args["x"]))
        .takes(Takes::AnyClass)
        .is(&[Pure, Structural])
        .probe("gappy", "each_form"),
    Builtin::strict("inherits", &["x", "what"], |cx, args| {
        if args["what"] == Value::Null {
            return cx.fail("the class is NULL");
        }
        let wanted = cx.static_strings(&args["what"])?;
        if let Value::Opaque(Opaque::Condition(signal)) = args["x"] {
            return condition_inherits(cx, signal, &wanted);
        }
        let Value::Vector(classes) = class(cx, &args["x"])? else { unreachable!("classes are strings") };
        let is_wanted = |class| cx.ir.any(wanted.iter().map(|name| cx.ir.eq(class, cx.intern(name))));
        Ok(cx.boolean(cx.ir.exists(classes.len, |index| is_wanted(cx.ir.get(classes.data, index)))))
    })
    .takes(Takes::AnyClass)
    .is(&[Pure, Structural])
    .probe("gappy", r#"inherits(x, c("a", "numeric"))"#)
    .example(r#"inherits(x, "a")"#),
    Builtin::strict("unclass", &["x"], |cx, args| match cx.classes(&args["x"])[..] {
        [] => Ok(args["x"].clone()),
        _ => set_attribute(cx, &args["x"], "class", &Value::Null),
    })
    .takes(Takes::AnyClass)
    .is(&[Pure, Structural])
    .probe("gappy", "each_form"),
    setter("names<-", |cx, args| set_attribute(cx, &args["x"], "names", &args["value"]))
        .is(&[InternalGeneric, TakesText])
        .dispatches_on(&["as.character"])
        .probe("gappy", r#"`names<-`(x, "a")"#)
        .example("`names<-`(x, letters[1:6])"),
    setter("dim<-", |cx, args| {
        let x = set_attribute(cx, &args["x"], "dim", &args["value"])?;
        Ok(x.attributes().map_or(x.clone(), |it| x.with_attributes(it.clone().with("names", Value::Null))))
    })
    .is(&[InternalGeneric])
    .probe("gappy", "`dim<-`(x, c(2L, 2L))")
    .example("`dim<-`(x, 2:3)"),
    setter("dimnames<-", |cx, args| set_attribute(cx, &args["x"], "dimnames", &args["value"]))
        .is(&[InternalGeneric])
        .probe("gappy", r#"`dimnames<-`(matrix(x, 2L), list(NULL, c("a", "b")))"#)
        .example("`dimnames<-`(m, list(1:2, 3:4))"),
    setter("class<-", |cx, args| set_class(cx, &args["x"], &args["value"]))
        .takes(Takes::AnyClass)
        .probe("gappy", r#"`class<-`(x, "a"), `class<-`(matrix(x), c("matrix", "array"))"#)
        .example(r#"`class<-`(x, "a")"#),
    Builtin::strict("attr<-", &["x", "which", "value"], |cx, args| {
        set_attribute(cx, &args["x"], &cx.static_string(&args["which"])?, &args["value"])
    })
    .takes(Takes::AnyClass)
    .is(&[Pure, Structural])
    .probe("gappy", r#"`attr<-`(x, "a", 1)"#)
    .example(r#"`attr<-`(x, "a", y)"#),
    setter("attributes<-", |cx, args| {
        let mut given = cx.as_short_list(&args["value"]).and_then(|list| cx.as_lazy_arguments(&list))?;
        given.sort_by_key(|it| it.name.as_deref() != Some("dim"));
        let bare = cx.open(&args["x"])?.with_attributes(Attributes::default());
        given.iter().try_fold(bare, |x, it| {
            cx.each(&it.value, &mut |cx, value| set_attribute(cx, &x, it.name.as_deref().unwrap_or_default(), value))
        })
    })
    .takes(Takes::AnyClass)
    .probe("gappy", "`attributes<-`(x, list(dim = 4L))")
    .example("`attributes<-`(x, NULL)"),
];

/// An attribute as R code sees it.
fn visible_attribute(cx: &mut Profiler, x: &Value, name: &str) -> Eval<Value> {
    match cx.attribute(x, name)? {
        stored if name == "row.names" && stored != Value::Null => cx.call_named(".spelled_out_row_names", &[stored]),
        value => Ok(value),
    }
}

fn attribute_names(cx: &Profiler, x: &Value) -> Vec<Name> {
    match (x, x.attributes()) {
        (Value::Object(object), _) => object.outline.attributes.clone(),
        (Value::Closure(_), _) => cx.host_function(x).map_or(vec![], |(_, outline)| outline.attributes),
        (Value::Opaque(Opaque::TryError), _) => vec!["class".into(), "condition".into()],
        (_, Some(it)) => {
            let others = it.others.iter().map(|(name, _)| name.clone()).filter(|it| !is_of_library(it));
            let mut names: Vec<Name> = it.dim.first().map(|_| "dim".into()).into_iter().chain(others).collect();
            // R gives `names` first, and promises no order for the rest.
            names.sort_by_key(|name| &**name != "names");
            names
        }
        _ => vec![],
    }
}

/// The list of `found`, and of those attributes among `names` that this item has.
fn all_attributes(cx: &mut Profiler, x: &Value, names: &[Name], found: &[(Name, Value)]) -> Eval<Value> {
    let Some((name, others)) = names.split_first() else {
        let (names, values): (Vec<_>, _) = found.iter().cloned().unzip();
        return Ok(if found.is_empty() {
            Value::Null
        } else {
            Value::list(values).with_attributes(Attributes::default().with("names", cx.strings(names)))
        });
    };
    let value = visible_attribute(cx, x, name)?;
    cx.each(&value, &mut |cx, value| {
        let found: Vec<_> =
            found.iter().cloned().chain((*value != Value::Null).then(|| (name.clone(), value.clone()))).collect();
        all_attributes(cx, x, others, &found)
    })
}

fn class(cx: &mut Profiler, x: &Value) -> Eval<Value> {
    match (cx.classes(x), cx.dim(x)?.len()) {
        (classes, _) if !classes.is_empty() => Ok(cx.strings(classes)),
        (_, 0) if x.is_function() => Ok(cx.strings(["function"])),
        (_, 0) => type_name(cx, x, "numeric"),
        (_, 2) => Ok(cx.strings(["matrix", "array"])),
        _ => Ok(cx.strings(["array"])),
    }
}

/// Some versions of R take the two classes of a matrix as implied, and set none.
fn set_class(cx: &mut Profiler, x: &Value, value: &Value) -> Eval<Value> {
    if cx.is_own_string(value) {
        return set_attribute(cx, x, "class", value);
    }
    let is_of_matrix = cx.static_strings(value)?.iter().map(Option::as_deref).eq([Some("matrix"), Some("array")]);
    if !is_of_matrix || !cx.holds(".class_of_matrix_is_implied", []) {
        return set_attribute(cx, x, "class", value);
    }
    if cx.dim(x)?.len() != 2 {
        return cx.fail("the class of a matrix is given to something else");
    }
    set_attribute(cx, x, "class", &Value::Null)
}

fn set_attribute(cx: &mut Profiler, x: &Value, name: &str, value: &Value) -> Eval<Value> {
    let (ir, x) = (cx.ir, cx.open(x)?);
    let Some(mut attributes) = x.attributes().cloned() else {
        return if x == Value::Null && *value == Value::Null {
            Ok(x)
        } else {
            cx.unsupported(format!("a device cannot give attributes to {}", cx.describe(&x)))
        };
    };
    let len = cx.length(&x)?;
    match (name, value) {
        ("", _) => return cx.fail("an attribute has no name"),
        ("dim", Value::Null) => attributes = Attributes { dim: vec![], ..attributes }.with("dimnames", Value::Null),
        ("names", _) if attributes.dim.len() == 1 => {
            if *value != Value::Null {
                let count = cx.length(value)?;
                cx.replay_if(ir.lt(count, len), "an array is given too few names");
            }
            let labels = match value {
                Value::Null => Value::Null,
                Value::Vector(it) if it.kind == Kind::Character => {
                    Value::list(vec![it.with_attributes(Attributes::default()).into()])
                }
                other => Value::list(vec![other.clone()]),
            };
            return set_attribute(cx, &x, "dimnames", &labels);
        }
        (_, Value::Null) => attributes.set(name, Value::Null),
        ("dim", _) => {
            let given = cx.numbers(value)?;
            if (!given.attributes.is_empty() && !cx.is_in_library()) || attributes.has("tsp") {
                return cx.unsupported("dimensions must be plain numbers, and not be given to a time series");
            }
            let rank = if ir.is_uniform(given.len) && cx.decide(ir.eq(given.len, ir.constant(cx.sample(given.len)))) {
                cx.sample(given.len).as_whole()
            } else {
                None
            };
            let Some(rank @ 1..=16) = rank else { return cx.unsupported("the number of dimensions differs by item") };
            if rank == 1 && attributes.has("names") && !cx.is_in_library() {
                return cx.unsupported("an array of one dimension would keep `names` beside its `dimnames`");
            }
            let (area, dim) =
                cx.extents(&(0..rank as i32).map(|axis| cx.as_length(ir.get(given.data, axis))).collect::<Vec<_>>());
            let fits = if cx.same_size(area, len).is_some() { ir.of(true) } else { ir.eq(area, len) };
            cx.fail_if(ir.not(fits), "the dimensions do not match the length");
            attributes = Attributes { dim: cx.empty_unless(fits, &dim), ..attributes }.with("dimnames", Value::Null);
            // Loops over rows and columns are simpler when the length is their product.
            if let Value::Vector(vector) = &x {
                let len = attributes.dim.iter().fold(ir.of(1), |area, &extent| ir.area(area, extent));
                return Ok(Vector { len, attributes, origin: None, ..(**vector).clone() }.into());
            }
        }
        ("names", _) => attributes.set(name, as_labels(cx, value, len, true)?),
        ("dimnames", _) => {
            let dimnames = as_dimnames(cx, value, &attributes.dim)?;
            attributes.set(name, dimnames);
        }
        ("class", _) if cx.is_own_string(value) => {
            return cx.each_string(value, &mut |cx, class| set_attribute(cx, &x, name, &cx.strings([class.clone()])));
        }
        ("class", _) => match cx.static_strings(value)? {
            classes if matches!(&classes[..], [Some(class)] if BASIC_CLASSES.contains(&&**class)) => {
                return cx.unsupported("a device cannot change a type by `class<-`");
            }
            classes
                if classes.contains(&Some("factor".into()))
                    && !cx.is_in_library()
                    && matches!(&x, Value::Vector(it) if it.kind != Kind::Integer) =>
            {
                return cx.leave_to_r("a factor is not made of integers");
            }
            classes => attributes
                .set(name, if classes.is_empty() { Value::Null } else { cx.literal(&Literal::Character(classes)) }),
        },
        ("row.names", Value::Vector(it)) if it.kind == Kind::Double && !cx.is_in_library() => {
            return cx.leave_to_r("row names are doubles");
        }
        _ => attributes.set(name, value.clone()),
    }
    Ok(x.with_attributes(attributes))
}

/// Strings, as many as `len`. Too few are an error, unless it `pads`.
fn as_labels(cx: &mut Profiler, value: &Value, len: ValueId, pads: bool) -> Eval<Value> {
    let ir = cx.ir;
    let labels = match value {
        Value::Later(_) => return Ok(value.clone()),
        _ if cx.stand_in(value).is_some() => value.clone(),
        Value::Vector(it)
            if it.kind == Kind::Character && (it.attributes.is_empty() || (!pads && it.attributes.dim.is_empty())) =>
        {
            value.clone()
        }
        Value::Object(it) if !value.is_list() => return cx.unsupported(format!("labels of type {}", it.type_name)),
        other => cx.call_named("as.character", std::slice::from_ref(other))?,
    };
    if cx.stand_in(&labels).is_some() {
        return cx.call_named(".text_as_labels", &[labels, cx.scalar(Kind::Integer, len)]);
    }
    let Value::Vector(labels) = labels else { return cx.unsupported("labels must be strings") };
    if cx.same_size(labels.len, len).is_some() {
        return Ok(Vector { len, ..(*labels).clone() }.into());
    }
    cx.fail_if(
        if pads { ir.lt(len, labels.len) } else { ir.ne(len, labels.len) },
        "the labels do not match the length",
    );
    Ok(labels.with_data(len, ir.tabulate(len, |index| cx.element_or_na(&labels, index))).into())
}

fn as_dimnames(cx: &mut Profiler, value: &Value, dim: &[ValueId]) -> Eval<Value> {
    let Value::List(list) = cx.as_short_list(value)? else { return cx.fail("`dimnames` is not a list") };
    if dim.is_empty() || list.elements.len() > dim.len() {
        return cx.fail("`dimnames` does not match the dimensions");
    } else if list.elements.is_empty() {
        return Ok(Value::Null);
    }
    let mut elements = Vec::new();
    for (axis, &extent) in dim.iter().enumerate() {
        elements.push(cx.each(list.elements.get(axis).unwrap_or(&Value::Null), &mut |cx, labels| {
            let is_put_off = matches!(labels, Value::Later(_)) || cx.stand_in(labels).is_some();
            let count = if is_put_off { cx.ir.of(1) } else { cx.length(labels)? };
            cx.branch(
                cx.usually(cx.at_most(1, count), &format!("axis {} has no labels", axis + 1)),
                |cx, has_labels| {
                    if has_labels { as_labels(cx, labels, extent, false) } else { Ok(Value::Null) }
                },
            )
        })?);
    }
    let attributes = if list.elements.len() == dim.len() { list.attributes.clone() } else { Attributes::default() };
    Ok(List { elements, attributes, origin: None }.into())
}
