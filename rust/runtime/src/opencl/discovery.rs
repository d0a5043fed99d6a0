//! Asks the loader for its platforms and their devices.

use super::calls::call;
use crate::{DeviceInfo, DeviceKind, Error, Inventory, Result};
use compiler::launch::Target;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device};
use opencl3::error_codes::DLOPEN_RUNTIME_LOAD_FAILED;
use opencl3::platform::{Platform, get_platforms};

/// What the loader says when no driver is registered with it.
const PLATFORM_NOT_FOUND: i32 = -1001;

pub fn run() -> Result<Inventory> {
    let mut inventory = Inventory { has_loader: true, ..Inventory::default() };
    let platforms = match call("clGetPlatformIDs", get_platforms) {
        Err(Error::Driver { code: code @ (DLOPEN_RUNTIME_LOAD_FAILED | PLATFORM_NOT_FOUND), .. }) => {
            inventory.has_loader = code == PLATFORM_NOT_FOUND;
            Vec::new()
        }
        other => other?,
    };
    for platform in platforms {
        let name = platform.name().unwrap_or_default();
        let fault = add_devices(&mut inventory, platform, &name).err();
        inventory.platforms.push((name, fault));
    }
    Ok(inventory)
}

fn add_devices(inventory: &mut Inventory, platform: Platform, name: &str) -> Result<()> {
    let mut outcome = Ok(());
    for id in call("clGetDeviceIDs", || platform.get_devices(CL_DEVICE_TYPE_ALL))? {
        match call("clGetDeviceInfo", || describe(Device::new(id), name)) {
            Ok(device) => inventory.devices.push(device),
            Err(error) => outcome = Err(error),
        }
    }
    outcome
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
        is_built_in: false,
        must_agree: false,
        has_company: false,
        compute_units: device.max_compute_units()?.max(1),
        max_group_size: device.max_work_group_size()?.try_into().unwrap_or(u32::MAX),
        local_memory_bytes: device.local_mem_size()?.try_into().unwrap_or(u32::MAX),
        max_parameter_bytes: device.max_parameter_size()?.try_into().unwrap_or(u32::MAX),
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
        handle: Some(device),
    })
}
