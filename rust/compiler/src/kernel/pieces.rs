//! Cuts the long blocks of an item into functions. The time of a driver's optimiser, and of a register allocator, grows
//! faster than a function's length.
//!
//!     a = f(x)                a = declare 0
//!     b = g(a)         =>     function p: a := f(x); b = g(a); store b
//!     store b                 invoke p
//!     h(a)                    h(a)

use super::uniformity::Uniformity;
use super::*;
use crate::arena::Table;
use crate::ir::Const;

struct Cutter<'a> {
    kernel: &'a mut Kernel,
    /// In statements, with those within them.
    longest: usize,
    /// Only where lanes share an item, since all of them must reach an invocation.
    uniformity: Option<Uniformity>,
    mentions: Table<Var, usize>,
}

pub fn run(kernel: &mut Kernel, longest: usize) {
    if kernel.length() > longest {
        let uniformity = (kernel.lanes > 1).then(|| Uniformity::new(kernel));
        let (root, mentions) = (kernel.root, kernel.mentions_in(kernel.nodes(kernel.root)));
        Cutter { kernel, longest, uniformity, mentions }.block(root, false);
    }
}

/// A function is called from what follows it, and the others speak of the block that they are in.
fn must_stay(statement: &Statement) -> bool {
    matches!(statement, Statement::Function { .. } | Statement::BreakIf(_) | Statement::Leave)
}

impl Cutter<'_> {
    /// Gives the length that is left.
    fn block(&mut self, block: BlockId, may_cut: bool) -> usize {
        let nodes = std::mem::take(&mut self.kernel.blocks[block.index()].nodes);
        let lengths: Vec<_> = nodes.iter().map(|node| self.statement(&node.statement, may_cut)).collect();
        let total = lengths.iter().sum::<usize>();
        if !may_cut || total <= self.longest {
            self.kernel.blocks[block.index()].nodes = nodes;
            return total;
        }
        let (even, mut left) = (total.div_ceil(total.div_ceil(self.longest)), 0);
        let (mut placed, mut run, mut run_length) = (Vec::new(), Vec::new(), 0);
        for (node, length) in std::iter::zip(nodes, lengths) {
            let stays = must_stay(&node.statement);
            if stays || run_length >= even || run_length + length > self.longest {
                left += self.place(std::mem::take(&mut run), std::mem::take(&mut run_length), &mut placed);
            }
            if stays {
                placed.push(node);
            } else {
                run.push(node);
                run_length += length;
            }
        }
        left += self.place(run, run_length, &mut placed);
        self.kernel.blocks[block.index()].nodes = placed;
        left
    }

    fn statement(&mut self, statement: &Statement, may_cut: bool) -> usize {
        let diverges = self.uniformity.as_ref().is_some_and(|it| it.diverges(self.kernel, statement));
        let may_cut = (may_cut && !diverges) || matches!(statement, Statement::Item { .. });
        let within: usize = statement.blocks().iter().map(|&inner| self.block(inner, may_cut)).sum();
        if let Statement::Function { .. } = statement { 0 } else { 1 + within }
    }

    /// Adds a run of nodes to `placed`, as a function unless it is short. Gives the length that this adds.
    fn place(&mut self, run: Vec<Node>, length: usize, placed: &mut Vec<Node>) -> usize {
        if 4 * length <= self.longest {
            placed.extend(run);
            return length;
        }
        let (within, mut nodes) = (self.kernel.mentions_in(&run), Vec::new());
        for mut node in run {
            let outliving = node.statement.defined_mut().filter(|var| self.mentions.get(var) != within.get(var));
            let renamed = outliving.map(|var| {
                self.kernel.vars.push(self.kernel.vars[var.index()]);
                let own = Var::new(self.kernel.vars.len() - 1);
                (std::mem::replace(var, own), own)
            });
            nodes.push(node);
            if let Some((var, own)) = renamed {
                let value = Atom::Const(Const::whole(self.kernel.vars[var.index()].scalar, 0));
                placed.push(Statement::Declare { var, value }.into());
                nodes.push(Statement::Assign { var, value: own.into() }.into());
            }
        }
        let body = BlockId::new(self.kernel.blocks.len());
        self.kernel.blocks.push(Block { nodes, ..Block::default() });
        placed.extend([Statement::Function { body }, Statement::Invoke { function: body }].map(Node::from));
        1
    }
}
