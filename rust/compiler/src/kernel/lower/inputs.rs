//! Reading inputs and writing results.

use super::Lowering;
use super::access::{Access, within_slice};
use crate::ir::*;
use crate::kernel::{Atom, Port};
use crate::launch::Slicing;

impl Lowering<'_> {
    pub(super) fn read_input(&mut self, source: Source, element: Scalar, index: ValueId) -> Atom {
        let (w, item) = (self.w, self.worker.item);
        let address = match (&self.accesses[&source], within_slice(self.values, index)) {
            (Access::Sliced(..), Some((_, None))) => item,
            (Access::Sliced(..), Some((slicing, Some((rows, place))))) => {
                let place = w.long(self.atom(place));
                match slicing {
                    Slicing::Rows => w.add(w.long(item), w.mul(place, w.port(Port::Pitch(source), Scalar::Long))),
                    Slicing::Columns => w.add(w.mul(w.long(item), w.long(self.atom(rows))), place),
                }
            }
            _ => self.atom(index),
        };
        self.received(w.load(self.host_memory(Port::Input(source, element), element), address))
    }

    pub(super) fn write(&mut self, sink: Sink, index: ValueId, value: ValueId) {
        let (w, index, value) = (self.w, self.atom(index), self.for_host(value));
        let address = match sink {
            Sink::Heap => index,
            Sink::Header => self.worker.item,
            Sink::Values(_) | Sink::Operand(_) | Sink::Partials(_) | Sink::Endings => {
                let width = self.widths[&sink]
                    .as_constant()
                    .map_or_else(|| w.port(Port::Width(sink), Scalar::Int), Atom::Const);
                w.add(w.mul(w.long(self.worker.item), w.long(width)), w.long(index))
            }
        };
        w.when(self.is_writer(), || w.store(w.global(Port::Sink(sink), w.scalar(value)), address, value));
    }
}
