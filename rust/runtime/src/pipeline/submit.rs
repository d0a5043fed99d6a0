//! The first half of a chunk: its slices, its kernels, and the reads that can be ordered at once.

use super::{Flight, Pass, Pipeline, Placed, Slot};
use crate::Result;
use crate::copy::Source;
use crate::demand::arena_index;
use crate::layout::report_bytes;
use crate::objects::{Event, Memory, Value};
use crate::operands::{Role, bytes_of};
use compiler::launch::{Argument, Grid, Stage, report};
use std::ops::Range;
use std::time::Instant;

impl<'a> Pipeline<'a, '_> {
    pub(super) fn submit(&mut self, pass: &Pass, mut slot: Slot<'a>, items: Range<u64>) -> Result<Flight<'a>> {
        let queue = &self.device.kernels;
        let mut blank_report = vec![u32::MAX; report::SITES + self.work.recipe.sites];
        blank_report[..report::SITES].fill(0);
        self.send(slot.index, Source::whole(bytes_of(&blank_report)), &slot.report)?;
        if !std::mem::take(&mut slot.status.zeroed) {
            queue.zero(&slot.status)?;
        }
        self.place_slices(&mut slot, &items)?;
        self.place_residents(pass.layout, &mut slot, &items)?;
        if std::mem::take(&mut self.is_uploading)
            && let Some(uploads) = self.staging.ring.last_use()
        {
            queue.follow(uploads)?;
        }
        let mut kernels = std::mem::take(&mut self.gathers);
        for stage in self.work.recipe.stages {
            kernels.push(self.launch(pass, &slot, stage, &items)?);
        }
        let mut flight = Flight { slot, items, kernels, last_read: None, report: None, outputs: Vec::new() };
        self.order_results(&mut flight)?;
        self.keep_results(&mut flight)?;
        queue.flush()?;
        Ok(flight)
    }

    fn place_slices(&mut self, slot: &mut Slot<'a>, items: &Range<u64>) -> Result<()> {
        for (operand, buffer) in self.work.operands.buffers.iter().zip(&mut slot.buffers) {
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
        let start = Instant::now();
        if from.bytes() > 0 {
            self.send(mailbox, from, to)?;
            self.run.costs.bytes_sent += from.bytes() as u64;
            self.run.costs.transfer_seconds += start.elapsed().as_secs_f64();
        }
        Ok(())
    }

    fn send(&mut self, mailbox: usize, from: Source, to: &Memory) -> Result<()> {
        if self.staging.mailboxes[mailbox].send(&self.device.kernels, from, to)?.is_none() {
            self.is_uploading = true;
            self.staging.ring.upload(&self.device.context, &mut self.waiter, from, to)?;
        }
        Ok(())
    }

    fn launch(&mut self, pass: &Pass, slot: &Slot, stage: &Stage, items: &Range<u64>) -> Result<Event> {
        let (operands, layout) = (self.work.operands, pass.layout);
        let count = items.end - items.start;
        let buffer = |index: usize| slot.buffers[index].as_deref().or(pass.constants.buffers[index].as_deref());
        let pitch = |index: usize| match (&slot.buffers[index], &operands.buffers[index].role) {
            (Some(Placed::InPlace(_)), Role::Rows { rows, .. }) => *rows as i64,
            (Some(Placed::Resident(_)), Role::SlicedResident { rows, .. }) => *rows as i64,
            _ => count as i64,
        };
        let kernel = self.program.kernel(&stage.kernel)?;
        for (position, argument) in (0..).zip(&stage.arguments) {
            let value = match *argument {
                Argument::Integer(number) => Value::Int(number),
                Argument::Double(number) => Value::Double(number),
                Argument::Buffer(id) => Value::Pointer(buffer(id.0 as usize).expect("every buffer has been placed")),
                Argument::Pitch(id) => Value::Long(pitch(id.0 as usize)),
                Argument::FirstItem => Value::Long(items.start as i64),
                Argument::ItemCount => Value::Int(count as i32),
                Argument::Report => Value::Pointer(&slot.report),
                Argument::Status => Value::Pointer(&slot.status),
                Argument::Interrupt => Value::Pointer(&self.device.interrupt.memory),
                Argument::Streams => Value::Pointer(&pass.constants.streams),
                Argument::StreamPerItem => Value::Int(operands.stream_per_item.into()),
                Argument::Scratch(element) => Value::Pointer(&pass.scratch[arena_index(element)]),
                Argument::ScratchCapacity(element) => Value::Int(layout.arena_capacity[arena_index(element)] as i32),
                Argument::Heap => Value::Pointer(&slot.heap),
                Argument::HeapCapacity => Value::Int(layout.heap_capacity as i32),
            };
            kernel.set(position, value)?;
        }
        let queue = &self.device.kernels;
        match stage.grid {
            Grid::Workers { group_size, .. } => {
                let (lanes, groups) = (group_size as usize, layout.groups(stage, self.limits, count) as usize);
                // SAFETY: every buffer is as large as the launch says, and the compiler's kernels keep to that.
                unsafe { queue.launch(kernel, [groups * lanes], [lanes]) }
            }
            Grid::Tiles { group_size, across, items_per_group } => {
                let (lanes, down) = (group_size as usize, count.div_ceil(items_per_group.into()) as usize);
                // SAFETY: as above. A range may not be empty, and a tile checks its bounds.
                unsafe { queue.launch(kernel, [across.max(1) as usize * lanes, down], [lanes, 1]) }
            }
        }
    }

    fn order_results(&mut self, flight: &mut Flight) -> Result<()> {
        let (queue, slot) = (&self.device.kernels, &flight.slot);
        let mailbox = &mut self.staging.mailboxes[slot.index];
        (flight.report, flight.last_read) = mailbox.order(queue, &slot.report, report_bytes(self.work.recipe))?.unzip();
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
            flight.last_read = read.or(flight.last_read.take());
        }
        Ok(())
    }
}
