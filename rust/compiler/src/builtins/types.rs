//! Questions about types, and conversions between them.

use super::builtin::{Builtin, Lower};
use crate::entry::Takes;
use crate::entry::Trait::*;
use crate::eval::Profiler;
use crate::host::{Kind, Query};
use crate::ir::{Prim, Scalar, ValueId};
use crate::sites::Eval;
use crate::value::{Opaque, Value};
use crate::vector::{Vectors, to_integer};

const fn question(name: &'static str, lower: Lower) -> Builtin {
    Builtin::strict(name, &["x"], lower).takes(Takes::AnyClass).is(&[Pure, Structural]).probe("gappy", "each_form")
}

pub const BUILTINS: &[Builtin] = &[
    question("is.null", |cx, args| Ok(cx.boolean(cx.is_null(&args["x"])))).takes(Takes::Anything).is(&[ReadsAllAtOnce]),
    question("is.logical", |cx, args| is_of_kind(cx, &args["x"], Kind::Logical)),
    question("is.integer", |cx, args| match cx.inherits(&args["x"], "factor") {
        true => Ok(cx.boolean(false)),
        false => is_of_kind(cx, &args["x"], Kind::Integer),
    }),
    question("is.double", |cx, args| is_of_kind(cx, &args["x"], Kind::Double)),
    question("is.character", |cx, args| is_of_kind(cx, &args["x"], Kind::Character)),
    question("is.list", |cx, args| cx.dim(&args["x"]).map(|_| cx.boolean(args["x"].is_list()))),
    question("is.function", |cx, args| Ok(cx.boolean(args["x"].is_function()))),
    question("typeof", |cx, args| type_name(cx, &args["x"], "double")),
    Builtin::strict("is.na", &["x"], |cx, args| match &args["x"] {
        list if list.is_list() => cx.call_named(".missing_elements", std::slice::from_ref(list)),
        x => test_elements(cx, x, |cx, element| cx.is_na(element)),
    })
    .is(&[Pure, Elementwise, InternalGeneric, ReadsAllAtOnce])
    .probe("gappy", "f(x), f(x > 1), f(matrix(x, 2L))"),
    Builtin::strict("is.nan", &["x"], |cx, args| {
        test_elements(cx, &args["x"], |cx, element| match cx.ir.scalar(element) {
            Scalar::Double => cx.ir.and(cx.ir.is_nan(element), cx.ir.not(cx.ir.prim(Prim::IsNa, &[element]))),
            _ => cx.ir.of(false),
        })
    })
    .is(&[Pure, Elementwise, InternalGeneric])
    .probe("gappy", "f(x), f(x > 1), f(matrix(x, 2L))"),
    Builtin::strict("as.double", &["x", "..."], |cx, args| convert(cx, &args["x"], Kind::Double))
        .is(&[Pure, Elementwise, InternalGeneric])
        .probe("gappy", "f(x), f(x > 1), f(matrix(x, 2L))"),
    Builtin::strict("as.numeric", &["x", "..."], |cx, args| convert(cx, &args["x"], Kind::Double))
        .is(&[Pure, Elementwise, InternalGeneric])
        .alias_of("as.double")
        .probe("gappy", "f(x), f(x > 1), f(matrix(x, 2L))"),
    Builtin::strict("as.integer", &["x", "..."], |cx, args| convert(cx, &args["x"], Kind::Integer))
        .is(&[Pure, Elementwise, InternalGeneric])
        .probe("gappy", "as.integer(x[-3L] * 1.7)"),
    Builtin::strict("as.logical", &["x", "..."], |cx, args| convert(cx, &args["x"], Kind::Logical))
        .is(&[Pure, Elementwise, InternalGeneric])
        .probe("gappy", "f(x), f(x > 1), f(matrix(x, 2L))"),
];

fn is_of_kind(cx: &mut Profiler, x: &Value, kind: Kind) -> Eval<Value> {
    let holds = match x {
        Value::Vector(vector) => cx.is_of_kind(vector, kind),
        Value::Opaque(Opaque::Text | Opaque::TryError) => cx.ir.of(kind == Kind::Character),
        Value::Opaque(Opaque::Condition(_)) => cx.ir.of(false),
        // An S4 object may hold a vector.
        Value::Object(object) => cx.ir.of(&*object.type_name == kind.type_name()),
        other => cx.require_readable(other).map(|()| cx.ir.of(false))?,
    };
    Ok(cx.boolean(holds))
}

/// `double` is the word for doubles.
pub fn type_name(cx: &mut Profiler, x: &Value, double: &str) -> Eval<Value> {
    Ok(match x {
        Value::Null => cx.strings(["NULL"]),
        Value::Vector(vector) => {
            let Value::Vector(names) = cx.strings(["logical", "integer", double, "character"]) else {
                unreachable!("they are strings")
            };
            names
                .with_data(
                    cx.ir.of(1),
                    cx.ir
                        .pack(Scalar::Int, vec![cx.ir.get(names.data, cx.ir.clamp(vector.tag, 0, vector.kind.code()))]),
                )
                .into()
        }
        Value::Object(object) => cx.strings([object.type_name.clone()]),
        Value::Closure(_) => cx.strings(["closure"]),
        Value::Known(name) => cx.import(cx.call_on("typeof", [cx.object(Query::Global(name.clone()))]))?,
        Value::Environment(_) => cx.strings(["environment"]),
        list if list.is_list() => cx.strings(["list"]),
        other => return cx.unsupported(format!("a device cannot tell the type of {}", cx.describe(other))),
    })
}

fn test_elements(cx: &mut Profiler, x: &Value, test: fn(&Vectors, ValueId) -> ValueId) -> Eval<Value> {
    let x = cx.atomic(x)?;
    let data = cx.map(x.len, |index| cx.flag_as_int(test(cx, cx.ir.get(x.data, index))));
    Ok(cx.vector(Kind::Logical, x.len, data).with_attributes(x.attributes.layout()).into())
}

fn convert(cx: &mut Profiler, x: &Value, kind: Kind) -> Eval<Value> {
    if x.is_list() {
        let flattened = cx.call_named(".scalars_of_list", std::slice::from_ref(x))?;
        return cx.each(&flattened, &mut |cx, x| convert(cx, x, kind));
    }
    if x.is_strings() {
        return cx.call_named(".parsed", &[x.clone(), cx.strings([kind.type_name()])]);
    }
    let x = cx.numbers(x)?;
    let data = match kind {
        Kind::Logical if x.kind != kind => cx.map(x.len, |index| cx.logical(cx.truth(cx.ir.get(x.data, index)))),
        Kind::Integer if x.kind == Kind::Double => cx.map(x.len, |index| to_integer(cx, cx.ir.get(x.data, index))),
        _ => cx.stored_as(&x, kind),
    };
    Ok(cx.vector(kind, x.len, data).into())
}
