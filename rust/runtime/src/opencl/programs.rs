//! A device's built programs: in memory by their source, and on disk as binaries. Builds are errands, and one
//! that a call stops waiting for serves the next that asks.

use super::objects::{Context, Kernel, Program, Value};
use super::process;
use crate::demand::History;
use crate::disk::hash;
use crate::errand::{Errand, Patience};
use crate::recent::Recent;
use crate::tuning::PROGRAMS_KEPT;
use crate::{DeviceInfo, DiskCache, EntryKind, Error, Origin, Result};
use compiler::launch::{Argument, KERNEL_NAME};
use std::ffi::{CStr, CString};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Without `-w`, PoCL prints a count of warnings.
const BUILD_OPTIONS: &CStr = c"-w -cl-std=CL1.2";

pub(crate) struct Programs {
    context: Context,
    device: DeviceInfo,
    built: Recent<(Key, Arc<Built>)>,
    building: Recent<(Key, Errand<Built>)>,
    saving: Option<Errand<()>>,
}

#[derive(Clone)]
pub(crate) struct Key {
    pub source: Arc<str>,
    pub options: CString,
}

/// A launch with no items. PoCL compiles a kernel at its first, which nothing could interrupt.
pub(crate) struct Rehearsal {
    pub group_size: u32,
    pub arguments: Vec<Argument>,
    pub state_bytes: u64,
}

pub(crate) struct Built {
    pub program: Program,
    state: Mutex<State>,
}

pub(crate) struct State {
    kernels: Vec<(String, Kernel)>,
    /// The key on disk, until the binary is stored.
    unsaved: Option<u128>,
    /// Until a run has reported it.
    pub origin: Origin,
    pub history: History,
}

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        (Arc::ptr_eq(&self.source, &other.source) || self.source == other.source) && self.options == other.options
    }
}

impl Key {
    pub fn of(source: &Arc<str>) -> Key {
        Key { source: source.clone(), options: BUILD_OPTIONS.into() }
    }
}

impl Programs {
    pub fn new(context: Context, device: DeviceInfo) -> Self {
        Self { context, device, built: Recent::new(PROGRAMS_KEPT), building: Recent::new(PROGRAMS_KEPT), saving: None }
    }

    /// `None` while it is being built.
    pub fn get(
        &mut self,
        key: Key,
        rehearsal: impl FnOnce() -> Option<Rehearsal>,
        disk: Option<&DiskCache>,
        mut patience: Patience,
    ) -> Result<Option<Arc<Built>>> {
        if let Some(saving) = &self.saving {
            let Some(_) = saving.outcome(patience.as_deref_mut())? else { return Ok(None) };
            self.saving = None;
        }
        if let Some((_, built)) = self.built.take(|it| it.0 == key) {
            return Ok(Some(self.built.put((key, built)).1.clone()));
        }
        let errand = match self.building.take(|it| it.0 == key) {
            Some((_, errand)) => errand,
            None => {
                let (context, device, own, disk) = (self.context.clone(), &self.device, key.clone(), disk.cloned());
                let rehearsal = (!device.target.is_gpu).then(rehearsal).flatten();
                process::errand_on(device, move |device| build(&context, device, &own, rehearsal, disk))?
            }
        };
        let Some(outcome) = self.building.put((key.clone(), errand)).1.outcome(patience)? else { return Ok(None) };
        self.building.take(|it| it.0 == key);
        Ok(Some(self.built.put((key, Arc::new(outcome?))).1.clone()))
    }

    /// Stores the binaries of those that were newly built. PoCL compiles a program again to give its binary, and aborts if
    /// a kernel runs meanwhile, so `get` waits for this. After a run, a binary also holds what PoCL compiled for it.
    pub fn save(&mut self, programs: &[Arc<Built>], disk: &DiskCache, patience: Patience) -> Result<()> {
        let unsaved = programs.iter().filter_map(|built| Some((built.state().unsaved.take()?, built.program.clone())));
        let (unsaved, disk): (Vec<_>, _) = (unsaved.collect(), disk.clone());
        if unsaved.is_empty() {
            return Ok(());
        }
        let saving = self.saving.insert(process::errand(move || {
            for (key, program) in unsaved {
                _ = program.binary().map(|binary| disk.put(EntryKind::Program, key, &binary));
            }
            Ok(())
        })?);
        if saving.outcome(patience)?.is_some() {
            self.saving = None;
        }
        Ok(())
    }
}

fn build(
    context: &Context,
    device: &DeviceInfo,
    key: &Key,
    rehearsal: Option<Rehearsal>,
    disk: Option<DiskCache>,
) -> Result<Built> {
    let DeviceInfo { name, platform, opencl_version, driver_version, .. } = device;
    let [a, b, c, d] = [name, platform, opencl_version, driver_version].map(String::as_bytes);
    let on_disk = hash(&[a, b, c, d, key.options.to_bytes(), key.source.as_bytes()]);
    let binary = disk.and_then(|disk| disk.get(EntryKind::Program, on_disk));
    // SAFETY: the checksum shows that this is what `save` stored under a key that names this driver.
    let (program, origin) = match binary.map(|binary| unsafe { context.build_binary(&binary, &key.options) }) {
        Some(Ok(program)) => (program, Origin::Disk),
        _ => (context.build_source(&key.source, &key.options)?, Origin::Source),
    };
    let unsaved = (origin == Origin::Source).then_some(on_disk);
    let built =
        Built { program, state: Mutex::new(State { kernels: vec![], unsaved, origin, history: History::default() }) };
    rehearsal.into_iter().try_for_each(|rehearsal| rehearse(context, &built, rehearsal))?;
    Ok(built)
}

fn rehearse(
    context: &Context,
    built: &Built,
    Rehearsal { group_size, arguments, state_bytes }: Rehearsal,
) -> Result<()> {
    let (queue, lanes) = (context.queue(false)?, group_size as usize);
    let zeros = context.allocate_copy(&vec![0; lanes * state_bytes as usize + (64 << 10)])?;
    let state = &mut *built.state();
    let kernel = state.kernel(&built.program, KERNEL_NAME)?;
    for (position, argument) in (0..).zip(arguments) {
        kernel.set(
            position,
            match argument {
                Argument::Double(_) | Argument::Pitch(_) | Argument::FirstItem | Argument::Budget | Argument::Slice => {
                    Value::Long(0)
                }
                Argument::Integer(_)
                | Argument::ItemCount
                | Argument::StreamPerItem
                | Argument::ScratchCapacity(_)
                | Argument::HeapCapacity => Value::Int(0),
                _ => Value::Pointer(&zeros),
            },
        )?;
    }
    // SAFETY: with no items, a kernel touches nothing but its state and its pack.
    let launched = unsafe { queue.launch(kernel, [lanes], [lanes]) };
    queue.drain();
    launched.map(drop)
}

impl Built {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    pub fn kernel(&mut self, program: &Program, name: &str) -> Result<&mut Kernel> {
        let index = self.kernels.iter().position(|(known, _)| known == name).unwrap_or(self.kernels.len());
        if index == self.kernels.len() {
            let text = CString::new(name).map_err(|_| Error::Invalid("a kernel's name holds a NUL".into()))?;
            self.kernels.push((name.to_string(), program.kernel(&text)?));
        }
        Ok(&mut self.kernels[index].1)
    }
}
