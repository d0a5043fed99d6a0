//! R values as Rust's, by serde. extendr's own reader would let R jump over Rust's frames.
//!
//! | Rust | R |
//! | --- | --- |
//! | a number, `bool`, `String` | a vector of one element. A whole double serves as an integer |
//! | `Option` | `NULL` or `NA` for `None` |
//! | `Vec`, a tuple | a list or a vector, or `NULL` for no elements |
//! | a struct, a map | a named list or vector |
//! | an enum | the variant's name, or a list whose one element has that name |
//! | `Object` | anything |

use super::ffi::SEXPTYPE as Type;
use super::handover::{HANDED, OBJECT};
use super::object::Object;
use serde::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

impl Object {
    pub fn try_read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        T::deserialize(Reader::Whole(self.clone()))
    }

    /// For what the package's own R code made, where a misfit is a bug.
    pub fn read<T: DeserializeOwned>(&self) -> T {
        self.try_read().unwrap_or_else(|error| panic!("R's value is no {}: {error}", std::any::type_name::<T>()))
    }
}

enum Reader {
    Whole(Object),
    /// Of an atomic vector.
    Element(Object, usize),
}

impl Reader {
    fn element(vector: &Object, index: usize) -> Self {
        match vector.type_of() {
            Type::VECSXP => Self::Whole(vector.element(index)),
            _ => Self::Element(vector.clone(), index),
        }
    }

    /// The vector and the index of a single number or string.
    fn scalar(&self) -> Option<(&Object, usize)> {
        match self {
            Self::Whole(object) => (is_atomic(object) && object.len() == 1).then_some((object, 0)),
            Self::Element(vector, index) => Some((vector, *index)),
        }
    }

    fn is_absent(&self) -> bool {
        match self.scalar() {
            Some((vector, index)) if vector.type_of() == Type::STRSXP => vector.string(index).is_none(),
            Some((vector, index)) => vector.number(index).is_nan(),
            None => matches!(self, Self::Whole(object) if object.is_null()),
        }
    }

    fn container(&self) -> Result<&Object, Error> {
        match self {
            Self::Whole(it) if it.is_null() || it.type_of() == Type::VECSXP || is_atomic(it) => Ok(it),
            Self::Whole(it) => Err(Error::custom(format!("a value of type {} has no elements", it.type_name()))),
            Self::Element(..) => Err(Error::custom("an element of a vector has no elements")),
        }
    }

    fn fields<'de>(&self) -> Result<MapDeserializer<'de, impl Iterator<Item = (String, Self)>, Error>, Error> {
        let record = self.container()?;
        let names = record.attribute("names");
        if names.len() != record.len() {
            return Err(Error::custom("the fields have no names"));
        }
        let field = move |index| (names.string(index).unwrap_or_default().to_string(), Self::element(record, index));
        Ok(MapDeserializer::new((0..record.len()).map(field)))
    }
}

fn is_atomic(object: &Object) -> bool {
    matches!(object.type_of(), Type::LGLSXP | Type::INTSXP | Type::REALSXP | Type::STRSXP)
}

impl IntoDeserializer<'_, Error> for Reader {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Reader {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.scalar() {
            _ if self.is_absent() => visitor.visit_unit(),
            Some((vector, index)) if vector.type_of() == Type::STRSXP => {
                visitor.visit_str(&vector.string(index).unwrap_or_default())
            }
            Some((vector, index)) => match vector.number(index) {
                number if vector.type_of() == Type::LGLSXP => visitor.visit_bool(number != 0.0),
                number if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => visitor.visit_i64(number as i64),
                number => visitor.visit_f64(number),
            },
            None if self.container()?.attribute("names").is_null() => self.deserialize_seq(visitor),
            None => self.deserialize_map(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_absent() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let vector = self.container()?;
        SeqDeserializer::new((0..vector.len()).map(|index| Self::element(vector, index))).deserialize_any(visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.fields()?.deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        match self.scalar().filter(|(vector, _)| vector.type_of() == Type::STRSXP) {
            Some((vector, index)) => visitor.visit_enum(vector.string(index).unwrap_or_default().into_deserializer()),
            None => visitor.visit_enum(MapAccessDeserializer::new(self.fields()?)),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Whole(object) if name == OBJECT => {
                HANDED.set(Some(object));
                visitor.visit_unit()
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit tuple_struct identifier
    }
}
