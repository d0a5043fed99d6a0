//! What can be wrong with a kernel, and where.

use crate::kernel::*;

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

pub fn placed(kernel: &Kernel, block: BlockId) -> impl Iterator<Item = (At, &Node)> {
    kernel.nodes(block).iter().enumerate().map(move |(position, node)| ((block, position), node))
}
