//! The devices and the disk cache, as columns for R's data frames.

use crate::fault::Fault;
use crate::r::{Object, Type};
use crate::session::Session;
use crate::settings::runtime;
use runtime::{Choice, DeviceInfo, DeviceKind, DiskCache, DiskEntry, Error, Inventory};
use std::time::UNIX_EPOCH;

/// The attribute "platforms" has the columns of another table. With no loader it is absent, and there are no devices.
pub fn devices(session: &Session) -> Result<Object, Fault> {
    let inventory = match runtime(session)?.inventory() {
        Ok(inventory) => Some(inventory.clone()),
        Err(Error::NoLoader) => None,
        Err(error) => return Err(error.into()),
    };
    let mut columns = device_columns(inventory.as_ref().unwrap_or(&Inventory::default()));
    columns.set_attribute(&Object::symbol("platforms"), &inventory.as_ref().map(platform_columns).into());
    Ok(columns)
}

fn platform_columns(Inventory { platforms, .. }: &Inventory) -> Object {
    Object::record(&[
        ("name", Object::from_strings(platforms.iter().map(|(name, _)| Some(name)))),
        ("fault", Object::from_strings(platforms.iter().map(|(_, fault)| fault.as_ref().map(Error::to_string)))),
    ])
}

fn device_columns(inventory: &Inventory) -> Object {
    let (devices, best) = (&inventory.devices, inventory.choose(&Choice::Best).ok());
    let texts = |text: fn(&DeviceInfo) -> &str| Object::from_strings(devices.iter().map(text).map(Some));
    let integers = |kind, value: fn(&DeviceInfo) -> i32| Object::from_integers(kind, devices.iter().map(value));
    let is_default = (0..devices.len()).map(|index| (Some(index) == best).into());
    Object::record(&[
        ("name", texts(|device| &device.name)),
        ("type", texts(|device| kind_name(device.kind))),
        ("platform", texts(|device| &device.platform)),
        ("driver", texts(|device| &device.driver_version)),
        ("compute_units", integers(Type::INTSXP, |device| device.target.compute_units as i32)),
        ("memory_bytes", Object::from_doubles(devices.iter().map(|device| device.memory_bytes as f64))),
        ("doubles", integers(Type::LGLSXP, |device| device.target.has_doubles.into())),
        ("default", Object::from_integers(Type::LGLSXP, is_default)),
    ])
}

fn kind_name(kind: DeviceKind) -> &'static str {
    match kind {
        DeviceKind::Gpu => "gpu",
        DeviceKind::Cpu => "cpu",
        DeviceKind::Other => "other",
    }
}

/// The files that the disk cache holds. To clear is to forget them, and all that is in memory, once they are listed.
pub fn cache(session: &Session, disk: Option<DiskCache>, clear: bool) -> Result<Object, Fault> {
    let entries = disk.as_ref().map(DiskCache::list).unwrap_or_default();
    if clear {
        session.plans.clear();
        runtime(session)?.release();
        disk.as_ref().map(DiskCache::clear);
    }
    let seconds = |entry: &DiskEntry| entry.last_used.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64();
    Ok(Object::record(&[
        ("file", Object::from_strings(entries.iter().map(|entry| Some(entry.path.to_string_lossy())))),
        ("kind", Object::from_strings(entries.iter().map(|entry| Some(entry.kind.name())))),
        ("bytes", Object::from_doubles(entries.iter().map(|entry| entry.bytes as f64))),
        ("last_used", Object::from_doubles(entries.iter().map(seconds))),
    ]))
}
