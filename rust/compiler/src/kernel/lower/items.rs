//! The loop over items, and what each item is handed.

use super::{Lowering, Mapping};
use crate::ir::Scalar;
use crate::kernel::{Atom, BlockId, CallArgument, Coordinate, Port, Statement, Writer};
use crate::routines::Routine;

/// The longest run of items that a group of a CPU takes at once, and how many runs it should get, for balance.
const LONGEST_RUN: i32 = 256;
const RUNS_EACH: i32 = 4;

#[derive(Clone, Copy)]
pub struct Worker {
    /// The item's place in its chunk.
    pub item: Atom,
    pub group: Atom,
    pub member: Atom,
    /// Runs once for each item, before the item's own block.
    pub prologue: BlockId,
}

pub fn for_each(w: &Writer, mapping: Mapping, body: impl FnOnce(Worker)) {
    let [group, groups, member] =
        [Coordinate::Group, Coordinate::Groups, Coordinate::Member].map(|it| w.coordinate(it));
    let count = w.port(Port::ItemCount, Scalar::Int);
    let body = |item| body(Worker { item, group, member, prologue: w.current() });
    let size = (mapping.group_size / mapping.lanes) as i32;
    let own = |first| if size > 1 { w.add(first, member) } else { first };
    if mapping.parts > 1 {
        let item = w.coordinate(Coordinate::Row);
        w.count(item, w.add(item, 1), 1, body);
    } else if mapping.is_for_gpu {
        w.count(own(w.mul(group, size)), count, w.mul(groups, size), body);
    } else {
        let run = w.mul(w.clamp(w.div(count, w.mul(groups, RUNS_EACH * size)), 1, LONGEST_RUN), size);
        w.count(w.mul(group, run), count, w.mul(groups, run), |start| {
            w.count(own(start), w.min(w.add(start, run), count), size, body)
        });
    }
}

impl Lowering<'_> {
    /// The item's number in the whole call.
    pub(super) fn item_number(&self) -> Atom {
        let w = self.w;
        w.add(w.convert(Scalar::Int, w.port(Port::FirstItem, Scalar::Long)), self.worker.item)
    }

    pub(super) fn first_stream(&self) -> Atom {
        let w = self.w;
        let streams =
            CallArgument::Memory { memory: w.global(Port::Streams, Scalar::Int), offset: 0.into(), is_written: false };
        let [item, is_listed] = [self.item_number(), w.port(Port::StreamPerItem, Scalar::Int)].map(CallArgument::Value);
        let var = w.new_var(Scalar::Stream);
        w.push(Statement::Call {
            var: Some(var),
            routine: Routine::named("first_stream"),
            arguments: vec![streams, item, is_listed],
        });
        var.into()
    }
}
