//! What can be done with resident values. No transfer needs a second copy of the whole.

use super::{Format, Resident};
use crate::copy::{Source, ask_for_huge_pages};
use crate::tuning::PIECE_BYTES;
use crate::{Error, Input, Output, Result};
use std::mem::MaybeUninit;

pub struct UserKernel<'a> {
    pub source: &'a str,
    pub flags: &'a str,
    pub name: &'a str,
    /// A parameter in local memory gets a blank of its argument's size.
    pub arguments: &'a [&'a Resident],
    pub threads: usize,
    /// Divides `threads`.
    pub group_size: usize,
}

/// A device, open for work on its resident values.
pub trait Residence {
    /// Its contents are not set.
    fn blank(&mut self, format: Format, len: usize) -> Result<Resident>;

    /// These two do not wait for the device.
    fn zeros(&mut self, format: Format, len: usize) -> Result<Resident>;
    fn duplicate(&mut self, from: &Resident) -> Result<Resident>;

    /// Waits for users' kernels.
    fn settle(&mut self) -> Result<()>;

    fn upload_bytes(&mut self, format: Format, bytes: &[u8]) -> Result<Resident>;
    fn write(&mut self, to: &mut Resident, offset: usize, bytes: &[u8]) -> Result<()>;
    fn read(&mut self, from: &Resident, offset: usize, count: usize) -> Result<Vec<u8>>;

    /// Hands over all its bytes in pieces, each with its offset.
    fn receive(&mut self, from: &Resident, receive: &mut dyn FnMut(usize, &[u8])) -> Result<()>;

    /// Returns once the kernel is queued. Nothing can stop it, or keep it within its buffers.
    fn launch(&mut self, user: &UserKernel) -> Result<()>;

    fn upload(&mut self, format: Format, values: Input) -> Result<Resident> {
        if let Some(bytes) = format.as_stored(values) {
            return self.upload_bytes(format, bytes);
        }
        let (len, size) = (values.count(), format.element.bytes());
        let piece =
            |first: usize| format.encode(values, first..len.min(first + PIECE_BYTES / size)).map_err(Error::Misfit);
        if len * size <= PIECE_BYTES {
            return self.upload_bytes(format, &piece(0)?);
        }
        let mut resident = self.blank(format, len)?;
        (0..len)
            .step_by(PIECE_BYTES / size)
            .try_for_each(|first| self.write(&mut resident, first * size, &piece(first)?))?;
        Ok(resident)
    }

    /// `to` has the widened type and the length of `from`.
    fn download(&mut self, from: &Resident, mut to: Output) -> Result<()> {
        let format = from.format;
        if format.is_native() {
            return self.download_bytes(from, to.into_bytes());
        }
        self.receive(from, &mut |offset, part| format.decode(part, &mut to, offset / format.element.bytes()))
    }

    fn download_bytes(&mut self, from: &Resident, to: &mut [MaybeUninit<u8>]) -> Result<()> {
        ask_for_huge_pages(to);
        self.receive(from, &mut |offset, part| Source::whole(part).copy(0, &mut to[offset..][..part.len()]))
    }

    /// An integer's `NA` stays -2^31.
    fn element(&mut self, from: &Resident, index: usize) -> Result<f64> {
        let size = from.format.element.bytes();
        self.read(from, index * size, size).map(|bytes| from.format.decode_one(&bytes))
    }
}
