//! Lets lanes share what the turns of a long loop work out without its state. The state still changes in the turns' order,
//! so it rounds as before.
//!
//!     loop i < n, carrying s:      =>      loop over tiles, carrying s:
//!       s = s + exp(x[i])                    terms = loop over the tile: collect exp(x[i])
//!                                            loop j over the tile, carrying s: s = s + terms[j]

use super::Context;
use super::analysis::{Arrays, Maker, Producer, Read};
use crate::ir::rewrite::{Copier, Refold, Rewrite, rewrite_if};
use crate::ir::*;
use rustc_hash::FxHashSet;

/// The turns of a tile, and the most terms of each. They fit in a group's local memory, beside its routines' work.
pub const TILE: i32 = 256;
pub const MOST_TERMS: usize = 3;

/// A turn, cut in two.
struct Parts<'a> {
    free: Vec<&'a Op>,
    /// What the other operations and the next state need of the free ones.
    terms: Vec<ValueId>,
    bound: Vec<&'a Op>,
}

struct Tiler;

pub fn run(program: &Program, context: Context) -> Option<Program> {
    let suits = |op: &Op| matches!(op, Op::Loop(it) if parts(&program.values, it).is_some());
    rewrite_if(program, &Builder::default(), |op| context.has_lanes && suits(op), || Tiler)
}

/// The arrays of up to a tile's length that loops with a state read in order, and nothing else uses.
pub fn tiles(program: &Program) -> FxHashSet<ValueId> {
    let arrays = Arrays::new(program);
    let is_in_order =
        |read: &Read| read.loops.last().is_some_and(|(it, _)| it.index == read.index && !it.is_parallel());
    let is_tile = |&&Producer { array, maker, .. }: &&Producer| {
        matches!(maker, Maker::Loop(it, _) if program.values[it.turns()].range.high == TILE.into())
            && arrays.reads.get(&array).is_some_and(|reads| reads.iter().all(is_in_order))
            && !arrays.whole_uses.contains_key(&array)
    };
    arrays.producers.iter().filter(is_tile).map(|it| it.array).collect()
}

fn parts<'a>(values: &Values, it: &'a Loop) -> Option<Parts<'a>> {
    let is_long = values[it.count?].range.high >= 4 * i64::from(TILE);
    if !is_long || it.carried.is_empty() || it.proceed.is_some() || !it.outputs.is_empty() || it.has_long_turns(values)
    {
        return None;
    }
    let mut of_state: FxHashSet<_> = it.carried.iter().map(|carried| carried.current).collect();
    let (mut free, mut bound) = (Vec::new(), Vec::new());
    for op in &it.body.ops {
        let mut is_free = !op.reads().into_iter().any(|read| comes_from(values, read, &of_state));
        op.walk(&mut |inner| is_free &= matches!(inner, Op::Get { .. } | Op::Check { .. } | Op::If(_)));
        if is_free && op.results().into_iter().all(|result| is_storable(values, result)) {
            free.push(op);
        } else {
            of_state.extend(op.results());
            bound.push(op);
        }
    }
    let mut pending: Vec<_> = bound.iter().flat_map(|op| op.reads()).chain(it.yielded()).collect();
    let (mut seen, mut terms) = (FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        let data = &values[value];
        let is_worth_storing = values.is_pinned(value) || data.ty == Type::Scalar(Scalar::Double);
        match data.scope == it.body.scope && is_worth_storing && !comes_from(values, value, &of_state) {
            _ if value <= it.index || !seen.insert(value) => {}
            true => terms.push(value),
            false => pending.extend(values.operands(value)),
        }
    }
    (!free.is_empty() && (1..=MOST_TERMS).contains(&terms.len())).then_some(Parts { free, terms, bound })
}

fn is_storable(values: &Values, value: ValueId) -> bool {
    matches!(values[value].ty, Type::Scalar(Scalar::Double | Scalar::Int))
}

fn comes_from(values: &Values, value: ValueId, sources: &FxHashSet<ValueId>) -> bool {
    let mut found = false;
    values.reach(value, &mut FxHashSet::default(), |part| found |= sources.contains(&part));
    found
}

fn carry(copier: &Copier, open: &mut OpenLoop, it: &Loop, initials: &[ValueId]) -> Vec<ValueId> {
    let carry = |(carried, &initial): (&Carried, _)| {
        copier.ir.carry(open, initial, copier.old[carried.current].ty, copier.old[carried.current].range)
    };
    std::iter::zip(&it.carried, initials).map(carry).collect()
}

fn in_tiles<'a>(copier: &mut Copier<'a>, it: &'a Loop, Parts { free, terms, bound }: Parts<'a>) {
    let (ir, count) = (copier.ir, copier.value(it.turns()));
    let initials: Vec<_> = it.carried.iter().map(|carried| copier.value(carried.initial)).collect();
    let mut tiles = ir.open_loop(Some(ir.div(ir.add(count, TILE - 1), TILE)));
    let before = carry(copier, &mut tiles, it, &initials);
    let first = ir.mul(tiles.index, TILE);
    let turns = ir.min(ir.max(ir.sub(count, first), 0), TILE);

    let mut shared = ir.open_loop(Some(turns));
    copier.bind(it.index, ir.add(first, shared.index));
    free.into_iter().for_each(|op| copier.op(&mut Refold, op));
    let places: Vec<_> = terms.iter().map(|&term| shared.gather(Gather::Collect, vec![copier.value(term)])).collect();
    copier.forget(&it.body);
    let stored = ir.close_loop(shared, vec![], None).outputs;

    let mut ordered = ir.open_loop(Some(turns));
    let state = carry(copier, &mut ordered, it, &before);
    copier.bind(it.index, ir.add(first, ordered.index));
    std::iter::zip(&it.carried, state).for_each(|(carried, part)| copier.bind(carried.current, part));
    std::iter::zip(terms, places).for_each(|(term, at)| copier.bind(term, ir.get(stored[at][0], ordered.index)));
    bound.into_iter().for_each(|op| copier.op(&mut Refold, op));
    let nexts = it.carried.iter().map(|carried| copier.value(carried.next)).collect();
    copier.forget(&it.body);
    let after = ir.close_loop(ordered, nexts, None).carried;
    let results = ir.close_loop(tiles, after, None).carried;
    std::iter::zip(&it.carried, results).for_each(|(carried, result)| copier.bind(carried.result, result));
}

impl<'a> Rewrite<'a> for Tiler {
    /// A loop within another, or within a function, is most often short.
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        match op {
            Op::Loop(it) => match parts(copier.old, it) {
                Some(parts) => in_tiles(copier, it, parts),
                None => copier.op(&mut Refold, op),
            },
            Op::If(_) => copier.op(self, op),
            _ => copier.op(&mut Refold, op),
        }
    }
}
