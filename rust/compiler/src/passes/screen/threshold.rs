//! Where many sums are held against a level, as in `sum(d < r)` or `which(d == min(d))`, compensates only those near it.
//!
//!     loop: d = sum with compensation           loop: s = plain sum
//!           ... d < level ...           =>            d = if s is far from level: s, else: sum with compensation
//!                                                     ... d < level ...

use super::candidate::{Candidate, Screener, is_well_below, uses};
use crate::ir::logic::compared;
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::*;
use rustc_hash::FxHashSet;

/// A shorter sum is compensated as quickly as it is screened.
const FEWEST_TERMS: usize = 4;

/// Copies the body of its loop, and no other block.
pub(super) struct Threshold<'a> {
    of: &'a Loop,
    candidate: Candidate<'a>,
    level: ValueId,
}

fn is_long(values: &Values, candidate: &Candidate) -> bool {
    let rest = |&sum: &ValueId| values.made_by(Prim::Add, sum).map(|[rest, _]| rest);
    candidate.maker.is_some() || std::iter::successors(Some(candidate.plain), rest).nth(FEWEST_TERMS).is_some()
}

pub(super) fn find<'a>(values: &Values, it: &'a Loop) -> Option<Threshold<'a>> {
    let (mut tests, mut seen) = (Vec::new(), FxHashSet::default());
    for yielded in it.yielded() {
        values.reach(yielded, &mut seen, |part| tests.extend(compared(values, part).map(|sides| (part, sides))));
    }
    tests.iter().flat_map(|&(_, [a, b])| [[a, b], [b, a]]).find_map(|[value, level]| {
        let candidate = Candidate::of(values, it, value).filter(|candidate| is_long(values, candidate))?;
        let own_tests = tests.iter().filter(|test| test.1 == [value, level] || test.1 == [level, value]);
        let mut otherwise_used = own_tests.map(|test| test.0).collect();
        it.yielded().for_each(|yielded| values.reach(yielded, &mut otherwise_used, |_| {}));
        let read = it.body.ops.iter().flat_map(Op::reads).chain([level]);
        let is_only_compared = !otherwise_used.contains(&candidate.precise) && !uses(values, read, candidate.precise);
        is_only_compared.then_some(Threshold { of: it, candidate, level })
    })
}

impl<'a> Rewrite<'a> for Threshold<'a> {
    fn block(&mut self, copier: &mut Copier<'a>, body: &'a Block) {
        let (ir, candidate) = (copier.ir, &self.candidate);
        let estimate = Screener.estimating(copier, self.of, candidate.plain);
        let level = candidate.sum_at(ir, copier.value(self.level));
        let is_far = ir.or(is_well_below(ir, level, estimate), is_well_below(ir, estimate, level));
        let settled = ir.branch(is_far, |is_far| {
            if is_far {
                return vec![if candidate.has_root { ir.math(Math::Sqrt, estimate) } else { estimate }];
            }
            let before = copier.bindings(body);
            candidate.maker.into_iter().for_each(|maker| copier.op(&mut Screener, maker));
            let exact = copier.value(candidate.value);
            copier.restore(body, before);
            vec![exact]
        });
        copier.bind(candidate.value, settled[0]);
    }
}
