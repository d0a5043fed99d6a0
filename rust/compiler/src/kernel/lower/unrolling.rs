//! What the driver is asked to unroll. A GPU keeps a short row in registers if the loops over it are unrolled, and
//! needs many loads in flight for a long one. A CPU spends a good part of a cheap sum's turn on counting.

use super::Lowering;
use crate::ir::*;
use crate::kernel::Unrolling;
use crate::passes::terms::MOST_TERMS;
use rustc_hash::FxHashSet;

/// The most arithmetic in a turn that is unrolled, and the most values that registers hold.
const CHEAP_TURN: usize = 16;
const REGISTER_DOUBLES: i64 = 112;

impl Lowering<'_> {
    pub(super) fn unrolling(&self, it: &Loop, is_shared: bool) -> Unrolling {
        let is_load =
            |op: &Op| matches!(op, &Op::Get { array, .. } if matches!(self.values[array].def, Def::Input { .. }));
        let is_plain = it.body.ops.iter().all(|op| is_load(op) || matches!(op, Op::Check { .. }))
            && it.carried.iter().all(|carried| !self.values[carried.current].ty.is_array());
        let is_vector_sum = self.mapping.width > 1
            && it.proceed.is_none()
            && it.body.ops.iter().all(is_load)
            && it.outputs.iter().any(|output| output.gather == Gather::Sum);
        let reads_tile = |op: &Op| matches!(op, Op::Get { array, .. } if self.tiles.contains(array));
        if self.mapping.is_for_gpu && it.body.ops.iter().any(reads_tile) && it.body.size() <= 2 * MOST_TERMS {
            return Unrolling::Times(16);
        }
        if !is_plain || !(self.mapping.is_for_gpu || is_vector_sum) {
            return Unrolling::AsItLikes;
        }
        let mut cost = 0;
        let mut seen = FxHashSet::default();
        for value in it.yielded() {
            self.values.reach(value, &mut seen, |part| match self.values[part].def {
                Def::Prim(prim, _)
                    if self.values[part].scope == it.body.scope && self.values[part].ty.scalar() == Scalar::Double =>
                {
                    cost += prim.cost()
                }
                _ => {}
            });
        }
        let is_own =
            |op: &&Op| matches!(op, &&Op::Get { index, .. } if self.values.made_by::<3>(Prim::Flat, index).is_some());
        let own_loads = it.body.ops.iter().filter(is_own).count().max(1) as i64;
        let gathers = || it.outputs.iter().map(|output| output.gather);
        let sums = gathers().filter(|&it| it == Gather::Sum).count();
        let has_long_steps = gathers().any(|it| matches!(it, Gather::InOrder(_))) || sums > 2;
        let fills_tile = |output: &Output| self.tiles.contains(&output.results[0]);
        let is_outermost = self.w.current() == self.blocks[&Scope::ROOT];
        match it.count.and_then(|count| self.values.whole(count)) {
            // Enough to keep loads in flight. More of such turns would crowd the registers and the instruction cache.
            _ if self.mapping.is_for_gpu && !is_shared && (has_long_steps || self.is_in_rare_arm) => {
                Unrolling::Times(5)
            }
            _ if cost > CHEAP_TURN => Unrolling::AsItLikes,
            // The steps of more sums at once spill from a CPU's registers.
            _ if !self.mapping.is_for_gpu && sums > 2 => Unrolling::Never,
            _ if !self.mapping.is_for_gpu => Unrolling::Times(4),
            _ if it.proceed.is_some() => Unrolling::Times(8),
            Some(turns) if is_outermost && !is_shared && turns * own_loads <= REGISTER_DOUBLES => Unrolling::Whole,
            Some(16..=32) if self.mapping.lanes == 1 && gathers().next().is_none() => Unrolling::Whole,
            _ if is_shared && (is_outermost || it.outputs.iter().any(fills_tile)) => Unrolling::Times(8),
            _ if self.has_idle_lanes() && is_outermost => Unrolling::Times(32),
            _ => Unrolling::AsItLikes,
        }
    }
}
