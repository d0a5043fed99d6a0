//! Reads an input whether or not the index is in bounds, and picks afterwards. Reads can then be shared and overlap.
//!
//!     x = if c: a[i] else NA      =>      x = select c, a[select c, i, 0], NA
//!
//! An item's own element of an input is always there, so it is read once at the start rather than in a loop.

use super::Context;
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;

struct Speculator;

pub fn run(program: &Program, _: Context) -> Option<Program> {
    Some(rewrite(program, &Builder::default(), &mut Speculator))
}

/// The array and the index, if the first arm gives one element of an input that has some, and the second does nothing.
fn guarded_read(values: &Values, it: &If) -> Option<[ValueId; 2]> {
    let (&[Op::Get { result, array, index }], [], [merge]) = (&it.arms[0].ops[..], &it.arms[1].ops[..], &it.merges[..])
    else {
        return None;
    };
    let has_elements = matches!(values[array].def, Def::Input { length, .. } if values[length].range.low > 0);
    (has_elements && merge.from[0] == result && values.constant(merge.from[1]).is_some()).then_some([array, index])
}

impl<'a> Rewrite<'a> for Speculator {
    fn block(&mut self, copier: &mut Copier<'a>, block: &'a Block) {
        let old = copier.old;
        for op in &block.ops {
            if block.scope == Scope::ROOT && matches!(op, Op::Loop(_)) {
                op.walk(&mut |inner| match *inner {
                    Op::Get { array, index, .. }
                        if old[index].def == Def::Item && matches!(old[array].def, Def::Input { .. }) =>
                    {
                        copier.ir.get(copier.value(array), copier.ir.item());
                    }
                    _ => {}
                });
            }
            self.op(copier, op);
        }
    }

    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let (ir, Op::If(it)) = (copier.ir, op) else { return copier.op(self, op) };
        let Some([array, index]) = guarded_read(copier.old, it) else { return copier.op(self, op) };
        let [array, index, condition, otherwise] =
            [array, index, it.condition, it.merges[0].from[1]].map(|value| copier.value(value));
        let (is_item, safe) = (|part| ir.def(part) == Def::Item, |part| ir.select(condition, part, 0));
        // An item may have been sent only its own row or column. It stays within that, if that is sure to exist.
        let index = match ir.made_by(Prim::Flat, index) {
            Some([row, column, rows]) if is_item(row) => Some(ir.flat(row, safe(column), rows)),
            Some([row, column, rows]) if is_item(column) => Some(ir.flat(safe(row), column, rows)),
            _ => Some(safe(index)).filter(|_| !is_item(index)),
        };
        let mut mentions_item = false;
        ir.values().reach(condition, &mut Default::default(), |part| mentions_item |= is_item(part));
        match index.filter(|_| !mentions_item) {
            Some(index) => copier.bind(it.merges[0].result, ir.select(condition, ir.get(array, index), otherwise)),
            None => copier.op(self, op),
        }
    }
}
