//! Scans, and reductions that do not commute. Lanes take a loop's turns in rotation, so the loop only stores its
//! operands. Then each lane combines one run of them, and the runs are combined in order.

use super::state::{Lowering, SlotId};
use crate::ir::{Gather, Operator};
use crate::kernel::Atom;

impl Lowering<'_> {
    /// Whether runs pay. In a CPU's vector, their loads and stores would each take a lane at a time.
    pub(super) fn takes_runs(&self) -> bool {
        self.has_idle_lanes() && self.mapping.width == 1
    }

    /// This lane's run, where `takers` lanes share `count` places.
    pub(super) fn own_run(&self, count: Atom, takers: Atom) -> [Atom; 2] {
        let w = self.w;
        let length = w.add(w.div(count, takers), 1);
        let start = w.min(w.mul(w.min(self.worker.member, takers), length), count);
        [start, w.add(start, w.min(length, w.sub(count, start)))]
    }

    /// Combines `initial` with the tuples in a run, and puts what it has so far in the place of each if it `scans`.
    fn fold_run(
        &mut self,
        operator: Operator,
        parts: &[SlotId],
        run: [Atom; 2],
        initial: &[Atom],
        scans: bool,
    ) -> Vec<Atom> {
        let w = self.w;
        let vars: Vec<_> = initial.iter().map(|&part| w.declare(part)).collect();
        let state: Vec<Atom> = vars.iter().map(|&var| var.into()).collect();
        self.on_own(run, 1, |this, index| {
            let tuple: Vec<_> = parts.iter().map(|&part| this.load_slot(part, index)).collect();
            w.assign_all(&vars, &operator.apply(w, &state, &tuple));
            std::iter::zip(parts, &state)
                .filter(|_| scans)
                .for_each(|(&part, &value)| this.store_once(part, index, value));
        });
        state
    }

    pub(super) fn reduce_in_order(&mut self, operator: Operator, parts: &[SlotId], count: Atom) -> Vec<Atom> {
        let neutral = operator.neutral(self.w, self.element(parts[0]));
        if !self.takes_runs() {
            return self.fold_run(operator, parts, [0.into(), count], &neutral, false);
        }
        let run = self.own_run(count, (self.mapping.lanes as i32).into());
        let own = self.fold_run(operator, parts, run, &neutral, false);
        self.across_lanes(Gather::Reduce(operator), &own)
    }

    pub(super) fn scan_in_place(&mut self, operator: Operator, parts: &[SlotId], count: Atom) {
        let (w, neutral) = (self.w, operator.neutral(self.w, self.element(parts[0])));
        if !self.takes_runs() || !self.is_in_arena(parts[0]) {
            let whole = [0.into(), count];
            return w.when(self.writes(parts[0]), || drop(self.fold_run(operator, parts, whole, &neutral, true)));
        }
        let run = self.own_run(count, (self.mapping.lanes as i32).into());
        let own = self.fold_run(operator, parts, run, &neutral, false);
        let before = self.of_earlier_lanes(operator, &own);
        self.fold_run(operator, parts, run, &before, true);
    }
}
