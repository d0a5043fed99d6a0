//! Device memory that R's garbage collector frees, though it does not know the size.

use crate::fault::Fault;
use crate::r::jump::interrupted;
use crate::session::Session;
use crate::settings::runtime;
use runtime::{Error, Residence, Resident, Settings};
use std::cell::Cell;
use std::rc::Rc;

/// Garbage is collected when resident values have doubled since the last time, and grown by this much.
const LEAST_GROWTH_BYTES: u64 = 256 << 20;

thread_local! {
    static BYTES_AFTER_COLLECTING: Cell<u64> = const { Cell::new(0) };
}

pub fn resident_bytes() -> u64 {
    runtime(Session::current()).map_or(0, |runtime| runtime.usage().iter().map(|usage| usage.resident_bytes).sum())
}

pub fn collect_garbage() {
    Session::current().helper("gc", &[&false.into()]);
    BYTES_AFTER_COLLECTING.set(resident_bytes());
}

/// Whether a user's kernel has yet to end.
pub fn is_busy(device: usize) -> bool {
    runtime(Session::current()).is_ok_and(|runtime| runtime.usage().get(device).is_some_and(|usage| usage.is_busy))
}

pub fn settle_all() -> Result<(), Fault> {
    let usage = runtime(Session::current())?.usage();
    (0..usage.len()).filter(|&index| usage[index].is_busy).try_for_each(|index| on_device(index, |it| it.settle()))
}

pub fn on_device<T>(device: usize, work: impl FnOnce(&mut Residence) -> runtime::Result<T>) -> Result<T, Fault> {
    with_settings(device, &Settings::default(), work)
}

/// An allocation that fails is tried again after a collection.
pub fn allocating(
    device: usize,
    settings: &Settings,
    mut allocate: impl FnMut(&mut Residence) -> runtime::Result<Resident>,
) -> Result<Rc<Resident>, Fault> {
    let held = resident_bytes();
    BYTES_AFTER_COLLECTING.set(BYTES_AFTER_COLLECTING.get().min(held));
    if held > 2 * BYTES_AFTER_COLLECTING.get() + LEAST_GROWTH_BYTES {
        collect_garbage();
    }
    let mut outcome = with_settings(device, settings, &mut allocate);
    if let Err(Fault::Runtime(Error::OutOfMemory { .. })) = outcome {
        collect_garbage();
        outcome = with_settings(device, settings, allocate);
    }
    outcome.map(Rc::new)
}

fn with_settings<T>(
    device: usize,
    settings: &Settings,
    work: impl FnOnce(&mut Residence) -> runtime::Result<T>,
) -> Result<T, Fault> {
    Ok(work(&mut runtime(Session::current())?.residence(device, settings, &mut interrupted)?)?)
}
