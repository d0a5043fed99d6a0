//! Lets an R object be a field of a record as it is. serde has no place for one, so it passes beside serde.

use super::object::Object;
use serde::de::{self, Deserialize, Deserializer, Visitor};
use serde::{Serialize, Serializer};
use std::cell::Cell;
use std::fmt;

/// The name of the unit struct that serde sees in the object's place.
pub(super) const OBJECT: &str = "an R object";

thread_local! {
    pub(super) static HANDED: Cell<Option<Object>> = const { Cell::new(None) };
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        HANDED.set(Some(self.clone()));
        writer.serialize_unit_struct(OBJECT)
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_unit_struct(OBJECT, Receiver)
    }
}

struct Receiver;

impl Visitor<'_> for Receiver {
    type Value = Object;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(OBJECT)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Object, E> {
        HANDED.take().ok_or_else(|| E::custom("only R has R objects"))
    }
}
