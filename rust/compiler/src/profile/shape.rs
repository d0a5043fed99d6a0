//! The structure of a value apart from its IR, which is its *leaves*.
//!
//! Where paths meet, their values are flattened to one shape, the IR merges them leaf by leaf, and a value is rebuilt
//! from the merged leaves. Loops and lists of any length work the same way.

use super::value::*;
use super::{Eval, Profiler};
use crate::host::Kind;
use crate::ir::{Def, Scalar, Scope, Type, ValueId};
use crate::rules::ObjectId;
use crate::syntax::Name;
use std::rc::Rc;

const MOST_ALTERNATIVES: usize = 12;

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

#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub ty: Type,
    /// `None` where any value will do.
    pub value: Option<ValueId>,
    /// The elements of an array that matter.
    pub length: Option<ValueId>,
}

impl AttributeShapes {
    fn get(&self, name: &str) -> &Shape {
        self.others.iter().find(|(found, _)| &**found == name).map_or(&Shape::Fixed(Value::Null), |(_, shape)| shape)
    }

    /// Values whose classes differ never share a shape, so that dispatch is decided when compiling.
    fn is_like(&self, other: &AttributeShapes) -> bool {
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

impl Profiler<'_> {
    pub fn shape_of(&self, value: &Value) -> Shape {
        match value {
            Value::Vector(it) if it.origin.is_some() && self.is_everywhere(value) => Shape::Fixed(value.clone()),
            _ => self.structure_of(value),
        }
    }

    /// Whether all its IR can be used anywhere in the program.
    fn is_everywhere(&self, value: &Value) -> bool {
        let is_global =
            |leaf: &ValueId| self.ir.values()[*leaf].scope == Scope::ROOT && !self.ir.values().is_pinned(*leaf);
        let own = match value {
            Value::Vector(it) => [it.tag, it.len, it.data].iter().all(is_global),
            Value::Null | Value::List(_) | Value::Object(_) => true,
            _ => false,
        };
        own && value.attributes().is_none_or(|it| it.dim.iter().all(is_global))
            && value.parts().into_iter().all(|part| self.is_everywhere(part))
    }

    fn structure_of(&self, value: &Value) -> Shape {
        let attributes = |it: &Attributes| AttributeShapes {
            rank: it.dim.len(),
            others: it.others.iter().map(|(name, value)| (name.clone(), self.shape_of(value))).collect(),
        };
        match value {
            Value::Never => Shape::Never,
            &Value::Raw(raw) => Shape::Raw(self.ir.scalar(raw)),
            Value::Vector(it) => Shape::Vector {
                kind: it.kind,
                registers: self.ir.as_small(it.len).filter(|&len| len <= 4 || self.ir.def(it.data) != Def::Variable),
                pool: it.pool.clone(),
                origin: it.origin,
                attributes: attributes(&it.attributes),
            },
            Value::List(it) => {
                Shape::List(it.elements.iter().map(|it| self.shape_of(it)).collect(), attributes(&it.attributes))
            }
            Value::Table(it) => Shape::Table(Box::new(it.shape.clone()), attributes(&it.attributes)),
            Value::Cell(inner) => Shape::Cell(Box::new(self.shape_of(inner))),
            Value::Choice(it) => Shape::Choice(it.alternatives.iter().map(|it| self.shape_of(it)).collect()),
            other => Shape::Fixed(other.clone()),
        }
    }

    pub fn opened(&self, shape: &Shape) -> Shape {
        if let Shape::Fixed(value) = shape { self.structure_of(value) } else { shape.clone() }
    }

    /// Whether two shapes, neither a choice, can be joined without making one.
    pub fn are_alike(&self, a: &Shape, b: &Shape) -> bool {
        a == b
            || match (self.opened(a), self.opened(b)) {
                (
                    Shape::Vector { kind: a, attributes: first, .. },
                    Shape::Vector { kind: b, attributes: second, .. },
                ) => (a == Kind::Character) == (b == Kind::Character) && first.is_like(&second),
                (Shape::List(a, first), Shape::List(b, second)) => {
                    let [first_names, second_names] = [&first, &second].map(|it| it.get("names"));
                    let are_fixed = matches!((first_names, second_names), (Shape::Fixed(_), Shape::Fixed(_)));
                    first.is_like(&second) && (first_names == second_names || (!are_fixed && a.len() == b.len()))
                }
                (Shape::List(_, a) | Shape::Table(_, a), Shape::List(_, b) | Shape::Table(_, b)) => a.is_like(&b),
                (Shape::Cell(_), Shape::Cell(_)) => true,
                _ => false,
            }
    }

    /// The least shape that holds the values of both.
    pub fn join(&self, a: &Shape, b: &Shape) -> Eval<Shape> {
        let mut alternatives = a.alternatives().to_vec();
        for shape in b.alternatives() {
            match alternatives.iter_mut().find(|known| self.are_alike(known, shape)) {
                Some(known) => *known = self.join_alike(known, shape)?,
                None => alternatives.push(shape.clone()),
            }
        }
        match alternatives.len() {
            0 => Ok(Shape::Never),
            1 => Ok(alternatives.remove(0)),
            2..=MOST_ALTERNATIVES => Ok(Shape::Choice(alternatives)),
            _ => self.unsupported("a variable takes too many different forms"),
        }
    }

    pub fn join_all(&self, shapes: impl IntoIterator<Item = Shape>) -> Eval<Shape> {
        shapes.into_iter().try_fold(Shape::Never, |all, shape| self.join(&all, &shape))
    }

    fn join_alike(&self, a: &Shape, b: &Shape) -> Eval<Shape> {
        if a == b {
            return Ok(a.clone());
        }
        Ok(match (self.opened(a), self.opened(b)) {
            (
                Shape::Vector { kind, registers, pool, origin, attributes },
                Shape::Vector {
                    kind: other_kind,
                    registers: others,
                    pool: more,
                    origin: other_origin,
                    attributes: other,
                },
            ) => Shape::Vector {
                kind: kind.max(other_kind),
                registers: registers.filter(|_| registers == others),
                pool: merge_pools(&pool, &more),
                origin: origin.filter(|_| origin == other_origin),
                attributes: self.join_attributes(&attributes, &other)?,
            },
            (Shape::List(a, first), Shape::List(b, second)) if a.len() == b.len() => {
                let elements = std::iter::zip(&a, &b).map(|(a, b)| self.join(a, b)).collect::<Eval<_>>()?;
                Shape::List(elements, self.join_attributes(&first, &second)?)
            }
            (Shape::Cell(a), Shape::Cell(b)) => Shape::Cell(Box::new(self.join(&a, &b)?)),
            (a, b) => {
                let [(a, first), (b, second)] = [a, b].map(|list| match list {
                    Shape::List(elements, attributes) => (elements, attributes),
                    Shape::Table(element, attributes) => (vec![*element], attributes),
                    _ => unreachable!("other shapes are alike only if they are equal"),
                });
                Shape::Table(Box::new(self.join_all(a.into_iter().chain(b))?), self.join_attributes(&first, &second)?)
            }
        })
    }

    fn join_attributes(&self, a: &AttributeShapes, b: &AttributeShapes) -> Eval<AttributeShapes> {
        let only_in_b = b.others.iter().filter(|(name, _)| !a.others.iter().any(|(known, _)| known == name));
        let join = |(name, _): &(Name, Shape)| Ok((name.clone(), self.join(a.get(name), b.get(name))?));
        Ok(AttributeShapes { rank: a.rank, others: a.others.iter().chain(only_in_b).map(join).collect::<Eval<_>>()? })
    }

    /// The leaves of `value` in a shape that holds it. What it lacks gets a length of 0, so that nothing reads it.
    pub fn flatten(&self, value: &Value, shape: &Shape) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.flatten_into(value, shape, &mut leaves);
        leaves
    }

