//! Scalar types, constants and operations, shared by both IRs.

use super::Mark;
use crate::routines::Routine;
use crate::scalar::Scalar;
use crate::syntax::NA_REAL;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Const {
    Bool(bool),
    Int(i32),
    Long(i64),
    /// As bits, so that NA, NaN and -0 each equal only themselves.
    Double(u64),
    Stream([u32; 6]),
}

impl Const {
    pub fn double(value: f64) -> Const {
        Const::Double(value.to_bits())
    }

    pub fn whole(scalar: Scalar, value: i64) -> Const {
        match scalar {
            Scalar::Bool => Const::Bool(value != 0),
            Scalar::Int => Const::Int(value as i32),
            Scalar::Long => Const::Long(value),
            Scalar::Double => Const::double(value as f64),
            Scalar::Stream => Const::Stream([1; 6]),
        }
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Const::Bool(_) => Scalar::Bool,
            Const::Int(_) => Scalar::Int,
            Const::Long(_) => Scalar::Long,
            Const::Double(_) => Scalar::Double,
            Const::Stream(_) => Scalar::Stream,
        }
    }

    pub fn as_whole(self) -> Option<i64> {
        match self {
            Const::Bool(value) => Some(value.into()),
            Const::Int(value) => Some(value.into()),
            Const::Long(value) => Some(value),
            Const::Double(_) | Const::Stream(_) => None,
        }
    }

    pub fn as_double(self) -> Option<f64> {
        match self {
            Const::Double(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }
}

macro_rules! math_functions {
    ($($variant:ident $name:literal $fold:expr;)*) => {
        /// A function from double to double that OpenCL has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Math { $($variant),* }

        impl Math {
            pub fn opencl_name(self) -> &'static str {
                match self { $(Math::$variant => $name),* }
            }

            fn apply(self, x: f64) -> f64 {
                match self { $(Math::$variant => $fold(x)),* }
            }
        }
    };
}

math_functions! {
    Abs "fabs" f64::abs; Floor "floor" f64::floor; Ceiling "ceil" f64::ceil; Trunc "trunc" f64::trunc;
    Round "rint" f64::round_ties_even; Sqrt "sqrt" f64::sqrt; Exp "exp" f64::exp; Expm1 "expm1" f64::exp_m1;
    Log "log" f64::ln; Log1p "log1p" f64::ln_1p; Log2 "log2" f64::log2; Log10 "log10" f64::log10;
    Cos "cos" f64::cos; Sin "sin" f64::sin; Tan "tan" f64::tan; Acos "acos" f64::acos; Asin "asin" f64::asin;
    Atan "atan" f64::atan; Cosh "cosh" f64::cosh; Sinh "sinh" f64::sinh; Tanh "tanh" f64::tanh;
    Acosh "acosh" f64::acosh; Asinh "asinh" f64::asinh; Atanh "atanh" f64::atanh;
}

/// Whoever makes whole-number arithmetic sees to it that a result which is used has not overflowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Prim {
    Add,
    Sub,
    Mul,
    /// On whole numbers it truncates, and a divisor below 1 counts as 1. So does `Rem`.
    Div,
    Rem,
    Neg,
    /// `a * b + c`, rounded once.
    Fma,
    /// On doubles, the first operand unless the second is strictly beyond it.
    Min,
    Max,
    Clamp,
    Less,
    LessEqual,
    Equal,
    /// Either double is NA or NaN.
    Unordered,
    /// The double is NA, and not just NaN.
    IsNa,
    And,
    Or,
    Xor,
    Not,
    ShiftLeft,
    /// Shifts zeros in.
    ShiftRight,
    Select,
    /// From a double it truncates and saturates, and NaN gives 0.
    Convert(Scalar),
    /// `row + column * rows`, where `row` is known to be below `rows`.
    Flat,
    /// The product of two extents, known to be a length.
    Area,
    /// What rounding took from the sum of the first two operands, which is the third. It is exact.
    SumError,
    /// The second operand, a precise form of the first, unless that is not finite. It is NaN only if the first is.
    Refine,
    /// The greatest power of two up to the size of the exact sum, whose first term is the larger or is 0.
    Binade,
    /// A number from 1 to 1.0625 that depends on all the bits of a double.
    Salt,
    /// The condition, which seldom holds.
    Rarely,
    Mark(Mark),
    Math(Math),
    Atan2,
    /// The exponent that leaves a magnitude in [0.5, 1); 0 for zero, infinity and NaN.
    Exponent,
    /// `x * 2^k`.
    Scale,
    /// One of the six words of a stream, and the stream of six words.
    Word(u8),
    Stream,
    Routine(Routine),
}

