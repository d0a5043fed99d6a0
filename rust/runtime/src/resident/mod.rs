//! Values that stay on a device from one call to the next, and users' own kernels, which work on them.

mod format;
mod kernels;
mod transfers;

pub use format::{ElementType, Format, Misfit};
pub use kernels::{KernelFault, UserKernel};

use crate::driver::is_forked;
use crate::interrupt::Waiter;
use crate::objects::{Context, Event, Memory};
use crate::session::Session;
use crate::tuning::USABLE_MEMORY_PERCENT;
use crate::{Allocation, DeviceInfo, Error, Result, Settings};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) const GATHER_SOURCE: &str = include_str!("gather.cl");

/// What resident values need of their device. It outlives a session that a failure closes.
pub(crate) struct Home {
    pub context: Context,
    pub device: usize,
    /// Of all its resident values.
    pub bytes: AtomicU64,
    /// The last command that nobody has waited for. It and those before it may be writing resident values.
    pending: Mutex<Option<Event>>,
}

impl Home {
    pub fn new(info: &DeviceInfo, device: usize) -> Result<Self> {
        Ok(Self { context: Context::new(info.handle)?, device, bytes: AtomicU64::new(0), pending: Mutex::new(None) })
    }

    fn pending(&self) -> MutexGuard<'_, Option<Event>> {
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

    /// The bytes of the device's memory that resident values leave to others.
    pub fn room(&self, info: &DeviceInfo) -> u64 {
        (info.memory_bytes / 100 * USABLE_MEMORY_PERCENT).saturating_sub(self.bytes.load(Relaxed))
    }
}

pub struct Resident {
    pub format: Format,
    pub len: usize,
    /// Only dropping empties it.
    place: Option<(Memory, Arc<Home>)>,
}

impl Resident {
    pub fn bytes(&self) -> usize {
        self.len * self.format.element.bytes()
    }

    /// An index into `Inventory::devices`.
    pub fn device(&self) -> usize {
        self.place().1.device
    }

    pub(crate) fn memory(&self) -> &Memory {
        &self.place().0
    }

    fn place(&self) -> &(Memory, Arc<Home>) {
        self.place.as_ref().expect("it has not been dropped")
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        self.place().1.bytes.fetch_sub(self.bytes() as u64, Relaxed);
        if is_forked() {
            // Releasing it may wait for threads that only the parent has.
            std::mem::forget(self.place.take());
        }
    }
}

/// A device, open for work on its resident values.
pub struct Residence<'a> {
    pub(crate) session: &'a mut Session,
    pub(crate) settings: &'a Settings,
    pub(crate) waiter: Waiter<'a>,
}

impl Residence<'_> {
    /// Its contents are not set.
    pub fn blank(&mut self, format: Format, len: usize) -> Result<Resident> {
        self.allocate(format, len, Context::allocate)
    }

    /// Does not wait for the device.
    pub fn zeros(&mut self, format: Format, len: usize) -> Result<Resident> {
        let zeros = self.blank(format, len)?;
        self.leave_pending(self.session.device.kernels.zero(zeros.memory())?).map(|()| zeros)
    }

    /// Does not wait for the device.
    pub fn duplicate(&mut self, from: &Resident) -> Result<Resident> {
        let copy = self.blank(from.format, from.len)?;
        let queue = &self.session.device.kernels;
        self.leave_pending(queue.copy(from.memory(), copy.memory(), 0, from.memory().bytes)?).map(|()| copy)
    }

    /// Waits for users' kernels.
    pub fn settle(&mut self) -> Result<()> {
        self.session.device.home.settle(&mut self.waiter)
    }

    /// `create` gets the size of the buffer, which is a multiple of 8 and never 0.
    fn allocate(
        &mut self,
        format: Format,
        len: usize,
        create: impl FnOnce(&Context, usize) -> Result<Memory>,
    ) -> Result<Resident> {
        let (info, device) = (&self.session.info, &mut self.session.device);
        let needed = len.saturating_mul(format.element.bytes()) as u64;
        let allowed = self.settings.memory_cap.unwrap_or(u64::MAX).saturating_sub(device.home.bytes.load(Relaxed));
        let available = device.home.room(info).min(allowed).min(info.max_allocation_bytes);
        if needed > available {
            return Err(Error::OutOfMemory { what: Allocation::Resident, needed, available });
        }
        let memory = create(&device.context, needed.max(1).next_multiple_of(8) as usize).map_err(|error| {
            device.pool.set_limit(0, None);
            let no_room = Error::OutOfMemory { what: Allocation::Resident, needed, available: 0 };
            if error.is_failed_allocation() { no_room } else { error }
        })?;
        device.home.bytes.fetch_add(needed, Relaxed);
        Ok(Resident { format, len, place: Some((memory, device.home.clone())) })
    }

    fn leave_pending(&self, command: Event) -> Result<()> {
        let device = &self.session.device;
        *device.home.pending() = Some(command);
        device.kernels.flush()
    }
}

/// What a device holds and does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub resident_bytes: u64,
    /// A user's kernel has yet to end.
    pub is_busy: bool,
}

impl Usage {
    pub(crate) fn of(home: &Home) -> Self {
        let is_busy = home.pending().as_ref().is_some_and(|last| last.has_ended() == Ok(false));
        Self { resident_bytes: home.bytes.load(Relaxed), is_busy }
    }
}