    pub fn scalar_leaf(&self, scalar: Scalar, value: Option<ValueId>) -> Leaf {
        Leaf { ty: Type::Scalar(scalar), value, length: None }
    }

    pub fn length_leaf(&self, length: Option<ValueId>) -> Leaf {
        self.scalar_leaf(Scalar::Int, Some(length.unwrap_or(self.ir.of(0))))
    }

    pub fn array_leaf(&self, element: Scalar, array: Option<(ValueId, ValueId)>) -> Leaf {
        let ty = array.map_or(Type::Array { element, length: None }, |(array, _)| self.ir.ty(array));
        Leaf { ty, value: array.map(|it| it.0), length: Some(array.map_or(self.ir.of(0), |it| it.1)) }
    }

    fn flatten_into(&self, value: &Value, shape: &Shape, leaves: &mut Vec<Leaf>) {
        let ir = self.ir;
        match shape {
            Shape::Never | Shape::Fixed(_) => {}
            &Shape::Raw(scalar) => {
                leaves.push(self.scalar_leaf(scalar, if let &Value::Raw(raw) = value { Some(raw) } else { None }))
            }
            Shape::Vector { kind, registers, attributes, .. } => {
                let vector = if let Value::Vector(it) = value { Some(it) } else { None };
                let data = vector.map(|it| self.stored_as(it, *kind));
                leaves.push(self.scalar_leaf(Scalar::Int, vector.map(|it| it.tag)));
                match *registers {
                    Some(len) => leaves.extend(
                        (0..len as i32).map(|at| self.scalar_leaf(kind.scalar(), data.map(|it| ir.get(it, at)))),
                    ),
                    None => {
                        let len = vector.map(|it| it.len);
                        leaves.extend([self.length_leaf(len), self.array_leaf(kind.scalar(), data.zip(len))]);
                    }
                }
                self.flatten_attributes(value, attributes, *registers, leaves);
            }
            Shape::List(shapes, attributes) => {
                for (at, shape) in shapes.iter().enumerate() {
                    self.flatten_into(
                        if let Value::List(it) = value { &it.elements[at] } else { &Value::Never },
                        shape,
                        leaves,
                    );
                }
                self.flatten_attributes(value, attributes, Some(shapes.len()), leaves);
            }
            Shape::Table(element, attributes) => {
                self.flatten_table(value, element, leaves);
                self.flatten_attributes(value, attributes, None, leaves);
            }
            Shape::Cell(shape) => {
                self.flatten_into(if let Value::Cell(it) = value { it } else { &Value::Never }, shape, leaves)
            }
            Shape::Choice(shapes) => {
                let (given, selector) = match value {
                    Value::Never => (&[][..], None),
                    Value::Choice(it) => (it.alternatives.as_slice(), Some(it.selector)),
                    single => (std::slice::from_ref(single), Some(ir.of(0))),
                };
                let place = |value| shapes.iter().position(|shape| self.are_alike(shape, &self.shape_of(value)));
                let places: Vec<_> =
                    given.iter().map(|value| place(value).expect("the shape holds the value")).collect();
                let codes = ir.pack(Scalar::Int, places.iter().map(|&place| ir.of(place as i32)).collect());
                leaves.push(self.scalar_leaf(Scalar::Int, selector.map(|selector| ir.get(codes, selector))));
                for (at, shape) in shapes.iter().enumerate() {
                    let here: Vec<_> = (0..given.len()).filter(|&from| places[from] == at).collect();
                    leaves.extend(self.flatten_one_of(given, &here, selector, shape));
                }
            }
        }
    }

