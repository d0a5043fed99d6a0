//! Histograms. Where lanes share the loop, two may meet at a bin, and the result must be that of the turns in order.
//!
//!     no two turns have one bin          each lane changes its bins
//!     sums and extremes of integers      atomic operations, whose order leaves no trace
//!     a scatter                          each bin learns its last turn by atomic operations, and that turn stores
//!     any other, and a few bins          lanes take runs of turns into copies of the bins, which are combined in order

use super::state::{Lowering, SlotId};
use crate::ir::bounds::is_one_to_one;
use crate::ir::*;
use crate::kernel::{Atom, Atomic};

/// At so few bins, atomic operations would wait for one another.
const FEW_BINS: u32 = 8;

#[derive(Clone, Copy)]
pub struct Histogram {
    operator: Operator,
    bins: SlotId,
    form: Form,
}

#[derive(Clone, Copy)]
enum Form {
    Direct,
    Atomic(Atomic),
    /// The loop stores each turn's value, and its bin or else -1.
    Deferred([SlotId; 2]),
}

impl Lowering<'_> {
    pub(super) fn begin_histogram(
        &mut self,
        it: &Loop,
        output: &Output,
        operator: Operator,
        is_spent: bool,
        is_shared: bool,
    ) -> Histogram {
        let (into, result) = (output.into.expect("it was verified"), output.results[0]);
        let ty = self.values[result].ty;
        if !is_shared {
            return Histogram { operator, bins: self.own(into, result, is_spent), form: Form::Direct };
        }
        let bins = self.own_as(into, result, is_spent, Type::Array { element: ty.scalar(), length: None });
        let atomic = match operator {
            _ if ty.scalar() != Scalar::Int || ty.length().is_some_and(|bins| bins <= FEW_BINS) => None,
            Operator::Add => Some(Atomic::Add),
            Operator::Min => Some(Atomic::Min),
            Operator::Max => Some(Atomic::Max),
            _ => None,
        };
        let form = match atomic.filter(|_| self.takes_runs()) {
            _ if is_one_to_one(self.values, output.operands[1], it.index) => Form::Direct,
            Some(atomic) => Form::Atomic(atomic),
            None => Form::Deferred([ty.scalar(), Scalar::Int].map(|element| self.spare(element, it.turns(), result))),
        };
        Histogram { operator, bins, form }
    }

    pub(super) fn add_to_histogram(&self, it: Histogram, operands: &[Atom], turn: Atom) {
        let (w, &[value, bin, keep]) = (self.w, operands) else { unreachable!("it was verified") };
        match it.form {
            Form::Direct => w.when(keep, || self.put(it.operator, it.bins, bin, value)),
            Form::Atomic(atomic) => w.when(keep, || self.change_atomically(atomic, it.bins, bin, value)),
            Form::Deferred([values, bins]) => {
                self.store_once(values, turn, value);
                self.store_once(bins, turn, w.select(keep, bin, -1));
            }
        }
    }

    pub(super) fn end_histogram(&mut self, it: Histogram, result: ValueId, count: ValueId) {
        let Form::Deferred(turns) = it.form else { return };
        if !self.takes_runs() {
            let all = [0.into(), self.atom(count)];
            self.w.when(self.is_writer(), || self.put_run(it.operator, turns, all, it.bins, |bin| bin));
        } else if it.operator == Operator::Last {
            self.scatter(it.bins, turns, result, count);
        } else {
            self.through_copies(it, turns, result, count);
        }
        self.release(result);
        self.hold(result, it.bins);
    }

    fn put(&self, operator: Operator, slot: SlotId, place: Atom, value: Atom) {
        let old = if operator == Operator::Last { value } else { self.load_slot(slot, place) };
        self.store_once(slot, place, operator.apply(self.w, &[old], &[value])[0]);
    }

    fn if_kept(&self, [_, bins]: [SlotId; 2], turn: Atom, write: impl FnOnce(Atom)) {
        let bin = self.load_slot(bins, turn);
        self.w.when(self.w.le(0, bin), || write(bin));
    }

    fn put_run(
        &mut self,
        operator: Operator,
        turns: [SlotId; 2],
        run: [Atom; 2],
        slot: SlotId,
        place: impl Fn(Atom) -> Atom,
    ) {
        self.on_own(run, 1, |this, turn| {
            this.if_kept(turns, turn, |bin| this.put(operator, slot, place(bin), this.load_slot(turns[0], turn)))
        });
    }

    fn scatter(&mut self, bins: SlotId, turns: [SlotId; 2], result: ValueId, count: ValueId) {
        let (w, count, size) = (self.w, self.atom(count), self.size(bins));
        // The first lane is through a few turns before all could have cleared many bins.
        let are_many = w.le(w.div(size, self.mapping.lanes as i32), count);
        let [shared, cleared] = [count, size].map(|it| w.select(are_many, it, 0));
        let last = self.spare_like(Scalar::Int, bins, cleared, result);
        self.fill(last, 0.into(), cleared, |_, _| 0.into());
        self.share(0.into(), shared, |this, turn| {
            this.if_kept(turns, turn, |bin| this.change_atomically(Atomic::Max, last, bin, turn))
        });
        self.share(0.into(), shared, |this, turn| {
            this.if_kept(turns, turn, |bin| {
                w.when(w.eq(this.load_slot(last, bin), turn), || {
                    this.store_once(bins, bin, this.load_slot(turns[0], turn))
                })
            })
        });
        w.when(self.is_writer(), || self.put_run(Operator::Last, turns, [shared, count], bins, |bin| bin));
    }

    fn through_copies(&mut self, it: Histogram, turns: [SlotId; 2], result: ValueId, count: ValueId) {
        let (w, count, size, element) = (self.w, self.atom(count), self.size(it.bins), self.element(it.bins));
        // No more copies than keep the work linear.
        let copies = w.clamp(w.div(count, w.max(size, 1)), 1, self.mapping.lanes as i32);
        let cells = w.mul(copies, size);
        let room = self.spare_like(element, turns[0], cells, result);
        self.fill(room, 0.into(), cells, |_, _| it.operator.neutral(w, element)[0]);
        let (member, run) = (self.worker.member, self.own_run(count, copies));
        self.put_run(it.operator, turns, run, room, |bin| w.add(w.mul(bin, copies), member));
        self.fill(it.bins, 0.into(), size, |this, bin| {
            let total = w.declare(this.load_slot(it.bins, bin));
            w.count(0, copies, 1, |copy| {
                let part = this.load_slot(room, w.add(w.mul(bin, copies), copy));
                w.assign(total, it.operator.apply(w, &[total.into()], &[part])[0]);
            });
            total.into()
        });
    }
}
