//! Passes over the items, until no chunk overflows.

use super::collect::Verdict;
use super::state::{Constants, Pass, Pipeline, Placed, Progress, Slot};
use crate::copy::Source;
use crate::demand::{ARENA_ELEMENTS, HEAP_ELEMENT_BYTES, History, STATUS_BYTES};
use crate::engine::Workload;
use crate::numbers::element_bytes;
use crate::opencl::layout::{Layout, Limits, brief_chunk, report_bytes};
use crate::opencl::open::{JobPrograms, OpenDevice, Staging};
use crate::opencl::pool::Lease;
use crate::operands::Role;
use crate::waiting::Waiter;
use crate::{Allocation, Result, TakeStep};
use compiler::launch::BufferId;
use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

impl<'a, 'poll> Pipeline<'a, 'poll> {
    pub fn new(
        (device, staging): (&'a OpenDevice, &'a mut Staging),
        programs: &'a JobPrograms,
        work: Workload<'a>,
        limits: &'a Limits,
        waiter: Waiter<'poll>,
        take_step: &'a TakeStep<'a>,
        Progress { run, demand, again, .. }: Progress,
    ) -> Self {
        Self {
            device,
            queue: &device.kernels,
            busy_until: Duration::ZERO,
            staging,
            programs,
            work,
            limits,
            waiter,
            take_step,
            demand,
            again,
            is_uploading: false,
            gathers: Vec::new(),
            leases: Vec::new(),
            has_palette_missed: false,
            items_done: 0,
            most_heap_per_item: 0,
            run,
        }
    }

    /// The caller must drain the queues, unless this has run chunks and is not void.
    pub fn run(mut self) -> Result<Progress> {
        let (mut layout, pauses) = (Layout::new(&self.work, self.limits, &self.demand)?, self.demand.caution.pauses);
        for operand in self.work.operands.buffers.iter().filter(|it| !self.limits.uses_in_place(it)) {
            if let Role::Output(sink) = &operand.role {
                sink.start_backing();
            }
        }
        let (constants, earlier_seconds) = (self.send_constants()?, self.run.costs.kernel_seconds);
        loop {
            self.pass(&layout, &constants)?;
            if self.run.voided || self.again.is_empty() || self.demand.caution.pauses != pauses {
                break;
            }
            layout = Layout::new(&self.work, self.limits, &self.demand)?;
        }
        let history = (self.items_done > 0).then(|| History {
            guesses: (self.work.recipe.guesses, self.work.recipe.seconds),
            caution: self.demand.caution,
            arenas: layout.arena_capacity,
            heap_per_item: 2 * self.most_heap_per_item,
            kernel_seconds_per_item: Some((self.run.costs.kernel_seconds - earlier_seconds) / self.items_done as f64),
        });
        Ok(Progress { run: self.run, demand: self.demand, again: self.again, history })
    }

    fn pass(&mut self, layout: &Layout, constants: &Constants) -> Result<()> {
        let scratch = |index: usize| {
            let elements = layout.arenas * layout.arena_capacity[index];
            self.take(Allocation::Scratch, elements * element_bytes(ARENA_ELEMENTS[index]))
        };
        let pass = Pass { layout, constants, scratch: [scratch(0)?, scratch(1)?] };
        // The first chunk must take slot 0, whose mailbox may hold constants.
        let mut free = (0..layout.slots).rev().map(|index| self.slot(index, layout)).collect::<Result<Vec<_>>>()?;
        if layout.are_side_by_side && self.run.costs.bytes_sent > 0 {
            self.queue = &self.device.kernels;
            self.follow_uploads()?;
            let constants_are_sent = self.queue.mark()?;
            self.queue.flush()?;
            self.device.beside.follow(&constants_are_sent)?;
        }
        let mut flights = VecDeque::new();
        let mut has_overflowed = false;
        while !self.run.voided {
            if !has_overflowed
                && !free.is_empty()
                && let Some(items) = self.next_chunk(layout.chunk_items)
                && let Some(slot) = free.pop()
            {
                flights.push_back(self.submit(&pass, slot, items)?);
            } else if let Some(mut flight) = flights.pop_front() {
                if self.collect(layout, &mut flight)? == Verdict::Overflowed {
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

    fn next_chunk(&mut self, room: u64) -> Option<Range<u64>> {
        let most = room.min(brief_chunk(self.work.recipe, self.limits, &self.demand));
        let Some(items) = self.again.pop() else { return self.work.dispenser.take(most) };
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
                Role::Shared(bytes) => Some(self.send_constant(what, bytes, !operand.is_aliased)?),
                Role::SharedResident(resident) => Some(self.share_resident(what, resident)?),
                _ => None,
            });
        }
        Ok(Constants { buffers, streams: self.send_constant(Allocation::Streams, operands.streams, true)? })
    }

    fn send_constant(&mut self, what: Allocation, bytes: &'a [u8], may_lend: bool) -> Result<Placed<'a>> {
        if may_lend && self.limits.in_place && !bytes.is_empty() {
            return self.lend_input(bytes);
        }
        let lease = self.take(what, bytes.len() as u64)?;
        self.send_input(0, Source::whole(bytes), &lease)?;
        Ok(Placed::Pooled(lease))
    }

    pub(super) fn lend_input(&self, bytes: &'a [u8]) -> Result<Placed<'a>> {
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

    pub(super) fn take(&self, what: Allocation, bytes: u64) -> Result<Lease<'a>> {
        self.device.pool.take(&self.device.context, what, bytes)
    }
}