    /// Several alternatives may fall into one wider shape.
    fn flatten_one_of(&self, given: &[Value], places: &[usize], selector: Option<ValueId>, shape: &Shape) -> Vec<Leaf> {
        let Some((&first, others)) = places.split_first() else { return self.flatten(&Value::Never, shape) };
        let mut leaves = self.flatten(&given[first], shape);
        if let Some(selector) = selector.filter(|_| !others.is_empty()) {
            let rest = self.flatten_one_of(given, others, Some(selector), shape);
            let test = self.ir.eq(selector, first as i32);
            let pick = |a: ValueId, b: ValueId| self.ir.branch(test, |taken| vec![if taken { a } else { b }])[0];
            for (leaf, other) in leaves.iter_mut().zip(rest) {
                leaf.value = leaf.value.zip(other.value).map(|(a, b)| pick(a, b)).or(leaf.value).or(other.value);
                leaf.length = leaf.length.zip(other.length).map(|(a, b)| pick(a, b));
                leaf.ty = leaf.value.map_or(leaf.ty, |value| self.ir.ty(value));
            }
        }
        leaves
    }

    fn flatten_attributes(&self, value: &Value, shapes: &AttributeShapes, len: Option<usize>, leaves: &mut Vec<Leaf>) {
        let attributes = value.attributes();
        leaves.extend((0..shapes.rank).map(|axis| match attributes.map(|it| it.dim[axis]) {
            // Any extents that the other paths give fit a length that is the same on all of them.
            None if len.is_some() => self.scalar_leaf(Scalar::Int, None),
            extent => self.length_leaf(extent),
        }));
        for (name, shape) in &shapes.others {
            self.flatten_into(&attributes.map_or(Value::Never, |it| it.get(name)), shape, leaves);
        }
    }

