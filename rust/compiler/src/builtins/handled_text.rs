//! The text of a `stop()` or `warning()` that a handler takes. Such an item is not replayed, and a device cannot make
//! most texts. So their parts are evaluated here, and R shows on samples of them that making the text raises nothing.

use crate::entry::{ClassTrait, Trait};
use crate::eval::Profiler;
use crate::host::{Description, Kind, Query};
use crate::parameter::ObjectId;
use crate::sites::{Eval, Stop};
use crate::syntax::{Expr, Literal, Name};
use crate::value::{Arg, Opaque, Value};
use crate::vector::Vectors;

const ONLY_R_MAKES_IT: &str = "it signals a condition that only R can make";

/// The trait that tells which arguments of a function that makes text can have any value of their type.
fn free_arguments(cx: &Profiler, function: &str) -> Option<Trait> {
    [Trait::TextOfUnnamed, Trait::TextAfterFormat, Trait::TextOfFirst].into_iter().find(|&it| cx.is(function, it))
}

pub fn evaluate_parts(cx: &mut Profiler, parts: &[Arg]) -> Eval<()> {
    for part in parts {
        let value = text_or_value(cx, &part.value)?;
        cx.each(&value, &mut |cx, value| match value {
            Value::Null | Value::Vector(_) | Value::Opaque(Opaque::Text | Opaque::Code) => Ok(Value::Null),
            _ if cx.stands_for_text(value) => Ok(Value::Null),
            _ => cx.leave_to_r(ONLY_R_MAKES_IT),
        })?;
    }
    Ok(())
}

fn call_that_makes_text(cx: &mut Profiler, argument: &Value) -> Eval<Option<(Name, Trait, Vec<Arg>)>> {
    let Value::Promise(promise) = cx.peek_now(argument.clone()) else { return Ok(None) };
    let Expr::Call(call) = &promise.expr else { return Ok(None) };
    let Some((function, free)) =
        call.callee.as_name().and_then(|name| Some((name.clone(), free_arguments(cx, &name)?)))
    else {
        return Ok(None);
    };
    if cx.callee(&call.callee, promise.frame)? != Value::Known(function.clone()) {
        return Ok(None);
    }
    Ok(Some((function, free, cx.delay_arguments(call, 0, promise.frame)?)))
}

fn text_or_value(cx: &mut Profiler, argument: &Value) -> Eval<Value> {
    let Some((function, free, mut args)) = call_that_makes_text(cx, argument)? else {
        let attempt = cx.arm(|cx| cx.force(argument));
        let is_refused = matches!(&attempt.outcome, Err(Stop::Rare(rare)) if rare.is_refusal());
        return if is_refused { cx.leave_to_r(ONLY_R_MAKES_IT) } else { cx.accept(attempt) };
    };
    for arg in &mut args {
        arg.value = text_or_value(cx, &arg.value)?;
    }
    let is_message = matches!(args[..], [Arg { value: Value::Opaque(Opaque::Condition(_)), .. }]);
    if !(is_message && &*function == "conditionMessage") {
        try_on_samples(cx, &function, free, &args)?;
    }
    Ok(Value::Opaque(Opaque::Text))
}

pub fn check_text(cx: &mut Profiler, function: &Name, args: &[Arg]) -> Eval<()> {
    match try_on_samples(cx, function, free_arguments(cx, function).expect("it makes text"), args) {
        Err(Stop::Rare(_)) => {
            cx.unsupported(format!("R cannot be left to call `{function}()` on these values afterwards"))
        }
        outcome => outcome,
    }
}

fn try_on_samples(cx: &mut Profiler, function: &Name, free: Trait, args: &[Arg]) -> Eval<()> {
    for arg in args {
        let has_own_text = cx.classes(&arg.value).iter().any(|class| !cx.class_is(class, ClassTrait::PureMethods));
        if (has_own_text && matches!(arg.value, Value::Vector(_)))
            || cx.user_method(function, None, std::slice::from_ref(&arg.value))?.is_some()
        {
            return cx.leave_to_r(ONLY_R_MAKES_IT);
        }
    }
    // Doubles are whole, but for the one at `fraction`.
    let is_quiet = |fraction: Option<usize>| {
        let argument = |(at, arg): (usize, &Arg)| {
            let is_free = arg.name.is_none()
                && match free {
                    Trait::TextOfUnnamed => true,
                    Trait::TextAfterFormat => at > 0,
                    _ => at == 0,
                };
            let number = if fraction == Some(at) { 0.5 } else { 1.0 };
            let sample = sample_like(cx, &arg.value, number).filter(|_| is_free);
            Some((arg.name.clone(), sample.or_else(|| cx.origin_of(&arg.value))?))
        };
        args.iter().enumerate().map(argument).collect::<Option<_>>().is_some_and(|arguments| {
            let answer = cx.ask(cx.call_object(function, arguments));
            !answer.warned && answer.description != Description::Failed
        })
    };
    if !is_quiet(None) {
        return cx.leave_to_r(ONLY_R_MAKES_IT);
    }
    for (at, arg) in args.iter().enumerate() {
        if let Value::Vector(numbers) = &arg.value
            && numbers.kind == Kind::Double
            && !is_quiet(Some(at))
        {
            let is_fraction = |index| {
                let number = cx.ir.get(numbers.data, index);
                cx.ir.not(cx.ir.eq(cx.convert(cx.convert(number, Kind::Integer), Kind::Double), number))
            };
            cx.replay_if(cx.ir.exists(numbers.len, is_fraction), "a text needs a whole number");
        }
    }
    Ok(())
}

fn sample_like(cx: &Vectors, value: &Value, number: f64) -> Option<ObjectId> {
    let kind = match value {
        Value::Vector(vector) => vector.kind,
        Value::Opaque(Opaque::Text | Opaque::TryError) => Kind::Character,
        _ if cx.stands_for_text(value) => Kind::Character,
        _ => return None,
    };
    Some(cx.object(Query::Literal(match kind {
        Kind::Logical => Literal::Logical(vec![1]),
        Kind::Integer => Literal::Integer(vec![1]),
        Kind::Double => Literal::Double(vec![number.to_bits()]),
        Kind::Character => Literal::Character(vec![Some("a".into())]),
    })))
}
