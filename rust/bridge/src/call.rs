//! One call, from its closure to its results: find a plan, launch it, and compile again if an item broke an assumption.
//! Where many items stop for want of a step in R, a second plan that takes steps runs for those.

use crate::buffers::Buffers;
use crate::devices;
use crate::explanation::Explained;
use crate::fault::Fault;
use crate::host::RHost;
use crate::launching::Launcher;
use crate::memory::{collect_garbage, resident_bytes};
use crate::progress::Progress;
use crate::r::{Object, Type};
use crate::report::Report;
use crate::results::{Finished, Results, correct, reached};
use crate::session::Session;
use crate::steps;
use compiler::host::Host;
use compiler::launch::Launch;
use compiler::plan::{Assumption, Event, Explanation, Options, Site};
use runtime::{Error, Found, Origin, Run};
use std::hash::Hash;
use std::ops::{Deref, DerefMut};
use std::time::Instant;
use xxhash_rust::xxh3::Xxh3;

pub struct Call {
    launcher: Launcher,
    has_drawn: bool,
}

impl Deref for Call {
    type Target = Launcher;

    fn deref(&self) -> &Launcher {
        &self.launcher
    }
}

impl DerefMut for Call {
    fn deref_mut(&mut self) -> &mut Launcher {
        &mut self.launcher
    }
}

enum Ending {
    /// Going by sizes alone, every item fails here.
    Failed(Found, usize),
    Ran(Box<Finished>),
}

impl Call {
    pub fn new(job: Object, function: &Object, items: u64, given: Object) -> Result<Self, Fault> {
        let (session, settings) = (Session::current(), given.read());
        let devices = devices::chosen(session, &settings)?;
        let key = cache_key(session, [&job, function])?;
        let mut host = RHost::new(session, job, items);
        host.settings = Some(given);
        let launcher =
            Launcher { session, host, settings, devices, key, states: None, cut: None, report: Report::default() };
        Ok(Self { launcher, has_drawn: false })
    }

    /// Defines the results in the environment `results`.
    pub fn run(mut self, results: &Object) -> Result<(), Fault> {
        match self.first_ending(results)? {
            Ending::Failed(found, site) => {
                self.results(results).define_replays(&found, None, &[(site, self.host.items())])
            }
            Ending::Ran(mut first) => {
                let wanting = first.wanting_steps();
                let second = self.run_with_steps(&first, &wanting, results)?;
                if let Some(cut) = first.last_item().map(|last| last + 1).into_iter().chain(self.cut).min() {
                    results.define("cut", &(cut as f64).into());
                }
                self.results(results).define(&mut first, second, &wanting, &self.session.package);
            }
        }
        if self.settings.keep {
            results.define("device", &devices::number(self.session, self.devices[0].id).into());
        }
        results.define("report", &Object::written(&self.final_report()));
        Ok(())
    }

    /// It starts again if the methods in force are not those that the host presumed.
    fn first_ending(&mut self, results: &Object) -> Result<Ending, Fault> {
        self.host.may_presume = self.session.last_key.replace(Some(self.key)) == Some(self.key);
        let ending = self.ending(results);
        let has_presumed_rightly = self.host.has_presumed_rightly();
        self.host.may_presume = false;
        if has_presumed_rightly {
            return ending;
        }
        self.devices = devices::chosen(self.session, &self.settings)?;
        (self.host, self.report, self.has_drawn) = (self.host.afresh(), Report::default(), false);
        results.define("has_drawn", &Object::null());
        self.ending(results)
    }

    fn ending(&mut self, results: &Object) -> Result<Ending, Fault> {
        let found = self.find_plan(self.first_options())?;
        self.finish(found, &[], results)
    }

    /// A second run, in which R takes steps for the items that are `wanting` them. Without one, R replays those.
    fn run_with_steps(
        &mut self,
        first: &Finished,
        wanting: &[u64],
        results: &Object,
    ) -> Result<Option<Finished>, Fault> {
        if !steps::are_worth_a_plan(wanting.len() as u64, self.host.items()) {
            return Ok(None);
        }
        let Some(found) = self.plan_with_steps(&first.found)? else { return Ok(None) };
        match self.finish(found, wanting, results) {
            Ok(Ending::Ran(second)) => Ok(Some(*second)),
            Ok(Ending::Failed(..)) | Err(Fault::Refused(_)) => Ok(None),
            Err(fault) if fault.is_lack_of_device_memory() => Ok(None),
            Err(fault) => Err(fault),
        }
    }

    fn plan_with_steps(&mut self, first: &Found) -> Result<Option<Found>, Fault> {
        let options = Options { takes_steps: true, any_sizes: false, ..first.plan.borrow().options.clone() };
        match self.find_plan(options) {
            Ok(found) => Ok(Some(found).filter(|found| found.plan.borrow().has_steps())),
            Err(Fault::Refused(_)) => Ok(None),
            Err(fault) => Err(fault),
        }
    }

