//! Single precision. Variables are floats, but what the host sends and gets stays as the bits of doubles.
//!
//! Arithmetic on floats may turn NA into NaN. A kernel first assumes that no NaN matters, and watches for one that
//! does. If there is one, it is compiled again to pass each NaN on by hand.

use super::Lowering;
use crate::ir::*;
use crate::kernel::{Atom, CallArgument, MemoryId, Port, Statement};
use crate::routines::Routine;

impl Lowering<'_> {
    pub(super) fn is_single(&self) -> bool {
        self.w.kernel().precision != Precision::Double
    }

    /// The memory of an input or a sink.
    pub(super) fn host_memory(&self, port: Port, element: Scalar) -> MemoryId {
        self.w.global(port, if element == Scalar::Double && self.is_single() { Scalar::Long } else { element })
    }

    fn convert_by(&self, routine: &str, value: Atom) -> Atom {
        let routine = Routine::named(routine);
        let var = self.w.new_var(routine.result());
        self.w.push(Statement::Call { var: Some(var), routine, arguments: vec![CallArgument::Value(value)] });
        var.into()
    }

    /// A number as the kernel computes with it. No array holds longs, so one is the bits of a double.
    pub(super) fn received(&self, number: Atom) -> Atom {
        if self.w.scalar(number) == Scalar::Long { self.convert_by("float_of_bits", number) } else { number }
    }

    pub(super) fn for_host(&mut self, value: ValueId) -> Atom {
        if !self.is_single() || self.values[value].ty.scalar() != Scalar::Double {
            return self.atom(value);
        }
        let whole = self.values.made_by(Prim::Convert(Scalar::Double), value).map(|[whole]| whole);
        match (self.values.constant(value), whole) {
            (Some(Const::Double(bits)), _) => (bits as i64).into(),
            (_, Some(whole)) => {
                let whole = self.atom(whole);
                self.convert_by("bits_of_whole", self.w.long(whole))
            }
            _ => {
                let number = self.atom(value);
                self.watch(number);
                self.convert_by("bits_of_float", number)
            }
        }
    }

    /// For a number of which it matters whether it is NA or NaN.
    pub(super) fn watch(&mut self, number: Atom) {
        if let Some(site) = self.nan_site {
            self.raise(self.w.prim(Prim::Unordered, &[number, number]), site);
        }
    }

    /// The host's proofs about sizes hold in double precision, so it works out whatever shared value involves doubles.
    pub(super) fn worked_out_by_host(&self, value: ValueId) -> Option<Atom> {
        let (data, is_double) = (&self.values[value], |it: &ValueId| self.values[*it].ty.scalar() == Scalar::Double);
        let involves_doubles = is_double(&value) || self.values.operands(value).iter().any(is_double);
        // The host's maths library is R's.
        if !self.is_single() && data.uniform && matches!(data.def, Def::Prim(prim, _) if prim.is_elementary()) {
            return Some(self.w.port(Port::Uniform(value), Scalar::Double));
        } else if !self.is_single() || !data.uniform || !involves_doubles || matches!(data.def, Def::Const(_)) {
            return None;
        }
        let (w, bits) = (self.w, self.w.port(Port::Uniform(value), Scalar::Long));
        Some(w.within(self.blocks[&Scope::ROOT], || match data.ty.scalar() {
            Scalar::Double => self.received(bits),
            Scalar::Bool => w.lt(0i64, bits),
            whole => w.convert(whole, bits),
        }))
    }
}
