//! Keeps the least few values in order while passing over the rest once.

use crate::ir::*;

/// The first `count` places of what the sort would give.
pub fn leaders(ir: &Builder, array: ValueId, length: ValueId, goal: SortGoal, count: usize) -> Vec<ValueId> {
    let is_order = goal == SortGoal::Order;
    if count == 1 {
        let gather = if is_order { Gather::WhichMin } else { Gather::Min };
        let least = ir.reduce(length, |at| vec![(gather, vec![ir.get(array, at)])])[0][0];
        return vec![if is_order { ir.max(least, 0) } else { least }];
    }
    let mut open = ir.open_loop(Some(length));
    let mut carry = |initial: ValueId, range| ir.carry(&mut open, initial, ir.ty(initial), range);
    let bar = carry(ir.of(f64::INFINITY), Range::ANY);
    // A place that is not yet taken holds NaN, which every value goes before.
    let keys: Vec<_> = (0..count).map(|_| carry(ir.of(f64::NAN), Range::ANY)).collect();
    let positions = Range::new(0, (ir.range(length).high - 1).max(1));
    let places: Vec<_> = (0..count).map(|_| carry(ir.of(0), positions)).collect();

    let key = ir.get(array, open.index);
    let (qualifies, goes_before) = (ir.le(key, bar), |at: usize| ir.not(ir.le(keys[at], key)));
    let inserted = |ranked: &[ValueId], new, at: usize| {
        let own = ir.select(goes_before(at), new, ranked[at]);
        at.checked_sub(1).map_or(own, |ahead| ir.select(goes_before(ahead), ranked[ahead], own))
    };
    let mut nexts = vec![ir.select(qualifies, ir.min(f64::INFINITY, inserted(&keys, key, count - 1)), bar)];
    for (ranked, new) in [(&keys, key), (&places, open.index)] {
        nexts.extend((0..count).map(|at| ir.select(qualifies, inserted(ranked, new, at), ranked[at])));
    }
    ir.close_loop(open, nexts, None).carried[1 + count * usize::from(is_order)..][..count].to_vec()
}
