//! The passes over the array IR, in order. The driver verifies the program after each.

mod analysis;
pub mod batch;
mod expand;
mod filters;
mod hoist;
mod inline;
mod merge;
pub mod prune;
mod recurrence;

pub use analysis::is_distributable;

use crate::diagnostic::Failure;
use crate::ir::rewrite::{Refold, rewrite};
use crate::ir::{Builder, Program};

/// What a pass may know of the schedule.
#[derive(Clone, Copy)]
pub struct Context {
    pub has_lanes: bool,
}

pub struct Pass {
    pub name: &'static str,
    pub run: fn(&Program, Context) -> Program,
}

const EXPAND: Pass = Pass { name: "expand", run: expand::run };
const RECURRENCE: Pass = Pass { name: "recurrence", run: recurrence::run };
const INLINE: Pass = Pass { name: "inline", run: inline::run };
const FILTERS: Pass = Pass { name: "filters", run: filters::run };
const HOIST: Pass = Pass { name: "hoist", run: hoist::run };
const MERGE: Pass = Pass { name: "merge", run: merge::run };
const FOLD: Pass = Pass { name: "fold", run: |program, _| rewrite(program, &Builder::default(), &mut Refold) };

/// These come before a schedule is picked, from what they leave.
pub const EARLY: &[Pass] = &[EXPAND, INLINE, RECURRENCE, INLINE, FILTERS, FILTERS, HOIST];
pub const LATE: &[Pass] = &[MERGE, INLINE, MERGE, FOLD];

pub fn run(mut program: Program, passes: &[Pass], context: Context) -> Result<Program, Failure> {
    for pass in passes {
        program = (pass.run)(&program, context);
        prune::run(&mut program);
        crate::ir::verify::check(&program, pass.name)?;
    }
    Ok(program)
}
