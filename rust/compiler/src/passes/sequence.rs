//! Has a loop carry its scans and histograms from turn to turn, where no lanes will share it. Their elements are then
//! at hand for a loop that fuses with it.
//!
//!     a = loop i < n: scan max f(i)      =>      a = loop i < n, carrying m:
//!                                                  m = max m, f(i)
//!                                                  collect m

use super::Context;
use super::analysis::is_distributable;
use crate::ir::rewrite::{Copier, Rewrite, rewrite_if};
use crate::ir::*;

struct Sequencer<F>(F);

pub fn run(program: &Program, context: Context) -> Option<Program> {
    carry(program, |it, output| {
        matches!(output.gather, Gather::Scan(_) | Gather::Histogram(_))
            && !(context.has_lanes && is_distributable(&program.values, it))
    })
}

/// The outputs that are chosen must have an operator.
pub fn carry(program: &Program, is_chosen: impl Fn(&Loop, &Output) -> bool) -> Option<Program> {
    let has_any = |op: &Op| matches!(op, Op::Loop(it) if it.outputs.iter().any(|output| is_chosen(it, output)));
    rewrite_if(program, &Builder::default(), has_any, || Sequencer(&is_chosen))
}

/// What a turn receives of an output.
fn begin(copier: &mut Copier, open: &mut OpenLoop, output: &Output) -> Vec<ValueId> {
    let (ir, old) = (copier.ir, copier.old);
    let initials = match output.into {
        Some(into) => vec![copier.value(into)],
        None => output.gather.start(ir, old[output.operands[0]].ty.scalar()),
    };
    let carry = |(initial, &result): (ValueId, &ValueId)| {
        let range = if output.into.is_some() { old[result].range } else { old[result].range.join(ir.range(initial)) };
        ir.carry(open, initial, ir.ty(initial), range)
    };
    std::iter::zip(initials, &output.results).map(carry).collect()
}

impl<'a, F: Fn(&Loop, &Output) -> bool> Rewrite<'a> for Sequencer<F> {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let Op::Loop(it) = op else { return copier.op(self, op) };
        let (chosen, others): (Vec<_>, Vec<_>) = it.outputs.iter().partition(|output| self.0(it, output));
        if chosen.is_empty() {
            return copier.op(self, op);
        }
        let (ir, mut open) = (copier.ir, copier.reopen(it));
        let states: Vec<_> = chosen.iter().map(|output| begin(copier, &mut open, output)).collect();

        self.block(copier, &it.body);
        let mut nexts: Vec<_> = it.carried.iter().map(|carried| copier.value(carried.next)).collect();
        let mut carried_results: Vec<_> = it.carried.iter().map(|carried| Some(carried.result)).collect();
        let mut gathered_results = Vec::new();
        for (output, state) in std::iter::zip(chosen, states) {
            let operands = copier.values(&output.operands);
            let next = match (output.gather, &operands[..]) {
                (Gather::Histogram(operator), &[value, bin, keep]) => {
                    vec![ir.put(operator, state[0], [value, bin, keep])]
                }
                (gather, _) => gather.step(ir, &state, &operands, open.index),
            };
            let is_scan = matches!(output.gather, Gather::Scan(_));
            for (result, &part) in std::iter::zip(output.results.chunks(1), &next) {
                carried_results.push((!is_scan).then_some(result[0]));
                gathered_results.extend(is_scan.then(|| (result, open.gather(Gather::Collect, vec![part]))));
            }
            nexts.extend(next);
        }
        for output in others {
            let (operands, into) = (copier.values(&output.operands), output.into.map(|into| copier.value(into)));
            gathered_results.push((&output.results, open.gather_into(output.gather, operands, into)));
        }
        let proceed = it.proceed.map(|proceed| copier.value(proceed));
        copier.forget(&it.body);

        let results = ir.close_loop(open, nexts, proceed);
        let carried = std::iter::zip(carried_results, results.carried).filter_map(|(old, new)| Some((old?, new)));
        carried.for_each(|(old, new)| copier.bind(old, new));
        gathered_results.into_iter().for_each(|(old, place)| copier.bind_all(old, &results.outputs[place]));
    }
}
