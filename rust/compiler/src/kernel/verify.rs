//! Checks the rules of the kernel IR, and reports all that it finds.

mod control;
mod flaw;
mod states;
mod variables;

pub use flaw::{At, Flaw};

use super::*;
use crate::diagnostic::Failure;
use flaw::placed;

/// A kernel that keeps the rules.
pub struct Verified<'a>(&'a Kernel);

impl<'a> Verified<'a> {
    pub fn kernel(&self) -> &'a Kernel {
        self.0
    }
}

pub fn flaws(kernel: &Kernel) -> Vec<Flaw> {
    let mut flaws = Vec::new();
    // The other checks index by what this one vouches for.
    if is_a_tree(kernel, &mut flaws) {
        variables::check(kernel, &mut flaws);
        control::check(kernel, &mut flaws);
        states::check(kernel, &mut flaws);
    }
    flaws
}

pub fn check<'a>(kernel: &'a Kernel, pass: &str) -> Result<Verified<'a>, Failure> {
    let flaws = flaws(kernel);
    if flaws.is_empty() {
        return Ok(Verified(kernel));
    }
    Err(Failure::Bug(format!("the pass `{pass}` broke the kernel IR: {flaws:?}")))
}

/// Whether the blocks form a tree from the root, and all that they name exists.
fn is_a_tree(kernel: &Kernel, flaws: &mut Vec<Flaw>) -> bool {
    fn visit(kernel: &Kernel, block: BlockId, is_reached: &mut [bool], flaws: &mut Vec<Flaw>) {
        match is_reached.get_mut(block.index()).map(|it| std::mem::replace(it, true)) {
            None => return flaws.push(Flaw::DanglingBlock(block)),
            Some(true) => return flaws.push(Flaw::OwnedTwice(block)),
            Some(false) => {}
        }
        for Node { statement, .. } in kernel.nodes(block) {
            let read = statement.operands().into_iter().filter_map(Atom::as_var);
            let vars = read.chain(statement.defined()).chain(statement.assigned());
            flaws.extend(vars.filter(|var| var.index() >= kernel.vars.len()).map(Flaw::Dangling));
            let memories = statement.accesses().into_iter().map(|(memory, ..)| memory);
            flaws.extend(memories.filter(|memory| memory.index() >= kernel.memories.len()).map(Flaw::DanglingMemory));
            statement.blocks().iter().for_each(|&inner| visit(kernel, inner, is_reached, flaws));
        }
    }
    let mut is_reached = vec![false; kernel.blocks.len()];
    visit(kernel, kernel.root, &mut is_reached, flaws);
    let is_sound = flaws.is_empty();
    let orphans = (0..kernel.blocks.len()).filter(|&at| !is_reached[at] && !kernel.blocks[at].nodes.is_empty());
    flaws.extend(orphans.map(|at| Flaw::Unreachable((BlockId::new(at), 0))));
    is_sound
}
