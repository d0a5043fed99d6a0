//! What can be asked of a value, and made from one, with no IR.

use super::forms::{Arg, Attributes, Choice, List, Object, Table, Value, Vector};
use super::ids::Id;
use crate::host::Kind;
use crate::ir::{Scalar, ValueId};
use crate::parameter::ObjectId;
use crate::syntax::{Expr, Name, dot_place};
use std::rc::Rc;

impl Arg {
    pub fn plain(value: Value) -> Arg {
        Arg { name: None, value }
    }

    pub fn named(name: &str, value: Value) -> Arg {
        Arg { name: Some(name.into()), value }
    }

    /// The variable that it was written as.
    pub fn symbol(&self) -> Option<Name> {
        match &self.value {
            Value::Promise(promise) if matches!(&promise.expr, Expr::Symbol(name) if dot_place(name).is_none()) => {
                promise.expr.as_name()
            }
            _ => None,
        }
    }
}

impl Kind {
    pub const ALL: [Kind; 4] = [Kind::Logical, Kind::Integer, Kind::Double, Kind::Character];

    pub fn scalar(self) -> Scalar {
        if self == Kind::Double { Scalar::Double } else { Scalar::Int }
    }

    pub fn code(self) -> i32 {
        self as i32
    }

    pub fn type_name(self) -> &'static str {
        ["logical", "integer", "double", "character"][self as usize]
    }
}

impl From<Vector> for Value {
    fn from(vector: Vector) -> Value {
        Value::Vector(Rc::new(vector))
    }
}

impl From<List> for Value {
    fn from(list: List) -> Value {
        Value::List(Rc::new(list))
    }
}

impl From<Table> for Value {
    fn from(table: Table) -> Value {
        Value::Table(Rc::new(table))
    }
}

impl Vector {
    pub fn with_attributes(&self, attributes: Attributes) -> Vector {
        let origin = self.origin.filter(|_| attributes == self.attributes);
        Vector { attributes, origin, ..self.clone() }
    }

    /// Other elements of the same type, with no attributes.
    pub fn with_data(&self, len: ValueId, data: ValueId) -> Vector {
        Vector { len, data, attributes: Attributes::default(), origin: None, ..self.clone() }
    }
}

impl Value {
    pub fn list(elements: Vec<Value>) -> Value {
        List { elements, ..List::default() }.into()
    }

    /// A call in the user's code, which R is not asked about until it is needed.
    pub fn quoted_call(id: ObjectId) -> Value {
        Value::Object(Rc::new(Object { id, type_name: "language".into(), outline: Default::default() }))
    }

    pub fn attributes(&self) -> Option<&Attributes> {
        match self {
            Value::Vector(it) => Some(&it.attributes),
            Value::List(it) => Some(&it.attributes),
            Value::Table(it) => Some(&it.attributes),
            _ => None,
        }
    }

    pub fn with_attributes(&self, attributes: Attributes) -> Value {
        match self {
            _ if self.attributes() == Some(&attributes) => self.clone(),
            Value::Vector(it) => it.with_attributes(attributes).into(),
            Value::List(it) => List { elements: it.elements.clone(), attributes, origin: None }.into(),
            Value::Table(it) => Table { attributes, ..(**it).clone() }.into(),
            other => other.clone(),
        }
    }

    pub fn with_origin(self, origin: Option<ObjectId>) -> Value {
        match self {
            Value::Vector(it) if it.origin.is_none() => Vector { origin, ..Rc::unwrap_or_clone(it) }.into(),
            Value::List(it) if it.origin.is_none() => List { origin, ..Rc::unwrap_or_clone(it) }.into(),
            other => other,
        }
    }

    pub fn is_list(&self) -> bool {
        match self {
            Value::List(_) | Value::Table(_) => true,
            Value::Object(it) => &*it.type_name == "list",
            _ => false,
        }
    }

