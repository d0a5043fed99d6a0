//! Users' own OpenCL kernels.

use super::objects::{AddressSpace, Event, Value};
use super::programs::Key;
use super::session::Session;
use crate::waiting::Waiter;
use crate::{Error, KernelFault, Result, UserKernel};
use opencl3::error_codes::{CL_INVALID_BUILD_OPTIONS, CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE};
use std::ffi::CString;

pub fn launch(session: &mut Session, user: &UserKernel, waiter: &mut Waiter) -> Result<Event> {
    let bad_flags = || Error::Kernel(KernelFault::Flags(user.flags.into()));
    let options = CString::new(format!("-w -cl-kernel-arg-info {}", user.flags)).map_err(|_| bad_flags())?;
    // Not on disk, since the source may include files that change.
    let built = session.programs.get(Key { source: user.source.into(), options }, || None, None, Some(waiter));
    let built = built
        .map_err(|error| match error {
            Error::Driver { code: CL_INVALID_BUILD_OPTIONS, .. } => bad_flags(),
            other => other,
        })?
        .expect("it was waited for");
    let known = built.program.kernel_names()?;
    if !known.iter().any(|name| name == user.name) {
        return Err(Error::Kernel(KernelFault::UnknownName { name: user.name.into(), known: known.join(", ") }));
    }
    let state = &mut *built.state();
    let kernel = state.kernel(&built.program, user.name)?;
    let spaces = kernel.address_spaces()?;
    if spaces.len() != user.arguments.len() {
        return Err(Error::Kernel(KernelFault::ArgumentCount { wanted: spaces.len(), given: user.arguments.len() }));
    }
    let (mut needed, available) = (0, session.info.target.local_memory_bytes as usize);
    for (position, (space, argument)) in (0..).zip(spaces.into_iter().zip(user.arguments)) {
        let memory = argument.memory(&session.device.home)?;
        let value = match space {
            AddressSpace::Global => Value::Pointer(memory),
            AddressSpace::Local => Value::Local(memory.bytes),
            AddressSpace::Private => return Err(Error::Kernel(KernelFault::NotPointer(position + 1))),
        };
        needed += if space == AddressSpace::Local { memory.bytes } else { 0 };
        if needed > available {
            return Err(Error::Kernel(KernelFault::LocalMemory { needed, available }));
        }
        kernel.set(position, value)?;
    }
    // SAFETY: the driver keeps the buffers while the kernel runs. Staying within them is up to the user.
    match unsafe { session.device.kernels.launch(kernel, [user.threads], [user.group_size]) } {
        Err(Error::Driver { code: CL_INVALID_WORK_GROUP_SIZE | CL_INVALID_WORK_ITEM_SIZE, .. }) => {
            Err(Error::Kernel(KernelFault::GroupSize(user.group_size)))
        }
        launched => launched,
    }
}
