//! Makes a loop that fills an array in order gather it instead, with the last few elements carried as scalars.
//!
//!     a = loop i < n - 1, carrying a:           a = loop j < n, carrying last:
//!       a[i + 1] = f(a[i])                =>      last = if 1 <= j then f(last) else a[j]
//!                                                 collect last
//!
//! The loop then runs over the whole array, so it can merge with one that reads it. With nothing carried it is a map.
//! An array that grows by the element which each turn writes is treated in the same way.

use super::Context;
use super::analysis::Arrays;
use crate::ir::bounds::{constant_difference, moves_in_step};
use crate::ir::rewrite::{Copier, Rewrite, rewrite_if};
use crate::ir::*;
use rustc_hash::FxHashMap;

/// How far back a turn may read.
const LONGEST_LAG: i64 = 4;

struct Filled<'a> {
    array: &'a Carried,
    element: ValueId,
    /// Each read of the array in a turn, with how far it lies behind the element written.
    reads: Vec<(ValueId, usize)>,
    /// `None` for an array that grows.
    length: Option<ValueId>,
    /// The array once it has room for the turn's element.
    roomy: ValueId,
    /// The place that a turn writes.
    written: ValueId,
}

struct Converter<'a> {
    arrays: Arrays<'a>,
    /// The operation that makes each array.
    makers: FxHashMap<ValueId, &'a Op>,
    /// What the reads of arrays being converted give: a value of the new loop, or else the turn's own element.
    replaced: FxHashMap<ValueId, Result<ValueId, ValueId>>,
    dropped: Vec<ValueId>,
}

pub fn run(program: &Program, _: Context) -> Option<Program> {
    rewrite_if(program, &Builder::default(), |op| matches!(op, Op::Update { .. }), || Converter::new(program))
}

impl<'a> Converter<'a> {
    fn new(program: &'a Program) -> Self {
        let mut makers = FxHashMap::default();
        program.body.walk(&mut |op| {
            makers.extend(op.results().into_iter().filter(|&it| program.values[it].ty.is_array()).map(|it| (it, op)));
        });
        Converter { arrays: Arrays::new(program), makers, replaced: FxHashMap::default(), dropped: Vec::new() }
    }

    fn length(&self, values: &Values, mut array: ValueId) -> Option<ValueId> {
        while let Some(&&Op::Update { array: older, .. }) = self.makers.get(&array) {
            array = older;
        }
        match (&values[array].def, self.makers.get(&array)) {
            (&Def::Input { length, .. }, _) => Some(length),
            (_, Some(Op::Loop(it))) if it.proceed.is_none() => collected(it, array).and(it.count),
            _ => None,
        }
    }

