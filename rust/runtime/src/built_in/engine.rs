//! Starts a worker on each thread, and serves them from the caller's.

use super::machine::threads;
use super::places::Place;
use super::programs::Programs;
use super::worker::{Shared, Worker};
use crate::engine::{Engine, Workload};
use crate::waiting::{OnPanic, Waiter};
use crate::{Costs, Error, Origin, Result, Run, TakeStep, Usage, steps};
use compiler::launch::{BufferId, Code};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

#[derive(Default)]
pub(crate) struct BuiltIn {
    programs: Programs,
    /// With the process that has its threads.
    pool: Option<(u32, ThreadPool)>,
    pub resident_bytes: Arc<AtomicU64>,
}

impl BuiltIn {
    fn pool(&mut self, threads: usize) -> Result<&ThreadPool> {
        // Ending them would wait for threads that only the parent of a fork has.
        std::mem::forget(self.pool.take_if(|(process, _)| *process != std::process::id()));
        let pool = match self.pool.take().filter(|(_, pool)| pool.current_num_threads() == threads) {
            Some((_, pool)) => pool,
            None => {
                let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(16 << 20);
                builder.thread_name(|_| "gpuapply-items".into()).build().map_err(Error::no_thread)?
            }
        };
        Ok(&self.pool.insert((std::process::id(), pool)).1)
    }

    pub fn usage(&self) -> Usage {
        Usage { resident_bytes: self.resident_bytes.load(Relaxed), is_busy: false }
    }

    pub fn release(&mut self) {
        self.programs = Programs::default();
    }
}

impl Engine for BuiltIn {
    fn run(&mut self, work: Workload, waiter: &mut Waiter, take_step: &TakeStep) -> Result<Run> {
        let (start, threads, mut programs, mut build) =
            (Instant::now(), threads(work.settings), vec![], Origin::Memory);
        for kernel in work.recipe.kernels() {
            let Code::Native(kernel) = &kernel.code else { return Err(Error::Invalid("it is for a driver".into())) };
            let (program, origin) = self.programs.get(kernel, threads, waiter)?;
            programs.push(program);
            build = build.max(origin);
        }
        let build_seconds = if build == Origin::Memory { 0.0 } else { start.elapsed().as_secs_f64() };
        let places = (0..).map(BufferId).zip(&work.operands.buffers).map(|(id, operand)| Place::of(id, operand));
        let shared = &Shared::new(work, programs, places.collect::<Result<_>>()?, threads);
        let (pool, start, step_seconds) = (self.pool(threads)?, Instant::now(), Cell::new(0.0));
        let timed_step = |request: &_| {
            let (start, replies) = (Instant::now(), take_step(request));
            step_seconds.set(step_seconds.get() + start.elapsed().as_secs_f64());
            replies
        };
        let mut outcomes = Vec::new();
        // A worker that lacks memory hands its chunk back, and the others may have ended by then.
        while outcomes.is_empty() || shared.has_chunks_left() {
            outcomes.extend(pool.in_place_scope(|scope| {
                let _guard = OnPanic(|| shared.stop_all());
                let (line, desk) = steps::line();
                let work = move |rank, line: steps::Line| {
                    line.end(Worker::new(shared, rank, &line).and_then(Worker::run), &shared.stop)
                };
                // The first wakes the others. By then this thread has left its core, so none has to queue for one.
                scope.spawn(move |scope| {
                    for (rank, line) in (1..).zip(std::iter::repeat_n(line.clone(), shared.useful_workers() - 1)) {
                        scope.spawn(move |_| work(rank, line));
                    }
                    work(0, line)
                });
                let mut polling = Waiter::new(|| waiter.poll().inspect_err(|_| shared.stop_all()).is_err());
                desk.serve(&shared.stop, &mut polling, &timed_step)
            }));
        }
        let run = Run::join(outcomes)?;
        let kernel_seconds = start.elapsed().as_secs_f64() - step_seconds.get();
        Ok(Run { costs: Costs { kernel_seconds, build_seconds, build, ..run.costs }, ..run })
    }
}
