//! `c()`, `list()` and `unlist()`.

use super::builtin::Builtin;
use crate::entry::Takes;
use crate::entry::Trait::*;
use crate::eval::{Args, Profiler};
use crate::host::Kind;
use crate::ir::Gather;
use crate::sites::Eval;
use crate::value::{Arg, Attributes, Column, Shape, Table, Value};
use crate::vector::{Vectors, concatenate};

pub const BUILTINS: &[Builtin] = &[
    Builtin::strict("list", &["..."], |cx, args| {
        if args.dots.iter().any(|arg| arg.value.is_missing()) {
            return cx.fail("an argument is missing");
        }
        let tags = args.dots.iter().map(|arg| arg.name.clone().unwrap_or_default());
        let names = if args.dots.iter().any(|arg| arg.name.is_some()) { cx.strings(tags) } else { Value::Null };
        Ok(Value::list(args.dot_values()).with_attributes(Attributes::default().with("names", names)))
    })
    .takes(Takes::Anything)
    .is(&[Pure, Structural])
    .probe("gappy", "list(a = x, 1)")
    .example("list(x)"),
    Builtin::strict("c", &["...", "recursive", "use.names"], |cx, args| {
        let [is_recursive, uses_names] =
            [cx.static_flag(&args["recursive"], false)?, cx.static_flag(&args["use.names"], true)?];
        combine(cx, args.dots.clone(), is_recursive, uses_names)
    })
    .is(&[Pure, InternalGeneric, Flattens, TakesText])
    .probe("gappy", "c(p = x, 1L, q = TRUE)")
    .example("c(x, y), c(g, g)"),
    Builtin::strict("unlist", &["x", "recursive", "use.names"], unlist)
        .is(&[Pure, InternalGeneric, TakesText])
        .probe("gappy", "unlist(list(p = x, list(q = 1L)))")
        .example("unlist(list(x, y))"),
];

fn unlist(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let [is_recursive, uses_names] =
        [cx.static_flag(&args["recursive"], true)?, cx.static_flag(&args["use.names"], true)?];
    let mut x = cx.open(&args["x"])?;
    if cx.stands_for_text(&x) {
        return Ok(x);
    } else if x.is_list() {
        x = x.with_attributes(Attributes::default().with("names", cx.attribute(&x, "names")?));
    }
    match x {
        list if holds(cx, &list, |it| cx.stands_for_text(it)) => {
            cx.call_named(".unlisted_text", &[list, cx.boolean(uses_names)])
        }
        list if holds(cx, &list, |it| cx.stand_in(it).is_some()) => {
            cx.unsupported("a device can flatten only lists of numbers, strings and other lists")
        }
        list if is_recursive && holds(cx, &list, |it| it.is_list() && holds_factor(cx, it)) => {
            cx.unsupported("a device cannot flatten factors that lie in lists within lists")
        }
        list if holds(cx, &list, |it| cx.inherits(it, "factor")) => {
            cx.call_named(".unlist_factors", &[list, cx.boolean(uses_names)])
        }
        Value::Table(table) => unlist_table(cx, &table, is_recursive, uses_names),
        Value::List(list) if uses_names && !can_be_tags(cx, &list.attributes.get("names"))? => {
            let bare = Value::List(list.clone()).with_attributes(Attributes::default());
            if !is_recursive && list.elements.iter().any(|element| has_lists(&cx.shape_of(element))) {
                return cx.call_named(".join_lists", &[Value::List(list), cx.boolean(true)]);
            }
            cx.call_named(".unlist_named", &[bare, list.attributes.get("names")])
        }
        Value::List(list) if uses_names && cx.static_strings(&list.attributes.get("names"))?.contains(&None) => {
            cx.unsupported("a device cannot flatten a list with a missing name")
        }
        list @ Value::List(_) => {
            let parts =
                cx.as_arguments(&if uses_names { list } else { list.with_attributes(Attributes::default()) })?;
            combine(cx, parts, is_recursive, uses_names)
        }
        atomic => Ok(atomic),
    }
}

/// Whether the `names` of a list say no more than the tags of a call could. Those are known, and not all blank.
fn can_be_tags(cx: &mut Profiler, names: &Value) -> Eval<bool> {
    if cx.origin_of(names).is_none() {
        return Ok(false);
    }
    let tags = cx.static_strings(names)?;
    Ok(tags.is_empty() || tags.iter().any(|tag| tag.as_deref() != Some("")))
}

fn has_lists(shape: &Shape) -> bool {
    shape.alternatives().iter().any(|shape| match shape {
        Shape::Fixed(value) => value.is_list(),
        other => matches!(other, Shape::List(..) | Shape::Table(..)),
    })
}

/// Whether some form of some element is of this kind.
pub fn holds(cx: &Vectors, list: &Value, is_of_kind: impl Fn(&Value) -> bool) -> bool {
    match list {
        Value::List(list) => list.elements.iter().flat_map(Value::alternatives).any(is_of_kind),
        Value::Table(table) => table.shape.alternatives().iter().any(|shape| is_of_kind(&any_value(cx, shape))),
        _ => false,
    }
}

