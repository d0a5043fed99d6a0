//! Storage for arrays, by liveness.
//!
//! A short array is private. Any other has a *slot*: an offset and a capacity in the worker's arena, from which it
//! takes more when it must. A dead array's slot serves the next, a change to a dying array is made in place, and at the
//! end of a turn or an arm two slots trade their memory, so that nothing is copied.

use super::state::{Arena, Lowering, Place, Reservation, Room, Slot, SlotId};
use crate::ir::*;
use crate::kernel::{Atom, Atomic, CallArgument, MemoryId, Port, Space, Statement, Var};
use crate::passes::terms::{MOST_TERMS, TILE};

/// The longest private array of a lone lane, and the most elements of all its private arrays.
const PRIVATE_LENGTH: u32 = 64;
const PRIVATE_TOTAL: u32 = 2048;

impl Lowering<'_> {
    /// How far apart consecutive elements of an arena lie. Work-items with an item each interleave theirs.
    pub(super) fn stride(&self) -> u32 {
        self.mapping.group_size / self.mapping.lanes
    }

    fn arena(&mut self, element: Scalar) -> Arena {
        let (w, worker, stride) = (self.w, self.worker, self.stride());
        *self.storage.arenas.entry(element).or_insert_with(|| {
            w.within(worker.prologue, || {
                let capacity = w.port(Port::ScratchCapacity(element.into()), Scalar::Int);
                let first = w.mul(w.mul(w.long(worker.group), w.long(capacity)), i64::from(stride));
                let start = if stride > 1 { w.add(first, w.long(worker.member)) } else { first };
                Arena { start, available: w.min(capacity, MAX_LENGTH - 1), taken: w.declare(0) }
            })
        })
    }

    fn private_length(&self, ty: Type) -> Option<u32> {
        let limit =
            if self.mapping.lanes > 1 || self.storage.private > PRIVATE_TOTAL { SMALL as u32 } else { PRIVATE_LENGTH };
        ty.length().filter(|&length| length <= limit)
    }

    /// A slot that no live array has. `ty` says whether it can be private.
    pub(super) fn free_slot(&mut self, ty: Type) -> SlotId {
        let (w, element, length) = (self.w, ty.scalar(), self.private_length(ty));
        let suits = |(at, slot): &(usize, &Slot)| {
            let is_alike = matches!((slot.room, length), (Room::Arena { .. }, None))
                || matches!(slot.room, Room::Private(own) if Some(own) == length && own > SMALL as u32);
            slot.element == element && is_alike && !self.storage.holders.contains_key(&SlotId::new(*at))
        };
        if let Some((at, _)) = self.storage.slots.iter().enumerate().find(suits) {
            return SlotId::new(at);
        }
        self.storage.private += length.unwrap_or(0);
        let (space, room) = match length {
            Some(length) => (Space::Private(length.max(1)), Room::Private(length)),
            None => {
                self.arena(element);
                let [offset, capacity, size] = w.within(self.worker.prologue, || [0; 3].map(|zero| w.declare(zero)));
                (Space::Global(Port::Scratch(element.into())), Room::Arena { offset, capacity, size })
            }
        };
        self.storage.slots.push(Slot { memory: w.memory(space, element), element, room });
        SlotId::new(self.storage.slots.len() - 1)
    }

    pub(super) fn hold(&mut self, array: ValueId, slot: SlotId) {
        self.storage.holders.insert(slot, array);
        self.places.insert(array, Place::Slot(slot));
    }

    pub(super) fn release(&mut self, array: ValueId) {
        self.storage.holders.retain(|_, holder| *holder != array);
    }

    /// A slot for a new array of this length.
    pub(super) fn fresh(&mut self, array: ValueId, length: ValueId) -> SlotId {
        let slot = self.free_slot(self.values[array].ty);
        self.hold(array, slot);
        self.reserve_for(slot, length, None);
        slot
    }

    /// Local memory for an array that lanes fill together, if it is a tile and there is room.
    pub(super) fn fresh_tile(&mut self, array: ValueId) -> Option<SlotId> {
        let element = self.values[self.tiles.get(&array).copied()?].ty.scalar();
        let is_free = |slot: &SlotId| self.element(*slot) == element && !self.storage.holders.contains_key(slot);
        let slot = self.storage.tiles.iter().copied().find(is_free).or_else(|| {
            (self.storage.tiles.len() < MOST_TERMS).then(|| {
                let (slot, length) = (SlotId::new(self.storage.slots.len()), TILE as u32);
                let memory = self.w.memory(Space::Local(length), element);
                self.storage.slots.push(Slot { memory, element, room: Room::Private(length) });
                self.storage.tiles.push(slot);
                slot
            })
        })?;
        self.hold(array, slot);
        Some(slot)
    }

    /// A slot in an arena for the work of making `result`, until that is released.
    pub(super) fn spare(&mut self, element: Scalar, length: ValueId, result: ValueId) -> SlotId {
        let slot = self.free_slot(Type::Array { element, length: None });
        self.storage.holders.insert(slot, result);
        self.reserve_for(slot, length, None);
        slot
    }

    /// The same, for a length that no value of the program has.
    pub(super) fn spare_of(&mut self, element: Scalar, length: Atom, result: ValueId) -> SlotId {
        let slot = self.free_slot(Type::Array { element, length: None });
        self.storage.holders.insert(slot, result);
        self.reserve(slot, length, None);
        slot
    }

    /// Frees the spare slots of `result`, but for the one that has it.
    pub(super) fn keep(&mut self, result: ValueId, slot: SlotId) {
        self.release(result);
        self.hold(result, slot);
    }

    /// A spare slot, for a length that is likely within that of `model`.
    pub(super) fn spare_like(&mut self, element: Scalar, model: SlotId, length: Atom, result: ValueId) -> SlotId {
        let slot = self.spare_of(element, length, result);
        self.expect_as_much(slot, model);
        slot
    }

    pub(super) fn expect_length(&mut self, slot: SlotId, extents: Vec<ValueId>) {
        self.storage.reservations.push(Reservation { slot: slot.index(), element: self.element(slot), extents });
    }

    fn expect_as_much(&mut self, slot: SlotId, model: SlotId) {
        let alike = self.storage.reservations.iter().filter(|it| it.slot == model.index());
        let lengths: Vec<_> = alike.take(4).map(|it| it.extents.clone()).collect();
        lengths.into_iter().for_each(|extents| self.expect_length(slot, extents));
    }

    pub(super) fn element(&self, slot: SlotId) -> Scalar {
        self.storage.slots[slot.index()].element
    }

    pub(super) fn size(&self, slot: SlotId) -> Atom {
        match self.storage.slots[slot.index()].room {
            Room::Private(length) => (length as i32).into(),
            Room::Arena { size, .. } => size.into(),
        }
    }

    pub(super) fn reserve_for(&mut self, slot: SlotId, length: ValueId, kept: Option<Atom>) {
        if self.is_in_arena(slot) {
            self.expect_length(slot, vec![length]);
        }
        let length = self.atom(length);
        self.reserve(slot, length, kept);
    }

    /// Makes room for `length` elements, of which the first `kept` stay as they are.
    fn reserve(&mut self, id: SlotId, length: Atom, kept: Option<Atom>) {
        let (w, slot) = (self.w, self.storage.slots[id.index()]);
        let Room::Arena { offset, capacity, size } = slot.room else { return };
        let Arena { available, taken, .. } = self.arena(slot.element);
        w.when(w.lt(capacity, length), || {
            let doubled = w.mul(w.min(capacity, i32::MAX / 2), 2);
            let (start, granted) = (w.copy(taken.into()), w.min(w.max(length, doubled), w.sub(i32::MAX, taken)));
            w.assign(taken, w.add(start, granted));
            w.when(w.lt(available, taken), || w.push(Statement::Leave));
            if let Some(kept) = kept {
                self.share(0.into(), kept, |this, index| {
                    w.store(slot.memory, this.arena_address(slot.element, start, index), this.load_slot(id, index));
                });
            }
            w.assign_all(&[offset, capacity], &[start, granted]);
        });
        w.assign(size, length);
    }

    pub(super) fn set_size(&self, slot: SlotId, length: Atom) {
        if let Room::Arena { size, .. } = self.storage.slots[slot.index()].room {
            self.w.assign(size, length);
        }
    }

    pub(super) fn is_in_arena(&self, slot: SlotId) -> bool {
        matches!(self.storage.slots[slot.index()].room, Room::Arena { .. })
    }

    fn arena_address(&self, element: Scalar, offset: Atom, index: Atom) -> Atom {
        let (w, stride) = (self.w, i64::from(self.stride()));
        let place = w.long(w.add(offset, index));
        w.add(self.storage.arenas[&element].start, if stride > 1 { w.mul(place, stride) } else { place })
    }

    fn address(&self, slot: SlotId, index: Atom) -> (MemoryId, Atom) {
        match self.storage.slots[slot.index()] {
            Slot { memory, element, room: Room::Arena { offset, .. } } => {
                (memory, self.arena_address(element, offset.into(), index))
            }
            Slot { memory, .. } => (memory, index),
        }
    }

    pub(super) fn as_argument(&self, slot: SlotId, is_written: bool) -> CallArgument {
        let (memory, offset) = self.address(slot, 0.into());
        CallArgument::Memory { memory, offset, is_written }
    }

    /// The array where it is, or else a copy that lasts until `result` is released.
    pub(super) fn for_reading(&mut self, array: ValueId, result: ValueId) -> CallArgument {
        let element = self.values[array].ty.scalar();
        match (&self.values[array].def, self.places.get(&array)) {
            (&Def::Input { source, .. }, _) => {
                let memory = self.host_memory(Port::Input(source, element), element);
                CallArgument::Memory { memory, offset: 0i64.into(), is_written: false }
            }
            (_, Some(&Place::Slot(slot))) if self.is_in_arena(slot) => self.as_argument(slot, false),
            _ => {
                let copy = self.own_as(array, result, false, Type::Array { element, length: None });
                self.as_argument(copy, false)
            }
        }
    }

    pub(super) fn load_slot(&self, slot: SlotId, index: Atom) -> Atom {
        let (memory, address) = self.address(slot, index);
        self.w.load(memory, address)
    }

    /// Stores an element, on one lane only if all see the slot and have this same element.
    pub(super) fn store_once(&self, slot: SlotId, index: Atom, value: Atom) {
        let (memory, address) = self.address(slot, index);
        self.w.when(self.writes(slot), || self.w.store(memory, address, value));
    }

    /// Whether this lane is one to store in the slot what all have worked out.
    pub(super) fn writes(&self, slot: SlotId) -> Atom {
        if self.is_in_arena(slot) { self.is_writer() } else { true.into() }
    }

    pub(super) fn change_atomically(&self, atomic: Atomic, slot: SlotId, index: Atom, value: Atom) {
        let (var, (memory, index)) = (self.w.new_var(Scalar::Int), self.address(slot, index));
        self.w.push(Statement::Atomic { var, atomic, memory, index, value });
    }

    /// Sets the elements from `start` to `end`.
    pub(super) fn fill(&mut self, slot: SlotId, start: Atom, end: Atom, element: impl FnOnce(&mut Self, Atom) -> Atom) {
        let set = |this: &mut Self, index| {
            let value = element(this, index);
            this.store_once(slot, index, value);
        };
        if self.is_in_arena(slot) {
            self.share(start, end, set)
        } else {
            self.w.count(start, end, 1, |index| set(self, index))
        }
    }

    pub(super) fn get(&mut self, array: ValueId, index: ValueId) -> Atom {
        if let Def::Input { source, .. } = self.values[array].def {
            return self.read_input(source, self.values[array].ty.scalar(), index);
        }
        let (place, index) = (self.place(array), self.atom(index));
        self.load(place, index)
    }

    fn load(&self, place: Place, index: Atom) -> Atom {
        match place {
            Place::Slot(slot) => self.load_slot(slot, index),
            Place::Fixed(memory) => self.received(self.w.load(memory, index)),
        }
    }

    /// Where an array can be read. Scalars are put in memory when they are first indexed.
    fn place(&mut self, array: ValueId) -> Place {
        let (w, element) = (self.w, self.values[array].ty.scalar());
        match &self.values[array].def {
            _ if self.places.contains_key(&array) => self.places[&array],
            &Def::Input { source, .. } => Place::Fixed(self.host_memory(Port::Input(source, element), element)),
            Def::Pack(elements) => {
                let memory = match elements.iter().map(|&it| self.values.constant(it)).collect() {
                    Some(constants) => w.memory(Space::Constant(constants), element),
                    None => {
                        let (memory, atoms) =
                            (w.memory(Space::Private(elements.len() as u32), element), self.atoms_of(elements));
                        w.within(self.block_of(array), || {
                            (0..).zip(atoms).for_each(|(index, atom): (i32, _)| w.store(memory, index, atom))
                        });
                        memory
                    }
                };
                *self.places.entry(array).or_insert(Place::Fixed(memory))
            }
            other => panic!("{array} has no place: {other:?}"),
        }
    }

    /// Copies a whole array into a slot.
    pub(super) fn copy_into(&mut self, slot: SlotId, array: ValueId) {
        let length = match self.values[array].def {
            Def::Empty => return self.set_size(slot, 0.into()),
            Def::Input { length, .. } => {
                self.expect_length(slot, vec![length]);
                self.atom(length)
            }
            Def::Pack(ref elements) if elements.len() <= SMALL => {
                self.reserve(slot, (elements.len() as i32).into(), None);
                return (0..)
                    .zip(self.atoms_of(elements))
                    .for_each(|(index, atom): (i32, _)| self.store_once(slot, index.into(), atom));
            }
            Def::Pack(ref elements) => (elements.len() as i32).into(),
            _ => {
                let Place::Slot(source) = self.places[&array] else { unreachable!("it is pinned") };
                return self.copy_slot(slot, source);
            }
        };
        let source = self.place(array);
        self.copy(slot, source, length);
    }

    fn copy_slot(&mut self, slot: SlotId, source: SlotId) {
        self.expect_as_much(slot, source);
        self.copy(slot, Place::Slot(source), self.size(source));
    }

    fn copy(&mut self, slot: SlotId, source: Place, length: Atom) {
        self.reserve(slot, length, None);
        let length = if let Room::Private(most) = self.storage.slots[slot.index()].room {
            self.w.min(length, most as i32)
        } else {
            length
        };
        self.fill(slot, 0.into(), length, |this, index| this.load(source, index));
    }

    /// Gives `heir` a slot with the contents of `array`: that of `array` itself, if it `is_spent` and the slot suits.
    pub(super) fn own(&mut self, array: ValueId, heir: ValueId, is_spent: bool) -> SlotId {
        self.own_as(array, heir, is_spent, self.values[heir].ty)
    }

    pub(super) fn own_as(&mut self, array: ValueId, heir: ValueId, is_spent: bool, ty: Type) -> SlotId {
        let suits = |slot: SlotId| match self.storage.slots[slot.index()].room {
            Room::Private(length) => ty.length() == Some(length),
            Room::Arena { .. } => self.private_length(ty).is_none(),
        };
        let slot = match self.places.get(&array) {
            Some(&Place::Slot(slot)) if is_spent && suits(slot) => slot,
            _ => {
                let slot = self.free_slot(ty);
                self.copy_into(slot, array);
                slot
            }
        };
        self.hold(heir, slot);
        slot
    }

    pub(super) fn extend(&mut self, result: ValueId, array: ValueId, [from, to, fill]: [ValueId; 3], is_spent: bool) {
        let (slot, [start, end, filler]) =
            (self.own(array, result, is_spent), [from, to, fill].map(|it| self.atom(it)));
        self.reserve_for(slot, to, Some(start));
        self.fill(slot, start, end, |_, _| filler);
    }

    /// Gives `array` a slot of its own with what `source` holds, which is then of no more use.
    pub(super) fn take_over(&mut self, array: ValueId, source: SlotId) {
        let slot = self.free_slot(self.values[array].ty);
        self.hold(array, slot);
        if self.is_in_arena(slot) && self.is_in_arena(source) {
            self.swap(slot, source)
        } else {
            self.copy_slot(slot, source)
        }
    }

    /// The memory of a slot in an arena, with its offset, capacity and size.
    fn parts_of(&self, slot: SlotId) -> (MemoryId, [Var; 3]) {
        match self.storage.slots[slot.index()] {
            Slot { memory, room: Room::Arena { offset, capacity, size }, .. } => (memory, [offset, capacity, size]),
            _ => unreachable!("a private slot cannot move"),
        }
    }

    /// Points a slot that is only read at `array`, or at a copy that lasts until `holder` is released.
    pub(super) fn lend(&mut self, array: ValueId, slot: SlotId, holder: ValueId) {
        let source = match self.places.get(&array) {
            Some(&Place::Slot(own)) if self.is_in_arena(own) => own,
            _ => {
                let copy = self.free_slot(Type::Array { element: self.element(slot), length: None });
                self.storage.holders.insert(copy, holder);
                self.copy_into(copy, array);
                copy
            }
        };
        let [(memory, [offset, ..]), (of_source, [start, ..])] = [slot, source].map(|it| self.parts_of(it));
        self.w.alias(memory, of_source);
        self.w.assign(offset, start);
    }

    /// The slots trade their memory.
    pub(super) fn swap(&mut self, a: SlotId, b: SlotId) {
        let [first, second] = [a, b].map(|slot| self.parts_of(slot));
        self.w.alias(first.0, second.0);
        let values: Vec<Atom> = second.1.into_iter().chain(first.1).map(Into::into).collect();
        self.w.assign_all(&[first.1, second.1].concat(), &values);
    }

    /// Puts each array in its home, all at once. The slots of `owned` arrays may be given up for it.
    pub(super) fn move_into(&mut self, homes: &[SlotId], arrays: &[ValueId], owned: &[ValueId]) {
        // First each array gets a slot that no other needs, unless it is only copied and nothing overwrites it.
        let slot_of =
            |this: &Self, array| if let Some(&Place::Slot(slot)) = this.places.get(&array) { Some(slot) } else { None };
        let marker = ValueId(u32::MAX);
        let mut sources: Vec<Option<SlotId>> = Vec::new();
        for &home in homes {
            self.storage.holders.entry(home).or_insert(marker);
        }
        for (at, &array) in arrays.iter().enumerate() {
            let slot = slot_of(self, array);
            let is_own = owned.contains(&array) && !arrays[..at].contains(&array);
            let can_trade =
                slot.is_some_and(|slot| slot == homes[at] || (self.is_in_arena(slot) && self.is_in_arena(homes[at])));
            let is_at_risk = slot.is_some_and(|slot| homes.contains(&slot) || (owned.contains(&array) && !is_own));
            let home_is_in_use =
                self.is_in_arena(homes[at]) && arrays.iter().any(|&other| slot_of(self, other) == Some(homes[at]));
            sources.push(if is_own && can_trade {
                slot
            } else if is_at_risk
                || home_is_in_use
                || (is_own && slot.is_some_and(|slot| self.is_in_arena(slot))) && arrays.len() > 1
            {
                let ty = if self.is_in_arena(homes[at]) {
                    Type::Array { element: self.values[array].ty.scalar(), length: None }
                } else {
                    self.values[array].ty
                };
                let spare = self.free_slot(ty);
                self.storage.holders.insert(spare, marker);
                self.copy_into(spare, array);
                Some(spare)
            } else {
                None
            });
        }
        for at in (0..homes.len()).filter(|&at| sources[at].is_none()) {
            self.copy_into(homes[at], arrays[at]);
        }
        for (at, &home) in homes.iter().enumerate() {
            match sources[at] {
                Some(source) if source != home && self.is_in_arena(source) && self.is_in_arena(home) => {
                    self.swap(home, source);
                    sources.iter_mut().filter(|other| **other == Some(home)).for_each(|other| *other = Some(source));
                }
                Some(source) if source != home => self.copy_slot(home, source),
                _ => {}
            }
        }
        self.release(marker);
    }
}
