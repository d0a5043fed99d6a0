//! The devices, as rows for `gpuDevices()`.

use crate::fault::Fault;
use crate::r::Object;
use crate::session::Session;
use crate::settings::Settings;
use runtime::{Choice, DeviceInfo, DeviceKind, Error, Inventory};
use serde::Serialize;

#[derive(Serialize)]
struct Listing<'a> {
    has_loader: bool,
    platforms: Vec<Platform<'a>>,
    devices: Vec<Device<'a>>,
}

#[derive(Serialize)]
struct Platform<'a> {
    name: &'a str,
    fault: Option<String>,
}

#[derive(Serialize)]
struct Device<'a> {
    name: &'a str,
    r#type: DeviceKind,
    platform: &'a str,
    driver: &'a str,
    compute_units: i32,
    memory_bytes: u64,
    doubles: bool,
    default: bool,
}

pub fn devices(session: &Session, settings: &Settings) -> Result<Object, Fault> {
    let inventory = match session.runtime()?.inventory() {
        Err(Error::Forked) => Inventory::default(),
        other => other?.clone(),
    };
    let (built_in, platforms) = (DeviceInfo::built_in(&settings.for_runtime()), inventory.platforms.iter());
    let best = inventory.choose(&Choice::Best).unwrap_or(inventory.devices.len());
    Ok(Object::written(&Listing {
        has_loader: inventory.has_loader,
        platforms: platforms
            .map(|(name, fault)| Platform { name, fault: fault.as_ref().map(Error::to_string) })
            .collect(),
        devices: (0..)
            .zip(inventory.devices.iter().chain([&built_in]))
            .map(|(index, info)| device(info, index == best))
            .collect(),
    }))
}

fn device(info: &DeviceInfo, default: bool) -> Device<'_> {
    Device {
        name: &info.name,
        r#type: info.kind,
        platform: &info.platform,
        driver: &info.driver_version,
        compute_units: info.target.compute_units as i32,
        memory_bytes: info.memory_bytes,
        doubles: info.target.has_doubles,
        default,
    }
}
