//! What every entry point does around its work. None raises an R error: a fault is returned, and R raises it.

use crate::fault::Fault;
use crate::r::{Object, jump};
use serde::de::DeserializeOwned;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Stops panics, and the unwinding that stands for a jump of R's.
pub fn entry<T: From<Object> + Default>(work: impl FnOnce() -> Result<Object, Fault>) -> T {
    let caught = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Fault::Bug(text.unwrap_or("a panic with no message").into()))
    });
    let reply = || caught.unwrap_or_else(Object::from).into();
    if jump::is_paused() { T::default() } else { catch_unwind(AssertUnwindSafe(reply)).unwrap_or_default() }
}

/// R has checked the arguments.
pub fn read<T: DeserializeOwned>(argument: impl Into<Object>) -> T {
    argument.into().read()
}
