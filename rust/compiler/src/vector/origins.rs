//! What is known now of a value that all items share, and how R can compute it.

use super::context::Vectors;
use crate::entry::Trait;
use crate::host::{Kind, Query};
use crate::ir::Def;
use crate::parameter::ObjectId;
use crate::syntax::Literal;
use crate::value::{Value, Vector};

impl Vectors<'_> {
    /// The elements of a vector, if they are all constants.
    pub fn as_literal(&self, vector: &Vector) -> Option<Literal> {
        let ir = self.ir;
        let len = ir.as_whole(vector.len).filter(|_| ir.as_whole(vector.tag) == Some(vector.kind.code().into()))?;
        let elements = match ir.def(vector.data) {
            _ if len == 0 => vec![],
            Def::Pack(elements) => {
                elements.into_iter().take(len as usize).map(|it| ir.as_const(it)).collect::<Option<_>>()?
            }
            _ => return None,
        };
        let wholes = || elements.iter().filter_map(|it| it.as_whole()).map(|it| it as i32);
        let strings = &self.questions.borrow().strings;
        Some(match vector.kind {
            Kind::Logical => Literal::Logical(wholes().collect()),
            Kind::Integer => Literal::Integer(wholes().collect()),
            Kind::Double => {
                Literal::Double(elements.iter().filter_map(|it| it.as_double()).map(f64::to_bits).collect())
            }
            Kind::Character => Literal::Character(wholes().map(|id| strings.get(id as usize).cloned()).collect()),
        })
    }

    /// The elements of a vector that is constant or shared. The plan is specialised on them.
    pub fn shared_contents(&self, vector: &Vector) -> Option<Literal> {
        if let Some(literal) = self.as_literal(vector) {
            return Some(literal);
        }
        if let Def::Pack(elements) = self.ir.def(vector.data)
            && elements
                .iter()
                .all(|&it| self.ir.is_uniform(it) && self.rely_on(self.ir.eq(it, self.ir.constant(self.sample(it)))))
        {
            let data = self
                .ir
                .pack(vector.kind.scalar(), elements.iter().map(|&it| self.ir.constant(self.sample(it))).collect());
            if let Some(literal) = self.as_literal(&vector.with_data(vector.len, data)) {
                return Some(literal);
            }
        }
        vector.origin.filter(|&origin| self.exists(origin)).map(|origin| self.pin(origin))
    }

    /// How R can compute the value, if it is the same for all items and R need fetch nothing from a device.
    pub fn origin_of(&self, value: &Value) -> Option<ObjectId> {
        self.shared_origin(value).filter(|&origin| !self.is_resident(origin))
    }

    /// How set-up can compute the value, in R or on a device.
    pub fn shared_origin(&self, value: &Value) -> Option<ObjectId> {
        let (bare, attributes) = match value {
            Value::Null => return Some(self.object(Query::Literal(Literal::Null))),
            Value::Object(it) => return Some(it.id),
            Value::Known(name) => {
                return self.is(name, Trait::Pure).then(|| self.object(Query::Global(name.clone())));
            }
            Value::Vector(it) if it.origin.is_some() => return it.origin,
            Value::List(it) if it.origin.is_some() => return it.origin,
            Value::Vector(it) => (self.origin_of_elements(it)?, &it.attributes),
            // R would take its parts for the value.
            Value::List(_) if self.stand_in(value).is_some() => return None,
            Value::List(it) => {
                let elements = it.elements.iter().map(|element| Some((None, self.origin_of(element)?)));
                (self.call_object("list", elements.collect::<Option<_>>()?), &it.attributes)
            }
            _ => return None,
        };
        if attributes.is_empty() {
            return Some(bare);
        }
        let mut arguments = vec![(None, bare)];
        if !attributes.dim.is_empty() {
            arguments.push((Some("dim".into()), self.origin_of(&self.integers(attributes.dim.clone()))?));
        }
        for (name, value) in &attributes.others {
            arguments.push((Some(name.clone()), self.origin_of(value)?));
        }
        Some(self.call_object("structure", arguments))
    }

    fn origin_of_elements(&self, vector: &Vector) -> Option<ObjectId> {
        if let Some(literal) = self.as_literal(vector) {
            return Some(self.object(Query::Literal(literal)));
        }
        let Def::Pack(sizes) = self.ir.def(vector.data) else { return None };
        let is_integer =
            self.ir.as_whole(vector.tag) == Some(Kind::Integer.code().into()) && vector.kind == Kind::Integer;
        let sizes = sizes.into_iter().map(|size| Some((None, self.origin_of_size(size).filter(|_| is_integer)?)));
        Some(self.call_object("c", sizes.collect::<Option<_>>()?))
    }
}
