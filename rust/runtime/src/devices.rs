//! Devices, and choosing among them.

use crate::{Choice, Error, Result};
use compiler::launch::Target;
use compiler::plan::Precision;
use opencl3::device::Device;
use regex::RegexBuilder;
use serde::Serialize;
use std::cmp::Reverse;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceId {
    BuiltIn,
    /// By its place in the inventory.
    Driver(usize),
}

impl DeviceId {
    pub fn index(self) -> Option<usize> {
        if let DeviceId::Driver(index) = self { Some(index) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DeviceKind {
    Gpu,
    Cpu,
    Other,
}

#[derive(Clone, Debug)]
pub struct DeviceInfo {
    pub name: String,
    pub platform: String,
    pub opencl_version: String,
    pub driver_version: String,
    pub kind: DeviceKind,
    pub memory_bytes: u64,
    pub max_allocation_bytes: u64,
    pub clock_megahertz: u32,
    /// The device has no memory of its own: a CPU or an integrated GPU.
    pub shares_host_memory: bool,
    pub target: Target,
    pub(crate) handle: Option<Device>,
}

/// What a device holds and does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub resident_bytes: u64,
    /// A user's kernel has yet to end.
    pub is_busy: bool,
}

/// All that the loader offers.
#[derive(Clone, Debug, Default)]
pub struct Inventory {
    pub has_loader: bool,
    pub devices: Vec<DeviceInfo>,
    /// Each platform's name, and what went wrong with it or with one of its devices.
    pub platforms: Vec<(String, Option<Error>)>,
}

impl Inventory {
    /// The index of the best device that fits `choice`. It has doubles.
    pub fn choose(&self, choice: &Choice) -> Result<usize> {
        self.choose_for(choice, Precision::Double)
    }

    /// The index of the best device that fits `choice` and can compute in `precision`.
    pub fn choose_for(&self, choice: &Choice, precision: Precision) -> Result<usize> {
        let pattern = match choice {
            Choice::Pattern(text) => Some(RegexBuilder::new(text).case_insensitive(true).build()),
            _ => None,
        };
        let pattern = pattern.transpose().map_err(|error| Error::BadPattern(error.to_string()))?;
        let fits = |&(index, device): &(usize, &DeviceInfo)| match choice {
            Choice::Best => true,
            Choice::Gpu => device.kind == DeviceKind::Gpu,
            Choice::Cpu => device.kind == DeviceKind::Cpu,
            Choice::Index(wanted) => index == *wanted,
            Choice::Pattern(_) => {
                pattern.iter().any(|pattern| pattern.is_match(&device.name) || pattern.is_match(&device.platform))
            }
        };
        let best =
            self.devices.iter().enumerate().filter(fits).min_by_key(|(_, device)| Reverse(device.merit(precision)));
        let (index, device) = best.ok_or_else(|| {
            if self.has_loader { Error::NoDevice { wanted: choice.clone() } } else { Error::NoLoader }
        })?;
        if device.offers(precision) { Ok(index) } else { Err(Error::NoDoubles { device: device.name.clone() }) }
    }
}

impl DeviceInfo {
    pub fn offers(&self, precision: Precision) -> bool {
        self.target.has_doubles || precision != Precision::Double
    }

    /// Oclgrind claims every type, and works only on the thread that made its context.
    pub(crate) fn is_simulator(&self) -> bool {
        self.kind == DeviceKind::Cpu && self.target.is_gpu
    }

    fn merit(&self, precision: Precision) -> impl Ord {
        let speed = u64::from(self.target.compute_units) * u64::from(self.clock_megahertz);
        let (is_gpu, is_cpu) = (self.kind == DeviceKind::Gpu, self.kind == DeviceKind::Cpu);
        (self.offers(precision), is_gpu, is_cpu, !self.shares_host_memory, speed)
    }
}
