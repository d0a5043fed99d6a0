//! `[<-`, `[[<-` and `$<-`.

use super::builtin::Builtin;
use super::combine::as_strings_if_any;
use super::environments::set_variable;
use super::subset::{
    OUT_OF_BOUNDS, as_plain_index, has_shared_names, positions_by_axis, single_position, static_position,
};
use crate::entry::Takes;
use crate::entry::Trait::*;
use crate::eval::Profiler;
use crate::host::Kind;
use crate::ir::{Gather, MAX_LENGTH, Scalar, ValueId};
use crate::sites::Eval;
use crate::syntax::Literal;
use crate::value::{Attributes, List, Opaque, Signal, Table, Value, Vector};
use crate::vector::{
    Positions, TOO_LONG, Vectors, check_lengths, common_type, cycle, holds_for_all, scatter, selected_cell,
};
use std::rc::Rc;

const GROWS: &str = "an assignment makes a vector longer";

pub const BUILTINS: &[Builtin] = &[
    Builtin::strict("[<-", &["x", "...", "value"], |cx, args| {
        // R mostly gives an empty x back for an empty value, whatever the indices, so a failure here is not sure.
        if cx.handler(Signal::Error).is_some() {
            let sizes = [cx.length(&args["x"])?, cx.length(&args["value"])?];
            cx.replay_if(cx.ir.eq(cx.ir.max(sizes[0], sizes[1]), 0), "nothing is assigned to nothing");
        }
        match (&args["x"], &args.dot_values()[..], &args["value"]) {
            (x, [index], value) if x.is_list() || value.is_list() => {
                cx.call_named(".replace_in_list", &[x.clone(), index.clone(), value.clone()])
            }
            (Value::Null, _, value) if cx.length(value).map(|len| cx.ir.as_whole(len))? == Some(0) => Ok(Value::Null),
            (Value::Null, indices, value @ Value::Vector(vector)) => {
                cx.replay_if(cx.ir.eq(vector.len, 0), "nothing is assigned to NULL");
                replace_in_vector(cx, &Value::Null, indices, value)
            }
            (x, indices, value) => replace_in_vector(cx, x, indices, value),
        }
    })
    .is(&[Pure, Structural, InternalGeneric, AssignsLast, IgnoresNames, TakesGaps])
    .probe("gappy", r#"`[<-`(x, 6L, value = 1L), `[<-`(table(halves) * x[[1L]], "p", value = 0)"#)
    .example("`[<-`(x, n, y[1]), `[<-`(d, n, 1L, value = p)"),
    Builtin::strict("[[<-", &["x", "...", "value"], |cx, args| match (&args["x"], &args.dot_values()[..]) {
        // A function often edits its own call, only to keep it.
        (code @ Value::Opaque(Opaque::Code), _) => Ok(code.clone()),
        (Value::Vector(_), indices) => {
            cx.each(&args["value"], &mut |cx, value| replace_element(cx, &args["x"], indices, value))
        }
        (list, [name @ Value::Vector(text)]) if text.kind == Kind::Character => {
            set_field(cx, list, name, &args["value"])
        }
        (Value::Null, _) if args["value"] == Value::Null => Ok(Value::Null),
        (Value::Null, indices) if matches!(args["value"], Value::Choice(_)) => cx
            .each(&args["value"], &mut |cx, value| {
                cx.call_named("[[<-", &[&[Value::Null], indices, std::slice::from_ref(value)].concat())
            }),
        (list, indices) => {
            let list = if *list == Value::Null { Value::list(vec![]) } else { cx.open(list)? };
            let position = single_position(cx, &list, indices)?;
            set_element(cx, &list, position, &args["value"])
        }
    })
    .takes(Takes::AnyLast)
    .is(&[Pure, Structural, InternalGeneric, AssignsLast, IgnoresNames, TakesGaps])
    .probe("gappy", r#"`[[<-`(x, "b", value = 1)"#)
    .example("`[[<-`(x, n, y[1])"),
    Builtin::strict("$<-", &["x", "name", "value"], |cx, args| match &args["x"] {
        code @ Value::Opaque(Opaque::Code) => Ok(code.clone()),
        list => set_field(cx, list, &args["name"], &args["value"]),
    })
    .takes(Takes::AnyLast)
    .is(&[Pure, Structural, InternalGeneric, IgnoresNames])
    .probe("gappy", "local({ y <- list(a = 1); y$b <- x; y })")
    .example(r#"`$<-`(d, "z", y)"#),
];

fn replace_element(cx: &mut Profiler, x: &Value, indices: &[Value], value: &Value) -> Eval<Value> {
    let len = cx.length(value)?;
    cx.fail_if(cx.ir.ne(len, 1), "the replacement is not of length one");
    if matches!(indices, [Value::Vector(name)] if name.kind == Kind::Character) {
        let (index, (x, value)) = (as_plain_index(cx, x, &indices[0])?, promote(cx, x, value)?);
        return cx.call_named(".replace_by_name", &[x.into(), index, value.into()]);
    }
    let position = single_position(cx, x, indices)?;
    let (x, value) = promote(cx, x, value)?;
    write_at(cx, x, Positions { count: cx.ir.of(1), array: cx.ir.pack(Scalar::Int, vec![position]) }, &value)
}

/// Both vectors, in the type that holds both.
fn promote(cx: &mut Profiler, x: &Value, value: &Value) -> Eval<(Vector, Vector)> {
    let pair = as_strings_if_any(cx, vec![x.clone(), value.clone()])?;
    let pair = [cx.atomic(&pair[0])?, cx.atomic(&pair[1])?];
    let model = common_type(cx, &pair)?;
    let [x, value] =
        pair.map(|it| model.with_data(it.len, cx.stored_as(&it, model.kind)).with_attributes(it.attributes.clone()));
    Ok((x, value))
}

fn replace_in_vector(cx: &mut Profiler, target: &Value, indices: &[Value], value: &Value) -> Eval<Value> {
    let (ir, (x, value)) = (cx.ir, promote(cx, target, value)?);
    let index = match indices {
        [] => Value::Missing,
        [index] => as_plain_index(cx, target, index)?,
        _ => return write_by_axes(cx, x, indices, &value),
    };
    let mask = match &index {
        Value::Vector(mask)
            if mask.kind == Kind::Logical
                && ir.as_whole(value.len) == Some(1)
                && cx.same_size(mask.len, x.len).is_some() =>
        {
            Some(mask)
        }
        Value::Vector(names) if names.kind == Kind::Character => {
            return cx.call_named(".replace_part_by_name", &[x.into(), index, value.into()]);
        }
        Value::Vector(mask) if mask.kind == Kind::Logical => {
            cx.replay_if(ir.not(cx.at_most(mask.len, x.len)), "a logical index is longer than its vector");
            None
        }
        _ => None,
    };
    if mask.is_some() || index.is_missing() {
        check_lengths(cx, x.len, &value, false);
        let is_replaced = |at| mask.map_or(ir.of(true), |mask| cx.truth(ir.get(mask.data, at)).is_true);
        let data = ir.tabulate(x.len, |at| ir.select(is_replaced(at), cycle(cx, &value, at), ir.get(x.data, at)));
        return Ok(Vector { data, ..x }.into());
    }
    let positions = Positions::new(cx, &index, x.len, &Value::Null)?;
    write_at(cx, x, positions, &value)
}

fn write_by_axes(cx: &mut Profiler, x: Vector, indices: &[Value], value: &Vector) -> Eval<Value> {
    cx.replay_if(cx.ir.and(cx.ir.eq(x.len, 0), cx.ir.eq(value.len, 0)), "nothing is assigned to an empty array");
    let axes = positions_by_axis(cx, &x, indices)?;
    let (count, counts) = cx.extents(&axes.iter().map(|axis| axis.count).collect::<Vec<_>>());
    check_lengths(cx, count, value, true);
    cx.replay_if(cx.ir.and(cx.ir.eq(count, 0), cx.ir.lt(1, value.len)), "several values are assigned to no place");
    let data = scatter(cx, &x, count, value, |index| selected_cell(cx, &x, &axes, &counts, index));
    Ok(Vector { data, ..x }.into())
}

/// The length that a vector needs to hold these positions.
fn needed_length(cx: &Vectors, len: ValueId, positions: Positions) -> ValueId {
    let ir = cx.ir;
    let is_inside = |position| cx.at_most(ir.add(ir.min(position, MAX_LENGTH), 1), len);
    if holds_for_all(cx, &cx.vector(Kind::Integer, positions.count, positions.array), |it| {
        ir.or(cx.is_within(it, len), ir.lt(it, 0))
    }) {
        return len;
    }
    let last = ir.reduce(positions.count, |index| vec![(Gather::Max, vec![positions.at(cx, index)])])[0][0];
    // Nobody assigns into an empty vector but to make it longer.
    let stays = if ir.as_whole(len) == Some(0) { ir.of(false) } else { is_inside(last) };
    if ir.as_bool(cx.usually(stays, GROWS)) == Some(true) {
        return len;
    }
    cx.replay_if(ir.le(MAX_LENGTH, last), TOO_LONG);
    ir.max(len, ir.add(ir.clamp(ir.select(ir.lt(last, MAX_LENGTH), last, -1), -1, MAX_LENGTH - 1), 1))
}

/// The attributes of a sequence that has grown from `old` to `len`.
fn grown_attributes(cx: &mut Profiler, attributes: &Attributes, old: ValueId, len: ValueId) -> Eval<Attributes> {
    let ir = cx.ir;
    if !attributes.dim.is_empty() || attributes.has("tsp") {
        cx.replay_if(ir.ne(old, len), "an assignment makes an array or a series longer");
    }
    let names = cx.each(&attributes.get("names"), &mut |cx, names| match names {
        Value::Vector(names) if old != len => {
            let name =
                |index| ir.guarded(ir.lt(index, old), ir.of(cx.intern(&Some("".into()))), || ir.get(names.data, index));
            let blank = cx.literal_vector(&Literal::Character(vec![Some("".into())]));
            Ok(common_type(cx, &[names.clone(), Rc::new(blank)])?.with_data(len, ir.tabulate(len, name)).into())
        }
        Value::Later(_) if old != len => cx.branch(ir.ne(old, len), |cx, grows| match grows {
            true => cx.unsupported("it adds an element beside names that are made from numbers"),
            false => Ok(names.clone()),
        }),
        other => Ok(other.clone()),
    })?;
    Ok(attributes.clone().with("names", names))
}

fn write_at(cx: &mut Profiler, x: Vector, positions: Positions, value: &Vector) -> Eval<Value> {
    let ir = cx.ir;
    check_lengths(cx, positions.count, value, false);
    let len = needed_length(cx, x.len, positions);
    let data = match ir.as_small(len) {
        Some(_) if len != x.len => ir.tabulate(len, |index| cx.element_or_na(&x, index)),
        _ => ir.extend(x.data, x.len, len, cx.na(x.kind)),
    };
    let x = Vector { len, data, attributes: grown_attributes(cx, &x.attributes, x.len, len)?, ..x };
    let data = scatter(cx, &x, positions.count, value, |index| {
        (positions.at(cx, index), cx.is_within(positions.at(cx, index), len))
    });
    Ok(Vector { data, ..x }.into())
}

fn set_field(cx: &mut Profiler, list: &Value, name: &Value, value: &Value) -> Eval<Value> {
    if let &Value::Environment(frame) = list {
        return set_variable(cx, frame, name, value).map(|_| list.clone());
    }
    if *list == Value::Null {
        return cx.branch(cx.is_null(value), |cx, removes| match removes {
            true => Ok(Value::Null),
            false => set_field(cx, &Value::list(vec![]), name, value),
        });
    }
    let list = match cx.as_short_list(list)? {
        Value::List(own)
            if own.attributes.dim.is_empty() && cx.origin_of(name).is_some() && has_shared_names(cx, list)? =>
        {
            own
        }
        list if list.is_list() => {
            cx.prefer_constants(std::slice::from_ref(name))?;
            return cx.call_named(".with_own_field", &[list, name.clone(), value.clone()]);
        }
        other => return cx.unsupported(format!("a device cannot set a field of {}", cx.describe(&other))),
    };
    let name = &cx.static_string(name)?;
    let position = static_position(cx, &Value::List(list.clone()), name, false)?;
    let mut names = cx.static_strings(&list.attributes.get("names"))?;
    names.resize(list.elements.len(), Some("".into()));
    cx.branch(cx.is_null(value), |cx, removes| {
        let (mut elements, mut names) = (list.elements.clone(), names.clone());
        match (position, removes) {
            (Some(at), true) => drop((elements.remove(at), names.remove(at))),
            (Some(at), false) => elements[at] = value.clone(),
            (None, true) => return Ok(Value::List(list.clone())),
            (None, false) => drop((elements.push(value.clone()), names.push(Some(name.clone())))),
        }
        let attributes = list.attributes.clone().with("names", cx.literal(&Literal::Character(names)));
        Ok(List { elements, attributes, origin: None }.into())
    })
}

fn set_element(cx: &mut Profiler, list: &Value, position: ValueId, value: &Value) -> Eval<Value> {
    let (ir, old) = (cx.ir, cx.length(list)?);
    let Some(attributes) = list.attributes() else {
        return cx.unsupported(format!("a device cannot change {}", cx.describe(list)));
    };
    cx.branch(cx.is_null(value), |cx, removes| {
        if removes {
            return cx.call_named(".without_element", &[list.clone(), cx.scalar(Kind::Integer, ir.add(position, 1))]);
        }
        let len = needed_length(cx, old, Positions { count: ir.of(1), array: ir.pack(Scalar::Int, vec![position]) });
        let attributes = grown_attributes(cx, attributes, old, len)?;
        if let (Value::List(list), Some(at @ 0..1024)) = (list, ir.as_whole(position)) {
            let mut elements = list.elements.clone();
            elements.resize(elements.len().max(at as usize + 1), Value::Null);
            elements[at as usize] = value.clone();
            return Ok(List { elements, attributes, origin: None }.into());
        }
        if matches!(list, Value::List(_)) && ir.as_small(len).is_some() {
            cx.prefer_constant(position)?;
        }
        let leaves_gap = ir.lt(ir.add(old, 1), len);
        cx.replay_if(leaves_gap, "an assignment leaves a gap in a list");
        // Such an item goes on, and must find no element that was never stored.
        let len = ir.select(leaves_gap, old, len);
        let table = cx.as_table(list, &cx.element_shape(list, std::slice::from_ref(value))?);
        let table = cx.grow(&table, len);
        cx.switch(cx.flag_as_int(ir.not(cx.is_within(position, len))), 2, &mut |cx, is_outside| match is_outside {
            0 => Ok(Table { attributes: attributes.clone(), ..cx.store(table.clone(), position, value) }.into()),
            _ => cx.fail(OUT_OF_BOUNDS),
        })
    })
}
