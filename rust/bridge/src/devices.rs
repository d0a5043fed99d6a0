//! The devices that a call's settings name.

use crate::fault::Fault;
use crate::session::Session;
use crate::settings::{Settings, Wanted};
use compiler::launch::Target;
use runtime::{Choice, DeviceId, DeviceInfo, DeviceKind, Error, Inventory};

pub struct Device {
    pub id: DeviceId,
    pub name: String,
    pub kind: DeviceKind,
    pub target: Target,
}

impl Device {
    pub fn new(id: DeviceId, info: &DeviceInfo, settings: &Settings) -> Device {
        let most_bytes = settings.parameter_bytes.map_or(u32::MAX, |bytes| bytes as u32);
        let (lanes, max_parameter_bytes) = (settings.lanes(), info.target.max_parameter_bytes.min(most_bytes));
        Device {
            id,
            name: info.name.clone(),
            kind: info.kind,
            target: Target { lanes, max_parameter_bytes, ..info.target.clone() },
        }
    }

    pub fn of(session: &Session, settings: &Settings, id: DeviceId) -> Result<Device, Fault> {
        match id {
            DeviceId::BuiltIn => Ok(built_in(settings)),
            DeviceId::Driver(index) => choose(session, settings, &Choice::Index(index)),
        }
    }
}

/// Those that run a call, one at least. A call that names none, or only the CPU, loads no driver.
pub fn chosen(session: &Session, settings: &Settings) -> Result<Vec<Device>, Fault> {
    match settings.choice {
        Wanted::Best | Wanted::Cpu if !settings.keep => Ok(vec![built_in(settings)]),
        _ => for_residents(session, settings),
    }
}

/// Resident values go to a driver's device if there is one, where users' own kernels can reach them.
pub fn for_residents(session: &Session, settings: &Settings) -> Result<Vec<Device>, Fault> {
    let one = |choice: Choice| choose(session, settings, &choice);
    let or_built_in = |choice: Choice| match one(choice) {
        Ok(device) if session.runtime()?.may_use_drivers() => Ok(vec![device]),
        Ok(_)
        | Err(Fault::Runtime(Error::NoLoader | Error::NoDevice { .. } | Error::NoDoubles { .. } | Error::Forked)) => {
            Ok(vec![built_in(settings)])
        }
        Err(fault) => Err(fault),
    };
    match &settings.choice {
        Wanted::Interpreter => Ok(vec![interpreter(settings.lanes())]),
        Wanted::BuiltIn => Ok(vec![built_in(settings)]),
        Wanted::Best => or_built_in(Choice::Best),
        Wanted::Cpu => or_built_in(Choice::Cpu),
        Wanted::Gpu => Ok(vec![one(Choice::Gpu)?]),
        Wanted::Pattern(pattern) => Ok(vec![one(Choice::Pattern(pattern.clone()))?]),
        Wanted::Numbers(numbers) => {
            let last = number(session, DeviceId::BuiltIn);
            numbers
                .iter()
                .map(|&it| if it == last { Ok(built_in(settings)) } else { one(Choice::Index(it as usize - 1)) })
                .collect()
        }
        Wanted::All => {
            let all = (0..).zip(inventory(session).devices).filter(|(_, info)| info.offers(settings.precision));
            let all: Vec<_> = all.map(|(index, info)| Device::new(DeviceId::Driver(index), &info, settings)).collect();
            Ok(if all.is_empty() || !session.runtime()?.may_use_drivers() { vec![built_in(settings)] } else { all })
        }
    }
}

pub fn choose(session: &Session, settings: &Settings, choice: &Choice) -> Result<Device, Fault> {
    let mut runtime = session.runtime()?;
    let inventory = runtime.inventory()?;
    let index = inventory.choose_for(choice, settings.precision)?;
    Ok(Device::new(DeviceId::Driver(index), &inventory.devices[index], settings))
}

pub fn built_in(settings: &Settings) -> Device {
    Device::new(DeviceId::BuiltIn, &DeviceInfo::built_in(&settings.for_runtime()), settings)
}

fn inventory(session: &Session) -> Inventory {
    session.runtime().ok().and_then(|mut runtime| runtime.inventory().ok().cloned()).unwrap_or_default()
}

/// Its row of `gpuDevices()`, where the built-in engine comes last.
pub fn number(session: &Session, device: DeviceId) -> f64 {
    (device.index().unwrap_or_else(|| inventory(session).devices.len()) + 1) as f64
}

/// Schedules are picked, and kernels are made and verified, as for a small GPU.
fn interpreter(lanes: Option<u32>) -> Device {
    let target = Target {
        is_gpu: true,
        is_built_in: false,
        must_agree: false,
        has_company: false,
        compute_units: 1,
        max_group_size: 256,
        local_memory_bytes: 48 << 10,
        max_parameter_bytes: 1024,
        has_doubles: true,
        vector_width: 1,
        nvidia_capability: Some(90),
        lanes,
    };
    Device { id: DeviceId::BuiltIn, name: "IR interpreter".into(), kind: DeviceKind::Other, target }
}
