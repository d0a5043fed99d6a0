//! Dealing a job's items to devices.

use crate::error::require;
use crate::{Assignment, Result};
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Hands out each item of a range once.
pub(crate) struct Dispenser {
    next: AtomicU64,
    items: Range<u64>,
}

impl Dispenser {
    pub fn new(items: Range<u64>) -> Self {
        Self { next: AtomicU64::new(items.start), items }
    }

    pub fn count(&self) -> u64 {
        self.items.end - self.items.start
    }

    pub fn left(&self) -> u64 {
        self.items.end.saturating_sub(self.next.load(Relaxed))
    }

    pub fn share_left(&self) -> f64 {
        self.left() as f64 / self.count() as f64
    }

    pub fn take(&self, most: u64) -> Option<Range<u64>> {
        let start = self.next.fetch_add(most, Relaxed);
        (start < self.items.end).then(|| start..self.items.end.min(start + most))
    }
}

/// One for each device, or one that all take from. That would let timing show in the results of devices that round
/// differently, so those get fixed shares, by their speeds.
pub(crate) fn dispensers(
    assignments: &[Assignment],
    items: Range<u64>,
    shares: Option<&[f64]>,
) -> Result<Vec<Dispenser>> {
    let (first, devices) = (assignments[0].launch, assignments.len());
    let agree = first.roundings.is_some() && assignments.iter().all(|it| it.launch.roundings == first.roundings);
    require(items.start <= items.end && items.end <= first.items, "the job has no such items")?;
    let speeds = Vec::from_iter(assignments.iter().map(|it| 1.0 / it.launch.seconds.max(1e-9)));
    let Some(shares) = shares.or((devices > 1 && !agree).then_some(&speeds)) else {
        return Ok(vec![Dispenser::new(items)]);
    };
    let total: f64 = shares.iter().sum();
    let are_weights = shares.iter().all(|&share| share >= 0.0) && total > 0.0 && total.is_finite();
    require(shares.len() == devices && are_weights, "each device needs a share, none negative and not all zero")?;
    let (mut start, mut sum) = (items.start, 0.0);
    let dispenser = |share| {
        sum += share;
        // The last sum is `total` exactly, so the last range ends with the last item.
        let end = items.start + (sum / total * (items.end - items.start) as f64).round() as u64;
        Dispenser::new(std::mem::replace(&mut start, end)..end)
    };
    Ok(shares.iter().map(dispenser).collect())
}
