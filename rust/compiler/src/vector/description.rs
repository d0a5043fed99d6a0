//! What a value is, for a message.

use super::context::Vectors;
use crate::host::Kind;
use crate::ir::ValueId;
use crate::value::{Opaque, Value, Vector};

impl Vectors<'_> {
    /// In an R user's words, for a refusal.
    pub fn describe(&self, value: &Value) -> String {
        let class = match value {
            Value::Object(it) => it.outline.class.first().cloned(),
            _ => self.classes(value).first().cloned(),
        };
        if let Some(class) = class.filter(|_| *value != Value::Opaque(Opaque::Text)) {
            let of_class = || format!("an object of class \"{class}\"");
            return self.stand_in(value).map_or_else(of_class, |kind| format!("a value of type {kind}"));
        }
        match value {
            Value::Null => "NULL".into(),
            Value::Vector(it) => self.describe_vector(it),
            Value::List(it) if it.elements.is_empty() => "an empty list".into(),
            Value::List(it) => format!("a list of {}", it.elements.len()),
            Value::Table(_) => "a list".into(),
            Value::Object(it) => match &*it.type_name {
                "list" => "a list".into(),
                "environment" => "an environment from outside FUN".into(),
                "symbol" => "a name".into(),
                "language" => "a call".into(),
                other => format!("a value of type {other}"),
            },
            Value::Closure(_) | Value::Known(_) => "a function".into(),
            Value::Environment(_) => "an environment".into(),
            Value::Choice(it) => it.alternatives.iter().map(|it| self.describe(it)).collect::<Vec<_>>().join(" or "),
            Value::Cell(_) => "a whole vector of outer()".into(),
            Value::Opaque(Opaque::Condition(_)) => "a condition".into(),
            _ => "a value that only R has".into(),
        }
    }

    fn describe_vector(&self, vector: &Vector) -> String {
        let (one, many) = match self.possible_kinds(vector)[..] {
            [Kind::Logical] => ("a logical value", "logical values"),
            [Kind::Integer] => ("an integer", "integers"),
            [Kind::Double] => ("a double", "doubles"),
            _ if vector.kind == Kind::Character => ("a string", "strings"),
            _ => ("a number", "numbers"),
        };
        match (vector.attributes.dim.len(), self.ir.as_whole(vector.len)) {
            (0, Some(0)) => format!("an empty vector of {many}"),
            (0, Some(1)) => one.into(),
            (0, Some(len)) => format!("a vector of {len} {many}"),
            (0, None) => format!("a vector of {many}"),
            (2, _) => format!("a matrix of {many}"),
            _ => format!("an array of {many}"),
        }
    }

    /// With its sizes, as in `double[n, 2]`, for `gpuExplain()`.
    pub fn notation(&self, value: &Value) -> String {
        let size = |size: &ValueId| match self.ir.as_whole(*size) {
            Some(constant) => constant.to_string(),
            None if self.ir.is_uniform(*size) => self.describe_uniform(*size),
            None => "?".into(),
        };
        match value {
            Value::Vector(it) => {
                let kinds: Vec<_> = self.possible_kinds(it).into_iter().map(Kind::type_name).collect();
                let sizes = if it.attributes.dim.is_empty() { &[it.len][..] } else { &it.attributes.dim };
                format!("{}[{}]", kinds.join(" or "), sizes.iter().map(size).collect::<Vec<_>>().join(", "))
            }
            Value::List(it) => format!("list[{}]", it.elements.len()),
            Value::Table(it) => format!("list[{}]", size(&it.len)),
            Value::Object(it) => format!("a shared {}", it.outline.class.first().unwrap_or(&it.type_name)),
            Value::Choice(it) => it.alternatives.iter().map(|it| self.notation(it)).collect::<Vec<_>>().join(" or "),
            other => self.describe(other),
        }
    }

    fn possible_kinds(&self, vector: &Vector) -> Vec<Kind> {
        Kind::ALL.into_iter().filter(|&kind| self.ir.as_bool(self.is_of_kind(vector, kind)) != Some(false)).collect()
    }
}
