//! Puts a barrier wherever a lane would otherwise touch a buffer that another lane may still be using.
//!
//! It reads the links of the memory pass. A statement that lanes take different ways through counts as one access, so
//! every barrier stands where all lanes reach it.

use super::uniformity::Uniformity;
use super::*;
use crate::ir::Prim;
use std::collections::BTreeSet;

/// What has happened since the last barrier.
#[derive(Clone, Default)]
struct Pending {
    read: BTreeSet<BufferId>,
    written: BTreeSet<BufferId>,
    /// Writes of the first lane alone, which follow one another with no barrier.
    written_by_first: BTreeSet<BufferId>,
}

struct Placer<'a> {
    kernel: &'a mut Kernel,
    uniformity: Uniformity,
    /// The buffers that lanes share and that the kernel both writes and reads.
    shared: BTreeSet<BufferId>,
    /// The variables that say whether this is the first lane.
    first_lane_tests: BTreeSet<Var>,
}

pub fn run(kernel: &mut Kernel) {
    if kernel.lanes == 1 {
        return;
    }
    let is_shared = |memory: &&Memory| matches!(memory.space, Space::Local(_) | Space::Global(Port::Scratch(_)));
    let shared = kernel.memories.iter().filter(is_shared).map(|memory| memory.buffer).collect();
    let statements = || kernel.blocks.iter().flat_map(|block| &block.nodes).map(|node| &node.statement);
    let member = statements().find_map(|it| {
        it.defined().filter(|_| matches!(it, Statement::Coordinate { coordinate: Coordinate::Member, .. }))
    });
    let tests_first = |it: &&Statement| match (it, member) {
        (Statement::Let { prim: Prim::Equal, operands, .. }, Some(member)) => operands[..] == [member.into(), 0.into()],
        _ => false,
    };
    let first_lane_tests = statements().filter(tests_first).filter_map(Statement::defined).collect();
    let (root, uniformity) = (kernel.root, Uniformity::new(kernel));
    Placer { kernel, uniformity, shared, first_lane_tests }.block(root, &mut Pending::default());
}

impl Pending {
    fn unite(&mut self, other: Pending) {
        self.read.extend(other.read);
        self.written.extend(other.written);
        self.written_by_first.extend(other.written_by_first);
    }

    fn conflicts_with(&self, next: &Pending) -> bool {
        let meet = |a: &BTreeSet<_>, b| !a.is_disjoint(b);
        [&next.read, &next.written, &next.written_by_first].into_iter().any(|touched| meet(&self.written, touched))
            || [&next.read, &next.written].into_iter().any(|touched| meet(&self.written_by_first, touched))
            || [&next.written, &next.written_by_first].into_iter().any(|written| meet(&self.read, written))
    }
}

impl Placer<'_> {
    fn is_single_access(&self, statement: &Statement) -> bool {
        statement.blocks().is_empty() || self.uniformity.diverges(self.kernel, statement)
    }

    /// All that a node does to shared buffers.
    fn accesses(&self, node: &Node) -> Pending {
        let mut all = Pending::default();
        if !self.is_single_access(&node.statement) {
            let inner = node.statement.blocks().iter().flat_map(|&block| self.kernel.nodes(block));
            inner.filter(|node| !node.links.is_empty()).for_each(|node| all.unite(self.accesses(node)));
            return all;
        }
        let is_first = match node.statement {
            Statement::If { condition: Atom::Var(test), .. } => self.first_lane_tests.contains(&test),
            _ => false,
        };
        for link in node.links.iter().filter(|link| self.shared.contains(&link.buffer)) {
            all.read.extend(link.reads.then_some(link.buffer));
            (if is_first { &mut all.written_by_first } else { &mut all.written })
                .extend(link.after.map(|_| link.buffer));
        }
        all
    }

    fn block(&mut self, block: BlockId, pending: &mut Pending) {
        let mut placed = Vec::new();
        for node in std::mem::take(&mut self.kernel.blocks[block.index()].nodes) {
            let accesses = self.accesses(&node);
            // Each item lays its arena out anew, so the buffers of one say nothing of the next one's.
            let begins_item = matches!(node.statement, Statement::Item { .. }) && !self.shared.is_empty();
            if begins_item || (self.is_single_access(&node.statement) && pending.conflicts_with(&accesses)) {
                placed.push(Statement::Barrier.into());
                *pending = Pending::default();
            }
            match node.statement {
                _ if self.is_single_access(&node.statement) => pending.unite(accesses),
                Statement::If { arms: [first, second], .. } => {
                    let mut other = pending.clone();
                    self.block(first, pending);
                    self.block(second, &mut other);
                    pending.unite(other);
                }
                // An invocation waits for all that its function would, so the body begins with nothing pending.
                Statement::Function { body } => self.block(body, &mut Pending::default()),
                // A loop's turn follows another, and both a loop and an item may end anywhere.
                ref repeated => {
                    let mut within = pending.clone();
                    if !begins_item {
                        within.unite(accesses.clone());
                    }
                    self.block(repeated.blocks()[0], &mut within);
                    pending.unite(accesses);
                }
            }
            placed.push(node);
        }
        self.kernel.blocks[block.index()].nodes = placed;
    }
}
