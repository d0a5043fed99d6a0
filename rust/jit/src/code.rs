//! A compiled function, in memory that the processor may run.

use crate::form::{Function, Lanes};
use crate::{portable, x86};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleError, default_libcall_names};
use std::sync::{LazyLock, Mutex};

/// One convention for all systems of a processor, so that vectors pass in registers on Windows too.
#[cfg(target_arch = "x86_64")]
pub type Entry = unsafe extern "sysv64" fn(frame: *mut u64) -> i64;
#[cfg(not(target_arch = "x86_64"))]
pub type Entry = unsafe extern "C" fn(frame: *mut u64) -> i64;

static ISA: LazyLock<Result<OwnedTargetIsa, String>> = LazyLock::new(|| {
    let mut flags = settings::builder();
    // The builder has done what Cranelift's own optimiser would.
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    let choices = [("enable_verifier", verifies), ("enable_probestack", "true"), ("probestack_strategy", "inline")];
    for (name, value) in [("opt_level", "none"), ("unwind_info", "false")].into_iter().chain(choices) {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    cranelift_native::builder()?.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())
});

pub struct Code {
    /// Only dropping touches it.
    module: Mutex<Option<JITModule>>,
    pub entry: Entry,
}

impl Code {
    /// It fails on a processor that Cranelift does not know, and where the system forbids new code.
    pub fn new(function: &Function) -> Result<Code, String> {
        let mut module = JITModule::new(JITBuilder::with_isa(ISA.clone()?, default_libcall_names()));
        let address = define(&mut module, function).map_err(|error| error.to_string())?;
        // SAFETY: both ways of compiling make a function of this signature.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(address) };
        Ok(Code { module: Mutex::new(Some(module)), entry })
    }
}

fn define(module: &mut JITModule, function: &Function) -> Result<*const u8, Box<ModuleError>> {
    let id = module.declare_anonymous_function(&portable::entry_signature(module.isa()))?;
    if function.lanes > Lanes::Two {
        module.define_function_bytes(id, x86::ALIGNMENT as u64, &x86::compile(function), &[])?;
    } else {
        let mut context = cranelift_codegen::Context::for_function(portable::translate(function, module.isa()));
        module.define_function(id, &mut context)?;
    }
    module.finalize_definitions()?;
    Ok(module.get_finalized_function(id))
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Ok(Some(module)) = self.module.get_mut().map(Option::take) {
            // SAFETY: whoever calls the entry holds the code.
            unsafe { module.free_memory() }
        }
    }
}
