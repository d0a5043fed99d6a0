//! A loop over the cells of a matrix may take a column at a time, and then needs no division.

use super::state::Lowering;
use crate::ir::Loop;
use crate::kernel::Atom;
use crate::passes::Grid;

/// All of a counted loop's turns, or those of one column.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub len: Atom,
    /// With its number, and its first turn.
    column: Option<(Grid, Atom, Atom)>,
}

impl Stretch {
    /// The loop's index at a place in the stretch.
    pub fn enter(self, lowering: &mut Lowering, place: Atom) -> Atom {
        let Some((grid, column, start)) = self.column else { return place };
        lowering.atoms.extend([(grid.row, place), (grid.column, column)]);
        lowering.w.add(place, start)
    }
}

impl Lowering<'_> {
    pub(super) fn by_stretches(&mut self, it: &Loop, count: Atom, take: impl FnOnce(&mut Self, Stretch)) {
        let w = self.w;
        let Some(&grid) = self.forms.by_columns.get(&it.index).filter(|_| it.proceed.is_none()) else {
            return take(self, Stretch { len: count, column: None });
        };
        let rows = w.max(self.atom(grid.rows), 1);
        w.count(0, w.add(w.div(w.sub(count, 1), rows), 1), 1, |column| {
            let start = w.mul(column, rows);
            take(self, Stretch { len: w.min(rows, w.sub(count, start)), column: Some((grid, column, start)) })
        });
    }
}
