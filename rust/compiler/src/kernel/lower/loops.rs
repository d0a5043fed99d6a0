//! Loops, with what they carry and gather.

use super::histograms::Histogram;
use super::polling::Polling;
use super::state::{Lowering, SlotId};
use crate::ir::*;
use crate::kernel::{Atom, Statement, Var};
use crate::passes::is_distributable;
use rustc_hash::FxHashSet;

/// Where an output is put together.
enum Accumulator {
    Array(SlotId),
    /// With the number kept so far.
    Filtered(SlotId, Var),
    State(Vec<Var>),
    /// The parts of each turn's tuple, to be combined in order after the loop.
    Tuples(Operator, Vec<SlotId>),
    Histogram(Histogram),
}

fn atoms(vars: &[Var]) -> Vec<Atom> {
    vars.iter().map(|&var| var.into()).collect()
}

/// The next value of what stays as it was when the loop ends.
fn if_going_on(values: &Values, it: &Loop, carried: &Carried) -> Option<ValueId> {
    let ([test, first, second], proceed) = (values.made_by(Prim::Select, carried.next)?, it.proceed?);
    let is_opposite = values.made_by(Prim::Not, proceed) == Some([test]);
    (test == proceed && second == carried.current)
        .then_some(first)
        .or((is_opposite && first == carried.current).then_some(second))
}

/// The checks of a turn that can fail only if it is the last.
fn last_checks<'p>(values: &Values, it: &'p Loop) -> Vec<(&'p Op, ValueId, SiteId)> {
    let if_last = |op: &'p Op| match (op, it.proceed) {
        (&Op::Check { condition, site }, Some(proceed)) => {
            logic::are_exclusive(values, condition, proceed).then_some((op, condition, site))
        }
        _ => None,
    };
    it.body.ops.iter().filter_map(if_last).collect()
}

