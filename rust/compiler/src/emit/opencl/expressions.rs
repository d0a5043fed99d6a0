//! Scalar operations in OpenCL C. Every conversion is written out.

use super::Emitter;
use crate::ir::{Const, Math, Precision, Prim, Scalar};
use crate::kernel::{Atom, VarType};
use crate::routines::Routine;

impl Emitter<'_> {
    fn converts_for(&self, routine: Routine) -> bool {
        self.kernel.precision != Precision::Double && routine.takes_doubles()
    }

    pub(super) fn passed(&self, routine: Routine, atom: Atom, width: u32) -> String {
        let converts = self.converts_for(routine) && self.kernel.type_of(atom).scalar == Scalar::Double;
        if converts { format!("double_of_float({})", self.atom(atom)) } else { self.widened(atom, width) }
    }

    pub(super) fn call(&self, routine: Routine, arguments: Vec<String>, width: u32) -> String {
        let suffix = if width > 1 { format!("_{width}") } else { String::new() };
        let call = format!("{}{suffix}({})", routine.name(), arguments.join(", "));
        if self.converts_for(routine) && routine.result() == Scalar::Double {
            format!("float_of_double({call})")
        } else {
            call
        }
    }

    pub(super) fn expression(&self, prim: Prim, operands: &[Atom], result: VarType) -> String {
        let from = self.kernel.type_of(operands[0]).scalar;
        let parts: Vec<_> = operands.iter().map(|&operand| self.widened(operand, result.width)).collect();
        if let Some(text) = (result.width > 1).then(|| self.vector_expression(prim, from, &parts, result)).flatten() {
            return text;
        }
        let call = |function: &str| format!("{function}({})", parts.join(", "));
        let (a, b, c) = (&parts[0], parts.get(1).map_or("", String::as_str), parts.get(2).map_or("", String::as_str));
        let size = if result.width > 1 { result.width.to_string() } else { String::new() };
        let is_single = self.kernel.precision != Precision::Double;
        match (prim, from) {
            (Prim::IsNa, _) if is_single => format!("({a} != {a}) & ((as_int({a}) & 0x3FFFFF) == 1954)"),
            (Prim::Select, _) if is_single && result.scalar == Scalar::Double => format!("select({c}, {b}, (int){a})"),
            (Prim::Convert(Scalar::Double), _) if is_single => format!("(float){a}"),
            (Prim::Div, Scalar::Double) if self.kernel.precision == Precision::Fast => call("native_divide"),
            (Prim::Math(function @ (Math::Exp | Math::Log | Math::Sin | Math::Cos | Math::Sqrt)), _)
                if self.kernel.precision == Precision::Fast =>
            {
                call(&format!("native_{}", function.opencl_name()))
            }
            (Prim::SumError, _) => format!("({a} - ({c} - ({c} - {a}))) + ({b} - ({c} - {a}))"),
            (Prim::Refine, _) => format!("fabs({a}) < INFINITY ? {b} : {a}"),
            (Prim::Rarely, _) => a.clone(),
            (Prim::Salt, _) if is_single => {
                format!("as_float(((as_uint({a}) << 16) ^ as_uint({a})) >> 13 | 0x3F800000)")
            }
            (Prim::Salt, _) => {
                let bits = format!("as_ulong{size}({a})");
                format!("as_double{size}((({bits} << 32) ^ {bits}) >> 16 | 0x3FF0000000000000UL)")
            }
            (Prim::Binade, _) if operands[1] == Atom::Const(Const::double(0.0)) => {
                format!("as_double{size}(as_long{size}({a}) & EXPONENT_BITS)")
            }
            (Prim::Binade, _) if result.width > 1 => call(&format!("binade_of_sum_{size}")),
            (Prim::Binade, _) => call("binade_of_sum"),
            (Prim::Rem, _) => format!("{a} % {b}"),
            (Prim::Xor, _) => format!("{a} ^ {b}"),
            (Prim::Not, Scalar::Int) => format!("~{a}"),
            (Prim::ShiftLeft, _) => format!("as_int(as_uint({a}) << {b})"),
            (Prim::ShiftRight, _) => format!("as_int(as_uint({a}) >> {b})"),
            (Prim::Min, Scalar::Double) => format!("{b} < {a} ? {b} : {a}"),
            (Prim::Max, Scalar::Double) => format!("{a} < {b} ? {b} : {a}"),
            (Prim::Min, _) => call("min"),
            (Prim::Max, _) => call("max"),
            (Prim::Clamp, _) => call("clamp"),
            (Prim::Fma, _) => call("fma"),
            (Prim::Atan2, _) => call("atan2"),
            (Prim::Scale, _) => call("scale_by_two"),
            (Prim::Exponent, _) => call("exponent_of"),
            (Prim::Math(function), _) => call(function.opencl_name()),
            (Prim::Routine(routine), _) => {
                self.call(routine, operands.iter().map(|&it| self.passed(routine, it, 1)).collect(), 1)
            }
            (Prim::Unordered, _) if a == b => format!("{a} != {a}"),
            (Prim::Unordered, _) => format!("({a} != {a}) | ({b} != {b})"),
            (Prim::IsNa, _) => format!("({a} != {a}) & ((int)as_long({a}) == 1954)"),
            (Prim::Word(at), _) => format!("as_int({a}.s{at})"),
            (Prim::Stream, _) => format!("as_uint8((int8)({}, 0, 0))", parts.join(", ")),
            (Prim::Flat, _) => format!("{a} + {b} * {c}"),
            (Prim::Convert(to), Scalar::Double) => format!("convert_{to}_sat({a})"),
            (Prim::Convert(to), _) => format!("({to}){a}"),
            // The test of `select` must be as wide as the values.
            (Prim::Select, _) => match result.scalar {
                Scalar::Int => format!("select({c}, {b}, (int){a})"),
                Scalar::Long | Scalar::Double => format!("select({c}, {b}, (long){a})"),
                Scalar::Bool | Scalar::Stream => format!("{a} ? {b} : {c}"),
            },
            _ => {
                let operator = prim.operator().expect("the others are operators");
                if parts.len() == 1 { format!("{operator}{a}") } else { format!("{a} {operator} {b}") }
            }
        }
    }
}
