//! The plans of recent functions, in memory and on disk. Nothing here touches OpenCL.

use crate::recent::Recent;
use crate::tuning::{
    FUNCTIONS_KEPT, LARGE_CALL_ITEMS, PLANS_PER_FUNCTION, ROUNDS_BEFORE_DOUBTING_ALL, SIZE_MISSES_BEFORE_GENERALISING,
};
use crate::{DiskCache, EntryKind, Origin};
use compiler::diagnostic::Failure;
use compiler::host::Host;
use compiler::plan::{Assumption, Binding, Mismatch, Options, Plan};
use std::cell::{RefCell, RefMut};
use std::rc::Rc;

/// The list is not borrowed while the host runs, so set-up may use the cache too.
pub struct PlanCache {
    functions: RefCell<Recent<Function>>,
}

/// A plan that serves this call.
pub struct Found {
    pub plan: Rc<RefCell<Plan>>,
    pub binding: Binding,
    pub origin: Origin,
    key: u128,
    /// How often this call has replaced its plan.
    round: u32,
}

struct Function {
    key: u128,
    plans: Recent<Entry>,
    size_misses: u32,
    has_had_large_call: bool,
}

#[derive(Clone)]
struct Entry {
    plan: Rc<RefCell<Plan>>,
    /// `Disk` until the plan first serves a call.
    origin: Origin,
}

impl Default for PlanCache {
    fn default() -> Self {
        Self { functions: RefCell::new(Recent::new(FUNCTIONS_KEPT)) }
    }
}

impl PlanCache {
    /// The most recent plan under `key` that binds, or else a new one with the options `fresh`. Match rules decide,
    /// so `key` only narrows the search; it must be the same in every process for the disk to be of use.
    pub fn find(
        &self,
        key: u128,
        fresh: Options,
        host: &mut dyn Host,
        disk: Option<&DiskCache>,
    ) -> Result<Found, Failure> {
        // Trials on other sizes must not leave the real job with a plan for any size, which is slower.
        let wants_own_sizes = host.items() >= LARGE_CALL_ITEMS
            && !std::mem::replace(&mut self.function(key, disk).has_had_large_call, true);
        let suits = |plan: &Plan| match plan.rounds_by_schedule() {
            true => plan.options == fresh,
            false => (plan.options.precision, plan.options.takes_steps) == (fresh.precision, fresh.takes_steps),
        };
        let mut nearest = match self.look_up(key, &suits, wants_own_sizes, host, disk) {
            Ok(found) => return Ok(found),
            Err(nearest) => nearest,
        };
        if let Some(options) = &mut nearest {
            let mut function = self.function(key, disk);
            function.size_misses += 1;
            options.any_sizes = !wants_own_sizes && function.size_misses >= SIZE_MISSES_BEFORE_GENERALISING;
        }
        match self.compile(key, host, nearest.clone().unwrap_or(fresh.clone()), disk) {
            // Some code compiles only when its sizes are known.
            Err(Failure::Refused(_)) if nearest.is_some() => self.compile(key, host, fresh, disk),
            Ok(found) if !suits(&found.plan.borrow()) => self.compile(key, host, fresh, disk),
            outcome => outcome,
        }
    }

    /// Without a plan that binds, it gives the options of one that would but for the sizes, and may be made more general.
    fn look_up(
        &self,
        key: u128,
        suits: &dyn Fn(&Plan) -> bool,
        wants_own_sizes: bool,
        host: &mut dyn Host,
        disk: Option<&DiskCache>,
    ) -> Result<Found, Option<Options>> {
        let (candidates, mut nearest): (Vec<Entry>, _) =
            (self.function(key, disk).plans.iter().cloned().collect(), None);
        for Entry { plan, origin } in candidates {
            let Some(candidate) = plan.try_borrow().ok().filter(|it| suits(it)) else { continue };
            match candidate.bind(host) {
                Ok(binding) if !wants_own_sizes || !candidate.could_specialise(host, &binding) => {
                    self.function(key, disk).promote(&plan);
                    return Ok(Found { plan: plan.clone(), binding, origin, key, round: 0 });
                }
                Ok(_) | Err(Mismatch::Size) if !candidate.rounds_by_schedule() => {
                    nearest = nearest.or_else(|| Some(candidate.options.clone()));
                }
                _ => {}
            }
        }
        Err(nearest)
    }

