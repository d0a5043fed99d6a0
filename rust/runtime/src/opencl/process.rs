//! What drivers ask of the whole process: that it does not end under them, and that a fork's child leaves them alone.

use crate::errand::Errand;
use crate::{DeviceInfo, Result};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// The process that loaded the drivers, or 0. Their threads do not survive a fork.
static OWNER: AtomicU32 = AtomicU32::new(0);
static ERRANDS: AtomicU32 = AtomicU32::new(0);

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

/// On this thread for a simulator.
pub(crate) fn errand_on<T: Send + 'static>(
    device: &DeviceInfo,
    work: impl FnOnce(&DeviceInfo) -> Result<T> + Send + 'static,
) -> Result<Errand<T>> {
    let own = device.clone();
    if device.is_simulator() { Ok(Errand::ended(work(device))) } else { errand(move || work(&own)) }
}

/// Waits for what drivers do in the background. Their compilers crash if the process ends under them.
pub fn finish_errands() {
    while !is_forked() && ERRANDS.load(Relaxed) > 0 {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}

pub(crate) fn is_forked() -> bool {
    ![0, std::process::id()].contains(&OWNER.load(Relaxed))
}
