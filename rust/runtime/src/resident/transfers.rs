//! Resident values on their way to and from the host. No transfer needs a second copy of the whole.

use super::{Format, Residence, Resident};
use crate::copy::{Source, ask_for_huge_pages};
use crate::tuning::{MAILBOX_BYTES, PIECE_BYTES};
use crate::{Error, Input, Output, Result};
use std::mem::MaybeUninit;

impl Residence<'_> {
    pub fn upload(&mut self, format: Format, values: Input) -> Result<Resident> {
        if let Some(bytes) = format.as_stored(values) {
            return self.upload_bytes(format, bytes);
        }
        let (len, size) = (values.count(), format.element.bytes());
        let piece = |first: usize| format.encode(values, first..len.min(first + PIECE_BYTES / size));
        if len * size <= PIECE_BYTES {
            return self.upload_bytes(format, &piece(0).map_err(Error::Misfit)?);
        }
        let resident = self.blank(format, len)?;
        self.settle()?;
        let queue = &self.session.device.transfers;
        for first in (0..len).step_by(PIECE_BYTES / size) {
            let bytes = piece(first).map_err(Error::Misfit)?;
            // SAFETY: the queue is drained before `bytes` is dropped.
            let write = unsafe { queue.write(resident.memory(), first * size, bytes.as_ptr(), bytes.len()) };
            queue.drain();
            write?.wait()?;
        }
        Ok(resident)
    }

    /// A short value goes as its buffer is made, so it waits for no kernel.
    pub fn upload_bytes(&mut self, format: Format, bytes: &[u8]) -> Result<Resident> {
        let len = bytes.len() / format.element.bytes();
        if bytes.len() <= PIECE_BYTES {
            return self.allocate(format, len, |context, size| {
                context.allocate_copy(&[bytes, &[0; 8][..size - bytes.len()]].concat())
            });
        }
        let resident = self.blank(format, len)?;
        self.settle()?;
        let ring = &mut self.session.staging.ring;
        ring.upload(&self.session.device.context, &mut self.waiter, Source::whole(bytes), resident.memory())?;
        ring.last_use().iter().try_for_each(|last| self.waiter.wait(last))?;
        Ok(resident)
    }

    /// `to` has the widened type and the length of `from`.
    pub fn download(&mut self, from: &Resident, mut to: Output) -> Result<()> {
        let format = from.format;
        if format.is_native() {
            return self.download_bytes(from, to.into_bytes());
        }
        self.receive(from, &mut |offset, part| format.decode(part, &mut to, offset / format.element.bytes()))
    }

    pub fn download_bytes(&mut self, from: &Resident, to: &mut [MaybeUninit<u8>]) -> Result<()> {
        ask_for_huge_pages(to);
        self.receive(from, &mut |offset, part| Source::whole(part).copy(0, &mut to[offset..][..part.len()]))
    }

    /// An integer's `NA` stays -2^31.
    pub fn element(&mut self, from: &Resident, index: usize) -> Result<f64> {
        let size = from.format.element.bytes();
        self.read(from, index * size, size).map(|bytes| from.format.decode_one(&bytes))
    }

    fn receive(&mut self, from: &Resident, receive: &mut dyn FnMut(usize, &[u8])) -> Result<()> {
        if from.bytes() <= MAILBOX_BYTES {
            return self.read(from, 0, from.bytes()).map(|bytes| receive(0, &bytes));
        }
        self.settle()?;
        let context = &self.session.device.context;
        self.session.staging.ring.download(context, &mut self.waiter, from.memory(), from.bytes(), receive)
    }

    fn read(&mut self, from: &Resident, offset: usize, count: usize) -> Result<Vec<u8>> {
        self.settle()?;
        let (queue, mut bytes) = (&self.session.device.transfers, vec![0; count]);
        if count > 0 {
            // SAFETY: the queue is drained before `bytes` is touched.
            let read = unsafe { queue.read(from.memory(), offset, bytes.as_mut_ptr(), count) };
            queue.drain();
            read?.wait()?;
        }
        Ok(bytes)
    }
}
