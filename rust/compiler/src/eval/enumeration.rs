//! Strings and formulas that differ by item but decide what code runs. Each that an item can hold gets a branch.

use super::context::Profiler;
use crate::host::Kind;
use crate::ir::ValueId;
use crate::scope::Slot;
use crate::sites::{Eval, Stop};
use crate::syntax::{Expr, Literal, Name};
use crate::value::{Arg, Code, Env, Value};

const MOST_STRINGS: usize = 40;

type Body<'b, 'a> = &'b mut dyn FnMut(&mut Profiler<'a>, &Name) -> Eval<Value>;
type Setting<'b, 'a> = &'b mut dyn FnMut(&mut Profiler<'a>, Value) -> Eval<Value>;

impl<'a> Profiler<'a> {
    /// A user's call of a function of the library. If that refuses an argument such as `method` for not being shared,
    /// each value that the argument can take gets a call of its own.
    pub(super) fn or_by_setting(
        &mut self,
        name: &Name,
        args: Vec<Arg>,
        compile: impl FnOnce(&mut Self, Vec<Arg>) -> Eval<Value>,
    ) -> Eval<Value> {
        let found = if self.is_in_library() { None } else { args.iter().find_map(|arg| self.setting_in(&arg.value)) };
        let Some((slot, varying)) = found else { return compile(self, args) };
        let plain = self.arm(|cx| compile(cx, args.clone()));
        if !plain.outcome.as_ref().is_err_and(Stop::is_refusal) {
            return self.accept(plain);
        }
        let apart = self.arm(|cx| {
            cx.each_setting(&varying, &mut |cx, setting| {
                cx.state.set(slot.clone(), setting);
                cx.call_forced(name, None, args.clone())
            })
        });
        let has_failed = matches!(apart.outcome, Err(Stop::Rare(_) | Stop::Refused(_) | Stop::TooBig));
        self.accept(if has_failed { plain } else { apart })
    }

    /// The value of an argument, or else of a variable in its code, if that is one of a few.
    fn setting_in(&mut self, argument: &Value) -> Option<(Slot, Value)> {
        let Value::Promise(promise) = argument else { return None };
        if !matches!(self.peek_now(argument.clone()), Value::Promise(_)) {
            return self.setting_at(Slot::Promise(promise.id), argument.clone());
        }
        promise.expr.names().into_iter().find_map(|name| {
            let slot = self.state.variable(self.frame_with(&name, Env::Frame(promise.frame), false)?, &name);
            self.setting_at(slot.clone(), self.state.get(&slot))
        })
    }

    fn setting_at(&mut self, mut slot: Slot, held: Value) -> Option<(Slot, Value)> {
        if let Value::Promise(it) = &held {
            slot = Slot::Promise(it.id);
            // The item itself may not have been read yet.
            let is_of_job =
                matches!(self.state.frame(it.frame).code, Code::User { closure, .. } if closure == self.job);
            if is_of_job && matches!((&it.expr, self.peek_now(held.clone())), (Expr::Call(_), Value::Promise(_))) {
                let read = self.arm(|cx| cx.force(&held));
                if read.is_pure() && read.outcome.as_ref().is_ok_and(|value| self.is_setting(value)) {
                    self.accept(read).ok()?;
                }
            }
        }
        Some((slot, self.peek_now(held))).filter(|(_, value)| self.is_setting(value))
    }

    fn is_setting(&self, value: &Value) -> bool {
        match value {
            Value::Choice(it) => it.alternatives.iter().all(|it| matches!(it, Value::Object(_) | Value::List(_))),
            _ => self.is_own_string(value) || self.is_varying_formula(value),
        }
    }

    fn is_varying_formula(&self, value: &Value) -> bool {
        self.has_first_class(value, "formula") && matches!(value, Value::List(_))
    }

    fn each_setting(&mut self, value: &Value, body: Setting<'_, 'a>) -> Eval<Value> {
        if self.is_varying_formula(value) {
            let count =
                self.call_named(".formula_count", std::slice::from_ref(value)).and_then(|it| self.count(&it))?;
            return match self.ir.as_whole(count).filter(|&count| count as usize <= MOST_STRINGS + 2) {
                Some(count) => self.formula_up_to(count as i32, value, body),
                None => self.unsupported("the items have too many formulas"),
            };
        } else if let Value::Choice(_) = value {
            return self.each(value, &mut |cx, form| body(cx, form.clone()));
        }
        let attributes = value.attributes().cloned().unwrap_or_default();
        self.each_string(value, &mut |cx, string| {
            let setting = cx.strings([string.clone()]).with_attributes(attributes.clone());
            if cx.origin_of(&setting).is_some() { body(cx, setting) } else { cx.differs_by_item("a string's name") }
        })
    }

    fn formula_up_to(&mut self, last: i32, formula: &Value, body: Setting<'_, 'a>) -> Eval<Value> {
        if last == 0 {
            return self.leave_to_r("a text is no formula");
        }
        let arguments = [formula.clone(), self.scalar(Kind::Integer, self.ir.of(last))];
        let is_last = self.call_named(".is_formula_number", &arguments).and_then(|it| self.option(&it))?;
        self.branch(is_last, |cx, is_last| match is_last {
            true => cx.call_named(".formula_number", &arguments).and_then(|formula| body(cx, formula)),
            false => cx.formula_up_to(last - 1, formula, body),
        })
    }

    /// Whether it is one string, which is not the same for all items.
    pub fn is_own_string(&self, value: &Value) -> bool {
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
