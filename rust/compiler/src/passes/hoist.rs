//! Moves an inner loop, a check or a read that no turn changes out of the loop around it. Scalars float by themselves.
//!
//!     loop i < n:                      s = if 0 < n: loop j < m: sum x[j]
//!       s = loop j < m: sum x[j]  =>   loop i < n:
//!       ... s ...                        ... s ...

use super::Context;
use super::analysis::free_values;
use crate::ir::rewrite::{Copier, Rewrite, rewrite_if};
use crate::ir::*;
use rustc_hash::FxHashSet;

#[derive(Default)]
struct Hoister {
    /// The operations that were moved, which are skipped where they stood.
    moved: FxHashSet<*const Op>,
}

pub fn run(program: &Program, _: Context) -> Option<Program> {
    let has_any = |it: &Loop| !invariant(&program.values, it).is_empty();
    rewrite_if(program, &Builder::default(), |op| matches!(op, Op::Loop(it) if has_any(it)), Hoister::default)
}

/// The costly operations of a loop's body that are the same in every turn, with those that they need.
fn invariant<'a>(values: &Values, it: &'a Loop) -> Vec<&'a Op> {
    let mut steady: Vec<(&Op, Vec<ValueId>)> = Vec::new();
    let (mut results, mut is_guarded) = (FxHashSet::default(), false);
    for op in &it.body.ops {
        // A check that stays may be all that keeps an item from an endless loop.
        let (free, mut must_stay) = (free_values(values, op), is_guarded && op.may_run_for_ages(values));
        op.walk(&mut |op| must_stay |= matches!(op, Op::Write { .. } | Op::Claim { .. }));
        if !must_stay && free.iter().all(|value| values[*value].scope != it.body.scope || results.contains(value)) {
            results.extend(op.results());
            steady.push((op, free));
        } else {
            is_guarded |= op.has_effect();
        }
    }
    let (mut needed, mut moved) = (FxHashSet::default(), Vec::new());
    for (op, free) in steady.into_iter().rev() {
        let is_input = |array: ValueId| matches!(values[array].def, Def::Input { .. });
        let mut is_costly = op.has_effect() || matches!(*op, Op::Get { array, .. } if is_input(array));
        op.walk(&mut |op| {
            is_costly |= matches!(op, Op::Loop(_) | Op::Call(_) | Op::Sort { .. } | Op::Contract(_) | Op::Bulk(_))
        });
        if is_costly || op.results().iter().any(|result| needed.contains(result)) {
            needed.extend(free);
            moved.push(op);
        }
    }
    moved.reverse();
    moved
}

impl<'a> Rewrite<'a> for Hoister {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        if self.moved.contains(&std::ptr::from_ref(op)) {
            return;
        }
        if let Op::Loop(it) = op {
            let (ir, moved) = (copier.ir, invariant(copier.old, it));
            let results: Vec<_> = moved.iter().flat_map(|op| op.results()).collect();
            let runs = it.count.map_or(ir.of(true), |count| ir.lt(0, copier.value(count)));
            let hoisted = ir.branch(if moved.is_empty() { ir.of(true) } else { runs }, |runs| {
                if runs {
                    moved.iter().for_each(|op| self.op(copier, op));
                    return copier.values(&results);
                }
                results.iter().map(|&result| ir.filler(copier.old[result].ty, copier.old[result].range)).collect()
            });
            copier.forget(&it.body);
            copier.bind_all(&results, &hoisted);
            self.moved.extend(moved.into_iter().map(std::ptr::from_ref));
        }
        copier.op(self, op);
    }
}
