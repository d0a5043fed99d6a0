//! A call that names no device starts at once on the built-in engine. If it takes long, or has often run before, a GPU is
//! found, opened and built for meanwhile, and takes chunks when it is ready. Both give the same bits, so the answer does
//! not show when that was.

use crate::built_in::BuiltIn;
use crate::engine::{Engine, Workload};
use crate::opencl::{Drivers, Session};
use crate::operands::{Recipe, check_launch};
use crate::tuning::{CHUNKS_PER_DEVICE, FAR_QUICKER, SECONDS_WORTH_HELP};
use crate::waiting::{OnPanic, Waiter};
use crate::{Costs, DeviceId, Error, Help, Result, Run, sharing, steps};
use compiler::launch::Launch;
use std::cell::OnceCell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Instant;

/// The early items of a call say too little of its pace.
const SECONDS_BEFORE_JUDGING: f64 = 0.1;

struct Recruiter<'a> {
    drivers: &'a mut Drivers,
    help: &'a Help<'a>,
    own: &'a Launch,
    work: Workload<'a>,
    start: Instant,
    /// Asked for once. `None` if the device cannot help.
    launch: &'a OnceCell<Option<Launch>>,
}

pub(crate) fn run(
    (built_in, drivers): (&mut BuiltIn, &mut Drivers),
    (own, work): (&Launch, Workload),
    help: &Help,
    interrupted: &mut dyn FnMut() -> bool,
) -> Result<Run> {
    let (launch, mut session) = (OnceCell::new(), None);
    let mut recruiter = Recruiter { drivers, help, own, work, start: Instant::now(), launch: &launch };
    let (stop, (line, desk)) = (&AtomicBool::new(false), steps::line());
    let no_steps = &|_: &_| Err(Error::Invalid("a launch with steps gets no help".into()));
    let mut own_error = None;
    let outcome = thread::scope(|scope| {
        let _guard = OnPanic(|| stop.store(true, Relaxed));
        let mut vacancy = Some(&mut session);
        let mut recruit = || {
            if let Some((found, work)) = vacancy.is_some().then(|| recruiter.recruit()).flatten() {
                sharing::start(scope, vacancy.take().expect("it was just seen").insert(found), work, &line, stop);
            }
        };
        recruit();
        let mut was_interrupted = false;
        let poll = || {
            recruit();
            was_interrupted |= interrupted();
            was_interrupted || stop.load(Relaxed)
        };
        let own = built_in.run(work, &mut Waiter::new(poll), no_steps);
        own_error = own.as_ref().err().cloned();
        line.end(own, stop);
        drop(line);
        let outcomes = desk.serve(stop, &mut Waiter::new(interrupted), no_steps);
        if was_interrupted { Err(Error::Interrupted) } else { Run::join(outcomes) }
    });
    let Some(session) = session else { return outcome };
    let helper = Some(DeviceId::Driver(session.index()));
    drivers.put_back(session, &outcome);
    match outcome {
        Ok(run) => Ok(Run { costs: Costs { helper, ..run.costs }, ..run }),
        Err(ref error) if *error == Error::Interrupted || own_error.as_ref() == Some(error) => outcome,
        Err(error) => {
            drivers.has_failed_to_help = true;
            Err(Error::Helper(error.into()))
        }
    }
}

impl<'a> Recruiter<'a> {
    fn is_worth_trying(&self) -> bool {
        let (spent, left) = (self.start.elapsed().as_secs_f64(), self.work.dispenser.share_left());
        let to_come = if spent < SECONDS_BEFORE_JUDGING { self.own.seconds } else { spent * left / (1.0 - left) };
        let may_help = !self.drivers.has_failed_to_help && !matches!(self.launch.get(), Some(None));
        may_help && left > 0.0 && self.help.seconds_before + spent + to_come > SECONDS_WORTH_HELP
    }

    /// Takes the next step towards a ready device, and never waits. Whatever goes wrong, the call goes on alone.
    fn recruit(&mut self) -> Option<(Session, Workload<'a>)> {
        let outcome = self.is_worth_trying().then(|| self.try_recruit())?;
        self.drivers.has_failed_to_help = outcome.is_err();
        outcome.ok()?
    }

    fn try_recruit(&mut self) -> Result<Option<(Session, Workload<'a>)>> {
        let Some(inventory) = self.drivers.inventory(None)? else { return Ok(None) };
        let device = inventory.choose(&self.help.choice)?;
        let agrees = |it: &Launch| it.roundings == self.own.roundings && check_launch(it, self.own).is_ok();
        let launch = self.launch.get_or_init(|| (self.help.launch_for)(&inventory.devices[device]).filter(agrees));
        let Some(launch) = launch else { return Ok(None) };
        let Some(mut session) = self.drivers.take_session(device, None)? else { return Ok(None) };
        let min_chunks = if launch.seconds * FAR_QUICKER < self.own.seconds { 2 } else { 2 * CHUNKS_PER_DEVICE };
        let work = Workload { recipe: Recipe::of(launch), min_chunks, ..self.work };
        let is_ready = session.prepare(work, None);
        if is_ready == Ok(true) {
            return Ok(Some((session, work)));
        }
        self.drivers.put_back(session, &is_ready);
        is_ready.map(|_| None)
    }
}
