//! R values as the profiler knows them: their structure now, and their contents as IR. This room evaluates nothing.

mod attributes;
mod forms;
mod ids;
mod inspection;
mod shapes;

pub use attributes::{is_label, is_of_library};
pub use forms::{
    Arg, AttributeShapes, Attributes, Choice, Closure, Column, List, Object, Opaque, Promise, Shape, Signal, Table,
    Value, Vector,
};
pub use ids::{Code, Env, Id};
pub use shapes::{Leaf, merge_pools};
