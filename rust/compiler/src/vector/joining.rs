//! The shape of a value, and the least shape that holds two.

use super::context::Vectors;
use crate::host::Kind;
use crate::ir::{Def, Scope, ValueId};
use crate::sites::Eval;
use crate::syntax::Name;
use crate::value::{AttributeShapes, Attributes, Shape, Value, merge_pools};

const MOST_ALTERNATIVES: usize = 12;

impl Vectors<'_> {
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
            // A value goes to the first alternative that it is like, so one that has widened takes in all that it is like.
            let (mut joined, mut place) = (shape.clone(), alternatives.len());
            while let Some(at) = alternatives.iter().position(|known| self.are_alike(known, &joined)) {
                (joined, place) = (self.join_alike(&alternatives.remove(at), &joined)?, place.min(at));
            }
            alternatives.insert(place, joined);
        }
        match alternatives.len() {
            0 => Ok(Shape::Never),
            1 => Ok(alternatives.remove(0)),
            2..=MOST_ALTERNATIVES => Ok(Shape::Choice(alternatives)),
            _ => self
                .unsupported(format!("a variable may hold more than {MOST_ALTERNATIVES} types and classes of value")),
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
}