    fn filled(&self, values: &Values, it: &'a Loop, array: &'a Carried) -> Option<Filled<'a>> {
        let update = it.body.ops.iter().find(|op| op.results()[..] == [array.next])?;
        let &Op::Update { array: roomy, index: written, value: element, .. } = update else { return None };
        let is_used_once = |array| self.arrays.whole_uses.get(array).is_some_and(|uses| uses.len() == 1);
        let versions = [array.current, roomy, array.next];
        if !versions.iter().all(is_used_once) || !moves_in_step(values, written, it.index) {
            return None;
        }
        let is_beyond = |end, by| constant_difference(values, end, written) == Some(by);
        let length = match self.makers.get(&roomy) {
            _ if roomy == array.current => Some(self.length(values, array.initial)?),
            Some(&&Op::Extend { array: shorter, from, to, .. })
                if shorter == array.current && is_beyond(from, 0) && is_beyond(to, 1) =>
            {
                None
            }
            _ => return None,
        };
        let near = |distance: Option<i64>| distance.filter(|it| (0..=LONGEST_LAG).contains(it));
        let mut reads = Vec::new();
        it.body.walk(&mut |op| match *op {
            Op::Get { result, array: read, index } if versions.contains(&read) => {
                let lag =
                    near(constant_difference(values, written, index)).filter(|&lag| lag > 0 || read == array.next);
                reads.push(lag.map(|lag| (result, lag as usize)));
            }
            _ => {}
        });
        Some(Filled { array, element, reads: reads.into_iter().collect::<Option<_>>()?, length, roomy, written })
    }

    /// An element of the array as it was before the loop. Looking past the operations that made it lets them go.
    fn first_value(&self, copier: &mut Copier<'a>, array: ValueId, place: ValueId) -> ValueId {
        let (ir, new) = (copier.ir, copier.value(array));
        let (mut oldest, mut changes) = (array, Vec::new());
        while let Some(&&Op::Update { array, index, value, .. }) = self.makers.get(&oldest) {
            changes.push([index, value]);
            oldest = array;
        }
        let fill = if let Some(Op::Loop(it)) = self.makers.get(&oldest) { collected(it, oldest) } else { None };
        let Some(fill) = fill.and_then(|fill| copier.old.constant(fill)) else { return ir.get(new, place) };
        changes.into_iter().rfold(ir.constant(fill), |older, [index, value]| {
            ir.select(ir.eq(copier.value(index), place), copier.value(value), older)
        })
    }

    fn convert(&mut self, copier: &mut Copier<'a>, it: &'a Loop, filled: &[Filled<'a>]) {
        let (ir, old) = (copier.ir, copier.old);
        let count = copier.value(it.count.expect("it is counted"));
        copier.bind(it.index, ir.of(0));
        let start = copier.value(filled[0].written);
        copier.forget(&it.body);
        let length = filled[0].length.map_or_else(|| ir.add(start, count), |length| copier.value(length));
        let others: Vec<_> =
            it.carried.iter().filter(|other| filled.iter().all(|it| it.array.current != other.current)).collect();
        let initials = copier.values(&others.iter().map(|it| it.initial).collect::<Vec<_>>());

        let mut open = ir.open_loop(Some(length));
        let carry = |open: &mut OpenLoop, initial, model| ir.carry(open, initial, ir.ty(initial), old[model].range);
        let currents: Vec<_> = std::iter::zip(&others, initials)
            .map(|(other, initial)| ir.carry(&mut open, initial, old[other.current].ty, old[other.current].range))
            .collect();
        let mut histories = Vec::new();
        for Filled { array, element, reads, roomy, .. } in filled {
            let unset = ir.filler(old[*element].ty, old[array.current].range);
            let lags = reads.iter().map(|read| read.1).max().unwrap_or(0);
            let history: Vec<_> = (0..lags).map(|_| carry(&mut open, unset, array.current)).collect();
            let source = |lag: usize| lag.checked_sub(1).map(|at| history[at]).ok_or(*element);
            self.replaced.extend(reads.iter().map(|&(read, lag)| (read, source(lag))));
            self.dropped.extend([*roomy, array.next]);
            histories.push(history);
        }
        let turn = ir.sub(open.index, start);
        let mut nexts = ir.branch(ir.and(ir.le(0, turn), ir.lt(turn, count)), |is_written| {
            if !is_written {
                let elements = filled.iter().map(|it| self.first_value(copier, it.array.initial, open.index));
                return currents.iter().copied().chain(elements).collect();
            }
            copier.bind(it.index, turn);
            std::iter::zip(&others, &currents).for_each(|(other, &current)| copier.bind(other.current, current));
            let yielded: Vec<_> = others.iter().map(|it| it.next).chain(filled.iter().map(|it| it.element)).collect();
            copier.inline(self, &it.body, &yielded)
        });
        let mut places = Vec::new();
        for (element, history) in nexts.split_off(others.len()).into_iter().zip(histories) {
            places.push(open.gather(Gather::Collect, vec![element]));
            nexts.extend([element].into_iter().chain(history.iter().copied()).take(history.len()));
        }
        let results = ir.close_loop(open, nexts, None);
        std::iter::zip(others, results.carried).for_each(|(other, result)| copier.bind(other.result, result));
        std::iter::zip(filled, places).for_each(|(it, place)| copier.bind(it.array.result, results.outputs[place][0]));
    }
}

/// The element that a loop collects into `array`.
fn collected(it: &Loop, array: ValueId) -> Option<ValueId> {
    it.collecting(array).map(|it| it.operands[0])
}

impl<'a> Rewrite<'a> for Converter<'a> {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        match op {
            Op::Get { result, .. } if self.replaced.contains_key(result) => {
                let value = self.replaced[result].unwrap_or_else(|element| copier.value(element));
                copier.bind(*result, value);
            }
            Op::Update { result, .. } | Op::Extend { result, .. } if self.dropped.contains(result) => {}
            Op::Loop(it) if it.count.is_some() && it.proceed.is_none() && it.outputs.is_empty() => {
                let mut filled: Vec<_> =
                    it.carried.iter().filter_map(|array| self.filled(copier.old, it, array)).collect();
                let Some((length, written)) = filled.first().map(|it| (it.length, it.written)) else {
                    return copier.op(self, op);
                };
                filled.retain(|it| {
                    it.length == length && constant_difference(copier.old, it.written, written) == Some(0)
                });
                self.convert(copier, it, &filled);
            }
            _ => copier.op(self, op),
        }
    }
}
