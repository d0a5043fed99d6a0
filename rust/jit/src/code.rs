//! A compiled function, in memory that the processor may run.

use crate::form::{Function, Lanes};
use crate::{portable, x86};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{Module, ModuleReloc, default_libcall_names};
use std::error::Error;
use std::sync::{LazyLock, Mutex};

/// One convention for all systems of a processor, so that vectors pass in registers on Windows too.
#[cfg(target_arch = "x86_64")]
pub type Entry = unsafe extern "sysv64" fn(frame: *mut u64) -> i64;
#[cfg(not(target_arch = "x86_64"))]
pub type Entry = unsafe extern "C" fn(frame: *mut u64) -> i64;

/// On ARM, each call of a library function may get a jump after the code.
const ROOM_FOR_LINKS: usize = 1 << 16;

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
        let (module, address) = define(ISA.clone()?, function).map_err(|error| error.to_string())?;
        // SAFETY: both ways of compiling make a function of this signature.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(address) };
        Ok(Code { module: Mutex::new(Some(module)), entry })
    }
}

fn define(isa: OwnedTargetIsa, function: &Function) -> Result<(JITModule, *const u8), Box<dyn Error>> {
    let mut context = cranelift_codegen::Context::new();
    let (bytes, links) = if function.lanes > Lanes::Two {
        (x86::compile(function), vec![])
    } else {
        context.func = portable::translate(function, &*isa);
        let compiled = context.compile(&*isa, &mut Default::default()).map_err(|error| error.inner)?;
        (compiled.code_buffer().to_vec(), compiled.buffer.relocs().to_vec())
    };
    let (signature, mut builder) =
        (portable::entry_signature(&*isa), JITBuilder::with_isa(isa, default_libcall_names()));
    // Pages of its own. An allocator may reset the protection of its pages, and SELinux forbids code on the heap.
    builder.memory_provider(Box::new(ArenaMemoryProvider::new_with_size(bytes.len() + ROOM_FOR_LINKS)?));
    let mut module = JITModule::new(builder);
    let id = module.declare_anonymous_function(&signature)?;
    let links: Vec<_> = links.iter().map(|link| ModuleReloc::from_mach_reloc(link, &context.func, id)).collect();
    module.define_function_bytes(id, x86::ALIGNMENT as u64, &bytes, &links)?;
    module.finalize_definitions()?;
    let address = module.get_finalized_function(id);
    Ok((module, address))
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Ok(Some(module)) = self.module.get_mut().map(Option::take) {
            // SAFETY: whoever calls the entry holds the code.
            unsafe { module.free_memory() }
        }
    }
}
