//! Marks the places where an error in a double's last digits could change what an item does.

use super::context::Sites;
use super::position::Watch;
use crate::host::Kind;
use crate::ir::{Mark, Prim, Scalar, ValueId};
use crate::value::Vector;

const TOO_NEAR: &str = "a comparison or a rounding falls within the error of a value's last digits";
/// A loop that compares with a positive number below this is testing for convergence.
const LOOSEST_TOLERANCE: f64 = 1e-3;

impl Sites<'_> {
    /// `replay_if`, unless nothing else comes to need `value`.
    pub fn replay_if_used(&self, value: ValueId, condition: ValueId, reason: &str) {
        if self.is_double_precision() {
            self.replay_if(self.ir.mark(Mark::IfUsed, &[value, condition]), reason);
        }
    }

    fn is_watching(&self) -> bool {
        self.position.watch == Watch::All && self.is_double_precision()
    }

    /// `decision` turns on the order of two numbers.
    pub fn watch_order(&self, decision: ValueId, a: ValueId, b: ValueId) {
        let ir = self.ir;
        if self.is_watching() && ir.scalar(a) == Scalar::Double && ir.as_const(decision).is_none() {
            let tests_convergence = self.loops_open > 0 && (self.is_tolerance(a) || self.is_tolerance(b));
            let mark = if tests_convergence { Mark::Close } else { Mark::Near };
            let decision = ir.made_by(Prim::Not, decision).map_or(decision, |[opposite]| opposite);
            self.replay_if_used(decision, ir.mark(mark, &[a, b]), TOO_NEAR);
        }
    }

    /// `decision` turns on the order within each of `count` pairs of the elements of `x`.
    pub fn watch_pairs(&self, decision: ValueId, x: &Vector, count: ValueId, pair: impl Fn(ValueId) -> [ValueId; 2]) {
        if self.is_watching() && x.kind == Kind::Double {
            self.ir.each(count, |at| self.replay_if_used(decision, self.ir.mark(Mark::Near, &pair(at)), TOO_NEAR));
        }
    }

    /// `result` jumps where `step` does, which a function such as `floor` has made.
    pub fn watch_step(&self, result: ValueId, step: ValueId) {
        let is_of_doubles = |it: &ValueId| self.ir.scalar(*it) == Scalar::Double && self.ir.as_integer(*it).is_none();
        let operands = self.ir.values().operands(step).to_vec();
        if self.is_watching() && operands.iter().any(is_of_doubles) {
            self.replay_if_used(result, self.ir.mark(Mark::NearStep, &[step]), TOO_NEAR);
        }
    }

    /// A small shared number, or a multiple of one.
    fn is_tolerance(&self, value: ValueId) -> bool {
        let ir = self.ir;
        let is_small = |it| ir.is_uniform(it) && self.rely_on(ir.and(ir.lt(0.0, it), ir.le(it, LOOSEST_TOLERANCE)));
        is_small(value) || ir.made_by::<2>(Prim::Mul, value).is_some_and(|factors| factors.into_iter().any(is_small))
    }
}
