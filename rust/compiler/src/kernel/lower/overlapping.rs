//! Loops that wait for memory on a GPU. A driver starts no load before an earlier store, so each turn would wait in full.
//! Here a lane reads for several turns, and then gathers them in order.
//!
//!     for i: out[i] = x[at[i]]      =>      for i by 4: a, b, c, d = x[at[i]], ..., x[at[i + 3]]
//!                                                       out[i], ..., out[i + 3] = a, b, c, d

use super::Lowering;
use super::stretches::Stretch;
use crate::ir::*;
use crate::kernel::{Atom, Unrolling, Var};

pub const TURNS_AT_ONCE: i32 = 4;

/// Variables that hand values on in the order in which they came. Unrolled, they cost nothing.
struct Queue(Vec<Var>);

impl Lowering<'_> {
    /// `gather` takes the place of an output, with its operands in a turn. Past the end, the last turn is read again.
    pub(super) fn overlap_turns(
        &mut self,
        it: &Loop,
        stretch: Stretch,
        is_shared: bool,
        gather: impl Fn(&mut Self, usize, Vec<Atom>, Atom),
    ) {
        let (w, count) = (self.w, stretch.len);
        let (start, step) = if is_shared { (self.worker.member, self.mapping.lanes as i32) } else { (0.into(), 1) };
        let turns = |this: &mut Self, first: Atom| {
            w.unroll(Unrolling::Never);
            let queue = |&operand: &ValueId| Queue((0..TURNS_AT_ONCE).map(|_| this.scalar_var(operand)).collect());
            let queues: Vec<Vec<_>> = it.outputs.iter().map(|it| it.operands.iter().map(queue).collect()).collect();
            let advance = |Queue(vars): &Queue, last: Atom| {
                vars.windows(2).for_each(|pair| w.assign(pair[0], pair[1]));
                w.assign(vars[vars.len() - 1], last);
            };
            w.count(0, TURNS_AT_ONCE, 1, |turn| {
                w.unroll(Unrolling::Whole);
                let index = stretch.enter(this, w.min(w.add(first, w.mul(turn, step)), w.sub(count, 1)));
                this.atoms.insert(it.index, index);
                this.block(&it.body, &[], vec![]);
                for (output, queues) in std::iter::zip(&it.outputs, &queues) {
                    std::iter::zip(queues, this.atoms_of(&output.operands)).for_each(|(to, value)| advance(to, value));
                }
            });
            w.count(0, TURNS_AT_ONCE, 1, |turn| {
                w.unroll(Unrolling::Whole);
                let place = w.add(first, w.mul(turn, step));
                w.when(w.lt(place, count), || {
                    let index = stretch.enter(this, place);
                    for (at, queues) in queues.iter().enumerate() {
                        gather(this, at, queues.iter().map(|queue| queue.0[0].into()).collect(), index);
                    }
                });
                queues.iter().flatten().for_each(|queue| advance(queue, w.copy(queue.0[0].into())));
            });
        };
        match is_shared {
            true => self.on_own([start, count], TURNS_AT_ONCE * step, turns),
            false => w.count(start, count, TURNS_AT_ONCE, |first| turns(self, first)),
        }
    }
}
