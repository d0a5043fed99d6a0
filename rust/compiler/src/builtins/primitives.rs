//! What the library is built on, besides R's own functions.

use super::builtin::Builtin;
use crate::entry::Takes;
use crate::eval::{Args, Profiler};
use crate::host::{Description, Kind, Query};
use crate::ir::{Gather, MAX_LENGTH, Prim, Scalar, SortGoal};
use crate::scope::{Scopes, Slot};
use crate::sites::Eval;
use crate::syntax::{Expr, NA_INTEGER, dot_place};
use crate::value::{Arg, Attributes, Code, Column, Opaque, Value, Vector, merge_pools};
use crate::vector::{Recycled, common_type, cycle, position_of};
use std::rc::Rc;

const MOST_ONE_BY_ONE: usize = 128;

pub const BUILTINS: &[Builtin] = &[
    // `a` if `test` is TRUE and else `b`, with no branch, in the type that holds both.
    Builtin::strict(".pick", &["test", "a", "b"], |cx, args| {
        let test = cx.condition(&args["test"])?.is_true;
        let pair = [cx.atomic(&args["a"])?, cx.atomic(&args["b"])?];
        let model = common_type(cx, &pair)?;
        let [a, b] = pair.map(|it| cx.convert(cx.first(&it), model.kind));
        let element = match (cx.ir.as_integer(a), cx.ir.as_integer(b)) {
            (Some(a), Some(b)) => cx.ir.convert(Scalar::Double, cx.ir.select(test, a, b)),
            _ => cx.ir.select(test, a, b),
        };
        Ok(cx.single(&model, element))
    })
    .takes(Takes::AnyClass),
    // Element i of x, recycled, or NA if x is empty.
    Builtin::strict(".cycle", &["x", "i"], |cx, args| {
        let (x, place) = (cx.atomic(&args["x"])?, cx.only_element(&args["i"], "a place")?);
        Ok(cx.single(&x, cycle(cx, &x, position_of(cx, place))))
    })
    .takes(Takes::AnyClass),
    // The middle of two counts, rounded up.
    Builtin::strict(".halfway", &["low", "high"], |cx, args| {
        let (ir, low, high) = (cx.ir, cx.only_element(&args["low"], "it")?, cx.only_element(&args["high"], "it")?);
        let [low, high] = [low, high].map(|it| ir.clamp(cx.convert(it, Kind::Integer), 0, MAX_LENGTH));
        Ok(cx.scalar(Kind::Integer, ir.clamp(ir.sub(high, ir.div(ir.max(ir.sub(high, low), 0), 2)), 1, MAX_LENGTH)))
    }),
    // x in the type of `model`, with no check.
    Builtin::strict(".like", &["x", "model"], |cx, args| {
        let (x, model) = (cx.atomic(&args["x"])?, cx.atomic(&args["model"])?);
        let pool = merge_pools(&x.pool, &model.pool);
        Ok(Vector { pool, ..model.with_data(x.len, cx.stored_as(&x, model.kind)) }
            .with_attributes(x.attributes.clone())
            .into())
    })
    .takes(Takes::AnyClass),
    // sum(x * y), rounded as in a matrix product.
    Builtin::strict(".dot", &["x", "y"], |cx, args| {
        let operands = vec![cx.numbers(&args["x"])?, cx.numbers(&args["y"])?];
        let operands = Recycled::new(cx, operands);
        let pair = |index| operands.elements(cx, index).into_iter().map(|it| cx.convert(it, Kind::Double)).collect();
        Ok(cx.scalar(Kind::Double, cx.ir.reduce(operands.len, |index| vec![(Gather::Dot, pair(index))])[0][0]))
    })
    .takes(Takes::AnyClass),
    // x in rising order, and the stable order that sorts it. It must hold no NA.
    Builtin::strict(".sort", &["x"], |cx, args| {
        let x = cx.numbers(&args["x"])?;
        let sorted =
            cx.vector(Kind::Double, x.len, cx.ir.sort(cx.stored_as(&x, Kind::Double), x.len, SortGoal::Values));
        Ok(x.with_data(x.len, cx.stored_as(&sorted, x.kind)).into())
    })
    .takes(Takes::AnyClass),
    Builtin::strict(".order", &["x"], |cx, args| {
        let (ir, x) = (cx.ir, cx.atomic(&args["x"])?);
        let order = ir.sort(cx.stored_as(&x, Kind::Double), x.len, SortGoal::Order);
        let key = |place| ir.get(x.data, ir.get(order, place));
        cx.watch_pairs(order, &x, ir.max(ir.sub(x.len, 1), 0), |place| [key(place), key(ir.add(place, 1))]);
        Ok(cx.vector(Kind::Integer, x.len, ir.tabulate(x.len, |index| ir.add(ir.get(order, index), 1))).into())
    })
    .takes(Takes::AnyClass),
    // Integers that are equal where the strings are.
    Builtin::strict(".string_ids", &["x"], |cx, args| {
        cx.atomic(&args["x"]).map(|x| cx.vector(Kind::Integer, x.len, cx.stored_as(&x, Kind::Integer)).into())
    }),
    // The condition, which is taken as TRUE until an item shows otherwise. FUN is then compiled again.
    Builtin::strict(".usually", &["condition"], |cx, args| {
        let truth = cx.condition(&args["condition"])?;
        Ok(cx.boolean(cx.usually(truth.is_true, "an unusual case")))
    }),
    // The same for a condition that says that no value is missing. Once one fails, none of these is taken for granted.
    Builtin::strict(".usually_complete", &["condition"], |cx, args| {
        let truth = cx.condition(&args["condition"])?;
        Ok(cx.boolean(cx.usually(truth.is_true, crate::sites::Sites::MISSING)))
    }),
    // The flag, as a constant if the sizes of the call settle it, such as those that a list's elements have in common.
    Builtin::strict(".ruled", &["flag"], |cx, args| {
        let truth = cx.condition(&args["flag"])?;
        let is_settled = cx.ir.is_uniform(truth.is_true) && cx.ir.as_bool(truth.is_na) == Some(false);
        Ok(if is_settled { cx.boolean(cx.ir.of(cx.decide(truth.is_true))) } else { args["flag"].clone() })
    }),
    // The value of code that is known to raise nothing. With no checks, it goes wherever that value is not used.
    Builtin::lazy(".unchecked", &["code"], |cx, args| {
        let ir = cx.ir;
        ir.making_checks(false, || cx.force(&args["code"]))
    }),
    // A shared value as a constant, which the plan is then specialised on.
    Builtin::lazy(".static", &["x"], |cx, args| {
        let given = cx.force(&args["x"])?;
        cx.each(&given, &mut |cx, x| match (x, Arg::plain(args["x"].clone()).symbol()) {
            (Value::Vector(vector), Some(name)) if is_argument(cx, &name) && cx.shared_contents(vector).is_none() => {
                cx.prefer_constant(vector.data)?;
                cx.differs_by_item(&format!("`{name}`"))
            }
            (Value::Vector(vector), _) => {
                Ok(cx.literal(&cx.static_contents(x)?).with_attributes(vector.attributes.clone()))
            }
            (other, _) => Ok(other.clone()),
        })
    }),
    // Whether x is the same for all items, so that R can work on it in set-up.
    Builtin::strict(".is_shared", &["x"], |cx, args| Ok(cx.boolean(cx.origin_of(&args["x"]).is_some())))
        .takes(Takes::Anything),
    // Whether any item has doubles for x.
    Builtin::strict(".may_be_double", &["x"], |cx, args| {
        let is_double = |form: &Value| matches!(form, Value::Vector(it) if it.kind == Kind::Double);
        Ok(cx.boolean(args["x"].alternatives().iter().any(is_double)))
    })
    .takes(Takes::Anything),
    // An argument for set-up that must be done anew in each call.
    Builtin::strict(".this_call", &[], |cx, _| cx.import(cx.call_on("is.null", [cx.job]))),
    // A shared vector of every string that x can hold.
    Builtin::strict(".pool", &["x"], |cx, args| {
        let x = cx.atomic(&args["x"])?;
        cx.import(cx.call_on(".distinct_strings", x.pool.iter().copied()))
    })
    .takes(Takes::AnyClass),
    // Whether one of them is in Latin-1. The strings themselves have lost that.
    Builtin::strict(".may_be_latin1", &["x"], |cx, args| {
        let x = cx.atomic(&args["x"])?;
        cx.import(cx.call_on(".has_latin1", x.pool.iter().copied()))
    })
    .takes(Takes::AnyClass),
    // A list element or an attribute that f() computes when it is read, and the reading of one.
    Builtin::strict(".later", &["f"], |_, args| Ok(Value::Later(Rc::new(args["f"].clone())))),
    Builtin::strict(".now", &["x"], |cx, args| cx.demand(&args["x"])).takes(Takes::Anything),
    // A string that only R can make, such as the verdict of all.equal().
    Builtin::strict(".text_of_r", &[], |_, _| Ok(Value::Opaque(Opaque::Text))),
    // Any other value that only R has.
    Builtin::strict(".unknown", &[], |_, _| Ok(Value::Opaque(Opaque::Unknown))),
    // An attribute or an element, with what was put off left so.
    Builtin::strict(".held_attribute", &["x", "name"], |cx, args| {
        cx.attribute(&args["x"], &cx.static_string(&args["name"])?)
    })
    .takes(Takes::AnyClass),
    Builtin::strict(".held_element", &["x", "k"], |cx, args| {
        let position = cx.only_element(&args["k"], "a place").map(|place| position_of(cx, place))?;
        cx.each(&args["x"], &mut |cx, list| {
            if *list == Value::Null { Ok(Value::Null) } else { cx.element(list, position) }
        })
    })
    .takes(Takes::AnyClass),
    // A shared list of no great length, such that a loop over it is unrolled and its elements may differ in kind.
    Builtin::strict(".one_by_one", &["x"], |cx, args| {
        cx.each(&args["x"], &mut |cx, list| match list {
            Value::Object(it) if list.is_list() && cx.fixed_length(it.id) <= MOST_ONE_BY_ONE => cx.open(list),
            _ => Ok(list.clone()),
        })
    })
    .takes(Takes::AnyClass),
    // The list that a stand-in is made of, and whether x is a stand-in.
    Builtin::strict(".parts", &["x"], |cx, args| {
        cx.each(&args["x"], &mut |_, x| {
            Ok(x.with_attributes(x.attributes().map(Attributes::layout).unwrap_or_default()))
        })
    })
    .takes(Takes::Anything),
    Builtin::strict(".stands_in", &["x"], |cx, args| {
        cx.each(&args["x"], &mut |cx, x| Ok(cx.boolean(cx.stand_in(x).is_some())))
    })
    .takes(Takes::Anything),
    // f(x), apart for each form that x can take, such as strings or numbers.
    Builtin::strict(".by_form", &["x", "f"], |cx, args| cx.call(&args["f"], vec![Arg::plain(args["x"].clone())]))
        .takes(Takes::AnyClass),
    // f(...), for a large function of the library on data alone. Its code is made once for all the places that call it.
    Builtin::strict(".outlined", &["f", "..."], |cx, args| match &args["f"] {
        Value::Known(routine) => cx.call_outlined(routine, &args.dot_values()),
        _ => unreachable!("the library names one of its own functions"),
    })
    .takes(Takes::Anything),
    // Refuses the call, or has R replay the item if only some items get here.
    Builtin::strict(".unsupported", &["reason"], |cx, args| cx.unsupported(&*cx.static_string(&args["reason"])?)),
    // The same, for a reason that is not a sentence.
    Builtin::strict(".lacks", &["what"], |cx, args| {
        cx.unsupported(format!("a device has no support for {}", cx.static_string(&args["what"])?))
    }),
    // Has R replay the item, whatever the handlers: for input that R mostly rejects, in ways of its own.
    Builtin::strict(".left_to_r", &["what"], |cx, args| cx.leave_to_r(&*cx.static_string(&args["what"])?)),
    // Says that no later item is wanted.
    Builtin::strict(".last_item", &[], |cx, _| {
        cx.mark_as_last();
        Ok(Value::Null)
    }),
    // The name of each argument, or else the variable that it was written as, or else "".
    Builtin::lazy(".labels", &["..."], |cx, args| {
        Ok(cx.strings(args.dots.iter().map(|arg| arg.name.clone().or_else(|| cx.label_of(arg)).unwrap_or_default())))
    }),
    // How each argument was written, for `.text_of()`.
    Builtin::lazy(".code_of", &["..."], |cx, args| {
        Ok(Value::list(args.dots.iter().map(|arg| code_of(cx, &arg.value, true)).collect()))
    }),
    // The length that all elements of a list share, or NA.
    Builtin::strict(".common_length", &["x"], common_length).takes(Takes::AnyClass),
];

