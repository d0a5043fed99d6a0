//! Loads, stores, lanes, and the calls that are handed memory.

use super::state::{Emitter, Held, STREAM_WORDS};
use crate::ir::Scalar;
use crate::kernel::{Atom, Atomic, CallArgument, MemoryId, Port, Space, Statement, Var, VarType, VectorOp};
use crate::routines::Routine;
use jit::{Address, Condition, Op, Stored, Type, Value};

impl Emitter<'_> {
    fn address(&self, id: MemoryId, index: Value) -> Address {
        let memory = &self.kernel.memories[id.index()];
        let stored = match (memory.port(), memory.element) {
            (Some(Port::Status), _) => Stored::Short,
            (_, Scalar::Int | Scalar::Bool) => Stored::Int,
            _ => Stored::AsItIs,
        };
        let base = match memory.space {
            Space::Global(port) => self.b.argument(Type::Long, self.frame.ports[&port]),
            _ => self.in_frame(self.frame.memories[id.index()], stored).base,
        };
        Address { base, index, stored }
    }

    /// For each part of a run that has this width: its address and its mask.
    fn run(&mut self, memory: MemoryId, index: Atom, mask: Atom, width: u32) -> Vec<(Address, Value)> {
        let (b, first, masks) = (self.b, self.scalar(index), self.widened(mask, width));
        let starts = (0..).step_by(b.lanes as usize).map(|lane| self.address(memory, b.with(Op::Add, first, lane)));
        starts.zip(masks).collect()
    }

    /// Gives the statement's result, if it has one.
    pub fn access(&mut self, statement: &Statement) -> Held {
        let (b, result) = (self.b, statement.defined().map(|var| self.kernel.vars[var.index()]));
        let (ty, width) = result.map_or((Type::Long, 1), |it| (self.type_of(it), it.width));
        match *statement {
            Statement::Load { memory, index, .. } => {
                let indices = self.values(index).into_iter();
                indices.map(|index| self.load_as(ty, |ty| b.load(ty, self.address(memory, index)))).collect()
            }
            Statement::LoadRun { memory, index, mask, .. } => {
                let parts = self.run(memory, index, mask, width);
                if let Some(Port::Input(..)) = self.kernel.memories[memory.index()].port() {
                    b.fetch_ahead(ty, parts[0].0);
                }
                parts
                    .into_iter()
                    .map(|(address, mask)| self.load_as(ty, |ty| b.load_masked(ty, address, mask)))
                    .collect()
            }
            Statement::Store { memory, index, value } => {
                let [index, value] = [index, value].map(|it| self.scalar(it));
                b.store(self.address(memory, index), value);
                vec![]
            }
            Statement::StoreRun { memory, index, value, mask } => {
                let parts = self.run(memory, index, mask, self.kernel.type_of(value).width);
                for ((address, mask), value) in std::iter::zip(parts, self.values(value)) {
                    b.store_masked(address, self.as_number(value), mask);
                }
                vec![]
            }
            // Each thread has a report and arenas of its own.
            Statement::Atomic { atomic, memory, index, value, .. } => {
                let [index, value] = [index, value].map(|it| self.scalar(it));
                let (address, port) = (self.address(memory, index), self.kernel.memories[memory.index()].port());
                let old = b.load(ty, address);
                let op = match atomic {
                    Atomic::Min => Op::Min,
                    Atomic::Max => Op::Max,
                    Atomic::Add => Op::Add,
                };
                let kept_bits = if port == Some(Port::Report) { u32::MAX.into() } else { -1 };
                b.store(address, b.apply(op, &[old, value].map(|it| b.with(Op::And, it, kept_bits))));
                vec![old]
            }
            _ => unreachable!("{statement:?} is no access"),
        }
    }

    pub fn of_lanes(&mut self, op: VectorOp, operands: &[Atom], width: u32) -> Held {
        let (b, lanes) = (self.b, self.b.lanes as i64);
        match op {
            VectorOp::Places => {
                (0..self.parts(width) as i64).map(|part| b.with(Op::Add, b.places(), part * lanes)).collect()
            }
            VectorOp::Any => {
                let any = self.values(operands[0]).into_iter().reduce(|all, part| b.apply(Op::Or, &[all, part]));
                let any = any.expect("there is a part");
                let bits = if b.ty(any) == Type::Mask { b.bits(any) } else { any };
                vec![b.not(b.compare(Condition::Equal, bits, b.long(0)))]
            }
            VectorOp::Lane => {
                let (scalar, parts, lane) =
                    (self.kernel.type_of(operands[0]).scalar, self.values(operands[0]), self.scalar(operands[1]));
                self.lane(scalar, &parts, lane)
            }
        }
    }

    fn lane(&self, scalar: Scalar, parts: &[Value], lane: Value) -> Held {
        let (b, lanes) = (self.b, self.b.lanes as i64);
        match (scalar, b.as_constant(lane)) {
            (Scalar::Bool, _) => {
                let bits = parts
                    .iter()
                    .rfold(b.long(0), |all, &part| b.apply(Op::Or, &[b.with(Op::ShiftLeft, all, lanes), b.bits(part)]));
                vec![b.with(Op::And, b.apply(Op::ShiftRight, &[bits, lane]), 1)]
            }
            (Scalar::Stream, _) => {
                let word = |at: usize| {
                    let own: Vec<_> = parts.iter().copied().skip(at).step_by(STREAM_WORDS).collect();
                    b.apply(Op::AsInt, &[b.convert(Type::Long, self.lane(Scalar::Double, &own, lane)[0], false)])
                };
                (0..STREAM_WORDS).map(word).collect()
            }
            (_, Some(lane)) => vec![b.lane(parts[(lane / lanes) as usize], (lane % lanes) as u8)],
            _ => {
                self.put(self.frame.spare, parts);
                let address = Address { index: lane, ..self.in_frame(self.frame.spare, Stored::AsItIs) };
                vec![b.load(self.type_of(VarType { scalar, width: 1 }), address)]
            }
        }
    }

    /// A routine for vectors is called once for each part.
    pub fn call(&mut self, routine: Routine, arguments: &[CallArgument], var: Option<Var>) -> Held {
        let result = var.map(|var| self.kernel.vars[var.index()]);
        let (b, width, spare) = (self.b, result.map_or(1, |it| it.width), self.frame.spare);
        let word = |at: usize| (spare + 4 * at as i32, Stored::Int);
        let stream =
            arguments.iter().find_map(|it| if let &CallArgument::Reference(var) = it { Some(var) } else { None });
        let (before, mut after, mut results) = (stream.map_or(vec![], |it| self.values(it.into())), vec![], vec![]);
        for part in 0..self.parts(width) {
            let passed: Vec<_> = arguments.iter().map(|argument| self.passed(argument, width, part)).collect();
            let words = before.get(part * STREAM_WORDS..(part + 1) * STREAM_WORDS).unwrap_or_default();
            let places: Vec<_> =
                (0..words.len()).map(word).map(|(offset, stored)| self.in_frame(offset, stored)).collect();
            match width {
                1 => std::iter::zip(&places, words).for_each(|(&place, &word)| b.store(place, word)),
                _ => self.put(spare, words),
            }
            results.extend(self.call_routine(routine, &passed, result.map(|it| self.type_of(it))));
            after.extend(match width {
                1 => places.into_iter().map(|place| b.load(Type::Long, place)).collect(),
                _ => self.fetch(spare, &vec![Type::Doubles; words.len()]),
            });
        }
        self.held.extend(stream.map(|stream| (stream, after)));
        results
    }

    fn passed(&mut self, argument: &CallArgument, width: u32, part: usize) -> Value {
        match *argument {
            CallArgument::Value(atom) => self.widened(atom, width)[part],
            CallArgument::Reference(_) => self.in_frame(self.frame.spare, Stored::AsItIs).base,
            CallArgument::Memory { memory, offset, .. } => {
                let (offset, scalar) = (self.scalar(offset), self.kernel.memories[memory.index()].element);
                let Address { base, stored, .. } = self.address(memory, offset);
                let bytes = stored.bytes(self.type_of(VarType { scalar, width: 1 }));
                self.b.apply(Op::Add, &[base, self.b.with(Op::Mul, offset, bytes)])
            }
        }
    }
}
