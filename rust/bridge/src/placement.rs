//! A call with resident operands runs on their device, or not at all.

use crate::fault::Fault;
use crate::host::RHost;
use crate::r::Object;
use crate::session::Session;
use crate::settings::{Device, Settings};

/// `devices` are those that the settings choose.
pub fn place(session: &Session, host: &RHost, settings: &Settings, devices: &mut Vec<Device>) -> Result<(), Fault> {
    let operands: Vec<_> = host.residents().filter_map(|(handle, matrix)| Some((handle, matrix.device()?))).collect();
    let Some(&(_, first)) = operands.first() else {
        // One that was read from a file goes to one device.
        devices.truncate(if host.residents().next().is_some() { 1 } else { devices.len() });
        return Ok(());
    };
    let is_chosen = matches!(&devices[..], [only] if only.index == first);
    if operands.iter().all(|&(_, device)| device == first) && (is_chosen || settings.follows_data) {
        *devices = vec![settings.device(session, first)?];
        return Ok(());
    }
    let named: Vec<_> = operands.iter().filter_map(|&(handle, device)| Some((host.name_of(handle)?, device))).collect();
    let number = |index: usize| (index + 1) as f64;
    let variables = Object::from_strings(named.iter().map(|(name, _)| Some(name)));
    let places = Object::from_doubles(named.iter().map(|&(_, device)| number(device)));
    let wanted = (!settings.follows_data).then(|| Object::from_doubles(devices.iter().map(|it| number(it.index))));
    Err(Fault::FromR(session.helper("misplacement", &[&variables, &places, &wanted.into()])))
}
