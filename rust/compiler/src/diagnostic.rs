//! What the compiler tells users. These are data: the R side turns them into conditions.

use serde::{Deserialize, Serialize};

/// A piece of the user's code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub text: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub location: Option<Location>,
    /// A lower-case clause that speaks of R, never of the IR.
    pub reason: String,
    /// A way forward, as a lower-case clause.
    pub hint: String,
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// The code cannot run on a device. The first diagnostic stopped the compiler; the others would have too.
    Refused(Vec<Diagnostic>),
    /// The compiler broke one of its own rules.
    Bug(String),
}
