//! Waiting for a command's end.

use super::objects::Event;
use crate::Result;
use crate::tuning::{CPU_SPIN, GPU_SPIN, NAP_DIVISOR, POLL_INTERVAL};
use crate::waiting::Waiter;
use std::thread;
use std::time::Instant;

impl Waiter<'_> {
    /// The event's queue has been flushed.
    ///
    /// A CPU driver wakes us by a callback. A GPU driver's callbacks can come milliseconds late, so there we look.
    pub fn wait(&mut self, event: &Event) -> Result<()> {
        let start = Instant::now();
        let spin = if event.is_on_cpu { CPU_SPIN } else { GPU_SPIN };
        let mut will_be_woken = false;
        loop {
            self.poll()?;
            if event.has_ended()? {
                return event.wait();
            }
            let waited = start.elapsed();
            if waited < spin {
                thread::yield_now();
            } else if !event.is_on_cpu {
                thread::sleep((waited / NAP_DIVISOR).min(POLL_INTERVAL));
            } else if will_be_woken {
                thread::park_timeout(POLL_INTERVAL);
            } else {
                event.unpark_this_thread_at_end()?;
                will_be_woken = true;
            }
        }
    }
}
