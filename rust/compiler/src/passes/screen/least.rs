//! In a search for the least of many sums, compensates only those that may be the least.
//!
//!     loop: d = sum with compensation           loop: s = plain sum
//!           best = if d < best ...       =>           if s * (1 - margin) <= best:
//!                                                       d = sum with compensation; best = if d < best ...
//!
//! A search for the turn alone keeps its leader's plain sum, and compensates only where another comes close to that.

use super::candidate::{Candidate, Screener, is_well_below, uses};
use crate::ir::rewrite::Copier;
use crate::ir::*;
use crate::passes::analysis::recompute;

/// What a loop seeks the least of.
enum Search {
    /// The place of an output.
    Gathered(usize),
    /// The same, where only the turn is gathered and any turn can be worked out again.
    Leader(usize),
    /// A comparison that is false unless the candidate is below a carried value.
    Compared { test: ValueId, best: ValueId },
}

impl Search {
    fn output(&self) -> Option<usize> {
        match *self {
            Search::Gathered(at) | Search::Leader(at) => Some(at),
            Search::Compared { .. } => None,
        }
    }
}

pub(super) struct Screen<'a> {
    search: Search,
    candidate: Candidate<'a>,
}

pub(super) fn find<'a>(values: &Values, it: &'a Loop) -> Option<Screen<'a>> {
    let is_least = |(_, output): &(usize, &Output)| matches!(output.gather, Gather::Min | Gather::WhichMin);
    let gathered = it.outputs.iter().enumerate().filter(is_least).map(|(at, output)| {
        let has_leader = output.gather == Gather::WhichMin && it.is_parallel();
        (if has_leader { Search::Leader(at) } else { Search::Gathered(at) }, output.operands[0])
    });
    let compared = it.carried.iter().filter_map(|carried| {
        let [test, ..] = values.made_by::<3>(Prim::Select, carried.next)?;
        let [candidate, best] = values.made_by(Prim::Less, test).or(values.made_by(Prim::LessEqual, test))?;
        (best == carried.current).then_some((Search::Compared { test, best }, candidate))
    });
    gathered.chain(compared).find_map(|(search, candidate)| {
        let candidate = Candidate::of(values, it, candidate)?;
        let precise = candidate.precise;
        let is_needed = |value: ValueId| match search {
            Search::Compared { test, .. } => match values.made_by(Prim::Select, value) {
                Some([own, _, otherwise]) if own == test => uses(values, [otherwise], precise),
                _ => uses(values, [value], precise),
            },
            Search::Gathered(_) | Search::Leader(_) => uses(values, [value], precise),
        };
        let is_other = |at: usize| search.output() != Some(at);
        let others = it.outputs.iter().enumerate().filter(|it| is_other(it.0)).flat_map(|it| it.1.operands.clone());
        let read = it.body.ops.iter().flat_map(Op::reads).chain(others).chain(it.proceed);
        let pays = !uses(values, read, precise) && !it.carried.iter().any(|carried| is_needed(carried.next));
        pays.then_some(Screen { search, candidate })
    })
}

impl Screener {
    pub(super) fn seek_least<'a>(&mut self, copier: &mut Copier<'a>, it: &'a Loop, screen: Screen<'a>) {
        let (ir, mut open) = (copier.ir, copier.reopen(it));
        let sought = screen.search.output().map(|at| &it.outputs[at]);
        let start = sought.map_or(vec![], |it| it.gather.start(ir, Scalar::Double));
        let range = |part| if ir.scalar(part) == Scalar::Int { Range::new(-1, MAX_LENGTH.into()) } else { Range::ANY };
        let state: Vec<_> = start.into_iter().map(|part| ir.carry(&mut open, part, ir.ty(part), range(part))).collect();
        let estimate = self.estimating(copier, it, screen.candidate.plain);

        let least_sum = match screen.search {
            Search::Compared { best, .. } => screen.candidate.sum_at(ir, copier.value(best)),
            Search::Gathered(_) => screen.candidate.sum_at(ir, state[0]),
            Search::Leader(_) => state[0],
        };
        let is_beyond = is_well_below(ir, least_sum, estimate);
        let others: Vec<_> = it.outputs.iter().filter(|&it| sought.is_none_or(|own| !std::ptr::eq(own, it))).collect();
        let places: Vec<_> = others.iter().map(|it| open.gather(it.gather, copier.values(&it.operands))).collect();
        let proceed = it.proceed.map(|proceed| copier.value(proceed));
        let carried: Vec<_> = it.carried.iter().map(|it| it.next).collect();
        let nexts = ir.branch(is_beyond, |is_beyond| {
            if let (false, Search::Leader(_)) = (is_beyond, &screen.search) {
                return self.challenge(
                    copier,
                    it,
                    screen.candidate.value,
                    [state[0], state[1]],
                    [estimate, open.index],
                );
            }
            let before = copier.bindings(&it.body);
            match (is_beyond, &screen.search, screen.candidate.maker) {
                (true, &Search::Compared { test, .. }, _) => copier.bind(test, ir.of(false)),
                (false, _, Some(maker)) => copier.op(self, maker),
                _ => {}
            }
            let mut nexts = copier.values(&carried);
            nexts.extend(match sought.filter(|_| !is_beyond) {
                Some(it) => it.gather.step(ir, &state, &copier.values(&it.operands), open.index),
                None => state.clone(),
            });
            copier.restore(&it.body, before);
            nexts
        });
        copier.forget(&it.body);

        let results = ir.close_loop(open, nexts, proceed);
        let (own, state) = results.carried.split_at(it.carried.len());
        it.carried.iter().zip(own).for_each(|(carried, &result)| copier.bind(carried.result, result));
        sought.into_iter().for_each(|it| copier.bind_all(&it.results, &it.gather.finish(state)));
        others.iter().zip(places).for_each(|(output, place)| copier.bind_all(&output.results, &results.outputs[place]));
    }

    /// The leader after a turn that is not well above it, each with its estimate. Before the first, that is NaN.
    fn challenge<'a>(
        &mut self,
        copier: &mut Copier<'a>,
        it: &'a Loop,
        candidate: ValueId,
        [least, leader]: [ValueId; 2],
        [estimate, turn]: [ValueId; 2],
    ) -> Vec<ValueId> {
        let (ir, before) = (copier.ir, copier.bindings(&it.body));
        let is_clear = ir.or(ir.prim(Prim::Unordered, &[estimate, least]), is_well_below(ir, estimate, least));
        copier.forget(&it.body);
        let wins = ir.guarded(ir.rarely(ir.not(is_clear)), ir.not(ir.is_nan(estimate)), || {
            let winner = ir.reduce_in_loop(ir.of(2), |which| {
                let index = ir.select(ir.eq(which, 0), ir.max(leader, 0), turn);
                vec![(Gather::WhichMin, recompute(copier, self, it, index, &[candidate]))]
            });
            ir.eq(winner[0][0], 1)
        });
        copier.restore(&it.body, before);
        vec![ir.select(wins, estimate, least), ir.select(wins, turn, leader)]
    }
}
