//! Waiting for a device in a way that Ctrl-C can end, and the word that ends its kernels.

use crate::objects::{Context, Event, Memory, Queue};
use crate::tuning::{CPU_SPIN, GPU_SPIN, NAP_DIVISOR, POLL_INTERVAL};
use crate::{Error, Result};
use std::sync::atomic::{AtomicI32, Ordering};
use std::thread;
use std::time::Instant;

pub(crate) struct Waiter<'a> {
    interrupted: &'a mut dyn FnMut() -> bool,
    last_poll: Instant,
    is_cpu: bool,
}

impl<'a> Waiter<'a> {
    pub fn new(interrupted: &'a mut dyn FnMut() -> bool, is_cpu: bool) -> Self {
        Self { interrupted, last_poll: Instant::now(), is_cpu }
    }

    /// The event's queue has been flushed.
    ///
    /// A CPU driver wakes us by a callback. A GPU driver's callbacks can come milliseconds late, so there we look.
    pub fn wait(&mut self, event: &Event) -> Result<()> {
        let start = Instant::now();
        let spin = if self.is_cpu { CPU_SPIN } else { GPU_SPIN };
        let mut will_be_woken = false;
        loop {
            self.poll()?;
            if event.has_ended()? {
                return event.wait();
            }
            let waited = start.elapsed();
            if waited < spin {
                thread::yield_now();
            } else if !self.is_cpu {
                thread::sleep((waited / NAP_DIVISOR).min(POLL_INTERVAL));
            } else if will_be_woken {
                thread::park_timeout(POLL_INTERVAL);
            } else {
                event.unpark_this_thread_at_end()?;
                will_be_woken = true;
            }
        }
    }

    fn poll(&mut self) -> Result<()> {
        if self.last_poll.elapsed() < POLL_INTERVAL {
            return Ok(());
        }
        self.last_poll = Instant::now();
        if (self.interrupted)() { Err(Error::Interrupted) } else { Ok(()) }
    }
}

/// Some CPU drivers use memory in place only if it begins a page.
#[repr(align(4096))]
struct Page(AtomicI32);

/// `Argument::Interrupt`. A CPU device has no free thread for a write command while a kernel runs, so there the word
/// is the host's own memory.
pub(crate) struct InterruptWord {
    pub memory: Memory,
    /// Declared after `memory`, to outlive it.
    in_place: Option<Box<Page>>,
    /// A queue that no kernel holds up.
    queue: Queue,
}

impl InterruptWord {
    pub fn new(context: &Context, queue: &Queue, is_cpu: bool) -> Result<Self> {
        let in_place = is_cpu.then(|| Box::new(Page(AtomicI32::new(0))));
        let memory = match &in_place {
            // SAFETY: the page lives as long as the buffer, and kernels only read it.
            Some(page) => unsafe { context.wrap(page.0.as_ptr().cast(), size_of::<i32>(), true)? },
            None => context.allocate(size_of::<i32>())?,
        };
        let word = Self { memory, in_place, queue: queue.clone() };
        word.set(false)?;
        Ok(word)
    }

    pub fn set(&self, raised: bool) -> Result<()> {
        static VALUES: [i32; 2] = [0, 1];
        if let Some(page) = &self.in_place {
            page.0.store(raised.into(), Ordering::SeqCst);
            return Ok(());
        }
        let value = &raw const VALUES[usize::from(raised)];
        // SAFETY: the source is an immutable static.
        unsafe { self.queue.write(&self.memory, 0, value.cast(), size_of::<i32>())? }.wait()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Inventory;

    #[test]
    fn the_word_and_the_wait_of_a_gpu_work_on_any_device() {
        let Some(device) = Inventory::discover().ok().and_then(|mut inventory| inventory.devices.pop()) else {
            return eprintln!("skipped: there is no OpenCL device");
        };
        let context = Context::new(device.handle).unwrap();
        let queue = context.queue(false).unwrap();
        let word = InterruptWord::new(&context, &queue, false).unwrap();
        for raised in [true, false] {
            word.set(raised).unwrap();
            let mut seen = -1;
            // SAFETY: `seen` is four bytes, and is left alone until the wait below.
            let read = unsafe { queue.read(&word.memory, 0, (&raw mut seen).cast(), 4) }.unwrap();
            queue.flush().unwrap();
            Waiter::new(&mut || false, false).wait(&read).unwrap();
            assert_eq!(seen, i32::from(raised));
        }
    }
}
