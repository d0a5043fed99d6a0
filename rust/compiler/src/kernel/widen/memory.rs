//! Loads and stores of vectors. The lanes' private arrays are interleaved, so one element of all of them is a run.

use super::{EIGHT, Form, Widener};
use crate::ir::{Arithmetic, Const, Scalar};
use crate::kernel::{Atom, Memory, MemoryId, Port, Space, Statement, VarType};

/// How a run of a memory can be touched.
enum Runs {
    /// It has an element for every lane, on or off.
    Whole,
    Masked,
    Never,
}

impl Widener<'_> {
    pub(super) fn copy_memories(&self) {
        let widened = |(at, memory): (usize, &Memory)| {
            let space = match memory.space {
                Space::Private(length) if self.uniformity.differs(MemoryId::new(at)) => {
                    Space::Private(length * self.width)
                }
                Space::Local(length) => Space::Private(length),
                ref other => other.clone(),
            };
            Memory { space, ..*memory }
        };
        self.w.kernel().memories = self.old.memories.iter().enumerate().map(widened).collect();
    }

    fn address(&self, memory: MemoryId, index: Atom) -> (Form, Runs) {
        let (w, Memory { space, element, .. }) = (self.w, &self.old.memories[memory.index()]);
        let runs = match space {
            Space::Private(_) if self.uniformity.differs(memory) => {
                let first = w.mul(self.value(index), self.width as i32);
                let address =
                    if self.is_vector(first) { Form::Plain(w.add(first, self.places())) } else { Form::Run(first) };
                return (address, Runs::Whole);
            }
            Space::Local(_) => Runs::Whole,
            Space::Global(port) if self.width == EIGHT && *port != Port::Status && *element != Scalar::Long => {
                Runs::Masked
            }
            _ => Runs::Never,
        };
        (self.form(index), runs)
    }

    fn load_run(&self, memory: MemoryId, index: Atom, mask: Atom) -> Atom {
        let var =
            self.w.new_typed_var(VarType { scalar: self.old.memories[memory.index()].element, width: self.width });
        self.w.push(Statement::LoadRun { var, memory, index, mask });
        var.into()
    }

    pub(super) fn load(&self, memory: MemoryId, index: Atom) -> Atom {
        let w = self.w;
        match self.address(memory, index) {
            (Form::Run(first), Runs::Whole) => self.load_run(memory, first, true.into()),
            (Form::Run(first), Runs::Masked) => self.load_run(memory, first, self.mask),
            (Form::Plain(index), _) if !self.is_vector(index) => w.load(memory, index),
            // A lane that is off reads the first element, which every memory has.
            (address, _) => {
                let index = self.spell_out(address);
                w.load(memory, w.select(self.mask, index, Atom::Const(Const::whole(w.scalar(index), 0))))
            }
        }
    }

    pub(super) fn store(&self, memory: MemoryId, index: Atom, value: Atom) {
        let w = self.w;
        let store_run = |index, value, mask| {
            w.push(Statement::StoreRun { memory, index, value: self.vector_var(value).into(), mask });
        };
        match self.address(memory, index) {
            (Form::Run(first), Runs::Whole) => {
                store_run(first, w.select(self.mask, value, self.load_run(memory, first, true.into())), true.into())
            }
            (Form::Run(first), Runs::Masked) => store_run(first, value, self.mask),
            (Form::Plain(index), _) if !self.is_vector(index) && !self.is_vector(value) => {
                w.store(memory, index, value)
            }
            (address, _) => {
                let index = self.spell_out(address);
                self.in_each_lane(|lane| w.store(memory, self.in_lane(index, lane), self.in_lane(value, lane)));
            }
        }
    }
}
