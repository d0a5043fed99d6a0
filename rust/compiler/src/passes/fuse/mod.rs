//! Works an array's elements out where they are used, so that the array is never stored.
//!
//!     a = loop i < n: collect f(i)            loop j < m: ... f(g(j)) ...
//!     loop j < m: ... a[g(j)] ...       =>
//!
//! The graph has an edge from what makes each array to each of its readers. A round chooses the edges that pay, and
//! copies the program along them. Rounds go on until none is left, so that neither wording nor order matters. Checks stay
//! with the maker, which may go on to be merged with its reader.

mod branches;
mod choice;
mod ends;
mod filters;
mod fuser;
mod graph;

use super::{Context, prune};
use crate::ir::rewrite::rewrite;
use crate::ir::{Builder, Program};
use fuser::Fuser;
use graph::Edges;

pub fn run(program: &Program, _: Context) -> Option<Program> {
    let fused = |program: &Program| {
        let edges = Some(Edges::that_pay(program)).filter(|edges| !edges.is_empty())?;
        let mut fused = rewrite(program, &Builder::default(), &mut Fuser::new(edges));
        prune::run(&mut fused);
        Some(fused)
    };
    let mut program = fused(program)?;
    while let Some(further) = fused(&program) {
        program = further;
    }
    Some(program)
}
