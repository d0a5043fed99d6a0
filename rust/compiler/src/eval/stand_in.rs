//! A call of one of R's functions that the library answers.

use crate::entry::{ClassTrait, Trait};
use crate::setup::Setup;
use crate::syntax::Name;

/// A function of R's that the user has called, and whose work the library does.
#[derive(Clone)]
pub struct StandIn {
    pub function: Name,
    /// Those of the objects that R's function works on.
    pub classes: Vec<Name>,
}

impl StandIn {
    pub(super) fn meet(&mut self, cx: &Setup, mut classes: Vec<Name>) {
        classes.retain(|class| !cx.class_is(class, ClassTrait::OfPackage));
        self.meet_strangers(cx, classes);
    }

    /// A package's class counts here too.
    pub(super) fn meet_strangers(&mut self, cx: &Setup, classes: Vec<Name>) {
        for class in classes.into_iter().filter(|_| !cx.is(&self.function, Trait::CallsSameGenerics)) {
            if !cx.class_is(&class, ClassTrait::StandIn) && !self.classes.contains(&class) {
                self.classes.push(class);
            }
        }
    }
}
