//! In a search for the least of many sums, compensates only those that may be the least.
//!
//!     loop: d = sum with compensation           loop: s = plain sum
//!           best = if d < best ...       =>           if s * (1 - margin) <= best:
//!                                                       d = sum with compensation; best = if d < best ...
//!
//! With no negative term, the plain sum of n terms is within n roundings of the true one. The result is the very same.

use super::Context;
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;
use rustc_hash::FxHashSet;

/// The roundings of 2^31 terms stay within it.
const MARGIN: f64 = 1.0 / (1u64 << 20) as f64;

/// What a loop seeks the least of.
enum Search {
    /// The place of an output.
    Gathered(usize),
    /// A comparison that is false unless the candidate is below a carried value.
    Compared { test: ValueId, best: ValueId },
}

struct Screen<'a> {
    search: Search,
    /// The plain sum, and what it lost.
    sum: [ValueId; 2],
    has_root: bool,
    /// The inner loop that makes the sum, unless it is unrolled.
    maker: Option<&'a Op>,
}

struct Screener;

pub fn run(program: &Program, context: Context) -> Program {
    if context.has_lanes { program.clone() } else { rewrite(program, &Builder::default(), &mut Screener) }
}

/// Whether this is the test that turns most candidates away.
pub fn is_screen(values: &Values, condition: ValueId) -> bool {
    let scaled = values.made_by(Prim::Less, condition).and_then(|[_, scaled]| values.made_by(Prim::Mul, scaled));
    scaled.is_some_and(|[_, factor]| values.constant(factor) == Some(Const::double(1.0 - MARGIN)))
}

/// An unrolled sum with its products fused, which is as near the true one and takes fewer instructions.
fn fused(ir: &Builder, sum: ValueId, terms: usize) -> ValueId {
    let Some([rest, term]) = ir.made_by(Prim::Add, sum).filter(|_| terms > 0) else { return sum };
    let rest = fused(ir, rest, terms - 1);
    ir.made_by(Prim::Mul, term).map_or_else(|| ir.add(rest, term), |[a, b]| ir.fma(a, b, rest))
}

fn find<'a>(values: &Values, it: &'a Loop) -> Option<Screen<'a>> {
    let is_least = |(_, output): &(usize, &Output)| matches!(output.gather, Gather::Min | Gather::WhichMin);
    let gathered =
        it.outputs.iter().enumerate().filter(is_least).map(|(at, it)| (Search::Gathered(at), it.operands[0]));
    let compared = it.carried.iter().filter_map(|carried| {
        let [test, ..] = values.made_by::<3>(Prim::Select, carried.next)?;
        let [candidate, best] = values.made_by(Prim::Less, test).or(values.made_by(Prim::LessEqual, test))?;
        (best == carried.current).then_some((Search::Compared { test, best }, candidate))
    });
    gathered.chain(compared).find_map(|(search, candidate)| {
        let root = values.made_by(Prim::Math(Math::Sqrt), candidate).map(|[operand]| operand);
        let sum = values.made_by(Prim::RoundSum, root.unwrap_or(candidate))?;
        let maker = it.body.ops.iter().find(|op| op.results().contains(&sum[1]));
        let is_needed = |value: ValueId| match search {
            Search::Compared { test, .. } => match values.made_by(Prim::Select, value) {
                Some([own, _, otherwise]) if own == test => uses(values, [otherwise], sum[1]),
                _ => uses(values, [value], sum[1]),
            },
            Search::Gathered(_) => uses(values, [value], sum[1]),
        };
        let is_other = |at: usize| !matches!(search, Search::Gathered(own) if own == at);
        let others = it.outputs.iter().enumerate().filter(|it| is_other(it.0)).flat_map(|it| it.1.operands.clone());
        let read = it.body.ops.iter().flat_map(Op::reads).chain(others).chain(it.proceed);
        let pays = values[sum[1]].scope == it.body.scope
            && !uses(values, read, sum[1])
            && !it.carried.iter().any(|carried| is_needed(carried.next));
        let screen = Screen { search, sum, has_root: root.is_some(), maker };
        (pays && bounds::has_no_negative_term(values, sum[0])).then_some(screen)
    })
}

