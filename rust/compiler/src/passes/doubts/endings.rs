//! Finds the results that end in a distribution function of exact arguments, and has the kernel hand those over.
//!
//!     write 2 * pt(t, df)      =>      write 2 * pt(t, df)
//!                                      if items <= 100,000: write t, df and the result's place to slots
//!
//! The host then calls R's own function once for all items, so that a p-value is R's to the bit.

use super::classes::Classes;
use super::flow::Flow;
use crate::ir::ending::{Ending, Endings, MOST_ITEMS, Step};
use crate::ir::formula::Formula;
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;
use crate::routines::Routine;
use rustc_hash::{FxHashMap, FxHashSet};

/// What the host works out for each item stays this short.
const MOST_STEPS: usize = 72;
const MOST_SLOTS: usize = 256;

struct Finder<'a> {
    values: &'a Values,
    classes: Classes,
    /// Each result of a branch outside all loops, as the operands of a select.
    merges: FxHashMap<ValueId, [ValueId; 3]>,
    is_ending: FxHashMap<ValueId, bool>,
    /// What the kernel writes, each at the end of a block: a value, or 1 more than a result's place.
    slots: Vec<(Scope, ValueId, bool)>,
}

pub fn run(program: Program) -> (Program, Endings) {
    let values = &program.values;
    let is_candidate =
        |data: &ValueData| matches!(data.def, Def::Prim(Prim::Routine(it), _) if it.is_distribution_function());
    if !values.0.iter().any(is_candidate) {
        return (program, Endings::default());
    }
    let (classes, (merges, is_ending, slots)) = (Classes::new(values, &Flow::new(&program)), Default::default());
    let (mut finder, mut endings) = (Finder { values, classes, merges, is_ending, slots }, Vec::new());
    finder.search(&program.body, &mut endings);
    let endings = Endings { slots: finder.slots.len(), each: endings };
    (if endings.slots == 0 { program } else { rewrite(&program, &Builder::default(), &mut finder) }, endings)
}

impl Finder<'_> {
    fn search(&mut self, block: &Block, endings: &mut Vec<Ending>) {
        for op in &block.ops {
            match *op {
                Op::If(ref it) => {
                    it.arms.iter().for_each(|arm| self.search(arm, endings));
                    let scalars = it.merges.iter().filter(|merge| !self.values[merge.result].ty.is_array());
                    self.merges
                        .extend(scalars.map(|merge| (merge.result, [it.condition, merge.from[0], merge.from[1]])));
                }
                Op::Write { sink: Sink::Values(Scalar::Double) | Sink::Heap, index, value }
                    if self.is_ending(value) =>
                {
                    endings.extend(self.ending(block.scope, index, value));
                }
                _ => {}
            }
        }
    }

    fn operation(&self, value: ValueId) -> Option<(Prim, Vec<ValueId>)> {
        match &self.values[value].def {
            Def::Prim(prim, operands) => Some((*prim, operands.to_vec())),
            _ => self.merges.get(&value).map(|operands| (Prim::Select, operands.to_vec())),
        }
    }

    /// Whether the value is such a distribution function or power, or is made from one. The last bit of a power is the
    /// maths library's, and reaches Welch's p-value through its degrees of freedom.
    fn is_ending(&mut self, value: ValueId) -> bool {
        if let Some(&known) = self.is_ending.get(&value) {
            return known;
        }
        let found = self.operation(value).is_some_and(|(prim, operands)| {
            let is_exact = |it: &ValueId| self.classes.may_be_exact(*it);
            let is_taken_again = |it: Routine| it.is_distribution_function() || it == Routine::named("r_power");
            matches!(prim, Prim::Routine(it) if is_taken_again(it) && operands.iter().all(is_exact))
                || operands.iter().any(|&operand| self.is_ending(operand))
        });
        *self.is_ending.entry(value).or_insert(found)
    }

    /// `None` where the rest of the way is long, or brings in an error of its own.
    fn ending(&mut self, scope: Scope, index: ValueId, result: ValueId) -> Option<Ending> {
        let (mut seen, mut pending, values) = (FxHashSet::default(), vec![result], self.values);
        while let Some(value) = pending.pop() {
            match self.operation(value).filter(|_| seen.insert(value) && self.is_ending(value)) {
                Some((prim, operands)) => {
                    // R's functions take one `lower.tail` for all elements.
                    let is_own_flag = |it: &ValueId| values[*it].ty.scalar() == Scalar::Int && !values[*it].uniform;
                    if matches!(prim, Prim::Routine(_)) && operands.iter().any(is_own_flag) || seen.len() > MOST_STEPS {
                        return None;
                    }
                    pending.extend(operands);
                }
                None if !self.is_ending(value) && !self.classes.may_be_exact(value) => return None,
                None => _ = seen.insert(value),
            }
        }
        let mut order: Vec<_> = seen.into_iter().collect();
        order.sort_unstable();
        if self.slots.len() + order.len() > MOST_SLOTS {
            return None;
        }
        let place = |operand: &ValueId| order.binary_search(operand).expect("operands were reached");
        let step = |&value: &ValueId| match self.operation(value).filter(|_| self.is_ending(value)) {
            Some((prim, operands)) => Step::Prim(prim, operands.iter().map(place).collect()),
            None if values[value].uniform => Step::Shared(Formula::new(values, value)),
            None => Step::Slot(self.slot((values[value].scope, value, false)), values[value].ty.scalar()),
        };
        let steps = order.iter().map(step).collect();
        Some(Ending { place: self.slot((scope, index, true)), steps })
    }

    fn slot(&mut self, slot: (Scope, ValueId, bool)) -> usize {
        self.slots.iter().position(|&known| known == slot).unwrap_or_else(|| {
            self.slots.push(slot);
            self.slots.len() - 1
        })
    }
}

impl<'a> Rewrite<'a> for Finder<'_> {
    fn block(&mut self, copier: &mut Copier<'a>, block: &'a Block) {
        let ir = copier.ir;
        let write = |slots: Vec<(i32, ValueId)>| {
            ir.branch(ir.and(!slots.is_empty(), ir.le(ir.items(), MOST_ITEMS)), |are_few| {
                slots.iter().filter(|_| are_few).for_each(|&(at, value)| ir.write(Sink::Endings, at, value));
                vec![]
            })
        };
        // An item may not take the branch that fills a slot.
        let of_branches =
            (0..).zip(&self.slots).filter(|(_, slot)| block.scope == Scope::ROOT && slot.0 != Scope::ROOT);
        write(of_branches.map(|(at, _)| (at, ir.of(0.0))).collect());
        block.ops.iter().for_each(|op| self.op(copier, op));
        let own =
            (0..).zip(&self.slots).filter(|(_, slot)| slot.0 == block.scope).map(|(at, &(_, value, is_place))| {
                let number = ir.convert(Scalar::Double, copier.value(value));
                (at, if is_place { ir.add(number, 1.0) } else { number })
            });
        write(own.collect());
    }
}
