//! A step that the host takes for each item. `passes/cut.rs` ends a kernel there, so no later pass meets one.

use super::sites::SiteId;
use super::values::ValueId;
use crate::parameter::ObjectId;
use serde::{Deserialize, Serialize};

/// Calls a pure function of the host's on arrays of doubles, whose lengths are the same for all items.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub function: ObjectId,
    /// Where an item stops if the function gives it no results. They are all 0 then.
    pub site: SiteId,
    pub arguments: Vec<Span>,
    pub results: Vec<Span>,
}

/// The first `length` elements of `array`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Span {
    pub array: ValueId,
    pub length: ValueId,
}

impl Step {
    /// `operands` are as `Step::operands` gives them.
    pub fn new(function: ObjectId, site: SiteId, operands: &[ValueId], results: &[ValueId]) -> Step {
        let (arguments, lengths) = operands.split_at(operands.len().saturating_sub(results.len()));
        let arguments = arguments.chunks_exact(2).map(|pair| Span { array: pair[0], length: pair[1] }).collect();
        let results = std::iter::zip(results, lengths).map(|(&array, &length)| Span { array, length }).collect();
        Step { function, site, arguments, results }
    }

    /// Each argument with its length, and then the lengths of the results.
    pub fn operands(&self) -> Vec<ValueId> {
        let arguments = self.arguments.iter().flat_map(|it| [it.array, it.length]);
        arguments.chain(self.results.iter().map(|it| it.length)).collect()
    }

    pub fn spans(&self) -> impl Iterator<Item = &Span> {
        self.arguments.iter().chain(&self.results)
    }
}
