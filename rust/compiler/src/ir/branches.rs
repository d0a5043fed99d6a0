//! Building branches. Cheap ones become selects on the spot.

use super::*;
use rustc_hash::FxHashSet;

/// Arms with no operations and no more arithmetic than this become selects.
const SPECULATION_BUDGET: usize = 24;

impl Builder {
    /// `arm` is called with true and with false, unless the condition is a constant.
    pub fn branch(&self, condition: ValueId, mut arm: impl FnMut(bool) -> Vec<ValueId>) -> Vec<ValueId> {
        if let Some(taken) = self.as_bool(condition) {
            return arm(taken);
        }
        let [(first, from_first), (second, from_second)] = [true, false].map(|taken| {
            self.enter();
            let yielded = arm(taken);
            (self.leave(), yielded)
        });
        self.merge(condition, [first, second], from_first.into_iter().zip(from_second).map(Into::into).collect())
    }

    /// `value()` where `condition` holds, and it is safe to work out; else `otherwise`.
    pub fn guarded(&self, condition: ValueId, otherwise: ValueId, mut value: impl FnMut() -> ValueId) -> ValueId {
        self.branch(condition, |taken| vec![if taken { value() } else { otherwise }])[0]
    }

    /// Joins two finished arms, and gives a result for each pair of values.
    pub fn merge(&self, condition: ValueId, arms: [Block; 2], pairs: Vec<[ValueId; 2]>) -> Vec<ValueId> {
        let only_checks = arms.iter().flat_map(|arm| &arm.ops).all(|op| matches!(op, Op::Check { .. }));
        if only_checks && self.is_cheap(&arms, &pairs) {
            for (arm, taken) in arms.into_iter().zip([condition, self.not(condition)]) {
                for op in arm.ops {
                    if let Op::Check { condition, site } = op {
                        self.making_checks(true, || self.check(self.and(taken, condition), site));
                    }
                }
            }
            return pairs.into_iter().map(|[a, b]| if a == b { a } else { self.select(condition, a, b) }).collect();
        }
        let mut merges: Vec<Merge> = Vec::new();
        let results = pairs.into_iter().map(|from @ [a, b]| {
            let is_scalar = !self.ty(a).is_array();
            if a == b {
                return a;
            } else if is_scalar && from.iter().all(|&value| self.was_there_before(value, &arms)) {
                return self.select(condition, a, b);
            } else if let Some(same) = merges.iter().find(|merge| is_scalar && merge.from == from) {
                return same.result;
            }
            let result = self.variable(self.ty(a).join(self.ty(b)), self.range(a).join(self.range(b)));
            merges.push(Merge { result, from });
            result
        });
        let results = results.collect();
        self.push(Op::If(If { condition, arms, merges }));
        results
    }

    /// Whether the arithmetic of both arms costs less than a branch.
    fn is_cheap(&self, arms: &[Block; 2], pairs: &[[ValueId; 2]]) -> bool {
        let changed = pairs.iter().filter(|[a, b]| a != b).flatten().copied();
        let mut pending: Vec<_> = changed.chain(arms.iter().flat_map(|arm| &arm.ops).flat_map(Op::operands)).collect();
        if pending.iter().any(|&value| self.ty(value).is_array()) {
            return false;
        }
        let (mut seen, mut cost) = (FxHashSet::default(), 0);
        while let Some(value) = pending.pop().filter(|_| cost <= SPECULATION_BUDGET) {
            if let Def::Prim(prim, operands) = self.def(value)
                && !self.was_there_before(value, arms)
                && seen.insert(value)
            {
                cost += prim.cost();
                pending.extend(operands);
            }
        }
        cost <= SPECULATION_BUDGET
    }
}
