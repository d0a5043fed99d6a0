//! The queues, memory and programs of an open device.

use super::home::Home;
use super::objects::{Context, Queue};
use super::pool::Pool;
use super::programs::Built;
use super::staging::{Mailbox, Ring};
use compiler::launch::Resumable;
use std::sync::Arc;

pub(crate) struct OpenDevice {
    pub pool: Pool,
    /// Kernels run here, one after another.
    pub kernels: Queue,
    /// But for every other chunk of a short job, which can then fill the units that the end of the last one leaves idle.
    pub beside: Queue,
    pub transfers: Queue,
    pub context: Context,
    pub home: Arc<Home>,
}

pub(crate) struct Staging {
    pub ring: Ring,
    /// One for each slot.
    pub mailboxes: Vec<Mailbox>,
    /// Some input could have travelled as a palette's codes.
    pub wants_decoder: bool,
}

/// What a job runs.
pub(crate) struct JobPrograms {
    /// One for each kernel.
    pub stages: Vec<StageProgram>,
    /// For a job with resident inputs.
    pub gather: Option<Arc<Built>>,
    /// No job waits for its build, which takes longer than any transfer that it shortens.
    pub decoder: Option<Arc<Built>>,
}

pub(crate) struct StageProgram {
    pub built: Arc<Built>,
    /// If that is the form that was built.
    pub resumable: Option<Resumable>,
}
