//! The routines in `rust/compiler/routines`, for the library: special functions, and draws.

use super::builtin::Builtin;
use super::math::{is_left_to_r, map_routine};
use crate::eval::{Args, Profiler};
use crate::host::Kind;
use crate::ir::{Range, Scalar};
use crate::routines::Routine;
use crate::scope::{Scopes, Slot};
use crate::sites::{Eval, Stop};
use crate::value::{Value, Vector};
use crate::vector::cycle;
use std::rc::Rc;

pub const BUILTINS: &[Builtin] = &[
    // The OpenCL routine `r_<name>` at each element of its recycled arguments, and n draws from one.
    Builtin::strict(".routine", &["name", "..."], |cx, args| map_routine(cx, routine(cx, args)?, &args.dot_values())),
    Builtin::strict(".draw", &["name", "n", "..."], draw),
    // Says that the item's stream may become another generator's.
    Builtin::strict(".will_seed", &[], |cx, _| match std::mem::replace(&mut cx.lessons.sets_seed, true) {
        true if cx.is_double_precision() => Ok(Value::Null),
        true => cx.unsupported("an item seeds its generator only in double precision"),
        false => Err(Stop::Restart),
    }),
];

fn routine(cx: &Scopes, args: &Args) -> Eval<Routine> {
    let name = cx.static_string(&args["name"])?;
    Routine::find(&format!("r_{name}")).map_or_else(|| cx.unsupported(format!("there is no routine `{name}`")), Ok)
}

fn draw(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let (ir, routine, len) = (cx.ir, routine(cx, args)?, cx.count(&args["n"])?);
    if args.dot_values().contains(&Value::Null) {
        return cx.fail("a parameter is NULL");
    }
    let parameters = args.dot_values().iter().map(|value| cx.numbers(value)).collect::<Eval<Vec<_>>>()?;
    let Value::Raw(stream) = cx.state.get(&Slot::Stream) else { unreachable!("the stream is always set") };
    let drawn = ir.scan(len, &[(stream, Range::ANY)], |index, state| {
        let parameter = |(vector, scalar): (&Rc<Vector>, _)| {
            cx.convert(cycle(cx, vector, index), if scalar == &Scalar::Int { Kind::Integer } else { Kind::Double })
        };
        let numbers: Vec<_> = parameters.iter().zip(routine.parameters()).map(parameter).collect();
        // Whichever stage comes to have this draw must know that it may be a twister's.
        let before = if cx.lessons.sets_seed {
            ir.draw(Routine::twister(), state[0], vec![ir.of(f64::NAN)])[1]
        } else {
            state[0]
        };
        let [value, next] = ir.draw(routine, before, numbers.clone());
        routine.switches(ir, &numbers).into_iter().for_each(|[a, b]| cx.watch_order(value, a, b));
        (vec![next], vec![value])
    });
    cx.state.set(Slot::Stream, Value::Raw(drawn[0]));
    cx.draw_if(ir.lt(0, len));
    cx.sweep(len, |index| {
        let value = ir.get(drawn[1], index);
        let is_in_doubt = is_left_to_r(cx, routine, value);
        cx.replay_if(is_in_doubt, "a draw turns on a rounding error");
        cx.warn_if(ir.and(cx.is_na(value), ir.not(is_in_doubt)), "a parameter of a distribution is invalid");
        vec![]
    });
    Ok(cx.vector(if routine.result() == Scalar::Int { Kind::Integer } else { Kind::Double }, len, drawn[1]).into())
}
