//! A device's built programs: in memory by their source, and on disk as binaries.

use crate::demand::History;
use crate::disk::hash;
use crate::driver::is_forked;
use crate::objects::{Context, Kernel, Program};
use crate::recent::Recent;
use crate::tuning::PROGRAMS_KEPT;
use crate::{DeviceInfo, DiskCache, EntryKind, Error, Origin, Result};
use std::ffi::{CStr, CString};
use std::sync::{Arc, Mutex, Once, PoisonError, RwLock, RwLockReadGuard};
use std::thread::{self, JoinHandle};

/// Without `-w`, PoCL prints a count of warnings.
const BUILD_OPTIONS: &CStr = c"-w -cl-std=CL1.2";

/// The thread that stores the latest binary. It waits for the one before it.
static WRITER: Mutex<Option<JoinHandle<()>>> = Mutex::new(None);

/// PoCL aborts if it is asked for a program's binary while that program runs. A run on a CPU device reads this lock.
static EXPORTING: RwLock<()> = RwLock::new(());

pub(crate) fn hold_off_exports(device: &DeviceInfo) -> Option<RwLockReadGuard<'static, ()>> {
    (!device.target.is_gpu).then(|| EXPORTING.read().unwrap_or_else(PoisonError::into_inner))
}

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

    /// Stores a new binary in the background, as PoCL takes a tenth of a second to give one. Called after a run, when
    /// the binary also holds what PoCL compiled for the work-group size.
    pub fn save(&mut self, disk: &DiskCache) {
        static AT_EXIT: Once = Once::new();
        let Some(key) = self.unsaved.take() else { return };
        // SAFETY: the handler does not unwind. Being later than the driver's, it runs while the driver still works.
        AT_EXIT.call_once(|| _ = unsafe { libc::atexit(finish_saving) });
        let (program, disk) = (self.program.clone(), disk.clone());
        let mut writer = WRITER.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = writer.take();
        let store = move || {
            let _ = earlier.map(JoinHandle::join);
            let binary = EXPORTING.write().ok().and_then(|_alone| program.binary());
            if let Some(binary) = binary {
                disk.put(EntryKind::Program, key, &binary);
            }
        };
        *writer = driver_thread().spawn(store).ok();
    }
}

/// A driver's compiler may run on the thread that calls it, and expects the stack of a main thread.
pub(crate) fn driver_thread() -> thread::Builder {
    thread::Builder::new().name("gpuapply".into()).stack_size(16 << 20)
}

pub(crate) extern "C" fn finish_saving() {
    if !is_forked() {
        let _ = WRITER.lock().unwrap_or_else(PoisonError::into_inner).take().map(JoinHandle::join);
    }
}
