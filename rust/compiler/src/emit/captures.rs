//! What a function uses of the kernel around it, which a language with no closures must pass to it.

use crate::kernel::*;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Captures {
    /// Each variable, with whether the function changes it.
    pub vars: BTreeMap<Var, bool>,
    pub memories: BTreeSet<MemoryId>,
}

impl Captures {
    /// Those of the functions that it invokes are among them.
    pub fn of(kernel: &Kernel, function: BlockId) -> Captures {
        let (mut captures, mut own) = (Captures::default(), BTreeSet::new());
        captures.add(kernel, function, &mut own, &mut BTreeSet::new());
        captures.vars.retain(|var, _| !own.contains(var));
        captures
    }

    fn add(&mut self, kernel: &Kernel, block: BlockId, own: &mut BTreeSet<Var>, seen: &mut BTreeSet<BlockId>) {
        for Node { statement, .. } in kernel.nodes(block) {
            for operand in statement.operands() {
                if let Atom::Var(var) = operand {
                    self.vars.entry(var).or_default();
                }
            }
            self.vars.extend(statement.assigned().into_iter().map(|var| (var, true)));
            self.memories.extend(statement.accesses().into_iter().map(|(memory, ..)| memory));
            own.extend(statement.defined());
            for &inner in statement.blocks_run() {
                if seen.insert(inner) {
                    self.add(kernel, inner, own, seen);
                }
            }
        }
    }
}
