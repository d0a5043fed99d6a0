//! One resident value.

use super::Format;
use crate::opencl::home::Home;
use crate::opencl::objects::Memory;
use crate::room::Room;
use crate::{DeviceId, Error, Result};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub struct Resident {
    pub format: Format,
    pub len: usize,
    place: Place,
    /// Of all the resident values of its device.
    all_bytes: Arc<AtomicU64>,
}

enum Place {
    Host(Room),
    Device(Memory, Arc<Home>),
}

impl Resident {
    pub(crate) fn of_room(format: Format, len: usize, room: Room, all_bytes: &Arc<AtomicU64>) -> Resident {
        Resident { format, len, place: Place::Host(room), all_bytes: all_bytes.clone() }.counted()
    }

    pub(crate) fn of_memory(format: Format, len: usize, memory: Memory, home: &Arc<Home>) -> Resident {
        Resident { format, len, place: Place::Device(memory, home.clone()), all_bytes: home.bytes.clone() }.counted()
    }

    fn counted(self) -> Resident {
        self.all_bytes.fetch_add(self.bytes() as u64, Relaxed);
        self
    }

    pub fn bytes(&self) -> usize {
        self.len * self.format.element.bytes()
    }

    pub fn device(&self) -> DeviceId {
        match &self.place {
            Place::Host(_) => DeviceId::BuiltIn,
            Place::Device(_, home) => DeviceId::Driver(home.device),
        }
    }

    /// It is gone if the device has been reset, and so has another home now.
    pub(crate) fn memory(&self, home: &Arc<Home>) -> Result<&Memory> {
        match &self.place {
            Place::Device(memory, own) if Arc::ptr_eq(own, home) => Ok(memory),
            _ => Err(Error::Lost),
        }
    }

    pub(crate) fn in_host_memory(&self) -> &Room {
        let Place::Host(room) = &self.place else { panic!("it is on a driver's device") };
        room
    }

    pub(crate) fn in_host_memory_mut(&mut self) -> &mut Room {
        let Place::Host(room) = &mut self.place else { panic!("it is on a driver's device") };
        room
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        self.all_bytes.fetch_sub(self.bytes() as u64, Relaxed);
    }
}
