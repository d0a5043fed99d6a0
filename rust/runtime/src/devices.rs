//! Finding devices, and choosing among them.

use crate::driver::{call, claim_for_this_process};
use crate::{Error, Result};
use compiler::launch::Target;
use compiler::plan::Precision;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device};
use opencl3::error_codes::DLOPEN_RUNTIME_LOAD_FAILED;
use opencl3::platform::{Platform, get_platforms};
use regex::RegexBuilder;
use std::cmp::Reverse;
use std::fmt;

/// What the loader says when no driver is registered with it.
const PLATFORM_NOT_FOUND: i32 = -1001;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub(crate) handle: Device,
}

/// All that the loader offers.
#[derive(Clone, Debug, Default)]
pub struct Inventory {
    pub devices: Vec<DeviceInfo>,
    /// Each platform's name, and what went wrong with it or with one of its devices.
    pub platforms: Vec<(String, Option<Error>)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    /// The best GPU with doubles, else a CPU.
    #[default]
    Best,
    Gpu,
    Cpu,
    /// Counted from 0.
    Index(usize),
    /// A regular expression, sought in the names of the device and its platform, whatever their case.
    Pattern(String),
}

/// Ends the sentence "there is no device".
impl fmt::Display for Choice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Best => Ok(()),
            Self::Gpu => formatter.write_str(" that is a GPU"),
            Self::Cpu => formatter.write_str(" that is a CPU"),
            Self::Index(index) => write!(formatter, " with the number {}", index.saturating_add(1)),
            Self::Pattern(pattern) => write!(formatter, " whose name matches \"{pattern}\""),
        }
    }
}

impl Inventory {
    pub(crate) fn discover() -> Result<Self> {
        let platforms = match call("clGetPlatformIDs", get_platforms) {
            Err(Error::Driver { code: DLOPEN_RUNTIME_LOAD_FAILED, .. }) => return Err(Error::NoLoader),
            Err(Error::Driver { code: PLATFORM_NOT_FOUND, .. }) => Vec::new(),
            other => other?,
        };
        if !platforms.is_empty() {
            claim_for_this_process();
        }
        let mut inventory = Self::default();
        for platform in platforms {
            let name = platform.name().unwrap_or_default();
            let fault = inventory.add_devices(platform, &name).err();
            inventory.platforms.push((name, fault));
        }
        Ok(inventory)
    }

    fn add_devices(&mut self, platform: Platform, name: &str) -> Result<()> {
        let mut outcome = Ok(());
        for id in call("clGetDeviceIDs", || platform.get_devices(CL_DEVICE_TYPE_ALL))? {
            match call("clGetDeviceInfo", || describe(Device::new(id), name)) {
                Ok(device) => self.devices.push(device),
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }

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
        let (index, device) = best.ok_or_else(|| Error::NoDevice { wanted: choice.clone() })?;
        if device.offers(precision) { Ok(index) } else { Err(Error::NoDoubles { device: device.name.clone() }) }
    }
}

impl DeviceInfo {
    pub fn offers(&self, precision: Precision) -> bool {
        self.target.has_doubles || precision != Precision::Double
    }

    fn merit(&self, precision: Precision) -> impl Ord {
        let speed = u64::from(self.target.compute_units) * u64::from(self.clock_megahertz);
        let (is_gpu, is_cpu) = (self.kind == DeviceKind::Gpu, self.kind == DeviceKind::Cpu);
        (self.offers(precision), is_gpu, is_cpu, !self.shares_host_memory, speed)
    }
}

fn describe(device: Device, platform: &str) -> opencl3::Result<DeviceInfo> {
    // A simulator claims every type. It is never chosen over a GPU, but it runs a GPU's kernels, to check them.
    let types = device.dev_type()?;
    let kind = match types {
        bits if bits & CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
        bits if bits & CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
        _ => DeviceKind::Other,
    };
    let extensions = device.extensions()?;
    let offers = |wanted| extensions.split_whitespace().any(|extension| extension == wanted);
    let capability =
        || Some(10 * device.compute_capability_major_nv().ok()? + device.compute_capability_minor_nv().ok()?);
    let target = Target {
        is_gpu: kind != DeviceKind::Cpu || types & CL_DEVICE_TYPE_GPU != 0,
        compute_units: device.max_compute_units()?.max(1),
        max_group_size: device.max_work_group_size()?.try_into().unwrap_or(u32::MAX),
        local_memory_bytes: device.local_mem_size()?.try_into().unwrap_or(u32::MAX),
        has_doubles: offers("cl_khr_fp64"),
        vector_width: device.native_vector_width_double()?.max(1),
        nvidia_capability: offers("cl_nv_device_attribute_query").then(capability).flatten(),
        lanes: None,
    };
    Ok(DeviceInfo {
        name: device.name()?.trim().to_string(),
        platform: platform.to_string(),
        opencl_version: device.version()?,
        driver_version: device.driver_version()?,
        kind,
        memory_bytes: device.global_mem_size()?,
        max_allocation_bytes: device.max_mem_alloc_size()?,
        clock_megahertz: device.max_clock_frequency()?,
        shares_host_memory: device.host_unified_memory().unwrap_or(kind == DeviceKind::Cpu),
        target,
        handle: device,
    })
}