fn uses(values: &Values, users: impl IntoIterator<Item = ValueId>, used: ValueId) -> bool {
    let mut seen = FxHashSet::default();
    users.into_iter().for_each(|user| values.reach(user, &mut seen, |_| {}));
    seen.contains(&used)
}

impl Screener {
    /// Copies a loop's body and gives the fused sum, which also stands in for the plain one in tests for NaN.
    fn estimating<'a>(&mut self, copier: &mut Copier<'a>, it: &'a Loop, sum: ValueId) -> ValueId {
        let (ir, old) = (copier.ir, copier.old);
        let estimate = |copier: &mut Copier| fused(ir, copier.value(sum), bounds::MOST_TERMS);
        let retarget = |copier: &mut Copier, users: Vec<ValueId>| {
            let mut parts = FxHashSet::default();
            users.into_iter().for_each(|user| old.reach(user, &mut parts, |_| {}));
            for (test, sides) in parts.into_iter().filter_map(|it| Some((it, old.made_by::<2>(Prim::Unordered, it)?))) {
                if sides.contains(&sum) {
                    let [a, b] = sides.map(|side| if side == sum { estimate(copier) } else { copier.value(side) });
                    copier.bind(test, ir.unordered(a, b));
                }
            }
        };
        for op in &it.body.ops {
            retarget(copier, op.operands());
            self.op(copier, op);
        }
        retarget(copier, it.yielded().collect());
        estimate(copier)
    }

    fn screen<'a>(&mut self, copier: &mut Copier<'a>, it: &'a Loop, screen: Screen<'a>) {
        let (ir, old) = (copier.ir, copier.old);
        let initials = copier.values(&it.carried.iter().map(|it| it.initial).collect::<Vec<_>>());
        let mut open = ir.open_loop(it.count.map(|count| copier.value(count)));
        copier.bind(it.index, open.index);
        for (Carried { current, .. }, initial) in it.carried.iter().zip(initials) {
            copier.bind(*current, ir.carry(&mut open, initial, old[*current].ty, old[*current].range));
        }
        let sought = if let Search::Gathered(at) = screen.search { Some(&it.outputs[at]) } else { None };
        let start = sought.map_or(vec![], |it| it.gather.start(ir, Scalar::Double));
        let range = |part| if ir.scalar(part) == Scalar::Int { Range::new(-1, MAX_LENGTH.into()) } else { Range::ANY };
        let state: Vec<_> = start.into_iter().map(|part| ir.carry(&mut open, part, ir.ty(part), range(part))).collect();
        let estimate = self.estimating(copier, it, screen.sum[0]);

        let best = if let Search::Compared { best, .. } = screen.search { copier.value(best) } else { state[0] };
        // Roundings among the tiniest numbers are not within the margin.
        let threshold = ir.add(if screen.has_root { ir.mul(best, best) } else { best }, f64::MIN_POSITIVE);
        let is_beyond = ir.lt(threshold, ir.mul(estimate, 1.0 - MARGIN));
        let others: Vec<_> = it.outputs.iter().filter(|&it| sought.is_none_or(|own| !std::ptr::eq(own, it))).collect();
        let places: Vec<_> = others.iter().map(|it| open.gather(it.gather, copier.values(&it.operands))).collect();
        let proceed = it.proceed.map(|proceed| copier.value(proceed));
        let carried: Vec<_> = it.carried.iter().map(|it| it.next).collect();
        let nexts = ir.branch(is_beyond, |is_beyond| {
            let before = copier.bindings(&it.body);
            match (is_beyond, &screen.search, screen.maker) {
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
        sought.into_iter().for_each(|it| copier.bind_all(&it.results, &it.gather.finish(ir, state)));
        others.iter().zip(places).for_each(|(output, place)| copier.bind_all(&output.results, &results.outputs[place]));
    }
}

impl<'a> Rewrite<'a> for Screener {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        match if let Op::Loop(it) = op { find(copier.old, it).map(|screen| (it, screen)) } else { None } {
            Some((it, screen)) => self.screen(copier, it, screen),
            None => copier.op(self, op),
        }
    }
}
