//! Finds out whether replayed items changed a variable outside themselves, which items on a device could not have seen.

use crate::r::{Binding, Object, Type};
use compiler::syntax::Name;
use rustc_hash::{FxHashMap, FxHashSet};

/// Holding a value makes R copy it before any change, so comparing objects is enough.
pub struct Snapshot(Vec<(Object, Variables)>);

/// By the address of the symbol. A promise stands for itself, so that forcing it is no change.
type Variables = FxHashMap<usize, (Object, Object)>;

impl Snapshot {
    /// Covers these environments, those that enclose them up to the workspace, and those that their variables hold.
    pub fn take(environments: impl Iterator<Item = Object>) -> Self {
        let mut frames: Vec<Object> =
            environments.flat_map(|environment| environment.frames().take_while(|frame| !frame.is_package())).collect();
        let mut seen = FxHashSet::default();
        frames.retain(|frame| seen.insert(frame.address()));
        // An S4 generic notes there the methods that it has found.
        let method_cache = Object::symbol(".AllMTable");
        let bindings = frames.iter().flat_map(Object::bindings).filter(|(symbol, _)| *symbol != method_cache);
        let values = bindings.filter_map(|(_, binding)| binding.value().cloned());
        let held: Vec<_> = values.filter(|value| value.type_of() == Type::ENVSXP && !value.is_package()).collect();
        frames.extend(held.into_iter().filter(|frame| seen.insert(frame.address())));
        Self(frames.iter().map(|frame| (frame.clone(), variables(frame))).collect())
    }

    /// A variable that was changed, added or removed since.
    pub fn first_change(&self) -> Option<Name> {
        self.0.iter().find_map(|(frame, before)| {
            let after = variables(frame);
            difference(before, &after).or_else(|| difference(&after, before))
        })
    }
}

fn variables(frame: &Object) -> Variables {
    let random_seed = Object::symbol(".Random.seed");
    let bindings = frame.bindings().filter(|(symbol, _)| *symbol != random_seed);
    let held = bindings.filter_map(|(symbol, binding)| match binding {
        Binding::Value(object) | Binding::Promise { promise: object, .. } => Some((symbol.address(), (symbol, object))),
        Binding::Missing | Binding::Active => None,
    });
    held.collect()
}

fn difference(these: &Variables, those: &Variables) -> Option<Name> {
    let differs = |key, value: &Object| !those.get(key).is_some_and(|(_, other)| other.is_identical(value));
    these.iter().filter(|(key, (_, value))| differs(*key, value)).map(|(_, (symbol, _))| symbol.symbol_name()).min()
}
