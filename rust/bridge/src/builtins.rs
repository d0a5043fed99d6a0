//! What R is told of the compiler's builtins, and whether the compiler can read the library's entries.

use crate::r::Object;
use compiler::entry::{ClassTrait, Facts};
use compiler::plan::FAMILIES;
use serde::Serialize;

#[derive(Serialize)]
struct Entry {
    name: &'static str,
    family: &'static str,
    group: Option<&'static str>,
    facts: Facts,
    cases: Vec<String>,
}

pub fn entries() -> Object {
    let entries = FAMILIES.iter().flat_map(|&(family, builtins)| {
        builtins.iter().map(move |builtin| {
            let (name, group) = (builtin.signature.name, builtin.signature.group);
            Entry { name, family, group, facts: builtin.facts(), cases: builtin.cases() }
        })
    });
    Object::written(&entries.collect::<Vec<_>>())
}

/// Why the compiler could not read these facts of functions and traits of classes, or `NULL`.
pub fn misreading(functions: &Object, classes: &Object) -> Object {
    let error = functions.try_read::<Vec<Facts>>().err().or(classes.try_read::<Vec<Vec<ClassTrait>>>().err());
    Object::written(&error.map(|error| error.to_string()))
}
