//! Values that must be known when compiling. A loop that counts with one is unrolled.

use super::context::Scopes;
use crate::ir::ValueId;
use crate::sites::{Eval, Stop};
use crate::syntax::{Literal, NA_INTEGER, Name};
use crate::value::Value;

impl Scopes<'_> {
    /// Has the loop that `value` counts with unrolled, if there is one and all items take a few turns of it.
    pub fn prefer_constant(&self, value: ValueId) -> Eval<()> {
        let mut depth = None;
        self.ir.values().reach(value, &mut Default::default(), |part| {
            depth = depth.max(self.rolled.iter().position(|&index| index == Some(part)));
        });
        depth.map_or(Ok(()), |depth| Err(Stop::Unroll(depth)))
    }

    /// `prefer_constant`, for the elements of vectors.
    pub fn prefer_constants(&self, values: &[Value]) -> Eval<()> {
        values
            .iter()
            .try_for_each(|value| if let Value::Vector(it) = value { self.prefer_constant(it.data) } else { Ok(()) })
    }

    /// `shared_contents`, where nothing else will do.
    pub fn static_contents(&self, value: &Value) -> Eval<Literal> {
        let vector = match value {
            Value::Null => return Ok(Literal::Null),
            Value::Vector(vector) => vector,
            other => return self.unsupported(format!("a vector is needed here, and this is {}", self.describe(other))),
        };
        if let Some(contents) = self.shared_contents(vector) {
            return Ok(contents);
        }
        self.prefer_constant(vector.data)?;
        self.differs_by_item(&format!("an argument, which is {},", self.describe(value)))
    }

    pub fn differs_by_item<T>(&self, what: &str) -> Eval<T> {
        let reason = format!("{what} decides the form of the result, and so must be the same for all items");
        self.unsupported_with_hint(reason, "pass one value for all items, and make a call for each value that you need")
    }

    pub fn static_strings(&self, value: &Value) -> Eval<Vec<Option<Name>>> {
        match self.static_contents(value)? {
            Literal::Character(strings) => Ok(strings),
            Literal::Null => Ok(vec![]),
            _ => self.unsupported("this must be a string"),
        }
    }

    /// An argument such as `recursive`, which R reads as `as.logical()` does. Functions differ on NA and the like.
    pub fn static_flag(&self, value: &Value, default: bool) -> Eval<bool> {
        if value.is_missing() {
            return Ok(default);
        }
        let numbers: Vec<_> = match self.static_contents(value)? {
            Literal::Logical(all) | Literal::Integer(all) if !all.contains(&NA_INTEGER) => {
                all.into_iter().map(f64::from).collect()
            }
            Literal::Double(all) => all.into_iter().map(f64::from_bits).collect(),
            _ => vec![],
        };
        match numbers[..] {
            [number] if !number.is_nan() => Ok(number != 0.0),
            _ => self.leave_to_r("an option is neither TRUE nor FALSE"),
        }
    }

    pub fn static_string(&self, value: &Value) -> Eval<Name> {
        match self.static_strings(value)?.as_slice() {
            [Some(string)] => Ok(string.clone()),
            _ => self.unsupported("this must be one string"),
        }
    }
}
