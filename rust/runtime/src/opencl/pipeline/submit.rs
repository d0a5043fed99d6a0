//! The first half of a chunk: its slices, its kernels, and the reads that can be ordered at once.

use super::state::{Flight, Pass, Pipeline, Placed, Slot};
use crate::Result;
use crate::copy::Source;
use crate::numbers::bytes_of;
use crate::opencl::layout::report_bytes;
use crate::opencl::objects::Memory;
use crate::opencl::staging::Fill;
use crate::operands::Role;
use compiler::launch::Stage;
use std::ops::Range;

impl<'a> Pipeline<'a, '_> {
    pub(super) fn submit(&mut self, pass: &Pass, mut slot: Slot<'a>, items: Range<u64>) -> Result<Flight<'a>> {
        let queue =
            if slot.index > 0 && pass.layout.are_side_by_side { &self.device.beside } else { &self.device.kernels };
        self.queue = queue;
        self.send(slot.index, Source::whole(bytes_of(&self.work.recipe.blank_report())), &slot.report)?;
        if !std::mem::take(&mut slot.status.zeroed) {
            queue.zero(&slot.status)?;
        }
        self.place_slices(&mut slot, &items)?;
        self.place_residents(pass.layout, &mut slot, &items)?;
        let (kernels, leases) = (std::mem::take(&mut self.gathers), std::mem::take(&mut self.leases));
        let mut flight = Flight { slot, items, kernels, leases, last_command: None, report: None, outputs: Vec::new() };
        let mut programs = self.programs.stages.iter();
        for stage in self.work.recipe.stages {
            match stage {
                Stage::Kernel(kernel) => {
                    self.launch(pass, &mut flight, kernel, programs.next().expect("each has one"))?
                }
                // Collecting the chunk reads the same report, and sees to what it says.
                Stage::Step(_) if !self.may_go_on(&flight)? => break,
                Stage::Step(step) => self.step(&flight, step)?,
            }
        }
        self.order_results(&mut flight)?;
        self.keep_results(&mut flight)?;
        queue.flush()?;
        Ok(flight)
    }

    pub(super) fn follow_uploads(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_uploading)
            && let Some(uploads) = self.staging.ring.last_use()
        {
            self.queue.follow(uploads)?;
        }
        Ok(())
    }

    fn place_slices(&mut self, slot: &mut Slot<'a>, items: &Range<u64>) -> Result<()> {
        for (operand, buffer) in self.work.operands.buffers.iter().zip(&mut slot.buffers) {
            // The rows of one chunk lie among those of the last.
            buffer.take_if(|placed| matches!(placed, Placed::InPlace(_)));
            match (&*buffer, operand.slice(items), &operand.role) {
                (Some(Placed::Pooled(lease)), Some(slice), _) => self.send_input(slot.index, slice, lease)?,
                (Some(Placed::Pooled(_)), None, _) => {}
                (_, Some(slice), _) => *buffer = Some(self.lend_input(slice.span)?),
                (_, None, Role::Output(sink)) => {
                    // SAFETY: these items are this chunk's alone, and the job is borrowed until the queues are empty.
                    *buffer = Some(Placed::InPlace(unsafe {
                        let part = sink.part(operand.range(items));
                        self.device.context.wrap(part.as_mut_ptr().cast(), part.len(), true)?
                    }));
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn send_input(&mut self, mailbox: usize, from: Source, to: &Memory) -> Result<()> {
        if from.bytes() > 0 && !self.send_coded(mailbox, from, to)? {
            self.send(mailbox, from, to)?;
            self.run.costs.bytes_sent += from.bytes() as u64;
        }
        Ok(())
    }

    pub(super) fn send(&mut self, mailbox: usize, from: Source, to: &Memory) -> Result<()> {
        if self.staging.mailboxes[mailbox].send(self.queue, from, to)?.is_none() {
            self.upload(from.bytes(), &|offset, room| from.stage(offset, room), to)?;
        }
        Ok(())
    }

    pub(super) fn upload(&mut self, bytes: usize, fill: &Fill, to: &Memory) -> Result<()> {
        self.is_uploading = true;
        self.staging.ring.upload(&self.device.context, &mut self.waiter, bytes, fill, to)
    }

    fn order_results(&mut self, flight: &mut Flight) -> Result<()> {
        let (queue, slot) = (self.queue, &flight.slot);
        let mailbox = &mut self.staging.mailboxes[slot.index];
        (flight.report, flight.last_command) =
            mailbox.order(queue, &slot.report, report_bytes(self.work.recipe))?.unzip();
        for (operand, buffer) in self.work.operands.buffers.iter().zip(&slot.buffers) {
            let range = operand.range(&flight.items);
            let (delivery, read) = match (&operand.role, buffer) {
                (Role::Output(_) | Role::Codes(_), Some(Placed::Pooled(lease))) if !range.is_empty() => {
                    mailbox.order(queue, lease, range.len())?.unzip()
                }
                // A driver may work on a copy of memory that it was lent. If it does not, this read does nothing.
                (Role::Output(sink), Some(Placed::InPlace(memory))) => {
                    // SAFETY: this is the range that the buffer wraps, and the host leaves it alone.
                    (None, Some(unsafe { queue.read(memory, 0, sink.part(range).as_mut_ptr().cast(), memory.bytes)? }))
                }
                _ => (None, None),
            };
            flight.outputs.push(delivery);
            flight.last_command = read.or(flight.last_command.take());
        }
        Ok(())
    }
}
