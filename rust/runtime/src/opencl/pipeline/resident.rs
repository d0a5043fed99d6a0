//! Resident operands. Kernels use one as it lies if it has their type and the chunk begins where it does. Otherwise
//! the device copies the chunk's part.

use super::state::{Flight, Pipeline, Placed, Slot};
use crate::numbers::element_bytes;
use crate::opencl::layout::Layout;
use crate::opencl::objects::{Memory, Value};
use crate::operands::Role;
use crate::{Allocation, Resident, Result};
use compiler::launch::{BufferId, Slicing};
use std::ops::Range;

/// `runs` runs of `run` elements, which begin `stride` apart.
struct Runs {
    first: u64,
    run: u64,
    stride: u64,
    runs: u64,
}

impl Runs {
    fn one(elements: Range<u64>) -> Self {
        Self { first: elements.start, run: elements.end - elements.start, stride: 0, runs: 1 }
    }
}

impl<'a> Pipeline<'a, '_> {
    pub(super) fn share_resident(&mut self, what: Allocation, resident: &'a Resident) -> Result<Placed<'a>> {
        if resident.format.is_native() {
            return Ok(Placed::Resident(resident.memory(&self.device.home)?));
        }
        let lease = self.take(what, resident.len as u64 * element_bytes(resident.format.element.widened()))?;
        self.gather(resident, Runs::one(0..resident.len as u64), &lease)?;
        Ok(Placed::Pooled(lease))
    }

    pub(super) fn place_residents(&mut self, layout: &Layout, slot: &mut Slot<'a>, items: &Range<u64>) -> Result<()> {
        for (id, (operand, buffer)) in (0..).zip(self.work.operands.buffers.iter().zip(&mut slot.buffers)) {
            let (Role::SlicedResident { resident, .. } | Role::Kept(resident)) = operand.role else { continue };
            if operand.serves_as_it_lies() && items.start == 0 {
                *buffer = Some(Placed::Resident(resident.memory(&self.device.home)?));
                continue;
            }
            let lease = match buffer.take() {
                Some(Placed::Pooled(lease)) => lease,
                _ => self.take(Allocation::Buffer(BufferId(id)), layout.chunk_items * operand.item_bytes)?,
            };
            if let Role::SlicedResident { slicing, rows, .. } = operand.role {
                let width = operand.item_bytes / element_bytes(resident.format.element.widened());
                let runs = match slicing {
                    Slicing::Rows => Runs { stride: rows, runs: width, ..Runs::one(items.clone()) },
                    Slicing::Columns => Runs::one(items.start * width..items.end * width),
                };
                self.gather(resident, runs, &lease)?;
            }
            *buffer = Some(Placed::Pooled(lease));
        }
        Ok(())
    }

    /// Moves results that were written to a buffer of the chunk's own to their place.
    pub(super) fn keep_results(&self, flight: &mut Flight) -> Result<()> {
        for (operand, buffer) in self.work.operands.buffers.iter().zip(&flight.slot.buffers) {
            let range = operand.range(&flight.items);
            if let (Role::Kept(kept), Some(Placed::Pooled(lease)), false) = (&operand.role, buffer, range.is_empty()) {
                flight.last_command =
                    Some(self.device.kernels.copy(lease, kept.memory(&self.device.home)?, range.start, range.len())?);
            }
        }
        Ok(())
    }

    fn gather(&mut self, from: &Resident, Runs { first, run, stride, runs }: Runs, to: &Memory) -> Result<()> {
        let count = run * runs;
        if count == 0 {
            return Ok(());
        }
        let built = self.programs.gather.as_ref().expect("the session builds it for a job with resident inputs");
        let format = [from.format.element as i32, from.format.is_logical.into()].map(Value::Int);
        let sizes = [first, run, stride, count].map(|size| Value::Long(size as i64));
        let values =
            [&[Value::Pointer(from.memory(&self.device.home)?)][..], &format, &sizes, &[Value::Pointer(to)]].concat();
        // SAFETY: `Operand::new` checked that the runs lie within `from`, and `to` was taken for that many elements.
        let event = unsafe { self.launch_on_elements(built, "gather", &values, count as usize)? };
        self.gathers.push(event);
        Ok(())
    }
}
