//! The processor, as a device.

use crate::{DeviceInfo, DeviceKind, Settings};
use compiler::launch::Target;
use jit::Lanes;
use std::sync::LazyLock;

const UNKNOWN_MEMORY_BYTES: u64 = 1 << 40;

impl DeviceInfo {
    pub fn built_in(settings: &Settings) -> DeviceInfo {
        let lanes = Lanes::up_to(settings.vector_width.unwrap_or(u32::MAX));
        let target = Target {
            is_gpu: false,
            is_built_in: true,
            must_agree: false,
            has_company: false,
            compute_units: threads(settings) as u32,
            max_group_size: 8,
            local_memory_bytes: 0,
            max_parameter_bytes: u32::MAX,
            has_doubles: true,
            vector_width: lanes as u32,
            nvidia_capability: None,
            lanes: None,
        };
        DeviceInfo {
            name: "built-in engine".into(),
            platform: "gpuapply".into(),
            opencl_version: String::new(),
            driver_version: format!("{}, {}-bit vectors", std::env::consts::ARCH, 64 * lanes as u32),
            kind: DeviceKind::Cpu,
            memory_bytes: memory_bytes(),
            max_allocation_bytes: memory_bytes(),
            clock_megahertz: 0,
            shares_host_memory: true,
            target,
            handle: None,
        }
    }
}

pub(super) fn threads(settings: &Settings) -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, Into::into));
    settings.threads.map_or(*CORES, |most| most.clamp(1, *CORES))
}

#[cfg(unix)]
pub(super) fn memory_bytes() -> u64 {
    static BYTES: LazyLock<u64> = LazyLock::new(|| {
        // SAFETY: `sysconf` only reads.
        let [pages, page_bytes] = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|it| unsafe { libc::sysconf(it) });
        if pages > 0 && page_bytes > 0 { pages as u64 * page_bytes as u64 } else { UNKNOWN_MEMORY_BYTES }
    });
    *BYTES
}

/// Windows promises no memory that it lacks, so there an allocation itself says no.
#[cfg(not(unix))]
pub(super) fn memory_bytes() -> u64 {
    UNKNOWN_MEMORY_BYTES
}
