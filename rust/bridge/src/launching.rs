//! One plan's run for a call: its devices, its launches, its buffers, and the job that the runtime gets.

use crate::buffers::Buffers;
use crate::devices::{self, Device};
use crate::fault::Fault;
use crate::host::RHost;
use crate::interpreter;
use crate::placement::place;
use crate::progress::Progress;
use crate::r::Object;
use crate::report::Report;
use crate::scout::{Ground, Scout};
use crate::session::Session;
use crate::settings::{Settings, Wanted};
use crate::soonest::{Contest, Why};
use crate::stack::with_deep_stack;
use crate::steps::Steps;
use compiler::diagnostic::Failure;
use compiler::host::Host;
use compiler::launch::{Buffer, Launch, Target};
use compiler::plan::Event;
use compiler::streams;
use runtime::{Allocation, Assignment, DeviceId, Error, Found, Help, Job, Origin, Run, Streams};
use std::cell::RefCell;
use std::time::Instant;

pub struct Launcher {
    pub session: &'static Session,
    pub host: RHost,
    pub settings: Settings,
    pub devices: Vec<Device>,
    /// That of the function's plans.
    pub key: u128,
    /// Six words for the first item, or for each one, once a plan may draw.
    pub states: Option<Object>,
    /// The number of items after which a launch was cut short, as they may end the call.
    pub cut: Option<u64>,
    /// Summed over every launch.
    pub report: Report,
}

impl Launcher {
    pub fn compiling<T>(&mut self, work: impl FnOnce(&mut dyn Host) -> Result<T, Failure>) -> Result<T, Fault> {
        let start = Instant::now();
        let outcome = with_deep_stack(&mut self.host, work);
        self.report.compile_seconds += start.elapsed().as_secs_f64();
        match self.host.excess.take() {
            Some(diagnostic) => Err(Fault::Refused(vec![diagnostic])),
            None => Ok(outcome?),
        }
    }

    pub fn place(&mut self) -> Result<(), Fault> {
        if self.report.why == Why::GpuIsQuicker {
            self.devices = devices::chosen(self.session, &self.settings)?;
        }
        let has_residents = place(self.session, &self.host, &self.settings, &mut self.devices)?;
        self.report.why = match self.settings.choice {
            Wanted::Best if has_residents || self.settings.keep => Why::Resident,
            Wanted::Best => Why::Short,
            _ => Why::Named,
        };
        Ok(())
    }

    fn is_free_to_choose(&self) -> bool {
        !matches!(self.report.why, Why::Named | Why::Resident | Why::GpuIsQuicker)
    }

    /// One for each device. This is where a GPU may take the built-in engine's place.
    pub fn launches(&mut self, found: &Found) -> Result<Vec<Launch>, Fault> {
        let targets: Vec<_> =
            self.devices.iter().map(|it| Target { has_company: self.devices.len() > 1, ..it.target.clone() }).collect();
        let launches: Vec<_> = self.compiling(|host| {
            let mut plan = found.plan.borrow_mut();
            targets.iter().map(|target| plan.launch(host, &found.binding, target)).collect()
        })?;
        if !self.is_free_to_choose() {
            return Ok(launches);
        }
        let (start, input_bytes, host) =
            (Instant::now(), input_bytes(&self.host, &launches[0]), RefCell::new(&mut self.host));
        let launch_for = &|target: &Target| launch_for(&host, found, target);
        let (why, gpu) =
            Contest { settings: &self.settings, own: &launches[0], input_bytes, launch_for }.decide(self.session)?;
        self.report.why = why;
        self.report.compile_seconds += start.elapsed().as_secs_f64();
        let Some((device, launch)) = gpu else { return Ok(launches) };
        self.devices = vec![device];
        Ok(vec![launch])
    }

    /// Several devices bring their results to the host, whatever is asked.
    pub fn buffers(&mut self, launch: &Launch) -> Result<Buffers, Fault> {
        let keeps = self.settings.keep && self.devices.len() == 1;
        let buffers = Buffers::new(&self.host, launch, self.devices[0].id, &self.settings.for_runtime(), keeps)?;
        self.report.bytes_sent += buffers.bytes_sent;
        Ok(buffers)
    }

    /// R takes steps only for the items that are `wanting` them.
    pub fn launch(
        &mut self,
        found: &Found,
        launches: &[Launch],
        buffers: &mut Buffers,
        wanting: &[u64],
        progress: &Progress,
    ) -> Result<Run, Fault> {
        let (run, stepped) = match self.settings.choice {
            Wanted::Interpreter => {
                let (plan, states) = (found.plan.borrow(), self.states.as_ref());
                let (run, stepped) =
                    interpreter::run(&mut self.host, &plan, &found.binding, &launches[0], buffers, states)?;
                (run, Vec::from_iter(stepped))
            }
            _ => self.run_job(found, launches, buffers, wanting, progress)?,
        };
        self.report.add_steps(stepped.into_iter().map(|site| self.host.location_of(found, site)));
        if let Some(helper) = run.costs.helper {
            (self.report.why, self.report.device) =
                (Why::Joined, vec![Device::of(self.session, &self.settings, helper)?.name]);
        }
        Ok(run)
    }

