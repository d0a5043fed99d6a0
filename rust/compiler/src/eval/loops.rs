//! Loops of R code: `for`, `while` and `lapply`. A short one is unrolled. Any other is profiled again and again, with
//! a wider guess at what its turns change, until the guess holds.

use super::budget::Allowance;
use super::context::Profiler;
use crate::ir::{Range, SMALL, Scalar, Type, ValueId};
use crate::scope::{Carried, Lesson, Motion, Savepoint, Slot, Turns};
use crate::sites::{Eval, Stop};
use crate::value::{Attributes, Choice, List, Opaque, Table, Value};
use std::rc::Rc;

/// How many calls, and loops over vectors, an unrolled loop may come to.
const UNROLL_STEPS: usize = 12_000;
const UNROLL_LOOPS: usize = 2;
/// The most turns that are unrolled because some turn needs its index as a constant.
const MOST_FORCED_TURNS: usize = 512;
const MOST_GUESSES: usize = 40;

pub type Turn<'t, 'a> = dyn FnMut(&mut Profiler<'a>, ValueId) -> Eval<Value> + 't;

#[derive(Clone, Copy)]
pub struct Repetition<'r> {
    /// `None` for a loop that only a jump ends.
    pub count: Option<ValueId>,
    /// Variables that the turns are likely to assign.
    pub assigned: &'r [Slot],
    /// The turns' values are not wanted, so the first may be taken out of the loop.
    pub may_peel: bool,
    /// A `while` or `repeat` of the user's. The library's own come to an end.
    pub may_not_end: bool,
}

impl Repetition<'_> {
    /// A loop of the compiler's own, which is sure to end and is not likely to assign.
    pub fn plain(count: Option<ValueId>) -> Self {
        Repetition { count, assigned: &[], may_peel: false, may_not_end: false }
    }
}

impl<'a> Profiler<'a> {
    /// The list of the turns' values.
    pub fn repeat(&mut self, repetition: Repetition, turn: &mut Turn<'_, 'a>) -> Eval<Value> {
        self.settle()?;
        let count = repetition.count.and_then(|count| self.ir.as_whole(count));
        if let Some(count @ 0..=1) = count {
            return self.unroll(count as usize, turn);
        }
        if let Some(count) = count.filter(|&count| count as usize <= SMALL) {
            let own = Allowance { steps: self.budget.steps + UNROLL_STEPS, loops: self.ir.loops() + UNROLL_LOOPS };
            let outer = self.budget.allowance;
            self.budget.allowance = outer.or(Some(own));
            let attempt = self.arm(|cx| cx.unroll(count as usize, turn));
            self.budget.allowance = outer;
            if !matches!(attempt.outcome, Err(Stop::TooBig)) {
                return self.accept(attempt);
            }
        }
        if self.budget.allowance.is_some() {
            return Err(Stop::TooBig);
        }
        let rolled = self.rolled.len();
        let attempt = self.arm(|cx| cx.roll(repetition, turn));
        match (&attempt.outcome, repetition.count.zip(self.forced_turns(repetition))) {
            (&Err(Stop::Unroll(depth)), Some((count, turns))) if depth == rolled => {
                self.decide(self.ir.eq(count, turns as i32));
                self.unroll(turns, turn)
            }
            _ => self.accept(attempt),
        }
    }

    /// How many turns the loop has in this call, if they are few enough to unroll for a turn that needs it.
    fn forced_turns(&self, repetition: Repetition) -> Option<usize> {
        let count = repetition.count.filter(|&count| self.ir.is_uniform(count))?;
        let most = if self.ir.as_const(count).is_some() { MOST_FORCED_TURNS } else { SMALL };
        Some(self.sample(count).as_whole()? as usize).filter(|&turns| turns <= most)
    }

    pub fn unroll(&mut self, count: usize, turn: &mut Turn<'_, 'a>) -> Eval<Value> {
        let mut values = Vec::new();
        for index in 0..count {
            values.push(turn(self, self.ir.of(index as i32))?);
            if self
                .budget
                .allowance
                .is_some_and(|it| self.budget.steps > it.steps || (count > 1 && self.ir.loops() > it.loops))
            {
                return Err(Stop::TooBig);
            }
        }
        Ok(Value::list(values))
    }

