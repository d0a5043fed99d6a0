//! Users' own OpenCL kernels.

use super::{Residence, Resident};
use crate::objects::{AddressSpace, Value};
use crate::{Error, Result};
use opencl3::error_codes::{CL_INVALID_BUILD_OPTIONS, CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE};
use std::ffi::CString;

pub struct UserKernel<'a> {
    pub source: &'a str,
    pub flags: &'a str,
    pub name: &'a str,
    /// A parameter in local memory gets a blank of its argument's size.
    pub arguments: &'a [&'a Resident],
    pub threads: usize,
    /// Divides `threads`.
    pub group_size: usize,
}

/// How a launch does not suit its kernel.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KernelFault {
    #[error("the source has no kernel named `{name}`; it has {}", if known.is_empty() { "none" } else { known })]
    UnknownName { name: String, known: String },
    #[error("the kernel takes {wanted} arguments, and `parms` has {given}")]
    ArgumentCount { wanted: usize, given: usize },
    /// Counted from 1.
    #[error("the kernel's argument {0} must be a pointer, since each of `parms` is passed as one")]
    NotPointer(u32),
    #[error("the kernel's local arguments need {needed} bytes, and the device has {available}")]
    LocalMemory { needed: usize, available: usize },
    #[error("the kernel cannot run in groups of {0} threads, so set `localThreadNum` in its options")]
    GroupSize(usize),
    #[error("the driver does not know the flags `{0}`")]
    Flags(String),
}

impl Residence<'_> {
    /// Returns once the kernel is queued. Nothing can stop it, or keep it within its buffers.
    pub fn launch(&mut self, user: &UserKernel) -> Result<()> {
        let bad_flags = || Error::Kernel(KernelFault::Flags(user.flags.into()));
        let options = CString::new(format!("-w -cl-kernel-arg-info {}", user.flags)).map_err(|_| bad_flags())?;
        let session = &mut *self.session;
        // Not on disk, since the source may include files that change.
        let built =
            session.programs.get_with(&session.device.context, &session.info, &user.source.into(), &options, None);
        let (built, _) = built.map_err(|error| match error {
            Error::Driver { code: CL_INVALID_BUILD_OPTIONS, .. } => bad_flags(),
            other => other,
        })?;
        let known = built.program.kernel_names()?;
        if !known.iter().any(|name| name == user.name) {
            return Err(Error::Kernel(KernelFault::UnknownName { name: user.name.into(), known: known.join(", ") }));
        }
        let kernel = built.kernel(user.name)?;
        let spaces = kernel.address_spaces()?;
        if spaces.len() != user.arguments.len() {
            return Err(Error::Kernel(KernelFault::ArgumentCount {
                wanted: spaces.len(),
                given: user.arguments.len(),
            }));
        }
        let (mut needed, available) = (0, session.info.target.local_memory_bytes as usize);
        for (position, (space, argument)) in (0..).zip(spaces.into_iter().zip(user.arguments)) {
            let value = match space {
                AddressSpace::Global => Value::Pointer(argument.memory()),
                AddressSpace::Local => Value::Local(argument.memory().bytes),
                AddressSpace::Private => return Err(Error::Kernel(KernelFault::NotPointer(position + 1))),
            };
            needed += if space == AddressSpace::Local { argument.memory().bytes } else { 0 };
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
            launched => self.leave_pending(launched?),
        }
    }
}
