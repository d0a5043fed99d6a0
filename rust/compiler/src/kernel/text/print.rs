//! Prints a kernel.

use super::implied::{self, PLAIN};
use crate::ir::text::words::{self, word};
use crate::kernel::*;
use std::fmt::{Display, Formatter, Result};

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match *self {
            Atom::Var(var) => var.fmt(f),
            Atom::Const(constant) => f.write_str(&words::constant(constant)),
        }
    }
}

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Kernel { name, group_size, lanes, precision, .. } = self;
        let mut lines =
            vec![format!("kernel {name} group_size {group_size} lanes {lanes} precision {}", word(precision))];
        for &(port, var) in &self.scalars {
            lines.push(format!("{} = port {}", declaration(var, self.type_of(var.into()), PLAIN), word(port)));
        }
        lines.extend((0..).map(MemoryId).zip(&self.memories).map(memory));
        block(self, self.root, "", &mut lines);
        lines.extend(self.clock.map(|clock| format!("clock {clock}")));
        let text = lines.join("\n") + "\n";
        f.write_str(&if f.alternate() { text } else { words::renumber(&text) })
    }
}

fn declaration(name: impl Display, ty: VarType, implied: VarType) -> String {
    match ty {
        _ if ty == implied => name.to_string(),
        VarType { scalar, width: 1 } => format!("{name}: {scalar}"),
        VarType { scalar, width } => format!("{name}: {scalar} * {width}"),
    }
}

fn memory((id, Memory { space, element, buffer }): (MemoryId, &Memory)) -> String {
    let space = match space {
        Space::Global(port) => format!("global {}", word(port)),
        Space::Local(length) => format!("local {length}"),
        Space::Private(length) => format!("private {length}"),
        Space::Constant(table) => {
            words::line(&[], "constant", &Vec::from_iter(table.iter().map(|&it| words::constant(it))))
        }
    };
    let buffer = if buffer.index() == id.index() { String::new() } else { format!(" | {buffer}") };
    format!("{} = memory {space}{buffer}", declaration(id, VarType { scalar: *element, width: 1 }, PLAIN))
}

fn argument(argument: &CallArgument) -> String {
    match argument {
        CallArgument::Value(atom) => atom.to_string(),
        CallArgument::Reference(var) => format!("&{var}"),
        CallArgument::Memory { memory, offset, is_written } => {
            format!("{}{memory}[{offset}]", if *is_written { "&" } else { "" })
        }
    }
}

fn statement(kernel: &Kernel, statement: &Statement) -> String {
    let declare = |var: Var| declaration(var, kernel.type_of(var.into()), implied::type_of(kernel, statement));
    let defined = Vec::from_iter(statement.defined().map(declare));
    let mut operands: Vec<_> = statement.operands().iter().map(Atom::to_string).collect();
    if let Statement::Call { arguments, .. } = statement {
        operands = arguments.iter().map(argument).collect();
    } else if let [(memory, ..)] = statement.accesses()[..] {
        operands[0] = format!("{memory}[{}]", operands[0]);
    }
    let head = match statement {
        Statement::Let { prim, .. } => words::prim(*prim),
        Statement::Declare { .. } => "declare".into(),
        Statement::Assign { var, .. } => format!("{var} :="),
        Statement::Coordinate { coordinate, .. } => format!("coordinate {}", word(coordinate)),
        Statement::Vector { op, .. } => format!("vector {}", word(op)),
        Statement::Load { .. } => "load".into(),
        Statement::Store { .. } => "store".into(),
        Statement::LoadRun { .. } => "load_run".into(),
        Statement::StoreRun { .. } => "store_run".into(),
        Statement::Atomic { atomic, .. } => format!("atomic {}", word(atomic)),
        Statement::Call { routine, .. } => format!("call {}", routine.name()),
        Statement::Shuffle { bits, .. } => bits.map_or("broadcast".into(), |bits| format!("shuffle {bits}")),
        Statement::If { .. } => "if".into(),
        Statement::For { .. } => return format!("for {} = {}", defined[0], operands.join(", ")),
        Statement::Forever { .. } => "forever".into(),
        Statement::BreakIf(_) => "break_if".into(),
        Statement::Item { .. } => "item".into(),
        Statement::Function { body } => format!("function {body}"),
        Statement::Invoke { function } => format!("invoke {function}"),
        Statement::Keep { state, is_restored } => format!("{} {state}", if *is_restored { "restore" } else { "save" }),
        Statement::Leave => "leave".into(),
        Statement::Barrier => "barrier".into(),
    };
    words::line(&defined, &head, &operands)
}

fn after_bar(parts: impl Iterator<Item = String>) -> String {
    let parts: Vec<_> = parts.collect();
    if parts.is_empty() { String::new() } else { format!("  | {}", parts.join(", ")) }
}

fn link(&Link { buffer, before, after, reads }: &Link) -> String {
    match after {
        Some(after) => format!("{} {buffer} {before} -> {after}", if reads { "changes" } else { "writes" }),
        None => format!("reads {buffer} {before}"),
    }
}

/// The links of a statement with blocks follow the last of them.
fn block(kernel: &Kernel, id: BlockId, indent: &str, lines: &mut Vec<String>) {
    for node in kernel.nodes(id) {
        let mut line = format!("{indent}{}", statement(kernel, &node.statement));
        for (at, &inner) in node.statement.blocks().iter().enumerate() {
            let Block { nodes, unrolling, states } = &kernel.blocks[inner.index()];
            if at > 0 && nodes.is_empty() && states.is_empty() {
                continue;
            }
            line += if at > 0 { " else {" } else { " {" };
            line.extend((*unrolling != Unrolling::default()).then(|| format!(" unroll {}", word(unrolling))));
            line += &after_bar(states.iter().map(|(buffer, [first, last])| format!("{buffer} {first} -> {last}")));
            lines.push(std::mem::replace(&mut line, format!("{indent}}}")));
            block(kernel, inner, &format!("{indent}  "), lines);
        }
        lines.push(line + &after_bar(node.links.iter().map(link)));
    }
}
