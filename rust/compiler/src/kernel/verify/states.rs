//! Once the memory pass has run, every access names its buffer's latest state, and each state is made and used up once.

use super::*;
use rustc_hash::{FxHashMap, FxHashSet};

struct Checker<'a> {
    kernel: &'a Kernel,
    /// The state of each buffer that has been written.
    latest: FxHashMap<BufferId, StateId>,
    made: FxHashSet<StateId>,
    flaws: &'a mut Vec<Flaw>,
}

pub fn check(kernel: &Kernel, flaws: &mut Vec<Flaw>) {
    if kernel.blocks.iter().flat_map(|block| &block.nodes).any(|node| !node.links.is_empty()) {
        let made = (0..kernel.memories.len()).map(StateId::new).collect();
        Checker { kernel, latest: FxHashMap::default(), made, flaws }.block(kernel.root);
    }
}

impl Checker<'_> {
    fn make(&mut self, buffer: BufferId, state: StateId) {
        self.flaws.extend((!self.made.insert(state)).then_some(Flaw::StateMadeTwice(state)));
        self.latest.insert(buffer, state);
    }

    fn expect(&mut self, at: At, buffer: BufferId, state: StateId) {
        let latest = self.latest.get(&buffer).copied().unwrap_or(StateId(buffer.0));
        self.flaws.extend((state != latest).then_some(Flaw::StaleState(at, state)));
    }

    fn block(&mut self, block: BlockId) {
        let kernel = self.kernel;
        for (at, node) in placed(kernel, block) {
            self.flaws.extend((!self.is_linked(node)).then_some(Flaw::Unlinked(at)));
            node.links.iter().for_each(|link| self.expect(at, link.buffer, link.before));
            for &inner in node.statement.blocks() {
                let states = &kernel.blocks[inner.index()].states;
                states.iter().for_each(|&(buffer, [first, _])| self.make(buffer, first));
                self.block(inner);
                states.iter().for_each(|&(buffer, [_, last])| self.expect(at, buffer, last));
            }
            node.links.iter().for_each(|link| link.after.into_iter().for_each(|after| self.make(link.buffer, after)));
        }
    }

    /// Whether its links cover all that it does, and each of its blocks has a state for each buffer that it writes.
    fn is_linked(&self, Node { statement, links }: &Node) -> bool {
        let kernel = self.kernel;
        let covers = |buffer, reads: bool, writes: bool| {
            let link = links.binary_search_by_key(&buffer, |link| link.buffer).map(|at| links[at]);
            link.is_ok_and(|link| link.reads >= reads && link.after.is_some() >= writes)
        };
        let is_covered =
            |(memory, reads, writes): (MemoryId, _, _)| covers(kernel.memories[memory.index()].buffer, reads, writes);
        let is_threaded = |inner: &BlockId| {
            let Block { nodes, states, .. } = &kernel.blocks[inner.index()];
            let written = links.iter().filter(|link| link.after.is_some()).map(|link| link.buffer);
            written.eq(states.iter().map(|&(buffer, _)| buffer))
                && nodes.iter().flat_map(|node| &node.links).all(|it| covers(it.buffer, it.reads, it.after.is_some()))
        };
        statement.accesses().into_iter().all(is_covered) && statement.blocks().iter().all(is_threaded)
    }
}