/// Whether it is a formal of the function of the library that the user has called.
fn is_argument(cx: &Scopes, name: &str) -> bool {
    let frames = cx.state.callers(cx.caller);
    let outermost = frames.take_while(|&frame| cx.is_in_library_code(frame)).last();
    outermost.is_some_and(|frame| cx.state.frame(frame).function.formals.iter().any(|it| &*it.name == name))
}

/// How the user wrote an argument: as a name, or as a call that only R reads. `NULL` if that is not known.
fn code_of(cx: &Profiler, argument: &Value, is_forwarded: bool) -> Value {
    if cx.as_host_dot(argument).is_some() {
        return cx.label_of(&Arg::plain(argument.clone())).map_or(Value::Null, |name| cx.strings([name]));
    }
    let Value::Promise(promise) = argument else { return Value::Null };
    match (cx.state.frame(promise.frame).code, &promise.expr) {
        (Code::Library, Expr::Symbol(formal)) if is_forwarded => {
            code_of(cx, &cx.state.get(&Slot::Variable(promise.frame, formal.clone())), false)
        }
        (Code::Library, _) => Value::Null,
        // A job passes an item as lapply() does, or else in words of its own.
        (Code::User { closure, .. }, expr) if closure == cx.job => match expr {
            Expr::Call(call) if call.is("slice_of") && !has_many_margins(cx) => cx.strings(["newX[, i]"]),
            Expr::Call(call)
                if call.is("[[")
                    && call.arguments.iter().map(|it| it.value.as_name()).eq(["X", "i"].map(|it| Some(it.into()))) =>
            {
                cx.strings(["X[[i]]"])
            }
            _ => Value::Null,
        },
        (_, Expr::Symbol(name)) if dot_place(name).is_none() => cx.strings([name.clone()]),
        (Code::User { closure, .. }, Expr::Call(call)) => {
            Value::quoted_call(cx.object(Query::Syntax { closure, node: call.node }))
        }
        _ => Value::Null,
    }
}

