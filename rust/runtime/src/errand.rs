//! Work that cannot be interrupted, such as a build, on a thread of its own. Nobody has to wait for its end.

use crate::waiting::Waiter;
use crate::{Error, Result};
use compiler::plan::STACK_BYTES;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;

pub(crate) struct Errand<T>(Receiver<Result<T>>);

/// Whether to wait for an errand, or only to look.
pub(crate) type Patience<'w, 'a> = Option<&'w mut Waiter<'a>>;

/// A compiler may run on the thread that calls it, and expects the stack of a main thread.
pub(crate) fn roomy_thread() -> thread::Builder {
    thread::Builder::new().name("gpuapply".into()).stack_size(64 << 20)
}

/// For a part of the compiler, which recurses on the user's code.
pub(crate) fn on_deep_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        let thread = roomy_thread().stack_size(STACK_BYTES).spawn_scoped(scope, work).map_err(Error::no_thread)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

impl<T: Send + 'static> Errand<T> {
    pub fn start(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<Self> {
        let (sender, receiver) = mpsc::channel();
        roomy_thread().spawn(move || drop(sender.send(work()))).map_err(Error::no_thread)?;
        Ok(Self(receiver))
    }

    pub fn ended(outcome: Result<T>) -> Self {
        let (sender, receiver) = mpsc::channel();
        let _ = sender.send(outcome);
        Self(receiver)
    }

    /// Its outcome, once, or `None` while it goes on. An error is an interrupt.
    pub fn outcome(&self, patience: Patience) -> Result<Option<Result<T>>> {
        let outcome = match patience.map(|waiter| waiter.receive(&self.0)) {
            Some(received) => received?,
            None => match self.0.try_recv() {
                Err(TryRecvError::Empty) => return Ok(None),
                other => other.ok(),
            },
        };
        Ok(Some(outcome.unwrap_or_else(|| Err(Error::Invalid("a thread has panicked".into())))))
    }

    pub fn wait(self, waiter: &mut Waiter) -> Result<T> {
        self.outcome(Some(waiter))?.expect("it was waited for")
    }
}