impl Prim {
    /// The type of the result, or `None` where the operands do not suit.
    pub fn result(self, operands: &[Scalar]) -> Option<Scalar> {
        use Scalar::{Bool, Double, Int, Long};
        match (self, operands) {
            (
                Prim::Add | Prim::Sub | Prim::Mul | Prim::Div | Prim::Min | Prim::Max,
                &[a @ (Int | Long | Double), b],
            )
            | (Prim::Rem, &[a @ (Int | Long), b])
            | (Prim::And | Prim::Or | Prim::Xor, &[a @ (Bool | Int), b])
            | (Prim::ShiftLeft | Prim::ShiftRight | Prim::Area, &[a @ Int, b])
            | (Prim::Atan2 | Prim::Refine | Prim::Binade, &[a @ Double, b])
            | (Prim::Select, &[Bool, a, b]) => (a == b).then_some(a),
            (Prim::Less | Prim::LessEqual | Prim::Equal, &[a @ (Int | Long | Double), b]) => (a == b).then_some(Bool),
            (Prim::Clamp, &[a @ (Int | Long), b, c]) | (Prim::Flat, &[a @ Int, b, c]) => {
                (a == b && b == c).then_some(a)
            }
            (Prim::Neg, &[a @ (Int | Long | Double)]) | (Prim::Not, &[a @ (Bool | Int)]) => Some(a),
            (Prim::Unordered, [Double, Double]) | (Prim::IsNa, [Double]) | (Prim::Rarely, [Bool]) => Some(Bool),
            (Prim::Mark(mark), _) => mark.result(operands),
            (Prim::Fma | Prim::SumError, [Double, Double, Double])
            | (Prim::Math(_) | Prim::Salt, [Double])
            | (Prim::Scale, [Double, Int]) => Some(Double),
            (Prim::Exponent, [Double]) | (Prim::Word(_), [Scalar::Stream]) => Some(Int),
            (Prim::Stream, [Int, Int, Int, Int, Int, Int]) => Some(Scalar::Stream),
            (Prim::Convert(to @ (Int | Long | Double)), [Bool | Int | Long | Double]) => Some(to),
            (Prim::Routine(routine), _) => (routine.parameters() == operands).then_some(Double),
            _ => None,
        }
    }

    /// Whether R leaves it to the machine's maths library, whose last digits are its own.
    pub fn is_elementary(self) -> bool {
        use Math::{Abs, Ceiling, Floor, Round, Sqrt, Trunc};
        matches!(self, Prim::Atan2 | Prim::Math(_))
            && !matches!(self, Prim::Math(Abs | Floor | Ceiling | Trunc | Round | Sqrt))
    }

    /// A rough count of instructions.
    pub fn cost(self) -> usize {
        match self {
            Prim::Math(Math::Abs | Math::Floor | Math::Ceiling | Math::Trunc | Math::Round) => 1,
            Prim::Div | Prim::Rem | Prim::Math(Math::Sqrt) | Prim::Exponent | Prim::Scale => 10,
            Prim::Math(_) | Prim::Atan2 => 40,
            Prim::Refine | Prim::Binade | Prim::Salt => 3,
            Prim::SumError => 5,
            Prim::Routine(_) => 200,
            _ => 1,
        }
    }

    /// The result for constant operands. Routines exist only on devices.
    pub fn fold(self, operands: &[Const]) -> Option<Const> {
        let count = Some(operands.len()).filter(|&count| count <= MOST_FOLDED)?;
        match (self, operands) {
            (Prim::Select, &[Const::Bool(test), a, b]) => Some(if test { a } else { b }),
            (Prim::Mark(mark), _) => Some(mark.fold(operands)),
            (Prim::Rarely, &[condition]) => Some(condition),
            (Prim::Not, &[Const::Bool(a)]) => Some(Const::Bool(!a)),
            (Prim::Scale, &[x, Const::Int(k)]) => Some(Const::double(scale(x.as_double()?, k))),
            (Prim::Word(at), [Const::Stream(words)]) => Some(Const::Int(words[usize::from(at)] as i32)),
            (Prim::Stream, _) => {
                Some(Const::Stream(std::array::from_fn(|at| operands[at].as_whole().unwrap_or(0) as u32)))
            }
            (_, [Const::Double(_), ..]) => self.fold_doubles(&padded(operands, 0.0, Const::as_double)?[..count]),
            _ => {
                let result =
                    self.result(&padded(operands, Scalar::Bool, |operand| Some(operand.scalar()))?[..count])?;
                Some(Const::whole(result, self.fold_wholes(&padded(operands, 0, Const::as_whole)?[..count])?))
            }
        }
    }

