//! The checks that an operation must stay behind when a block is reordered.
//!
//! A check only sets a flag, so most could come anywhere. But an item that fails one may ask for any amount of time or
//! memory afterwards, and is spared that only once it is known to have failed.

use super::analysis::may_be_huge;
use crate::ir::*;
use rustc_hash::FxHashMap;

/// Operations are known by their places in the block.
#[derive(Default)]
pub struct Guards {
    /// The last operation that had to wait, and those with checks since.
    latest: Vec<usize>,
    /// What the first use of each of the item's own sizes waited for. Later uses ask for nothing new.
    of_sizes: FxHashMap<ValueId, Vec<usize>>,
}

impl Guards {
    /// It is told of each operation in turn.
    pub fn before(&mut self, values: &Values, at: usize, op: &Op) -> Vec<usize> {
        let (is_long, mut sizes) = (op.may_run_for_ages(values), Vec::new());
        op.walk(&mut |op| match op {
            Op::Loop(it) if !it.may_run_for_ages(values) => sizes.extend(it.count),
            Op::Bulk(it) => sizes.push(it.operands[0]),
            &Op::Extend { to, .. } => sizes.push(to),
            _ => {}
        });
        sizes.retain(|&size| !values[size].uniform && may_be_huge(values, size));
        let must_wait = is_long || sizes.iter().any(|size| !self.of_sizes.contains_key(size));
        let mut checks = if must_wait { std::mem::take(&mut self.latest) } else { Vec::new() };
        let own = checks.clone();
        sizes.into_iter().for_each(|size| checks.extend(&*self.of_sizes.entry(size).or_insert_with(|| own.clone())));
        self.latest.extend((must_wait || op.has_effect()).then_some(at));
        checks.sort_unstable();
        checks.dedup();
        checks
    }
}
