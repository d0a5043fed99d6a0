//! One device's run: chunks go through two slots, so that the host sends and fetches one while the device computes
//! the other. When a chunk overflows, the pass ends, and the next begins with a larger layout.

mod collect;
mod resident;
mod submit;

use crate::copy::Source;
use crate::demand::{ARENA_ELEMENTS, Demand, History};
use crate::interrupt::Waiter;
use crate::layout::{HEAP_ELEMENT_BYTES, Layout, Limits, STATUS_BYTES, Workload, report_bytes};
use crate::objects::{Event, Memory};
use crate::operands::{Role, element_bytes};
use crate::pool::Lease;
use crate::programs::Built;
use crate::session::{OpenDevice, Staging};
use crate::sharing::Dispenser;
use crate::staging::Delivery;
use crate::{Allocation, Result, Run};
use compiler::launch::BufferId;
use std::collections::VecDeque;
use std::ops::{Deref, Range};

pub(crate) struct Pipeline<'a, 'poll> {
    device: &'a OpenDevice,
    staging: &'a mut Staging,
    program: &'a mut Built,
    work: &'a Workload<'a>,
    limits: &'a Limits,
    waiter: Waiter<'poll>,
    demand: Demand,
    /// The items of chunks that overflowed.
    again: Vec<Range<u64>>,
    /// The ring holds uploads that the kernels' queue has not been told to wait for.
    is_uploading: bool,
    /// Kernels that copy resident inputs, and belong to no chunk yet.
    gathers: Vec<Event>,
    items_done: u64,
    most_heap_per_item: u64,
    run: Run,
}

/// A buffer, wherever it lives.
enum Placed<'a> {
    Pooled(Lease<'a>),
    InPlace(Memory),
    Resident(&'a Memory),
}

impl Deref for Placed<'_> {
    type Target = Memory;

    fn deref(&self) -> &Memory {
        match self {
            Self::Pooled(lease) => lease,
            Self::InPlace(memory) => memory,
            Self::Resident(memory) => memory,
        }
    }
}

/// What is sent once for the whole run.
struct Constants<'a> {
    /// By `BufferId`, for the shared buffers.
    buffers: Vec<Option<Placed<'a>>>,
    streams: Placed<'a>,
}

/// What the chunks of one pass have in common.
struct Pass<'a> {
    layout: &'a Layout,
    constants: &'a Constants<'a>,
    scratch: [Lease<'a>; 2],
}

/// The buffers of one chunk in flight.
struct Slot<'a> {
    /// Also that of its mailbox.
    index: usize,
    /// By `BufferId`, for all but the shared buffers.
    buffers: Vec<Option<Placed<'a>>>,
    report: Lease<'a>,
    status: Lease<'a>,
    heap: Lease<'a>,
}

/// A chunk that has been submitted. What has no delivery did not fit the mailbox, and is fetched later.
struct Flight<'a> {
    slot: Slot<'a>,
    items: Range<u64>,
    kernels: Vec<Event>,
    /// The last command after the kernels.
    last_read: Option<Event>,
    report: Option<Delivery>,
    /// By `BufferId`.
    outputs: Vec<Option<Delivery>>,
}

impl<'a, 'poll> Pipeline<'a, 'poll> {
    pub fn new(
        device: &'a OpenDevice,
        staging: &'a mut Staging,
        program: &'a mut Built,
        work: &'a Workload<'a>,
        limits: &'a Limits,
        waiter: Waiter<'poll>,
    ) -> Self {
        Self {
            demand: Demand::new(work.recipe.guesses, &program.history),
            run: Run { first_items: vec![None; work.recipe.sites], ..Run::default() },
            device,
            staging,
            program,
            work,
            limits,
            waiter,
            again: Vec::new(),
            is_uploading: false,
            gathers: Vec::new(),
            items_done: 0,
            most_heap_per_item: 0,
        }
    }

    /// The caller must drain the queues, unless this gives a run that has chunks and is not void.
    pub fn run(mut self, dispenser: &Dispenser) -> Result<Run> {
        let mut layout = Layout::new(self.work, self.limits, &self.demand)?;
        let constants = self.send_constants()?;
        loop {
            self.pass(&layout, &constants, dispenser)?;
            if self.run.voided || self.again.is_empty() {
                break;
            }
            layout = Layout::new(self.work, self.limits, &self.demand)?;
        }
        if self.items_done > 0 {
            self.program.history = History {
                guesses: self.work.recipe.guesses,
                arenas: layout.arena_capacity,
                heap_per_item: 2 * self.most_heap_per_item,
                kernel_seconds_per_item: Some(self.run.costs.kernel_seconds / self.items_done as f64),
            };
        }
        Ok(self.run)
    }

