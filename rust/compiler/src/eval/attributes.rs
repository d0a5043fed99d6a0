//! Reading the attributes of any value.

use super::context::Profiler;
use crate::ir::ValueId;
use crate::parameter::Parameter;
use crate::sites::Eval;
use crate::value::{Opaque, Signal, Value};

impl Profiler<'_> {
    /// Refuses a value of which neither the type nor the attributes are known.
    pub fn require_readable(&self, x: &Value) -> Eval<()> {
        match x {
            Value::Opaque(Opaque::Unknown | Opaque::Code | Opaque::Condition(_)) => {
                self.unsupported("it reads a value that only R has")
            }
            _ => Ok(()),
        }
    }

    pub fn dim(&mut self, x: &Value) -> Eval<Vec<ValueId>> {
        self.require_readable(x)?;
        Ok(match x {
            Value::Object(it) => {
                (0..it.outline.rank).map(|axis| self.size(it.id, Parameter::Extent(it.id, axis))).collect()
            }
            other => other.attributes().map_or(vec![], |it| it.dim.clone()),
        })
    }

    /// An attribute, or `NULL`. One that was put off stays so.
    pub fn attribute(&mut self, x: &Value, name: &str) -> Eval<Value> {
        let dim = self.dim(x)?;
        match (x, name) {
            (_, "dim") => Ok(if dim.is_empty() { Value::Null } else { self.integers(dim) }),
            (_, "names") if dim.len() == 1 => self.attribute(x, "dimnames").and_then(|it| axis_labels(self, &it, 0)),
            (Value::Opaque(Opaque::TryError), "class") => Ok(self.strings(self.classes(x))),
            (Value::Opaque(Opaque::TryError), "condition") => Ok(Value::Opaque(Opaque::Condition(Signal::Error))),
            (Value::Object(it), _) if it.outline.attributes.iter().any(|own| &**own == name) => {
                let attribute = self.attribute_object(it.id, name);
                if name == "names" {
                    self.length(x).and_then(|len| self.import_labels(attribute, len))
                } else {
                    self.import(attribute)
                }
            }
            (Value::Closure(_), _) => match self.host_function(x) {
                Some((function, outline)) if outline.attributes.iter().any(|own| &**own == name) => {
                    self.import(self.attribute_object(function, name))
                }
                _ => Ok(Value::Null),
            },
            _ => Ok(x.attributes().map_or(Value::Null, |it| it.get(name))),
        }
    }
}

/// The labels of one axis.
pub fn axis_labels(cx: &mut Profiler, dimnames: &Value, axis: usize) -> Eval<Value> {
    cx.each(dimnames, &mut |cx, dimnames| {
        if *dimnames == Value::Null { Ok(Value::Null) } else { cx.element(dimnames, cx.ir.of(axis as i32)) }
    })
}
