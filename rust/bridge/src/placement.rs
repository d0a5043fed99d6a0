//! A call with resident operands runs on their device, or not at all.

use crate::devices::{self, Device};
use crate::fault::Fault;
use crate::host::RHost;
use crate::r::Object;
use crate::session::Session;
use crate::settings::{Settings, Wanted};
use runtime::DeviceKind;

/// `devices` are those that the settings choose. Says whether the call has such operands.
pub fn place(session: &Session, host: &RHost, settings: &Settings, devices: &mut Vec<Device>) -> Result<bool, Fault> {
    let operands: Vec<_> = host.residents().filter_map(|(handle, matrix)| Some((handle, matrix.device()?))).collect();
    let Some(&(_, first)) = operands.first() else {
        // One that was read from a file goes to one device.
        let has_stored = host.residents().next().is_some();
        if has_stored {
            *devices = devices::for_residents(session, settings)?;
            devices.truncate(1);
        }
        return Ok(has_stored);
    };
    let own = Device::of(session, settings, first)?;
    let is_chosen = matches!(&devices[..], [only] if only.id == first)
        || (settings.choice == Wanted::Cpu && own.kind == DeviceKind::Cpu);
    if operands.iter().all(|&(_, device)| device == first) && (is_chosen || settings.follows_data) {
        *devices = vec![own];
        return Ok(true);
    }
    let named: Vec<_> = operands.iter().filter_map(|&(handle, device)| Some((host.name_of(handle)?, device))).collect();
    let number = |device| devices::number(session, device);
    let variables = Object::from_strings(named.iter().map(|(name, _)| Some(name)));
    let places = Object::from_doubles(named.iter().map(|&(_, device)| number(device)));
    let wanted = (!settings.follows_data).then(|| Object::from_doubles(devices.iter().map(|it| number(it.id))));
    Err(Fault::FromR(session.package.helper("misplacement", &[&variables, &places, &wanted.into()])))
}
