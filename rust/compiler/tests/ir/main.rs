//! Tests of the profiler, the IRs, their passes and their verifiers, as text. They need neither R nor a device.
//!
//! `cases.rs` gives the form of a file. It holds programs if it ends in `.ir`, kernels if in `.kernel`, and R code if in
//! `.cases`.

mod array;
mod cases;
mod damage;
mod kernel;
mod profiler;
mod recorded;
mod world;

use cases::{files, run_all};

#[test]
fn passes_over_programs() {
    run_all(files("ir/passes", ".ir"), array::run);
}

#[test]
fn passes_over_kernels() {
    run_all(files("ir/passes", ".kernel"), kernel::run);
}

#[test]
fn programs() {
    run_all(files("ir/language", ".ir"), array::run);
}

#[test]
fn kernels() {
    run_all(files("ir/language", ".kernel"), kernel::run);
}

#[test]
fn the_profiler() {
    run_all(files("ir/profiler", ".cases"), profiler::run);
}

#[test]
fn each_pass_fires_in_one_file_and_must_not_in_another() {
    let passes = array::pass_names().map(|name| (name, "ir")).chain(kernel::pass_names().map(|name| (name, "kernel")));
    for (name, ending) in passes {
        for (kind, fires) in [("fires", true), ("stays", false)] {
            let mut cases = files("ir/passes", &format!("/{name}.{kind}.{ending}")).into_iter().flat_map(|it| it.cases);
            assert!(cases.all(|it| it.command == name && it.expected.is_some() == fires), "{name}.{kind} has others");
        }
    }
}
