//! The profiler: an abstract interpreter of R that leaves array IR behind.
//!
//! It follows R's rules for scope, arguments and promises. What is known when compiling (types, structure, constants) it
//! works out; for the rest it builds IR. It knows no builtin but through `Builtins`.

mod afterwards;
mod arguments;
mod arm;
mod attributes;
mod blame;
mod budget;
mod calls;
mod cells;
mod census;
mod context;
mod deferred;
mod dispatch;
mod editing;
mod enumeration;
mod environments;
mod expressions;
mod flow;
mod foreign_methods;
mod host_dots;
mod import;
mod item;
mod loops;
mod matching;
mod methods;
mod native;
mod once;
mod originals;
mod outlines;
mod outlining;
mod passing;
mod promises;
mod quoting;
mod recipes;
mod recursion;
mod recursive_call;
mod result;
mod s4;
mod sequences;
mod signals;
mod source;
mod stand_in;
mod unevaluated;
mod writes;

pub use attributes::axis_labels;
pub use calls::ON_EXIT;
pub use cells::VECTORIZE_HINT;
pub use context::{Builtins, Profiler};
pub use environments::Search;
pub use loops::Repetition;
pub use matching::{Args, places_of};
pub use quoting::Quoted;
pub use result::Layout;
