//! The kernel IR as text, with the states of the memory pass in brackets.

use super::*;
use std::fmt::{Display, Formatter, Result};

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Atom::Var(var) => var.fmt(f),
            Atom::Const(constant) => constant.fmt(f),
        }
    }
}

fn head(statement: &Statement) -> String {
    match statement {
        Statement::Let { prim, .. } => prim.to_string(),
        Statement::Declare { .. } => "declare".into(),
        Statement::Assign { var, .. } => format!("{var} :="),
        Statement::Coordinate { coordinate, .. } => format!("{coordinate:?}").to_lowercase(),
        Statement::Load { memory, .. } => format!("load {memory}"),
        Statement::Store { memory, .. } => format!("store {memory}"),
        Statement::LoadRun { memory, .. } => format!("load run {memory}"),
        Statement::StoreRun { memory, .. } => format!("store run {memory}"),
        Statement::Vector { op, .. } => format!("{op:?}").to_lowercase(),
        Statement::Atomic { atomic, memory, .. } => format!("atomic {atomic:?} {memory}").to_lowercase(),
        Statement::Call { routine, .. } => format!("call {}", routine.name()),
        Statement::Shuffle { bits, .. } => bits.map_or("broadcast".into(), |bits| format!("shuffle {bits}")),
        Statement::If { .. } => "if".into(),
        Statement::For { .. } => "for".into(),
        Statement::Forever { .. } => "forever".into(),
        Statement::BreakIf(_) => "break if".into(),
        Statement::Item { .. } => "item".into(),
        Statement::Leave => "leave".into(),
        Statement::Barrier => "barrier".into(),
    }
}

fn bracketed(states: impl Iterator<Item = String>) -> String {
    let states: Vec<_> = states.collect();
    if states.is_empty() { String::new() } else { format!("  [{}]", states.join(", ")) }
}

impl Kernel {
    fn print(&self, f: &mut Formatter, block: BlockId, indent: usize) -> Result {
        for Node { statement, links } in self.nodes(block) {
            let defined = statement.defined().map_or(String::new(), |var| format!("{var} = "));
            let operands: Vec<_> = statement.operands().iter().map(Atom::to_string).collect();
            let link = |it: &Link| {
                format!(
                    "{}: {}{}",
                    it.buffer,
                    it.before,
                    it.after.map_or(String::new(), |after| format!(" -> {after}"))
                )
            };
            let line = format!("{defined}{} {}", head(statement), operands.join(", "));
            writeln!(f, "{:indent$}{}{}", "", line.trim_end(), bracketed(links.iter().map(link)))?;
            for &inner in statement.blocks().iter().filter(|&&inner| !self.nodes(inner).is_empty()) {
                let states = self.blocks[inner.index()]
                    .states
                    .iter()
                    .map(|(buffer, [first, last])| format!("{buffer}: {first} to {last}"));
                writeln!(f, "{:indent$}  {inner}:{}", "", bracketed(states))?;
                crate::arena::deeper(|| self.print(f, inner, indent + 4))?;
            }
        }
        Ok(())
    }
}

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter) -> Result {
        self.print(f, self.root, 0)
    }
}