/// apply() has other words for a slice that is itself an array.
fn has_many_margins(cx: &Profiler) -> bool {
    let whole = cx.object(Query::Variable { closure: cx.job, name: "X".into(), callable: false });
    matches!(cx.ask(whole).description, Description::Atomic { outline, .. } | Description::List { outline } if outline.rank > 2)
}

fn common_length(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let ir = cx.ir;
    let lengths = cx.over_elements(&args["x"], &[], false, &mut |cx, element| {
        cx.each(&element, &mut |cx, element| {
            if cx.classes(element).is_empty() {
                return cx.length(element).map(Value::Raw);
            }
            cx.call_named("length", std::slice::from_ref(element)).and_then(|len| cx.count(&len)).map(Value::Raw)
        })
    })?;
    let [least, most] = match &lengths {
        Value::Table(table) => match table.columns[..] {
            [Column::Same(len)] => [len, len],
            [ref lengths] => {
                let ends = ir.reduce(table.len, |index| {
                    [Gather::Min, Gather::Max].map(|it| (it, vec![cx.column_at(lengths, index)])).to_vec()
                });
                [ends[0][0], ends[1][0]]
            }
            _ => [ir.of(NA_INTEGER); 2],
        },
        list => {
            let lengths: Vec<_> = list
                .parts()
                .into_iter()
                .filter_map(|it| if let &Value::Raw(len) = it { Some(len) } else { None })
                .collect();
            match lengths
                .iter()
                .try_fold(lengths.first().copied().unwrap_or(ir.of(NA_INTEGER)), |a, &b| cx.same_size(a, b))
            {
                Some(same) => [same, same],
                None => {
                    [Prim::Min, Prim::Max].map(|prim| lengths.iter().fold(lengths[0], |a, &b| ir.prim(prim, &[a, b])))
                }
            }
        }
    };
    Ok(cx.scalar(Kind::Integer, ir.select(ir.eq(least, most), most, NA_INTEGER)))
}
