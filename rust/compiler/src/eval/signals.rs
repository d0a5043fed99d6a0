//! Taking an item that meets an error or a warning to its handler.

use super::context::Profiler;
use crate::scope::Slot;
use crate::sites::{Eval, Handler, Rare, Stop};
use crate::value::{Id, Signal, Value};
use std::rc::Rc;

type Action<'c, 'a> = &'c mut dyn FnMut(&mut Profiler<'a>) -> Eval<Value>;

impl<'a> Profiler<'a> {
    /// R raises an error here.
    pub fn fail<T>(&mut self, reason: impl Into<String>) -> Eval<T> {
        match self.catcher() {
            Some(target) => self.settle().and_then(|()| self.jump(target, Value::Null)),
            None => {
                Err(Stop::Rare(Rc::new(Rare { event: self.failure(), ..Rc::unwrap_or_clone(self.rare(reason, None)) })))
            }
        }
    }

    /// Takes the items that have met a handled signal to its handler.
    pub fn settle(&mut self) -> Eval<()> {
        let pending = std::mem::take(&mut self.found.borrow_mut().pending);
        for (condition, target) in pending.into_iter().filter(|it| self.ir.is_visible(it.0)).collect::<Vec<_>>() {
            self.branch(condition, |cx, met| if met { cx.jump(target, Value::Null) } else { Ok(Value::Null) })?;
        }
        Ok(())
    }

    /// Runs `cleanup` after `body`, also for the items that leave that for a handler.
    pub fn with_cleanup(
        &mut self,
        body: impl FnOnce(&mut Self) -> Eval<Value>,
        cleanup: Action<'_, 'a>,
    ) -> Eval<Value> {
        let (done, mut body) = (self.state.new_id(), Some(body));
        let signals = [Signal::Error, Signal::Warning, Signal::Message].into_iter();
        let caught: Vec<_> = signals.filter_map(|signal| Some((signal, self.handler(signal)?.target?))).collect();
        let value = self.with_target(done, |cx| {
            cx.intercepting(&caught, cleanup, &mut |cx| {
                let outer = cx.targets[..cx.targets.len() - caught.len()].to_vec();
                let attempt = cx.arm(body.take().expect("it runs once"));
                if attempt.changes.iter().any(|(slot, _)| matches!(slot, Slot::Jumped(to) if outer.contains(to))) {
                    return cx.unsupported("it jumps past code that must run on the way out");
                }
                let value = cx.accept(attempt)?;
                cx.jump(done, value)
            })
        })?;
        cleanup(self).map(|_| value)
    }

    fn intercepting(&mut self, caught: &[(Signal, Id)], cleanup: Action<'_, 'a>, body: Action<'_, 'a>) -> Eval<Value> {
        let Some((&(signal, handler), others)) = caught.split_first() else { return body(self) };
        let target = self.state.new_id();
        self.handlers.push(Handler { signal, target: Some(target) });
        let outcome = self.with_target(target, |cx| cx.intercepting(others, cleanup, body));
        self.handlers.pop();
        outcome.and_then(|_| cleanup(self)).and_then(|_| self.jump(handler, Value::Null))
    }

    /// Runs code that only some items may take. Its signals are settled within it, and earlier ones are not.
    pub(super) fn with_own_signals(&mut self, body: impl FnOnce(&mut Self) -> Eval<Value>) -> Eval<Value> {
        let earlier = std::mem::take(&mut self.found.borrow_mut().pending);
        let outcome = body(self).and_then(|value| self.settle().map(|()| value));
        self.found.borrow_mut().pending = earlier;
        outcome
    }
}
