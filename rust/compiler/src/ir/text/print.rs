//! Prints a program. A floating value stands in the block that it belongs to, before its first use.

use super::implied::{self, ENDS, Facts};
use super::words::{self, word};
use crate::ir::*;
use rustc_hash::FxHashSet;
use std::fmt::{Display, Formatter, Result};

struct Printer<'a> {
    values: &'a Values,
    shown: FxHashSet<ValueId>,
    /// The text so far of each open block, the outermost first.
    open: Vec<(Scope, String)>,
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let mut printer = Printer { values: &self.values, shown: FxHashSet::default(), open: Vec::new() };
        let text = printer.within(&self.body, |printer| printer.ops(&self.body));
        f.write_str(&if f.alternate() { text } else { words::renumber(&text) })
    }
}

fn type_text(ty: Type) -> String {
    match ty {
        Type::Scalar(scalar) => word(scalar),
        Type::Array { element, length } => format!("{element}[{}]", length.map_or(String::new(), |it| it.to_string())),
    }
}

fn range_text(range: Range) -> String {
    let end = |end: i64, open: i64| match ENDS.iter().find(|named| named.1 == end) {
        Some(&(name, _)) => name.into(),
        None if end == open => String::new(),
        None => end.to_string(),
    };
    if range == Range::NONE { "none".into() } else { end(range.low, i64::MIN) + ".." + &end(range.high, i64::MAX) }
}