fn holds_factor(cx: &Vectors, list: &Value) -> bool {
    holds(cx, list, |it| cx.inherits(it, "factor") || holds_factor(cx, it))
}

/// A value of this structure, with no meaningful contents.
fn any_value(cx: &Vectors, shape: &Shape) -> Value {
    cx.rebuild(shape, &mut cx.flatten(&Value::Never, shape).into_iter().map(|leaf| cx.fill(leaf, None)))
}

fn combine(cx: &mut Profiler, mut parts: Vec<Arg>, is_recursive: bool, uses_names: bool) -> Eval<Value> {
    for at in 0..parts.len() {
        parts[at].value = match parts[at].value.clone() {
            choice @ Value::Choice(_) => {
                // The branches multiply with each such part.
                cx.spend(4 * parts.len())?;
                return cx.each(&choice, &mut |cx, alternative| {
                    parts[at].value = alternative.clone();
                    combine(cx, parts.clone(), is_recursive, uses_names)
                });
            }
            text if cx.stands_for_text(&text) => text,
            list if list.is_list() && is_recursive => {
                parts[at].value = match uses_names && parts[at].name.is_some() {
                    true => cx.call_named(".unlist_under_tag", &[list])?,
                    false => cx.call_named("unlist", &[list, cx.boolean(true), cx.boolean(uses_names)])?,
                };
                return combine(cx, parts, is_recursive, uses_names);
            }
            list if list.is_list() => cx.open(&list)?,
            Value::Missing => return cx.fail("an argument is missing"),
            other => other,
        };
    }
    let values: Vec<_> = parts.iter().map(|part| part.value.clone()).filter(|value| *value != Value::Null).collect();
    let values = as_any_text(cx, values)?;
    if values.iter().any(|it| cx.stands_for_text(it)) {
        parts.push(Arg::named("use.names", cx.boolean(uses_names)));
        return cx.call(&Value::Known(".joined_text".into()), parts);
    }
    let names = if uses_names { combined_names(cx, &parts)? } else { Value::Null };
    let vectors = values.iter().map(|value| if let Value::Vector(it) = value { Some(it.clone()) } else { None });
    let combined = match vectors.collect::<Option<Vec<_>>>() {
        Some(vectors) if vectors.is_empty() => return Ok(Value::Null),
        Some(vectors) => concatenate(cx, &vectors)?.into(),
        None => concatenate_lists(cx, &values)?,
    };
    let len = cx.length(&combined)?;
    let names = cx.branch(
        if names == Value::Null { cx.ir.of(true) } else { cx.usually(cx.at_most(1, len), "a named vector is empty") },
        |_, has_elements| Ok(if has_elements { names.clone() } else { Value::Null }),
    )?;
    Ok(combined.with_attributes(Attributes::default().with("names", names)))
}

/// Numbers among strings become strings.
pub fn as_strings_if_any(cx: &mut Profiler, values: Vec<Value>) -> Eval<Vec<Value>> {
    let values = as_any_text(cx, values)?;
    if values.iter().any(|it| cx.stands_for_text(it)) {
        return cx.unsupported("a number would become a string, whose text only R can make");
    }
    Ok(values)
}

/// The same, but a number may become text that is not a vector here.
fn as_any_text(cx: &mut Profiler, values: Vec<Value>) -> Eval<Vec<Value>> {
    if !values.iter().any(Value::is_strings) || !values.iter().all(|value| matches!(value, Value::Vector(_))) {
        return Ok(values);
    }
    let as_text = |value: Value| match &value {
        Value::Vector(it) if !value.is_strings() && cx.ir.as_whole(it.len) != Some(0) => {
            let text = cx.call_named("as.character", &[it.with_attributes(Attributes::default()).into()])?;
            Ok(if cx.stands_for_text(&text) { text } else { text.with_attributes(it.attributes.clone()) })
        }
        _ => Ok(value),
    };
    values.into_iter().map(as_text).collect()
}

fn combined_names(cx: &mut Profiler, parts: &[Arg]) -> Eval<Value> {
    let own = parts.iter().map(|part| cx.attribute(&part.value, "names")).collect::<Eval<Vec<_>>>()?;
    let tags_given = parts.iter().any(|part| part.name.is_some());
    if !tags_given && own.iter().all(|names| *names == Value::Null) {
        return Ok(Value::Null);
    }
    let (mut labels, mut has_any) = (Vec::new(), cx.ir.of(tags_given));
    for (part, names) in parts.iter().zip(&own) {
        let (len, tag) = (cx.length(&part.value)?, cx.strings([part.name.clone().unwrap_or_default()]));
        has_any = cx.ir.or(has_any, cx.ir.not(cx.is_null(names)));
        labels.push(cx.each(names, &mut |cx, names| match (&part.name, names, cx.ir.as_whole(len)) {
            (_, Value::Null, Some(1)) => Ok(tag.clone()),
            (None, Value::Vector(_), _) => Ok(names.clone()),
            _ => cx.call_named(".tagged_names", &[tag.clone(), names.clone(), cx.scalar(Kind::Integer, len)]),
        })?);
    }
    cx.branch(has_any, |cx, has_any| if has_any { cx.call_named("c", &labels) } else { Ok(Value::Null) })
}