    fn fold_wholes(self, operands: &[i64]) -> Option<i64> {
        Some(match (self, operands) {
            (Prim::Add, &[a, b]) => a.wrapping_add(b),
            (Prim::Sub, &[a, b]) => a.wrapping_sub(b),
            (Prim::Mul | Prim::Area, &[a, b]) => a.wrapping_mul(b),
            (Prim::Div, &[a, b]) => a / b.max(1),
            (Prim::Rem, &[a, b]) => a % b.max(1),
            (Prim::Neg, &[a]) => a.wrapping_neg(),
            (Prim::Min, &[a, b]) => a.min(b),
            (Prim::Max, &[a, b]) => a.max(b),
            (Prim::Clamp, &[a, low, high]) => a.max(low).min(high),
            (Prim::Less, &[a, b]) => (a < b).into(),
            (Prim::LessEqual, &[a, b]) => (a <= b).into(),
            (Prim::Equal, &[a, b]) => (a == b).into(),
            (Prim::And, &[a, b]) => a & b,
            (Prim::Or, &[a, b]) => a | b,
            (Prim::Xor, &[a, b]) => a ^ b,
            (Prim::Not, &[a]) => !a,
            (Prim::ShiftLeft, &[a, by]) => (a as u32).wrapping_shl(by as u32).into(),
            (Prim::ShiftRight, &[a, by]) => (a as u32).wrapping_shr(by as u32).into(),
            (Prim::Convert(_), &[a]) => a,
            (Prim::Flat, &[row, column, rows]) => row + column * rows,
            _ => return None,
        })
    }

    fn fold_doubles(self, operands: &[f64]) -> Option<Const> {
        Some(match (self, operands) {
            (Prim::Add, &[a, b]) => Const::double(a + b),
            (Prim::Sub, &[a, b]) => Const::double(a - b),
            (Prim::Mul, &[a, b]) => Const::double(a * b),
            (Prim::Div, &[a, b]) => Const::double(a / b),
            (Prim::Neg, &[a]) => Const::double(-a),
            (Prim::Fma, &[a, b, c]) => Const::double(a.mul_add(b, c)),
            (Prim::Min, &[a, b]) => Const::double(if b < a { b } else { a }),
            (Prim::Max, &[a, b]) => Const::double(if b > a { b } else { a }),
            (Prim::Less, &[a, b]) => Const::Bool(a < b),
            (Prim::LessEqual, &[a, b]) => Const::Bool(a <= b),
            (Prim::Equal, &[a, b]) => Const::Bool(a == b),
            (Prim::Unordered, &[a, b]) => Const::Bool(a.is_nan() || b.is_nan()),
            (Prim::IsNa, &[a]) => Const::Bool(a.is_nan() && a.to_bits() as u32 == NA_REAL.to_bits() as u32),
            (Prim::Convert(Scalar::Int), &[a]) => Const::Int(a as i32),
            (Prim::Convert(Scalar::Long), &[a]) => Const::Long(a as i64),
            (Prim::Convert(Scalar::Double), &[a]) => Const::double(a),
            (Prim::Math(function), &[a]) => Const::double(function.apply(a)),
            (Prim::SumError, &[a, b, sum]) => Const::double((a - (sum - (sum - a))) + (b - (sum - a))),
            (Prim::Refine, &[plain, precise]) => Const::double(if plain.is_finite() { precise } else { plain }),
            (Prim::Binade, &[a, b]) => {
                let (head, rest) = (a + b, b - ((a + b) - a));
                let is_below = rest != 0.0 && rest.is_finite() && (head < 0.0) != (rest < 0.0);
                Const::Double(head.abs().to_bits().saturating_sub(is_below.into()) & f64::INFINITY.to_bits())
            }
            (Prim::Salt, &[a]) => Const::Double(((a.to_bits() << 32) ^ a.to_bits()) >> 16 | 1f64.to_bits()),
            (Prim::Atan2, &[y, x]) => Const::double(y.atan2(x)),
            (Prim::Exponent, &[a]) => Const::Int(if a.is_finite() { libm::frexp(a).1 } else { 0 }),
            _ => return None,
        })
    }
}

impl Mark {
    fn result(self, operands: &[Scalar]) -> Option<Scalar> {
        use Scalar::{Bool, Double};
        match (self, operands) {
            (Mark::IfUsed, [_, Bool])
            | (Mark::MayBeExact, [Double])
            | (Mark::Near | Mark::Close, [Double, Double])
            | (Mark::NearStep, [_]) => Some(Bool),
            (Mark::Off | Mark::Within | Mark::Like | Mark::Signed(_), [Double, Double]) => Some(Double),
            _ => None,
        }
    }

    /// On the host, whose functions are R's own.
    fn fold(self, operands: &[Const]) -> Const {
        match self {
            Mark::IfUsed => operands[1],
            Mark::MayBeExact => Const::Bool(true),
            Mark::Near | Mark::Close | Mark::NearStep => Const::Bool(false),
            Mark::Off | Mark::Within | Mark::Like | Mark::Signed(_) => operands[0],
        }
    }
}

/// The most operands of anything but a routine.
const MOST_FOLDED: usize = 6;

/// The operands as `convert` gives them, with no allocation.
fn padded<T: Copy>(operands: &[Const], pad: T, convert: impl Fn(Const) -> Option<T>) -> Option<[T; MOST_FOLDED]> {
    let mut converted = [pad; MOST_FOLDED];
    for (place, &operand) in converted.iter_mut().zip(operands) {
        *place = convert(operand)?;
    }
    Some(converted)
}

fn scale(x: f64, exponent: i32) -> f64 {
    if x.is_nan() { x } else { libm::ldexp(x, exponent) }
}
