//! Copies a program along the edges of one round.

use super::filters::{by_cases, neutral};
use super::graph::{Edges, Element, Filter, Side, Turn};
use crate::ir::rewrite::{Copier, Rewrite};
use crate::ir::*;
use crate::passes::analysis::recompute;
use rustc_hash::FxHashMap;

pub struct Fuser<'a> {
    edges: Edges<'a>,
    /// What a read of a filtered array at a fused loop's index gives.
    kept: FxHashMap<[ValueId; 2], ValueId>,
    /// The scalars of an arm that its branch now gives as results.
    exported: FxHashMap<ValueId, ValueId>,
}

impl<'a> Fuser<'a> {
    pub fn new(edges: Edges<'a>) -> Fuser<'a> {
        Fuser { edges, kept: FxHashMap::default(), exported: FxHashMap::default() }
    }

    fn element_of(&self, array: ValueId) -> Option<&Element<'a>> {
        self.edges.arrays.get(&array).map(|(element, _)| element)
    }

    fn turn(&mut self, copier: &mut Copier<'a>, turn: Turn<'a>, index: ValueId) -> ValueId {
        recompute(copier, self, turn.of, index, &[turn.value])[0]
    }

    /// `index` is of the new program.
    fn get(&mut self, copier: &mut Copier<'a>, array: ValueId, index: ValueId) -> ValueId {
        let ir = copier.ir;
        match self.element_of(array).cloned() {
            None => ir.get(copier.value(array), index),
            Some(Element::Turn(turn)) => self.turn(copier, turn, index),
            Some(Element::End(turn, _)) => {
                let last = ir.sub(copier.value(turn.of.turns()), 1);
                let found = ir.min(ir.max(copier.value(array), 0), last);
                self.turn(copier, turn, found)
            }
            Some(Element::Either(of, sides)) => {
                let condition = copier.value(of.condition);
                let picked = ir.made_by::<3>(Prim::Select, index).filter(|it| it[0] == condition);
                ir.branch(condition, |taken| {
                    let side = usize::from(!taken);
                    vec![self.in_arm(copier, &of.arms[side], &sides[side], picked.map_or(index, |it| it[1 + side]))]
                })[0]
            }
        }
    }

    fn in_arm(&mut self, copier: &mut Copier<'a>, arm: &Block, side: &Side<'a>, index: ValueId) -> ValueId {
        match side {
            &Side::Passed(array) => self.get(copier, array, index),
            Side::Made(turn, needed) => {
                needed.iter().for_each(|&scalar| copier.bind(scalar, self.exported[&scalar]));
                let element = self.turn(copier, *turn, index);
                copier.forget(arm);
                element
            }
        }
    }

    /// Copies a branch, with what the readers of its arrays need of its arms.
    fn branch(&mut self, copier: &mut Copier<'a>, it: &'a If) {
        let (ir, old, mut needed) = (copier.ir, copier.old, Vec::new());
        for merge in &it.merges {
            if let Some(Element::Either(_, sides)) = self.element_of(merge.result) {
                needed.extend(sides.iter().flat_map(|side| if let Side::Made(_, own) = side { &own[..] } else { &[] }));
            }
        }
        let merged = ir.branch(copier.value(it.condition), |taken| {
            let (side, arm) = (usize::from(!taken), &it.arms[usize::from(!taken)]);
            self.block(copier, arm);
            let mut results: Vec<_> = it.merges.iter().map(|merge| copier.value(merge.from[side])).collect();
            results.extend(needed.iter().map(|&scalar: &ValueId| match old[scalar].scope == arm.scope {
                true => copier.value(scalar),
                false => ir.filler(old[scalar].ty, old[scalar].range),
            }));
            copier.forget(arm);
            results
        });
        std::iter::zip(&it.merges, &merged).for_each(|(merge, &result)| copier.bind(merge.result, result));
        self.exported.extend(needed.into_iter().zip(merged[it.merges.len()..].iter().copied()));
    }

    fn over_filter(&mut self, copier: &mut Copier<'a>, reader: &'a Loop, Filter { keep, arrays }: Filter<'a>) {
        let (ir, old) = (copier.ir, copier.old);
        let starts: Vec<_> = reader.outputs.iter().map(|it| it.into.map(|into| copier.value(into))).collect();
        let mut open = ir.open_loop(Some(copier.value(keep.of.turns())));
        let wanted: Vec<_> = [keep.value].into_iter().chain(arrays.iter().map(|[_, value]| *value)).collect();
        let turn = recompute(copier, self, keep.of, open.index, &wanted);
        let neutrals = |it: &Output| {
            neutral(ir, it.gather, &it.operands.iter().map(|&it| old[it].ty.scalar()).collect::<Vec<_>>())
        };
        let operands = ir.branch(turn[0], |is_kept| {
            if !is_kept {
                return reader.outputs.iter().flat_map(neutrals).collect();
            }
            by_cases(ir, &turn[1..], |elements| {
                let reads = arrays.iter().map(|[array, _]| [*array, reader.index]);
                self.kept.extend(reads.zip(elements.iter().copied()));
                copier.inline(self, &reader.body, &reader.yielded().collect::<Vec<_>>())
            })
        });
        // The reader's turns may be worked out again elsewhere, at other indices.
        arrays.iter().for_each(|[array, _]| _ = self.kept.remove(&[*array, reader.index]));
        let mut operands = operands.into_iter();
        let gather = |(it, into): (&Output, _)| {
            let operands: Vec<_> = operands.by_ref().take(it.operands.len()).collect();
            match it.gather {
                Gather::Collect => open.gather(Gather::Filter, vec![operands[0], turn[0]]),
                other => open.gather_into(other, operands, into),
            }
        };
        let places: Vec<_> = reader.outputs.iter().zip(starts).map(gather).collect();
        let results = ir.close_loop(open, vec![], None).outputs;
        reader.outputs.iter().zip(places).for_each(|(output, place)| copier.bind_all(&output.results, &results[place]));
    }
}

impl<'a> Rewrite<'a> for Fuser<'a> {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        match *op {
            Op::Get { result, array, index } => {
                let element = self.kept.get(&[array, index]).copied().unwrap_or_else(|| {
                    let index = copier.value(index);
                    self.get(copier, array, index)
                });
                copier.bind(result, element);
            }
            Op::If(ref it) => self.branch(copier, it),
            Op::Loop(ref it) if self.edges.loops.contains_key(&it.index) => {
                self.over_filter(copier, it, self.edges.loops[&it.index].clone())
            }
            _ => copier.op(self, op),
        }
    }

    fn gather(
        &mut self,
        ir: &Builder,
        index: ValueId,
        output: &Output,
        operands: Vec<ValueId>,
    ) -> (Gather, Vec<ValueId>) {
        match self.element_of(output.results[0]) {
            Some(Element::End(_, end)) => end.sought(ir, index, operands[1]),
            _ => (output.gather, operands),
        }
    }
}
