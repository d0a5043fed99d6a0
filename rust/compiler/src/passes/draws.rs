//! Takes the draws out of a loop that stores them, where a routine can jump ahead in the stream. Lanes can then share
//! both the draws and the rest.
//!
//!     a = loop i < n, carrying s:            x, s = bulk draws(normal) n, s, ...
//!       x, s = draw r_rnorm s, 0, 1    =>    a = loop i < n: collect x[i]
//!       collect x

use super::Context;
use super::analysis::{recompute, slice};
use crate::ir::rewrite::{Copier, Refold, Rewrite, rewrite_if};
use crate::ir::*;
use crate::routines::Routine;

struct Splitter(Context);

/// A loop that carries nothing but the stream, through its one draw.
struct Drawing<'a> {
    it: &'a Loop,
    draw: &'a Op,
    method: Method,
    drawn: ValueId,
    parameters: &'a [ValueId],
}

pub fn run(program: &Program, context: Context) -> Option<Program> {
    rewrite_if(
        program,
        &Builder::default(),
        |op| Splitter(context).drawing(&program.values, op).is_some(),
        || Splitter(context),
    )
}

fn is_invariant(values: &Values, it: &Loop, value: ValueId) -> bool {
    let parts = slice(values, &it.body, &[value]).1;
    parts.into_iter().all(|part| !values.is_pinned(part) || values[part].scope != it.body.scope)
}

/// The first limit of a loop's places, and whether it falls with each turn.
fn limit(values: &Values, it: &Loop, given: ValueId) -> Option<(ValueId, bool)> {
    let falling = values.made_by(Prim::Sub, given).filter(|&[_, turn]| turn == it.index);
    let (first, shrinks) = falling.map_or((given, false), |[first, _]| (first, true));
    is_invariant(values, it, first).then_some((first, shrinks))
}

impl Splitter {
    fn drawing<'a>(&self, values: &Values, op: &'a Op) -> Option<Drawing<'a>> {
        let Op::Loop(it @ Loop { count: Some(count), proceed: None, .. }) = op else { return None };
        let draw = it.body.ops.iter().find(|op| matches!(op, Op::Draw { .. }))?;
        let (&Op::Draw { result, next, routine, stream, ref parameters }, [carried]) = (draw, &it.carried[..]) else {
            return None;
        };
        let method = match [Law::Uniform, Law::Normal, Law::Coin].into_iter().find(|law| law.generator() == routine) {
            Some(Law::Coin) if values.constant(parameters[0]) != Some(Const::double(1.0)) => return None,
            Some(law) => Method::Draws(law),
            None if routine == Routine::named("r_place") => limit(values, it, parameters[0]).map(|_| Method::Places)?,
            None => return None,
        };
        let others = it.body.ops.iter().filter(|&op| !std::ptr::eq(op, draw));
        let is_alone = others.flat_map(Op::reads).all(|read| values[read].ty.scalar() != Scalar::Stream);
        let stores = it.outputs.iter().any(|output| output.gather == Gather::Collect);
        let is_long = values.whole(*count).is_none_or(|count| count as usize > SMALL);
        ([carried.current, carried.next] == [stream, next]
            && is_alone
            && stores
            && is_long
            && self.0.has_routine(method))
        .then_some(Drawing { it, draw, method, drawn: result, parameters })
    }
}

impl<'a> Rewrite<'a> for Splitter {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let (ir, old) = (copier.ir, copier.old);
        let Some(Drawing { it, draw, method, drawn, parameters }) = self.drawing(old, op) else {
            return copier.op(self, op);
        };
        let mut operands = copier.values(&[it.turns(), it.carried[0].initial]);
        let count = operands[0];
        if method == Method::Places {
            let (first, shrinks) = limit(old, it, parameters[0]).expect("it was looked at");
            operands.extend([copier.value(first), ir.of(shrinks)]);
        } else {
            let array = |&parameter: &ValueId| match is_invariant(old, it, parameter) {
                true => ir.pack(Scalar::Double, vec![copier.value(parameter)]),
                false => ir.tabulate(count, |turn| recompute(copier, &mut Refold, it, turn, &[parameter])[0]),
            };
            operands.extend(parameters.iter().map(array).collect::<Vec<_>>());
            operands.extend(parameters.iter().map(|&parameter| ir.of(i32::from(!is_invariant(old, it, parameter)))));
        }
        let results = ir.bulk(method, operands);
        copier.bind(it.carried[0].result, results[1]);

        let mut open = ir.open_loop(Some(count));
        copier.bind_all(&[it.index, drawn], &[open.index, ir.get(results[0], open.index)]);
        it.body.ops.iter().filter(|&op| !std::ptr::eq(op, draw)).for_each(|op| self.op(copier, op));
        let gather = |output: &Output| {
            open.gather_into(output.gather, copier.values(&output.operands), output.into.map(|it| copier.value(it)))
        };
        let places: Vec<_> = it.outputs.iter().map(gather).collect();
        copier.forget(&it.body);
        let gathered = ir.close_loop(open, vec![], None).outputs;
        for (output, place) in std::iter::zip(&it.outputs, places) {
            let is_plain = output.gather == Gather::Collect && output.operands == [drawn];
            copier.bind_all(&output.results, if is_plain { &results[..1] } else { &gathered[place] });
        }
    }
}
