//! Prints verified kernels as OpenCL C 1.2.

mod expressions;
mod functions;
mod literals;
mod parameters;
mod products;
mod program;
mod state;
mod vectors;

pub use products::{product, spread};
pub use program::program;
pub use state::state_bytes;

use super::parameters::Parameters;
use crate::ir::{Const, Precision, Scalar};
use crate::kernel::verify::Verified;
use crate::kernel::*;
use literals::{literal, single_literal, type_name};
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::Write;

pub fn kernel(verified: &Verified, parameters: &Parameters) -> String {
    let kernel = verified.kernel();
    let places = parameters.all().zip(0..).collect();
    let scalars = kernel.scalars.iter().copied().collect();
    let elements = kernel.memories.iter().filter_map(|it| Some((it.port()?, it.element))).collect();
    let (outlasting, twists) = (kernel.outlasting(), kernel.twists());
    let mut emitter = Emitter { kernel, places, scalars, elements, outlasting, twists, text: String::new() };
    emitter.definition(parameters);
    emitter.text
}

struct Emitter<'a> {
    kernel: &'a Kernel,
    /// Where each port stands among the parameters.
    places: FxHashMap<Port, usize>,
    scalars: FxHashMap<Port, Var>,
    elements: FxHashMap<Port, Scalar>,
    outlasting: FxHashSet<Var>,
    /// A Mersenne Twister finds its words behind the stream.
    twists: bool,
    text: String,
}

impl<'a> Emitter<'a> {
    fn line(&mut self, depth: usize, line: impl std::fmt::Display) {
        writeln!(self.text, "{:1$}{line}", "", 2 * depth.min(40)).expect("a string takes any text");
    }

    fn memory(&self, memory: MemoryId) -> String {
        match self.kernel.memories[memory.index()].space {
            Space::Global(port) => format!("g{}", self.places[&port]),
            Space::Constant(_) => format!("{}_{memory}", self.kernel.name),
            _ => memory.to_string(),
        }
    }

    fn type_name(&self, ty: VarType) -> String {
        if ty.scalar == Scalar::Double && self.kernel.precision != Precision::Double {
            "float".into()
        } else {
            type_name(ty)
        }
    }

    fn literal(&self, constant: Const) -> String {
        if self.kernel.precision == Precision::Double { literal(constant) } else { single_literal(constant) }
    }

    fn declaration(&self, var: Var) -> String {
        format!("{} {var}", self.type_name(self.kernel.vars[var.index()]))
    }

    fn definition(&mut self, parameters: &Parameters) {
        let kernel = self.kernel;
        let described = |(at, it): (usize, &'a Memory)| {
            (MemoryId::new(at), self.type_name(VarType { scalar: it.element, width: 1 }), &it.space)
        };
        let memories: Vec<_> = kernel.memories.iter().enumerate().map(described).collect();
        for (memory, element, space) in memories.clone() {
            if let Space::Constant(constants) = space {
                let constants: Vec<_> = constants.iter().map(|&it| self.literal(it)).collect();
                self.line(
                    0,
                    format!("__constant {element} {}[] = {{{}}};\n", self.memory(memory), constants.join(", ")),
                );
            }
        }
        kernel.functions().into_iter().for_each(|body| self.function(body));
        self.state_type();
        self.line(0, format!("__kernel __attribute__((reqd_work_group_size({}, 1, 1)))", kernel.group_size));
        self.line(0, format!("void {}(\n    {}) {{", kernel.name, self.parameters(parameters).join(",\n    ")));
        self.unpack(parameters);
        for (memory, element, space) in memories {
            match space {
                Space::Local(length) => self.line(1, format!("__local {element} {memory}[{length}];")),
                Space::Private(length) => self.line(1, format!("{element} {memory}[{length}];")),
                Space::Global(_) | Space::Constant(_) => {}
            }
        }
        if self.twists {
            self.line(1, "twister_cache twister[1];\n  twister->turns = 0;");
        }
        self.block(kernel.root, 1);
        self.line(0, "}\n");
    }

    fn block(&mut self, block: BlockId, depth: usize) {
        for node in self.kernel.nodes(block) {
            self.statement(&node.statement, depth);
        }
    }

    fn nested(&mut self, depth: usize, head: &str, body: BlockId) {
        match self.kernel.blocks[body.index()].unrolling {
            Unrolling::AsItLikes => {}
            Unrolling::Never => self.line(depth, "#pragma unroll 1"),
            Unrolling::Times(times) => self.line(depth, format!("#pragma unroll {times}")),
            Unrolling::Whole => self.line(depth, "#pragma unroll"),
        }
        self.line(depth, format!("{head} {{").trim_start());
        self.block(body, depth + 1);
        self.line(depth, "}");
    }

