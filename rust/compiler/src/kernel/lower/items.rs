//! The loop over items, and what each item is handed.

use super::Mapping;
use super::state::{Lowering, Worker};
use crate::ir::{Const, Scalar};
use crate::kernel::{Atom, CallArgument, Coordinate, Port, Statement, Writer};
use crate::routines::Routine;

/// The longest run of items that a group of a CPU takes at once, and how many runs it should get, for balance.
const LONGEST_RUN: i32 = 256;
const RUNS_EACH: i32 = 4;

pub fn for_each(w: &Writer, mapping: Mapping, body: impl FnOnce(Worker)) {
    let [group, groups, member] =
        [Coordinate::Group, Coordinate::Groups, Coordinate::Member].map(|it| w.coordinate(it));
    // The built-in engine gives each thread a chunk of its own.
    let group = if mapping.is_built_in && mapping.parts == 1 { 0.into() } else { group };
    let (count, spent) = (w.port(Port::ItemCount, Scalar::Int), w.declare(0i64));
    let body = |item| body(Worker { item, group, member, spent, prologue: w.current() });
    let size = (mapping.group_size / mapping.lanes) as i32;
    let own = |first| if size > 1 { w.add(first, member) } else { first };
    if mapping.parts > 1 {
        let item = w.coordinate(Coordinate::Row);
        w.count(item, w.min(w.add(item, 1), count), 1, body);
    } else if mapping.is_for_gpu || mapping.is_built_in {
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
        let stream = w.declare(Atom::Const(Const::whole(Scalar::Stream, 0)));
        let arguments = vec![CallArgument::Reference(stream), streams, item, is_listed];
        w.push(Statement::Call { var: None, routine: Routine::named("start_stream"), arguments });
        stream.into()
    }
}
