//! Operations on numbers. But for calls, each is written once for a scalar and for a part of a vector.

use super::state::{Emitter, Held, STREAM_WORDS};
use crate::ir::{Const, Math, Prim, Scalar};
use crate::kernel::{Atom, Var};
use crate::routines::{self, Routine, own_elementary};
use crate::syntax::NA_REAL;
use jit::Condition::{Equal, Less, LessEqual, Unordered};
use jit::{Lanes, Op, Rounding, Type, Value};

const EXPONENT_BITS: i64 = f64::INFINITY.to_bits() as i64;
const LOW_WORD: i64 = u32::MAX as i64;

impl Emitter<'_> {
    pub fn expression(&mut self, prim: Prim, atoms: &[Atom], var: Var) -> Held {
        let (result, from) = (self.kernel.vars[var.index()], self.kernel.type_of(atoms[0]).scalar);
        let operands: Vec<_> = atoms.iter().map(|&atom| self.widened(atom, result.width)).collect();
        match prim {
            Prim::Word(at) => vec![operands[0][usize::from(at)]],
            Prim::Stream => operands.concat(),
            Prim::Select if result.scalar == Scalar::Stream => {
                let word = |at: usize| self.b.select(operands[0][at / STREAM_WORDS], operands[1][at], operands[2][at]);
                (0..operands[1].len()).map(word).collect()
            }
            _ => {
                let part = |at: usize| operands.iter().map(|it| it[at]).collect::<Vec<_>>();
                (0..self.parts(result.width))
                    .map(|at| self.operation(prim, from, &part(at), self.type_of(result)))
                    .collect()
            }
        }
    }

    fn operation(&self, prim: Prim, from: Scalar, operands: &[Value], ty: Type) -> Value {
        let (b, is_whole) = (self.b, from != Scalar::Double);
        let apply = |op| b.apply(op, operands);
        match (prim, operands) {
            (Prim::Add, _) => apply(Op::Add),
            (Prim::Sub, _) => apply(Op::Sub),
            (Prim::Mul | Prim::Area, &[x, y]) => self.product(from, x, y),
            (Prim::Flat, &[row, column, rows]) => b.apply(Op::Add, &[row, self.product(from, column, rows)]),
            (Prim::Div, &[x, y]) if is_whole => self.quotient(from, x, y),
            (Prim::Div, _) => apply(Op::Div),
            (Prim::Rem, &[x, y]) => b.apply(Op::Sub, &[x, self.product(from, self.quotient(from, x, y), y)]),
            (Prim::Neg, &[x]) if is_whole => b.apply(Op::Sub, &[b.constant(ty, 0), x]),
            (Prim::Neg, &[x]) => b.apply(Op::Xor, &[x, self.real(ty, -0.0)]),
            (Prim::Fma, _) => apply(Op::Fma),
            (Prim::Min, _) => apply(Op::Min),
            (Prim::Max, _) => apply(Op::Max),
            (Prim::Clamp, &[x, low, high]) => b.apply(Op::Min, &[b.apply(Op::Max, &[x, low]), high]),
            (Prim::Less, &[x, y]) => b.compare(Less, x, y),
            (Prim::LessEqual, &[x, y]) => b.compare(LessEqual, x, y),
            (Prim::Equal, &[x, y]) => b.compare(Equal, x, y),
            (Prim::Unordered, &[x, y]) => b.compare(Unordered, x, y),
            (Prim::IsNa, &[x]) => {
                let payload = b.with(Op::And, self.bits_of(x), if self.is_single() { 0x3F_FFFF } else { LOW_WORD });
                let of_na = b.constant(b.ty(payload), NA_REAL.to_bits() & LOW_WORD as u64);
                b.apply(Op::And, &[b.compare(Unordered, x, x), b.compare(Equal, payload, of_na)])
            }
            (Prim::And, _) => apply(Op::And),
            (Prim::Or, _) => apply(Op::Or),
            (Prim::Xor, _) => apply(Op::Xor),
            (Prim::Not, &[x]) if from == Scalar::Bool => b.not(x),
            (Prim::Not, &[x]) => b.with(Op::Xor, x, -1),
            (Prim::ShiftLeft | Prim::ShiftRight, &[x, by]) => {
                let op = if prim == Prim::ShiftLeft { Op::ShiftLeft } else { Op::ShiftRight };
                b.apply(Op::AsInt, &[b.apply(op, &[b.with(Op::And, x, LOW_WORD), b.with(Op::And, by, 31)])])
            }
            (Prim::Select, &[truth, yes, no]) => b.select(truth, yes, no),
            (Prim::Convert(to), &[x]) => self.conversion(from, to, x, ty),
            (Prim::Rarely, &[truth]) => truth,
            _ => self.of_doubles(prim, operands, ty),
        }
    }

    fn of_doubles(&self, prim: Prim, operands: &[Value], ty: Type) -> Value {
        let (b, has_eight) = (self.b, ty.is_vector() && self.b.lanes == Lanes::Eight);
        let (sub, round) = (|x, y| b.apply(Op::Sub, &[x, y]), |way| b.apply(Op::Round(way), operands));
        match (prim, operands) {
            (Prim::SumError, &[x, y, sum]) if has_eight => {
                sub(b.apply(Op::Smaller, &[x, y]), sub(sum, b.apply(Op::Larger, &[x, y])))
            }
            (Prim::SumError, &[x, y, sum]) => b.apply(Op::Add, &[sub(x, sub(sum, sub(sum, x))), sub(y, sub(sum, x))]),
            (Prim::Refine, &[plain, precise]) => {
                b.select(b.compare(Less, self.magnitude(plain), self.real(ty, f64::INFINITY)), precise, plain)
            }
            (Prim::Binade, &[x, y]) if b.as_constant(y) == Some(0) => b.with(Op::And, x, EXPONENT_BITS),
            (Prim::Binade, _) if has_eight => b.with(Op::And, b.apply(Op::AddTowardsZero, operands), EXPONENT_BITS),
            (Prim::Binade, _) => self.call_numbers("binade_by_bits", operands, ty),
            (Prim::Salt, &[x]) => self.salt(x, ty),
            (Prim::Math(Math::Abs), &[x]) => self.magnitude(x),
            (Prim::Math(Math::Floor), _) => round(Rounding::Down),
            (Prim::Math(Math::Ceiling), _) => round(Rounding::Up),
            (Prim::Math(Math::Trunc), _) => round(Rounding::TowardsZero),
            (Prim::Math(Math::Round), _) => round(Rounding::Nearest),
            (Prim::Math(Math::Sqrt), _) => b.apply(Op::Sqrt, operands),
            (Prim::Math(function), _) => self.elementary(function.opencl_name(), operands, ty),
            (Prim::Atan2, _) => self.elementary("atan2", operands, ty),
            (Prim::Exponent, _) => self.call_routine(Routine::named("exponent_of"), operands, Some(ty))[0],
            (Prim::Scale, _) => self.call_routine(Routine::named("scale_by_two"), operands, Some(ty))[0],
            (Prim::Routine(routine), _) => self.call_routine(routine, operands, Some(ty))[0],
            _ => unreachable!("no kernel has {prim:?}"),
        }
    }

    fn real(&self, ty: Type, number: f64) -> Value {
        let precision = if ty == Type::Float { self.kernel.precision } else { Default::default() };
        self.b.constant(ty, super::frame::bits(Const::double(number), precision))
    }

    fn bits_of(&self, real: Value) -> Value {
        self.b.reinterpret(if self.b.ty(real).is_vector() { Type::Longs } else { Type::Long }, real)
    }

    fn magnitude(&self, x: Value) -> Value {
        self.b.with(Op::And, x, if self.b.ty(x) == Type::Float { i32::MAX.into() } else { i64::MAX })
    }

    /// In single precision it is made of the bits of the double.
    fn salt(&self, x: Value, ty: Type) -> Value {
        let (b, bits) = (self.b, self.bits_of(self.as_double(x)));
        let mixed = b.with(Op::ShiftRight, b.apply(Op::Xor, &[b.with(Op::ShiftLeft, bits, 32), bits]), 16);
        let double = if ty == Type::Float { Type::Double } else { ty };
        self.as_type(ty, b.reinterpret(double, b.with(Op::Or, mixed, 1f64.to_bits() as i64)))
    }

    fn product(&self, of: Scalar, x: Value, y: Value) -> Value {
        let is_shift = [x, y].iter().any(|&it| self.b.as_constant(it).is_some_and(|it| it.count_ones() <= 1));
        let has_ints = of == Scalar::Int && self.b.ty(x).is_vector() && !is_shift;
        self.b.apply(if has_ints { Op::MulInts } else { Op::Mul }, &[x, y])
    }

    fn quotient(&self, of: Scalar, x: Value, y: Value) -> Value {
        let b = self.b;
        match (of, b.ty(x), b.as_constant(y)) {
            // Doubles hold the quotient closely enough.
            (Scalar::Int, Type::Longs, _) => {
                let [x, y] = [x, y].map(|it| b.convert(Type::Doubles, it, true));
                b.convert(Type::Longs, b.apply(Op::Div, &[x, y]), true)
            }
            // After Granlund and Montgomery, "Division by invariant integers using multiplication" (1994).
            (Scalar::Int, _, Some(divisor @ 2..)) => {
                let shift = 32 + (divisor - 1).ilog2();
                let scaled = b.with(Op::Mul, x, (1 << shift) / divisor + 1);
                b.apply(Op::Sub, &[b.with(Op::ShiftSigned, scaled, shift.into()), b.with(Op::ShiftSigned, x, 63)])
            }
            (_, _, Some(1..)) => b.apply(Op::Div, &[x, y]),
            _ => b.apply(Op::Div, &[x, b.with(Op::Max, y, 1)]),
        }
    }

    fn conversion(&self, from: Scalar, to: Scalar, x: Value, ty: Type) -> Value {
        let b = self.b;
        match (from, to) {
            (Scalar::Double, Scalar::Double)
            | (Scalar::Int, Scalar::Int | Scalar::Long)
            | (Scalar::Long, Scalar::Long) => x,
            (Scalar::Bool, Scalar::Double) if ty.is_vector() => b.select(x, self.real(ty, 1.0), self.real(ty, 0.0)),
            (_, Scalar::Double) => b.convert(ty, x, from != Scalar::Long),
            (Scalar::Bool, _) => self.as_number(x),
            (Scalar::Long, _) => b.apply(Op::AsInt, &[x]),
            _ => {
                let (x, is_int) = (self.as_double(x), to == Scalar::Int);
                let ends = if is_int {
                    [i32::MIN.into(), i32::MAX.into()]
                } else {
                    [i64::MIN as f64, (i64::MAX as f64).next_down()]
                };
                let [low, high] = ends.map(|end| self.real(b.ty(x), end));
                let within = b.apply(Op::Min, &[b.apply(Op::Max, &[low, x]), high]);
                b.select(b.compare(Unordered, x, x), b.constant(ty, 0), b.convert(ty, within, is_int))
            }
        }
    }

    fn as_double(&self, x: Value) -> Value {
        if self.b.ty(x) == Type::Float { self.b.convert(Type::Double, x, false) } else { x }
    }

    fn as_type(&self, ty: Type, x: Value) -> Value {
        if self.b.ty(x) == ty { x } else { self.b.convert(ty, x, false) }
    }

    fn elementary(&self, name: &str, operands: &[Value], ty: Type) -> Value {
        match own_elementary(name) {
            None if ty.is_vector() => self.b.by_lanes(ty, operands, |it| self.elementary(name, it, Type::Double)),
            own if ty == Type::Float => {
                let doubles: Vec<_> = operands.iter().map(|&it| self.as_double(it)).collect();
                self.as_type(ty, self.call_numbers(own.as_deref().unwrap_or(name), &doubles, Type::Double))
            }
            own => self.call_numbers(own.as_deref().unwrap_or(name), operands, ty),
        }
    }

    fn call_numbers(&self, name: &str, arguments: &[Value], ty: Type) -> Value {
        self.call_by_name(name, arguments, Some(ty)).expect("it has a type")
    }

    fn call_by_name(&self, name: &str, arguments: &[Value], ty: Option<Type>) -> Option<Value> {
        let name = if ty.is_some_and(Type::is_vector) { &format!("{name}_8") } else { name };
        let address = routines::address(name, self.of_routines, self.is_single());
        self.b.call(self.b.long(address as i64), arguments, ty)
    }

    /// In single precision a routine for doubles gets them and gives one, and NA stays NA.
    pub fn call_routine(&self, routine: Routine, arguments: &[Value], ty: Option<Type>) -> Held {
        let converts = self.is_single() && routine.takes_doubles();
        let passed = |&it: &Value| match self.b.ty(it) {
            Type::Float if converts => self.call_numbers("double_of_float", &[it], Type::Double),
            _ => it,
        };
        let given = ty.map(|ty| if converts && ty == Type::Float { Type::Double } else { ty });
        let result = self.call_by_name(routine.name(), &arguments.iter().map(passed).collect::<Vec<_>>(), given);
        Vec::from_iter(result.map(|result| match ty {
            Some(Type::Float) if converts => self.call_numbers("float_of_double", &[result], Type::Float),
            Some(Type::Long) if routine.result() == Scalar::Int => self.b.apply(Op::AsInt, &[result]),
            _ => result,
        }))
    }
}
