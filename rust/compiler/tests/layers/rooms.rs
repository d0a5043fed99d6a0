//! The compiler's rooms are the modules of its `lib.rs`, in order. Each may use only those before it.

use crate::modules::{Binding, Module, Path};
use std::ops::RangeInclusive;

/// The first and the last of a run of rooms.
type Run = [&'static str; 2];

/// Rooms, and earlier ones that they may not know.
const STRANGERS: &[(Run, Run)] = &[
    // The IR asks nothing of R.
    (["scalar", "ir"], ["entry", "host"]),
    // Nor does what follows the profiler know R's values, or how R evaluates.
    (["passes", "schedule"], ["value", "value"]),
    (["passes", "schedule"], ["sites", "builtins"]),
];

/// Crates, and the rooms that they may not name. What `plan` passes on is theirs to use.
const OUTSIDERS: &[(&str, Run)] =
    &[("runtime", ["scalar", "ir"]), ("runtime", ["value", "schedule"]), ("bridge", ["value", "emit"])];

pub struct Rooms(Vec<String>);

impl Rooms {
    pub fn of(root: &Module) -> Rooms {
        Rooms(root.names.iter().filter(|it| matches!(it.1, Binding::Module)).map(|it| it.0.clone()).collect())
    }

    fn rank(&self, name: &str) -> usize {
        self.0.iter().position(|room| room == name).unwrap_or_else(|| panic!("there is no room {name}"))
    }

    fn ranks(&self, [first, last]: Run) -> RangeInclusive<usize> {
        self.rank(first)..=self.rank(last)
    }

    fn rank_of(&self, module: &Path) -> Option<usize> {
        module.get(1).filter(|_| module[0] == "compiler").map(|room| self.rank(room))
    }

    pub fn may_use(&self, from: &Path, to: &Path) -> bool {
        let (Some(from), Some(to)) = (self.rank_of(from), self.rank_of(to)) else { return true };
        let has = |run, rank| self.ranks(run).contains(&rank);
        to <= from && !STRANGERS.iter().any(|&(own, unknown)| has(own, from) && has(unknown, to))
    }

    pub fn may_name(&self, from: &Path, path: &Path) -> bool {
        let mut unknown = OUTSIDERS.iter().filter(|it| it.0 == from[0]).map(|it| self.ranks(it.1));
        !unknown.any(|ranks| self.rank_of(path).is_some_and(|rank| ranks.contains(&rank)))
    }
}
