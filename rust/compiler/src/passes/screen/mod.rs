//! Where a loop only compares its sums, compensates just those that a plain sum cannot decide.
//!
//! With no negative term, the plain sum of n terms is within n roundings of the true one. The result is the very same.

mod candidate;
mod least;
mod threshold;

pub use candidate::is_screen;

use super::Context;
use crate::ir::rewrite::{Copier, Rewrite, rewrite_if};
use crate::ir::*;
use candidate::{Screener, fused};
use rustc_hash::FxHashSet;

pub fn run(program: &Program, context: Context) -> Option<Program> {
    let values = &program.values;
    let suits = |it: &Loop| least::find(values, it).is_some() || threshold::find(values, it).is_some();
    rewrite_if(
        program,
        &Builder::default(),
        |op| !context.has_lanes && matches!(op, Op::Loop(it) if suits(it)),
        || Screener,
    )
}

impl Screener {
    /// Copies a loop's body and gives the fused sum, which also stands in for the plain one in tests for NaN and NA.
    fn estimating<'a>(&mut self, copier: &mut Copier<'a>, it: &'a Loop, sum: ValueId) -> ValueId {
        let (ir, old) = (copier.ir, copier.old);
        let estimate = |copier: &mut Copier| fused(ir, copier.value(sum), bounds::MOST_TERMS);
        let retarget = |copier: &mut Copier, users: Vec<ValueId>| {
            let mut parts = FxHashSet::default();
            users.into_iter().for_each(|user| old.reach(user, &mut parts, |_| {}));
            for test in parts {
                if let Def::Prim(prim @ (Prim::Unordered | Prim::IsNa), sides) = &old[test].def
                    && sides.contains(&sum)
                {
                    let copy = |&side: &ValueId| if side == sum { estimate(copier) } else { copier.value(side) };
                    let sides: Vec<_> = sides.iter().map(copy).collect();
                    copier.bind(test, ir.prim(*prim, &sides));
                }
            }
        };
        for op in &it.body.ops {
            retarget(copier, op.operands());
            self.op(copier, op);
        }
        retarget(copier, it.yielded().collect());
        estimate(copier)
    }
}

impl<'a> Rewrite<'a> for Screener {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let Op::Loop(it) = op else { return copier.op(self, op) };
        if let Some(screen) = least::find(copier.old, it) {
            self.seek_least(copier, it, screen);
        } else if let Some(mut threshold) = threshold::find(copier.old, it) {
            copier.op(&mut threshold, op);
        } else {
            copier.op(self, op);
        }
    }
}
