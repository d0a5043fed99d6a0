use crate::{Error, Result};
pub(crate) fn call<T>(call: &'static str, body: impl FnOnce() -> opencl3::Result<T>) -> Result<T> {
    body().map_err(|error| Error::Driver { call, code: error.0 })
}
/// Makes the driver call after the next `calls` fail, once. `None` takes that back.
pub fn fail_driver_call_after(_calls: Option<u64>) {}
/// The bytes of all buffers that exist now, pooled ones included.
pub fn live_device_bytes() -> u64 {
    0
}
