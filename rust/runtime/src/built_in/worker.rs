//! One thread's part of a job: chunk after chunk, each through all the stages.

use super::frame::Frame;
use super::machine::memory_bytes;
use super::places::Place;
use super::programs::Program;
use crate::demand::{
    ARENA_ELEMENTS, Demand, HEAP_ELEMENT_BYTES, History, MAX_ARENA_ELEMENTS, MAX_COUNT, STATUS_BYTES, arena_index,
};
use crate::engine::Workload;
use crate::numbers::element_bytes;
use crate::operands::Role;
use crate::room::{Room, vector_for};
use crate::steps::{self, Line};
use crate::tuning::{
    CHUNK_SECONDS, FEW_ITEMS_PER_THREAD, GROWTH_FACTOR, MOST_SPARE_ELEMENTS, SPARE_ELEMENTS_PER_SECOND,
    THREAD_CHUNK_BYTES,
};
use crate::waiting::OnPanic;
use crate::{Allocation, Error, Heap, Result, Run};
use compiler::launch::report::{ANY_STATUS, HEAP_USED, SITES};
use compiler::launch::{Argument, BufferId, Grid, Kernel, Stage, Step};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// What all the workers of a job have in common.
pub(super) struct Shared<'a> {
    work: Workload<'a>,
    /// One for each kernel.
    programs: Vec<Arc<Program>>,
    places: Vec<Place>,
    threads: u64,
    /// A chunk is a multiple of so many items, and has no more than `most_items`.
    multiple: u64,
    most_items: u64,
    handed_back: Mutex<Vec<Range<u64>>>,
    pub stop: AtomicBool,
    /// `Argument::Interrupt`.
    interrupt: AtomicI32,
}

pub(super) struct Worker<'a> {
    shared: &'a Shared<'a>,
    rank: u64,
    line: &'a Line,
    demand: Demand,
    frames: Vec<Frame<'a>>,
    memory: Memory,
    report: Vec<u32>,
    run: Run,
}

/// For one chunk at a time.
struct Memory {
    /// By `BufferId`.
    buffers: Vec<Room>,
    statuses: Room,
    arenas: [Room; 2],
    arena_capacity: [u64; 2],
    heap: Room,
    heap_capacity: u64,
}

impl<'a> Shared<'a> {
    pub fn new(work: Workload<'a>, programs: Vec<Arc<Program>>, places: Vec<Place>, threads: usize) -> Self {
        let (items, threads) = (work.dispenser.count(), threads as u64);
        let each = |it: &Kernel| it.instructions.likely / f64::from(it.grid.items_per_group());
        let of_items: f64 = work.recipe.kernels().filter(|it| matches!(it.grid, Grid::Workers { .. })).map(each).sum();
        // A tile's items share their pass over a matrix, but only tiles are shared among threads.
        let multiple = work.recipe.kernels().map(|it| match it.grid {
            Grid::Tiles { across, .. } if each(it) * (across as f64) < of_items * 8.0 * threads as f64 => {
                u64::from(it.grid.items_per_group()).min(items.div_ceil(threads))
            }
            _ => it.grid.items_per_group().into(),
        });
        let multiple = multiple.fold(1, u64::max);
        let own_bytes = places.iter().map(|it| if let Place::Own { item_bytes } = it { *item_bytes } else { 0 });
        let most_items = THREAD_CHUNK_BYTES / own_bytes.sum::<u64>().max(8);
        let (multiple, most_items) = (multiple.min(8 * most_items).max(1), most_items.max(1));
        let (handed_back, stop, interrupt) = Default::default();
        Shared { work, programs, places, threads, multiple, most_items, handed_back, stop, interrupt }
    }

    pub fn useful_workers(&self) -> usize {
        self.threads.min(self.work.dispenser.count().div_ceil(self.multiple)).max(1) as usize
    }

    /// An overflow loses an item's work so far, which counts where items are few and long.
    fn spare_elements(&self) -> u64 {
        let (items_each, recipe) = (self.work.dispenser.count().div_ceil(self.threads), self.work.recipe);
        let arenas = recipe.kernels().map(Kernel::arenas_per_group).fold(1, u64::max);
        let affordable = (recipe.seconds / items_each as f64 * SPARE_ELEMENTS_PER_SECOND) as u64;
        if items_each > FEW_ITEMS_PER_THREAD { 0 } else { affordable.min(MOST_SPARE_ELEMENTS) / arenas }
    }

