//! The guess at what the turns of a loop change, and what one profiled turn teaches about it.

use super::context::Scopes;
use super::state::Slot;
use crate::host::Kind;
use crate::ir::bounds::{constant_difference, first_difference};
use crate::ir::{MAX_LENGTH, Range, Scalar, Type, ValueId};
use crate::sites::Eval;
use crate::value::{Leaf, Promise, Shape, Value, Vector};
use std::rc::Rc;

/// A tree would have its guess double in size for ever.
const DEEPEST_GUESS: usize = 7;

/// A slot that turns change.
pub struct Carried {
    pub slot: Slot,
    pub shape: Shape,
    pub leaves: Vec<Motion>,
}

/// What the turns do to a leaf.
#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Still,
    /// A length to which each turn adds so much, as in `x <- c(x, y)`. It follows from the index, and is not carried.
    Grows(i32),
    Varies(Type, Range),
}

#[derive(Clone, Copy)]
pub struct Turns {
    /// `None` unless the loop takes just so many.
    pub count: Option<ValueId>,
    pub index: ValueId,
    pub may_peel: bool,
}

pub enum Lesson {
    Settled,
    Widened,
    ForceAhead(Vec<Rc<Promise>>),
    Peel,
}

impl Scopes<'_> {
    /// A variable that the loop assigns is taken to keep its type and length.
    pub fn guess(&mut self, slot: &Slot, carried: &mut Vec<Carried>) {
        match (slot, self.entry_value(slot)) {
            (Slot::Variable(frame, name), Value::Unbound) if !self.is_tracked(*frame, name) => {
                self.state.set(slot.clone(), Value::Poison);
            }
            (_, Value::Vector(vector)) if vector.kind != Kind::Character => {
                let value = Vector { origin: None, ..(*vector).clone() }.into();
                let shape = self.shape_of(&value);
                let leaves = self.flatten(&value, &shape);
                // After the tag come the elements, or the length and the array.
                let data = match shape {
                    Shape::Vector { registers: Some(len), .. } => 1..1 + len,
                    _ => 2..3,
                };
                let motion = |(at, leaf): (usize, Leaf)| {
                    leaf.value.filter(|_| data.contains(&at)).map_or(Motion::Still, |it| self.widened(it, it))
                };
                carried.push(Carried {
                    slot: slot.clone(),
                    shape,
                    leaves: leaves.into_iter().enumerate().map(motion).collect(),
                });
            }
            _ => {}
        }
    }

    pub fn entry_value(&self, slot: &Slot) -> Value {
        match self.state.get(slot) {
            Value::Tentative(_) => Value::Unbound,
            value if self.must_stay_argument(slot, &value) => value,
            value => self.peek_now(value),
        }
    }

    fn widened(&self, a: ValueId, b: ValueId) -> Motion {
        let (ty, range) = (self.ir.ty(a).join(self.ir.ty(b)), self.ir.range(a).join(self.ir.range(b)));
        // A double's sign is not worth another look at the loop.
        let range = match ty.scalar() {
            Scalar::Int if range != Range::NONE => range.widen(),
            Scalar::Double if range != Range::NONE => Range::ANY,
            _ => range,
        };
        Motion::Varies(ty, range)
    }

    /// Compares the end of a turn with the guess, and widens the guess. The state is as it was before the loop.
    pub fn learn(
        &mut self,
        turns: Turns,
        carried: &mut Vec<Carried>,
        heads: &[Vec<ValueId>],
        ends: Vec<(Slot, Value)>,
    ) -> Eval<Lesson> {
        let promise = |(slot, _): &(Slot, Value)| if let Slot::Promise(id) = slot { self.movable(*id) } else { None };
        let ahead: Vec<_> = ends.iter().filter_map(promise).collect();
        if !ahead.is_empty() {
            return Ok(Lesson::ForceAhead(ahead));
        }
        let mut lesson = Lesson::Settled;
        for (slot, next) in ends {
            let initial = self.entry_value(&slot);
            if matches!((&slot, &initial), (Slot::Variable(frame, name), Value::Unbound) if !self.is_tracked(*frame, name))
            {
                return self.track(&slot);
            }
            let (initial_shape, next_shape) = (self.shape_of(&initial), self.shape_of(&next));
            let comes_back = next_shape.alternatives().iter().any(|shape| self.are_alike(shape, &initial_shape));
            if turns.may_peel && !comes_back && !matches!(initial, Value::Never | Value::Choice(_)) {
                return Ok(Lesson::Peel);
            }
            let known = carried.iter().position(|it| it.slot == slot);
            let shape = self.join(known.map_or(&initial_shape, |at| &carried[at].shape), &next_shape)?;
            if slot != Slot::Effects && shape.nesting() > DEEPEST_GUESS.max(initial_shape.nesting()) {
                return self.refuse(
                    "lists are nested more deeply at each pass or call",
                    "keep the nodes of a tree in vectors",
                );
            }
            let same_shape = known.filter(|&at| carried[at].shape == shape);
            let (initials, nexts) = (self.flatten(&initial, &shape), self.flatten(&next, &shape));
            let leaves = std::iter::zip(&initials, &nexts).enumerate().map(|(place, (initial, next))| {
                let head = same_shape.map_or(initial.value, |at| heads[at].get(place).copied());
                let guessed = same_shape.map_or(Motion::Still, |at| carried[at].leaves[place]);
                let is_length = nexts.get(place + 1).is_some_and(|it| it.ty.is_array() && it.length == next.value);
                let growth = if is_length { self.growth(turns, guessed, head, next.value) } else { None };
                growth.unwrap_or_else(|| self.motion(guessed, head, next.value))
            });
            let guess = Carried { slot, leaves: leaves.collect(), shape };
            match known {
                Some(at) if carried[at].shape == guess.shape && carried[at].leaves == guess.leaves => continue,
                Some(at) => carried[at] = guess,
                None => carried.push(guess),
            }
            lesson = Lesson::Widened;
        }
        Ok(lesson)
    }

    /// The guess for a leaf that a turn takes from `head` to `next`.
    fn motion(&self, guessed: Motion, head: Option<ValueId>, next: Option<ValueId>) -> Motion {
        let ir = self.ir;
        match (guessed, head, next) {
            (Motion::Grows(_), ..) => Motion::Varies(Type::Scalar(Scalar::Int), Range::LENGTH),
            (Motion::Varies(ty, range), Some(head), Some(next))
                if ty == ir.ty(head).join(ir.ty(next)) && ir.range(next).within(range) =>
            {
                guessed
            }
            (_, Some(head), Some(next)) if head != next => self.widened(head, next),
            (_, None, Some(next)) if ir.as_whole(next).is_some() => Motion::Varies(ir.ty(next), ir.range(next)),
            (_, None, Some(next)) => self.widened(next, next),
            _ => guessed,
        }
    }

    /// The first turn suggests how a length grows, and a turn profiled on that guess must bear it out.
    fn growth(&self, turns: Turns, guessed: Motion, head: Option<ValueId>, next: Option<ValueId>) -> Option<Motion> {
        let (count, head, next) = (turns.count?, head?, next?);
        let step = match guessed {
            Motion::Still => first_difference(&self.ir.values(), next, head, turns.index).filter(|&step| step > 0),
            Motion::Grows(step) => constant_difference(&self.ir.values(), next, head).filter(|&it| it == step.into()),
            Motion::Varies(..) => None,
        }?;
        let fits = || guessed != Motion::Still || self.never_negative(&[(head, -1), (count, -step)], MAX_LENGTH.into());
        step.try_into().ok().filter(|_| fits()).map(Motion::Grows)
    }
}
