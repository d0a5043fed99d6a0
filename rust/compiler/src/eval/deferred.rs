//! Elements and attributes that are put off: a function computes each when it is read.

use super::context::Profiler;
use crate::sites::Eval;
use crate::value::Value;
use std::rc::Rc;

impl Profiler<'_> {
    /// An element of a list, computed now if it was put off.
    pub fn demand(&mut self, element: &Value) -> Eval<Value> {
        match element {
            Value::Later(function) => self.call(function, vec![]),
            Value::Choice(choice) if choice.alternatives.iter().any(|it| matches!(it, Value::Later(_))) => {
                self.each(element, &mut |cx, alternative| cx.demand(alternative))
            }
            other => Ok(other.clone()),
        }
    }

    /// The value with all that was put off computed now, since the next turn of a loop overwrites what that reads.
    pub fn outlasting_turn(&mut self, value: &Value) -> Eval<Value> {
        let mut result = match value {
            _ if !value.has_within(&|it| matches!(it, Value::Later(_))) => return Ok(value.clone()),
            Value::Choice(_) => return self.each(value, &mut |cx, alternative| cx.outlasting_turn(alternative)),
            Value::Later(_) => {
                let attempt = self.arm(|cx| cx.demand(value).and_then(|it| cx.outlasting_turn(&it)));
                return match &attempt.outcome {
                    Ok(computed) if !computed.has_within(&|it| matches!(it, Value::Closure(_))) => self.accept(attempt),
                    Err(stop) if stop.ends_profile() => attempt.outcome,
                    _ => Ok(Value::Later(Rc::new(Value::Known(".lost".into())))),
                };
            }
            Value::List(list) => {
                Value::list(list.elements.iter().map(|it| self.outlasting_turn(it)).collect::<Eval<_>>()?)
            }
            other => other.clone(),
        };
        if let Some(mut attributes) = value.attributes().cloned() {
            for (_, attribute) in &mut attributes.others {
                *attribute = self.outlasting_turn(attribute)?;
                // Labels that stand for text are read only through what puts them off.
                if [&*attribute].into_iter().chain(attribute.parts()).any(|it| self.stand_in(it).is_some()) {
                    return self.unsupported(
                        "labels that are made from numbers cannot be kept from one pass of a loop to the next",
                    );
                }
            }
            result = result.with_attributes(attributes);
        }
        Ok(result)
    }
}
