//! Where in the user's code the profiler is.

use crate::entry::Trait;
use crate::parameter::ObjectId;
use crate::setup::Setup;
use crate::syntax::NodeId;

#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    /// The innermost call in the user's code.
    pub user: Option<(ObjectId, NodeId)>,
    /// Names that call in any profile of the same code.
    pub user_key: u64,
    /// The same, down to the call of the library within it.
    pub key: u64,
    pub watch: Watch,
    /// Whether R's own function might get past a failure here. The library vouches for little but `stop()`.
    pub is_failure_unsure: bool,
}

/// Whose comparisons R must decide when they are in doubt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Watch {
    #[default]
    All,
    /// Not those of this function of the library, whose result barely moves with them.
    NotOwn,
    /// None within a solver and the functions that it calls, since it promises only its tolerance.
    Nothing,
}

impl Watch {
    /// Within the function of the library that has this name.
    pub fn within(self, cx: &Setup, name: &str) -> Watch {
        match self {
            _ if self == Watch::Nothing || cx.is(name, Trait::Solver) => Watch::Nothing,
            _ if cx.is(name, Trait::Continuous) => Watch::NotOwn,
            _ if name.starts_with('.') => self,
            _ => Watch::All,
        }
    }
}
