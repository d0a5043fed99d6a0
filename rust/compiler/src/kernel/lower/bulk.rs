//! Products and bulk operations, as calls of the routines of the mapping's toolkit.
//!
//! A routine takes a stream and the table of its jumps, arrays to read, arrays to fill, spare arrays, and then a CPU's
//! interrupt word or a group's local memory. Its numbers come last.

use super::Lowering;
use super::state::SlotId;
use crate::ir::*;
use crate::kernel::{Atom, CallArgument, Port, Space, Statement};
use crate::routines::Toolkit;

impl Lowering<'_> {
    pub(super) fn contract(&mut self, it: &Contract) {
        let [rows, inner, columns] = [it.rows, it.inner, it.columns].map(|extent| self.atom(extent));
        let [left, right] = [it.left, it.right].map(|factor| self.for_reading(factor.array, it.result));
        let product = self.spare_over(Scalar::Double, &[it.rows, it.columns], it.result);
        let numbers = [rows, inner, columns, i32::from(it.left.transposed).into()];
        self.call_toolkit("product", vec![left, right, self.as_argument(product, true)], &numbers);
        self.keep(it.result, product);
    }

    pub(super) fn bulk(&mut self, &Bulk { method, ref operands, ref results }: &Bulk) {
        let (w, values, first) = (self.w, self.values, results[0]);
        let (mut arguments, mut numbers, mut stream) = (Vec::new(), Vec::new(), None);
        for &operand in operands {
            match values[operand].ty {
                Type::Array { .. } => arguments.push(self.for_reading(operand, first)),
                Type::Scalar(Scalar::Stream) => {
                    let state = *stream.insert(w.declare(self.atom(operand)));
                    arguments.extend([CallArgument::Reference(state), self.read_only(Port::Streams)]);
                }
                Type::Scalar(_) => numbers.push(w.convert(Scalar::Int, self.atom(operand))),
            }
        }
        let (arrays, scalar): (Vec<_>, Vec<_>) = results.iter().partition(|&&result| values[result].ty.is_array());
        let made = |(at, &array): (usize, &ValueId)| {
            let extents = if at == 0 { method.extents(operands) } else { vec![operands[0]] };
            self.spare_over(values[array].ty.scalar(), &extents, first)
        };
        let mut slots: Vec<_> = arrays.iter().enumerate().map(made).collect();
        let spares: &[_] = match method {
            Method::Fourier => &[Scalar::Double; 2],
            Method::Pool => &[Scalar::Int],
            _ => &[],
        };
        slots.extend(spares.iter().map(|&element| self.spare(element, operands[0], first)));
        arguments.extend(slots.iter().map(|&slot| self.as_argument(slot, true)));
        let given = self.call_toolkit(method.name(), arguments, &numbers);
        self.atoms.extend(std::iter::zip(scalar, stream.map(Atom::from).or(given)));
        self.release(first);
        std::iter::zip(arrays, slots).for_each(|(array, slot)| self.hold(array, slot));
    }

    fn spare_over(&mut self, element: Scalar, extents: &[ValueId], result: ValueId) -> SlotId {
        let &[rows, columns] = extents else { return self.spare(element, extents[0], result) };
        let [rows, columns] = [rows, columns].map(|extent| self.w.long(self.atom(extent)));
        let cells = self.w.convert(Scalar::Int, self.w.min(self.w.mul(rows, columns), i64::from(MAX_LENGTH)));
        let slot = self.spare_of(element, cells, result);
        self.expect_length(slot, extents.to_vec());
        slot
    }

    pub(super) fn read_only(&self, port: Port) -> CallArgument {
        CallArgument::Memory { memory: self.w.global(port, Scalar::Int), offset: 0i64.into(), is_written: false }
    }

    pub(super) fn call_toolkit(
        &mut self,
        name: &str,
        mut arguments: Vec<CallArgument>,
        numbers: &[Atom],
    ) -> Option<Atom> {
        let (w, mapping) = (self.w, self.mapping);
        let routine = mapping.toolkit.routine(name).expect("the passes left only what it has");
        arguments.push(if mapping.toolkit == Toolkit::Group {
            let memory =
                *self.work.get_or_insert_with(|| w.memory(Space::Local(mapping.work_doubles()), Scalar::Double));
            CallArgument::Memory { memory, offset: 0.into(), is_written: true }
        } else {
            self.read_only(Port::Interrupt)
        });
        arguments.extend(numbers.iter().copied().map(CallArgument::Value));
        let var = (routine.result() == Scalar::Int).then(|| w.new_var(Scalar::Int));
        w.push(Statement::Call { var, routine, arguments });
        var.map(Atom::from)
    }
}
