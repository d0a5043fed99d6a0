//! Puts a function in place where that makes little more code: if it is small, or has one call.
//!
//!     f = function(x): x + 1
//!     y = call f, a                =>      y = a + 1

use super::Context;
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;
use rustc_hash::FxHashMap;

/// A call, with the passing of its arguments, is about as much code as this many operations.
const SMALL_FUNCTION: usize = 12;

struct Inliner<'a>(FxHashMap<ValueId, &'a Function>);

pub fn run(program: &Program, _: Context) -> Option<Program> {
    let (mut functions, mut calls) = (program.functions(), FxHashMap::<ValueId, usize>::default());
    if functions.is_empty() {
        return None;
    }
    program.body.walk(&mut |op| {
        if let Op::Call(it) = op {
            *calls.entry(it.function).or_default() += 1;
        }
    });
    functions.retain(|name, it| calls.get(name).is_none_or(|&calls| calls == 1) || it.body.size() <= SMALL_FUNCTION);
    Some(rewrite(program, &Builder::default(), &mut Inliner(functions)))
}

impl<'a> Rewrite<'a> for Inliner<'a> {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        match op {
            Op::Function(it) if self.0.contains_key(&it.name) => {}
            Op::Call(call) if self.0.contains_key(&call.function) => {
                let (function, arguments) = (self.0[&call.function], copier.values(&call.arguments));
                copier.bind_all(&function.parameters, &arguments);
                let results = copier.inline(self, &function.body, &function.results);
                copier.bind_all(&call.results, &results);
            }
            _ => copier.op(self, op),
        }
    }
}
