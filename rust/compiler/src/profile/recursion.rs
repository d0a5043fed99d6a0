//! Functions that call themselves.

use super::value::*;
use super::{Eval, Profiler};

pub struct Recursion;

impl Profiler<'_> {
    pub(super) fn call_recursive(&mut self, _closure: &Closure, _args: &[Arg]) -> Option<Eval<Value>> {
        None
    }
}