    /// With the sites of the steps that R took.
    fn run_job(
        &mut self,
        found: &Found,
        launches: &[Launch],
        buffers: &mut Buffers,
        wanting: &[u64],
        progress: &Progress,
    ) -> Result<(Run, Vec<usize>), Fault> {
        let table = StreamTable::of(self.states.as_ref());
        let streams = table.streams();
        let events = &Vec::from_iter(found.plan.borrow().sites.iter().map(|site| site.event));
        let voiding_sites = &Vec::from_iter((0..events.len()).filter(|&at| matches!(events[at], Event::Broken(_))));
        let (may_get_help, input_bytes) = (self.is_free_to_choose(), input_bytes(&self.host, &launches[0]));
        let (session, settings, host) = (self.session, &self.settings, RefCell::new(&mut self.host));
        let steps = Steps::new(&session.package, &host, wanting);
        let contest =
            Contest { settings, own: &launches[0], input_bytes, launch_for: &|it| launch_for(&host, found, it) };
        let seconds_before = session.spent.borrow().get(&self.key).copied().unwrap_or(0.0);
        let seconds_before = if settings.helper.is_some() { f64::INFINITY } else { seconds_before };
        let help = Help { choice: settings.helper(), seconds_before, launch_for: &|info| contest.helping_launch(info) };
        let assignments: Vec<_> =
            self.devices.iter().zip(launches).map(|(it, launch)| Assignment { device: it.id, launch }).collect();
        let is_mistaken = || !host.borrow().has_presumed_rightly();
        let run_part = |part, interrupted: &mut dyn FnMut() -> bool| -> Result<_, Fault> {
            let job = Job {
                data: buffers.data(),
                streams,
                part,
                voiding_sites,
                shares: settings.shares.as_deref().filter(|shares| shares.len() == assignments.len()),
                finished: progress.counter(),
                take_step: Some(&|request| steps.take(request)),
                help: may_get_help.then_some(&help),
                meanwhile: Some(&|| _ = is_mistaken()),
            };
            Ok(session.runtime()?.run(&assignments, job, &settings.for_runtime(), interrupted))
        };
        let built_in_launch = &|| launch_for(&host, found, &devices::built_in(settings).target);
        let mut scout = Scout::new(Ground {
            host: &host,
            built_in_launch,
            streams,
            voiding_sites,
            events,
            settings: settings.for_runtime(),
            false_alarms: settings.ends_at_error.then_some(settings.false_alarms.unwrap_or(0.0) as u32),
        });
        let start = Instant::now();
        let run = scout.watch(launches[0].items, &|| progress.poll() || is_mistaken(), run_part)?;
        self.cut = scout.ending.map(|ending| ending.item + 1).or(self.cut);
        let (seconds, step_seconds, stepped) = (start.elapsed().as_secs_f64(), steps.seconds.get(), steps.sites.take());
        let mut run = run.map_err(|error| self.name_culprit(error, &launches[0]))?;
        self.note_times(&mut run, seconds - step_seconds);
        self.report.step_seconds += step_seconds;
        Ok((run, Vec::from_iter(stepped)))
    }

    /// What overlaps counts once: first as a kernel's time, then as a build's. The rest of a driver's run is transfers.
    fn note_times(&mut self, Run { costs, .. }: &mut Run, seconds: f64) {
        costs.kernel_seconds = costs.kernel_seconds.min(seconds);
        costs.build_seconds = costs.build_seconds.min(seconds - costs.kernel_seconds);
        if self.devices.iter().any(|device| device.id != DeviceId::BuiltIn) {
            self.report.transfer_seconds += seconds - costs.kernel_seconds - costs.build_seconds;
        } else {
            *self.session.spent.borrow_mut().entry(self.key).or_default() += costs.kernel_seconds;
            // Machine code is made too quickly to be worth a file, so its plan is all that the disk can have.
            if self.report.cache == Origin::Disk {
                costs.build = Origin::Disk;
            }
        }
        self.report.add_run(costs);
    }

    fn name_culprit(&self, error: Error, launch: &Launch) -> Fault {
        let Error::OutOfMemory { what: Allocation::Buffer(id), needed, available } = error else { return error.into() };
        let name = match launch.buffers[id.0 as usize] {
            Buffer::Shared { object, .. } | Buffer::Sliced { object, .. } => self.host.name_of(object),
            Buffer::Temporary { .. } | Buffer::Output { .. } => None,
        };
        Fault::TooLarge { name: name.as_deref().map(String::from), needed, available }
    }
}

/// What the runtime reads the items' streams from.
struct StreamTable {
    words: Vec<u32>,
    states: usize,
}

impl StreamTable {
    fn of(states: Option<&Object>) -> Self {
        let words: Vec<u32> = states.iter().flat_map(|states| states.integers()).map(|&word| word as u32).collect();
        Self { states: words.len() / 6, words: if words.is_empty() { words } else { streams::table(&words) } }
    }

    fn streams(&self) -> Streams<'_> {
        match self.states {
            0 => Streams::None,
            1 => Streams::Table(&self.words),
            _ => Streams::PerItem(&self.words),
        }
    }
}

/// `None` where the device cannot run the plan.
fn launch_for(host: &RefCell<&mut RHost>, found: &Found, target: &Target) -> Option<Launch> {
    with_deep_stack(*host.borrow_mut(), |host| found.plan.borrow_mut().launch(host, &found.binding, target)).ok()
}

fn input_bytes(host: &RHost, launch: &Launch) -> f64 {
    let elements = launch.buffers.iter().map(|buffer| match *buffer {
        Buffer::Shared { object, .. } => host.length(object),
        Buffer::Sliced { width, .. } | Buffer::Output { width, .. } => width.saturating_mul(launch.items),
        Buffer::Temporary { .. } => 0,
    });
    elements.map(|count| 8.0 * count as f64).sum()
}
