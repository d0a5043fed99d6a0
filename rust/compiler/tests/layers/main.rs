//! Holds the crates to their layers: no arrow points up the compiler's rooms, and no files form a circle.

mod arrows;
mod modules;
mod rooms;

use arrows::{Crates, Place, circles};
use modules::{Binding, Sources};
use rooms::Rooms;
use std::collections::BTreeSet;

fn read_folder(folder: &str, sources: &mut Sources) {
    for entry in std::fs::read_dir(format!("../{folder}")).unwrap() {
        let entry = entry.unwrap().path();
        let path = format!("{folder}/{}", entry.file_name().unwrap().display());
        if entry.is_dir() {
            read_folder(&path, sources);
        } else if path.ends_with(".rs") {
            sources.insert(path, std::fs::read_to_string(entry).unwrap());
        }
    }
}

fn our_sources() -> Sources {
    let mut sources = Sources::new();
    ["bridge/src", "compiler/src", "jit/src", "runtime/src"]
        .iter()
        .for_each(|folder| read_folder(folder, &mut sources));
    sources
}

fn offences(sources: &Sources) -> Vec<String> {
    let (crates, mut found) = (Crates(modules::read(sources)), BTreeSet::new());
    for file in sources.keys().filter(|&file| crates.0.values().all(|module| module.file != *file)) {
        found.insert(format!("no room: {file} is no module"));
    }
    let root = &crates.0[&vec!["compiler".to_string()]];
    for (name, ..) in root.names.iter().filter(|it| !matches!(it.1, Binding::Module)) {
        found.insert(format!("no room: {} has {name}", root.file));
    }
    let rooms = Rooms::of(root);
    for (from, module) in &crates.0 {
        let file = &module.file;
        for path in &module.mentions {
            // A room that only passes an item on is used too.
            let places = (1..=path.len()).filter_map(|length| crates.resolve(from, &path[..length]));
            let mut used = places.filter(|place| place.module.len() > 1 || place.item.is_some());
            if (used.any(|place| !rooms.may_use(from, &place.module)) || !rooms.may_name(from, path))
                && let Some(Place { module, item }) = crates.resolve(from, path)
            {
                found.insert(format!("up: {file} uses {}", [module, Vec::from_iter(item)].concat().join("::")));
            }
        }
    }
    let arrows = crates.arrows();
    for circle in circles(&arrows) {
        let mut text = format!("circle of {} files:", circle.len());
        for from in &circle {
            for (to, items) in arrows[from].iter().filter(|(to, _)| circle.contains(*to)) {
                text += &format!("\n  {from} -> {to}: {}", Vec::from_iter(items.iter().cloned()).join(", "));
            }
        }
        found.insert(text);
    }
    found.into_iter().collect()
}

#[test]
fn the_crates_keep_their_layers() {
    let offences = offences(&our_sources());
    assert!(offences.is_empty(), "\n{}\n", offences.join("\n"));
}

/// The offences of our own code, once these lines are added to its files.
fn planted(lines: &[(&str, &str)]) -> String {
    let mut sources = our_sources();
    lines.iter().for_each(|&(file, line)| sources.entry(file.into()).or_default().push_str(line));
    offences(&sources).join("\n")
}

#[test]
fn an_arrow_that_points_up_is_found() {
    let item = ("compiler/src/emit/mod.rs", "pub fn planted() {}");
    for line in [
        "use crate::emit::planted;",
        "pub use crate::emit::planted;",
        "fn f() { super::super::emit::planted() }",
        "fn f() { vec![crate::emit::planted()] }",
        "use crate::emit::*; fn f() { planted() }",
    ] {
        let found = planted(&[item, ("compiler/src/ir/verify.rs", line)]);
        assert!(
            found.lines().any(|it| it.starts_with("up: compiler/src/ir/verify.rs") && it.ends_with("planted")),
            "{line}"
        );
    }
}

#[test]
fn a_room_may_not_know_some_earlier_ones() {
    let found = planted(&[
        ("compiler/src/passes/prune.rs", "use crate::builtins;"),
        ("runtime/src/lib.rs", "use compiler::kernel;"),
    ]);
    let lines = ["compiler/src/passes/prune.rs uses compiler::builtins", "runtime/src/lib.rs uses compiler::kernel"];
    assert_eq!(found, lines.map(|line| format!("up: {line}")).join("\n"));
}

#[test]
fn a_circle_is_found_through_globs_and_re_exports() {
    let files = |of_b| {
        planted(&[
            ("runtime/src/lib.rs", "mod ring;"),
            ("runtime/src/ring/mod.rs", "mod a; mod b; pub use a::*; pub use b::B as Other;"),
            ("runtime/src/ring/a.rs", "use super::*; pub fn first(_: Other) {}"),
            ("runtime/src/ring/b.rs", of_b),
        ])
    };
    let circle = "circle of 2 files:
  runtime/src/ring/a.rs -> runtime/src/ring/b.rs: B
  runtime/src/ring/b.rs -> runtime/src/ring/a.rs: first";
    assert_eq!(files("use super::*; pub struct B; fn f() { first(B) }"), circle);
    assert_eq!(files("use super::*; pub struct B; fn f(first: B) -> B { first }"), "");
}

#[test]
fn all_code_has_a_room() {
    assert_eq!(planted(&[("compiler/src/attic.rs", "")]), "no room: compiler/src/attic.rs is no module");
    assert_eq!(planted(&[("compiler/src/lib.rs", "fn stray() {}")]), "no room: compiler/src/lib.rs has stray");
}
