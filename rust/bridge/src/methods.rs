//! Finds the S3 methods that R's own code would come to, and that are not its own. Every call asks, so what can be is
//! remembered.

use crate::r::Object;
use compiler::syntax::Name;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;

pub struct Methods {
    /// The tables of registered methods, and the workspace.
    places: Vec<Object>,
    homes: Vec<Object>,
    /// The names under which R's namespaces register a function that has another.
    aliases: FxHashSet<Name>,
    /// For each place.
    listings: RefCell<Vec<Listing>>,
    last_found: RefCell<FxHashMap<Vec<Name>, Vec<Name>>>,
}

struct Listing {
    names: Object,
    by_classes: FxHashMap<Vec<Name>, Vec<Candidate>>,
}

struct Candidate {
    name: Name,
    symbol: Object,
    /// Whether R has a method of this name.
    is_known: bool,
}

impl Methods {
    pub fn new(tables: &[Object], homes: &[Object], aliases: FxHashSet<Name>) -> Methods {
        let places = [tables, &[Object::workspace()]].concat();
        let listings = RefCell::new(places.iter().map(|place| Listing::of(place.bound_names())).collect());
        Methods { places, homes: homes.to_vec(), aliases, listings, last_found: RefCell::default() }
    }

    /// Among `names`.
    pub fn foreign(&self, names: &[Name]) -> Vec<Name> {
        let is_foreign = |name: &&Name| {
            Object::symbol(name).names_foreign_function(self.aliases.contains(*name), &self.places, &self.homes)
        };
        names.iter().filter(is_foreign).cloned().collect()
    }

    /// Takes note of what has been defined or removed.
    pub fn list_again(&self) {
        for (place, listing) in self.places.iter().zip(self.listings.borrow_mut().iter_mut()) {
            let names = place.bound_names();
            if !names.has_same_strings(&listing.names) {
                *listing = Listing::of(names);
            }
        }
    }

    /// Of any generic, among the names that were last listed.
    pub fn foreign_for(&self, classes: &[Name]) -> Vec<Name> {
        let mut found = Vec::new();
        for (place, Listing { names, by_classes }) in self.places.chunks(1).zip(self.listings.borrow_mut().iter_mut()) {
            let candidates = by_classes.entry(classes.to_vec()).or_insert_with(|| self.candidates(names, classes));
            let is_foreign = |it: &&Candidate| it.symbol.names_foreign_function(it.is_known, place, &self.homes);
            found.extend(candidates.iter().filter(is_foreign).map(|it| it.name.clone()));
        }
        found.sort_unstable();
        self.last_found.borrow_mut().insert(classes.to_vec(), found.clone());
        found
    }

    pub fn last_found_for(&self, classes: &[Name]) -> Option<Vec<Name>> {
        self.last_found.borrow().get(classes).cloned()
    }

    fn candidates(&self, names: &Object, classes: &[Name]) -> Vec<Candidate> {
        let endings: Vec<_> = classes.iter().map(|class| format!(".{class}")).collect();
        let candidate = |name: Name| {
            let symbol = Object::symbol(&name);
            let is_known = self.aliases.contains(&name) || self.homes.iter().any(|it| it.binding(&symbol).is_some());
            Candidate { name, symbol, is_known }
        };
        names.strings_ending_in(&endings).into_iter().map(candidate).collect()
    }
}

impl Listing {
    fn of(names: Object) -> Listing {
        Listing { names, by_classes: FxHashMap::default() }
    }
}
