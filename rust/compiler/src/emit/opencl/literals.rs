//! Types and constants in OpenCL C.

use crate::ir::{Const, Scalar};
use crate::kernel::VarType;

pub fn type_name(ty: VarType) -> String {
    match (ty.scalar, ty.width) {
        (Scalar::Stream, 1) => "uint8".into(),
        (scalar, 1) => scalar.to_string(),
        (Scalar::Bool, width) => format!("int{width}"),
        (scalar, width) => format!("{scalar}{width}"),
    }
}

/// A constant expression.
pub fn literal(constant: Const) -> String {
    let text = match constant {
        Const::Bool(value) => value.to_string(),
        Const::Int(i32::MIN) => "INT_MIN".into(),
        Const::Int(value) => value.to_string(),
        Const::Long(i64::MIN) => "LONG_MIN".into(),
        Const::Long(value) => format!("{value}L"),
        Const::Double(bits) => match f64::from_bits(bits) {
            value if value.is_nan() => format!("__builtin_nan(\"{}\")", bits as u32),
            // NVIDIA's INFINITY is no constant expression.
            value if value.is_infinite() => format!("({:?} / 0.0)", value.signum()),
            value => format!("{value:?}"),
        },
        Const::Stream(_) => "(uint8)(1)".into(),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}

/// A constant expression, with a float for a double.
pub fn single_literal(constant: Const) -> String {
    match constant.as_double().map(|value| value as f32) {
        Some(value) if value.is_nan() => literal(constant).replace("nan", "nanf"),
        Some(value) if value.is_finite() => format!("({value:?}f)"),
        Some(value) => format!("({:?}f / 0.0f)", value.signum()),
        None => literal(constant),
    }
}
