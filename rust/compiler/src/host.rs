//! The one interface through which the compiler learns about R.
//!
//! A job is one R closure, `function(i) FUN(X[[i]], ...)`, and a number of items. Everything else is reached by asking.

use crate::diagnostic::Location;
use crate::entry::{ClassTrait, Facts};
use crate::syntax::{Function, Literal, Name, NodeId};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// An R object that the host keeps alive until the end of the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(pub u32);

/// A question whose answer is an R object. `O` refers to earlier answers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Query<O> {
    /// The closure that computes item `i`.
    Job,
    /// What `name` means in the environment of `closure`, with promises forced. `callable` skips all but functions.
    Variable {
        closure: O,
        name: Name,
        callable: bool,
    },
    /// Whether that variable is an argument that has yet to be evaluated, with code that may do more than give a value.
    MayAct {
        closure: O,
        name: Name,
    },
    /// The name of each of `...` in the environment of `closure`, or "". Their values are the variables `..1` and so on.
    Dots {
        closure: O,
    },
    /// The unevaluated call or embedded object at `node` in the code of `closure`.
    Syntax {
        closure: O,
        node: NodeId,
    },
    /// An element of a list, counted from 0, with no dispatch.
    Element {
        list: O,
        index: u32,
    },
    /// An attribute, by its exact name.
    Attribute {
        object: O,
        name: Name,
    },
    Literal(Literal),
    /// Those of these S3 methods that the workspace has or that are registered, unless they are R's own; or `NULL`.
    ForeignMethods(Rc<[Name]>),
    /// The same, among all functions that are named like a method for one of these classes.
    ForeignMethodsFor(Rc<[Name]>),
    /// A function of base, stats or utils, or of the library's `setup` folder; or a constant such as `pi`.
    Global(Name),
    /// Set-up: R calls a pure function. Arguments are passed as values, never evaluated again.
    Call {
        function: O,
        arguments: Vec<(Option<Name>, O)>,
    },
}

impl<O: Copy> Query<O> {
    pub fn map<P>(&self, mut convert: impl FnMut(O) -> P) -> Query<P> {
        match self {
            Query::Job => Query::Job,
            Query::Variable { closure, name, callable } => {
                Query::Variable { closure: convert(*closure), name: name.clone(), callable: *callable }
            }
            Query::MayAct { closure, name } => Query::MayAct { closure: convert(*closure), name: name.clone() },
            Query::Dots { closure } => Query::Dots { closure: convert(*closure) },
            Query::Syntax { closure, node } => Query::Syntax { closure: convert(*closure), node: *node },
            Query::Element { list, index } => Query::Element { list: convert(*list), index: *index },
            Query::Attribute { object, name } => Query::Attribute { object: convert(*object), name: name.clone() },
            Query::Literal(literal) => Query::Literal(literal.clone()),
            Query::ForeignMethods(names) => Query::ForeignMethods(names.clone()),
            Query::ForeignMethodsFor(classes) => Query::ForeignMethodsFor(classes.clone()),
            Query::Global(name) => Query::Global(name.clone()),
            Query::Call { function, arguments } => Query::Call {
                function: convert(*function),
                arguments: arguments.iter().map(|(name, object)| (name.clone(), convert(*object))).collect(),
            },
        }
    }

    /// The earlier answers that it refers to.
    pub fn objects(&self) -> Vec<O> {
        let mut objects = Vec::new();
        self.map(|object| objects.push(object));
        objects
    }
}

/// What an answer is, without its sizes and numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Description {
    /// The variable does not exist, or R raised an error.
    Failed,
    /// An active binding, or set-up that would read one. The object is its function, where it is one by name.
    Active,
    Null,
    Atomic {
        kind: Kind,
        form: Form,
        outline: Outline,
    },
    List {
        outline: Outline,
    },
    /// A function to compile from its code. Equal fingerprints mean equal formals and body.
    Closure {
        fingerprint: u128,
        #[serde(default)]
        outline: Outline,
    },
    /// A function of base, stats, utils or gpuapply, under the name that it has there, whatever the user calls it.
    Known {
        name: Name,
    },
    /// Anything else, with its `typeof()`: also an S4 object.
    Other {
        type_name: Name,
        outline: Outline,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    Logical,
    Integer,
    Double,
    Character,
}

/// How the elements of an atomic vector are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Stored,
    /// An unexpanded `a:b` of two elements or more. It is never sent to a device.
    Sequence {
        rises: bool,
    },
    /// A gpuMatrix, whose class the outline leaves out. The host does set-up with it on its device, where it can.
    Resident,
}

/// The attributes of an object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    /// The names of all its attributes, in order, `dim` and `class` among them.
    pub attributes: Vec<Name>,
    /// The length of `dim`, or 0.
    pub rank: u32,
    /// Whether `dim` has attributes of its own, such as names.
    pub has_labelled_dim: bool,
    pub class: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub handle: Handle,
    pub description: Description,
    /// A set-up call raised a warning, which the host muffled.
    pub warned: bool,
}

pub trait Host {
    /// Asking the same question twice in one call costs nothing and gives the same handle.
    fn ask(&mut self, query: &Query<Handle>) -> Answer;
    fn items(&self) -> u64;
    /// The length, with no dispatch.
    fn length(&self, object: Handle) -> u64;
    /// `dim(object)[axis + 1]`.
    fn extent(&self, object: Handle, axis: u32) -> u64;
    /// An element of a logical, integer or double vector, counted from 0; a missing integer becomes `NA_REAL`.
    fn number(&self, object: Handle, index: u64) -> f64;
    /// All the elements of an atomic vector or `NULL`, with strings in UTF-8.
    fn contents(&self, object: Handle) -> Literal;
    /// The code of a closure.
    fn code(&mut self, closure: Handle) -> Rc<Function>;
    /// A function of the library in `inst/library`.
    fn library(&mut self, name: &str) -> Option<Rc<Function>>;
    /// What the library's entry of a function says. It has entries of some functions that it does not define.
    fn facts(&mut self, function: &str) -> Option<Rc<Facts>>;
    fn class_traits(&mut self, class: &str) -> Rc<[ClassTrait]>;
    /// Whether the builtin or library function of this name does what R's own does, if R has one.
    fn follows(&mut self, name: &Name) -> bool;
    /// The user's own text for a node of a closure's code.
    fn locate(&mut self, closure: Handle, node: NodeId) -> Location;
}
