//! Checks the rules of the array IR, and reports all that it finds.

use super::*;
use crate::diagnostic::Failure;
use rustc_hash::FxHashSet;

#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    /// A value is used where it is not in scope.
    Dangling(ValueId),
}

struct Verifier<'a> {
    values: &'a Values,
    /// The values in scope, in the order that they came into it.
    in_scope: FxHashSet<ValueId>,
    order: Vec<ValueId>,
    flaws: Vec<Flaw>,
}

pub fn check(program: &Program, pass: &str) -> Result<(), Failure> {
    let mut verifier =
        Verifier { values: &program.values, in_scope: FxHashSet::default(), order: Vec::new(), flaws: Vec::new() };
    verifier.block(&program.body, &[], &[]);
    if verifier.flaws.is_empty() {
        return Ok(());
    }
    if std::env::var("DUMP").is_ok() {
        eprintln!("{program}");
    }
    Err(Failure::Bug(format!("the pass `{pass}` broke the array IR: {:?}", verifier.flaws)))
}

impl Verifier<'_> {
    fn define(&mut self, values: &[ValueId]) {
        self.in_scope.extend(values);
        self.order.extend(values);
    }

    fn read(&mut self, used: &[ValueId]) {
        for &value in used {
            self.values.reach(value, &mut self.in_scope, |new| {
                self.order.push(new);
                self.flaws.extend(self.values.is_pinned(new).then_some(Flaw::Dangling(new)));
            });
        }
    }

    fn block(&mut self, block: &Block, given: &[ValueId], yielded: &[ValueId]) {
        let outer = self.order.len();
        self.define(given);
        for op in &block.ops {
            self.read(&op.operands());
            let given: Vec<_> = match op {
                Op::Loop(it) => it.carried.iter().map(|carried| carried.current).chain([it.index]).collect(),
                _ => vec![],
            };
            op.blocks()
                .into_iter()
                .for_each(|(inner, yielded)| crate::arena::deeper(|| self.block(inner, &given, &yielded)));
            self.define(&op.results());
        }
        self.read(yielded);
        self.order.drain(outer..).for_each(|value| _ = self.in_scope.remove(&value));
    }
}