    /// Launches plans until no item breaks an assumption. R takes steps only for the items that are `wanting` them.
    fn finish(&mut self, mut found: Found, wanting: &[u64], results: &Object) -> Result<Ending, Fault> {
        let mut has_collected = false;
        loop {
            self.place()?;
            if self.states.is_none() && found.plan.borrow().draws {
                self.states = Some(self.draw_states(results)?);
            }
            if let Some(site) = self.compiling(|host| Ok(found.plan.borrow().check_sizes(host, &found.binding)))? {
                return Ok(Ending::Failed(found, site));
            }
            let mut launches = self.launches(&found)?;
            let mut buffers = self.buffers(&launches[0])?;
            let mut run = match self.launch(&found, &launches, &mut buffers, wanting, &Progress::of(results)) {
                // Resident values that are garbage may be in the way.
                Err(fault) if fault.is_lack_of_device_memory() && !has_collected && resident_bytes() > 0 => {
                    has_collected = true;
                    collect_garbage();
                    continue;
                }
                // The GPU that came to help is not asked again.
                Err(Fault::Runtime(Error::Helper(_))) => continue,
                outcome => outcome?,
            };
            let doubted = self.doubted(&found.plan.borrow().sites, &run, results);
            if !run.voided && doubted.is_empty() {
                self.correct_endings(&found, &launches[0], &buffers, &mut run);
                return Ok(Ending::Ran(Box::new(Finished { found, launch: launches.swap_remove(0), buffers, run })));
            }
            let (plans, disk) = (&self.session.plans, self.settings.disk());
            found = self.compiling(|host| plans.replace(&found, doubted, host, disk.as_ref()))?;
            self.report.cache = self.report.cache.max(found.origin);
        }
    }

    /// The assumptions that a run broke, or left open. It also notes whether an item drew.
    fn doubted(&mut self, sites: &[Site], run: &Run, results: &Object) -> Vec<Assumption> {
        if !run.voided && reached(sites, run).any(|(site, _)| matches!(site.event, Event::Draw(_))) {
            self.has_drawn = true;
            results.define("has_drawn", &true.into());
        }
        let items = self.host.items();
        let has_unwatched = items > Event::WATCHED_FOR_DRAWS as u64 && (run.stopped.len() as u64) < items;
        let unproven = sites.iter().find_map(|site| match site.event {
            Event::Draw(first_items_draw) if !self.has_drawn && !run.voided && has_unwatched => first_items_draw,
            _ => None,
        });
        broken(sites, run).chain(unproven).collect()
    }

    pub fn explain(mut self) -> Result<Object, Fault> {
        let found = self.find_plan(self.first_options())?;
        let plan = self.explanation(&found)?;
        let may_want_steps = found.plan.borrow().sites.iter().any(|site| site.event == Event::WantsStep);
        let steps = match may_want_steps.then(|| self.plan_with_steps(&found)).transpose()?.flatten() {
            Some(second) => self.explanation(&second)?.schedule,
            None => Vec::new(),
        };
        let (device, items) = (self.devices.swap_remove(0).name, self.host.items());
        Ok(Object::written(&Explained { device, why: self.report.why, items, plan, steps }))
    }

    fn explanation(&mut self, found: &Found) -> Result<Explanation, Fault> {
        self.place()?;
        self.launches(found)?;
        let target = self.devices[0].target.clone();
        self.compiling(|host| found.plan.borrow_mut().explain(host, &found.binding, &target))
    }

    fn first_options(&self) -> Options {
        Options { precision: self.settings.precision, ..Options::default() }
    }

    fn find_plan(&mut self, fresh: Options) -> Result<Found, Fault> {
        // Plans with steps have a key of their own, so that neither kind crowds out the other.
        let (plans, key, disk) = (&self.session.plans, self.key ^ u128::from(fresh.takes_steps), self.settings.disk());
        let found = self.compiling(|host| plans.find(key, fresh, host, disk.as_ref()))?;
        self.report.cache = self.report.cache.max(found.origin);
        Ok(found)
    }

    fn draw_states(&self, results: &Object) -> Result<Object, Fault> {
        let states = self.session.package.helper("device_states", &[results]);
        if states.type_of() == Type::INTSXP { Ok(states) } else { Err(Fault::FromR(states)) }
    }

    /// Puts R's own p-values in the place of the device's. A result that is kept on its device stays as it is.
    fn correct_endings(&mut self, found: &Found, launch: &Launch, buffers: &Buffers, run: &mut Run) {
        let Some(slots) = launch.endings.filter(|_| !self.settings.keep).map(|it| buffers.output(it)) else { return };
        let start = Instant::now();
        let stopped: Vec<_> = run.stopped.iter().map(|stopped| stopped.item).collect();
        let corrections =
            found.plan.borrow().endings.corrections(&mut self.host, &found.binding, slots.doubles(), &stopped);
        correct(&corrections, launch, buffers, &mut run.heaps);
        self.report.step_seconds += start.elapsed().as_secs_f64();
    }

    fn results<'a>(&'a self, environment: &'a Object) -> Results<'a> {
        Results { environment, host: &self.host }
    }

    fn final_report(self) -> Report {
        let Launcher { host, devices, mut report, .. } = self.launcher;
        host.set_up_reports.take().iter().for_each(|set_up| report.add_set_up(set_up));
        let compile_seconds = if report.cache == Origin::Memory { 0.0 } else { report.compile_seconds };
        Report {
            device: devices.into_iter().map(|device| device.name).chain(report.device).collect(),
            compile_seconds,
            ..report
        }
    }
}

/// The same in every process. Match rules decide between its plans, but take set-up on constants never to change.
fn cache_key(session: &Session, functions: [&Object; 2]) -> Result<u128, Fault> {
    let mut hasher = Xxh3::new();
    session.package.helper("conventions", &[]).strings().for_each(|it| it.hash(&mut hasher));
    for function in functions {
        if function.type_of() == Type::CLOSXP {
            let code = session
                .functions
                .code(&session.package, function)
                .map_err(|excess| Fault::Refused(vec![excess.into()]))?;
            code.fingerprint.hash(&mut hasher);
        } else {
            session.author(function, None).hash(&mut hasher);
        }
    }
    Ok(hasher.digest128())
}

fn broken(sites: &[Site], run: &Run) -> impl Iterator<Item = Assumption> {
    reached(sites, run).filter_map(|(site, _)| match site.event {
        Event::Broken(assumption) => Some(assumption),
        _ => None,
    })
}
