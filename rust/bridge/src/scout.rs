//! Looks for an item that ends the call, while a long launch goes on. R would start no item after one that fails or
//! leaves its loop, so those must not hold up the call, even if they never end.
//!
//! Items that run side by side end together. So the scout takes them from the first on, fewer at a time where they
//! are slow, on an engine of its own. Only R can tell whether an item that it replays fails, so the launch stops for
//! that only when a later item takes far longer than all before it.

use crate::buffers::Buffers;
use crate::host::RHost;
use crate::r::jump;
use compiler::launch::Launch;
use compiler::plan::Event;
use runtime::{Assignment, DeviceId, Error, Job, Run, Runtime, Settings, Stopped, Streams};
use std::cell::RefCell;
use std::ops::Range;
use std::time::{Duration, Instant};

const FIRST_LOOK: Duration = Duration::from_secs(2);
/// It takes this part of a launch's time.
const SHARE: u32 = 32;
const FIRST_PATIENCE: Duration = Duration::from_millis(25);
/// How the number of items changes after a look that ends in time, and after one that does not.
const LONGER: u64 = 4;
const SHORTER: u64 = 16;
/// An item may be endless when it has had this many times the patience that served before. Each false alarm of a call
/// raises it by as much again, since the launch's work is lost.
const SUSPECT: u32 = 16;

/// What it shares with the launch.
pub struct Ground<'a, 'h> {
    pub host: &'a RefCell<&'h mut RHost>,
    pub built_in_launch: &'a dyn Fn() -> Option<Launch>,
    pub streams: Streams<'a>,
    pub voiding_sites: &'a [usize],
    /// By site.
    pub events: &'a [Event],
    pub settings: Settings,
    /// `None` where every item is wanted, whatever happens to the others.
    pub false_alarms: Option<u32>,
}

pub struct Scout<'a, 'h> {
    ground: Ground<'a, 'h>,
    runtime: Runtime,
    patience: Duration,
    /// The patience of the latest look that ended in time.
    enough: Duration,
    /// `None` once there is nothing more to learn.
    next_look: Option<Instant>,
    /// No item before these is known to end the call.
    ahead: Range<u64>,
    latest_replay: Option<Stopped>,
    /// A look in which an item broke an assumption. The launch is then in vain.
    voided: Option<Run>,
    /// The item after which the launch is to stop.
    pub ending: Option<Stopped>,
}

impl<'a, 'h> Scout<'a, 'h> {
    pub fn new(ground: Ground<'a, 'h>) -> Self {
        let may_end = ground.events.iter().any(|&event| event.replays() || event == Event::Last);
        Self {
            next_look: (may_end && ground.false_alarms.is_some()).then(|| Instant::now() + FIRST_LOOK),
            ground,
            runtime: Runtime::default(),
            patience: FIRST_PATIENCE,
            enough: FIRST_PATIENCE,
            ahead: 0..1,
            latest_replay: None,
            voided: None,
            ending: None,
        }
    }

    /// Says whether the launch should stop.
    pub fn poll(&mut self) -> bool {
        let now = Instant::now();
        if self.next_look.is_some_and(|due| due <= now) {
            self.next_look = self.look().map(|()| now + now.elapsed() * SHARE);
        }
        self.ending.is_some() || self.voided.is_some() || jump::is_paused()
    }

    fn look(&mut self) -> Option<()> {
        let mut launch = (self.ground.built_in_launch)()?;
        let (first, stride) = (self.ahead.start, self.ahead.end - self.ahead.start);
        // The last item holds up no other, so it matters only if it may hold up a replay.
        let wanted = launch.items - u64::from(self.latest_replay.is_none());
        launch.items = Some(self.ahead.end.min(wanted)).filter(|&end| first < end)?;
        match self.run(&launch, first)? {
            Ok(run) if run.voided => self.voided = Some(run),
            Ok(run) => {
                self.ending = self.sure_ending(&run);
                self.latest_replay = run.stopped.last().copied().or(self.latest_replay);
                (self.ahead, self.enough) = (launch.items..launch.items + stride * LONGER, self.patience);
            }
            Err(Error::Interrupted) if stride == 1 => {
                self.ending = self.latest_replay.filter(|_| self.may_be_endless());
                self.patience *= 2;
            }
            Err(Error::Interrupted) => self.ahead.end = first + stride.div_ceil(SHORTER),
            Err(_) => return None,
        }
        (self.ending.is_none() && self.voided.is_none()).then_some(())
    }

    fn sure_ending(&self, run: &Run) -> Option<Stopped> {
        let events = self.ground.events;
        let failures = run.stopped.iter().copied().filter(|it| events[it.site] == Event::Error);
        let marks = (0..).zip(&run.first_items).filter_map(|(site, &item)| Some(Stopped { item: item?, site }));
        failures.chain(marks.filter(|it| events[it.site] == Event::Last)).min_by_key(|it| it.item)
    }

    fn may_be_endless(&self) -> bool {
        let alarms = self.ground.false_alarms.unwrap_or(0);
        self.patience >= self.enough.saturating_mul(SUSPECT.saturating_pow(alarms + 1))
    }

    fn run(&mut self, launch: &Launch, first: u64) -> Option<runtime::Result<Run>> {
        let Ground { host, streams, voiding_sites, ref settings, .. } = self.ground;
        let mut buffers = Buffers::new(&host.borrow(), launch, DeviceId::BuiltIn, settings, false).ok()?;
        let job =
            Job { data: buffers.data(), streams, voiding_sites, part: Some(first..launch.items), ..Job::default() };
        let deadline = Instant::now() + self.patience;
        let is_over = &mut || Instant::now() > deadline || jump::interrupted();
        let outcome = self.runtime.run(&[Assignment { device: DeviceId::BuiltIn, launch }], job, settings, is_over);
        (!jump::is_paused()).then_some(outcome)
    }

    /// Has `run_part` do the launch, or else its items up to the `ending`. The others then count as stopped there.
    pub fn watch<E>(
        &mut self,
        items: u64,
        interrupted: &dyn Fn() -> bool,
        mut run_part: impl FnMut(Option<Range<u64>>, &mut dyn FnMut() -> bool) -> Result<runtime::Result<Run>, E>,
    ) -> Result<runtime::Result<Run>, E> {
        let whole = run_part(None, &mut || interrupted() || self.poll())?;
        if let (Err(Error::Interrupted), Some(voided)) = (&whole, self.voided.take()) {
            return Ok(Ok(voided));
        }
        let (Err(Error::Interrupted), Some(Stopped { item, site })) = (&whole, self.ending) else { return Ok(whole) };
        Ok(run_part(Some(0..item + 1), &mut || interrupted())?.map(|mut run| {
            run.stopped.extend((item + 1..items).map(|item| Stopped { item, site }));
            run
        }))
    }
}
