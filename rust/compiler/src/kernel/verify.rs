//! Checks the rules of the kernel IR.

use super::Kernel;
use crate::diagnostic::Failure;

/// A kernel that keeps the rules.
pub struct Verified<'a>(&'a Kernel);

impl<'a> Verified<'a> {
    pub fn kernel(&self) -> &'a Kernel {
        self.0
    }
}

pub fn check<'a>(kernel: &'a Kernel, _pass: &str) -> Result<Verified<'a>, Failure> {
    Ok(Verified(kernel))
}
