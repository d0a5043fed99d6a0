//! The width of floating-point arithmetic.

use serde::{Deserialize, Serialize};

/// How a device computes with R's doubles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Precision {
    #[default]
    Double,
    Single,
    /// Single, with contraction and the device's native functions.
    Fast,
}
