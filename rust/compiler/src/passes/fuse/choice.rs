//! Which edges pay: those whose elements are cheap, or are each read about once.

use super::graph::{Cost, Edges, Element, Turn};
use crate::ir::*;
use crate::passes::analysis::{Arrays, Maker, Producer, Read, slice};
use rustc_hash::FxHashSet;

/// Elements that cost no more than this are worked out as often as they are read.
const CHEAP: usize = 28;
const GET_COST: usize = 2;
/// An element that is read indirectly is worked out no more often than this.
const MOST_INDIRECT_READS: usize = 2;
/// A chain of branches is fused from its end, a link in each round, and each link multiplies the reads of the one before.
const MOST_READS_OF_CHOICE: usize = 8;
const LOOP_COST: usize = 1000;

impl<'a> Edges<'a> {
    /// Makers come before their readers, so an element's cost counts in the arrays that are fused into it.
    pub fn that_pay(program: &'a Program) -> Edges<'a> {
        let (values, arrays, mut edges) = (&program.values, Arrays::new(program), Edges::default());
        let mut filters = Default::default();
        for producer in &arrays.producers {
            let found = match producer.maker {
                Maker::Loop(of, output) if of.is_parallel() && !has_costly_effects(values, of, output) => {
                    let (turn, cost) =
                        (Turn { of, value: output.operands[0] }, edges.cost(values, of, &output.operands));
                    match output.gather {
                        Gather::Collect => Some((Element::Turn(turn), cost)),
                        Gather::Filter if !arrays.outlives_sources(values, producer, &cost.sources) => {
                            super::filters::offer(&mut filters, of, output, &cost);
                            super::ends::find(values, &arrays, producer).map(|end| (Element::End(turn, end), cost))
                        }
                        _ => None,
                    }
                }
                Maker::Loop(..) => None,
                Maker::Branch(of, merge) => edges.either(values, &arrays, of, merge),
            };
            edges.arrays.extend(found.filter(|it| pays(values, &arrays, producer, it)).map(|it| (producer.array, it)));
        }
        edges.loops = super::filters::readers(program, &filters);
        // A filter that this round fuses with another gets new turns, so its own readers wait for the next.
        let changing: FxHashSet<_> = edges.loops.keys().copied().collect();
        edges.loops.retain(|_, filter| !changing.contains(&filter.keep.of.index));
        edges.arrays.retain(|_, it| !matches!(it.0, Element::End(turn, _) if changing.contains(&turn.of.index)));
        edges
    }

    pub fn cost(&self, values: &Values, map: &Loop, results: &[ValueId]) -> Cost {
        let ((ops, needed), mut cost) = (slice(values, &map.body, results), Cost::default());
        for value in needed.into_iter().filter(|&value| values[value].scope >= map.body.scope && value > map.index) {
            cost.rows =
                cost.rows.or(values.made_by(Prim::Div, value).filter(|it| it[0] == map.index).map(|[_, rows]| rows));
            cost.work += match values[value].def {
                // Arithmetic on indices mostly folds away.
                Def::Prim(..) if values[value].ty.scalar() != Scalar::Double => 1,
                Def::Prim(prim, _) => prim.cost(),
                _ => 0,
            };
        }
        for op in ops {
            op.walk(&mut |op| {
                op.operands()
                    .into_iter()
                    .filter(|&it| values[it].ty.is_array())
                    .for_each(|it| self.read(it, &mut cost));
                if let &Op::Get { array, index, .. } = op {
                    let fused = self.arrays.get(&array).map(|(_, fused)| fused);
                    cost.rows = cost.rows.or(fused.and_then(|it| it.rows).filter(|_| index == map.index));
                    cost.is_indirect |=
                        fused.is_some_and(|it| it.is_indirect) || self.is_read_in_turn(values, map, index);
                }
                cost.work += if matches!(op, Op::Get { .. } | Op::If(_) | Op::Check { .. }) { 0 } else { LOOP_COST };
            });
        }
        cost
    }

    fn is_read_in_turn(&self, values: &Values, map: &Loop, index: ValueId) -> bool {
        let is_stored = |op: &Op| matches!(op, Op::Get { array, .. } if self.arrays.get(array).is_none_or(|it| !it.1.sources.is_empty()));
        slice(values, &map.body, &[index]).0.into_iter().any(is_stored)
    }

    /// Adds the reading of an element of `array`.
    pub fn read(&self, array: ValueId, cost: &mut Cost) {
        let fused = self.arrays.get(&array).map(|(_, cost)| cost);
        cost.work += fused.map_or(GET_COST, |it| it.work);
        cost.sources.extend(fused.into_iter().flat_map(|it| &it.sources).chain([&array]));
    }
}

fn pays(values: &Values, arrays: &Arrays, producer: &Producer, (element, cost): &(Element, Cost)) -> bool {
    let reads = arrays.reads.get(&producer.array).map_or(&[][..], Vec::as_slice);
    let is_read_once = matches!(reads, [read] if is_not_repeated(values, read, producer.depth));
    let common = || reads.iter().filter(|read| !read.is_rare);
    let passes = |read: &Read| match read.loops.len().saturating_sub(producer.depth) {
        0 => 0,
        1 => 1,
        _ => 1 + MOST_INDIRECT_READS * usize::from(!is_not_repeated(values, read, producer.depth)),
    };
    let is_cheap =
        cost.work <= CHEAP && (!cost.is_indirect || common().map(passes).sum::<usize>() <= MOST_INDIRECT_READS);
    let has_other_rows = |read: &Read| {
        values
            .made_by(Prim::Flat, read.index)
            .zip(cost.rows)
            .is_some_and(|([_, _, rows], own)| !bounds::is_same_unless_zero(values, rows, own))
    };
    ((is_cheap || is_read_once) && !common().any(has_other_rows) || matches!(element, Element::End(..)))
        && !reads.is_empty()
        && !(matches!(element, Element::Either(..)) && reads.len() > MOST_READS_OF_CHOICE)
        && !arrays.whole_uses.contains_key(&producer.array)
        && !arrays.outlives_sources(values, producer, &cost.sources)
}

/// Whether the map must make a call or run a loop for its checks in any case, which its reader would then do again.
pub fn has_costly_effects(values: &Values, map: &Loop, output: &Output) -> bool {
    let effects = || map.body.ops.iter().filter(|op| op.has_effect());
    if !map.body.ops.iter().any(|op| is_costly(values, op)) || effects().next().is_none() {
        return false;
    }
    let for_effects = slice(values, &map.body, &effects().flat_map(Op::reads).collect::<Vec<_>>()).0;
    let must_stay = |op: &Op| op.has_effect() || for_effects.iter().any(|&it| std::ptr::eq(it, op));
    slice(values, &map.body, &output.operands).0.into_iter().any(|op| is_costly(values, op) && must_stay(op))
}

fn is_costly(values: &Values, op: &Op) -> bool {
    let Op::If(it) = op else { return matches!(op, Op::Loop(_) | Op::Call(_)) };
    let common = (0..2).filter(|&side| it.rare_arm(values) != Some(side));
    common.flat_map(|side| &it.arms[side].ops).any(|op| is_costly(values, op))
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
