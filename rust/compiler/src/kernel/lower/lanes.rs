//! How an item's lanes combine their values. Afterwards every lane has the very same result.

use super::Lowering;
use crate::ir::{Arithmetic, Gather, Operator, Scalar};
use crate::kernel::{Atom, MemoryId, Space, Statement, Unrolling};

pub const WARP: u32 = 32;

impl Lowering<'_> {
    pub(super) fn has_idle_lanes(&self) -> bool {
        self.mapping.lanes > 1 && !self.is_divided
    }

    /// Whether this lane is the one to write what all lanes have worked out.
    pub(super) fn is_writer(&self) -> Atom {
        if self.has_idle_lanes() { self.w.eq(self.worker.member, 0) } else { true.into() }
    }

    /// Runs `turn` for each index from `start` to `end`, on all lanes if they are free.
    pub(super) fn share(&mut self, start: Atom, end: Atom, turn: impl FnOnce(&mut Self, Atom)) {
        if self.has_idle_lanes() {
            self.on_own([self.w.add(self.worker.member, start), end], self.mapping.lanes as i32, turn)
        } else {
            self.on_own([start, end], 1, turn)
        }
    }

    /// Runs turns that are this lane's own.
    pub(super) fn on_own(&mut self, [start, end]: [Atom; 2], step: i32, turn: impl FnOnce(&mut Self, Atom)) {
        let (w, was_divided) = (self.w, self.is_divided);
        // PoCL 3.1 takes what is left of an unrolled loop to be the same in all work-items.
        let must_stay_rolled = self.has_idle_lanes() && !self.mapping.is_for_gpu && self.mapping.width == 1;
        self.is_divided = true;
        w.count(start, end, step, |index| {
            turn(self, index);
            if must_stay_rolled {
                w.unroll(Unrolling::Never);
            }
        });
        self.is_divided = was_divided;
    }

    fn exchange(&mut self, scalar: Scalar, part: usize) -> MemoryId {
        *self.exchanges.entry((scalar, part)).or_insert_with(|| self.w.memory(Space::Local(self.mapping.lanes), scalar))
    }

    fn shuffle(&self, value: Atom, bits: Option<u32>) -> Atom {
        let var = self.w.new_var(self.w.scalar(value));
        self.w.push(Statement::Shuffle { var, value, bits });
        var.into()
    }

    pub(super) fn of_first_lane(&mut self, value: Atom) -> Atom {
        if self.mapping.lanes == 1 {
            return value;
        }
        let (w, memory) = (self.w, self.exchange(self.w.scalar(value), 0));
        w.when(self.is_writer(), || w.store(memory, 0, value));
        w.load(memory, 0)
    }

    pub(super) fn in_any_lane(&mut self, condition: Atom) -> Atom {
        let w = self.w;
        if self.mapping.lanes == 1 {
            condition
        } else {
            w.lt(0, self.across_lanes(Gather::Max, &[w.convert(Scalar::Int, condition)])[0])
        }
    }

    /// The tuples of the lanes before this one, combined. Each lane has its own result.
    pub(super) fn of_earlier_lanes(&mut self, operator: Operator, own: &[Atom]) -> Vec<Atom> {
        let (w, lane, memories) = (self.w, self.worker.member, self.publish(own));
        let total: Vec<_> = operator.neutral(w, w.scalar(own[0])).into_iter().map(|part| w.declare(part)).collect();
        let atoms: Vec<Atom> = total.iter().map(|&part| part.into()).collect();
        self.on_own([0.into(), lane], 1, |_, index| {
            let tuple: Vec<_> = memories.iter().map(|&memory| w.load(memory, index)).collect();
            w.assign_all(&total, &operator.apply(w, &atoms, &tuple));
        });
        atoms
    }

    /// A memory for each part of a tuple, with every lane's.
    fn publish(&mut self, own: &[Atom]) -> Vec<MemoryId> {
        let publish = |(part, &value): (usize, &Atom)| {
            let memory = self.exchange(self.w.scalar(value), part);
            self.w.store(memory, self.worker.member, value);
            memory
        };
        own.iter().enumerate().map(publish).collect()
    }

    /// Combines the states of a reduction, those of earlier lanes on the left.
    pub(super) fn across_lanes(&mut self, gather: Gather, state: &[Atom]) -> Vec<Atom> {
        let (w, lanes) = (self.w, self.mapping.lanes);
        let mut state = state.to_vec();
        if self.mapping.has_shuffles {
            for bits in (0..WARP.ilog2()).map(|power| 1 << power) {
                state = gather.combine(
                    w,
                    &state,
                    &state.iter().map(|&part| self.shuffle(part, Some(bits))).collect::<Vec<_>>(),
                );
            }
            if lanes == WARP {
                return state.into_iter().map(|part| self.shuffle(part, None)).collect();
            }
        }
        let memories = self.publish(&state);
        let load = |index: Atom| memories.iter().map(|&memory| w.load(memory, index)).collect::<Vec<_>>();
        let total: Vec<_> = load(0.into()).into_iter().map(|part| w.declare(part)).collect();
        let atoms: Vec<Atom> = total.iter().map(|&part| part.into()).collect();
        let step = if self.mapping.has_shuffles { WARP as i32 } else { 1 };
        w.count(step, lanes as i32, step, |index| w.assign_all(&total, &gather.combine(w, &atoms, &load(index))));
        atoms
    }
}