impl Lowering<'_> {
    pub(super) fn repetition(&mut self, it: &Loop, op: &Op, dying: &[ValueId]) {
        let (w, count) = (self.w, it.count.map(|count| self.atom(count)));
        let (arrays, scalars): (Vec<&Carried>, Vec<_>) =
            it.carried.iter().partition(|carried| self.values[carried.current].ty.is_array());
        let vars: Vec<_> = scalars.iter().map(|carried| w.declare(self.atom(carried.initial))).collect();
        self.atoms.extend(
            std::iter::zip(&scalars, &vars)
                .flat_map(|(carried, &var)| [(carried.current, var.into()), (carried.result, var.into())]),
        );
        let (read, initials) = (read_within(it), op.operands());
        let is_spent = |array| {
            dying.contains(&array) && !read.contains(&array) && initials.iter().filter(|&&it| it == array).count() == 1
        };
        let homes: Vec<_> = arrays
            .iter()
            .map(|carried| self.own(carried.initial, carried.current, is_spent(carried.initial)))
            .collect();
        let is_shared =
            self.has_idle_lanes() && is_distributable(self.values, it) && !self.forms.unshared.contains(&it.index);
        let accumulator = |output: &Output| self.accumulator(it, output, output.into.is_some_and(is_spent), is_shared);
        let accumulators: Vec<_> = it.outputs.iter().map(accumulator).collect();

        let polling = self.polling(it, is_shared);
        let holders = self.storage.holders.clone();
        let (unrolling, last_checks) = (self.unrolling(it, is_shared), last_checks(self.values, it));
        self.taken_out.extend(last_checks.iter().map(|it| std::ptr::from_ref(it.0)));
        let last_failures: Vec<_> = last_checks.iter().map(|_| w.declare(false)).collect();
        let fetch = self.fetch_for(it);
        let turn = |this: &mut Self, index: Atom| {
            w.unroll(unrolling);
            this.atoms.insert(it.index, index);
            if polling == Polling::EachTurn {
                this.poll(1.into(), this.turn_cost(&it.body));
            }
            fetch.into_iter().for_each(|fetch| this.fetch(fetch, index));
            let from: Vec<_> = arrays.iter().map(|carried| carried.next).collect();
            let owned = this.block(&it.body, &from, arrays.iter().map(|carried| carried.current).collect());
            for (output, accumulator) in std::iter::zip(&it.outputs, &accumulators) {
                let operands = this.atoms_of(&output.operands);
                this.accumulate(output.gather, accumulator, operands, index);
            }
            let ends = it.proceed.map(|proceed| w.not(this.atom(proceed)));
            let (late, early): (Vec<_>, Vec<_>) = std::iter::zip(&scalars, &vars)
                .partition(|(carried, _)| if_going_on(this.values, it, carried).is_some());
            let mut nexts = |group: Vec<(&&Carried, &Var)>| -> (Vec<Var>, Vec<Atom>) {
                let next = |carried| if_going_on(this.values, it, carried).unwrap_or(carried.next);
                group.into_iter().map(|(carried, &var)| (var, w.copy(this.atom(next(carried))))).unzip()
            };
            let (early, late) = (nexts(early), nexts(late));
            let failures: Vec<_> = last_checks.iter().map(|check| this.atom(check.1)).collect();
            // A GPU's driver then works them out after the loop.
            match ends.filter(|_| this.mapping.is_for_gpu && this.mapping.width == 1 && !failures.is_empty()) {
                Some(ends) => w.when(ends, || w.assign_all(&last_failures, &failures)),
                None => w.assign_all(&last_failures, &failures),
            }
            this.move_into(&homes, &from, &owned);
            w.assign_all(&early.0, &early.1);
            if let Some(ends) = ends {
                if let Polling::BetweenStints(has_ended) = polling {
                    w.assign(has_ended, ends);
                }
                w.push(Statement::BreakIf(ends));
            }
            w.assign_all(&late.0, &late.1);
        };
        match (count, polling) {
            (_, Polling::BetweenStints(has_ended)) => self.in_stints(it, has_ended, turn),
            (Some(count), _) if self.mapping.has_cheap_retry(self.values, it) => self.retry_turns(it, count, turn),
            (Some(count), _) => self.by_stretches(it, count, |this, stretch| {
                if polling == Polling::Afterwards && this.forms.overlapped.contains(&it.index) {
                    return this.overlap_turns(it, stretch, is_shared, |this, at, operands, index| {
                        this.accumulate(it.outputs[at].gather, &accumulators[at], operands, index)
                    });
                }
                let take = |this: &mut Self, place| {
                    let index = stretch.enter(this, place);
                    turn(this, index)
                };
                if is_shared {
                    this.share(0.into(), stretch.len, take)
                } else {
                    w.count(0, stretch.len, 1, |at| take(this, at))
                }
            }),
            (None, _) => w.forever(|| turn(self, 0.into())),
        }
        if let Some(count) =
            count.filter(|_| polling == Polling::Afterwards && !self.is_divided && w.kernel().clock.is_some())
        {
            // Loops within shared turns cannot count their own.
            self.is_divided = is_shared;
            let cost = self.turn_cost(&it.body);
            self.is_divided = false;
            self.count_turns(if is_shared { w.div(count, self.mapping.lanes as i32) } else { count }, cost);
        }
        std::iter::zip(last_checks, last_failures).for_each(|(check, failed)| self.raise(failed.into(), check.2));
        self.storage.holders = holders;
        std::iter::zip(arrays, homes).for_each(|(carried, home)| self.hold(carried.result, home));
        it.outputs
            .iter()
            .zip(accumulators)
            .for_each(|(output, accumulator)| self.conclude(it, output, accumulator, is_shared));
    }

    fn accumulator(&mut self, it: &Loop, output: &Output, is_spent: bool, is_shared: bool) -> Accumulator {
        let (w, result, element) = (self.w, output.results[0], self.values[output.operands[0]].ty.scalar());
        match output.gather {
            Gather::Collect => {
                let tile = if is_shared { self.fresh_tile(result) } else { None };
                Accumulator::Array(tile.unwrap_or_else(|| self.fresh(result, it.turns())))
            }
            Gather::Filter => Accumulator::Filtered(self.fresh(result, it.turns()), w.declare(0)),
            Gather::Scan(operator) => {
                Accumulator::Tuples(operator, output.results.iter().map(|&part| self.fresh(part, it.turns())).collect())
            }
            Gather::Reduce(operator) if is_shared && !operator.commutes() => {
                let parts = operator.scalars(element).into_iter().map(|part| self.spare(part, it.turns(), result));
                Accumulator::Tuples(operator, parts.collect())
            }
            Gather::Histogram(operator) => {
                Accumulator::Histogram(self.begin_histogram(it, output, operator, is_spent, is_shared))
            }
            reduction => Accumulator::State(reduction.start(w, element).into_iter().map(|it| w.declare(it)).collect()),
        }
    }

    fn accumulate(&mut self, gather: Gather, accumulator: &Accumulator, operands: Vec<Atom>, index: Atom) {
        let w = self.w;
        match *accumulator {
            Accumulator::Array(slot) => self.store_once(slot, index, operands[0]),
            // A value that is not kept is overwritten, which costs less than a branch.
            Accumulator::Filtered(slot, kept) => {
                self.store_once(slot, kept.into(), operands[0]);
                w.assign(kept, w.add(kept, w.convert(Scalar::Int, operands[1])));
            }
            Accumulator::Tuples(_, ref parts) => {
                std::iter::zip(parts, operands).for_each(|(&part, value)| self.store_once(part, index, value))
            }
            Accumulator::Histogram(histogram) => self.add_to_histogram(histogram, &operands, index),
            Accumulator::State(ref state) => w.assign_all(state, &gather.step(w, &atoms(state), &operands, index)),
        }
    }

    fn conclude(&mut self, it: &Loop, output: &Output, accumulator: Accumulator, is_shared: bool) {
        match accumulator {
            Accumulator::Array(_) => {}
            Accumulator::Filtered(slot, kept) => self.set_size(slot, kept.into()),
            Accumulator::Tuples(operator, parts) => {
                let count = self.atom(it.turns());
                if !output.gather.is_reduction() {
                    return self.scan_in_place(operator, &parts, count);
                }
                let total = self.reduce_in_order(operator, &parts, count);
                self.atoms.extend(std::iter::zip(output.results.clone(), total));
                self.release(output.results[0]);
            }
            Accumulator::Histogram(histogram) => self.end_histogram(histogram, output.results[0], it.turns()),
            Accumulator::State(state) => {
                let state = if is_shared { self.across_lanes(output.gather, &atoms(&state)) } else { atoms(&state) };
                self.atoms.extend(std::iter::zip(output.results.clone(), output.gather.finish(&state)));
            }
        }
    }
}

/// The arrays that a loop reads in its turns.
fn read_within(it: &Loop) -> FxHashSet<ValueId> {
    it.body.ops.iter().flat_map(Op::reads).chain(it.yielded()).collect()
}
