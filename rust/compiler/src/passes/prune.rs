//! Drops all that no effect depends on: operations, merges, carried values, outputs, parameters and results.

use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

struct Liveness<'a> {
    values: &'a Values,
    is_live: Vec<bool>,
    /// In the order that they were found.
    live: Vec<ValueId>,
    functions: FxHashMap<ValueId, &'a Function>,
    /// Each function's results that some call needs, by their places.
    wanted: FxHashSet<(ValueId, usize)>,
}

/// Gives the values that are still used.
pub fn run(program: &mut Program) -> Vec<ValueId> {
    let (values, (live, wanted)) = (&program.values, Default::default());
    let is_live = vec![false; values.0.len()];
    let mut liveness = Liveness { values, is_live, live, functions: program.functions(), wanted };
    // What one call needs of a function, all its calls must pass.
    while liveness.grows_in(&program.body) && !liveness.functions.is_empty() {}
    let Liveness { is_live, live, functions, wanted, .. } = liveness;
    let parameters: FxHashMap<_, _> = functions.into_iter().map(|(name, it)| (name, it.parameters.clone())).collect();
    let keep = |values: &mut Vec<ValueId>, is_kept: &dyn Fn(usize) -> bool| {
        *values = values.iter().enumerate().filter(|(at, _)| is_kept(*at)).map(|(_, &value)| value).collect()
    };
    let is_live = |values: &[ValueId]| values.iter().any(|value| is_live[value.index()]);
    program.body.edit(&mut |block| {
        block.ops.retain_mut(|op| {
            match op {
                Op::If(it) => it.merges.retain(|merge| is_live(&[merge.result])),
                Op::Loop(it) => {
                    it.carried.retain(|carried| is_live(&[carried.current, carried.result]));
                    it.outputs.retain(|output| is_live(&output.results));
                }
                Op::Function(Function { name, parameters: passed, results, .. })
                | Op::Call(Call { function: name, arguments: passed, results, .. }) => {
                    keep(passed, &|at| is_live(&[parameters[name][at]]));
                    keep(results, &|at| wanted.contains(&(*name, at)));
                }
                _ => {}
            }
            is_live(&op.results()) || op.has_effect()
        });
    });
    live
}

impl Liveness<'_> {
    fn mark(&mut self, values: impl IntoIterator<Item = ValueId>) {
        let mut next = self.live.len();
        values.into_iter().for_each(|value| self.add(value));
        while let Some(&value) = self.live.get(next) {
            self.values.operands(value).iter().for_each(|&operand| self.add(operand));
            next += 1;
        }
    }

    fn add(&mut self, value: ValueId) {
        if !std::mem::replace(&mut self.is_live[value.index()], true) {
            self.live.push(value);
        }
    }

    fn grows_in(&mut self, block: &Block) -> bool {
        let before = self.live.len();
        self.block(block);
        self.live.len() > before
    }

    fn any(&self, values: &[ValueId]) -> bool {
        values.iter().any(|value| self.is_live[value.index()])
    }

    fn block(&mut self, block: &Block) {
        for op in block.ops.iter().rev() {
            if !self.any(&op.results()) && !op.has_effect() {
                continue;
            }
            match op {
                Op::If(it) => {
                    let merged: Vec<_> = it
                        .merges
                        .iter()
                        .filter(|merge| self.any(&[merge.result]))
                        .flat_map(|merge| merge.from)
                        .collect();
                    self.mark(merged.into_iter().chain([it.condition]));
                    it.arms.iter().for_each(|arm| self.block(arm));
                }
                Op::Loop(it) => self.repetition(it),
                Op::Function(it) => self.block(&it.body),
                Op::Call(it) => self.call(it),
                other => self.mark(other.operands()),
            }
        }
    }

    fn call(&mut self, it: &Call) {
        let function = self.functions[&it.function];
        for (at, (&result, &own)) in std::iter::zip(&it.results, &function.results).enumerate() {
            if self.any(&[result]) {
                self.wanted.insert((it.function, at));
                self.mark([own]);
            }
        }
        let passed = std::iter::zip(&function.parameters, &it.arguments).filter(|it| self.is_live[it.0.index()]);
        self.mark(passed.map(|it| *it.1).chain([it.function]).collect::<Vec<_>>());
    }

    fn repetition(&mut self, it: &Loop) {
        let gathered: Vec<_> = it
            .outputs
            .iter()
            .filter(|output| self.any(&output.results))
            .flat_map(|it| it.operands.iter().copied().chain(it.into))
            .collect();
        self.mark(gathered.into_iter().chain(it.count).chain(it.proceed));
        let mut dormant: Vec<_> = it.carried.iter().collect();
        for round in 0.. {
            let woken: Vec<_> =
                dormant.extract_if(.., |carried| self.any(&[carried.current, carried.result])).collect();
            if woken.is_empty() && round > 0 {
                break;
            }
            self.mark(woken.iter().flat_map(|carried| [carried.initial, carried.next]));
            self.block(&it.body);
        }
    }
}
