//! The ways in which evaluation stops.

use super::position::Position;
use crate::ir::Event;
use crate::value::Id;
use std::rc::Rc;

/// Why an expression has no value.
#[derive(Clone, Debug)]
pub enum Stop {
    /// Every item that gets here is on its way to a target.
    Jumped,
    /// Every item that gets here goes back to R. If all do, and R could go on, the call is refused.
    Rare(Rc<Rare>),
    Refused(Rc<Rare>),
    /// A lesson was learned: profile again from the start.
    Restart,
    /// An attempt to unroll has grown too large.
    TooBig,
    /// The loop at this depth must be unrolled.
    Unroll(usize),
}

impl Stop {
    /// Whether R could go on where a device cannot.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Stop::Rare(rare) | Stop::Refused(rare) if rare.is_refusal())
    }

    /// Whether it matters beyond the branch that it is in.
    pub fn ends_profile(&self) -> bool {
        !matches!(self, Stop::Jumped | Stop::Rare(_))
    }
}

pub type Eval<T> = Result<T, Stop>;

/// Why a path cannot go on on a device.
#[derive(Clone, Debug)]
pub struct Rare {
    pub position: Position,
    pub caller: Option<Id>,
    pub reason: String,
    pub event: Event,
    /// A way forward, where R would go on.
    pub hint: Option<String>,
    /// It is the compiled code of R or of a package, which does their function's main work on whatever branch it is.
    pub is_compiled_code: bool,
}

impl Rare {
    pub fn is_refusal(&self) -> bool {
        self.hint.is_some()
    }
}
