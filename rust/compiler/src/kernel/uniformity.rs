//! Which variables may differ between the work-items of a group.

use super::*;

pub struct Uniformity {
    varies: Vec<bool>,
    /// How many statements of varying control are around each variable's declaration.
    declared_under: Vec<usize>,
    /// The private memories whose contents may differ.
    memories: Vec<bool>,
    has_changed: bool,
}

impl Uniformity {
    pub fn new(kernel: &Kernel) -> Uniformity {
        let (vars, memories) = (kernel.vars.len(), kernel.memories.len());
        let mut it = Uniformity {
            varies: vec![false; vars],
            declared_under: vec![0; vars],
            memories: vec![false; memories],
            has_changed: true,
        };
        while std::mem::take(&mut it.has_changed) {
            it.block(kernel, kernel.root, 0);
        }
        it
    }

    pub fn varies(&self, atom: Atom) -> bool {
        matches!(atom, Atom::Var(var) if self.varies[var.index()])
    }

    /// Whether the contents of a private memory may differ.
    pub fn differs(&self, memory: MemoryId) -> bool {
        self.memories[memory.index()]
    }

    /// Whether some work-items may break out of this body and others not.
    pub fn ends_unevenly(&self, kernel: &Kernel, body: BlockId) -> bool {
        kernel.nodes(body).iter().any(|node| matches!(node.statement, Statement::BreakIf(ends) if self.varies(ends)))
    }

    /// Whether work-items may take different ways through the statement's blocks.
    pub fn diverges(&self, kernel: &Kernel, statement: &Statement) -> bool {
        let breaks = matches!(statement, Statement::For { .. } | Statement::Forever { .. })
            && self.ends_unevenly(kernel, statement.blocks()[0]);
        !statement.blocks().is_empty()
            && (breaks || statement.operands().into_iter().any(|operand| self.varies(operand)))
    }

    fn mark(&mut self, var: Var, varies: bool) {
        self.has_changed |= varies && !std::mem::replace(&mut self.varies[var.index()], true);
    }

    fn block(&mut self, kernel: &Kernel, block: BlockId, under: usize) {
        for Node { statement, .. } in kernel.nodes(block) {
            let varies = match *statement {
                Statement::Coordinate { coordinate, .. } => coordinate == Coordinate::Member,
                Statement::Shuffle { bits, .. } => bits.is_some(),
                Statement::Atomic { .. } => true,
                Statement::For { start, step, .. } => self.varies(start) || self.varies(step),
                Statement::Load { memory, .. } if self.memories[memory.index()] => true,
                _ => statement.operands().into_iter().any(|operand| self.varies(operand)),
            };
            if let Some(var) = statement.defined() {
                self.declared_under[var.index()] = under;
                self.mark(var, varies);
            }
            statement
                .assigned()
                .into_iter()
                .for_each(|var| self.mark(var, varies || under > self.declared_under[var.index()]));
            if let &Statement::Store { memory, .. } = statement
                && matches!(kernel.memories[memory.index()].space, Space::Private(_))
            {
                self.has_changed |=
                    (varies || under > 0) && !std::mem::replace(&mut self.memories[memory.index()], true);
            }
            let under = under + usize::from(self.diverges(kernel, statement));
            for &inner in statement.blocks_run() {
                self.block(kernel, inner, under);
            }
        }
    }
}