    fn roll(&mut self, repetition: Repetition, turn: &mut Turn<'_, 'a>) -> Eval<Value> {
        let mut carried = Vec::new();
        repetition.assigned.iter().for_each(|slot| self.guess(slot, &mut carried));
        for _ in 0..MOST_GUESSES {
            let mut lesson = Lesson::Settled;
            let attempt = self.arm(|cx| cx.try_guess(repetition, &mut carried, turn, &mut lesson));
            match lesson {
                Lesson::Settled => return self.accept(attempt),
                Lesson::Widened => {}
                Lesson::ForceAhead(promises) => {
                    promises.into_iter().try_for_each(|promise| self.force_ahead(promise))?;
                    carried.clear();
                    repetition.assigned.iter().for_each(|slot| self.guess(slot, &mut carried));
                }
                Lesson::Peel => return self.peel(repetition, turn),
            }
        }
        self.unsupported("the variables of this loop never settle into one form")
    }

    /// The constant, for an integer that has only one value, such as the type of what a turn returns.
    fn narrowed(&self, value: ValueId) -> ValueId {
        match self.ir.range(value) {
            Range { low, high, .. } if low == high && self.ir.ty(value) == Type::Scalar(Scalar::Int) => {
                self.ir.of(low as i32)
            }
            _ => value,
        }
    }

    fn peel(&mut self, repetition: Repetition, turn: &mut Turn<'_, 'a>) -> Eval<Value> {
        let ir = self.ir;
        self.branch(repetition.count.map_or(ir.of(true), |count| ir.lt(0, count)), |cx, runs| {
            if runs {
                let is_unset = |slot: &&Slot| matches!(cx.state.get(slot), Value::Unbound | Value::Poison);
                let temporaries: Vec<_> = repetition.assigned.iter().filter(is_unset).collect();
                turn(cx, ir.of(0))?;
                temporaries.into_iter().for_each(|slot| cx.drop_if_put_off(slot));
                let count = repetition.count.map(|count| ir.max(ir.sub(count, 1), 0));
                cx.repeat(Repetition { count, may_peel: false, ..repetition }, &mut |cx, index| {
                    turn(cx, ir.add(index, 1))
                })?;
            }
            Ok(Value::Null)
        })
    }

    /// Such a value loses parts if a loop carries it, so it is kept only once a later read shows that it must be.
    fn drop_if_put_off(&mut self, slot: &Slot) {
        if let Slot::Variable(frame, name) = slot
            && !self.is_tracked(*frame, name)
            && self.state.get(slot).has_within(&|it| matches!(it, Value::Later(_)))
        {
            self.state.set(slot.clone(), Value::Poison);
        }
    }

    /// Builds the loop on the guess in `carried`. If the guess fails, `lesson` says so and the result is void.
    fn try_guess(
        &mut self,
        repetition: Repetition,
        carried: &mut Vec<Carried>,
        turn: &mut Turn<'_, 'a>,
        lesson: &mut Lesson,
    ) -> Eval<Value> {
        let ir = self.ir;
        let entry = self.state.mark();
        let initials: Vec<_> = carried.iter().map(|it| self.flatten(&self.entry_value(&it.slot), &it.shape)).collect();
        let mut open = ir.open_loop(repetition.count);
        open.may_not_end = repetition.may_not_end;
        let mut heads = Vec::new();
        for (it, initial) in carried.iter().zip(&initials) {
            let leaves = std::iter::zip(&it.leaves, initial).map(|(motion, &leaf)| match *motion {
                Motion::Varies(ty, range) => {
                    self.narrowed(ir.carry(&mut open, leaf.value.unwrap_or_else(|| ir.filler(ty, range)), ty, range))
                }
                Motion::Grows(step) => ir.add(self.fill(leaf, None), ir.mul(open.index, step)),
                Motion::Still => self.fill(leaf, None),
            });
            heads.push(leaves.collect::<Vec<_>>());
            // An item that had jumped would not be here.
            if !matches!(it.slot, Slot::Jumped(_) | Slot::Result(_)) {
                let value = self.rebuild(&it.shape, &mut heads[heads.len() - 1].iter().copied());
                self.state.set(it.slot.clone(), value);
            }
        }

        let head = self.state.mark();
        let can_unroll = self.forced_turns(repetition).is_some();
        self.rolled.push(can_unroll.then_some(open.index));
        let outcome = self.scope_of_turn(|cx| turn(cx, open.index));
        let ends = self.end_of_turn(head, carried, outcome, can_unroll);
        self.rolled.pop();
        let learned = ends.and_then(|(value, ends)| {
            let proceed = ir.not(self.has_left());
            let next_values: Vec<_> = carried.iter().map(|it| self.entry_value(&it.slot)).collect();
            self.state.undo(entry);
            let count = repetition.count.filter(|_| ir.as_bool(proceed) == Some(true));
            *lesson =
                self.learn(Turns { count, index: open.index, may_peel: repetition.may_peel }, carried, &heads, ends)?;
            Ok((value, proceed, next_values))
        });
        let (value, proceed, next_values) = match learned {
            Ok(learned) if matches!(lesson, Lesson::Settled) => learned,
            unsettled => {
                ir.leave();
                self.state.undo(entry);
                return unsettled.map_or_else(|stop| self.loop_stopped(repetition, stop), |_| Ok(Value::Never));
            }
        };

        let mut nexts = Vec::new();
        for ((it, head), next) in carried.iter().zip(&heads).zip(&next_values) {
            let leaves = self.flatten(next, &it.shape).into_iter().zip(head).zip(&it.leaves);
            nexts.extend(
                leaves
                    .filter(|(_, motion)| matches!(motion, Motion::Varies(..)))
                    .map(|((leaf, &head), _)| leaf.value.unwrap_or(head)),
            );
        }
        let shape = self.shape_of(&value);
        let gatherings: Vec<_> = self
            .flatten(&value, &shape)
            .into_iter()
            .map(|leaf| self.gather_leaf(&mut open, &mut nexts, leaf))
            .collect();
        let results = ir.close_loop(open, nexts, Some(proceed));
        let mut finals = results.carried.iter().map(|&it| self.narrowed(it)).collect::<Vec<_>>().into_iter();
        for (it, initial) in carried.iter().zip(initials) {
            let mut leaves = std::iter::zip(&it.leaves, initial).filter_map(|(motion, leaf)| match *motion {
                Motion::Varies(..) => finals.next(),
                Motion::Grows(step) => Some(ir.add(self.fill(leaf, None), ir.mul(repetition.count?, step))),
                Motion::Still => Some(self.fill(leaf, None)),
            });
            let value = self.rebuild(&it.shape, &mut leaves);
            self.state.set(it.slot.clone(), value);
        }
        let Some(len) = repetition.count else { return Err(Stop::Jumped) };
        let columns = gatherings.iter().map(|it| it.finish(&results)).collect();
        Ok(Table { len, shape, columns, is_packed: true, attributes: Attributes::default() }.into())
    }

