//! What a launch leaves for R: the items' values, and which of them R must replay.

use crate::buffers::Buffers;
use crate::host::RHost;
use crate::package::Package;
use crate::r::{Object, Type};
use crate::values::Decoder;
use compiler::diagnostic::Location;
use compiler::launch::{Launch, Outcome};
use compiler::plan::{Event, Site};
use compiler::stages::Correction;
use runtime::{Found, Heap, Run, Stopped};
use serde::Serialize;

pub struct Results<'a> {
    /// R can change its variables in place. `R/run.R` lists them.
    pub environment: &'a Object,
    pub host: &'a RHost,
}

#[derive(Serialize)]
struct Regular {
    values: Object,
    width: u64,
    kinds: Option<Object>,
    attributes: Option<Object>,
}

#[derive(Serialize)]
struct Replay {
    /// Counted from 1.
    items: Option<Object>,
    sites: Vec<Stop>,
    environments: Vec<Object>,
}

/// A site, with the number of items that it stopped.
#[derive(Serialize)]
struct Stop {
    location: Option<Location>,
    reason: String,
    is_error: bool,
    items: u64,
}

/// A launch in which no assumption broke.
pub struct Finished {
    pub found: Found,
    pub launch: Launch,
    pub buffers: Buffers,
    pub run: Run,
}

impl Finished {
    /// In rising order.
    pub fn wanting_steps(&self) -> Vec<u64> {
        let plan = self.found.plan.borrow();
        self.run.stopped.iter().filter(|it| plan.sites[it.site].event == Event::WantsStep).map(|it| it.item).collect()
    }

    /// The first that says that no later one is wanted.
    pub fn last_item(&self) -> Option<u64> {
        let plan = self.found.plan.borrow();
        reached(&plan.sites, &self.run).filter(|(site, _)| site.event == Event::Last).map(|(_, item)| item).min()
    }

    fn has_stopped(&self, item: u64) -> bool {
        self.run.stopped.binary_search_by_key(&item, |stopped| stopped.item).is_ok()
    }

    fn warned(&self) -> Vec<u64> {
        let plan = self.found.plan.borrow();
        reached(&plan.sites, &self.run).filter(|(site, _)| site.event == Event::Warning).map(|(_, item)| item).collect()
    }
}

impl Results<'_> {
    /// `second` speaks for the items that were `wanting` a step, and `first` for the others.
    pub fn define(&self, first: &mut Finished, second: Option<Finished>, wanting: &[u64], package: &Package) {
        let (mut stepped, mut warned) = (Vec::new(), first.warned());
        if let Some(second) = &second {
            stepped.extend(wanting.iter().filter(|&&item| !second.has_stopped(item)));
            warned.extend(second.warned());
        }
        match second.filter(|_| !stepped.is_empty()) {
            // The attributes of values that no item has given need not fit them.
            None if first.run.stopped.len() as u64 == first.launch.items => {}
            None => self.define_values(first),
            Some(mut second) if stepped.len() as u64 == first.launch.items => self.define_values(&mut second),
            Some(mut second) => {
                self.define_values(first);
                let environment = &package.helper("new_results", &[&(first.launch.items as f64).into()]);
                Results { environment, host: self.host }.define_values(&mut second);
                package.helper("merge_stepped", &[self.environment, environment, &counted_from_one(&stepped)]);
            }
        }
        let stops = first.run.stopped.iter().filter(|it| stepped.binary_search(&it.item).is_err());
        self.define_stopped(&first.found, stops.copied().collect(), warned.into_iter());
    }

    fn define_values(&self, Finished { launch, buffers, run, .. }: &mut Finished) {
        let object = |handle| self.host.object(handle).clone();
        match &launch.outcome {
            Outcome::Regular { values, kinds, attributes, .. } => {
                let values = buffers.output(*values);
                let attributes: Vec<_> = attributes.iter().map(|(name, value)| (&**name, object(*value))).collect();
                self.environment.define_fields(&Regular {
                    width: values.len() as u64 / launch.items,
                    values,
                    kinds: kinds.map(|kinds| buffers.output(kinds)),
                    attributes: (!attributes.is_empty()).then(|| Object::record(&attributes)),
                });
            }
            Outcome::Encoded { starts, has_steps } => {
                self.environment.define("has_steps", &(*has_steps).into());
                let objects: Vec<_> = launch.objects.iter().copied().map(object).collect();
                self.environment
                    .define("has_pointers", &objects.iter().any(|it| it.type_of() == Type::EXTPTRSXP).into());
                let decoder = Decoder { strings: &buffers.strings, objects };
                let heaps = std::mem::take(&mut run.heaps);
                self.environment
                    .define("values", &decoder.items(heaps, &run.stopped, buffers.output(*starts).integers()));
            }
        }
    }

    /// `stops` are those of items that are still without a value, and `warned` are replayed for their warnings.
    fn define_stopped(&self, found: &Found, stops: Vec<Stopped>, warned: impl Iterator<Item = u64>) {
        let mut items: Vec<u64> = stops.iter().map(|it| it.item).chain(warned).collect();
        if items.is_empty() {
            return;
        }
        items.sort();
        items.dedup();
        let mut counts: Vec<(usize, u64)> = Vec::new();
        for Stopped { site, .. } in stops {
            match counts.iter_mut().find(|(known, _)| *known == site) {
                Some((_, count)) => *count += 1,
                None => counts.push((site, 1)),
            }
        }
        self.define_replays(found, Some(&items), &counts);
    }

    /// Without `items`, R must evaluate them all. `sites` has the number of items that each one stopped.
    pub fn define_replays(&self, found: &Found, items: Option<&[u64]>, sites: &[(usize, u64)]) {
        let all = found.plan.borrow().sites.clone();
        let sites = sites.iter().map(|&(site, items)| Stop {
            location: self.host.location_of(found, site),
            reason: all[site].reason.clone(),
            is_error: all[site].event == Event::Error,
            items,
        });
        let replay = Replay {
            items: items.map(counted_from_one),
            sites: sites.collect(),
            environments: self.host.environments(),
        };
        self.environment.define("replay", &Object::written(&replay));
    }
}

fn counted_from_one(items: &[u64]) -> Object {
    Object::from_doubles(items.iter().map(|&item| (item + 1) as f64))
}

/// Puts R's own numbers in the place of the device's.
pub fn correct(corrections: &[Correction], launch: &Launch, buffers: &Buffers, heaps: &mut [Heap]) {
    match launch.outcome {
        Outcome::Regular { values, .. } => {
            let mut values = buffers.output(values);
            let (width, values) = (values.len() / launch.items as usize, values.doubles_to_fill());
            corrections.iter().for_each(|it| _ = values[it.item * width + it.place].write(it.value));
        }
        Outcome::Encoded { .. } => {
            for it in corrections {
                let heap = heaps.partition_point(|heap| heap.first_item <= it.item as u64) - 1;
                heaps[heap].values[it.place] = it.value;
            }
        }
    }
}

/// The sites at which an item warned, drew or broke an assumption, with the first such item.
pub fn reached<'a>(sites: &'a [Site], run: &Run) -> impl Iterator<Item = (&'a Site, u64)> {
    sites.iter().zip(&run.first_items).filter_map(|(site, item)| Some((site, (*item)?)))
}
