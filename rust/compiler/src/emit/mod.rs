//! Prints verified kernels as OpenCL C 1.2. It decides nothing, and no text of the user's reaches it.

mod expressions;
pub mod products;
mod vectors;

use crate::ir::{Const, Scalar};
use crate::kernel::verify::Verified;
use crate::kernel::*;
use crate::launch::Target;
use crate::plan::Precision;
use crate::routines::link;
use expressions::{literal, single_literal, type_name};
use rustc_hash::FxHashMap;
use std::fmt::Write;

/// LLVM's time grows as the cube of the number of `restrict` parameters.
const MOST_RESTRICTED: usize = 200;

/// A whole program: the kernels' text, after the routines that it reaches. `None` if it needs doubles that are not
/// there.
pub fn program(kernels: &str, target: &Target, precision: Precision) -> Option<String> {
    let is_double = precision == Precision::Double;
    // Other drivers' functions may be slow, or lose NA.
    let routines = link(kernels, if is_double && target.nvidia_capability.is_none() { &["exp", "log"] } else { &[] });
    let needs_doubles = is_double || crate::routines::mentions_doubles(&routines);
    let lines = [
        needs_doubles.then(|| "#pragma OPENCL EXTENSION cl_khr_fp64 : enable".into()),
        Some("#pragma OPENCL FP_CONTRACT OFF".into()),
        target.nvidia_capability.map(|capability| format!("#define NVIDIA_CAPABILITY {capability}")),
        Some(format!("typedef {} real;\n\n{routines}", if is_double { "double" } else { "float" })),
        (precision == Precision::Fast).then(|| "#pragma OPENCL FP_CONTRACT ON".into()),
        Some(kernels.into()),
    ];
    (target.has_doubles || !needs_doubles).then(|| lines.into_iter().flatten().collect::<Vec<String>>().join("\n"))
}

pub fn kernel(verified: &Verified) -> String {
    let kernel = verified.kernel();
    let places = kernel.ports().into_iter().zip(0..).collect();
    let mut emitter = Emitter { kernel, places, text: String::new() };
    emitter.definition();
    emitter.text
}

struct Emitter<'a> {
    kernel: &'a Kernel,
    /// Where each port stands among the parameters.
    places: FxHashMap<Port, usize>,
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

    fn parameters(&self) -> Vec<String> {
        let mut parameters: Vec<_> = self.kernel.scalars.iter().map(|&(_, var)| self.declaration(var)).collect();
        for (at, memory) in self.kernel.memories.iter().enumerate() {
            if let Some(port) = memory.port().filter(|port| self.places[port] == parameters.len()) {
                parameters.push(self.pointer(port, at));
            }
        }
        parameters
    }

    fn pointer(&self, port: Port, at: usize) -> String {
        let pointer = match port {
            Port::Interrupt => "volatile const int *".into(),
            Port::Report => "uint *".into(),
            Port::Streams => "const uint *restrict ".into(),
            Port::Status => "ushort *restrict ".into(),
            _ => {
                let element = self.type_name(VarType { scalar: self.kernel.memories[at].element, width: 1 });
                // A barrier must order the accesses to an arena, and `restrict` would let a compiler think otherwise.
                let is_shared = matches!(port, Port::Scratch(_)) && self.kernel.lanes > 1;
                format!(
                    "{}{element} *{}",
                    if port.is_written() { "" } else { "const " },
                    if is_shared || self.places[&port] >= MOST_RESTRICTED { "" } else { "restrict " }
                )
            }
        };
        format!("__global {pointer}{}", self.memory(MemoryId::new(at)))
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

    fn definition(&mut self) {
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
        self.line(0, format!("__kernel __attribute__((reqd_work_group_size({}, 1, 1)))", kernel.group_size));
        self.line(0, format!("void {}(\n    {}) {{", kernel.name, self.parameters().join(",\n    ")));
        for (memory, element, space) in memories {
            match space {
                Space::Local(length) => self.line(1, format!("__local {element} {memory}[{length}];")),
                Space::Private(length) => self.line(1, format!("{element} {memory}[{length}];")),
                Space::Global(_) | Space::Constant(_) => {}
            }
        }
        self.block(kernel.root, 1);
        self.line(0, "}\n");
    }

    fn block(&mut self, block: BlockId, depth: usize) {
        for node in self.kernel.nodes(block) {
            crate::arena::deeper(|| self.statement(&node.statement, depth));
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
                format!("as_int({function}({} + {}, (uint){}))", self.memory(memory), operands[0], operands[1])
            }
            Statement::Call { var, routine, arguments } => {
                let width = var.map_or(1, |var| type_of(var).width);
                let arguments = std::iter::zip(arguments, operands).map(|(argument, operand)| match *argument {
                    CallArgument::Value(value) => self.passed(*routine, value, width),
                    CallArgument::Reference(_) => format!("&{operand}"),
                    CallArgument::Memory { memory, .. } => format!("{} + {operand}", self.memory(memory)),
                });
                self.call(*routine, arguments.collect(), width)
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
