//! Arguments that must be numbers, options or lengths.

use super::context::Profiler;
use crate::host::Kind;
use crate::ir::ValueId;
use crate::sites::Eval;
use crate::value::{Value, Vector};
use crate::vector::Truth;
use std::rc::Rc;

impl Profiler<'_> {
    /// A logical, integer or double vector. `NULL` counts as an empty one.
    pub fn numbers(&mut self, value: &Value) -> Eval<Rc<Vector>> {
        match value {
            Value::Vector(vector) if vector.kind != Kind::Character => Ok(vector.clone()),
            Value::Null => Ok(Rc::new(self.short_vector(Kind::Logical, vec![]))),
            Value::Missing => self.fail("an argument is missing"),
            other => self.unsupported(format!("this needs numbers, and got {}", self.describe(other))),
        }
    }

    /// `numbers`, or else strings.
    pub fn atomic(&mut self, value: &Value) -> Eval<Rc<Vector>> {
        if let Value::Vector(vector) = value { Ok(vector.clone()) } else { self.numbers(value) }
    }

    /// `numbers`, where R raises an error for strings, lists and functions.
    pub fn operand(&mut self, value: &Value) -> Eval<Rc<Vector>> {
        if (value.is_strings() || value.is_list() || value.is_function()) && self.classes(value).is_empty() {
            return self.fail("an operand is not a number");
        }
        self.numbers(value)
    }

    /// The one element of a vector. Given any other length, R may fail, warn or take the first.
    pub fn only_element(&mut self, value: &Value, what: &str) -> Eval<ValueId> {
        let vector = self.numbers(value)?;
        self.replay_if(self.ir.ne(vector.len, 1), &format!("{what} is not of length one"));
        Ok(self.first(&vector))
    }

    /// The test of an `if`.
    pub fn condition(&mut self, value: &Value) -> Eval<Truth> {
        let element = self.only_element(value, "the condition")?;
        Ok(self.truth(element))
    }

    /// An argument such as `na.rm`, which counts as false if it is missing.
    pub fn option(&mut self, value: &Value) -> Eval<ValueId> {
        if value.is_missing() {
            return Ok(self.ir.of(false));
        }
        let truth = self.condition(value)?;
        self.replay_if(truth.is_na, "an option is NA");
        Ok(truth.is_true)
    }

    /// A number that says how long something is. It is 0 for items that give a bad one.
    pub fn count(&mut self, value: &Value) -> Eval<ValueId> {
        let element = self.only_element(value, "a length")?;
        Ok(self.as_length(element))
    }
}
