//! Waiting in a way that Ctrl-C can end.

use crate::tuning::POLL_INTERVAL;
use crate::{Error, Result};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Instant;

pub(crate) struct Waiter<'a> {
    interrupted: Box<dyn FnMut() -> bool + 'a>,
    last_poll: Instant,
    pub chore: Option<&'a dyn Fn()>,
}

impl<'a> Waiter<'a> {
    pub fn new(interrupted: impl FnMut() -> bool + 'a) -> Self {
        Self { interrupted: Box::new(interrupted), last_poll: Instant::now(), chore: None }
    }

    pub fn with_chore(self, chore: Option<&'a dyn Fn()>) -> Self {
        Self { chore, ..self }
    }

    /// Cheap to call often: it asks only now and then.
    pub fn poll(&mut self) -> Result<()> {
        if self.last_poll.elapsed() < POLL_INTERVAL {
            return Ok(());
        }
        self.last_poll = Instant::now();
        if (self.interrupted)() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// The next message, or `None` once no sender is left.
    pub fn receive<T>(&mut self, receiver: &Receiver<T>) -> Result<Option<T>> {
        loop {
            self.poll()?;
            match receiver.recv_timeout(POLL_INTERVAL) {
                Ok(message) => return Ok(Some(message)),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}

/// Tells other threads to stop, since one that unwinds would otherwise wait for all their items. R's jumps unwind too.
pub(crate) struct OnPanic<F: Fn()>(pub F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0();
        }
    }
}
