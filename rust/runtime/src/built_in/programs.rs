//! The machine code of recent kernels. A function that another kernel had too is not compiled again.

use crate::errand::Errand;
use crate::recent::Recent;
use crate::tuning::{NATIVE_FUNCTIONS_KEPT, PROGRAMS_KEPT};
use crate::waiting::Waiter;
use crate::{Error, Origin, Result};
use compiler::launch::NativeKernel;
use jit::Code;
use std::hash::Hash;
use std::sync::Arc;
use xxhash_rust::xxh3::Xxh3;

pub(super) struct Programs {
    kernels: Recent<Arc<Program>>,
    /// By the hash of the function.
    functions: Recent<(u128, Arc<Code>)>,
}

pub(super) struct Program {
    pub kernel: Arc<NativeKernel>,
    /// One for each of its functions.
    pub codes: Vec<Arc<Code>>,
}

impl Default for Programs {
    fn default() -> Self {
        Self { kernels: Recent::new(PROGRAMS_KEPT), functions: Recent::new(NATIVE_FUNCTIONS_KEPT) }
    }
}

impl Programs {
    pub fn get(
        &mut self,
        kernel: &Arc<NativeKernel>,
        threads: usize,
        waiter: &mut Waiter,
    ) -> Result<(Arc<Program>, Origin)> {
        if let Some(known) = self.kernels.take(|it| Arc::ptr_eq(&it.kernel, kernel)) {
            return Ok((self.kernels.put(known).clone(), Origin::Memory));
        }
        let keys: Vec<_> = kernel.functions.iter().map(key_of).collect();
        let known = |&key: &u128| self.functions.take(|it| it.0 == key).map(|it| self.functions.put(it).1.clone());
        let mut codes: Vec<_> = keys.iter().map(known).collect();
        let mut missing: Vec<_> = (0..codes.len()).filter(|&at| codes[at].is_none()).collect();
        missing.sort_by_key(|&at| std::cmp::Reverse(kernel.functions[at].size()));
        for batch in missing.chunks(threads) {
            let compile = |&at: &usize| {
                let kernel = kernel.clone();
                Errand::start(move || Code::new(&kernel.functions[at]).map_err(Error::NoMachineCode))
            };
            let errands = batch.iter().map(compile).collect::<Result<Vec<_>>>()?;
            for (&at, errand) in std::iter::zip(batch, errands) {
                codes[at] = Some(self.functions.put((keys[at], Arc::new(errand.wait(waiter)?))).1.clone());
            }
        }
        let program = Program { kernel: kernel.clone(), codes: codes.into_iter().flatten().collect() };
        Ok((
            self.kernels.put(Arc::new(program)).clone(),
            if missing.is_empty() { Origin::Memory } else { Origin::Source },
        ))
    }
}

fn key_of(function: &jit::Function) -> u128 {
    let mut hasher = Xxh3::new();
    function.hash(&mut hasher);
    hasher.digest128()
}
