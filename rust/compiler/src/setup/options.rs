//! What a plan is asked to be.

use crate::ir::{Assumption, Precision};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    pub precision: Precision,
    /// Compile for any sizes, where the default is to specialise on small extents.
    pub any_sizes: bool,
    /// Assumptions that some item broke.
    pub doubted: BTreeSet<Assumption>,
    /// Make no assumption at all.
    pub doubt_all: bool,
    /// Have R take the steps that the library offers it. Sums are then R's to the bit at any length.
    pub takes_steps: bool,
}
