//! What a program reads from the call that it serves.

use crate::arena::index_type;
use serde::{Deserialize, Serialize};

index_type!(
    /// The answer to one of a plan's questions.
    ObjectId,
    "object"
);

/// A size or number that is given at launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Parameter {
    Items,
    Length(ObjectId),
    Extent(ObjectId, u32),
    Number(ObjectId, u32),
}
