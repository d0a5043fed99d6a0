//! The user's choices for a call, which R has checked.

use crate::fault::Fault;
use crate::r::{Object, Type};
use crate::session::Session;
use compiler::launch::Target;
use compiler::plan::Precision;
use runtime::{Choice, DiskCache, Inventory, Runtime};
use std::cell::RefMut;

pub struct Settings {
    pub runtime: runtime::Settings,
    pub precision: Precision,
    /// A regular result is to stay on the device.
    pub keeps: bool,
    /// The device is only a default, which gives way to that of resident operands.
    pub follows_data: bool,
    /// A weight for each device.
    pub shares: Option<Vec<f64>>,
    /// As R gave them.
    pub list: Object,
    device: Object,
    lanes: Option<u32>,
}

pub struct Device {
    pub index: usize,
    pub name: String,
    pub target: Target,
}

impl Settings {
    /// Reads the list that R's `job_settings()` makes.
    pub fn read(list: &Object) -> Self {
        let [device, memory, lanes, disk, precision, keeps, follows_data, shares] =
            std::array::from_fn(|index| list.element(index));
        let precision = [Precision::Double, Precision::Single, Precision::Fast][precision.number(0) as usize - 1];
        let number = |option: Object| (!option.is_null()).then(|| option.number(0));
        let memory_cap = number(memory).map(|bytes| bytes as u64);
        let runtime = runtime::Settings { memory_cap, disk: disk_cache(&disk), ..Default::default() };
        let [keeps, follows_data] = [keeps, follows_data].map(|flag| flag.number(0) != 0.0);
        let shares = (!shares.is_null()).then(|| shares.doubles().to_vec());
        let lanes = number(lanes).map(|lanes| lanes as u32);
        Self { runtime, precision, keeps, follows_data, shares, list: list.clone(), device, lanes }
    }

    pub fn interprets(&self) -> bool {
        !self.device.is_null() && !self.device.attribute("gpuapply_interpreter").is_null()
    }

    /// One at least.
    pub fn devices(&self, session: &Session) -> Result<Vec<Device>, Fault> {
        if self.interprets() {
            return Ok(vec![crate::interpreter::device(self.lanes)]);
        }
        let choices = self.choices();
        let mut runtime = runtime(session)?;
        let inventory = runtime.inventory()?;
        let choices = choices.unwrap_or_else(|| all_usable(inventory, self.precision));
        choices.iter().map(|choice| self.choose(inventory, choice)).collect()
    }

    pub fn device(&self, session: &Session, index: usize) -> Result<Device, Fault> {
        self.choose(runtime(session)?.inventory()?, &Choice::Index(index))
    }

    fn choose(&self, inventory: &Inventory, choice: &Choice) -> Result<Device, Fault> {
        let index = inventory.choose_for(choice, self.precision)?;
        let found = &inventory.devices[index];
        Ok(Device { index, name: found.name.clone(), target: Target { lanes: self.lanes, ..found.target.clone() } })
    }

    /// `None` stands for all devices.
    fn choices(&self) -> Option<Vec<Choice>> {
        let device = &self.device;
        Some(match device.type_of() {
            Type::NILSXP => vec![Choice::Best],
            Type::STRSXP => vec![match &*device.string(0).unwrap_or_default() {
                "all" => return None,
                "gpu" => Choice::Gpu,
                "cpu" => Choice::Cpu,
                pattern => Choice::Pattern(pattern.into()),
            }],
            _ => (0..device.len()).map(|index| Choice::Index(device.number(index) as usize - 1)).collect(),
        })
    }
}

/// With no usable device, asking for the best one gives the reason.
fn all_usable(inventory: &Inventory, precision: Precision) -> Vec<Choice> {
    let usable = inventory.devices.iter().enumerate().filter(|(_, device)| device.offers(precision));
    let choices: Vec<_> = usable.map(|(index, _)| Choice::Index(index)).collect();
    if choices.is_empty() { vec![Choice::Best] } else { choices }
}

/// `place` is `NULL`, or the folder and the version of the package's build.
pub fn disk_cache(place: &Object) -> Option<DiskCache> {
    let mut parts = place.strings().flatten();
    Some(DiskCache::new(&*parts.next()?, &*parts.next()?))
}

/// R runs during a launch only to see to an interrupt, whose handlers could call gpuapply again.
pub fn runtime(session: &Session) -> Result<RefMut<'_, Runtime>, Fault> {
    session.runtime.try_borrow_mut().map_err(|_| Fault::Bug("another call is still using the devices".into()))
}
