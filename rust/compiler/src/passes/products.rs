//! Turns each matrix product into loops, which fuse like any others, unless a routine is to take it.
//!
//!     c = contract a, b      =>      c = loop (i, j): collect (loop k: dot a[i, k], b[k, j])

use super::Context;
use crate::ir::rewrite::{Copier, Rewrite, rewrite_if};
use crate::ir::*;

struct Expander(Context);

pub fn run(program: &Program, context: Context) -> Option<Program> {
    rewrite_if(program, &Builder::default(), |op| matches!(op, Op::Contract(_)), || Expander(context))
}

fn product(ir: &Builder, it: &Contract, operands: &[ValueId]) -> ValueId {
    let &[left, right, rows, inner, columns] = operands else { unreachable!("a product has five operands") };
    ir.tabulate(ir.area(rows, columns), |cell| {
        ir.reduce(inner, |k| {
            let [from_left, from_right] = it.places(ir, [rows, inner, columns], cell, k);
            vec![(Gather::Dot, vec![ir.get(left, from_left), ir.get(right, from_right)])]
        })[0][0]
    })
}

/// The routine takes the right factor by columns.
fn for_routine(ir: &Builder, it: &Contract, operands: &[ValueId]) -> ValueId {
    let &[left, right, rows, inner, columns] = operands else { unreachable!("a product has five operands") };
    let mirrored = |cell| ir.get(right, ir.flat(ir.div(cell, inner), ir.rem(cell, inner), columns));
    let right = if it.right.transposed { ir.tabulate(ir.area(inner, columns), mirrored) } else { right };
    ir.contract(Factor { array: left, ..it.left }, Factor { array: right, transposed: false }, [rows, inner, columns])
}

impl<'a> Rewrite<'a> for Expander {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let Op::Contract(it) = op else { return copier.op(self, op) };
        let operands = copier.values(&op.operands());
        let is_thin = |extent| copier.old.whole(extent).is_some_and(|extent| extent < 4);
        let suits_routine = self.0.has_dense_routines() && ![it.rows, it.columns].into_iter().any(is_thin);
        copier.bind(it.result, if suits_routine { for_routine } else { product }(copier.ir, it, &operands));
    }
}
