//! All that R code can change, with a trail that lets the profiler take changes back.

use super::frames::{Frame, Invoked};
use crate::syntax::Name;
use crate::value::{Id, Value};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Variable(Id, Name),
    /// A promise's value, once it is forced.
    Promise(Id),
    /// Whether the item is on its way to this target.
    Jumped(Id),
    /// The value that it takes there.
    Result(Id),
    Stream,
    /// The options that the item has set, each under its name.
    Options,
    /// The steps that R is to take afterwards for their effects.
    Effects,
}

impl Slot {
    pub fn owner(&self) -> Id {
        match self {
            &(Slot::Variable(id, _) | Slot::Promise(id) | Slot::Jumped(id) | Slot::Result(id)) => id,
            Slot::Stream | Slot::Options | Slot::Effects => Id(0),
        }
    }
}

/// A point that the state can go back to.
#[derive(Clone, Copy)]
pub struct Savepoint {
    trail: usize,
    first_id: Id,
}

impl Savepoint {
    /// Whether `id` was made before this point.
    pub fn knows(self, id: Id) -> bool {
        id < self.first_id
    }

    pub fn earlier(self, other: Savepoint) -> Savepoint {
        if self.first_id <= other.first_id { self } else { other }
    }
}

#[derive(Default)]
pub struct State {
    slots: FxHashMap<Slot, Value>,
    trail: Vec<(Slot, Value)>,
    frames: FxHashMap<Id, Frame>,
    last_id: u32,
}

impl State {
    pub fn new_id(&mut self) -> Id {
        self.last_id += 1;
        Id(self.last_id)
    }

    pub fn new_frame(&mut self, frame: Frame) -> Id {
        let id = self.new_id();
        self.frames.insert(id, frame);
        id
    }

    pub fn frame(&self, id: Id) -> &Frame {
        &self.frames[&id]
    }

    /// `first`, the frame that called it, and so on.
    pub fn callers(&self, first: Option<Id>) -> impl Iterator<Item = Id> {
        std::iter::successors(first, |&frame| self.frame(frame).caller)
    }

    /// The frame that holds the variables of this one.
    pub fn home(&self, frame: Id) -> Id {
        if let Invoked::Among(home) = self.frame(frame).invoked { home } else { frame }
    }

    pub fn variable(&self, frame: Id, name: &Name) -> Slot {
        Slot::Variable(self.home(frame), name.clone())
    }

    pub fn get(&self, slot: &Slot) -> Value {
        self.slots.get(slot).cloned().unwrap_or(Value::Unbound)
    }

    pub fn set(&mut self, slot: Slot, value: Value) {
        let old = self.slots.insert(slot.clone(), value);
        self.trail.push((slot, old.unwrap_or(Value::Unbound)));
    }

    pub fn mark(&self) -> Savepoint {
        Savepoint { trail: self.trail.len(), first_id: Id(self.last_id + 1) }
    }

    /// The slots that differ from what they were at `mark`, in the order of their first change.
    pub fn changes(&self, mark: Savepoint) -> Vec<(Slot, Value)> {
        let mut seen = FxHashSet::default();
        let first_changes = self.trail[mark.trail..].iter().filter(|(slot, _)| seen.insert(slot));
        let changes = first_changes.map(|(slot, old)| (slot, old, self.get(slot)));
        changes.filter(|(_, old, new)| *old != new).map(|(slot, _, new)| (slot.clone(), new)).collect()
    }

    /// What a slot held at `mark`.
    pub fn before(&self, mark: Savepoint, slot: &Slot) -> Value {
        self.trail[mark.trail..].iter().find(|it| it.0 == *slot).map_or_else(|| self.get(slot), |it| it.1.clone())
    }

    /// Whether anything that existed at `mark` has changed, promises aside.
    pub fn has_effects(&self, mark: Savepoint) -> bool {
        let is_seen = |slot: &Slot| mark.knows(slot.owner()) && !matches!(slot, Slot::Promise(_));
        self.trail[mark.trail..].iter().any(|(slot, old)| is_seen(slot) && self.get(slot) != *old)
    }

    pub fn undo(&mut self, mark: Savepoint) {
        for (slot, old) in self.trail.drain(mark.trail..).rev() {
            match old {
                Value::Unbound => self.slots.remove(&slot),
                old => self.slots.insert(slot, old),
            };
        }
    }

    /// Drops the changes to frames and promises that were made since `mark` and that nothing can reach.
    pub fn keep_reachable(&self, mark: Savepoint, value: &Value, changes: &mut Vec<(Slot, Value)>) {
        let mut pending = Vec::new();
        value.owners(&mut pending);
        changes.iter().filter(|(slot, _)| mark.knows(slot.owner())).for_each(|(_, value)| value.owners(&mut pending));
        let mut reached = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if !mark.knows(id) && reached.insert(id) {
                pending.extend(
                    self.frames.get(&id).iter().flat_map(|it| it.parent.frame().into_iter().chain([self.home(id)])),
                );
                changes.iter().filter(|(slot, _)| slot.owner() == id).for_each(|(_, value)| value.owners(&mut pending));
            }
        }
        changes.retain(|(slot, _)| mark.knows(slot.owner()) || reached.contains(&slot.owner()));
    }
}
