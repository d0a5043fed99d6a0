//! How items are spread over a device.

use crate::ir::{Program, ValueId};
use crate::passes::{self, Grid, Nest};
use crate::routines::Toolkit;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mapping {
    pub lanes: u32,
    /// The size of a group before widening, which makes one work-item of every `width`.
    pub group_size: u32,
    pub width: u32,
    /// How many groups share each long loop of an item.
    pub parts: u32,
    pub is_for_gpu: bool,
    pub is_built_in: bool,
    pub has_shuffles: bool,
    pub toolkit: Toolkit,
    /// A bit for each of the program's `nests` whose inner loops the lanes share.
    pub inward: u64,
    /// A bit for each of its `waiting_loops` whose turns overlap.
    pub overlapped: u64,
    /// In statements.
    pub longest_function: usize,
}

impl Mapping {
    /// The local memory that the routines of `Toolkit::Group` count on.
    pub fn work_doubles(self) -> u32 {
        20 * self.lanes.min(128)
    }

    pub fn loop_forms(self, program: &Program) -> LoopForms {
        let mut forms = LoopForms::default();
        if self.lanes == 1 && !self.is_for_gpu {
            forms.by_columns = passes::grids(program);
            forms.by_columns.retain(|_, grid| program.values[grid.rows].uniform);
        }
        let nests = if self.inward == 0 { vec![] } else { passes::nests(program) };
        (0..).zip(nests).filter(|(bit, _)| self.inward >> bit & 1 == 1).for_each(|(_, nest)| forms.go_inward(nest));
        let waiting = if self.overlapped == 0 { vec![] } else { super::waiting_loops(program) };
        let overlapped = (0..).zip(waiting).filter(|(bit, _)| self.overlapped >> bit & 1 == 1);
        forms.overlapped = overlapped.map(|(_, it)| it.index).collect();
        forms
    }
}

/// Each loop is known by its index.
#[derive(Clone, Default)]
pub struct LoopForms {
    /// Those that lanes could share, but leave for the loops within them.
    pub unshared: Vec<ValueId>,
    /// Those that take a column at a time, and so need no division.
    pub by_columns: FxHashMap<ValueId, Grid>,
    pub overlapped: Vec<ValueId>,
}

impl LoopForms {
    pub fn go_inward(&mut self, nest: Nest) {
        match nest {
            Nest::Written(it) => self.unshared.push(it.index),
            Nest::Cells(it, grid) => _ = self.by_columns.insert(it.index, grid),
        }
    }
}

impl std::fmt::Display for Mapping {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Mapping { lanes, width, parts, .. } = *self;
        if parts > 1 {
            return write!(f, "a kernel with {parts} groups of {lanes} threads per item");
        }
        write!(f, "a kernel with {lanes} thread{} per item", if lanes == 1 { "" } else { "s" })?;
        match (lanes, width) {
            (_, 1) => Ok(()),
            (1, _) => write!(f, ", and {width} items to a vector"),
            _ => write!(f, ", in one vector"),
        }
    }
}
