//! Sorts, as calls of the routines in `routines/sorting.cl`.

use super::Lowering;
use crate::ir::*;
use crate::kernel::{Atom, CallArgument, Statement};
use crate::routines::Routine;

impl Lowering<'_> {
    pub(super) fn sort(&mut self, result: ValueId, array: ValueId, length: ValueId, goal: SortGoal, is_spent: bool) {
        let (w, count) = (self.w, self.atom(length));
        let in_arena = |element| Type::Array { element, length: None };
        let values = |atoms: &[Atom]| atoms.iter().copied().map(CallArgument::Value).collect::<Vec<_>>();
        let (stride, keys) =
            (Atom::from(self.stride() as i32), self.own_as(array, result, is_spent, in_arena(Scalar::Double)));
        let is_order = goal == SortGoal::Order;
        let mut another = |element| {
            let slot = self.free_slot(in_arena(element));
            self.storage.holders.insert(slot, result);
            self.reserve_for(slot, length, None);
            slot
        };
        let (sorted, spare) =
            if is_order { (another(Scalar::Int), another(Scalar::Int)) } else { (keys, another(Scalar::Double)) };
        if is_order {
            self.fill(sorted, 0.into(), count, |_, index| index);
        }
        let (run, lanes) = (w.declare(1i64), self.mapping.lanes as i32);
        w.forever(|| {
            w.push(Statement::BreakIf(w.le(w.long(count), run)));
            let lane = if lanes > 1 { self.worker.member } else { 0.into() };
            let mut arguments = vec![self.as_argument(sorted, false), self.as_argument(spare, true)];
            arguments.extend(values(&[stride, count, w.convert(Scalar::Int, run), lane, lanes.into()]));
            arguments.extend(is_order.then(|| self.as_argument(keys, false)));
            w.push(Statement::Call {
                var: None,
                routine: Routine::named(if is_order { "merge_places" } else { "merge_values" }),
                arguments,
            });
            self.swap(sorted, spare);
            w.assign(run, w.mul(run, 2i64));
        });
        self.release(result);
        self.hold(result, sorted);
    }
}
