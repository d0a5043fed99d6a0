//! R values as the profiler knows them: their structure now, and their contents as IR.

use super::ids::{Code, Env, Id};
use crate::host::{Kind, Outline};
use crate::ir::{Scalar, ValueId};
use crate::parameter::ObjectId;
use crate::syntax::{Expr, Function, Name};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// On a path that does not reach here.
    Never,
    Null,
    Vector(Rc<Vector>),
    List(Rc<List>),
    Table(Rc<Table>),
    Object(Rc<Object>),
    Closure(Rc<Closure>),
    /// A builtin, a function of the library, or one that only R can run.
    Known(Name),
    /// The variables of one of the item's own frames.
    Environment(Id),
    Choice(Rc<Choice>),
    /// One cell of the whole vector that `outer()` would pass. Only elementwise functions take it.
    Cell(Rc<Value>),
    /// A list element that this function computes on demand.
    Later(Rc<Value>),
    Opaque(Opaque),
    /// A flag or a generator's state.
    Raw(ValueId),

    // These stand only in variables and arguments.
    Unbound,
    /// Set on some paths only, and taken to be never read. A read starts the profile again, to track it properly.
    Poison,
    Missing,
    Promise(Rc<Promise>),
    Dots(Rc<[Arg]>),
    /// A promise that R may not have forced yet, with its value if that is still in scope.
    Tentative(Option<Rc<Value>>),
}

/// A value that does not exist on a device, and of which little can be asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opaque {
    Unknown,
    /// An argument's code where that is R's own, or text that was made of such.
    Code,
    Text,
    /// What a failed `try()` gives.
    TryError,
    Condition(Signal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Error,
    Warning,
    Message,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vector {
    /// The type that it is stored as.
    pub kind: Kind,
    /// Its R type, as a code of `launch::encoding`, which may be below `kind`. Most are constants.
    pub tag: ValueId,
    pub len: ValueId,
    pub data: ValueId,
    /// For strings: shared vectors that hold, between them, every string that it can.
    pub pool: Vec<ObjectId>,
    pub attributes: Attributes,
    /// How R can compute it, if it is the same for all items.
    pub origin: Option<ObjectId>,
}

/// A list whose length is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct List {
    pub elements: Vec<Value>,
    pub attributes: Attributes,
    pub origin: Option<ObjectId>,
}

/// A list of any length, whose elements share a shape. It has a column for each leaf of that shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub len: ValueId,
    pub shape: Shape,
    pub columns: Vec<Column>,
    /// Heaps hold the elements' arrays in order, and nothing else.
    pub is_packed: bool,
    pub attributes: Attributes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    Same(ValueId),
    Scalars(ValueId),
    Arrays { heap: ValueId, used: ValueId, starts: Box<Column>, lengths: Box<Column> },
}

/// A list or other object of the host's, whose parts are asked for as they are needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    pub id: ObjectId,
    pub type_name: Name,
    pub outline: Outline,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Closure {
    pub function: Rc<Function>,
    pub env: Env,
    pub code: Code,
}

/// Values that differ in structure. `selector` is the place of the one that this item has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub selector: ValueId,
    pub alternatives: Vec<Value>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Promise {
    pub id: Id,
    pub expr: Expr,
    pub frame: Id,
    pub is_default: bool,
    /// Names the argument across restarts.
    pub key: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Arg {
    pub name: Option<Name>,
    pub value: Value,
}

/// Names are as long as their vector, and dimnames as their extents, so they are read with no check.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub dim: Vec<ValueId>,
    pub others: Vec<(Name, Value)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Never,
    /// A value that needs no leaves.
    Fixed(Value),
    Raw(Scalar),
    /// `registers` is the length of a vector that is kept as scalars.
    Vector {
        kind: Kind,
        registers: Option<usize>,
        pool: Vec<ObjectId>,
        origin: Option<ObjectId>,
        attributes: AttributeShapes,
    },
    List(Vec<Shape>, AttributeShapes),
    Table(Box<Shape>, AttributeShapes),
    Cell(Box<Shape>),
    Choice(Vec<Shape>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AttributeShapes {
    pub rank: usize,
    pub others: Vec<(Name, Shape)>,
}