    /// Also ends the kernels that are running.
    pub fn stop_all(&self) {
        self.stop.store(true, Relaxed);
        self.interrupt.store(1, Relaxed);
    }

    fn handed_back(&self) -> MutexGuard<'_, Vec<Range<u64>>> {
        self.handed_back.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has_chunks_left(&self) -> bool {
        !self.stop.load(Relaxed) && !self.handed_back().is_empty()
    }

    /// Chunks shrink towards the end, so that the threads end together.
    fn next_chunk(&self, wanted: u64) -> Option<Range<u64>> {
        let share = self.work.dispenser.left() / (2 * self.threads);
        let size = wanted.min(share).min(self.most_items).max(1).next_multiple_of(self.multiple);
        self.handed_back().pop().or_else(|| self.work.dispenser.take(size))
    }
}

impl<'a> Worker<'a> {
    pub fn new(shared: &'a Shared<'a>, rank: usize, line: &'a Line) -> Result<Self> {
        let (recipe, empty) = (shared.work.recipe, || Room::new(Allocation::Bookkeeping, 0));
        let buffers = shared.places.iter().map(|_| empty()).collect::<Result<_>>()?;
        let (arenas, arena_capacity) = ([empty()?, empty()?], [0; 2]);
        let mut demand = Demand::new(recipe, &History::default());
        demand.want_arenas_of(shared.spare_elements());
        Ok(Worker {
            shared,
            rank: rank as u64,
            line,
            demand,
            frames: shared.programs.iter().map(|program| Frame::new(program)).collect::<Result<_>>()?,
            memory: Memory { buffers, statuses: empty()?, arenas, arena_capacity, heap: empty()?, heap_capacity: 0 },
            report: Vec::new(),
            run: Run::blank(recipe.sites),
        })
    }

    pub fn run(mut self) -> Result<Run> {
        let shared = self.shared;
        let _guard = OnPanic(|| shared.stop_all());
        let outcome = self.take_chunks();
        if outcome.is_err() || self.run.voided {
            self.shared.stop_all();
        }
        outcome.map(|()| self.run)
    }

    fn take_chunks(&mut self) -> Result<()> {
        let Shared { work, threads, .. } = *self.shared;
        let mut pace = work.dispenser.count() as f64 / (work.recipe.seconds * threads as f64) / GROWTH_FACTOR as f64;
        while let Some(items) = self.shared.next_chunk((pace * CHUNK_SECONDS) as u64).filter(|_| !self.run.voided) {
            let (start, mut items) = (Instant::now(), items);
            while !self.run.voided {
                self.fit_to_heap(&mut items);
                if !self.make_room(items.end - items.start)? {
                    self.shared.handed_back().push(items);
                    return Ok(());
                } else if self.try_chunk(&items)? {
                    break;
                }
            }
            pace = (items.end - items.start) as f64
                / start.elapsed().as_secs_f64().max(CHUNK_SECONDS / GROWTH_FACTOR as f64);
        }
        Ok(())
    }

    /// With n workers in all, the last may have an nth. One that needs more leaves the items to those before it.
    fn available_bytes(&self) -> u64 {
        self.shared.work.settings.memory_cap.unwrap_or(memory_bytes() / 2) / (1 + self.rank)
    }

    /// Hands back the items whose results would not fit beside the others'.
    fn fit_to_heap(&self, items: &mut Range<u64>) {
        let most = (self.available_bytes().min(HEAP_ELEMENT_BYTES * MAX_COUNT)
            / (HEAP_ELEMENT_BYTES * self.demand.heap.required))
            .max(1);
        if self.shared.work.recipe.has_heap() && items.end - items.start > most {
            self.shared.handed_back().push(items.start + most..items.end);
            items.end = items.start + most;
        }
    }

