//! What names a frame, an environment and a piece of code.

use crate::parameter::ObjectId;

/// Names a frame, a promise or the target of a jump. Later ones are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Env {
    Frame(Id),
    /// The environment of one of the host's closures.
    Host(ObjectId),
    Library,
}

impl Env {
    pub fn frame(self) -> Option<Id> {
        match self {
            Env::Frame(id) => Some(id),
            _ => None,
        }
    }
}

/// Whose code a function is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Library,
    User { closure: ObjectId, fingerprint: u128 },
}
