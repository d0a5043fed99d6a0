//! Which numbers in the user's code are parameters, as captured ones are. An edit of one compiles nothing.
//!
//! The others stay constants, since they mostly fix a shape or a place, or pick a way to compute.

use compiler::routines::Routine;
use compiler::syntax::{Expr, Literal, NA_INTEGER};

/// Sizes up to this are compiled in.
const LONGEST_SHAPE: f64 = 128.0;
/// A table that is written out as code would make a kernel of parameters.
pub const MOST_LIFTED: u32 = 64;

/// What a number is there for.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Quantity,
    Divisor,
    /// A size, a place or an option, if it is whole and small.
    Other,
    /// Anywhere within a subscript or a range.
    Place,
    Exponent,
}

impl Use {
    /// That of a call's argument, counted from 0.
    pub fn within(self, callee: &Expr, argument: usize, is_alone: bool) -> Use {
        let Expr::Symbol(name) = callee else { return Use::Other };
        let is_distribution =
            || name.starts_with(['d', 'p', 'q', 'r']) && Routine::find(&format!("r_{name}")).is_some();
        match (&**name, argument) {
            ("(" | "-", _) if is_alone => self,
            ("^", 1) => Use::Exponent,
            ("[" | "[[", 1..) | (":", _) => Use::Place,
            ("+" | "-" | "*" | "/", _) if self == Use::Place => Use::Place,
            ("/", 1) => Use::Divisor,
            ("+" | "-" | "*" | "/" | "<" | ">" | "<=" | ">=" | "==" | "!=", _) => Use::Quantity,
            ("round", _) => Use::Other,
            (_, 1..) if is_distribution() => Use::Quantity,
            _ => Use::Other,
        }
    }

    pub fn lifts(self, literal: &Literal) -> bool {
        let number = match literal {
            Literal::Double(bits) => f64::from_bits(bits[0]),
            Literal::Integer(wholes) if wholes[0] != NA_INTEGER => wholes[0].into(),
            _ => return false,
        };
        number.is_finite()
            && number != 0.0
            && match self {
                Use::Quantity => number != 1.0,
                Use::Divisor => number != 1.0 && number != 2.0,
                Use::Other | Use::Place => number.fract() != 0.0 || number > LONGEST_SHAPE,
                Use::Exponent => (2.0 * number).fract() != 0.0,
            }
    }
}
