//! Exits stand within what they end, and the work-items of a group meet at every barrier or at none.

use super::*;
use crate::kernel::uniformity::Uniformity;

/// What is around a block.
#[derive(Clone, Copy, Default)]
struct Around {
    is_loop_body: bool,
    is_in_item: bool,
    is_divergent: bool,
}

struct Checker<'a> {
    kernel: &'a Kernel,
    /// Only where work-items wait for one another.
    uniformity: Option<Uniformity>,
    flaws: &'a mut Vec<Flaw>,
}

/// A routine that is handed local memory has barriers of its own.
fn is_meeting(kernel: &Kernel, statement: &Statement) -> bool {
    let is_local = |&(memory, ..): &(MemoryId, _, _)| matches!(kernel.memories[memory.index()].space, Space::Local(_));
    match statement {
        Statement::Call { .. } => statement.accesses().iter().any(is_local),
        _ => matches!(statement, Statement::Barrier | Statement::Shuffle { .. }),
    }
}

/// A function may meet or leave.
fn needs_whole_group(kernel: &Kernel, statement: &Statement) -> bool {
    is_meeting(kernel, statement) || matches!(statement, Statement::Leave | Statement::Invoke { .. })
}

pub fn check(kernel: &Kernel, flaws: &mut Vec<Flaw>) {
    flaws.extend((![1, kernel.group_size].contains(&kernel.lanes)).then_some(Flaw::Lanes));
    let meets = kernel.blocks.iter().flat_map(|block| &block.nodes).any(|node| is_meeting(kernel, &node.statement));
    Checker { kernel, uniformity: meets.then(|| Uniformity::new(kernel)), flaws }.block(kernel.root, Around::default());
}

impl Checker<'_> {
    fn block(&mut self, block: BlockId, around: Around) {
        for (at, Node { statement, .. }) in placed(self.kernel, block) {
            let is_leave = matches!(statement, Statement::Leave);
            let is_stray = ((is_leave || matches!(statement, Statement::Invoke { .. })) && !around.is_in_item)
                || (matches!(statement, Statement::BreakIf(_)) && !around.is_loop_body);
            self.flaws.extend(is_stray.then_some(Flaw::StrayExit(at)));
            let is_last = at.1 + 1 == self.kernel.nodes(block).len();
            self.flaws.extend((is_leave && !is_last).then_some(Flaw::Unreachable((block, at.1 + 1))));
            self.flaws.extend(
                (around.is_divergent && needs_whole_group(self.kernel, statement)).then_some(Flaw::Divergent(at)),
            );

            let diverges = |uniformity: &Uniformity| uniformity.diverges(self.kernel, statement);
            let within = Around {
                is_loop_body: matches!(statement, Statement::For { .. } | Statement::Forever { .. }),
                is_in_item: around.is_in_item || matches!(statement, Statement::Item { .. }),
                is_divergent: around.is_divergent || self.uniformity.as_ref().is_some_and(diverges),
            };
            statement.blocks().iter().for_each(|&inner| self.block(inner, within));
        }
    }
}
