//! One kernel of a chunk: its arguments, its grid, and for long items its launches one after another.

use super::state::{Flight, Pass, Pipeline, Placed, Slot};
use crate::copy::Source;
use crate::demand::arena_index;
use crate::numbers::bytes_of;
use crate::opencl::objects::{Event, Memory, Value};
use crate::opencl::open::StageProgram;
use crate::opencl::pool::Lease;
use crate::opencl::programs::Built;
use crate::operands::Role;
use crate::{Allocation, Error, Result};
use compiler::launch::report::OUT_OF_TIME;
use compiler::launch::{Argument, Grid, KERNEL_NAME, Kernel};
use std::ops::Range;

const ELEMENTS_PER_GROUP: u32 = 128;

/// One kernel on one chunk.
#[derive(Clone, Copy)]
struct Call<'c> {
    pass: &'c Pass<'c>,
    slot: &'c Slot<'c>,
    items: &'c Range<u64>,
    /// The instructions that each work-item may run.
    budget: i64,
    pack: Option<&'c Memory>,
    state: Option<&'c Memory>,
}

impl<'a> Pipeline<'a, '_> {
    pub(super) fn launch(
        &mut self,
        pass: &Pass,
        flight: &mut Flight<'a>,
        kernel: &Kernel,
        program: &StageProgram,
    ) -> Result<()> {
        let (count, lanes) = (flight.count(), kernel.grid.group_size() as usize);
        // A range may not be empty, and a tile checks its bounds.
        let range = match kernel.grid {
            Grid::Workers { .. } => [pass.layout.groups(kernel, self.limits, count) as usize * lanes, 1],
            Grid::Tiles { across, items_per_group, .. } => {
                [across.max(1) as usize * lanes, count.div_ceil(items_per_group.into()) as usize]
            }
        };
        let work_items = (range[0] * range[1]) as u64;
        let state = program
            .resumable
            .as_ref()
            .map(|it| self.take(Allocation::Scratch, work_items * it.state_bytes))
            .transpose()?;
        state.iter().try_for_each(|state| self.queue.zero(state).map(drop))?;
        let pack = self.pack(pass, flight, kernel)?;
        loop {
            self.follow_uploads()?;
            let budget = self.limits.pace(&self.demand).budget(work_items) as i64;
            let call = Call {
                pass,
                slot: &flight.slot,
                items: &flight.items,
                budget,
                pack: pack.as_deref(),
                state: state.as_deref(),
            };
            flight.kernels.push(self.enqueue(call, kernel, program, range)?);
            let Some(mut report) = state.is_some().then(|| self.report_so_far(flight)).transpose()? else { break };
            let Range { start, end } = flight.kernels.last().expect("one was just launched").times()?;
            self.note_pace(end.saturating_sub(start).as_secs_f64());
            if std::mem::take(&mut report[OUT_OF_TIME]) == 0 || !self.stands(&report) {
                break;
            }
            self.send(flight.slot.index, Source::whole(bytes_of(&report)), &flight.slot.report)?;
        }
        flight.leases.extend(state.into_iter().chain(pack));
        Ok(())
    }

    /// One of the runtime's own kernels, with a work-item for each of `count` elements and perhaps some more.
    ///
    /// # Safety
    /// The kernel must stay within its buffers for these values.
    pub(super) unsafe fn launch_on_elements(
        &self,
        built: &Built,
        name: &str,
        values: &[Value],
        count: usize,
    ) -> Result<Event> {
        let state = &mut *built.state();
        let kernel = state.kernel(&built.program, name)?;
        (0..).zip(values).try_for_each(|(position, value)| kernel.set(position, *value))?;
        let group = ELEMENTS_PER_GROUP.min(self.limits.target.max_group_size) as usize;
        // SAFETY: the caller vouches for it.
        unsafe { self.queue.launch(kernel, [count.next_multiple_of(group)], [group]) }
    }

    pub(super) fn note_pace(&mut self, seconds: f64) {
        self.demand.slow_down(seconds / self.limits.launch_seconds);
    }

    fn enqueue(&self, call: Call, stage: &Kernel, program: &StageProgram, range: [usize; 2]) -> Result<Event> {
        let (state, lanes) = (&mut *program.built.state(), stage.grid.group_size() as usize);
        let kernel = state.kernel(&program.built.program, KERNEL_NAME)?;
        for (position, argument) in
            (0..).zip(stage.arguments.iter().chain(program.resumable.iter().flat_map(|it| &it.arguments)))
        {
            kernel.set(position, self.value(call, argument)?)?;
        }
        // SAFETY: every buffer is as large as the launch says, and the compiler's kernels keep to that.
        unsafe { self.queue.launch(kernel, range, [lanes, 1]) }
    }

    fn value<'c>(&self, call: Call<'c>, argument: &Argument) -> Result<Value<'c>> {
        let (Call { pass, slot, items, .. }, operands) = (call, self.work.operands);
        let buffer = |index: usize| slot.buffers[index].as_deref().or(pass.constants.buffers[index].as_deref());
        let pitch = |index: usize| match (&slot.buffers[index], &operands.buffers[index].role) {
            (Some(Placed::InPlace(_)), Role::Rows { rows, .. }) => *rows as i64,
            (Some(Placed::Resident(_)), Role::SlicedResident { rows, .. }) => *rows as i64,
            _ => (items.end - items.start) as i64,
        };
        let pointer = |memory: Option<&'c Memory>| {
            memory.map(Value::Pointer).ok_or_else(|| Error::Invalid(format!("a driver's kernel gets no {argument:?}")))
        };
        Ok(match *argument {
            Argument::Integer(number) => Value::Int(number),
            Argument::Double(number) => Value::Double(number),
            Argument::Buffer(id) => pointer(buffer(id.0 as usize))?,
            Argument::Pitch(id) => Value::Long(pitch(id.0 as usize)),
            Argument::FirstItem => Value::Long(items.start as i64),
            Argument::ItemCount => Value::Int((items.end - items.start) as i32),
            Argument::Report => Value::Pointer(&slot.report),
            Argument::Status => Value::Pointer(&slot.status),
            Argument::Budget if call.state.is_some() => Value::Long(i64::MAX),
            Argument::Budget | Argument::Slice => Value::Long(call.budget.max(1)),
            Argument::State => pointer(call.state)?,
            Argument::Packed(_) => pointer(call.pack)?,
            Argument::Interrupt => pointer(None)?,
            Argument::Streams => Value::Pointer(&pass.constants.streams),
            Argument::StreamPerItem => Value::Int(operands.stream_per_item.into()),
            Argument::Scratch(element) => Value::Pointer(&pass.scratch[arena_index(element)]),
            Argument::ScratchCapacity(element) => Value::Int(pass.layout.arena_capacity[arena_index(element)] as i32),
            Argument::Heap => Value::Pointer(&slot.heap),
            Argument::HeapCapacity => Value::Int(pass.layout.heap_capacity as i32),
        })
    }

    /// The buffer of `Argument::Packed`, which the device fills from the chunk's own.
    fn pack(&mut self, pass: &Pass, flight: &Flight, kernel: &Kernel) -> Result<Option<Lease<'a>>> {
        let Some(Argument::Packed(arguments)) = kernel.arguments.first() else { return Ok(None) };
        let call = Call { pass, slot: &flight.slot, items: &flight.items, budget: 0, pack: None, state: None };
        let (mut words, mut copies, mut end) = (Vec::new(), Vec::new(), arguments.len());
        for argument in arguments {
            words.push(match self.value(call, argument)? {
                Value::Int(number) => number as u64,
                Value::Long(number) => number as u64,
                Value::Double(number) => number.to_bits(),
                Value::Pointer(memory) => {
                    copies.push((memory, end));
                    let next = end + memory.bytes.div_ceil(8);
                    std::mem::replace(&mut end, next) as u64
                }
                Value::Local(_) => unreachable!("only users' kernels have such arguments"),
            });
        }
        let pack = self.take(Allocation::Bookkeeping, 8 * end as u64)?;
        self.send(flight.slot.index, Source::whole(bytes_of(&words)), &pack)?;
        self.follow_uploads()?;
        copies.into_iter().try_for_each(|(from, at)| self.queue.copy(from, &pack, 8 * at, from.bytes).map(drop))?;
        Ok(Some(pack))
    }
}
