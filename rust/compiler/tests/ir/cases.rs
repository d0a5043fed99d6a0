//! Runs files of cases. A case is a directive, an input, and what is expected:
//!
//!     === hoist has_lanes
//!     # Why this case is here.
//!     ...
//!     --- gives
//!     ...
//!
//! A case that ends in `--- stays` must leave its input as it is. `UPDATE_EXPECT=1` rewrites what the others give.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

pub struct Case {
    /// The directive's first word, and the others.
    pub command: String,
    pub options: Vec<String>,
    pub input: String,
    /// `None` if the input stays.
    pub expected: Option<String>,
}

/// What a case gives, or `None` if its input stays; or else what is wrong.
pub type Outcome = Result<Option<String>, String>;

pub struct File {
    path: PathBuf,
    preface: String,
    pub cases: Vec<Case>,
}

impl Case {
    fn read(text: &str) -> Option<Case> {
        let (directive, rest) = text.split_once('\n')?;
        let (input, ending) = rest.split_once("\n--- ")?;
        let mut words = directive.split_whitespace().map(String::from);
        let expected = match ending.trim_end() {
            "stays" => None,
            other => Some(other.strip_prefix("gives")?.trim_start_matches('\n').into()),
        };
        Some(Case { command: words.next()?, options: words.collect(), input: input.into(), expected })
    }

    pub fn has(&self, option: &str) -> bool {
        self.options.iter().any(|it| it == option)
    }

    fn directive(&self) -> String {
        [&["===".into(), self.command.clone()], &self.options[..]].concat().join(" ")
    }

    fn text(&self) -> String {
        let ending = self.expected.as_ref().map_or("stays".into(), |expected| format!("gives\n{expected}"));
        format!("{}\n{}\n--- {}\n", self.directive(), self.input, ending.trim_end())
    }

    /// What is wrong, if anything.
    fn judge(&mut self, run: impl Fn(&Case) -> Outcome) -> Option<String> {
        let found = match catch_unwind(AssertUnwindSafe(|| run(self))).unwrap_or(Err("it panics".into())) {
            Ok(found) => found.map(|text| text.trim_end().to_string()),
            Err(trouble) => return Some(trouble),
        };
        match (found, &mut self.expected) {
            (found, expected) if found == *expected => None,
            (Some(found), Some(expected)) if is_updating() => {
                *expected = found;
                None
            }
            (Some(found), Some(expected)) => Some(format!("it gives\n{found}\n--- and not\n{expected}")),
            (Some(found), None) => Some(format!("it must stay, and gives\n{found}")),
            (None, _) => Some("it must change, and stays".into()),
        }
    }
}

pub fn is_updating() -> bool {
    std::env::var_os("UPDATE_EXPECT").is_some()
}

/// The files that end in `ending`, in a folder of `tests`.
pub fn files(folder: &str, ending: &str) -> Vec<File> {
    let entries = Path::new("tests").join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = entries.filter(|path| path.to_string_lossy().ends_with(ending)).collect();
    assert!(!paths.is_empty(), "{folder} has no file that ends in {ending}");
    paths.sort();
    let read = |path: PathBuf| {
        let text = format!("\n{}", std::fs::read_to_string(&path).unwrap());
        let mut parts = text.split("\n=== ");
        let preface = parts.next().unwrap().trim().into();
        let case = |part| Case::read(part).unwrap_or_else(|| panic!("{path:?} has a case with no proper end:\n{part}"));
        let cases: Vec<_> = parts.map(case).collect();
        assert!(!cases.is_empty(), "{path:?} has no case");
        File { path, preface, cases }
    };
    paths.into_iter().map(read).collect()
}

pub fn run_all(files: Vec<File>, run: impl Fn(&Case) -> Outcome) {
    let mut failures = Vec::new();
    for File { path, preface, mut cases } in files {
        for (number, case) in (1..).zip(&mut cases) {
            let trouble = case.judge(&run);
            failures.extend(trouble.map(|it| format!("{}, case {number}, {}: {it}", path.display(), case.directive())));
        }
        if is_updating() {
            let preface = (!preface.is_empty()).then(|| preface + "\n");
            let parts: Vec<_> = preface.into_iter().chain(cases.iter().map(Case::text)).collect();
            // Another test may be reading it.
            std::fs::write(format!("{}.new", path.display()), parts.join("\n")).unwrap();
            std::fs::rename(format!("{}.new", path.display()), path).unwrap();
        }
    }
    assert!(failures.is_empty(), "\n\n{}\n", failures.join("\n\n"));
}
