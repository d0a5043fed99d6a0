//! Sharing a job's items among the devices that were named for it.

use crate::engine::{Engine, Workload};
use crate::errand::roomy_thread;
use crate::steps::{self, Line};
use crate::waiting::{OnPanic, Waiter};
use crate::{Error, Result, Run, TakeStep};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, Scope};

pub(crate) fn run(
    mut parts: Vec<(&mut dyn Engine, Workload)>,
    waiter: &mut Waiter,
    take_step: &TakeStep,
) -> Result<Run> {
    if let [(engine, work)] = &mut parts[..] {
        return engine.run(*work, waiter, take_step);
    }
    let (stop, (line, desk)) = (&AtomicBool::new(false), steps::line());
    thread::scope(|scope| {
        let _guard = OnPanic(|| stop.store(true, Relaxed));
        parts.into_iter().for_each(|(engine, work)| start(scope, engine, work, &line, stop));
        drop(line);
        Run::join(desk.serve(stop, waiter, take_step))
    })
}

/// Runs a part on a thread of its own.
pub(crate) fn start<'s>(
    scope: &'s Scope<'s, '_>,
    engine: &'s mut dyn Engine,
    work: Workload<'s>,
    line: &Line,
    stop: &'s AtomicBool,
) {
    let own = line.clone();
    let part =
        move || own.end(engine.run(work, &mut Waiter::new(|| stop.load(Relaxed)), &|request| own.ask(request)), stop);
    if let Err(error) = roomy_thread().spawn_scoped(scope, part) {
        line.end(Err(Error::no_thread(error)), stop);
    }
}
