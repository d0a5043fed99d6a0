//! How the library has R do a part of each item, between two kernels or afterwards.

use super::builtin::Builtin;
use super::handled_text::check_text;
use crate::entry::Takes;
use crate::eval::{Args, Profiler};
use crate::host::{Kind, Query};
use crate::ir::Event;
use crate::sites::Eval;
use crate::value::Value;

pub const BUILTINS: &[Builtin] = &[
    // What the set-up function `name` gives for the numbers in `...`: a list of doubles, named and sized as `lengths`.
    // It is NULL where no step can be taken, and the device must then do the work. A plan takes steps only once many
    // items have stopped for want of one, as they do at `.either_sign()`.
    Builtin::lazy(".in_r", &["name", "lengths", "..."], in_r),
    // The value of R's function `name` on `...`, for FUN to return. The library keeps it within a stand-in.
    Builtin::strict(".step", &[".name", "..."], |cx, args| cx.step(&args[".name"], args.dots.clone(), true))
        .takes(Takes::Anything),
    // The same, for what is no work of the user's, and so is not among the `r_steps`.
    Builtin::strict(".quiet_step", &[".name", "..."], |cx, args| cx.step(&args[".name"], args.dots.clone(), false))
        .takes(Takes::Anything),
    // Has R take a step for its effect, in the order of the items.
    Builtin::strict(".afterwards", &["step"], |cx, args| cx.do_afterwards(&args["step"])).takes(Takes::Anything),
    // Has R try a function that makes text on samples of `...`. An item for which it may fail or warn is replayed.
    Builtin::strict(".check_text", &[".name", "..."], |cx, args| {
        let function = cx.static_string(&args[".name"])?;
        check_text(cx, &function, &args.dots).map(|()| Value::Null)
    })
    .takes(Takes::Anything),
];

const NO_RESULTS: &str = "R's own function fails or warns, or its arguments may differ from R's in their last bits";

fn in_r(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let ir = cx.ir;
    // In single precision no argument is R's to the bit.
    if !cx.options.takes_steps || !cx.is_double_precision() || ir.is_in_loop() {
        return Ok(Value::Null);
    }
    let (name, lengths) = (cx.force(&args["name"])?, cx.force(&args["lengths"])?);
    let Value::List(wanted) = &lengths else { return cx.unsupported("a step needs a list of lengths") };
    let (mut operands, mut sizes) = (Vec::new(), Vec::new());
    for argument in args.dot_values() {
        let argument = cx.force(&argument).and_then(|value| cx.numbers(&value))?;
        operands.extend([cx.stored_as(&argument, Kind::Double), argument.len]);
        sizes.push(argument.len);
    }
    let lengths = wanted.elements.iter().map(|length| cx.count(length)).collect::<Eval<Vec<_>>>()?;
    if !sizes.iter().chain(&lengths).all(|&size| ir.is_uniform(size)) {
        return Ok(Value::Null);
    }
    let function = cx.object(Query::Global(cx.static_string(&name)?));
    cx.ask(function);
    let site = cx.site_at(cx.position, Event::Replay, NO_RESULTS);
    let arrays = ir.step(function, site, &[operands, lengths.clone()].concat(), lengths.len());
    let results = std::iter::zip(lengths, arrays).map(|(length, array)| cx.vector(Kind::Double, length, array).into());
    Ok(Value::list(results.collect()).with_attributes(wanted.attributes.clone()))
}
