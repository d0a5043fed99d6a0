//! Strings that differ by item but decide what code runs. Each that an item can hold gets a branch.

use super::context::Profiler;
use crate::host::Kind;
use crate::ir::ValueId;
use crate::sites::Eval;
use crate::syntax::{Literal, Name};
use crate::value::Value;

const MOST_STRINGS: usize = 40;

type Body<'b, 'a> = &'b mut dyn FnMut(&mut Profiler<'a>, &Name) -> Eval<Value>;

impl<'a> Profiler<'a> {
    /// Whether it is one string, which is not the same for all items.
    pub(super) fn is_own_string(&self, value: &Value) -> bool {
        matches!(value, Value::Vector(it) if it.kind == Kind::Character && self.ir.as_whole(it.len) == Some(1))
            && self.origin_of(value).is_none()
    }

    pub fn each_string(&mut self, value: &Value, body: Body<'_, 'a>) -> Eval<Value> {
        self.each(value, &mut |cx, value| match value {
            Value::Vector(text) if text.kind == Kind::Character && cx.origin_of(value).is_none() => {
                cx.prefer_constant(text.data)?;
                let pool = cx.call_on(".distinct_strings", text.pool.iter().copied());
                cx.ask(pool);
                if cx.fixed_length(pool) > MOST_STRINGS + 2 {
                    return cx.unsupported(format!(
                        "this string is built in a way that could give more than {MOST_STRINGS} values"
                    ));
                }
                let Literal::Character(strings) = cx.pin(pool) else { unreachable!("they are strings") };
                let strings: Vec<_> = strings.into_iter().flatten().filter(|it| !it.is_empty()).collect();
                cx.replay_if(cx.ir.ne(text.len, 1), "this is not one string");
                cx.first_equal(cx.first(text), &strings, body)
            }
            _ => cx.static_string(value).and_then(|string| body(cx, &string)),
        })
    }

    fn first_equal(&mut self, id: ValueId, strings: &[Name], body: Body<'_, 'a>) -> Eval<Value> {
        let Some((first, others)) = strings.split_first() else {
            return self.leave_to_r("a string is empty or NA");
        };
        self.branch(self.ir.eq(id, self.intern(&Some(first.clone()))), |cx, is_equal| {
            if is_equal { body(cx, first) } else { cx.first_equal(id, others, body) }
        })
    }
}