    /// The plan for after items broke assumptions. The one that made them is forgotten, unless calls must begin with it.
    pub fn replace(
        &self,
        old: &Found,
        broken: impl IntoIterator<Item = Assumption>,
        host: &mut dyn Host,
        disk: Option<&DiskCache>,
    ) -> Result<Found, Failure> {
        let mut options = old.plan.borrow().options.clone();
        if options.doubt_all {
            return Err(Failure::Bug("an item broke an assumption of a plan that makes none".into()));
        }
        let round = old.round + 1;
        options.doubted.extend(broken);
        options.doubt_all = round >= ROUNDS_BEFORE_DOUBTING_ALL;
        let mut plan_with = |options: Options| {
            let known = self.look_up(old.key, &|plan| plan.options == options, false, host, disk);
            known.or_else(|_| self.compile(old.key, host, options, disk))
        };
        let found = match plan_with(options.clone()) {
            // Some code compiles only under assumptions that no item has broken.
            Err(Failure::Refused(_)) if options.doubt_all => plan_with(Options { doubt_all: false, ..options }),
            outcome => outcome,
        }?;
        if !old.plan.borrow().rounds_by_schedule() {
            let mut function = self.function(old.key, disk);
            function.plans.take(|entry| Rc::ptr_eq(&entry.plan, &old.plan));
            function.store(disk);
        }
        Ok(Found { round, ..found })
    }

    /// Forgets the plans in memory.
    pub fn clear(&self) {
        self.functions.replace(Recent::new(FUNCTIONS_KEPT));
    }

    fn compile(
        &self,
        key: u128,
        host: &mut dyn Host,
        options: Options,
        disk: Option<&DiskCache>,
    ) -> Result<Found, Failure> {
        let plan = Plan::compile(host, options)?;
        let binding = plan.bind(host).map_err(|_| Failure::Bug("a plan does not serve its own call".into()))?;
        let plan = Rc::new(RefCell::new(plan));
        let mut function = self.function(key, disk);
        function.promote(&plan);
        function.store(disk);
        Ok(Found { plan, binding, origin: Origin::Source, key, round: 0 })
    }

    fn function(&self, key: u128, disk: Option<&DiskCache>) -> RefMut<'_, Function> {
        RefMut::map(self.functions.borrow_mut(), |functions| {
            let function = functions.take(|function| function.key == key);
            functions.put(function.unwrap_or_else(|| Function::load(key, disk)))
        })
    }
}

impl Function {
    fn promote(&mut self, plan: &Rc<RefCell<Plan>>) {
        self.plans.take(|entry| Rc::ptr_eq(&entry.plan, plan));
        self.plans.put(Entry { plan: plan.clone(), origin: Origin::Memory });
    }

    fn load(key: u128, disk: Option<&DiskCache>) -> Self {
        let bytes = disk.and_then(|disk| disk.get(EntryKind::Plan, key));
        let stored: Vec<Plan> = bytes.and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default();
        let mut plans = Recent::new(PLANS_PER_FUNCTION);
        for plan in stored {
            plans.put(Entry { plan: Rc::new(RefCell::new(plan)), origin: Origin::Disk });
        }
        Self { key, plans, size_misses: 0, has_had_large_call: false }
    }

    fn store(&self, disk: Option<&DiskCache>) {
        let Some(disk) = disk else { return };
        let oldest_first: Vec<&RefCell<Plan>> = self.plans.iter().rev().map(|entry| &*entry.plan).collect();
        if let Ok(bytes) = postcard::to_stdvec(&oldest_first) {
            disk.put(EntryKind::Plan, self.key, &bytes);
        }
    }
}
