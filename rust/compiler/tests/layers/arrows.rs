//! Follows each path through re-exports and globs to the file that defines it.
//!
//! A method has no path, so calling one makes no arrow: the files of one type's `impl` blocks may call one another.

use crate::modules::{Binding, Module, Path};
use std::collections::{BTreeMap, BTreeSet};

pub struct Crates(pub BTreeMap<Path, Module>);

/// What a path names: a module, or an item in one.
pub struct Place {
    pub module: Path,
    pub item: Option<String>,
}

/// The names being looked up, since globs may lead back to where they began.
type Pending = Vec<(Path, String)>;

/// For each file, the files that it uses, and the items that it uses of each.
pub type Arrows<'a> = BTreeMap<&'a str, BTreeMap<&'a str, BTreeSet<String>>>;

impl Crates {
    /// `None` for a path into another crate, and for a name that is local to a function.
    pub fn resolve(&self, from: &Path, path: &[String]) -> Option<Place> {
        self.follow(from, path, &mut Pending::new())
    }

    fn follow(&self, from: &Path, path: &[String], pending: &mut Pending) -> Option<Place> {
        let mut place = Place { module: from.clone(), item: None };
        for (at, name) in path.iter().enumerate() {
            match name.as_str() {
                _ if place.item.is_some() => break,
                "crate" => place.module.truncate(1),
                "super" => drop(place.module.pop()),
                "self" => {}
                _ => {
                    let goes_on = at + 1 < path.len();
                    let a_crate = Some(vec![name.clone()]).filter(|it| at == 0 && goes_on && self.0.contains_key(it));
                    let found = self.look_up(&place.module, name, goes_on, from, pending);
                    // What a module takes from a foreign crate counts as its own.
                    let foreign = (at > 0).then(|| Place { module: place.module, item: Some(name.clone()) });
                    place = found.or(a_crate.map(|module| Place { module, item: None })).or(foreign)?;
                }
            }
        }
        Some(place)
    }

    fn look_up(&self, within: &Path, name: &str, goes_on: bool, asker: &Path, pending: &mut Pending) -> Option<Place> {
        let key = (within.clone(), name.to_string());
        let (module, sees_all) = (&self.0[within], asker.starts_with(within));
        let mut bindings: Vec<_> = module.names.iter().filter(|it| it.0 == name && (it.2 || sees_all)).collect();
        bindings.sort_by_key(|it| matches!(it.1, Binding::Module) != goes_on);
        let is_pending = pending.contains(&key);
        pending.push(key);
        let found = match bindings.iter().find(|it| !is_pending || !matches!(it.1, Binding::Import(_))) {
            Some((_, Binding::Item, _)) => Some(Place { module: within.clone(), item: Some(name.into()) }),
            Some((_, Binding::Module, _)) => Some(Place { module: [within, &[name.into()][..]].concat(), item: None }),
            Some((_, Binding::Import(path), _)) => self.follow(within, path, pending),
            None if is_pending || !bindings.is_empty() => None,
            None => module.globs.iter().filter(|it| it.1 || sees_all).find_map(|(path, _)| {
                let is_own = path[0] == name;
                let source = if is_own { None } else { self.source_of_glob(within, path, pending) }?;
                self.look_up(&source, name, goes_on, within, pending)
            }),
        };
        pending.pop();
        found
    }

    fn source_of_glob(&self, within: &Path, path: &[String], pending: &mut Pending) -> Option<Path> {
        self.follow(within, path, pending).filter(|place| place.item.is_none()).map(|place| place.module)
    }

    pub fn arrows(&self) -> Arrows<'_> {
        let mut arrows = Arrows::new();
        for (from, module) in &self.0 {
            for place in module.mentions.iter().filter_map(|path| self.resolve(from, path)) {
                let file = &self.0[&place.module].file;
                if let Some(item) = place.item.filter(|_| *file != module.file) {
                    arrows.entry(&module.file).or_default().entry(file).or_default().insert(item);
                }
            }
        }
        arrows
    }
}

/// The sets of files in which each leads to all the others.
pub fn circles<'a>(arrows: &Arrows<'a>) -> BTreeSet<BTreeSet<&'a str>> {
    let reach = |start: &'a str| {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(file) = pending.pop() {
            pending.extend(arrows.get(file).into_iter().flat_map(BTreeMap::keys).filter(|&&to| reached.insert(to)));
        }
        (start, reached)
    };
    let reached: BTreeMap<_, _> = arrows.keys().copied().map(reach).collect();
    let leads = |from: &str, to: &str| reached.get(from).is_some_and(|it| it.contains(to));
    let circle =
        |(file, onward): (&&str, &BTreeSet<&'a str>)| onward.iter().copied().filter(|it| leads(it, file)).collect();
    reached.iter().map(circle).filter(|circle: &BTreeSet<_>| !circle.is_empty()).collect()
}
