//! Scalar types, constants and operations as messages and C name them.

use super::*;
use std::fmt::{Display, Formatter, Result};

impl Prim {
    /// Its symbol, where R and C share one.
    pub fn operator(self) -> Option<&'static str> {
        Some(match self {
            Prim::Add => "+",
            Prim::Sub | Prim::Neg => "-",
            Prim::Mul | Prim::Area => "*",
            Prim::Div => "/",
            Prim::Less => "<",
            Prim::LessEqual => "<=",
            Prim::Equal => "==",
            Prim::And => "&",
            Prim::Or => "|",
            Prim::Not => "!",
            _ => return None,
        })
    }
}

impl Display for Prim {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Prim::Math(function) => f.write_str(function.opencl_name()),
            Prim::Routine(routine) => f.write_str(routine.name()),
            Prim::Convert(to) => write!(f, "{to}"),
            other => f.write_str(&format!("{other:?}").to_lowercase()),
        }
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Display for Const {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match *self {
            Const::Bool(value) => write!(f, "{value}"),
            Const::Int(crate::syntax::NA_INTEGER) => f.write_str("NA"),
            Const::Int(value) => write!(f, "{value}"),
            Const::Long(value) => write!(f, "{value}"),
            Const::Double(bits) => write!(f, "{:?}", f64::from_bits(bits)),
            Const::Stream(_) => f.write_str("stream"),
        }
    }
}