    /// False if the memory allows only the workers before this one.
    fn make_room(&mut self, count: u64) -> Result<bool> {
        let (available, Shared { work, places, .. }, memory) = (self.available_bytes(), self.shared, &mut self.memory);
        let is_first = self.rank == 0;
        let lacking = |what, needed, available| match is_first {
            true => Err(Error::OutOfMemory { what, needed, available }),
            false => Ok(false),
        };
        let arenas = work.recipe.kernels().map(Kernel::arenas_per_group).max().unwrap_or(0);
        let sizes = ARENA_ELEMENTS
            .map(|element| arenas * element_bytes(element) * u64::from(work.recipe.uses_scratch(element)));
        let bytes = |capacities: [u64; 2]| sizes[0] * capacities[0] + sizes[1] * capacities[1];
        let [required, wanted] = [self.demand.arenas.map(|it| it.required), self.demand.arenas.map(|it| it.wanted)];
        if bytes(required) > available || required.iter().any(|&it| it >= MAX_ARENA_ELEMENTS) {
            return lacking(Allocation::Scratch, bytes(required), available.min(bytes([MAX_ARENA_ELEMENTS; 2]) / 2));
        }
        let granted = |at: usize| wanted[at].min(required[at] + (available - bytes(required)) / bytes([1; 2]).max(1));
        memory.arena_capacity = [0, 1].map(|at| granted(at).min(MAX_ARENA_ELEMENTS));
        for (at, arena) in memory.arenas.iter_mut().enumerate() {
            arena.make(Allocation::Scratch, sizes[at] * memory.arena_capacity[at])?;
        }
        for (id, (room, place)) in (0..).map(BufferId).zip(memory.buffers.iter_mut().zip(places)) {
            if let Place::Own { item_bytes } = place {
                room.make(Allocation::Buffer(id), count * item_bytes)?;
            }
        }
        if work.recipe.has_heap() {
            let (needed, available) =
                (HEAP_ELEMENT_BYTES * count * self.demand.heap.required, available.min(HEAP_ELEMENT_BYTES * MAX_COUNT));
            if needed > available {
                return lacking(Allocation::Heap, needed, available);
            }
            memory.heap_capacity = (count * self.demand.heap.wanted).min(available / HEAP_ELEMENT_BYTES);
            memory.heap.make(Allocation::Heap, HEAP_ELEMENT_BYTES * memory.heap_capacity)?;
        }
        memory.statuses.make(Allocation::Bookkeeping, STATUS_BYTES * count).map(|()| true)
    }

    /// False if the demand has grown, and the chunk must run again.
    fn try_chunk(&mut self, items: &Range<u64>) -> Result<bool> {
        let (Workload { recipe, operands, .. }, count) = (self.shared.work, items.end - items.start);
        if self.report.get(ANY_STATUS).is_some_and(|&any| any != 0) {
            let statuses = &mut self.memory.statuses;
            statuses.values_mut::<u8>(statuses.bytes()).fill(0);
        }
        self.report = recipe.blank_report();
        let mut kernels_run = 0;
        for stage in recipe.stages {
            match stage {
                Stage::Kernel(kernel) => {
                    self.launch(kernel, kernels_run, items)?;
                    kernels_run += 1;
                }
                Stage::Step(step) => self.step(step, items)?,
            }
            // This comes before growing, since a broken assumption may ask for any amount of memory.
            self.run.voided = operands.is_void(&self.report);
            if self.run.voided {
                break;
            } else if self.shared.stop.load(Relaxed) || self.shared.interrupt.load(Relaxed) != 0 {
                return Err(Error::Interrupted);
            } else if self.demand.grow(&self.report, count, self.memory.arena_capacity, self.memory.heap_capacity)? {
                return Ok(false);
            }
        }
        self.run.note_report(items.start, &self.report);
        if !self.run.voided {
            self.collect(items)?;
        }
        Ok(true)
    }

