//! The one door to the OpenCL driver, and what is true of the whole process.

use crate::errand::Errand;
use crate::{DeviceInfo, Error, Result};
use opencl3::error_codes::{CL_OUT_OF_RESOURCES, ClError};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

/// The number of the call that is to fail, counting from the next as 1; or 0.
static COUNTDOWN: AtomicU64 = AtomicU64::new(0);
static FAILS_NEXT_LOOK: AtomicBool = AtomicBool::new(false);
/// The process that loaded the drivers, or 0. Their threads do not survive a fork.
static OWNER: AtomicU32 = AtomicU32::new(0);
static ERRANDS: AtomicU32 = AtomicU32::new(0);
/// How often tests have pretended that the devices were reset.
pub(crate) static RESETS: AtomicU32 = AtomicU32::new(0);
pub(crate) static LIVE_BYTES: AtomicU64 = AtomicU64::new(0);

/// Every driver call goes through here or through `look`, except those that clean up.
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

/// The bytes of all the device buffers that exist now, pooled ones included. Host memory, pinned or in place, is not.
pub fn live_device_bytes() -> u64 {
    LIVE_BYTES.load(Relaxed)
}

/// For tests: makes the next driver call fail, and every context that exists unusable.
pub fn reset_devices() {
    RESETS.fetch_add(1, Relaxed);
    fail_driver_call_after(Some(0));
}

/// An errand in a driver. From the first on, the drivers belong to this process.
pub(crate) fn errand<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<Errand<T>> {
    struct Counted;
    impl Drop for Counted {
        fn drop(&mut self) {
            ERRANDS.fetch_sub(1, Relaxed);
        }
    }
    OWNER.store(std::process::id(), Relaxed);
    ERRANDS.fetch_add(1, Relaxed);
    let counted = Counted;
    Errand::start(move || (work(), counted).0)
}

pub(crate) fn errand_on<T: Send + 'static>(
    device: &DeviceInfo,
    work: impl FnOnce(&DeviceInfo) -> Result<T> + Send + 'static,
) -> Result<Errand<T>> {
    let own = device.clone();
    if device.is_simulator() { Ok(Errand::ended(work(device))) } else { errand(move || work(&own)) }
}

/// A driver's compiler crashes if the process ends under it.
pub(crate) fn finish_errands() {
    while !is_forked() && ERRANDS.load(Relaxed) > 0 {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}

pub(crate) fn is_forked() -> bool {
    ![0, std::process::id()].contains(&OWNER.load(Relaxed))
}
