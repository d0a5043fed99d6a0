//! What one profile teaches the next.

use crate::syntax::Name;
use rustc_hash::FxHashSet;

/// What earlier attempts found, by keys that stay the same from one to the next.
#[derive(Default)]
pub struct Lessons {
    /// How many calls they followed.
    pub steps_spent: usize,
    /// With the usual assumptions, every item would fail.
    pub assumes_nothing: bool,
    /// An item may seed its own generator.
    pub sets_seed: bool,
    /// Variables that are read where they may not be set.
    pub tracked: FxHashSet<u64>,
    /// Promises whose value depends on when they are forced.
    pub exact: FxHashSet<u64>,
    /// Functions that call themselves.
    pub recursive: FxHashSet<u64>,
    /// Calls that were refused, and that R may be able to evaluate once for all items.
    pub once: FxHashSet<u64>,
    /// Routines that are called from several places.
    pub outlined: FxHashSet<Name>,
    /// The leaves of a routine's arguments in which its calls differ, as their number and the place among them.
    pub parameters: FxHashSet<(Name, usize, usize)>,
}
