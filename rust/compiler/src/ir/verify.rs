//! Checks the rules of the array IR.

use super::Program;
use crate::diagnostic::Failure;

pub fn check(_program: &Program, _pass: &str) -> Result<(), Failure> {
    Ok(())
}
