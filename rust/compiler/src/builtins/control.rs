//! Blocks, branches, loops and jumps.

use super::builtin::Builtin;
use super::counters::Counter;
use crate::entry::Takes;
use crate::entry::Trait::*;
use crate::eval::{Profiler, Repetition, VECTORIZE_HINT};
use crate::host::Kind;
use crate::ir::ValueId;
use crate::scope::Slot;
use crate::sites::{Eval, Stop};
use crate::syntax::{Call, Expr, NA_INTEGER, Name};
use crate::value::{Code, Id, Value};
use crate::vector::Truth;

pub const BUILTINS: &[Builtin] = &[
    Builtin::syntax("{", |cx, call, frame| cx.in_sequence(call.arguments.iter().map(|it| &it.value), frame))
        .is(&[ReadsAllAtOnce])
        .probe("counts", "{ 1; x }"),
    Builtin::syntax("(", |cx, call, frame| part(cx, call, 0, frame))
        .arity(1, 1)
        .is(&[ReadsAllAtOnce])
        .probe("counts", "(x)"),
    Builtin::syntax("if", |cx, call, frame| {
        let test = test(cx, call, frame)?;
        cx.fail_if(test.is_na, "the condition is NA");
        cx.settle()?;
        cx.branch(test.is_true, |cx, taken| part(cx, call, if taken { 1 } else { 2 }, frame))
    })
    .is(&[ReadsFirstAtOnce])
    .probe("counts", r#"if (x > 2L) "yes", fails(if (c(x, x) > 2L) 1)"#),
    Builtin::syntax("&&", |cx, call, frame| short_circuit(cx, call, frame, false))
        .arity(2, 2)
        .is(&[ReadsFirstAtOnce])
        .probe("counts", "x > 2L && NA"),
    Builtin::syntax("||", |cx, call, frame| short_circuit(cx, call, frame, true))
        .arity(2, 2)
        .is(&[ReadsFirstAtOnce])
        .probe("counts", "x > 2L || NA"),
    Builtin::syntax("switch", switch)
        .in_order(&["EXPR"])
        .is(&[ReadsFirstAtOnce])
        .probe("counts", r#"switch(x, "a", "b"), switch(words[x], ab = , ` Cd` = 1, 2)"#),
    Builtin::syntax("for", for_loop)
        .arity(3, 3)
        .probe("counts", "local({ for (k in seq_len(x)) x <- x + k; x })")
        .example("for (v in x) v"),
    Builtin::syntax("while", while_loop).arity(2, 2).probe("counts", "while (x < 9L) x <- x * 2L"),
    Builtin::syntax("repeat", |cx, call, frame| unbounded_loop(cx, call, frame, &mut |cx, _| part(cx, call, 0, frame)))
        .arity(1, 1)
        .probe("counts", "repeat break"),
    Builtin::syntax("break", |cx, _, frame| leave_turn(cx, frame, 0)).arity(0, 0).probe("counts", "repeat break"),
    Builtin::syntax("next", |cx, _, frame| leave_turn(cx, frame, 1)).arity(0, 0).probe("counts", "for (k in 1:x) next"),
    Builtin::syntax("return", |cx, call, frame| {
        let value = part(cx, call, 0, frame)?;
        cx.jump(frame, value)
    })
    .arity(0, 1)
    .probe("counts", "(function() return(x))()"),
    Builtin::strict("invisible", &["x"], |_, args| {
        Ok(if args["x"].is_missing() { Value::Null } else { args["x"].clone() })
    })
    .is(&[NeedsNoArgument])
    .takes(Takes::Anything)
    .probe("counts", "invisible(x)"),
    Builtin::lazy("force", &["x"], |cx, args| cx.force(&args["x"])).probe("counts", "force(x)"),
];

/// The value of an argument, or `NULL` if there is none.
pub fn part(cx: &mut Profiler, call: &Call, place: usize, frame: Id) -> Eval<Value> {
    call.arguments.get(place).map_or(Ok(Value::Null), |argument| cx.eval(&argument.value, frame))
}

fn test(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Truth> {
    let value = part(cx, call, 0, frame)?;
    truth_of(cx, &value, true)
}

/// `is_test` tells `if`, where R fails on any length but one, from `&&`, where that depends on R's version.
fn truth_of(cx: &mut Profiler, value: &Value, is_test: bool) -> Eval<Truth> {
    let logical = cx.each(value, &mut |cx, value| {
        if let Value::Cell(_) = value {
            return cx.refuse("outer() passes whole vectors to FUN, and a condition takes one value", VECTORIZE_HINT);
        }
        if cx.inherits(value, "factor") {
            return cx.leave_to_r("a condition is a factor");
        }
        let vector = cx.numbers(value)?;
        let is_odd = cx.ir.ne(vector.len, 1);
        if is_test {
            cx.fail_if(is_odd, "the condition is not of length one")
        } else {
            cx.replay_if(is_odd, "an operand is not of length one")
        }
        cx.settle()?;
        Ok(cx.scalar(Kind::Logical, cx.logical(cx.truth(cx.first(&vector)))))
    })?;
    cx.condition(&logical)
}

/// `decisive` is the value of the left side that settles the result.
fn short_circuit(cx: &mut Profiler, call: &Call, frame: Id, decisive: bool) -> Eval<Value> {
    let ir = cx.ir;
    let side = |cx: &mut Profiler, place| {
        let value = part(cx, call, place, frame)?;
        let truth = truth_of(cx, &value, false)?;
        let decides = if decisive { truth.is_true } else { ir.not(ir.or(truth.is_true, truth.is_na)) };
        Ok((truth, decides))
    };
    let (left, left_decides) = side(cx, 0)?;
    // Flags merge better than a logical with its NA would.
    let flags = |truth: Truth| Value::list(vec![Value::Raw(truth.is_true), Value::Raw(truth.is_na)]);
    let merged = cx.branch(left_decides, |cx, is_settled| {
        if is_settled {
            return Ok(flags(Truth { is_true: ir.of(decisive), is_na: ir.of(false) }));
        }
        let (right, right_decides) = side(cx, 1)?;
        let is_true = if decisive { right.is_true } else { ir.and(left.is_true, right.is_true) };
        Ok(flags(Truth { is_true, is_na: ir.and(ir.or(left.is_na, right.is_na), ir.not(right_decides)) }))
    })?;
    match merged.parts()[..] {
        [&Value::Raw(is_true), &Value::Raw(is_na)] => {
            let value = ir.select(is_true, 1, ir.select(is_na, NA_INTEGER, 0));
            Ok(cx.scalar(Kind::Logical, value))
        }
        _ => Ok(Value::Never),
    }
}

fn switch(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    let (ir, subject) = (cx.ir, part(cx, call, 0, frame)?);
    let cases = call.arguments.get(1..).unwrap_or_default();
    if cases.is_empty() || cases.iter().any(|case| case.value == Expr::Symbol("...".into())) {
        return cx.unsupported("`switch()` needs its alternatives written out");
    }
    cx.each(&subject, &mut |cx, subject| {
        let (Value::Vector(vector), true) = (subject, cx.classes(subject).is_empty()) else {
            return cx.unsupported("`switch()` takes one plain number or string");
        };
        cx.fail_if(ir.ne(vector.len, 1), "the subject of `switch()` is not of length one");
        cx.settle()?;
        let is_string = vector.kind == Kind::Character;
        if is_string && cases.iter().filter(|case| case.name.is_none()).count() > 1 {
            return cx.fail("`switch()` has two defaults");
        }
        let key = match vector.origin {
            Some(_) if is_string && ir.as_whole(vector.len) == Some(1) => {
                cx.first(&cx.literal_vector(&cx.static_contents(subject)?))
            }
            _ => cx.first(vector),
        };
        let tests: Vec<(ValueId, usize)> = if is_string {
            let falls_to =
                |at: usize| (at..cases.len()).find(|&next| cases[next].value != Expr::Missing).unwrap_or(cases.len());
            let named = cases.iter().enumerate().filter(|(_, case)| case.name.is_some());
            let default = cases.iter().position(|case| case.name.is_none()).map(|at| (ir.of(true), at));
            cx.replay_if(cx.is_na(key), "the subject of `switch()` is NA");
            named.map(|(at, case)| (ir.eq(key, cx.intern(&case.name)), falls_to(at))).chain(default).collect()
        } else {
            (0..cases.len()).map(|at| (ir.eq(cx.convert(key, Kind::Integer), at as i32 + 1), at)).collect()
        };
        first_case(cx, &tests, call, frame)
    })
}

fn first_case(cx: &mut Profiler, tests: &[(ValueId, usize)], call: &Call, frame: Id) -> Eval<Value> {
    let Some((&(test, case), others)) = tests.split_first() else { return Ok(Value::Null) };
    // Falling off the end gives NULL, which would make every value a choice.
    let test = if others.is_empty() && cx.ir.as_bool(test).is_none() {
        cx.usually(test, "no case of `switch()` applies")
    } else {
        test
    };
    cx.branch(
        test,
        |cx, applies| if applies { part(cx, call, case + 1, frame) } else { first_case(cx, others, call, frame) },
    )
}

fn leave_turn(cx: &mut Profiler, frame: Id, exit: usize) -> Eval<Value> {
    match cx.exits.iter().rev().find(|(owner, _)| *owner == frame) {
        Some(&(_, targets)) => cx.jump(targets[exit], Value::Null),
        None => cx.fail("there is no loop to leave"),
    }
}

/// Runs one turn, which `next` may end and which may jump to `exit`.
fn turn(cx: &mut Profiler, frame: Id, exit: Id, body: impl FnOnce(&mut Profiler) -> Eval<Value>) -> Eval<Value> {
    let next = cx.state.new_id();
    cx.exits.push((frame, [exit, next]));
    cx.loops_open += 1;
    let outcome = cx.with_target(next, |cx| body(cx).map(|_| Value::Null));
    cx.loops_open -= 1;
    cx.exits.pop();
    outcome
}

fn assigned_slots(cx: &Profiler, call: &Call, frame: Id) -> Vec<Slot> {
    let mut names: Vec<Name> = call.arguments.iter().flat_map(|argument| argument.value.assigned_names()).collect();
    names.sort_unstable();
    names.dedup();
    names.iter().map(|name| cx.state.variable(frame, name)).collect()
}

fn unbounded_loop(
    cx: &mut Profiler,
    call: &Call,
    frame: Id,
    body: &mut dyn FnMut(&mut Profiler, Id) -> Eval<Value>,
) -> Eval<Value> {
    let (exit, assigned) = (cx.state.new_id(), assigned_slots(cx, call, frame));
    let may_not_end = cx.state.frame(frame).code != Code::Library;
    let repetition = Repetition { count: None, assigned: &assigned, may_peel: true, may_not_end };
    match cx.with_target(exit, |cx| cx.repeat(repetition, &mut |cx, _| turn(cx, frame, exit, |cx| body(cx, exit)))) {
        Err(Stop::Jumped) if cx.ir.as_bool(cx.has_left()) == Some(false) => cx.unsupported("this loop never ends"),
        outcome => outcome,
    }
}

fn while_loop(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    if cx.state.frame(frame).code != Code::Library
        && let Some(counter) = Counter::of(cx, call, frame)?
    {
        return counted_while_loop(cx, call, frame, &counter);
    }
    unbounded_loop(cx, call, frame, &mut |cx, exit| {
        let test = test(cx, call, frame)?;
        cx.branch(test.is_true, |cx, goes_on| {
            if goes_on {
                return part(cx, call, 1, frame);
            }
            cx.fail_if(test.is_na, "the condition is NA");
            cx.settle()?;
            cx.jump(exit, Value::Null)
        })
    })
}

fn counted_while_loop(cx: &mut Profiler, call: &Call, frame: Id, counter: &Counter) -> Eval<Value> {
    let (ir, exit, assigned) = (cx.ir, cx.state.new_id(), assigned_slots(cx, call, frame));
    let repetition = Repetition { count: Some(counter.turns), assigned: &assigned, may_peel: true, may_not_end: false };
    cx.with_target(exit, |cx| {
        cx.repeat(repetition, &mut |cx, index| {
            counter.set(cx, index);
            let test = test(cx, call, frame)?;
            counter.expect(cx, test.is_true);
            turn(cx, frame, exit, |cx| part(cx, call, 1, frame))?;
            counter.expect_step(cx, index).map(|()| Value::Null)
        })?;
        counter.set(cx, counter.turns);
        let last_test = test(cx, call, frame)?;
        counter.expect(cx, ir.not(ir.or(last_test.is_true, last_test.is_na)));
        Ok(Value::Null)
    })
}

fn for_loop(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    let Some(variable) = call.arguments.first().and_then(|argument| argument.value.as_name()) else {
        return cx.fail("the loop has no variable");
    };
    let (sequence, assigned) = (part(cx, call, 1, frame)?, assigned_slots(cx, call, frame));
    cx.each(&sequence, &mut |cx, sequence| {
        let is_factor = cx.inherits(sequence, "factor");
        let sequence =
            &if is_factor { cx.call_named("as.character", std::slice::from_ref(sequence))? } else { sequence.clone() };
        if let Some(kind) = cx.stand_in(sequence) {
            return cx.unsupported(format!("a `for` loop over a value of type {kind}"));
        }
        // R sets the variable to NULL before the first turn.
        let before = if cx.is_tracked(cx.state.home(frame), &variable) { Value::Null } else { Value::Poison };
        cx.scopes.state.set(cx.state.variable(frame, &variable), before);
        let exit = cx.state.new_id();
        cx.with_target(exit, |cx| {
            let mut body = |cx: &mut Profiler, element| {
                cx.assign(&variable, frame, element);
                turn(cx, frame, exit, |cx| part(cx, call, 2, frame))
            };
            cx.over_elements(sequence, &assigned, true, &mut body).map(|_| Value::Null)
        })
    })
}
