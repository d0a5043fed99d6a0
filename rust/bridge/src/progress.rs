//! What R gets to do while a device works: show progress, and see to Ctrl-C.

use crate::r::{Object, jump};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub struct Progress {
    /// An R function of the number of finished items, if anyone is watching.
    show: Option<Object>,
    finished: AtomicU64,
}

impl Progress {
    pub fn of(results: &Object) -> Self {
        let show = results.binding(&Object::symbol("show_progress")).and_then(|binding| binding.value().cloned());
        Self { show, finished: AtomicU64::new(0) }
    }

    pub fn counter(&self) -> Option<&AtomicU64> {
        self.show.as_ref().map(|_| &self.finished)
    }

    /// Says whether R wants to leave.
    pub fn poll(&self) -> bool {
        let update = |show: &Object| {
            let finished = self.finished.load(Relaxed) as f64;
            Object::call(show, &[(None, finished.into())]).evaluate(&Object::base_namespace());
        };
        catch_unwind(AssertUnwindSafe(|| self.show.as_ref().map(update))).is_err() || jump::interrupted()
    }
}
