//! From a value to its leaves, and back.

use super::context::Vectors;
use crate::ir::{Range, Scalar, Type, ValueId};
use crate::value::{AttributeShapes, Attributes, Choice, Leaf, List, Shape, Table, Value, Vector};
use std::rc::Rc;

impl Vectors<'_> {
    /// The leaves of `value` in a shape that holds it. What it lacks gets a length of 0, so that nothing reads it.
    pub fn flatten(&self, value: &Value, shape: &Shape) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.flatten_into(value, shape, &mut leaves);
        leaves
    }

    fn scalar_leaf(&self, scalar: Scalar, value: Option<ValueId>) -> Leaf {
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
        if let (Value::Choice(choice), Shape::Table(..)) = (value, shape) {
            let all: Vec<_> = (0..choice.alternatives.len()).collect();
            return leaves.extend(self.flatten_one_of(&choice.alternatives, &all, Some(choice.selector), shape));
        }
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
            None => ir.filler(leaf.ty, Range::NONE),
        })
    }
}
