//! Has R decide wherever a value that is not R's to the bit could turn a comparison, or show a sign that is R's choice.
//!
//!     y = exp(x)                          y = exp(x); e = |y| * 2 ulp
//!     check near(y, level)         =>     check |y - level| < e
//!
//! It works out the profiler's marks, once, before a plan is made. Where no value is inexact, it only removes them.

mod brackets;
mod classes;
pub mod endings;
mod errors;
mod flow;
mod shadows;
mod signs;

use super::prune;
use crate::arena::Set;
use crate::ir::*;
use rustc_hash::FxHashSet;

pub fn run(program: &Program) -> Program {
    with_signs(with_errors(program))
}

fn with_errors(program: &Program) -> Program {
    let errors = errors::Errors::new(program, used_values(program));
    shadows::spelled_out(program, &errors).map_or_else(|| shadows::cast(program, &errors), |it| with_errors(&it))
}

fn with_signs(mut program: Program) -> Program {
    let live = prune::run(&mut program);
    let Some(signs) = signs::Signs::new(&program, &live) else { return program };
    if let Some(spelled_out) = shadows::spelled_out(&program, &signs) {
        return with_signs(spelled_out);
    }
    let mut program = shadows::cast(&program, &signs);
    prune::run(&mut program);
    program
}

/// Whether a check counts only if some value is used. A cheap branch puts its condition in front of it.
fn is_conditional(values: &Values, condition: ValueId) -> bool {
    match &values[condition].def {
        Def::Prim(Prim::Mark(Mark::IfUsed), _) => true,
        Def::Prim(Prim::And, sides) => is_conditional(values, sides[1]),
        _ => false,
    }
}

/// The values that the program needs for more than such checks.
fn used_values(program: &Program) -> Set<ValueId> {
    let (mut bare, values) = (program.clone(), &program.values);
    bare.body.edit(&mut |block| {
        block.ops.retain(|op| !matches!(*op, Op::Check { condition, .. } if is_conditional(values, condition)));
    });
    let mut used = Set::from_iter(prune::run(&mut bare));
    // An element that follows from its index is made again wherever it is read, and its array may go unused.
    program.body.walk(&mut |op| {
        let Op::Loop(it) = op else { return };
        for output in it.outputs.iter().filter(|output| output.gather == Gather::Collect) {
            let (mut parts, mut is_view) = (FxHashSet::default(), true);
            values.reach(output.operands[0], &mut parts, |part| {
                is_view &= part == it.index || !values.is_pinned(part) || values[part].scope != it.body.scope;
            });
            used.extend(parts.into_iter().filter(|&part| is_view && values[part].scope == it.body.scope));
        }
    });
    used
}
