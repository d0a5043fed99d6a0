//! Reading and changing the attributes of a value.

use super::forms::{Attributes, Value};

impl Attributes {
    pub fn get(&self, name: &str) -> Value {
        self.others.iter().find(|(found, _)| &**found == name).map_or(Value::Null, |(_, value)| value.clone())
    }

    pub fn has(&self, name: &str) -> bool {
        self.others.iter().any(|(found, _)| &**found == name)
    }

    pub fn set(&mut self, name: &str, value: Value) {
        match self.others.iter().position(|(found, _)| &**found == name) {
            Some(at) if value == Value::Null => drop(self.others.remove(at)),
            Some(at) => self.others[at].1 = value,
            None if value == Value::Null => {}
            None => self.others.push((name.into(), value)),
        }
    }

    pub fn with(mut self, name: &str, value: Value) -> Attributes {
        self.set(name, value);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.dim.is_empty() && self.others.is_empty()
    }

    /// Only `dim`, `dimnames` and `names`.
    pub fn layout(&self) -> Attributes {
        let others = self.others.iter().filter(|(name, _)| is_label(name)).cloned().collect();
        Attributes { dim: self.dim.clone(), others }
    }
}

pub fn is_label(attribute: &str) -> bool {
    matches!(attribute, "names" | "dimnames")
}

/// Whether it holds what the library needs, and is no part of R's value.
pub fn is_of_library(attribute: &str) -> bool {
    attribute.starts_with("gpuapply.")
}
