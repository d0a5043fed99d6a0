//! Sorts, as calls of the routines in `routines/sorting.cl`, and in the toolkits' files of that name.

use super::Lowering;
use crate::ir::*;
use crate::kernel::{Atom, CallArgument, Statement};
use crate::routines::{Routine, Toolkit};

impl Lowering<'_> {
    pub(super) fn sort(&mut self, result: ValueId, array: ValueId, length: ValueId, goal: SortGoal, is_spent: bool) {
        let (w, count) = (self.w, self.atom(length));
        if self.mapping.toolkit == Toolkit::Group {
            let (keys, element) = (self.for_reading(array, result), self.values[result].ty.scalar());
            let [sorted, spare] = [element; 2].map(|element| self.spare(element, length, result));
            let arrays = vec![keys, self.as_argument(sorted, true), self.as_argument(spare, true)];
            self.call_toolkit(if goal == SortGoal::Order { "order" } else { "values" }, arrays, &[count]);
            return self.keep(result, sorted);
        }
        let in_arena = |element| Type::Array { element, length: None };
        let values = |atoms: &[Atom]| atoms.iter().copied().map(CallArgument::Value).collect::<Vec<_>>();
        let (stride, keys) =
            (Atom::from(self.stride() as i32), self.own_as(array, result, is_spent, in_arena(Scalar::Double)));
        let is_order = goal == SortGoal::Order;
        let mut another = |element| self.spare(element, length, result);
        let (sorted, spare) =
            if is_order { (another(Scalar::Int), another(Scalar::Int)) } else { (keys, another(Scalar::Double)) };
        if is_order {
            self.fill(sorted, 0.into(), count, |_, index| index);
        }
        if self.mapping.is_built_in {
            let mut slots = vec![sorted, spare];
            slots.extend(is_order.then(|| [keys, self.spare(Scalar::Double, length, result)]).into_iter().flatten());
            let arguments = slots.into_iter().map(|slot| self.as_argument(slot, true)).chain(values(&[stride, count]));
            let routine = Routine::named(if is_order { "deal_places" } else { "deal_values" });
            w.push(Statement::Call { var: None, routine, arguments: arguments.collect() });
            return self.keep(result, sorted);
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
        self.keep(result, sorted);
    }
}
