//! The one door to the OpenCL driver, through which tests make it fail.

use crate::{Error, Result};
use opencl3::error_codes::{CL_OUT_OF_RESOURCES, ClError};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

/// The number of the call that is to fail, counting from the next as 1; or 0.
static COUNTDOWN: AtomicU64 = AtomicU64::new(0);
static FAILS_NEXT_LOOK: AtomicBool = AtomicBool::new(false);
/// How often tests have pretended that the devices were reset.
pub(crate) static RESETS: AtomicU32 = AtomicU32::new(0);

/// Every driver call whose failure matters goes through here or through `look`.
pub(crate) fn call<T, E: Into<ClError>>(
    call: &'static str,
    body: impl FnOnce() -> std::result::Result<T, E>,
) -> Result<T> {
    call_unless(COUNTDOWN.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)) == Ok(1), call, body)
}

/// A call that watches for a command's end. Their number depends on timing, so the countdown leaves them out.
pub(crate) fn look<T, E: Into<ClError>>(
    call: &'static str,
    body: impl FnOnce() -> std::result::Result<T, E>,
) -> Result<T> {
    call_unless(FAILS_NEXT_LOOK.swap(false, Relaxed), call, body)
}

fn call_unless<T, E: Into<ClError>>(
    is_to_fail: bool,
    call: &'static str,
    body: impl FnOnce() -> std::result::Result<T, E>,
) -> Result<T> {
    if is_to_fail {
        return Err(Error::Driver { call, code: CL_OUT_OF_RESOURCES });
    }
    body().map_err(|error| Error::Driver { call, code: error.into().0 })
}

/// For tests: makes the driver call after the next `calls` fail, once. `None` takes that back.
pub fn fail_driver_call_after(calls: Option<u64>) {
    COUNTDOWN.store(calls.map_or(0, |calls| calls.saturating_add(1)), Relaxed);
}

/// For tests: makes the next look at a running command fail.
pub fn fail_next_look() {
    FAILS_NEXT_LOOK.store(true, Relaxed);
}

/// For tests: makes the next driver call fail, and every context that exists unusable.
pub fn reset_devices() {
    RESETS.fetch_add(1, Relaxed);
    fail_driver_call_after(Some(0));
}
