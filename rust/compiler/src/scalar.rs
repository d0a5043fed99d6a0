//! The types of a device's numbers, which routines and both IRs share.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Scalar {
    Bool,
    Int,
    Long,
    Double,
    /// The state of a random number generator.
    Stream,
}
