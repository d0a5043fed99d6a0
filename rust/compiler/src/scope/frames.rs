//! A frame: whose code runs in it, where its variables are, and how it came to be.

use crate::sites::Position;
use crate::syntax::{Function, Name};
use crate::value::{Arg, Code, Env, Id};
use std::rc::Rc;

#[derive(Clone)]
pub struct Frame {
    pub function: Rc<Function>,
    pub code: Code,
    pub parent: Env,
    pub caller: Option<Id>,
    /// Where it was called.
    pub position: Position,
    /// How many IR blocks were open when it was made.
    pub depth: usize,
    pub invoked: Invoked,
    /// As they were given.
    pub args: Rc<[Arg]>,
    pub dispatch: Option<Rc<Dispatch>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Invoked {
    /// By the call at the frame's position.
    Directly,
    /// By `do.call()`, from the caller's frame.
    WithValues,
    /// By `do.call()`, from an environment that is not the item's.
    FromOutside,
    /// By one of R's own functions, whose frames and code a device has not.
    #[default]
    Indirectly,
    /// It is no call, but a scope such as that of `with()` or `new.env()`.
    AsScope,
    /// `eval()` runs its code among the variables of this frame.
    Among(Id),
}

/// How a method was found.
#[derive(Clone)]
pub struct Dispatch {
    pub generic: Name,
    pub group: Option<&'static str>,
    pub method: Name,
    /// The classes that `NextMethod()` tries, each with whether every item has it.
    pub later: Vec<(Name, bool)>,
    /// Which operands of an operator have the method.
    pub sides: Vec<bool>,
    /// Where the generic was defined, if it is not one of R's.
    pub home: Option<Env>,
}

impl Dispatch {
    /// A search that has yet to try these classes.
    pub fn new(generic: &Name, group: Option<&'static str>, later: Vec<(Name, bool)>, home: Option<Env>) -> Dispatch {
        Dispatch { generic: generic.clone(), group, method: generic.clone(), later, sides: vec![true], home }
    }
}

impl Frame {
    /// A scope for the code of this frame, which is `author`.
    pub fn scope(&self, author: Id, parent: Env) -> Frame {
        Frame { parent, caller: Some(author), invoked: Invoked::AsScope, dispatch: None, ..self.clone() }
    }
}
