//! The one door to the OpenCL driver, and what is true of the whole process.

use crate::{Error, Result};
use opencl3::error_codes::{CL_OUT_OF_RESOURCES, ClError};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

/// The number of the call that is to fail, counting from the next as 1; or 0.
static COUNTDOWN: AtomicU64 = AtomicU64::new(0);
/// The process that loaded the drivers, or 0. Their threads do not survive a fork.
static OWNER: AtomicU32 = AtomicU32::new(0);
pub(crate) static LIVE_BYTES: AtomicU64 = AtomicU64::new(0);

/// Every driver call goes through here, except those that clean up.
pub(crate) fn call<T, E: Into<ClError>>(
    call: &'static str,
    body: impl FnOnce() -> std::result::Result<T, E>,
) -> Result<T> {
    if COUNTDOWN.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)) == Ok(1) {
        return Err(Error::Driver { call, code: CL_OUT_OF_RESOURCES });
    }
    body().map_err(|error| Error::Driver { call, code: error.into().0 })
}

/// For tests: makes the driver call after the next `calls` fail, once. `None` takes that back.
pub fn fail_driver_call_after(calls: Option<u64>) {
    COUNTDOWN.store(calls.map_or(0, |calls| calls.saturating_add(1)), Relaxed);
}

/// The bytes of all the device buffers that exist now, pooled ones included. Host memory, pinned or in place, is not.
pub fn live_device_bytes() -> u64 {
    LIVE_BYTES.load(Relaxed)
}

pub(crate) fn claim_for_this_process() {
    OWNER.store(std::process::id(), Relaxed);
}

pub(crate) fn is_forked() -> bool {
    ![0, std::process::id()].contains(&OWNER.load(Relaxed))
}