    /// `number` is its place among the kernels.
    fn launch(&mut self, kernel: &Kernel, number: usize, items: &Range<u64>) -> Result<()> {
        let (shared, memory) = (self.shared, &self.memory);
        let call = |frame: &mut Frame, group: [u64; 2], report: &mut [u32]| {
            let report = report.as_mut_ptr();
            // SAFETY: `make_room` has sized the memory. Chunks have items of their own, and tiles parts of their own.
            unsafe { frame.call(group, kernel.arguments.iter().map(|it| memory.word(shared, it, items, report))) }
        };
        let Grid::Tiles { across, items_per_group, .. } = kernel.grid else {
            call(&mut self.frames[number], [0, 0], &mut self.report);
            return Ok(());
        };
        let tiles = across * (items.end - items.start).div_ceil(items_per_group.into());
        let of_tile = |tile: u64| {
            let mut report = shared.work.recipe.blank_report();
            if shared.interrupt.load(Relaxed) == 0 {
                call(&mut Frame::new(&shared.programs[number])?, [tile % across, tile / across], &mut report);
            }
            Ok(report)
        };
        for report in (0..tiles).into_par_iter().map(of_tile).collect::<Result<Vec<_>>>()? {
            for (at, (all, word)) in self.report.iter_mut().zip(report).enumerate() {
                *all = if at < SITES { word.max(*all) } else { word.min(*all) };
            }
        }
        Ok(())
    }

    fn step(&mut self, step: &Step, items: &Range<u64>) -> Result<()> {
        let (count, [asked, given]) = ((items.end - items.start) as usize, steps::widths(step));
        let buffers = self.memory.buffers.get_disjoint_mut([step.question, step.answer].map(|id| id.0 as usize));
        let [questions, answers] = buffers.map_err(|_| Error::Invalid("a step lacks its buffers".into()))?;
        let (chunk, mut ask) = ((items.start, self.memory.statuses.values(count)), |it: &_| self.line.ask(it));
        steps::answer(step, chunk, questions.values(count * asked), answers.values_mut(count * given), &mut ask)
    }

    fn collect(&mut self, items: &Range<u64>) -> Result<()> {
        let (Workload { recipe, operands, .. }, memory) = (self.shared.work, &self.memory);
        let (first, count) = (items.start as usize, (items.end - items.start) as usize);
        for (operand, room) in std::iter::zip(&operands.buffers, &memory.buffers) {
            if let Role::Codes(codes) = &operand.role {
                let own = room.values::<i32>(count);
                codes.set(first..first + count, |item| own[item - first]);
            }
        }
        if recipe.has_heap() {
            let used = self.report[HEAP_USED] as usize;
            let mut values = vector_for(Allocation::Heap, used)?;
            values.extend_from_slice(memory.heap.values::<f64>(used));
            self.run.heaps.push(Heap { first_item: items.start, values });
        }
        if self.report[ANY_STATUS] != 0 {
            self.run.note_statuses(items.start, memory.statuses.values(count).iter().copied());
        }
        self.run.costs.chunks += 1;
        operands.finished.inspect(|finished| _ = finished.fetch_add(count as u64, Relaxed));
        Ok(())
    }
}

impl Memory {
    fn word(&self, shared: &Shared, argument: &Argument, items: &Range<u64>, report: *mut u32) -> u64 {
        let (operands, place) = (shared.work.operands, |id: BufferId| &shared.places[id.0 as usize]);
        match *argument {
            Argument::Integer(number) => number as u64,
            Argument::Double(number) => number.to_bits(),
            Argument::Buffer(id) => match *place(id) {
                Place::Given { start, step, .. } => start as u64 + items.start * step,
                Place::Own { .. } => self.buffers[id.0 as usize].start() as u64,
            },
            Argument::Pitch(id) => match *place(id) {
                Place::Given { pitch, .. } => pitch,
                Place::Own { .. } => 0,
            },
            Argument::FirstItem => items.start,
            Argument::ItemCount => items.end - items.start,
            Argument::Report => report as u64,
            Argument::Status => self.statuses.start() as u64,
            Argument::Interrupt => shared.interrupt.as_ptr() as u64,
            Argument::Streams => operands.streams.as_ptr() as u64,
            Argument::StreamPerItem => operands.stream_per_item.into(),
            Argument::Scratch(element) => self.arenas[arena_index(element)].start() as u64,
            Argument::ScratchCapacity(element) => self.arena_capacity[arena_index(element)],
            Argument::Heap => self.heap.start() as u64,
            Argument::HeapCapacity => self.heap_capacity,
            Argument::Budget | Argument::Slice | Argument::State | Argument::Packed(_) => {
                unreachable!("it is a driver's")
            }
        }
    }
}