fn concatenate_lists(cx: &mut Profiler, values: &[Value]) -> Eval<Value> {
    let mut lists = Vec::new();
    for value in values {
        lists.push(match value {
            Value::Vector(_) => cx.over_elements(value, &[], false, &mut |_, element| Ok(element))?,
            Value::List(_) | Value::Table(_) => value.clone(),
            function if function.is_function() => Value::list(vec![function.clone()]),
            other => {
                return cx.unsupported(format!("a device cannot combine {} with other values", cx.describe(other)));
            }
        });
    }
    let fixed = lists.iter().map(|list| if let Value::List(it) = list { Some(it.elements.clone()) } else { None });
    if let Some(elements) = fixed.collect::<Option<Vec<_>>>() {
        return Ok(Value::list(elements.concat()));
    }
    let shapes = lists.iter().map(|list| cx.element_shape(list, &[])).collect::<Eval<Vec<_>>>()?;
    let mut whole: Value = cx.as_table(&lists[0], &cx.join_all(shapes)?).into();
    for list in &lists[1..] {
        whole = cx.append_list(&whole, list)?;
    }
    Ok(whole)
}

/// The elements of a table of vectors lie in order on its heap, or else in a column for each of a few places.
fn unlist_table(cx: &mut Profiler, table: &Table, is_recursive: bool, uses_names: bool) -> Eval<Value> {
    let ir = cx.ir;
    let whole: Value = table.clone().into();
    if let Shape::Fixed(Value::Vector(_)) = table.shape {
        let spelled_out = cx.as_table(&whole, &cx.opened(&table.shape));
        return unlist_table(cx, &spelled_out, is_recursive, uses_names);
    }
    let is_in_order = matches!(table.shape, Shape::Vector { registers, .. } if table.is_packed || registers.is_some());
    let model = match any_value(cx, &table.shape) {
        _ if has_lists(&table.shape) && !is_recursive => {
            return cx.call_named(".join_lists", &[whole, cx.boolean(uses_names)]);
        }
        Value::Null | Value::Never if table.shape.alternatives().len() < 2 => return Ok(Value::Null),
        Value::Vector(model) if is_in_order => model,
        _ => return cx.call_named(".join_vectors", &[whole, cx.boolean(uses_names)]),
    };
    // The model lacks names that only some elements have.
    let may_have_names = matches!(&table.shape, Shape::Vector { attributes, .. }
        if *attributes.get(if attributes.rank == 1 { "dimnames" } else { "names" }) != Shape::Fixed(Value::Null));
    let names = if uses_names { table.attributes.get("names") } else { Value::Null };
    // Lone numbers take their tags as they are, which may then stay the same for all items.
    let are_lone = matches!(&table.shape, Shape::Vector { registers: Some(1), attributes, .. } if attributes.rank == 0);
    if (uses_names && may_have_names) || (names != Value::Null && !are_lone) {
        return cx.call_named(".unlist_named", &[whole.with_attributes(Attributes::default()), names]);
    }
    let (len, data) = match (&table.shape, &table.columns[1..]) {
        (&Shape::Vector { registers: Some(size), .. }, columns) => {
            let (len, dim) = cx.extents(&[ir.of(size as i32), table.len]);
            let element = |index| {
                ir.pack(
                    model.kind.scalar(),
                    columns[..size].iter().map(|it| cx.column_at(it, ir.div(index, dim[0]))).collect(),
                )
            };
            (len, ir.tabulate(len, |index| ir.get(element(index), ir.rem(index, dim[0]))))
        }
        (_, [Column::Same(size), Column::Arrays { heap, .. }, ..]) => (cx.extents(&[*size, table.len]).0, *heap),
        (_, [_, Column::Arrays { heap, used, .. }, ..]) => (*used, *heap),
        _ => return cx.call_named(".join_vectors", &[whole, cx.boolean(uses_names)]),
    };
    let tags = ir.reduce(table.len, |index| vec![(Gather::Max, vec![cx.column_at(&table.columns[0], index)])]);
    let tag = if let Column::Same(tag) = table.columns[0] { tag } else { ir.clamp(tags[0][0], 0, model.kind.code()) };
    let vector = cx.tagged(model.with_data(len, data), tag).with_attributes(Attributes::default().with("names", names));
    cx.branch(cx.usually(cx.at_most(1, table.len), "a list is empty"), |_, has_elements| {
        Ok(if has_elements { vector.clone().into() } else { Value::Null })
    })
}
