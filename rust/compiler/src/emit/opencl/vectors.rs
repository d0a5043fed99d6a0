//! Operations on vectors in OpenCL C. A vector of booleans is one of ints, with -1 for true.

use super::Emitter;
use super::literals::type_name;
use crate::ir::{Math, Prim, Scalar};
use crate::kernel::widen::EIGHT;
use crate::kernel::{Atom, MemoryId, Space, VarType, VectorOp};

impl Emitter<'_> {
    /// The atom as a vector of this width, which may be 1.
    pub(super) fn widened(&self, atom: Atom, width: u32) -> String {
        let (ty, text) = (self.kernel.type_of(atom), self.atom(atom));
        match ty.scalar {
            _ if ty.width == width => text,
            Scalar::Bool => format!("(int{width})(-(int){text})"),
            Scalar::Stream => format!("stream_{width}({text})"),
            _ => format!("({})({text})", type_name(VarType { width, ..ty })),
        }
    }

    /// What differs from the same operation on scalars.
    pub(super) fn vector_expression(&self, prim: Prim, from: Scalar, parts: &[String], to: VarType) -> Option<String> {
        let (width, a) = (to.width, &parts[0]);
        let (b, c) = (parts.get(1).map_or("", String::as_str), parts.get(2).map_or("", String::as_str));
        let mask = |test: String| Some(if from == Scalar::Int { test } else { format!("convert_int{width}({test})") });
        match (prim, from, to.scalar) {
            (Prim::Less | Prim::LessEqual | Prim::Equal, ..) => mask(format!("{a} {} {b}", prim.operator()?)),
            (Prim::Unordered, ..) => mask(format!("({a} != {a}) | ({b} != {b})")),
            (Prim::IsNa, ..) => mask(format!("({a} != {a}) & ((as_long{width}({a}) & 0xFFFFFFFFL) == 1954L)")),
            (Prim::SumError, ..) if width == EIGHT => Some(format!("sum_error_{width}({a}, {b}, {c})")),
            (Prim::Refine, ..) => Some(format!("fabs({a}) < (double)INFINITY ? {b} : {a}")),
            (Prim::Not, ..) => Some(format!("~{a}")),
            (Prim::ShiftLeft, ..) => Some(format!("as_int{width}(as_uint{width}({a}) << as_uint{width}({b}))")),
            (Prim::ShiftRight, ..) => Some(format!("as_int{width}(as_uint{width}({a}) >> as_uint{width}({b}))")),
            (Prim::Convert(_), Scalar::Bool, _) => Some(format!("convert_{}({a} & 1)", type_name(to))),
            (Prim::Convert(_), Scalar::Double, _) => Some(format!("convert_{}_sat({a})", type_name(to))),
            (Prim::Convert(_), ..) => Some(format!("convert_{}({a})", type_name(to))),
            (Prim::Select, _, Scalar::Bool | Scalar::Int) => Some(format!("select({c}, {b}, {a})")),
            (Prim::Select, _, Scalar::Stream) => {
                Some(format!("select_stream_{width}({c}, {b}, convert_long{width}({a}))"))
            }
            (Prim::Select, ..) => Some(format!("select({c}, {b}, convert_long{width}({a}))")),
            // Our own forms of these take one number or eight.
            (Prim::Math(function @ (Math::Exp | Math::Log | Math::Log1p | Math::Expm1)), ..) => Some(match width {
                EIGHT => format!("plain_{}_{width}({a})", function.opencl_name()),
                _ => self.listed(to, |lane| format!("{}(({a}).s{lane})", function.opencl_name())),
            }),
            (Prim::Routine(routine), ..) => Some(format!("{}_{width}({})", routine.name(), parts.join(", "))),
            _ => None,
        }
    }

    pub(super) fn vector_operation(&self, op: VectorOp, operands: &[Atom], result: VarType) -> String {
        let parts: Vec<_> = operands.iter().map(|&operand| self.atom(operand)).collect();
        match (op, operands.first().map(|&first| self.kernel.type_of(first))) {
            (VectorOp::Any, Some(VarType { width: EIGHT, .. })) => format!("any_{EIGHT}({})", parts[0]),
            (VectorOp::Any, _) => format!("any({})", parts[0]),
            (VectorOp::Lane, _) if result.scalar == Scalar::Stream => format!("stream_in_lane({})", parts.join(", ")),
            (VectorOp::Lane, Some(VarType { width: 2, .. })) => format!("{1} ? {0}.s1 : {0}.s0", parts[0], parts[1]),
            (VectorOp::Lane, _) => format!("{}[{}]", parts[0], parts[1]),
            (VectorOp::Places, _) => self.listed(result, |lane| lane.to_string()),
        }
    }

    pub(super) fn listed(&self, ty: VarType, lane: impl Fn(u32) -> String) -> String {
        format!("({})({})", type_name(ty), (0..ty.width).map(lane).collect::<Vec<_>>().join(", "))
    }

    /// Loads a run, or with a `value` stores it.
    pub(super) fn run(&self, memory: MemoryId, index: Atom, ty: VarType, value: Option<Atom>, mask: Atom) -> String {
        let (VarType { scalar, width }, first) = (ty, format!("{} + {}", self.memory(memory), self.atom(index)));
        match (value.map(|value| self.atom(value)), (mask != true.into()).then(|| self.widened(mask, width))) {
            (None, None) if matches!(self.kernel.memories[memory.index()].space, Space::Global(_)) => {
                format!("load_all_{scalar}_{width}({first})")
            }
            (None, None) => format!("vload{width}(0, {first})"),
            (Some(value), None) => format!("vstore{width}({value}, 0, {first})"),
            (None, Some(mask)) => format!("load_{scalar}_{width}({first}, {mask})"),
            (Some(value), Some(mask)) => format!("store_{scalar}_{width}({first}, {value}, {mask})"),
        }
    }
}
