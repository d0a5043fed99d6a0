//! The host's memory, where asking for it may fail.

use crate::numbers::Plain;
use crate::{Allocation, Error, Result};
use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::ptr::NonNull;

const ALIGNMENT: usize = 64;

/// Memory that generated code writes. It is all 0 at first, has some bytes at least, and is aligned for any vector.
pub(crate) struct Room {
    /// `alloc_zeroed` touches every page if it is asked for this alignment, so it is not.
    allocated: NonNull<u8>,
    layout: Layout,
}

// SAFETY: it is plain memory. Those who write through `start` keep to parts of their own.
unsafe impl Send for Room {}
// SAFETY: as for `Send`.
unsafe impl Sync for Room {}

impl Room {
    pub fn new(what: Allocation, bytes: u64) -> Result<Room> {
        let no_room = Error::OutOfMemory { what, needed: bytes, available: 0 };
        let layout =
            Layout::from_size_align((bytes as usize).saturating_add(2 * ALIGNMENT), 8).or(Err(no_room.clone()))?;
        // SAFETY: the size is not 0.
        Ok(Room { allocated: NonNull::new(unsafe { alloc_zeroed(layout) }).ok_or(no_room)?, layout })
    }

    /// Makes it hold at least so many bytes. What it held may be lost.
    pub fn make(&mut self, what: Allocation, bytes: u64) -> Result<()> {
        if bytes > self.bytes() as u64 {
            *self = Room::new(what, 0)?;
            *self = Room::new(what, bytes)?;
        }
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.layout.size() - ALIGNMENT
    }

    pub fn start(&self) -> *mut u8 {
        self.allocated.as_ptr().map_addr(|address| address.next_multiple_of(ALIGNMENT))
    }

    /// No kernel may be writing it.
    pub fn values<T: Plain>(&self, count: usize) -> &[T] {
        assert!(count * size_of::<T>() <= self.bytes());
        // SAFETY: the bytes are set and aligned, and any make a `Plain` value.
        unsafe { std::slice::from_raw_parts(self.start().cast(), count) }
    }

    pub fn values_mut<T: Plain>(&mut self, count: usize) -> &mut [T] {
        assert!(count * size_of::<T>() <= self.bytes());
        // SAFETY: as in `values`, and the room is borrowed alone.
        unsafe { std::slice::from_raw_parts_mut(self.start().cast(), count) }
    }
}

/// An empty vector with room for so many values. Plain `Vec` would end the process where there is none.
pub(crate) fn vector_for<T>(what: Allocation, count: usize) -> Result<Vec<T>> {
    let (mut vector, needed) = (Vec::new(), count.saturating_mul(size_of::<T>()) as u64);
    vector.try_reserve_exact(count).or(Err(Error::OutOfMemory { what, needed, available: 0 }))?;
    Ok(vector)
}

impl Drop for Room {
    fn drop(&mut self) {
        // SAFETY: this is what `new` allocated.
        unsafe { dealloc(self.allocated.as_ptr(), self.layout) }
    }
}