impl Printer<'_> {
    fn within(&mut self, block: &Block, print: impl FnOnce(&mut Self)) -> String {
        self.open.push((block.scope, String::new()));
        print(self);
        self.open.pop().expect("it was pushed").1
    }

    fn indent(&self) -> String {
        "  ".repeat(self.open.len() - 1)
    }

    fn push(&mut self, text: &str) {
        let line = format!("{}{text}\n", self.indent());
        self.open.last_mut().expect("a block is open").1 += &line;
    }

    fn line(&mut self, results: &[ValueId], implied: Vec<Facts>, head: &str, operands: &[ValueId]) {
        let line = self.text_of_line(results, implied, head, operands);
        self.push(&line);
    }

    fn text_of_line(&mut self, results: &[ValueId], implied: Vec<Facts>, head: &str, operands: &[ValueId]) -> String {
        let operands: Vec<_> = operands.iter().map(|&operand| self.name(operand)).collect();
        let implied = implied.into_iter().chain(std::iter::repeat(Facts::plain()));
        let results: Vec<_> = results.iter().zip(implied).map(|(&result, it)| self.declaration(result, it)).collect();
        words::line(&results, head, &operands)
    }

    fn name(&mut self, value: ValueId) -> String {
        if let Some(constant) = self.values.constant(value) {
            return words::constant(constant);
        } else if !self.values.is_pinned(value) && self.shown.insert(value) {
            self.floating(value);
        }
        value.to_string()
    }

    fn floating(&mut self, value: ValueId) {
        let ValueData { def, scope, .. } = &self.values[value];
        let (head, operands) = match def {
            Def::Prim(prim, operands) => (words::prim(*prim), &operands[..]),
            Def::Pack(elements) => ("pack".into(), &elements[..]),
            Def::Input { source, length } => (format!("input {}", word(source)), std::slice::from_ref(length)),
            Def::Parameter(parameter) => (word(parameter), &[][..]),
            Def::Stream => ("first_stream".into(), &[][..]),
            other => (word(other), &[][..]),
        };
        let line = self.text_of_line(&[value], vec![implied::floating(self.values, def.clone())], &head, operands);
        let depth = self.open.iter().position(|open| open.0 == *scope).unwrap_or(self.open.len() - 1);
        self.open[depth].1 += &format!("{}{line}\n", "  ".repeat(depth));
    }

    fn declaration(&mut self, value: ValueId, implied: Facts) -> String {
        let ValueData { ref def, ty, range, .. } = self.values[value];
        let mut said = Vec::from_iter((ty != implied.ty).then(|| type_text(ty)));
        let implied = implied.retyped(ty);
        said.extend((range != implied.range).then(|| range_text(range)));
        said.extend((*def != implied.def).then(|| match *def {
            Def::Pinned { at_most: Some(most) } => format!("at_most {}", self.name(most)),
            Def::Variable => "variable".into(),
            _ => "pinned".into(),
        }));
        if said.is_empty() { value.to_string() } else { format!("{value}: {}", said.join(" ")) }
    }

    fn ops(&mut self, block: &Block) {
        block.ops.iter().for_each(|op| self.op(op));
    }

    fn op(&mut self, op: &Op) {
        let head = match op {
            Op::Get { .. } => "get".into(),
            Op::Update { .. } => "update".into(),
            Op::Extend { .. } => "extend".into(),
            Op::Sort { goal, .. } => format!("sort {}", word(goal)),
            Op::Contract(it) => {
                let [left, right] = [it.left, it.right].map(|it| if it.transposed { "transposed" } else { "plain" });
                format!("contract {left} {right}")
            }
            Op::Bulk(it) => format!("bulk {}", word(it.method)),
            Op::Draw { routine, .. } => format!("draw {}", routine.name()),
            Op::Check { site, .. } => format!("check {site}"),
            Op::Step(it) => format!("step {} object{}", it.site, it.function.0),
            Op::Claim { .. } => "claim".into(),
            Op::Write { sink, .. } => format!("write {}", word(sink)),
            Op::Call(it) => if it.has_effect { "call with_effect" } else { "call" }.into(),
            Op::Function(it) => return self.function(it),
            Op::If(it) => return self.branch(it),
            Op::Loop(it) => return self.repetition(it),
        };
        self.line(&op.results(), implied::results(self.values, op), &head, &op.operands());
    }

    fn branch(&mut self, it: &If) {
        let (condition, indent) = (self.name(it.condition), self.indent());
        let [first, second] = [0, 1].map(|side| {
            self.within(&it.arms[side], |printer| {
                printer.ops(&it.arms[side]);
                it.merges.iter().for_each(|merge| drop(printer.name(merge.from[side])));
            })
        });
        let otherwise = if second.is_empty() { second } else { format!(" else {{\n{second}{indent}}}") };
        self.push(&format!("if {condition} {{\n{first}{indent}}}{otherwise}"));
        for &Merge { result, from } in &it.merges {
            self.line(&[result], vec![implied::merged(self.values, from)], "merge", &from);
        }
    }

    fn function(&mut self, it: &Function) {
        let body = self.within(&it.body, |printer| {
            it.parameters.iter().for_each(|&parameter| printer.line(&[parameter], vec![], "take", &[]));
            printer.ops(&it.body);
            printer.line(&[], vec![], "give", &it.results);
        });
        self.push(&format!("function {} {{\n{body}{}}}", it.name, self.indent()));
    }

    fn repetition(&mut self, it: &Loop) {
        let values = self.values;
        let index = self.declaration(it.index, implied::index(values, it.count));
        let count = it.count.map_or(String::new(), |count| format!(" < {}", self.name(count)));
        let body = self.within(&it.body, |printer| {
            for &Carried { initial, current, .. } in &it.carried {
                printer.line(&[current], vec![implied::current(values, initial)], "carry", &[initial]);
            }
            printer.ops(&it.body);
            for &Carried { current, next, result, .. } in &it.carried {
                printer.line(&[result], vec![implied::last(values, current)], "next", &[current, next]);
            }
            for Output { gather, operands, into, results } in &it.outputs {
                let implied = implied::gathered(values, *gather, operands, *into, it.count);
                let head = format!("yield {}{}", word(gather), if into.is_some() { " into" } else { "" });
                printer.line(results, implied, &head, &[into.as_slice(), operands].concat());
            }
            it.proceed.into_iter().for_each(|proceed| printer.line(&[], vec![], "while", &[proceed]));
        });
        let ending = if it.may_not_end { " may_not_end" } else { "" };
        self.push(&format!("loop {index}{count}{ending} {{\n{body}{}}}", self.indent()));
    }
}
