//! `[`, `[[` and `$`.

use super::builtin::Builtin;
use super::environments::own_variable;
use crate::entry::Trait::*;
use crate::eval::{Args, Profiler, axis_labels};
use crate::host::Kind;
use crate::ir::{MAX_LENGTH, ValueId};
use crate::setup::ROption;
use crate::sites::Eval;
use crate::syntax::{Literal, Name};
use crate::value::{Arg, Attributes, List, Signal, Value, Vector};
use crate::vector::{Positions, flat, gather, position_of, selected_cell};

pub const OUT_OF_BOUNDS: &str = "a subscript is out of bounds";

pub const BUILTINS: &[Builtin] = &[
    Builtin::strict("[", &["x", "...", "drop"], |cx, args| match (&args["x"], &args.dot_values()[..]) {
        (Value::Null, _) => Ok(Value::Null),
        (x, [] | [Value::Missing]) => whole(cx, x),
        (x, [index]) => by_one_index(cx, x, index, &args["drop"]),
        (x, indices) if x.is_list() => {
            let drop = (!args["drop"].is_missing()).then(|| Arg::named("drop", args["drop"].clone()));
            let given = [x].into_iter().chain(indices).cloned().map(Arg::plain).chain(drop);
            cx.call(&Value::Known(".cells_of_list".into()), given.collect())
        }
        (x, indices) => {
            let drops = drops(cx, &args["drop"])?;
            by_axes(cx, x, indices, drops)
        }
    })
    .is(&[Pure, InternalGeneric, View, KeepsFormula, IgnoresNames, TakesGaps])
    .probe("gappy", r#"x[-1L], x[c("b", "z")], x[x > 0], x[9L], matrix(x, 2L)[2L, ]"#)
    .example("x[n], d[n, ], d[n, n - 1L], m[n - 1L, ]"),
    Builtin::strict("[[", &["x", "...", "exact", "drop"], element)
        .is(&[Pure, Structural, InternalGeneric, ReadsOneVariable, IgnoresNames, TakesGaps])
        .probe("gappy", r#"x[["b"]], fails(x[[9L]])"#)
        .example(r#"x[[n]], d[["y"]]"#),
    Builtin::strict("$", &["x", "name"], |cx, args| match &args["x"] {
        Value::Null => Ok(Value::Null),
        &Value::Environment(frame) => own_variable(cx, frame, &args["name"]),
        Value::Vector(_) => cx.fail("`$` is used on an atomic vector"),
        list if list.is_list() && !has_shared_names(cx, list)? => {
            cx.call_named(".field_of_own_names", &[list.clone(), args["name"].clone()])
        }
        list => by_name(cx, list, &cx.static_string(&args["name"])?, true),
    })
    .is(&[Pure, Structural, InternalGeneric, ReadsOneVariable, IgnoresNames])
    .probe("gappy", "list(ab = x)$a")
    .example("d$x"),
];

/// The labels that an index picks. They stay shared if it is.
fn pick_labels(cx: &mut Profiler, labels: &Value, index: &Value, positions: Positions) -> Eval<Value> {
    cx.each(labels, &mut |cx, labels| match labels {
        Value::Vector(vector) if !index.is_missing() => {
            let picked = gather(cx, vector, positions);
            let origins = cx.origin_of(labels).zip(cx.origin_of(index));
            let origin = origins.map(|(labels, index)| cx.call_on(".picked_labels", [labels, index]));
            Ok(Vector { origin, ..picked }.into())
        }
        Value::Later(_) if !index.is_missing() => cx.call_named(".later_labels", &[labels.clone(), index.clone()]),
        _ => Ok(labels.clone()),
    })
}

/// An index that is a matrix with a column for each axis of `x`, as the places that it names.
pub fn as_plain_index(cx: &mut Profiler, x: &Value, index: &Value) -> Eval<Value> {
    let rank = cx.dim(x)?.len();
    match index {
        Value::Vector(it) if rank > 0 && it.kind != Kind::Logical && it.attributes.dim.len() == 2 => {
            let by_cell = cx.usually(cx.ir.eq(it.attributes.dim[1], rank as i32), "a matrix index has other columns");
            if cx.ir.as_bool(by_cell) == Some(false) {
                return Ok(index.clone());
            }
            cx.replay_if(cx.ir.not(by_cell), "a matrix index has other columns");
            let layout = x.attributes().map(Attributes::layout).unwrap_or_default();
            cx.call_named(".places_of_cells", &[index.clone(), x.with_attributes(layout)])
        }
        _ => Ok(index.clone()),
    }
}

/// `x[]` keeps all attributes but the times of a series, and any class but a table's or a factor's.
fn whole(cx: &mut Profiler, x: &Value) -> Eval<Value> {
    let classes = cx.classes(x);
    let x = if classes.is_empty() { x.clone() } else { cx.open(x)? };
    let Some(mut attributes) = x.attributes().cloned() else { return Ok(x) };
    attributes.set("tsp", Value::Null);
    if !classes.iter().any(|class| matches!(&**class, "table" | "factor")) {
        attributes.set("class", Value::Null);
    }
    Ok(x.with_attributes(attributes))
}

fn drops(cx: &mut Profiler, drop: &Value) -> Eval<ValueId> {
    if drop.is_missing() { Ok(cx.ir.of(true)) } else { cx.option(drop) }
}

pub fn by_one_index(cx: &mut Profiler, x: &Value, index: &Value, drop: &Value) -> Eval<Value> {
    let (ir, index) = (cx.ir, as_plain_index(cx, x, index)?);
    let (len, names) = (cx.length(x)?, cx.attribute(x, "names")?);
    let index = match &index {
        // Which elements of a list are picked decides the structure of the result.
        Value::Vector(it)
            if x.is_list() && cx.origin_of(&index).is_some() && ir.as_small(cx.constant_if_small(it.len)).is_some() =>
        {
            cx.literal(&cx.static_contents(&index)?)
        }
        _ => index,
    };
    let positions = Positions::new(cx, &index, len, &names)?;
    let names = pick_labels(cx, &names, &index, positions)?;
    let picked: Value = match x {
        Value::Vector(vector) => gather(cx, vector, positions).into(),
        list if list.is_list() => {
            let places = positions.as_index(cx, None);

            let pick = |cx: &mut Profiler, position| {
                cx.branch(cx.is_within(position, len), |cx, is_within| {
                    if is_within { cx.element(list, position) } else { Ok(Value::Null) }
                })
            };
            match ir.as_small(cx.constant_if_small(positions.count)) {
                Some(count) => cx.unroll(count, &mut |cx, at| pick(cx, positions.at(cx, at)))?,
                None => cx.over_elements(&places, &[], false, &mut |cx, place| {
                    cx.only_element(&place, "it").and_then(|it| pick(cx, position_of(cx, it)))
                })?,
            }
        }
        other => return cx.unsupported(format!("a device cannot index {}", cx.describe(other))),
    };
    let named = Attributes::default().with("names", names.clone());
    // An array of one dimension stays one, unless it `drops` and fewer than two elements are picked.
    let stays_array = if cx.dim(x)?.len() == 1 {
        let keeps = ir.not(drops(cx, drop)?);
        cx.replay_if(ir.and(keeps, ir.eq(positions.count, 0)), "nothing is picked from an array that is not dropped");
        cx.usually(ir.or(keeps, ir.lt(1, positions.count)), "one element is picked")
    } else {
        ir.of(false)
    };
    cx.branch(stays_array, |cx, stays_array| {
        if !stays_array {
            return Ok(picked.with_attributes(named.clone()));
        }
        let dimnames = cx.attribute(x, "dimnames")?;
        let dimnames = cx.each(&dimnames, &mut |_, it| {
            Ok(it.attributes().map_or(Value::Null, |own| Value::list(vec![names.clone()]).with_attributes(own.clone())))
        })?;
        let class = cx.attribute(x, "class")?;
        Ok(picked.with_attributes(
            Attributes { dim: vec![positions.count], others: vec![] }.with("dimnames", dimnames).with("class", class),
        ))
    })
}

/// The positions along each axis. One past the end is an error.
pub fn positions_by_axis(cx: &mut Profiler, x: &Vector, indices: &[Value]) -> Eval<Vec<Positions>> {
    if indices.len() != x.attributes.dim.len() {
        return cx.fail("the number of subscripts is wrong");
    }
    let (ir, mut all) = (cx.ir, Vec::new());
    for (axis, (index, &extent)) in indices.iter().zip(&x.attributes.dim).enumerate() {
        let labels = axis_labels(cx, &x.attributes.get("dimnames"), axis)?;
        let positions = Positions::new(cx, index, extent, &labels)?;
        let kind = if let Value::Vector(it) = index { Some((it.kind, it.len)) } else { None };
        if let Some((Kind::Logical, len)) = kind {
            cx.fail_if(ir.not(cx.at_most(len, extent)), "a logical subscript is too long");
        }
        if let (Value::Vector(given), Some((Kind::Double, len)), Some(_)) = (index, kind, cx.handler(Signal::Warning)) {
            let is_huge =
                |at| ir.not(ir.or(cx.fits_integer(ir.get(given.data, at)), ir.is_nan(ir.get(given.data, at))));
            cx.replay_if(ir.exists(len, is_huge), "a subscript is too large for an integer");
        }
        cx.sweep(positions.count, |at| {
            let position = positions.at(cx, at);
            let is_na = ir.and(ir.lt(position, 0), ir.of(!matches!(kind, Some((Kind::Character, _)))));
            cx.fail_if(ir.not(ir.or(cx.is_within(position, extent), is_na)), OUT_OF_BOUNDS);
            vec![]
        });
        all.push(positions);
    }
    Ok(all)
}

fn by_axes(cx: &mut Profiler, x: &Value, indices: &[Value], drops: ValueId) -> Eval<Value> {
    let Value::Vector(x) = x else { return cx.unsupported(format!("a device cannot index {}", cx.describe(x))) };
    let (ir, axes) = (cx.ir, positions_by_axis(cx, x, indices)?);
    let (len, dim) = cx.extents(&axes.iter().map(|axis| axis.count).collect::<Vec<_>>());
    let data = ir.tabulate(len, |index| {
        let (position, is_within) = selected_cell(cx, x, &axes, &dim, index);
        ir.guarded(is_within, cx.na(x.kind), || ir.get(x.data, position))
    });
    let dimnames = cx.each(&x.attributes.get("dimnames"), &mut |cx, dimnames| {
        let Value::List(dimnames) = dimnames else { return Ok(Value::Null) };
        let mut elements = Vec::new();
        for ((labels, index), &positions) in dimnames.elements.iter().zip(indices).zip(&axes) {
            let has_any = if *labels == Value::Null {
                ir.of(true)
            } else {
                cx.usually(cx.at_most(1, positions.count), "a selection is empty")
            };
            elements.push(cx.branch(has_any, |cx, has_any| {
                if has_any { pick_labels(cx, labels, index, positions) } else { Ok(Value::Null) }
            })?);
        }
        Ok(List { elements, attributes: dimnames.attributes.clone(), origin: None }.into())
    })?;
    let class = if cx.inherits(&Value::Vector(x.clone()), "table") { x.attributes.get("class") } else { Value::Null };
    let whole = x
        .with_data(len, data)
        .with_attributes(Attributes { dim, others: vec![] }.with("dimnames", dimnames).with("class", class));
    cx.branch(drops, |cx, drops| if drops { drop_axes(cx, &whole, &[], 0) } else { Ok(whole.clone().into()) })
}

/// Drops the axes of one element, from `axis` on. `kept` has the earlier ones that stay.
fn drop_axes(cx: &mut Profiler, x: &Vector, kept: &[usize], axis: usize) -> Eval<Value> {
    let (ir, dim) = (cx.ir, &x.attributes.dim);
    if let Some(&extent) = dim.get(axis) {
        return cx.branch(
            cx.usually(ir.ne(extent, 1), &format!("axis {} of a selection has one element", axis + 1)),
            |cx, stays| {
                let kept: Vec<_> = kept.iter().copied().chain(stays.then_some(axis)).collect();
                drop_axes(cx, x, &kept, axis + 1)
            },
        );
    }
    let labels = cx.each(&x.attributes.get("dimnames"), &mut |cx, dimnames| match (dimnames, kept) {
        (Value::Null, _) => Ok(Value::Null),
        (_, &[axis]) => axis_labels(cx, dimnames, axis),
        _ if kept.len() == dim.len() => Ok(dimnames.clone()),
        _ => cx.call_named(
            ".kept_labels",
            &[dimnames.clone(), cx.integers(kept.iter().map(|&axis| ir.of(axis as i32 + 1)).collect())],
        ),
    })?;
    let attributes = match kept.len() {
        0 | 1 => Attributes::default().with("names", labels),
        _ => Attributes { dim: kept.iter().map(|&axis| dim[axis]).collect(), ..x.attributes.clone() }
            .with("dimnames", labels),
    };
    Ok(x.with_attributes(attributes).into())
}

pub fn has_shared_names(cx: &mut Profiler, list: &Value) -> Eval<bool> {
    cx.attribute(list, "names").map(|names| cx.origin_of(&names).is_some())
}

/// The position of a name that is known now, among names that are.
pub fn static_position(cx: &mut Profiler, list: &Value, name: &str, is_partial: bool) -> Eval<Option<usize>> {
    let names = cx.attribute(list, "names")?;
    let names = cx.static_strings(&names)?;
    let starts = |found: &Option<Name>| found.as_deref().is_some_and(|found| is_partial && found.starts_with(name));
    let exact = names.iter().position(|found| found.as_deref() == Some(name) && !name.is_empty());
    Ok(exact.or(names.iter().position(starts).filter(|_| names.iter().filter(|found| starts(found)).count() == 1)))
}

fn by_name(cx: &mut Profiler, list: &Value, name: &Name, is_partial: bool) -> Eval<Value> {
    if !list.is_list() {
        return cx.unsupported(format!("a device cannot take a field of {}", cx.describe(list)));
    }
    match static_position(cx, list, name, is_partial)? {
        Some(at) => {
            if static_position(cx, list, name, false)?.is_none() {
                let names = cx.attribute(list, "names").and_then(|names| cx.static_strings(&names))?;
                cx.matched_partially(ROption::WarnsOfPartialFields, name, names[at].as_deref().unwrap_or_default());
            }
            cx.element(list, cx.ir.of(at as i32)).and_then(|element| cx.demand(&element))
        }
        None => Ok(Value::Null),
    }
}

/// The position of the one element that `[[` names, or -1.
pub fn single_position(cx: &mut Profiler, x: &Value, indices: &[Value]) -> Eval<ValueId> {
    let (ir, dim) = (cx.ir, if indices.len() == 1 { vec![cx.length(x)?] } else { cx.dim(x)? });
    if indices.is_empty() || dim.len() != indices.len() {
        return cx.fail("the number of subscripts is wrong");
    }
    let mut positions = Vec::new();
    for (axis, index) in indices.iter().enumerate() {
        let place = match index {
            Value::Vector(it) if it.kind == Kind::Character => {
                let labels = if indices.len() == 1 {
                    cx.attribute(x, "names")?
                } else {
                    cx.attribute(x, "dimnames").and_then(|it| axis_labels(cx, &it, axis))?
                };
                cx.call_named(".places_of_names", &[index.with_attributes(Attributes::default()), labels])?
            }
            number => number.clone(),
        };
        let place = cx.numbers(&place)?;
        let position = position_of(cx, cx.first(&place));
        let is_odd = ir.and(ir.not(cx.at_most(0, position)), ir.of(!index.is_strings()));
        cx.replay_if(ir.or(ir.ne(place.len, 1), is_odd), "the index of `[[` is not one positive number");
        if place.kind == Kind::Double && cx.catcher().is_some() {
            cx.replay_if(ir.le(MAX_LENGTH, position), "the index of `[[` is huge");
        }
        positions.push(position);
    }
    if let [position] = positions[..] {
        return Ok(position);
    }
    let is_within = ir.all(std::iter::zip(&positions, &dim).map(|(&position, &extent)| cx.is_within(position, extent)));
    cx.fail_if(ir.not(is_within), OUT_OF_BOUNDS);
    Ok(ir.select(is_within, flat(ir, &positions, &dim), -1))
}

fn element(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let (ir, x, indices) = (cx.ir, &args["x"], args.dot_values());
    let is_name = matches!(&indices[..], [Value::Vector(it)] if it.kind == Kind::Character);
    let exact = (!args["exact"].is_missing()).then(|| cx.static_contents(&args["exact"])).transpose()?;
    let [is_exact, is_partial] = [1, 0].map(|flag| exact == Some(Literal::Logical(vec![flag])));
    let is_exact = is_exact || exact.is_none();
    if *x == Value::Null {
        return Ok(Value::Null);
    } else if let (&Value::Environment(frame), [name]) = (x, &indices[..]) {
        return own_variable(cx, frame, name);
    } else if x.is_list()
        && is_name
        && cx.origin_of(&indices[0]).is_some()
        && has_shared_names(cx, x)?
        && (is_exact || is_partial)
    {
        return by_name(cx, x, &cx.static_string(&indices[0])?, is_partial);
    }
    if !is_exact && indices.iter().any(Value::is_strings) {
        return cx.unsupported("`[[` matches these names only exactly");
    }
    let (position, len) = (single_position(cx, x, &indices)?, cx.length(x)?);
    let is_within = cx.is_within(position, len);
    if let Value::Vector(vector) = x {
        cx.fail_if(ir.not(is_within), OUT_OF_BOUNDS);
        return Ok(vector
            .with_data(ir.of(1), ir.pack(vector.kind.scalar(), vec![cx.element_or_na(vector, position)]))
            .into());
    }
    cx.switch(cx.flag_as_int(ir.not(is_within)), 2, &mut |cx, is_outside| match is_outside {
        0 => cx.element(x, cx.checked(position, is_within)).and_then(|element| cx.demand(&element)),
        _ if is_name => Ok(Value::Null),
        _ => cx.fail(OUT_OF_BOUNDS),
    })
}