    fn pass(&mut self, layout: &Layout, constants: &Constants, dispenser: &Dispenser) -> Result<()> {
        let scratch = |index: usize| {
            let elements = layout.arenas * layout.arena_capacity[index];
            self.take(Allocation::Scratch, elements * element_bytes(ARENA_ELEMENTS[index]))
        };
        let pass = Pass { layout, constants, scratch: [scratch(0)?, scratch(1)?] };
        // The first chunk must take slot 0, whose mailbox may hold constants.
        let mut free = (0..layout.slots).rev().map(|index| self.slot(index, layout)).collect::<Result<Vec<_>>>()?;
        let mut flights = VecDeque::new();
        let mut has_overflowed = false;
        while !self.run.voided {
            if !has_overflowed
                && !free.is_empty()
                && let Some(items) = self.next_chunk(layout.chunk_items, dispenser)
                && let Some(slot) = free.pop()
            {
                flights.push_back(self.submit(&pass, slot, items)?);
            } else if let Some(mut flight) = flights.pop_front() {
                if self.collect(layout, &mut flight)? == collect::Verdict::Overflowed {
                    has_overflowed = true;
                    self.again.push(flight.items);
                }
                free.push(flight.slot);
            } else {
                break;
            }
        }
        Ok(())
    }

    fn next_chunk(&mut self, most: u64, dispenser: &Dispenser) -> Option<Range<u64>> {
        let Some(items) = self.again.pop() else { return dispenser.take(most) };
        let end = items.end.min(items.start + most);
        self.again.extend((end < items.end).then_some(end..items.end));
        Some(items.start..end)
    }

    fn send_constants(&mut self) -> Result<Constants<'a>> {
        let operands = self.work.operands;
        let mut buffers = Vec::with_capacity(operands.buffers.len());
        for (index, operand) in operands.buffers.iter().enumerate() {
            let what = Allocation::Buffer(BufferId(index as u32));
            buffers.push(match operand.role {
                Role::Shared(bytes) => Some(self.send_constant(what, bytes)?),
                Role::SharedResident(resident) => Some(self.share_resident(what, resident)?),
                _ => None,
            });
        }
        Ok(Constants { buffers, streams: self.send_constant(Allocation::Streams, operands.streams)? })
    }

    fn send_constant(&mut self, what: Allocation, bytes: &'a [u8]) -> Result<Placed<'a>> {
        if self.limits.in_place && !bytes.is_empty() {
            return self.lend_input(bytes);
        }
        let lease = self.take(what, bytes.len() as u64)?;
        self.send_input(0, Source::whole(bytes), &lease)?;
        Ok(Placed::Pooled(lease))
    }

    fn lend_input(&self, bytes: &'a [u8]) -> Result<Placed<'a>> {
        // SAFETY: the job is borrowed until the session has emptied the queues.
        unsafe { self.device.context.wrap(bytes.as_ptr(), bytes.len(), false) }.map(Placed::InPlace)
    }

    fn slot(&self, index: usize, layout: &Layout) -> Result<Slot<'a>> {
        let mut buffers = Vec::with_capacity(self.work.operands.buffers.len());
        for (id, operand) in self.work.operands.buffers.iter().enumerate() {
            let is_pooled = !matches!(operand.role, Role::Shared(_))
                && operand.resident().is_none()
                && !self.limits.uses_in_place(operand);
            let take = || self.take(Allocation::Buffer(BufferId(id as u32)), layout.chunk_items * operand.item_bytes);
            buffers.push(is_pooled.then(take).transpose()?.map(Placed::Pooled));
        }
        Ok(Slot {
            index,
            buffers,
            report: self.take(Allocation::Bookkeeping, report_bytes(self.work.recipe) as u64)?,
            status: self.device.pool.take_for_zeros(&self.device.context, layout.chunk_items * STATUS_BYTES)?,
            heap: self.take(Allocation::Heap, layout.heap_capacity * HEAP_ELEMENT_BYTES)?,
        })
    }

    fn take(&self, what: Allocation, bytes: u64) -> Result<Lease<'a>> {
        self.device.pool.take(&self.device.context, what, bytes)
    }
}
