//! A step of the host's between two kernels of a chunk. The queue is empty while it is taken: the host waits for the
//! kernel before it reads, and the next kernel waits for the answers.

use super::state::{Flight, Pipeline};
use crate::copy::Source;
use crate::numbers::bytes_of;
use crate::opencl::objects::Memory;
use crate::room::vector_for;
use crate::{Allocation, Result, steps};
use compiler::launch::report::{DOUBLES_NEEDED, INTEGERS_NEEDED, OUT_OF_TIME};
use compiler::launch::{BufferId, Step};

impl Pipeline<'_, '_> {
    /// Waits for the chunk's kernels so far.
    pub(super) fn report_so_far(&mut self, flight: &Flight) -> Result<Vec<u32>> {
        self.queue.flush()?;
        flight.kernels.last().iter().try_for_each(|last| self.waiter.wait(last))?;
        self.fetch_report(flight)
    }

    /// Whether the results of the kernels so far are of use.
    pub(super) fn stands(&self, report: &[u32]) -> bool {
        !self.work.operands.is_void(report)
            && [INTEGERS_NEEDED, DOUBLES_NEEDED, OUT_OF_TIME].iter().all(|&at| report[at] == 0)
    }

    pub(super) fn may_go_on(&mut self, flight: &Flight) -> Result<bool> {
        self.report_so_far(flight).map(|report| self.stands(&report))
    }

    pub(super) fn step(&mut self, flight: &Flight, step: &Step) -> Result<()> {
        let (count, [asked, given]) = (flight.count() as usize, steps::widths(step));
        let (what, from) = (Allocation::Buffer(step.question), memory(flight, step.question));
        let questions = self.fetch_numbers(flight, what, from, None, count * asked, f64::from_ne_bytes)?;
        let statuses = self.fetch_statuses(flight)?;
        let mut answers = vector_for(Allocation::Buffer(step.answer), count * given)?;
        answers.resize(count * given, 0.0);
        let mut take = |request: &_| self.waiter.poll().and_then(|()| (self.take_step)(request));
        steps::answer(step, (flight.items.start, &statuses), &questions, &mut answers, &mut take)?;
        self.send_input(flight.slot.index, Source::whole(bytes_of(&answers)), memory(flight, step.answer))
    }
}

fn memory<'a>(flight: &'a Flight, buffer: BufferId) -> &'a Memory {
    flight.slot.buffers[buffer.0 as usize].as_deref().expect("a slot has every temporary")
}
