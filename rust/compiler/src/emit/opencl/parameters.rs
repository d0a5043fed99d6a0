//! The declarations of a kernel's parameters.

use super::Emitter;
use crate::emit::parameters::Parameters;
use crate::ir::{Precision, Scalar};
use crate::kernel::{Port, VarType};

/// LLVM's time grows as the cube of the number of `restrict` parameters.
const MOST_RESTRICTED: usize = 200;

impl Emitter<'_> {
    pub(super) fn parameters(&self, parameters: &Parameters) -> Vec<String> {
        let pack = (!parameters.packed.is_empty()).then(|| "__global const long *restrict pack".into());
        let declared = |&port: &Port| match self.scalars.get(&port) {
            Some(&var) => self.declaration(var),
            None if self.comes_in_pairs(parameters, port) => {
                format!("__global const double2 *restrict pairs{}", self.places[&port])
            }
            None => self.pointer(port),
        };
        pack.into_iter().chain(parameters.own.iter().map(declared)).collect()
    }

    /// That type tells the driver that it may load two neighbours at once.
    fn comes_in_pairs(&self, parameters: &Parameters, port: Port) -> bool {
        let is_plain = self.kernel.precision == Precision::Double && self.places[&port] < MOST_RESTRICTED;
        parameters.are_aligned && is_plain && matches!(port, Port::Input(_, Scalar::Double))
    }

    pub(super) fn unpack(&mut self, parameters: &Parameters) {
        for &port in &parameters.own {
            if self.comes_in_pairs(parameters, port) {
                self.line(1, format!("{} = (__global const double *)pairs{};", self.pointer(port), self.places[&port]));
            }
        }
        for (at, &port) in parameters.packed.iter().enumerate() {
            let line = match self.scalars.get(&port) {
                Some(&var) if self.kernel.vars[var.index()].scalar == Scalar::Double => {
                    format!("{} = as_double(pack[{at}]);", self.declaration(var))
                }
                Some(&var) => format!("{} = pack[{at}];", self.declaration(var)),
                None => format!("{} = (__global const void *)(pack + pack[{at}]);", self.pointer(port)),
            };
            self.line(1, line);
        }
    }

    pub(super) fn pointer(&self, port: Port) -> String {
        let pointer = match port {
            Port::Report => "uint *".into(),
            Port::Streams => "const uint *restrict ".into(),
            Port::Status => "ushort *restrict ".into(),
            _ => {
                let element = self.type_name(VarType { scalar: self.elements[&port], width: 1 });
                // A barrier must order the accesses to an arena, and `restrict` would let a compiler think otherwise.
                let is_shared = matches!(port, Port::Scratch(_)) && self.kernel.lanes > 1;
                format!(
                    "{}{element} *{}",
                    if port.is_written() { "" } else { "const " },
                    if is_shared || self.places[&port] >= MOST_RESTRICTED { "" } else { "restrict " }
                )
            }
        };
        format!("__global {pointer}g{}", self.places[&port])
    }
}
