//! Looks for the first item that fails, while a long launch goes on. R would start no item after that one, so those
//! must not hold up the call, even if they never end.
//!
//! Items that run side by side end together. So the scout takes them from the first on, fewer at a time where they
//! are slow, on an engine of its own.

use crate::buffers::Buffers;
use crate::host::RHost;
use crate::r::jump;
use compiler::launch::Launch;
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

/// What it shares with the launch.
pub struct Ground<'a, 'h> {
    pub host: &'a RefCell<&'h mut RHost>,
    pub built_in_launch: &'a dyn Fn() -> Option<Launch>,
    pub streams: Streams<'a>,
    pub voiding_sites: &'a [usize],
    pub error_sites: &'a [usize],
    pub settings: Settings,
}

pub struct Scout<'a, 'h> {
    ground: Ground<'a, 'h>,
    runtime: Runtime,
    patience: Duration,
    /// `None` once there is nothing more to learn.
    next_look: Option<Instant>,
    /// No item before these fails.
    ahead: Range<u64>,
    pub failure: Option<Stopped>,
}

impl<'a, 'h> Scout<'a, 'h> {
    pub fn new(ground: Ground<'a, 'h>) -> Self {
        let next_look = (!ground.error_sites.is_empty()).then(|| Instant::now() + FIRST_LOOK);
        Self { ground, runtime: Runtime::default(), patience: FIRST_PATIENCE, next_look, ahead: 0..1, failure: None }
    }

    /// Says whether the launch should stop.
    pub fn poll(&mut self) -> bool {
        let now = Instant::now();
        if self.next_look.is_some_and(|due| due <= now) {
            self.next_look = self.look().map(|()| now + now.elapsed() * SHARE);
        }
        self.failure.is_some() || jump::is_paused()
    }

    fn look(&mut self) -> Option<()> {
        let mut launch = (self.ground.built_in_launch)()?;
        let (first, stride) = (self.ahead.start, self.ahead.end - self.ahead.start);
        // Nothing comes after the last item, so it does not matter whether that fails.
        launch.items = Some(self.ahead.end.min(launch.items - 1)).filter(|&end| first < end)?;
        match self.run(&launch, first)? {
            Ok(run) if !run.voided => {
                self.failure = run.stopped.into_iter().find(|it| self.ground.error_sites.contains(&it.site));
                self.ahead = launch.items..launch.items + stride * LONGER;
            }
            Err(Error::Interrupted) if stride == 1 => self.patience *= 2,
            Err(Error::Interrupted) => self.ahead.end = first + stride.div_ceil(SHORTER),
            _ => return None,
        }
        self.failure.is_none().then_some(())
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
}
