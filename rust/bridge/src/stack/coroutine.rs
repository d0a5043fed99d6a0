//! The deep stack as a coroutine, on R's thread.

use super::relay::{Handed, Relay, WayBack};
use compiler::host::Host;
use compiler::plan::STACK_BYTES;
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};
use std::cell::Cell;
use std::convert::Infallible;

type Switch = Yielder<(), Infallible>;

thread_local! {
    static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
}

pub fn with_deep_stack<T>(host: &mut dyn Host, work: impl FnOnce(&mut dyn Host) -> T) -> T {
    let stack = SPARE.take().unwrap_or_else(|| DefaultStack::new(STACK_BYTES).expect("there is room for a stack"));
    let (mut work, mut result) = (Some(work), None);
    let mut body = |switch: &Switch| result = work.take().map(|work| work(&mut Relay { host, way: switch }));
    let body: &mut dyn FnMut(&Switch) = &mut body;
    // SAFETY: only the lifetimes change. The coroutine cannot yield, so it is done with `body` when `resume` returns.
    let body: &'static mut dyn FnMut(&Switch) = unsafe { std::mem::transmute(body) };
    let mut coroutine = Coroutine::with_stack(stack, move |switch: &Switch, ()| body(switch));
    coroutine.resume(());
    SPARE.set(Some(coroutine.into_stack()));
    result.expect("the coroutine ran to its end")
}

impl WayBack for Switch {
    fn on_r_stack<T>(&self, question: impl FnOnce() -> T) -> T {
        let question = Handed(question);
        self.on_parent_stack(move || question.take()())
    }
}
