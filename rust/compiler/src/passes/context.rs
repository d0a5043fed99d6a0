//! What a pass may know of the schedule.

use crate::ir::Method;
use crate::routines::Toolkit;

#[derive(Clone, Copy)]
pub struct Context {
    pub has_lanes: bool,
    /// Whether there are enough items to repay code that takes a driver long to build.
    pub has_many_items: bool,
    /// Whether there are products or factorisations that repay a routine.
    pub has_large_matrices: bool,
    pub toolkit: Toolkit,
}

impl Context {
    /// Whether an operation is left to a routine.
    pub fn has_routine(self, method: Method) -> bool {
        let suits = if method.is_algebra() { self.has_dense_routines() } else { self.has_lanes };
        suits && self.toolkit.routine(method.name()).is_some()
    }

    pub fn has_dense_routines(self) -> bool {
        self.has_large_matrices && (self.toolkit == Toolkit::Cpu || (self.toolkit == Toolkit::Group && self.has_lanes))
    }
}