    pub fn rebuild(&self, shape: &Shape, leaves: &mut dyn Iterator<Item = ValueId>) -> Value {
        let ir = self.ir;
        let mut next = || leaves.next().expect("a shape has as many leaves as ever");
        match shape {
            Shape::Never => Value::Never,
            Shape::Fixed(value) => value.clone(),
            Shape::Raw(_) => Value::Raw(next()),
            Shape::Vector { kind, registers, pool, origin, attributes } => {
                let tag = next();
                let (len, data) = match *registers {
                    Some(len) => (ir.of(len as i32), ir.pack(kind.scalar(), (0..len).map(|_| next()).collect())),
                    None => (next(), next()),
                };
                let attributes = self.rebuild_attributes(attributes, leaves);
                Vector { kind: *kind, tag, len, data, pool: pool.clone(), attributes, origin: *origin }.into()
            }
            Shape::List(shapes, attributes) => {
                let elements = shapes.iter().map(|shape| self.rebuild(shape, leaves)).collect();
                List { elements, attributes: self.rebuild_attributes(attributes, leaves), origin: None }.into()
            }
            Shape::Table(element, attributes) => {
                let table = self.rebuild_table(element, leaves);
                Table { attributes: self.rebuild_attributes(attributes, leaves), ..table }.into()
            }
            Shape::Cell(shape) => Value::Cell(Rc::new(self.rebuild(shape, leaves))),
            Shape::Choice(shapes) => {
                let selector = next();
                let mut alternatives: Vec<_> = shapes.iter().map(|shape| self.rebuild(shape, leaves)).collect();
                match ir.as_whole(selector) {
                    Some(place) => alternatives.swap_remove(place as usize),
                    None => Value::Choice(Rc::new(Choice { selector, alternatives })),
                }
            }
        }
    }

    fn rebuild_attributes(&self, shapes: &AttributeShapes, leaves: &mut dyn Iterator<Item = ValueId>) -> Attributes {
        let mut attributes = Attributes { dim: leaves.take(shapes.rank).collect(), others: Vec::new() };
        shapes.others.iter().for_each(|(name, shape)| attributes.set(name, self.rebuild(shape, leaves)));
        attributes
    }

    /// The value that a leaf has, or else one of the type and range of `model`.
    pub fn fill(&self, leaf: Leaf, model: Option<ValueId>) -> ValueId {
        let ir = self.ir;
        leaf.value.unwrap_or_else(|| match model {
            Some(model) if ir.is_visible(model) && !leaf.ty.is_array() => model,
            Some(model) => ir.filler(ir.ty(model), ir.range(model)),
            None => ir.filler(leaf.ty, crate::ir::Range::NONE),
        })
    }
}

pub fn merge_pools(a: &[ObjectId], b: &[ObjectId]) -> Vec<ObjectId> {
    let mut pool = [a, b].concat();
    pool.sort_unstable();
    pool.dedup();
    pool
}
