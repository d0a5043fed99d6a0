//! The structure of a value apart from its IR, which is its *leaves*.
//!
//! Where paths meet, their values are flattened to one shape, the IR merges them leaf by leaf, and a value is rebuilt
//! from the merged leaves. Loops and lists of any length work the same way.

use super::forms::{AttributeShapes, Shape, Value};
use crate::ir::{Type, ValueId};
use crate::parameter::ObjectId;

#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub ty: Type,
    /// `None` where any value will do.
    pub value: Option<ValueId>,
    /// The elements of an array that matter.
    pub length: Option<ValueId>,
}

impl AttributeShapes {
    pub fn get(&self, name: &str) -> &Shape {
        self.others.iter().find(|(found, _)| &**found == name).map_or(&Shape::Fixed(Value::Null), |(_, shape)| shape)
    }

    /// Values whose classes differ never share a shape, so that dispatch is decided when compiling.
    pub fn is_like(&self, other: &AttributeShapes) -> bool {
        self.rank == other.rank && self.get("class") == other.get("class")
    }
}

impl Shape {
    pub fn alternatives(&self) -> &[Shape] {
        match self {
            Shape::Never => &[],
            Shape::Choice(alternatives) => alternatives,
            single => std::slice::from_ref(single),
        }
    }

    /// The shape that holds vectors of other lengths too, but for those of one element.
    pub fn in_arrays(mut self) -> Shape {
        match &mut self {
            Shape::Vector { registers, .. } => *registers = registers.filter(|&len| len == 1),
            Shape::List(shapes, _) | Shape::Choice(shapes) => {
                *shapes = shapes.drain(..).map(Shape::in_arrays).collect()
            }
            _ => {}
        }
        self
    }

    /// The parts that all values of this shape have in common.
    pub fn fixed_values(&self) -> Vec<&Value> {
        match self {
            Shape::Fixed(value) => vec![value],
            Shape::List(shapes, _) | Shape::Choice(shapes) => shapes.iter().flat_map(Shape::fixed_values).collect(),
            Shape::Table(inner, _) | Shape::Cell(inner) => inner.fixed_values(),
            Shape::Never | Shape::Raw(_) | Shape::Vector { .. } => vec![],
        }
    }

    /// How many lists lie within one another.
    pub fn nesting(&self) -> usize {
        let deepest = |shapes: &[Shape]| shapes.iter().map(Shape::nesting).max().unwrap_or(0);
        match self {
            Shape::List(elements, _) => 1 + deepest(elements),
            Shape::Table(element, _) => 1 + element.nesting(),
            Shape::Choice(alternatives) => deepest(alternatives),
            _ => 0,
        }
    }
}

pub fn merge_pools(a: &[ObjectId], b: &[ObjectId]) -> Vec<ObjectId> {
    let mut pool = [a, b].concat();
    pool.sort_unstable();
    pool.dedup();
    pool
}
