//! A device's built programs: in memory by their source, and on disk as binaries.

use crate::demand::History;
use crate::disk::hash;
use crate::objects::{Context, Kernel, Program};
use crate::recent::Recent;
use crate::tuning::PROGRAMS_KEPT;
use crate::{DeviceInfo, DiskCache, EntryKind, Error, Origin, Result};
use std::ffi::{CStr, CString};
use std::sync::Arc;

/// Without `-w`, PoCL prints a count of warnings.
const BUILD_OPTIONS: &CStr = c"-w -cl-std=CL1.2";

pub(crate) struct Programs(Recent<Built>);

pub(crate) struct Built {
    source: Arc<str>,
    options: CString,
    kernels: Vec<(String, Kernel)>,
    pub program: Program,
    /// The key on disk, until the binary is stored.
    unsaved: Option<u128>,
    pub history: History,
}

impl Programs {
    pub fn new() -> Self {
        Self(Recent::new(PROGRAMS_KEPT))
    }

    pub fn get(
        &mut self,
        context: &Context,
        device: &DeviceInfo,
        source: &Arc<str>,
        disk: Option<&DiskCache>,
    ) -> Result<(&mut Built, Origin)> {
        self.get_with(context, device, source, BUILD_OPTIONS, disk)
    }

    pub fn get_with(
        &mut self,
        context: &Context,
        device: &DeviceInfo,
        source: &Arc<str>,
        options: &CStr,
        disk: Option<&DiskCache>,
    ) -> Result<(&mut Built, Origin)> {
        let has_source = |built: &Built| Arc::ptr_eq(&built.source, source) || built.source == *source;
        if let Some(mut built) = self.0.take(|built| has_source(built) && *built.options == *options) {
            built.source = source.clone();
            return Ok((self.0.put(built), Origin::Memory));
        }
        let key = disk_key(device, source, options);
        let binary = disk.and_then(|disk| disk.get(EntryKind::Program, key));
        // SAFETY: the checksum shows that this is what `save` stored under a key that names this driver.
        let (program, origin) = match binary.map(|binary| unsafe { context.build_binary(&binary, options) }) {
            Some(Ok(program)) => (program, Origin::Disk),
            _ => (context.build_source(source, options)?, Origin::Source),
        };
        let unsaved = (origin == Origin::Source).then_some(key);
        let built = Built {
            source: source.clone(),
            options: options.into(),
            kernels: Vec::new(),
            program,
            unsaved,
            history: History::default(),
        };
        Ok((self.0.put(built), origin))
    }

    /// Stores the binaries of those of `sources` that were newly built. No device may be running them, or PoCL
    /// aborts. After a run, a binary also holds what PoCL compiled for the work-group size.
    pub fn save(&mut self, sources: &[&str], disk: &DiskCache) {
        for built in self.0.iter_mut() {
            if let Some(key) = built.unsaved.take_if(|_| sources.contains(&&*built.source))
                && let Some(binary) = built.program.binary()
            {
                disk.put(EntryKind::Program, key, &binary);
            }
        }
    }
}

fn disk_key(device: &DeviceInfo, source: &str, options: &CStr) -> u128 {
    let DeviceInfo { name, platform, opencl_version, driver_version, .. } = device;
    let [a, b, c, d] = [name, platform, opencl_version, driver_version].map(String::as_bytes);
    hash(&[a, b, c, d, options.to_bytes(), source.as_bytes()])
}

impl Built {
    pub fn kernel(&mut self, name: &str) -> Result<&mut Kernel> {
        let index = self.kernels.iter().position(|(known, _)| known == name).unwrap_or(self.kernels.len());
        if index == self.kernels.len() {
            let text = CString::new(name).map_err(|_| Error::Invalid("a kernel's name holds a NUL".into()))?;
            self.kernels.push((name.to_string(), self.program.kernel(&text)?));
        }
        Ok(&mut self.kernels[index].1)
    }
}
