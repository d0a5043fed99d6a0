//! What `inst/library` says of functions and classes. R parses each statement when the compiler first asks for it.

use crate::code::{Code, MAX_NODES};
use crate::package::Package;
use crate::r::Object;
use compiler::entry::{ClassTrait, Facts};
use compiler::syntax::{Function, Name};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::cell::OnceCell;
use std::rc::Rc;

pub struct Library {
    definitions: Shelf<Rc<Function>>,
    entries: Shelf<Rc<Facts>>,
    classes: Shelf<Rc<[ClassTrait]>>,
    /// For each package but R's own, the functions that have entries, each with its qualified name.
    of_packages: FxHashMap<Name, Vec<(Name, Name)>>,
}

#[derive(Deserialize)]
struct Contents {
    definitions: Vec<Name>,
    entries: Vec<Name>,
    classes: Vec<Name>,
}

/// For each name, its position and what has been read of it.
struct Shelf<T> {
    places: FxHashMap<Name, (u32, OnceCell<T>)>,
    /// The function of R's that reads one.
    reader: &'static str,
}

impl<T: Clone> Shelf<T> {
    fn new(names: Vec<Name>, reader: &'static str) -> Self {
        Self { places: names.into_iter().zip((1..).map(|position| (position, OnceCell::new()))).collect(), reader }
    }

    fn get(&self, package: &Package, name: &str, convert: impl FnOnce(Object, u32) -> T) -> Option<T> {
        let (position, read) = self.places.get(name)?;
        if read.get().is_none() {
            // R may call gpuapply meanwhile, which reads the same.
            _ = read.set(convert(package.helper(self.reader, &[&name.into()]), *position));
        }
        read.get().cloned()
    }
}

impl Library {
    pub fn new(package: &Package) -> Self {
        let Contents { definitions, entries, classes } = package.helper("library_contents", &[]).read();
        let mut of_packages: FxHashMap<Name, Vec<_>> = FxHashMap::default();
        for qualified in &entries {
            if let Some((home, name)) = qualified.split_once("::").filter(|(home, _)| !home.is_empty()) {
                of_packages.entry(home.into()).or_default().push((name.into(), qualified.clone()));
            }
        }
        Self {
            of_packages,
            definitions: Shelf::new(definitions, "library_definition"),
            entries: Shelf::new(entries, "library_facts"),
            classes: Shelf::new(classes, "class_traits"),
        }
    }

    /// Each function has its own range of node numbers, whatever the order in which they are converted.
    pub fn function(&self, package: &Package, name: &str) -> Option<Rc<Function>> {
        self.definitions.get(package, name, |source, position| {
            let parts: Vec<_> = source.cells().map(|(_, part)| part).collect();
            let code = Code::convert(&parts[1], &parts[2], position * (MAX_NODES + 1), 0);
            code.ok().expect("the library keeps within the limits on code").function
        })
    }

    /// The qualified name of the entry of a function that is bound in a package's namespace.
    pub fn entry_of(&self, function: &Object, namespace: &Object) -> Option<Name> {
        let bound = |name: &str| namespace.binding(&Object::symbol(name))?.value().cloned();
        let entries = self.of_packages.get(&namespace.namespace_name()?)?;
        entries.iter().find(|(name, _)| bound(name).is_some_and(|it| it.is_identical(function))).map(|it| it.1.clone())
    }

    pub fn facts(&self, package: &Package, function: &str) -> Option<Rc<Facts>> {
        self.entries.get(package, function, |facts, _| facts.read())
    }

    pub fn class_traits(&self, package: &Package, class: &str) -> Rc<[ClassTrait]> {
        self.classes.get(package, class, |traits, _| traits.read()).unwrap_or_default()
    }
}
