//! Threads a state for each buffer through the kernel, so that every load names the store that it follows.
//!
//!     store m0            store m0          [buffer0: s0 -> s1]
//!     if c:         =>    if c:             [buffer0: s1 -> s5]
//!       store m0            store m0        [buffer0: s2 -> s3]
//!     load m0             load m0           [buffer0: s5]
//!
//! A statement with blocks uses up the state of each buffer that they write, gives each block one of its own, and makes
//! a new one of those that the blocks end with. For a loop, the state that the body begins with stands for both the one
//! before the loop and the one that the last turn ended with.

use super::*;
use std::collections::BTreeMap;

/// For each buffer that some code touches: whether it reads it, and whether it writes it.
type Footprint = BTreeMap<BufferId, (bool, bool)>;

struct Threader<'a> {
    kernel: &'a mut Kernel,
    footprints: Vec<Footprint>,
    states: usize,
}

/// State `k` is the one that buffer `k` has when the kernel begins.
pub fn run(kernel: &mut Kernel) {
    let mut footprints = vec![Footprint::new(); kernel.blocks.len()];
    measure(kernel, kernel.root, &mut footprints);
    let (root, states) = (kernel.root, kernel.memories.len());
    Threader { kernel, footprints, states }.block(root, &mut (0..states).map(StateId::new).collect::<Vec<_>>());
}

fn footprint(kernel: &Kernel, statement: &Statement, footprints: &[Footprint]) -> Footprint {
    let own = statement
        .accesses()
        .into_iter()
        .map(|(memory, reads, writes)| (kernel.memories[memory.index()].buffer, (reads, writes)));
    let mut all = Footprint::new();
    unite(&mut all, own.chain(statement.blocks_run().iter().flat_map(|block| footprints[block.index()].clone())));
    all
}

fn unite(all: &mut Footprint, more: impl IntoIterator<Item = (BufferId, (bool, bool))>) {
    for (buffer, (reads, writes)) in more {
        let known = all.entry(buffer).or_default();
        *known = (known.0 || reads, known.1 || writes);
    }
}

fn measure(kernel: &Kernel, block: BlockId, footprints: &mut [Footprint]) {
    for Node { statement, .. } in kernel.nodes(block) {
        statement.blocks().iter().for_each(|&inner| measure(kernel, inner, footprints));
        let more = footprint(kernel, statement, footprints);
        unite(&mut footprints[block.index()], more);
    }
}

impl Threader<'_> {
    fn new_state(&mut self) -> StateId {
        self.states += 1;
        StateId::new(self.states - 1)
    }

    /// `current` has the state of each buffer.
    fn block(&mut self, block: BlockId, current: &mut [StateId]) {
        for at in 0..self.kernel.nodes(block).len() {
            let statement = &self.kernel.nodes(block)[at].statement;
            let (footprint, blocks) =
                (footprint(self.kernel, statement, &self.footprints), statement.blocks().to_vec());
            let written: Vec<_> = footprint
                .iter()
                .filter(|(_, (_, writes))| *writes)
                .map(|(&buffer, _)| (buffer, current[buffer.index()]))
                .collect();
            for inner in blocks {
                written.iter().for_each(|&(buffer, _)| current[buffer.index()] = self.new_state());
                let first: Vec<_> = written.iter().map(|&(buffer, _)| current[buffer.index()]).collect();
                self.block(inner, current);
                let ends = std::iter::zip(&written, first)
                    .map(|(&(buffer, _), first)| (buffer, [first, current[buffer.index()]]));
                self.kernel.blocks[inner.index()].states = ends.collect();
            }
            written.iter().for_each(|&(buffer, before)| current[buffer.index()] = before);
            let links = footprint.into_iter().map(|(buffer, (reads, writes))| {
                let link =
                    Link { buffer, before: current[buffer.index()], after: writes.then(|| self.new_state()), reads };
                current[buffer.index()] = link.after.unwrap_or(link.before);
                link
            });
            let links = links.collect();
            self.kernel.blocks[block.index()].nodes[at].links = links;
        }
    }
}
