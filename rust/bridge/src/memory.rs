//! Memory for results: the host's, and device memory, which R's garbage collector frees without knowing the size.

use crate::fault::Fault;
use crate::r::jump::interrupted;
use crate::r::{Object, Type};
use crate::session::Session;
use runtime::{DeviceId, Error, Residence, Resident, Settings};
use std::cell::Cell;
use std::rc::Rc;

/// Garbage is collected when resident values have doubled since the last time, and grown by this much.
const LEAST_GROWTH_BYTES: u64 = 256 << 20;

thread_local! {
    static BYTES_AFTER_COLLECTING: Cell<u64> = const { Cell::new(0) };
}

/// A vector for a result, whose numbers are not set.
pub fn host_vector(kind: Type, length: usize) -> Result<Object, Fault> {
    let element_bytes = match kind {
        Type::REALSXP => 8,
        Type::RAWSXP => 1,
        _ => 4,
    };
    Object::try_vector(kind, length).ok_or(Fault::HostMemory { needed: length.saturating_mul(element_bytes) })
}

pub fn resident_bytes() -> u64 {
    Session::current()
        .runtime()
        .map_or(0, |runtime| runtime.usage().iter().map(|(_, usage)| usage.resident_bytes).sum())
}

pub fn collect_garbage() {
    Session::current().package.helper("gc", &[&false.into()]);
    BYTES_AFTER_COLLECTING.set(resident_bytes());
}

/// Whether a user's kernel has yet to end.
pub fn is_busy(device: DeviceId) -> bool {
    Session::current()
        .runtime()
        .is_ok_and(|runtime| runtime.usage().iter().any(|(own, usage)| *own == device && usage.is_busy))
}

pub fn settle_all() -> Result<(), Fault> {
    let usage = Session::current().runtime()?.usage();
    usage.into_iter().filter(|it| it.1.is_busy).try_for_each(|(device, _)| on_device(device, |it| it.settle()))
}

pub fn on_device<T>(device: DeviceId, work: impl FnOnce(&mut dyn Residence) -> runtime::Result<T>) -> Result<T, Fault> {
    with_settings(device, &Settings::default(), work)
}

/// An allocation that fails is tried again after a collection.
pub fn allocating(
    device: DeviceId,
    settings: &Settings,
    mut allocate: impl FnMut(&mut dyn Residence) -> runtime::Result<Resident>,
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
    device: DeviceId,
    settings: &Settings,
    work: impl FnOnce(&mut dyn Residence) -> runtime::Result<T>,
) -> Result<T, Fault> {
    Ok(Session::current().runtime()?.residence(device, settings, &mut interrupted, work)?)
}
