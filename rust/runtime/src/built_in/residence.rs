//! Resident values of the built-in engine, which lie in the host's memory.

use super::machine::memory_bytes;
use crate::resident::{Format, Residence, Resident, UserKernel};
use crate::room::Room;
use crate::{Allocation, Error, KernelFault, Result, Settings};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) struct InHostMemory<'a> {
    /// Of all such values.
    pub bytes: &'a Arc<AtomicU64>,
    pub settings: &'a Settings,
}

impl Residence for InHostMemory<'_> {
    fn blank(&mut self, format: Format, len: usize) -> Result<Resident> {
        let needed = len.saturating_mul(format.element.bytes()) as u64;
        let available = self.settings.memory_cap.unwrap_or(memory_bytes()).saturating_sub(self.bytes.load(Relaxed));
        if needed > available {
            return Err(Error::OutOfMemory { what: Allocation::Resident, needed, available });
        }
        Ok(Resident::of_room(format, len, Room::new(Allocation::Resident, needed)?, self.bytes))
    }

    fn zeros(&mut self, format: Format, len: usize) -> Result<Resident> {
        self.blank(format, len)
    }

    fn duplicate(&mut self, from: &Resident) -> Result<Resident> {
        self.upload_bytes(from.format, from.in_host_memory().values(from.bytes()))
    }

    fn settle(&mut self) -> Result<()> {
        Ok(())
    }

    fn upload_bytes(&mut self, format: Format, bytes: &[u8]) -> Result<Resident> {
        let mut resident = self.blank(format, bytes.len() / format.element.bytes())?;
        self.write(&mut resident, 0, bytes).map(|()| resident)
    }

    fn write(&mut self, to: &mut Resident, offset: usize, bytes: &[u8]) -> Result<()> {
        to.in_host_memory_mut().values_mut(offset + bytes.len())[offset..].copy_from_slice(bytes);
        Ok(())
    }

    fn read(&mut self, from: &Resident, offset: usize, count: usize) -> Result<Vec<u8>> {
        Ok(from.in_host_memory().values(offset + count)[offset..].to_vec())
    }

    fn receive(&mut self, from: &Resident, receive: &mut dyn FnMut(usize, &[u8])) -> Result<()> {
        receive(0, from.in_host_memory().values(from.bytes()));
        Ok(())
    }

    fn launch(&mut self, _: &UserKernel) -> Result<()> {
        Err(Error::Kernel(KernelFault::NoDriver))
    }
}
