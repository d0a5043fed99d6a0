//! What lowering keeps track of. The other files of this folder each add their methods to it.

use super::{Access, LoopForms, Mapping};
use crate::arena::Table;
use crate::arena::index_type;
use crate::ir::formula::Formula;
use crate::ir::*;
use crate::kernel::{Atom, BlockId, MemoryId, Var, Writer};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Lowering<'a> {
    pub w: &'a Writer,
    pub values: &'a Values,
    pub sites: &'a [Site],
    pub nan_site: Option<SiteId>,
    pub mapping: Mapping,
    pub accesses: &'a FxHashMap<Source, Access>,
    /// The uniform lengths that an item's part of each sink has.
    pub widths: &'a FxHashMap<Sink, Formula>,
    pub placement: Table<ValueId, Scope>,
    /// A rough count of the instructions in each block's floating values.
    pub costs: Table<Scope, usize>,
    /// Floating values that are written out along with another.
    pub companions: FxHashMap<ValueId, ValueId>,
    pub blocks: Table<Scope, BlockId>,
    pub atoms: Table<ValueId, Atom>,
    pub places: FxHashMap<ValueId, Place>,
    pub worker: Worker,
    pub storage: Storage,
    pub flags: Flags,
    pub forms: LoopForms,
    /// The arrays that are best kept in local memory.
    pub tiles: FxHashSet<ValueId>,
    /// Whether the lanes are sharing a loop's turns.
    pub is_divided: bool,
    pub is_in_rare_arm: bool,
    /// The checks that a loop makes only as it ends, and the draw that its head has made.
    pub taken_out: Vec<*const Op>,
    pub exchanges: FxHashMap<(Scalar, usize), MemoryId>,
    /// The local memory of a group's routines.
    pub work: Option<MemoryId>,
    pub conventions: FxHashMap<ValueId, Convention>,
}

/// How a function is called.
#[derive(Clone)]
pub struct Convention {
    pub body: BlockId,
    pub parameters: Passed,
    /// For each array among them.
    pub are_lent: Vec<bool>,
    pub results: Passed,
}

/// Where the scalars and the arrays of a list of values pass.
#[derive(Clone)]
pub struct Passed {
    pub vars: Vec<Var>,
    pub slots: Vec<SlotId>,
}

#[derive(Clone, Copy)]
pub struct Worker {
    /// The item's place in its chunk.
    pub item: Atom,
    pub group: Atom,
    pub member: Atom,
    /// The instructions that its long items have taken so far, roughly.
    pub spent: Var,
    /// Runs once for each item, before the item's own block.
    pub prologue: BlockId,
}

pub struct Flags {
    /// 0, or 1 + the site that sends the item back to R.
    pub status: Var,
    /// Words with a bit for each of their sites, which all keep the item's value or all break an assumption.
    pub words: Vec<Word>,
    pub can_fail: bool,
    /// Whether lanes may have different statuses.
    pub is_divided: bool,
}

pub struct Word {
    pub var: Var,
    pub warns: bool,
    pub sites: Vec<SiteId>,
}

impl Flags {
    pub fn new(w: &Writer) -> Flags {
        Flags { status: w.declare(0), words: Vec::new(), can_fail: false, is_divided: false }
    }
}

index_type!(SlotId, "slot");

#[derive(Clone, Copy)]
pub enum Place {
    Slot(SlotId),
    /// A constant table or a private array that is only read.
    Fixed(MemoryId),
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub memory: MemoryId,
    pub element: Scalar,
    pub room: Room,
}

#[derive(Clone, Copy)]
pub enum Room {
    /// A tile has such room too, though lanes share it.
    Private(u32),
    /// `size` is how many elements a copy takes.
    Arena { offset: Var, capacity: Var, size: Var },
}

/// A worker's part of the scratch memory. An item leaves once it has taken more than is available.
#[derive(Clone, Copy)]
pub struct Arena {
    pub start: Atom,
    pub available: Atom,
    pub taken: Var,
}

#[derive(Default)]
pub struct Storage {
    pub slots: Vec<Slot>,
    pub holders: FxHashMap<SlotId, ValueId>,
    pub arenas: FxHashMap<Scalar, Arena>,
    pub private: u32,
    /// The slots in local memory.
    pub tiles: Vec<SlotId>,
    pub reservations: Vec<Reservation>,
}

/// An array that goes in an arena.
#[derive(Clone)]
pub struct Reservation {
    pub slot: usize,
    pub element: Scalar,
    /// The factors of its length.
    pub extents: Vec<ValueId>,
}
