//! The array IR as text. A floating value is printed before its first use.

use super::*;
use rustc_hash::FxHashSet;
use std::fmt::{Display, Formatter, Result, Write};

impl Prim {
    /// Its symbol, where R and C share one.
    pub fn operator(self) -> Option<&'static str> {
        Some(match self {
            Prim::Add => "+",
            Prim::Sub | Prim::Neg => "-",
            Prim::Mul | Prim::Area => "*",
            Prim::Div => "/",
            Prim::Less => "<",
            Prim::LessEqual => "<=",
            Prim::Equal => "==",
            Prim::And => "&",
            Prim::Or => "|",
            Prim::Not => "!",
            _ => return None,
        })
    }
}

impl Display for Prim {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Prim::Math(function) => f.write_str(function.opencl_name()),
            Prim::Routine(routine) => f.write_str(routine.name()),
            Prim::Convert(to) => write!(f, "{to}"),
            other => f.write_str(&format!("{other:?}").to_lowercase()),
        }
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Display for Const {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match *self {
            Const::Bool(value) => write!(f, "{value}"),
            Const::Int(crate::syntax::NA_INTEGER) => f.write_str("NA"),
            Const::Int(value) => write!(f, "{value}"),
            Const::Long(value) => write!(f, "{value}"),
            Const::Double(bits) => write!(f, "{:?}", f64::from_bits(bits)),
            Const::Stream(_) => f.write_str("stream"),
        }
    }
}

struct Printer<'a> {
    values: &'a Values,
    shown: FxHashSet<ValueId>,
    text: String,
}

impl Printer<'_> {
    fn names(&self, values: &[ValueId]) -> String {
        let name = |&value: &ValueId| self.values.constant(value).map_or(value.to_string(), |it| it.to_string());
        values.iter().map(name).collect::<Vec<_>>().join(", ")
    }

    fn line(&mut self, depth: usize, results: &[ValueId], head: impl Display, operands: &[ValueId]) {
        let mut floating = Vec::new();
        operands.iter().for_each(|&operand| self.values.reach(operand, &mut self.shown, |it| floating.push(it)));
        floating.sort_unstable();
        for value in floating {
            let operands = self.values.operands(value);
            match &self.values[value].def {
                Def::Prim(prim, _) => self.plain_line(depth, &[value], prim, operands),
                Def::Pack(_) => self.plain_line(depth, &[value], "pack", operands),
                Def::Const(_) | Def::Index { .. } | Def::Pinned { .. } | Def::Variable => {}
                other => self.plain_line(depth, &[value], format_args!("{other:?}"), &[]),
            }
        }
        self.plain_line(depth, results, head, operands);
    }

    fn plain_line(&mut self, depth: usize, results: &[ValueId], head: impl Display, operands: &[ValueId]) {
        let assigned = if results.is_empty() { String::new() } else { self.names(results) + " = " };
        let line = format!("{:1$}{assigned}{head} {2}", "", 2 * depth, self.names(operands));
        writeln!(self.text, "{}", line.trim_end()).expect("a string takes any text");
    }

    fn block(&mut self, depth: usize, block: &Block) {
        for op in &block.ops {
            let head = match op {
                Op::Get { .. } => "get".into(),
                Op::Update { .. } => "update".into(),
                Op::Extend { .. } => "extend".into(),
                Op::Sort { goal: SortGoal::Order, .. } => "order".into(),
                Op::Sort { .. } => "sort".into(),
                Op::Contract(_) => "contract".into(),
                Op::Draw { routine, .. } => format!("draw {}", routine.name()),
                Op::Check { site, .. } => format!("check {site}"),
                Op::Claim { .. } => "claim".into(),
                Op::Write { sink, .. } => format!("write {sink:?}"),
                Op::If(_) => "if".into(),
                Op::Loop(it) => {
                    let state: Vec<_> = [it.index].into_iter().chain(it.carried.iter().map(|it| it.current)).collect();
                    format!("{} ({})", if it.count.is_some() { "loop" } else { "repeat" }, self.names(&state))
                }
            };
            self.line(depth, &op.results(), head, &op.operands());
            for (inner, yielded) in op.blocks() {
                crate::arena::deeper(|| self.block(depth + 1, inner));
                let gathers = if let Op::Loop(it) = op { it.outputs.as_slice() } else { &[] };
                let gathers: String = gathers.iter().map(|output| format!(" {:?}", output.gather)).collect();
                self.line(depth + 1, &[], format_args!("yield{gathers}"), &yielded);
            }
        }
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let mut printer = Printer { values: &self.values, shown: FxHashSet::default(), text: String::new() };
        printer.block(0, &self.body);
        f.write_str(&printer.text)
    }
}
