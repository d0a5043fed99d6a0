//! Works an array's elements out where they are read, so that the array is never stored.
//!
//!     a = loop i < n: collect f(i)            loop j < m: ... f(g(j)) ...
//!     loop j < m: ... a[g(j)] ...       =>
//!
//! It pays if `f` is cheap, or if each element is read about once. Checks stay in the first loop, which may go on to be
//! merged with the second.

use super::Context;
use super::analysis::{Arrays, Producer, Read, recompute, slice};
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Elements that cost no more than this are worked out as often as they are read.
const CHEAP: usize = 28;
const GET_COST: usize = 2;
const LOOP_COST: usize = 1000;

pub struct Inlined<'a> {
    pub producer: &'a Loop,
    pub cost: usize,
    /// The arrays that its elements come from.
    pub sources: FxHashSet<ValueId>,
}

#[derive(Default)]
struct Inliner<'a> {
    inlined: FxHashMap<ValueId, (Inlined<'a>, ValueId)>,
}

pub fn run(program: &Program, _: Context) -> Program {
    let (values, arrays) = (&program.values, Arrays::new(program));
    let mut inliner = Inliner::default();
    for producer in arrays.producers.iter().filter(|it| it.output.gather == Gather::Collect && it.of.is_parallel()) {
        let array = producer.output.results[0];
        let measured = measure(values, producer, &|source| inliner.inlined.get(&source).map(|it| &it.0));
        let reads = arrays.reads.get(&array).map_or(&[][..], Vec::as_slice);
        let is_read_once = matches!(reads, [read] if is_not_repeated(values, read, producer.depth));
        let is_stored = arrays.whole_uses.contains_key(&array);
        if !is_stored
            && (measured.cost <= CHEAP || is_read_once)
            && !arrays.outlives_sources(values, producer, &measured.sources)
        {
            inliner.inlined.insert(array, (measured, producer.output.operands[0]));
        }
    }
    rewrite(program, &Builder::default(), &mut inliner)
}

/// What an element costs, with the arrays that `inlined` knows counted in.
pub fn measure<'a, 'i>(
    values: &Values,
    producer: &Producer<'a>,
    inlined: &dyn Fn(ValueId) -> Option<&'i Inlined<'i>>,
) -> Inlined<'a> {
    let (ops, needed) = slice(values, &producer.of.body, &producer.output.operands);
    let mut measured = Inlined { producer: producer.of, cost: 0, sources: FxHashSet::default() };
    for value in
        needed.into_iter().filter(|&value| values[value].scope >= producer.of.body.scope && value > producer.of.index)
    {
        measured.cost += match values[value].def {
            // Arithmetic on indices mostly folds away.
            Def::Prim(..) if values[value].ty.scalar() != Scalar::Double => 1,
            Def::Prim(prim, _) => prim.cost(),
            _ => 0,
        };
    }
    for op in ops {
        op.walk(&mut |op| {
            for source in op.operands().into_iter().filter(|&operand| values[operand].ty.is_array()) {
                measured.cost += inlined(source).map_or(GET_COST, |it| it.cost);
                measured.sources.extend(inlined(source).into_iter().flat_map(|it| &it.sources).chain([&source]));
            }
            measured.cost += if matches!(op, Op::Get { .. } | Op::If(_) | Op::Check { .. }) { 0 } else { LOOP_COST };
        });
    }
    measured
}

/// Whether each loop between an array and its read moves the index, and none takes it round again.
fn is_not_repeated(values: &Values, read: &Read, depth: usize) -> bool {
    let (mut parts, mut cycles) = (FxHashSet::default(), false);
    values.reach(read.index, &mut parts, |part| {
        cycles |= matches!(values[part].def, Def::Prim(Prim::Rem | Prim::Div, _))
    });
    let inner = &read.loops[depth.min(read.loops.len())..];
    let is_transposed = |it: &Loop| {
        [Prim::Rem, Prim::Div].iter().all(|&prim| {
            parts.iter().any(|&part| values.made_by::<2>(prim, part).is_some_and(|[index, _]| index == it.index))
        })
    };
    let is_window = inner.len() > 1 && !matches!(values[read.index].def, Def::Prim(Prim::Flat, _));
    !is_window && inner.iter().all(|(it, _)| parts.contains(&it.index) && (!cycles || is_transposed(it)))
}

impl<'a> Rewrite<'a> for Inliner<'a> {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        match op {
            Op::Get { result, array, index } if self.inlined.contains_key(array) => {
                let (producer, element) =
                    self.inlined.get(array).map(|(it, element)| (it.producer, *element)).expect("it is there");
                let index = copier.value(*index);
                let element = recompute(copier, self, producer, index, &[element])[0];
                copier.bind(*result, element);
            }
            _ => copier.op(self, op),
        }
    }
}
