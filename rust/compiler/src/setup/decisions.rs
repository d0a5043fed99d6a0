//! Conditions that are the same for all items. A rule holds later calls to each one that is relied on.

use super::context::Setup;
use crate::ir::bounds::Linear;
use crate::ir::formula::Formula;
use crate::ir::{Const, Def, Operand, ValueId};
use crate::rules::Rule;

impl Setup<'_> {
    /// What a uniform value is in this call. Nothing holds later calls to it.
    pub fn sample(&self, value: ValueId) -> Const {
        let questions = self.questions.borrow();
        questions.binding.evaluate(questions.host, &Formula::new(&self.ir.values(), value))
    }

    /// Whether a uniform condition holds. The plan then serves only calls in which it is the same.
    pub fn decide(&self, condition: ValueId) -> bool {
        if let Some(known) = self.ir.as_bool(condition).or(self.questions.borrow().decided.get(&condition).copied()) {
            return known;
        }
        let holds = self.sample(condition) == Const::Bool(true);
        let rule = if holds { condition } else { self.ir.not(condition) };
        let questions = &mut *self.questions.borrow_mut();
        questions.rules.push(Rule::Holds(Formula::new(&self.ir.values(), rule)));
        questions.decided.insert(condition, holds);
        holds
    }

    /// `decide`, for any condition: one that is not uniform, or not true now, counts as false and makes no rule.
    pub fn rely_on(&self, condition: ValueId) -> bool {
        self.ir.is_uniform(condition) && self.sample(condition) == Const::Bool(true) && self.decide(condition)
    }

    /// Whether `constant`, plus each value times its factor, is never negative: by proof, or by a rule on sizes.
    pub fn never_negative(&self, terms: &[(ValueId, i64)], constant: i64) -> bool {
        let form = Linear::new(&self.ir.values(), terms, constant);
        form.sufficient_condition(self.ir).is_some_and(|condition| self.rely_on(condition))
    }

    /// `a <= b`, as a constant where `never_negative` can show it.
    pub fn at_most(&self, a: impl Operand, b: impl Operand) -> ValueId {
        let (a, b) = (self.ir.of(a), self.ir.of(b));
        let condition = self.ir.le(a, b);
        if self.ir.as_bool(condition).is_none() && self.never_negative(&[(b, 1), (a, -1)], 0) {
            self.ir.of(true)
        } else {
            condition
        }
    }

    /// Whether `index`, from 0, is within `length`.
    pub fn is_within(&self, index: ValueId, length: ValueId) -> ValueId {
        let below = self.ir.lt(index, length);
        let is_proved = self.ir.as_bool(below).is_none() && self.never_negative(&[(length, 1), (index, -1)], -1);
        self.ir.and(self.at_most(0, index), if is_proved { self.ir.of(true) } else { below })
    }

    /// One value for two sizes, if they are equal for all items.
    pub fn same_size(&self, a: ValueId, b: ValueId) -> Option<ValueId> {
        let equal = self.ir.eq(a, b);
        if !self.rely_on(equal) {
            return None;
        }
        let rank = |size: &ValueId| (!matches!(self.ir.def(*size), Def::Const(_)), *size);
        let (kept, replaced) = if rank(&a) <= rank(&b) { (a, b) } else { (b, a) };
        if kept != replaced && matches!(self.ir.def(replaced), Def::Parameter(_)) {
            self.questions.borrow_mut().equal_sizes.push([replaced, kept]);
        }
        Some(kept)
    }

    /// Whether a value depends on shared sizes alone, and so is worth a rule.
    pub fn is_size(&self, value: ValueId) -> bool {
        self.ir.is_uniform(value)
            && self.ir.range(value).low >= 0
            && Formula::new(&self.ir.values(), value).reads_only_sizes()
    }
}
