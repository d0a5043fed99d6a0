//! Makes the program anew, so that the builder folds and shares what earlier passes have brought together.
//!
//!     a = get x, i; b = get x, i; a - b      =>      a = get x, i; a - a

use super::Context;
use crate::ir::rewrite::{Refold, rewrite};
use crate::ir::{Builder, Program};

pub fn run(program: &Program, _: Context) -> Option<Program> {
    Some(rewrite(program, &Builder::default(), &mut Refold))
}
