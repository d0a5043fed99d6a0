//! Keeps objects from the garbage collector, in slots that are used again. extendr's own table never shrinks and has an
//! entry for every address that it has seen, so one long list of results would slow each later collection.

use super::ffi::{self, SEXP, SEXPTYPE};
use super::jump::guarded;
use std::cell::RefCell;
use std::mem::ManuallyDrop;

const SLOTS_PER_LIST: isize = 1_024;

thread_local! {
    /// Each is a preserved list and an index into it. Never dropped, since slots may be freed as the thread ends.
    static FREE: ManuallyDrop<RefCell<Vec<(SEXP, isize)>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
}

/// Counts as a reference for R, which therefore copies the object before it changes it.
pub struct Slot {
    list: SEXP,
    index: isize,
}

impl Slot {
    /// Holds nothing yet, so that getting it may allocate.
    pub fn new() -> Self {
        loop {
            if let Some((list, index)) = FREE.with(|free| free.borrow_mut().pop()) {
                return Self { list, index };
            }
            // SAFETY: `R_PreserveObject` protects its argument while it allocates.
            let list = guarded(|| unsafe {
                let list = ffi::Rf_allocVector(SEXPTYPE::VECSXP, SLOTS_PER_LIST);
                ffi::R_PreserveObject(list);
                list
            });
            FREE.with(|free| free.borrow_mut().extend((0..SLOTS_PER_LIST).map(|index| (list, index))));
        }
    }

    /// # Safety
    /// `object` must be a live R object.
    pub unsafe fn hold(&self, object: SEXP) {
        // SAFETY: the index lies within the list, so R neither allocates nor jumps.
        unsafe { ffi::SET_VECTOR_ELT(self.list, self.index, object) };
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // SAFETY: `NULL` is always live.
        unsafe { self.hold(ffi::R_NilValue) };
        FREE.with(|free| free.borrow_mut().push((self.list, self.index)));
    }
}
