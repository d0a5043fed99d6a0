//! The last steps of a result that ends in a p-value. The host takes them again, with R's own distribution function.

use super::formula::Formula;
use super::{Prim, Scalar};
use serde::{Deserialize, Serialize};

/// With more items than this, R's function would take far longer than the kernel.
pub const MOST_ITEMS: i32 = 100_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Step {
    /// What the kernel wrote for the item.
    Slot(usize, Scalar),
    Shared(Formula),
    /// Operands are places of earlier steps.
    Prim(Prim, Vec<usize>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ending {
    /// The slot that has 1 more than the result's place in the item's value or in its heap, or 0 if it has none.
    pub place: usize,
    /// The last one is the result.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Endings {
    pub(crate) slots: usize,
    pub(crate) each: Vec<Ending>,
}
