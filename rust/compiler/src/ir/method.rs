//! Operations on whole arrays that keep their meaning until a schedule is picked. An engine may have a routine for one.

use super::{Range, Scalar, Type, ValueId};
use crate::routines::Routine;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bulk {
    pub method: Method,
    pub operands: Vec<ValueId>,
    pub results: Vec<ValueId>,
}

/// In the first three, products are taken away one by one, and never fused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Method {
    /// order, matrix -> the upper root of its upper half. If it has none, not all the diagonal is above 0.
    Cholesky,
    /// order, matrix -> L below the diagonal and U on and above it, the rows that they are of, and 1 or -1 for an even or
    /// an odd number of exchanges
    Lu,
    /// order, triangle, its rows, right sides, their number, is upper, is stored transposed, has a diagonal of ones ->
    /// the solutions
    Solve,
    /// length, real parts, imaginary parts, the cosines and the sines of its turns -> the parts of the transform
    Fourier,
    /// n, places, their number up to n -> what they take from a pool of 1 to n, whose last value fills each gap
    Pool,
    /// count, flags -> the places, from 0, of those that are not 0
    Kept,
    /// count, stream, limit, whether that falls by 1 with each draw -> places from 1 to the limit, the next stream
    Places,
    /// count, stream, two arrays of parameters, 0 or 1 for the step through each -> the draws, the next stream
    Draws(Law),
}

/// The generators that take the same number of steps for nearly every draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Law {
    Uniform,
    Normal,
    /// A binomial of size 1.
    Coin,
}

impl Law {
    pub fn generator(self) -> Routine {
        Routine::named(match self {
            Law::Uniform => "r_runif",
            Law::Normal => "r_rnorm",
            Law::Coin => "r_rbinom",
        })
    }
}

/// Of the exchanges of `Method::Lu`.
pub(super) const PARITY: Range = Range::new(-1, 1);
const INT: Type = Type::Scalar(Scalar::Int);
const BOOL: Type = Type::Scalar(Scalar::Bool);
const STREAM: Type = Type::Scalar(Scalar::Stream);
const INTS: Type = Type::Array { element: Scalar::Int, length: None };
const DOUBLES: Type = Type::Array { element: Scalar::Double, length: None };

impl Method {
    /// The types of its operands and of its results.
    pub fn signature(self) -> [&'static [Type]; 2] {
        match self {
            Method::Cholesky => [&[INT, DOUBLES], &[DOUBLES]],
            Method::Lu => [&[INT, DOUBLES], &[DOUBLES, INTS, INT]],
            Method::Solve => [&[INT, DOUBLES, INT, DOUBLES, INT, BOOL, BOOL, BOOL], &[DOUBLES]],
            Method::Fourier => [&[INT, DOUBLES, DOUBLES, DOUBLES, DOUBLES], &[DOUBLES, DOUBLES]],
            Method::Pool => [&[INT, INTS, INT], &[INTS]],
            Method::Kept => [&[INT, INTS], &[INTS]],
            Method::Places => [&[INT, STREAM, INT, BOOL], &[INTS, STREAM]],
            Method::Draws(_) => [&[INT, STREAM, DOUBLES, DOUBLES, INT, INT], &[DOUBLES, STREAM]],
        }
    }

    /// That of its routines, after their toolkit's.
    pub fn name(self) -> &'static str {
        match self {
            Method::Cholesky => "cholesky",
            Method::Lu => "lu",
            Method::Solve => "solve",
            Method::Fourier => "fourier",
            Method::Pool => "pool",
            Method::Kept => "kept",
            Method::Places => "places",
            Method::Draws(Law::Uniform) => "uniforms",
            Method::Draws(Law::Normal) => "normals",
            Method::Draws(Law::Coin) => "coins",
        }
    }

    pub fn is_algebra(self) -> bool {
        matches!(self, Method::Cholesky | Method::Lu | Method::Solve)
    }

    /// The length of the first result, as one or two factors.
    pub fn extents(self, operands: &[ValueId]) -> Vec<ValueId> {
        match self {
            Method::Cholesky | Method::Lu => vec![operands[0]; 2],
            Method::Solve => vec![operands[0], operands[4]],
            Method::Pool => vec![operands[2]],
            _ => vec![operands[0]],
        }
    }
}
