//! Turns each bulk operation that no routine takes into loops, once it is known whether lanes will share them.
//!
//!     r = cholesky n, a      =>      r = loop i < n, carrying r:
//!                                      row = loop j < n - i: collect ...
//!                                      r = loop j < n - i: scatter row[j] into r

use super::Context;
use crate::ir::rewrite::{Copier, Rewrite, rewrite_if};
use crate::ir::*;

struct Expander<F> {
    has_lanes: bool,
    is_chosen: F,
}

pub fn run(program: &Program, context: Context) -> Option<Program> {
    expand(program, context.has_lanes, |it| !context.has_routine(it.method))
}

pub fn expand(program: &Program, has_lanes: bool, is_chosen: impl Fn(&Bulk) -> bool) -> Option<Program> {
    let is_chosen = &is_chosen;
    rewrite_if(
        program,
        &Builder::default(),
        |op| matches!(op, Op::Bulk(it) if is_chosen(it)),
        || Expander { has_lanes, is_chosen },
    )
}

impl<'a, F: Fn(&Bulk) -> bool> Rewrite<'a> for Expander<F> {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        match op {
            Op::Bulk(it) if (self.is_chosen)(it) => {
                let operands = copier.values(&it.operands);
                copier.bind_all(&it.results, &copier.ir.bulk_in_loops(it.method, &operands, self.has_lanes));
            }
            _ => copier.op(self, op),
        }
    }
}
