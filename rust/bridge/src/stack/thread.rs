//! The deep stack as a thread, for Windows on ARM, which corosensei lacks.

use super::relay::{Handed, Relay, WayBack};
use compiler::host::Host;
use compiler::plan::STACK_BYTES;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Sender, channel};

type Errand = Handed<Box<dyn FnOnce()>>;

pub fn with_deep_stack<T>(host: &mut dyn Host, work: impl FnOnce(&mut dyn Host) -> T) -> T {
    let work = |way: &Sender<Errand>| work(&mut Relay { host, way });
    let ((way, errands), work) = (channel::<Errand>(), Handed(work));
    std::thread::scope(|scope| {
        let deep = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = deep.spawn_scoped(scope, move || Handed(work.take()(&way))).expect("there is room for a stack");
        errands.into_iter().for_each(|errand| errand.take()());
        thread.join().unwrap_or_else(|panic| resume_unwind(panic)).take()
    })
}

impl WayBack for Sender<Errand> {
    fn on_r_stack<T>(&self, question: impl FnOnce() -> T) -> T {
        let (reply, answer) = channel();
        let errand: Box<dyn FnOnce()> = Box::new(move || drop(reply.send(catch_unwind(AssertUnwindSafe(question)))));
        // SAFETY: only the lifetime changes, and this waits until the errand has been run.
        let errand: Box<dyn FnOnce() + 'static> = unsafe { std::mem::transmute(errand) };
        self.send(Handed(errand)).expect("R's thread waits for errands");
        answer.recv().expect("each errand is run").unwrap_or_else(|panic| resume_unwind(panic))
    }
}
