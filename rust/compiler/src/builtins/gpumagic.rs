//! `subRef()`, from programs written for gpuMagic. There it gives a view that passes writes on, and here a value.

use super::builtin::Builtin;
use crate::eval::Profiler;
use crate::sites::Eval;
use crate::syntax::{Call, Expr};
use crate::value::{Id, Value};

pub const BUILTINS: &[Builtin] = &[Builtin::syntax("subRef", |cx, call, frame| {
    refuse_writes_through(cx, call, frame)?;
    let function = if call.arguments.len() == 2 { ".sub_elements" } else { ".sub_matrix" };
    let arguments = cx.delay_arguments(call, 0, frame)?;
    cx.call_from(&Value::Known(function.into()), arguments, Some(frame))
})
.of("gpuapply")];

/// Refuses a function that replaces a part of the variable which `view` is assigned to.
fn refuse_writes_through(cx: &mut Profiler, view: &Call, frame: Id) -> Eval<()> {
    let function = cx.state.frame(frame).function.clone();
    let mut assignments = Vec::new();
    function.body.walk(&mut |expr| match expr {
        Expr::Call(call) if (call.is("<-") || call.is("=")) && call.arguments.len() == 2 => assignments.push(&**call),
        _ => {}
    });
    let is_partial = |assignment: &Call| matches!(assignment.arguments[0].value, Expr::Call(_));
    let stores_view = |it: &Call| matches!(&it.arguments[1].value, Expr::Call(value) if value.node == view.node);
    let variable = assignments.iter().find(|it| stores_view(it) && !is_partial(it)).and_then(|it| it.assigned_name());
    let write = assignments.iter().find(|it| is_partial(it) && it.assigned_name() == variable);
    let (Some(variable), Some(write)) = (variable, write) else { return Ok(()) };
    let reason = format!("it writes through `{variable}`, which subRef() made, and the original would not change");
    cx.at_call(write, frame, |cx| cx.refuse(reason, "assign to the original matrix, or take a copy with `[`")).map(drop)
}