    pub fn is_strings(&self) -> bool {
        matches!(self, Value::Vector(it) if it.kind == Kind::Character)
    }

    /// The forms that it can take: those of a choice, or else its own.
    pub fn alternatives(&self) -> &[Value] {
        if let Value::Choice(it) = self { &it.alternatives } else { std::slice::from_ref(self) }
    }

    /// One of the host's objects of this type.
    pub fn is_shared(&self, type_name: &str) -> bool {
        matches!(self, Value::Object(it) if &*it.type_name == type_name)
    }

    /// A symbol or a call, but not a formula, which evaluates to itself.
    pub fn is_code(&self) -> bool {
        self.is_shared("symbol")
            || matches!(self, Value::Object(it) if &*it.type_name == "language" && it.outline.class.is_empty())
    }

    /// `$` or `$<-`.
    pub fn takes_field(&self) -> bool {
        matches!(self, Value::Known(name) if matches!(&**name, "$" | "$<-"))
    }

    pub fn is_function(&self) -> bool {
        match self {
            Value::Closure(_) | Value::Known(_) => true,
            Value::Object(it) => &*it.type_name == "closure",
            Value::Choice(it) => it.alternatives.iter().all(Value::is_function),
            _ => false,
        }
    }

    /// Whether it has no function within it, and nothing that was put off.
    pub fn is_data(&self) -> bool {
        let is_data = matches!(
            self,
            Value::Never
                | Value::Null
                | Value::Vector(_)
                | Value::List(_)
                | Value::Object(_)
                | Value::Choice(_)
                | Value::Raw(_)
        );
        is_data && self.parts().into_iter().all(Value::is_data)
    }

    /// The value with each vector among its elements changed.
    pub fn map_vectors(&self, change: &impl Fn(&Vector) -> Vector) -> Value {
        let all = |values: &[Value]| values.iter().map(|value| value.map_vectors(change)).collect();
        match self {
            Value::Vector(it) => change(it).into(),
            Value::List(it) => {
                List { elements: all(&it.elements), attributes: it.attributes.clone(), origin: None }.into()
            }
            Value::Choice(it) => Value::Choice(Rc::new(Choice { alternatives: all(&it.alternatives), ..**it })),
            other => other.clone(),
        }
    }

    /// The value as if set-up knew nothing of its numbers.
    pub fn without_origins(&self) -> Value {
        self.map_vectors(&|it| Vector { origin: it.origin.filter(|_| it.kind == Kind::Character), ..it.clone() })
    }

    pub fn is_missing(&self) -> bool {
        *self == Value::Missing
    }

    /// The values directly within this one. A table's elements are not among them.
    pub fn parts(&self) -> Vec<&Value> {
        let attributes = self.attributes().into_iter().flat_map(|it| &it.others).map(|(_, value)| value);
        let contents = match self {
            Value::List(it) => it.elements.iter().collect(),
            Value::Choice(it) => it.alternatives.iter().collect(),
            Value::Dots(it) => it.iter().map(|arg| &arg.value).collect(),
            Value::Cell(inner) | Value::Later(inner) | Value::Tentative(Some(inner)) => vec![&**inner],
            _ => vec![],
        };
        contents.into_iter().chain(attributes).collect()
    }

    /// Whether `test` holds for it, or for any value within it at any depth.
    pub fn has_within(&self, test: &impl Fn(&Value) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.has_within(test))
    }

    /// The frames and promises that it refers to directly.
    pub fn owners(&self, found: &mut Vec<Id>) {
        match self {
            Value::Closure(closure) => found.extend(closure.env.frame()),
            &Value::Environment(frame) => found.push(frame),
            Value::Promise(promise) => found.extend([promise.id, promise.frame]),
            Value::Table(table) => {
                table.shape.fixed_values().into_iter().chain(self.parts()).for_each(|part| part.owners(found))
            }
            other => other.parts().into_iter().for_each(|part| part.owners(found)),
        }
    }
}
