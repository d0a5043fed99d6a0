//! Checks the rules of the kernel IR, and reports all that it finds.

mod control;
mod states;
mod variables;

use super::*;
use crate::arena::deeper;
use crate::diagnostic::Failure;

/// A kernel that keeps the rules.
pub struct Verified<'a>(&'a Kernel);

impl<'a> Verified<'a> {
    pub fn kernel(&self) -> &'a Kernel {
        self.0
    }
}

/// A statement: its block, and its position there.
pub type At = (BlockId, usize);

#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    /// The block is the root and has an owner too, or it has two owners.
    OwnedTwice(BlockId),
    Unreachable(At),
    DanglingBlock(BlockId),
    DanglingMemory(MemoryId),
    /// The variable does not exist, or is used where it is not in scope.
    Dangling(Var),
    DefinedTwice(Var),
    /// The host would be asked for the pitch of an input that the kernel does not take, or for one port twice.
    DanglingPort(Port),
    CoordinateSetTwice(Coordinate),
    /// An item's lanes are neither one work-item nor the whole group.
    Lanes,
    Mistyped(At),
    /// It changes a variable that was not declared, or memory that is only for reading.
    ChangesConstant(At),
    /// It ends a loop or an item that it is not in.
    StrayExit(At),
    /// Only some of a group's work-items may reach this barrier, or this shuffle, or leave here before one.
    Divergent(At),
    /// It uses a state that is used up, or not its buffer's.
    StaleState(At, StateId),
    StateMadeTwice(StateId),
    /// Its links are not those of its accesses and its blocks.
    Unlinked(At),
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

fn placed(kernel: &Kernel, block: BlockId) -> impl Iterator<Item = (At, &Node)> {
    kernel.nodes(block).iter().enumerate().map(move |(position, node)| ((block, position), node))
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
            let read = statement.operands().into_iter().filter_map(variables::as_var);
            let vars = read.chain(statement.defined()).chain(statement.assigned());
            flaws.extend(vars.filter(|var| var.index() >= kernel.vars.len()).map(Flaw::Dangling));
            let memories = statement.accesses().into_iter().map(|(memory, ..)| memory);
            flaws.extend(memories.filter(|memory| memory.index() >= kernel.memories.len()).map(Flaw::DanglingMemory));
            statement.blocks().iter().for_each(|&inner| deeper(|| visit(kernel, inner, is_reached, flaws)));
        }
    }
    let mut is_reached = vec![false; kernel.blocks.len()];
    visit(kernel, kernel.root, &mut is_reached, flaws);
    let is_sound = flaws.is_empty();
    let orphans = (0..kernel.blocks.len()).filter(|&at| !is_reached[at] && !kernel.blocks[at].nodes.is_empty());
    flaws.extend(orphans.map(|at| Flaw::Unreachable((BlockId::new(at), 0))));
    is_sound
}
