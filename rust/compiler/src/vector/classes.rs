//! A value's classes, as dispatch sees them.

use super::context::Vectors;
use crate::entry::ClassTrait;
use crate::host::Kind;
use crate::host::{Description, Outline};
use crate::parameter::ObjectId;
use crate::syntax::{Literal, Name};
use crate::value::{Code, Env, Opaque, Value};

impl Vectors<'_> {
    /// A function that R holds, with what it has of attributes. One that an item makes has none.
    pub fn host_function(&self, value: &Value) -> Option<(ObjectId, Outline)> {
        let Value::Closure(it) = value else { return None };
        let (Env::Host(home), Code::User { closure, .. }) = (it.env, it.code) else { return None };
        match (home == closure).then(|| self.ask(closure).description)? {
            Description::Closure { outline, .. } => Some((closure, outline)),
            _ => None,
        }
    }

    pub fn classes(&self, value: &Value) -> Vec<Name> {
        match value {
            Value::Object(object) if &*object.type_name == "complex" && object.outline.class.is_empty() => {
                vec![".complex".into()]
            }
            Value::Object(object) => object.outline.class.clone(),
            Value::Closure(_) => self.host_function(value).map_or(vec![], |(_, outline)| outline.class),
            Value::Opaque(Opaque::Text) => vec!["character".into()],
            Value::Opaque(Opaque::TryError) => vec!["try-error".into()],
            value => match value.attributes().map(|it| it.get("class")) {
                Some(Value::Vector(class)) => match self.shared_contents(&class) {
                    Some(Literal::Character(classes)) => classes.into_iter().flatten().collect(),
                    _ => unreachable!("a class is the same for all items"),
                },
                Some(Value::Choice(_)) => unreachable!("a class is the same for all items"),
                _ => vec![],
            },
        }
    }

    pub fn inherits(&self, value: &Value, class: &str) -> bool {
        self.classes(value).iter().any(|own| &**own == class)
    }

    pub fn has_first_class(&self, value: &Value, class: &str) -> bool {
        self.classes(value).first().is_some_and(|own| &**own == class)
    }

    /// The type that a value of the library stands in for. Only that type's methods may see what it is made of.
    pub fn stand_in(&self, value: &Value) -> Option<Name> {
        self.classes(value)
            .first()
            .filter(|class| self.class_is(class, ClassTrait::StandIn))
            .map(|class| class[1..].into())
    }

    /// Whether it stands for strings that R makes afterwards, or that the item has built.
    pub fn stands_for_text(&self, value: &Value) -> bool {
        self.stand_in(value).is_some_and(|kind| matches!(&*kind, "text" | "bytes"))
    }

    /// The classes that `UseMethod()` tries, in order, each with whether every item has it.
    pub fn dispatch_classes(&self, value: &Value) -> Vec<(Name, bool)> {
        let mut classes: Vec<_> = self.classes(value).into_iter().map(|class| (class, true)).collect();
        let mut add = |class: &str, holds: Option<bool>| {
            classes.extend((holds != Some(false)).then(|| (class.into(), holds.is_some())));
        };
        match value {
            _ if !self.classes(value).is_empty() => {}
            Value::Vector(vector) => {
                add("matrix", Some(vector.attributes.dim.len() == 2));
                add("array", Some(!vector.attributes.dim.is_empty()));
                let is = |kind| self.ir.as_bool(self.is_of_kind(vector, kind));
                for kind in Kind::ALL {
                    add(kind.type_name(), is(kind));
                }
                add("numeric", is(Kind::Logical).map(|is_logical| !is_logical && vector.kind != Kind::Character));
            }
            other => {
                let rank = match other {
                    Value::Object(it) => it.outline.rank as usize,
                    _ => other.attributes().map_or(0, |it| it.dim.len()),
                };
                add("matrix", Some(rank == 2));
                add("array", Some(rank > 0));
                add("NULL", Some(*other == Value::Null));
                add("list", Some(other.is_list()));
                add("function", Some(other.is_function()));
                add("environment", Some(matches!(other, Value::Environment(_)) || other.is_shared("environment")));
                add("name", Some(other.is_shared("symbol")));
                add("call", if other.is_shared("language") { None } else { Some(false) });
                add("expression", Some(other.is_shared("expression")));
            }
        }
        add("default", Some(true));
        classes
    }
}
