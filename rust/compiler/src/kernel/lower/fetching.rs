//! Fetching a shared matrix before its columns are needed.
//!
//! Where each turn reads the next column, the work-items of a GPU's compute unit fall into step, as those ahead wait for
//! memory and the others catch up. Then all wait together, in every turn. So each now and then loads a far element.

use super::{Access, Lowering};
use crate::ir::*;
use crate::kernel::{Atom, CallArgument, MemoryId, Port, Statement, Var};
use crate::routines::Routine;

/// The doubles that one call of `fetch_ahead` covers.
const STRETCH: i64 = 128;
/// With fewer rows, few turns wait.
const FEWEST_ROWS: i64 = 8;

#[derive(Clone, Copy)]
pub struct Fetch {
    memory: MemoryId,
    /// Where the last turn's column starts. That turn reads from it, so it is within the matrix.
    last: Atom,
    rows: i64,
    /// What the last fetch gave.
    word: Var,
}

impl Lowering<'_> {
    pub(super) fn fetch_for(&mut self, it: &Loop) -> Option<Fetch> {
        let (w, values, count) = (self.w, self.values, it.count?);
        if !self.mapping.is_for_gpu || self.mapping.lanes > 1 || self.is_single() || it.proceed.is_some() {
            return None;
        }
        let (source, rows) = it.body.ops.iter().find_map(|op| {
            let &Op::Get { array, index, .. } = op else { return None };
            let Def::Input { source, .. } = values[array].def else { return None };
            let [_, column, rows] = values.made_by(Prim::Flat, index)?;
            let rows = values.whole(rows).filter(|rows| (FEWEST_ROWS..=STRETCH / 2).contains(rows))?;
            let is_shared = self.accesses[&source] == Access::Whole && values[array].ty.scalar() == Scalar::Double;
            (is_shared && column == it.index).then_some((source, rows))
        })?;
        let memory = self.host_memory(Port::Input(source, Scalar::Double), Scalar::Double);
        let last = w.mul(w.sub(w.long(self.atom(count)), 1i64), rows);
        Some(Fetch { memory, last, rows, word: w.declare(0) })
    }

    pub(super) fn fetch(&self, Fetch { memory, last, rows, word }: Fetch, turn: Atom) {
        let (w, period) = (self.w, 1 << (STRETCH / rows).ilog2());
        w.when(w.eq(w.and(turn, period - 1), 0), || {
            let start = w.add(w.mul(w.long(turn), rows), STRETCH);
            let values = [start, last, word.into()].map(CallArgument::Value);
            let matrix = CallArgument::Memory { memory, offset: 0.into(), is_written: false };
            let (var, arguments) = (w.new_var(Scalar::Int), [matrix].into_iter().chain(values).collect());
            w.push(Statement::Call { var: Some(var), routine: Routine::named("fetch_ahead"), arguments });
            w.assign(word, var);
        });
    }
}