    /// A turn that is bound to fail matters only to items that take one.
    fn loop_stopped(&mut self, repetition: Repetition, stop: Stop) -> Eval<Value> {
        match (stop, repetition.count) {
            (Stop::Rare(rare), Some(count)) if !rare.is_refusal() => {
                self.ir.check(self.ir.lt(0, count), self.site_of(&rare));
                Ok(Value::list(vec![]))
            }
            (stop, _) => Err(stop),
        }
    }

    /// The turn's value, and the slots from before the loop that it changed or that are carried.
    fn end_of_turn(
        &mut self,
        head: Savepoint,
        carried: &[Carried],
        outcome: Eval<Value>,
        can_unroll: bool,
    ) -> Eval<(Value, Vec<(Slot, Value)>)> {
        let value = match outcome {
            Err(Stop::Jumped) => Value::Never,
            outcome => outcome?,
        };
        let mut slots: Vec<_> = carried.iter().map(|it| it.slot.clone()).collect();
        for (slot, _) in self.state.changes(head) {
            if head.knows(slot.owner()) && !slots.contains(&slot) {
                slots.push(slot);
            }
        }
        let mut ends = Vec::new();
        for slot in slots {
            let is_poisoned = self.state.before(head, &slot) == Value::Poison;
            if !is_poisoned {
                let value = self.detach(&self.entry_value(&slot), head, can_unroll)?;
                if !matches!(slot, Slot::Promise(_)) {
                    self.state.set(slot.clone(), value.clone());
                }
                ends.push((slot, value));
            }
        }
        Ok((self.detach(&value, head, can_unroll)?, ends))
    }

    /// The value without what refers to frames of one turn, which the next turn overwrites.
    fn detach(&self, value: &Value, head: Savepoint, can_unroll: bool) -> Eval<Value> {
        let mut owners = Vec::new();
        value.owners(&mut owners);
        let detach_all =
            |values: &[Value]| values.iter().map(|it| self.detach(it, head, can_unroll)).collect::<Eval<_>>();
        match value {
            _ if owners.into_iter().all(|owner| head.knows(owner)) => Ok(value.clone()),
            Value::Later(_) => Ok(Value::Opaque(Opaque::Unknown)),
            Value::List(list) => Ok(List { elements: detach_all(&list.elements)?, ..(**list).clone() }.into()),
            Value::Choice(it) => {
                Ok(Value::Choice(Rc::new(Choice { alternatives: detach_all(&it.alternatives)?, ..**it })))
            }
            _ if can_unroll => Err(Stop::Unroll(self.rolled.len() - 1)),
            _ => self.unsupported("a function that one pass of a loop makes is kept for later"),
        }
    }
}
