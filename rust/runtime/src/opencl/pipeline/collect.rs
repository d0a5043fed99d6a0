//! The second half of a chunk: wait for it, read its report, and fetch what it made.

use super::state::{Flight, Pipeline, Placed};
use crate::copy::{Source, touch_pages};
use crate::opencl::layout::Layout;
use crate::opencl::objects::Memory;
use crate::opencl::staging::Delivery;
use crate::operands::Role;
use crate::room::vector_for;
use crate::tuning::SHORTER_CHUNKS;
use crate::{Allocation, Heap, Result};
use compiler::launch::report::{ANY_STATUS, HEAP_USED, OUT_OF_TIME, SITES};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

#[derive(PartialEq, Eq)]
pub(super) enum Verdict {
    Done,
    /// The demand has grown, and the chunk must run again.
    Overflowed,
}

impl Pipeline<'_, '_> {
    pub(super) fn collect(&mut self, layout: &Layout, flight: &mut Flight) -> Result<Verdict> {
        self.waiter.chore.take().inspect(|chore| chore());
        self.prepare_results(flight);
        if let Some(end) = flight.last_command.as_ref().or(flight.kernels.last()) {
            self.waiter.wait(end)?;
        }
        for kernel in &flight.kernels {
            let Range { start, end } = kernel.times()?;
            let seconds = end.saturating_sub(start.max(self.busy_until)).as_secs_f64();
            self.busy_until = self.busy_until.max(end);
            self.run.costs.kernel_seconds += seconds;
            if !self.demand.caution.pauses {
                self.note_pace(seconds);
            }
        }
        self.run.costs.chunks += 1;
        let verdict = self.read_results(layout, flight)?;
        // SAFETY: the mailbox's commands came before the event above, in the same queue.
        unsafe { self.staging.mailboxes[flight.slot.index].clear() };
        Ok(verdict)
    }

    fn prepare_results(&self, flight: &Flight) {
        for (operand, buffer) in self.work.operands.buffers.iter().zip(&flight.slot.buffers) {
            if let (Role::Output(sink), Some(Placed::Pooled(_))) = (&operand.role, buffer) {
                // SAFETY: these items are this chunk's alone, and the device writes to a buffer of its own.
                touch_pages(unsafe { sink.part(operand.range(&flight.items)) });
            }
        }
    }

    fn read_results(&mut self, layout: &Layout, flight: &mut Flight) -> Result<Verdict> {
        let report = self.fetch_report(flight)?;
        // This comes first, since a broken assumption may ask for any amount of memory.
        self.run.voided = self.work.operands.is_void(&report);
        if !self.run.voided && self.must_run_again(layout, flight, &report)? {
            return Ok(Verdict::Overflowed);
        }
        self.run.note_report(flight.items.start, &report);
        if self.run.voided {
            return Ok(Verdict::Done);
        }
        self.fetch_outputs(flight)?;
        if layout.heap_capacity > 0 {
            self.fetch_heap(flight, report[HEAP_USED] as usize)?;
        }
        flight.slot.status.zeroed = report[ANY_STATUS] == 0;
        if report[ANY_STATUS] != 0 {
            let statuses = self.fetch_statuses(flight)?;
            self.run.note_statuses(flight.items.start, statuses.into_iter());
        }
        let count = flight.count();
        self.items_done += count;
        if let Some(finished) = self.work.operands.finished {
            finished.fetch_add(count, Relaxed);
        }
        Ok(Verdict::Done)
    }

    /// Whether the chunk lacked memory or time, in which case the demand grows.
    fn must_run_again(&mut self, layout: &Layout, flight: &Flight, report: &[u32]) -> Result<bool> {
        let (count, pace) = (flight.count(), self.limits.pace(&self.demand));
        let is_late = report[OUT_OF_TIME] != 0 && self.programs.stages.iter().all(|it| it.resumable.is_none());
        if is_late {
            let fewest = self.work.recipe.kernels().map(|kernel| pace.fewest_items(kernel)).min().unwrap_or(1);
            self.demand.caution.most_items = Some((count / SHORTER_CHUNKS).max(fewest));
            self.demand.caution.pauses |= count <= fewest;
        }
        Ok(self.demand.grow(report, count, layout.arena_capacity, layout.heap_capacity)? || is_late)
    }

    pub(super) fn fetch_report(&mut self, flight: &Flight) -> Result<Vec<u32>> {
        let (from, words) = (&flight.slot.report, SITES + self.work.recipe.sites);
        self.fetch_numbers(flight, Allocation::Bookkeeping, from, flight.report.as_ref(), words, u32::from_ne_bytes)
    }

    fn fetch_outputs(&mut self, flight: &Flight) -> Result<()> {
        for (index, operand) in self.work.operands.buffers.iter().enumerate() {
            let Some(Placed::Pooled(lease)) = &flight.slot.buffers[index] else { continue };
            let (range, delivery) = (operand.range(&flight.items), flight.outputs[index].as_ref());
            match &operand.role {
                Role::Output(sink) => {
                    // SAFETY: these items are this chunk's alone, and the device wrote to a buffer of its own.
                    let result = unsafe { sink.part(range) };
                    self.fetch(flight, lease, delivery, result.len(), &mut |offset, part| {
                        Source::whole(part).copy(0, &mut result[offset..][..part.len()]);
                    })?;
                }
                Role::Codes(codes) => self.fetch(flight, lease, delivery, range.len(), &mut |offset, part| {
                    let (first, words) = ((range.start + offset) / size_of::<i32>(), part.as_chunks().0);
                    codes.set(first..first + words.len(), |item| i32::from_ne_bytes(words[item - first]));
                })?,
                _ => {}
            }
        }
        Ok(())
    }

    fn fetch_heap(&mut self, flight: &Flight, used: usize) -> Result<()> {
        let values = self.fetch_numbers(flight, Allocation::Heap, &flight.slot.heap, None, used, f64::from_ne_bytes)?;
        self.run.heaps.push(Heap { first_item: flight.items.start, values });
        let per_item = (used as u64).div_ceil(flight.count());
        self.most_heap_per_item = self.most_heap_per_item.max(per_item);
        Ok(())
    }

    pub(super) fn fetch_statuses(&mut self, flight: &Flight) -> Result<Vec<u16>> {
        let count = flight.count() as usize;
        self.fetch_numbers(flight, Allocation::Bookkeeping, &flight.slot.status, None, count, u16::from_ne_bytes)
    }

    pub(super) fn fetch_numbers<T, const BYTES: usize>(
        &mut self,
        flight: &Flight,
        what: Allocation,
        from: &Memory,
        delivery: Option<&Delivery>,
        count: usize,
        of_bytes: impl Fn([u8; BYTES]) -> T,
    ) -> Result<Vec<T>> {
        let mut numbers = vector_for(what, count)?;
        self.fetch(flight, from, delivery, count * BYTES, &mut |_, part| {
            numbers.extend(part.as_chunks::<BYTES>().0.iter().copied().map(&of_bytes));
        })?;
        Ok(numbers)
    }

    fn fetch(
        &mut self,
        flight: &Flight,
        from: &Memory,
        delivery: Option<&Delivery>,
        bytes: usize,
        receive: &mut dyn FnMut(usize, &[u8]),
    ) -> Result<()> {
        let Some(delivery) = delivery else {
            return self.staging.ring.download(&self.device.context, &mut self.waiter, from, bytes, receive);
        };
        // SAFETY: `collect` has waited for the flight's last command.
        receive(0, unsafe { self.staging.mailboxes[flight.slot.index].open(delivery) });
        Ok(())
    }
}