    fn statement(&mut self, statement: &Statement, depth: usize) {
        let operands: Vec<_> = statement.operands().into_iter().map(|atom| self.atom(atom)).collect();
        let type_of = |var: Var| self.kernel.vars[var.index()];
        let value = match statement {
            Statement::Let { var, prim, operands } => self.expression(*prim, operands, self.kernel.vars[var.index()]),
            &Statement::Declare { var, value } => self.widened(value, type_of(var).width),
            &Statement::Assign { var, value } => format!("{var} = {}", self.widened(value, type_of(var).width)),
            Statement::Vector { var, op, operands } => self.vector_operation(*op, operands, type_of(*var)),
            &Statement::LoadRun { var, memory, index, mask } => self.run(memory, index, type_of(var), None, mask),
            &Statement::StoreRun { memory, index, value, mask } => {
                self.run(memory, index, self.kernel.type_of(value), Some(value), mask)
            }
            &Statement::Load { var, memory, .. } if type_of(var).width > 1 => {
                self.listed(type_of(var), |lane| format!("{}[{}.s{lane}]", self.memory(memory), operands[0]))
            }
            Statement::Coordinate { coordinate, .. } => match coordinate {
                Coordinate::Group => "(int)get_group_id(0)".into(),
                Coordinate::Groups => "(int)get_num_groups(0)".into(),
                Coordinate::Row => "(int)get_group_id(1)".into(),
                Coordinate::Member => "(int)get_local_id(0)".into(),
            },
            &Statement::Load { memory, .. } => format!("{}[{}]", self.memory(memory), operands[0]),
            &Statement::Store { memory, .. } => format!("{}[{}] = {}", self.memory(memory), operands[0], operands[1]),
            &Statement::Atomic { atomic, memory, .. } => {
                let function = format!("atomic_{atomic:?}").to_lowercase();
                let word =
                    if self.kernel.memories[memory.index()].port() == Some(Port::Report) { "uint" } else { "int" };
                format!("as_int({function}({} + {}, ({word}){}))", self.memory(memory), operands[0], operands[1])
            }
            Statement::Call { var, routine, arguments } => {
                let width = var.map_or(1, |var| type_of(var).width);
                let stream = arguments
                    .iter()
                    .find_map(|it| if let CallArgument::Reference(var) = it { Some(var) } else { None });
                let arguments = std::iter::zip(arguments, operands).map(|(argument, operand)| match *argument {
                    CallArgument::Value(value) => self.passed(*routine, value, width),
                    CallArgument::Reference(_) if self.twists => "&twister->stream".into(),
                    CallArgument::Reference(_) => format!("&{operand}"),
                    CallArgument::Memory { memory, .. } => format!("{} + {operand}", self.memory(memory)),
                });
                let call = self.call(*routine, arguments.collect(), width);
                match stream {
                    Some(stream) if self.twists => {
                        self.line(depth, format!("twister->stream = {stream};"));
                        format!("{call}; {stream} = twister->stream")
                    }
                    _ => call,
                }
            }
            &Statement::Shuffle { value, bits, .. } => {
                let (function, lane) = bits.map_or(("warp_from", 0), |bits| ("warp_across", bits));
                match self.kernel.type_of(value).scalar {
                    Scalar::Int => format!("{function}({}, {lane})", operands[0]),
                    Scalar::Double if self.kernel.precision != Precision::Double => {
                        format!("as_float({function}(as_int({}), {lane}))", operands[0])
                    }
                    wide => format!(
                        "as_{wide}((int2)({function}(as_int2({0}).x, {lane}), {function}(as_int2({0}).y, {lane})))",
                        operands[0]
                    ),
                }
            }
            &Statement::If { arms, .. } => {
                self.nested(depth, &format!("if ({})", operands[0]), arms[0]);
                if !self.kernel.nodes(arms[1]).is_empty() {
                    self.nested(depth, "else", arms[1]);
                }
                return;
            }
            &Statement::For { index, body, .. } => {
                return self.nested(
                    depth,
                    &format!(
                        "for (int {index} = {}; {index} < {}; {index} += {})",
                        operands[0], operands[1], operands[2]
                    ),
                    body,
                );
            }
            &Statement::Forever { body } => return self.nested(depth, "for (;;)", body),
            &Statement::Item { body } => {
                self.nested(depth, "", body);
                "item_ends:".into()
            }
            Statement::Function { .. } => return,
            &Statement::Keep { state, is_restored } => return self.keep(state, is_restored),
            &Statement::Invoke { function } => format!("if ({}) goto item_ends", self.invocation(function)),
            Statement::BreakIf(_) => format!("if ({}) break", operands[0]),
            Statement::Leave => "goto item_ends".into(),
            Statement::Barrier => "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)".into(),
        };
        let declared = statement.defined().map_or(String::new(), |var| self.declaration(var) + " = ");
        self.line(depth, format!("{declared}{value};"));
    }

    fn atom(&self, atom: Atom) -> String {
        match atom {
            Atom::Var(var) => var.to_string(),
            Atom::Const(Const::Double(bits)) if f64::from_bits(bits).is_nan() => match self.kernel.precision {
                Precision::Double => format!("as_double({bits:#018x}UL)"),
                _ => format!("as_float({:#x})", 0x7FC0_0000 | bits & 0xFFFF),
            },
            Atom::Const(constant) => self.literal(constant),
        }
    }
}
