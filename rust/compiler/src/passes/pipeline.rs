//! The passes, in order. The program is pruned and verified after each.

use super::context::Context;
use super::*;
use crate::diagnostic::Failure;
use crate::ir::{Op, Program};

#[derive(Clone, Copy)]
pub struct Pass {
    pub name: &'static str,
    /// `None` where it finds nothing to do.
    pub run: fn(&Program, Context) -> Option<Program>,
}

/// Each pass is the `run` of its module. Those within one pair of brackets make work for one another, and so take turns
/// until none of them changes the program.
macro_rules! pipeline {
    ($([$($pass:ident),+]),+) => { &[$(&[$(Pass { name: stringify!($pass), run: $pass::run }),+]),+] };
}

pub type Pipeline = &'static [&'static [Pass]];

/// These run once. `LATE` then runs with lanes and without, and a schedule is picked from what it leaves.
pub const EARLY: Pipeline = pipeline!([calls], [products], [unroll, fuse, sorts, recurrence, speculate], [hoist]);
pub const LATE: Pipeline =
    pipeline!([products], [bulk], [draws], [filters], [sequence], [merge, fuse], [screen], [growing], [terms], [fold]);

pub fn run(program: Program, pipeline: Pipeline, context: Context) -> Result<Program, Failure> {
    run_watched(program, pipeline, context, &mut |_, _| Ok(()))
}

/// `watch` is shown the program after each pass.
pub fn run_watched(
    mut program: Program,
    pipeline: Pipeline,
    context: Context,
    watch: &mut dyn FnMut(&Program, Pass) -> Result<(), Failure>,
) -> Result<Program, Failure> {
    for group in pipeline {
        let (mut turns, mut to_come) = (group.iter().cycle(), group.len());
        while let Some(pass) = turns.next().filter(|_| to_come > 0) {
            to_come -= 1;
            let Some(mut changed) = (pass.run)(&program, context) else { continue };
            prune::run(&mut changed);
            crate::ir::verify::check(&changed, pass.name)?;
            watch(&changed, *pass)?;
            if group.len() > 1 && skeleton(&changed) != skeleton(&program) {
                to_come = group.len() - 1;
            }
            program = changed;
        }
    }
    Ok(program)
}

/// How many loops, arrays and other operations there are. A pass that only moves them has made no work.
fn skeleton(program: &Program) -> [usize; 3] {
    let mut counts = [0; 3];
    program.body.walk(&mut |op| {
        counts[usize::from(matches!(op, Op::Loop(_)))] += 1;
        counts[2] += op.results().into_iter().filter(|&it| program.values[it].ty.is_array()).count();
    });
    counts
}
