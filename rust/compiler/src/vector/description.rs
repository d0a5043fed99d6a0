//! What a value is, for a message.

use super::context::Vectors;
use crate::host::Kind;
use crate::ir::ValueId;
use crate::value::Value;

impl Vectors<'_> {
    /// What a value is, for a message.
    pub fn describe(&self, value: &Value) -> String {
        let size = |size: &ValueId| match self.ir.as_whole(*size) {
            Some(constant) => constant.to_string(),
            None if self.ir.is_uniform(*size) => self.describe_uniform(*size),
            None => "?".into(),
        };
        match value {
            Value::Null => "NULL".into(),
            Value::Vector(it) => {
                let kinds = [Kind::Logical, Kind::Integer, Kind::Double, Kind::Character].into_iter();
                let kinds: Vec<_> = kinds
                    .filter(|&kind| self.ir.as_bool(self.is_of_kind(it, kind)) != Some(false))
                    .map(Kind::type_name)
                    .collect();
                let sizes = if it.attributes.dim.is_empty() { &[it.len][..] } else { &it.attributes.dim };
                format!("{}[{}]", kinds.join(" or "), sizes.iter().map(size).collect::<Vec<_>>().join(", "))
            }
            Value::List(it) => format!("list[{}]", it.elements.len()),
            Value::Table(it) => format!("list[{}]", size(&it.len)),
            Value::Object(it) => format!("a shared {}", it.outline.class.first().unwrap_or(&it.type_name)),
            Value::Closure(_) | Value::Known(_) => "a function".into(),
            Value::Environment(_) => "an environment".into(),
            Value::Choice(it) => it.alternatives.iter().map(|it| self.describe(it)).collect::<Vec<_>>().join(" or "),
            Value::Cell(_) => "a whole vector of outer()".into(),
            _ => "a value that only R has".into(),
        }
    }
}
