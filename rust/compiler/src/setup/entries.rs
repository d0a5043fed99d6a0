//! What the entry of a function or a class says, be it a builtin's or the library's.

use super::context::Setup;
use crate::entry::{ClassTrait, Facts, Trait};
use crate::syntax::{Call, Expr};
use std::rc::Rc;

impl Setup<'_> {
    /// Those of a function that is no builtin.
    pub fn facts(&self, function: &str) -> Option<Rc<Facts>> {
        self.questions.borrow_mut().host.facts(function)
    }

    pub fn is(&self, function: &str, wanted: Trait) -> bool {
        match self.signatures.find(function) {
            Some(builtin) => builtin.is(wanted),
            None => self.facts(function).is_some_and(|facts| facts.traits.contains(&wanted)),
        }
    }

    /// Neither its source nor set-up can stand in for such a function.
    pub fn acts_on_session(&self, function: &str) -> bool {
        [Trait::Writes, Trait::Prints, Trait::Jumps].into_iter().any(|effect| self.is(function, effect))
    }

    /// What `is` says of the function that a call names, whatever that name means where the call is.
    pub fn callee_is(&self, call: &Call, wanted: Trait) -> bool {
        matches!(&call.callee, Expr::Symbol(name) if self.is(name, wanted))
    }

    pub fn reads_option(&self, function: &str, option: &str) -> bool {
        match self.signatures.find(function) {
            Some(builtin) => builtin.options.contains(&option),
            None => self.facts(function).is_some_and(|facts| facts.options.iter().any(|it| it == option)),
        }
    }

    pub fn class_is(&self, class: &str, wanted: ClassTrait) -> bool {
        self.questions.borrow_mut().host.class_traits(class).contains(&wanted)
    }

    pub fn serves_in_set_up(&self, class: &str) -> bool {
        self.class_is(class, ClassTrait::PureMethods) || self.class_is(class, ClassTrait::PureInSetUp)
    }
}
