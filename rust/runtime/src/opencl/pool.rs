//! Device buffers that outlive a call, since allocating one costs more than a small job does.

use crate::opencl::objects::{Context, Memory};
use crate::tuning::{POOL_SLACK_BYTES, POOLED_BUFFERS};
use crate::{Allocation, Error, Result};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Deref;

#[derive(Default)]
pub(crate) struct Pool {
    /// The oldest comes first.
    idle: RefCell<VecDeque<Idle>>,
    /// The bytes of idle and lent buffers together.
    held: Cell<u64>,
    /// Idle buffers are freed to keep `held` within this.
    limit: u64,
    /// Under a cap, a buffer that is larger than asked for could break it.
    exact: bool,
}

struct Idle {
    memory: Memory,
    zeroed: bool,
}

/// Goes back to its pool when dropped. Commands that use it must end before anything more is taken from the pool.
pub(crate) struct Lease<'a> {
    pool: &'a Pool,
    memory: Option<Memory>,
    /// Its holder knows it to be all zeros, which saves the next one from clearing it.
    pub zeroed: bool,
}

impl Pool {
    pub fn set_limit(&mut self, limit: u64, cap: Option<u64>) {
        self.limit = cap.map_or(limit, |cap| cap.min(limit));
        self.exact = cap.is_some();
        self.trim();
    }

    pub fn trim(&self) {
        self.shrink_to(self.limit);
    }

    pub fn take(&self, context: &Context, what: Allocation, bytes: u64) -> Result<Lease<'_>> {
        self.lend(context, what, bytes, false)
    }

    /// A buffer that is `zeroed`, if there is one.
    pub fn take_for_zeros(&self, context: &Context, bytes: u64) -> Result<Lease<'_>> {
        self.lend(context, Allocation::Bookkeeping, bytes, true)
    }

    fn lend(&self, context: &Context, what: Allocation, bytes: u64, for_zeros: bool) -> Result<Lease<'_>> {
        let bytes = bytes.max(1).next_multiple_of(8);
        let Idle { memory, zeroed } = match self.reuse(bytes, for_zeros) {
            Some(idle) => idle,
            None => Idle { memory: self.allocate(context, what, bytes)?, zeroed: false },
        };
        Ok(Lease { pool: self, memory: Some(memory), zeroed })
    }

    fn reuse(&self, bytes: u64, for_zeros: bool) -> Option<Idle> {
        let sizes = bytes..=if self.exact { bytes } else { bytes + bytes / 4 + POOL_SLACK_BYTES };
        let mut idle = self.idle.borrow_mut();
        let fits = |(_, one): &(usize, &Idle)| sizes.contains(&(one.memory.bytes as u64)) && (for_zeros || !one.zeroed);
        let (best, _) = idle.iter().enumerate().filter(fits).min_by_key(|(_, one)| (!one.zeroed, one.memory.bytes))?;
        idle.remove(best)
    }

    fn allocate(&self, context: &Context, what: Allocation, bytes: u64) -> Result<Memory> {
        self.shrink_to(self.limit.saturating_sub(bytes));
        let memory = context.allocate(bytes as usize).or_else(|error| match error {
            _ if error.is_failed_allocation() => {
                self.shrink_to(0);
                context.allocate(bytes as usize).or(Err(Error::OutOfMemory { what, needed: bytes, available: 0 }))
            }
            other => Err(other),
        })?;
        self.held.set(self.held.get() + bytes);
        Ok(memory)
    }

    fn shrink_to(&self, bytes: u64) {
        let mut idle = self.idle.borrow_mut();
        while (self.held.get() > bytes || idle.len() > POOLED_BUFFERS)
            && let Some(oldest) = idle.pop_front()
        {
            self.held.set(self.held.get() - oldest.memory.bytes as u64);
        }
    }
}

impl Deref for Lease<'_> {
    type Target = Memory;

    fn deref(&self) -> &Memory {
        self.memory.as_ref().expect("only dropping a lease empties it")
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.pool.idle.borrow_mut().extend(self.memory.take().map(|memory| Idle { memory, zeroed: self.zeroed }));
    }
}
