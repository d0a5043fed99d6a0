//! Resident values on a driver's device.

use super::objects::{Context, Event, Memory};
use super::session::Session;
use super::user_kernels;
use crate::copy::Source;
use crate::resident::{Format, Residence, Resident, UserKernel};
use crate::tuning::{MAILBOX_BYTES, PIECE_BYTES};
use crate::waiting::Waiter;
use crate::{Allocation, Error, Result, Settings};
use std::sync::atomic::Ordering::Relaxed;

pub(crate) struct OnDevice<'a> {
    pub session: &'a mut Session,
    pub settings: &'a Settings,
    pub waiter: Waiter<'a>,
}

impl OnDevice<'_> {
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
        Ok(Resident::of_memory(format, len, memory, &device.home))
    }

    fn memory<'r>(&self, of: &'r Resident) -> Result<&'r Memory> {
        of.memory(&self.session.device.home)
    }

    fn leave_pending(&self, command: Event) -> Result<()> {
        let device = &self.session.device;
        *device.home.pending() = Some(command);
        device.kernels.flush()
    }
}

impl Residence for OnDevice<'_> {
    fn blank(&mut self, format: Format, len: usize) -> Result<Resident> {
        self.allocate(format, len, Context::allocate)
    }

    fn zeros(&mut self, format: Format, len: usize) -> Result<Resident> {
        let zeros = self.blank(format, len)?;
        self.leave_pending(self.session.device.kernels.zero(self.memory(&zeros)?)?).map(|()| zeros)
    }

    fn duplicate(&mut self, from: &Resident) -> Result<Resident> {
        let (copy, memory) = (self.blank(from.format, from.len)?, self.memory(from)?);
        self.leave_pending(self.session.device.kernels.copy(memory, self.memory(&copy)?, 0, memory.bytes)?)
            .map(|()| copy)
    }

    fn settle(&mut self) -> Result<()> {
        self.session.device.home.settle(&mut self.waiter)
    }

    /// A short value goes as its buffer is made, so it waits for no kernel.
    fn upload_bytes(&mut self, format: Format, bytes: &[u8]) -> Result<Resident> {
        let len = bytes.len() / format.element.bytes();
        if bytes.len() <= PIECE_BYTES {
            return self.allocate(format, len, |context, size| {
                context.allocate_copy(&[bytes, &[0; 8][..size - bytes.len()]].concat())
            });
        }
        let resident = self.blank(format, len)?;
        self.settle()?;
        let (memory, ring) = (self.memory(&resident)?, &mut self.session.staging.ring);
        let fill = &|offset, room: &mut _| Source::whole(bytes).stage(offset, room);
        ring.upload(&self.session.device.context, &mut self.waiter, bytes.len(), fill, memory)?;
        ring.last_use().iter().try_for_each(|last| self.waiter.wait(last))?;
        Ok(resident)
    }

    fn write(&mut self, to: &mut Resident, offset: usize, bytes: &[u8]) -> Result<()> {
        self.settle()?;
        let queue = &self.session.device.transfers;
        // SAFETY: the queue is drained before `bytes` can be dropped.
        let write = unsafe { queue.write(self.memory(to)?, offset, bytes.as_ptr(), bytes.len()) };
        queue.drain();
        write?.wait()
    }

    fn read(&mut self, from: &Resident, offset: usize, count: usize) -> Result<Vec<u8>> {
        self.settle()?;
        let (queue, mut bytes) = (&self.session.device.transfers, vec![0; count]);
        if count > 0 {
            // SAFETY: the queue is drained before `bytes` is touched.
            let read = unsafe { queue.read(self.memory(from)?, offset, bytes.as_mut_ptr(), count) };
            queue.drain();
            read?.wait()?;
        }
        Ok(bytes)
    }

    fn receive(&mut self, from: &Resident, receive: &mut dyn FnMut(usize, &[u8])) -> Result<()> {
        if from.bytes() <= MAILBOX_BYTES {
            return self.read(from, 0, from.bytes()).map(|bytes| receive(0, &bytes));
        }
        self.settle()?;
        let (memory, context) = (self.memory(from)?, &self.session.device.context);
        self.session.staging.ring.download(context, &mut self.waiter, memory, from.bytes(), receive)
    }

    fn launch(&mut self, user: &UserKernel) -> Result<()> {
        let command = user_kernels::launch(self.session, user, &mut self.waiter)?;
        self.leave_pending(command)
    }
}
