//! What a device keeps for its resident values.

use super::objects::{Context, Event, Queue};
use crate::tuning::USABLE_MEMORY_PERCENT;
use crate::waiting::Waiter;
use crate::{DeviceInfo, Result, Usage};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// What resident values need of their device. It outlives a session that is closed.
pub(crate) struct Home {
    pub context: Context,
    pub device: usize,
    /// Of all its resident values.
    pub bytes: Arc<AtomicU64>,
    /// The last command that nobody has waited for. It and those before it may be writing resident values.
    pending: Mutex<Option<Event>>,
}

impl Home {
    pub fn new(info: &DeviceInfo, device: usize) -> Result<Self> {
        let context = Context::new(info.handle.expect("a driver offers it"), !info.target.is_gpu)?;
        Ok(Self { context, device, bytes: Arc::default(), pending: Mutex::new(None) })
    }

    pub fn has_survived(&self) -> bool {
        self.context.works()
    }

    pub(super) fn pending(&self) -> MutexGuard<'_, Option<Event>> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for the pending commands. One that failed is reported once.
    pub fn settle(&self, waiter: &mut Waiter) -> Result<()> {
        let Some(last) = self.pending().take() else { return Ok(()) };
        let outcome = waiter.wait(&last);
        if outcome.is_err() && last.has_ended() == Ok(false) {
            *self.pending() = Some(last);
        }
        outcome
    }

    /// Has a new queue wait for the commands that an earlier session left running.
    pub fn hand_over_to(&self, queue: &Queue) -> Result<()> {
        match &*self.pending() {
            Some(last) if last.has_ended() == Ok(false) => queue.follow(last).map(drop),
            _ => Ok(()),
        }
    }

    /// The bytes of the device's memory that resident values leave to others.
    pub fn room(&self, info: &DeviceInfo) -> u64 {
        (info.memory_bytes / 100 * USABLE_MEMORY_PERCENT).saturating_sub(self.bytes.load(Relaxed))
    }

    pub fn usage(&self) -> Usage {
        let is_busy = self.pending().as_ref().is_some_and(|last| last.has_ended() == Ok(false));
        Usage { resident_bytes: self.bytes.load(Relaxed), is_busy }
    }
}
