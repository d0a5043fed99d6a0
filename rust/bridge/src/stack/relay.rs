//! A host whose questions are answered on R's own stack.

use compiler::diagnostic::Location;
use compiler::entry::{ClassTrait, Facts};
use compiler::host::{Answer, Handle, Host, Query};
use compiler::syntax::{Function, Literal, Name, NodeId};
use std::rc::Rc;

pub trait WayBack {
    fn on_r_stack<T>(&self, question: impl FnOnce() -> T) -> T;
}

/// Something that goes to another stack, while the one that it came from waits.
pub struct Handed<T>(pub T);

// SAFETY: only one of the two stacks runs at a time.
unsafe impl<T> Send for Handed<T> {}

impl<T> Handed<T> {
    pub fn take(self) -> T {
        self.0
    }
}

pub struct Relay<'a, W> {
    pub host: &'a mut dyn Host,
    pub way: &'a W,
}

impl<W: WayBack> Host for Relay<'_, W> {
    fn ask(&mut self, query: &Query<Handle>) -> Answer {
        self.way.on_r_stack(|| self.host.ask(query))
    }

    fn items(&self) -> u64 {
        self.host.items()
    }

    fn length(&self, object: Handle) -> u64 {
        self.way.on_r_stack(|| self.host.length(object))
    }

    fn extent(&self, object: Handle, axis: u32) -> u64 {
        self.way.on_r_stack(|| self.host.extent(object, axis))
    }

    fn number(&self, object: Handle, index: u64) -> f64 {
        self.way.on_r_stack(|| self.host.number(object, index))
    }

    fn contents(&self, object: Handle) -> Literal {
        self.way.on_r_stack(|| self.host.contents(object))
    }

    fn code(&mut self, closure: Handle) -> Rc<Function> {
        self.way.on_r_stack(|| self.host.code(closure))
    }

    fn library(&mut self, name: &str) -> Option<Rc<Function>> {
        self.way.on_r_stack(|| self.host.library(name))
    }

    fn facts(&mut self, function: &str) -> Option<Rc<Facts>> {
        self.way.on_r_stack(|| self.host.facts(function))
    }

    fn class_traits(&mut self, class: &str) -> Rc<[ClassTrait]> {
        self.way.on_r_stack(|| self.host.class_traits(class))
    }

    fn follows(&mut self, name: &Name) -> bool {
        self.way.on_r_stack(|| self.host.follows(name))
    }

    fn locate(&mut self, closure: Handle, node: NodeId) -> Location {
        self.way.on_r_stack(|| self.host.locate(closure, node))
    }
}
