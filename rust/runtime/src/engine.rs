//! What runs kernels: the built-in engine, or an open OpenCL device.

use crate::dispenser::Dispenser;
use crate::operands::{Operands, Recipe};
use crate::waiting::Waiter;
use crate::{Result, Run, Settings, TakeStep};

/// The part of a job that one engine is asked to do.
#[derive(Clone, Copy)]
pub(crate) struct Workload<'a> {
    pub recipe: Recipe<'a>,
    pub operands: &'a Operands<'a>,
    /// It runs the items that this gives it.
    pub dispenser: &'a Dispenser,
    /// The fewest chunks that balance several engines.
    pub min_chunks: u64,
    pub settings: &'a Settings,
}

pub(crate) trait Engine: Send {
    /// Whatever the outcome, it does not touch the job's memory afterwards. Steps are taken on the calling thread.
    fn run(&mut self, work: Workload, waiter: &mut Waiter, take_step: &TakeStep) -> Result<Run>;
}
