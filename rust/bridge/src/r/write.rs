//! Rust's values as R's, by serde: `read.rs` the other way round.
//!
//! An `i32` is an integer, and other numbers are doubles. A sequence of numbers or of strings is a vector, and any
//! other, or an empty one, is a list. `None` is `NULL`.

use super::ffi::SEXPTYPE as Type;
use super::handover::{HANDED, OBJECT};
use super::object::Object;
use super::text::readable;
use serde::de::value::Error;
use serde::ser::{Error as _, Impossible, Serialize, SerializeSeq, SerializeStruct, Serializer};

impl Object {
    pub fn written(value: &(impl Serialize + ?Sized)) -> Self {
        write(value).into()
    }

    /// Makes a variable of each field. R can then change a value in place, which it could not if a list had held it.
    pub fn define_fields(&self, record: &impl Serialize) {
        let Written::Record(fields) = write(record) else { panic!("only a struct has fields") };
        fields.iter().for_each(|(name, value)| self.define(name, value));
    }
}

fn write(value: &(impl Serialize + ?Sized)) -> Written {
    value.serialize(Writer).unwrap_or_else(|error| panic!("{error}"))
}

enum Written {
    Logical(bool),
    Integer(i32),
    Double(f64),
    Text(String),
    Record(Vec<(&'static str, Object)>),
    Object(Object),
}

impl From<Written> for Object {
    fn from(written: Written) -> Self {
        match written {
            Written::Record(fields) => Self::record(&fields),
            Written::Object(object) => object,
            scalar => vector(&[scalar]).expect("a scalar makes a vector"),
        }
    }
}

/// `None` unless the elements are scalars of one type.
fn vector(elements: &[Written]) -> Option<Object> {
    macro_rules! each {
        ($variant:ident) => {{
            let each = elements.iter().map(|it| if let Written::$variant(value) = it { Some(value) } else { None });
            each.collect::<Option<Vec<_>>>()?.into_iter()
        }};
    }
    Some(match elements.first()? {
        Written::Logical(_) => Object::from_integers(Type::LGLSXP, each!(Logical).map(|&it| it.into())),
        Written::Integer(_) => Object::from_integers(Type::INTSXP, each!(Integer).copied()),
        Written::Double(_) => Object::from_doubles(each!(Double).copied()),
        Written::Text(_) => Object::from_strings(each!(Text).map(Some)),
        Written::Record(_) | Written::Object(_) => return None,
    })
}

struct Writer;

type Outcome<T = Written> = Result<T, Error>;
type Never = Impossible<Written, Error>;

fn formless<T>(what: &str) -> Outcome<T> {
    Err(Error::custom(format!("{what} has no form in R")))
}

macro_rules! scalars {
    ($($variant:ident as $stored:ty: $($method:ident($given:ty)),*;)*) => {$($(
        fn $method(self, value: $given) -> Outcome {
            Ok(Written::$variant(value as $stored))
        }
    )*)*};
}

impl Serializer for Writer {
    type Ok = Written;
    type Error = Error;
    type SerializeSeq = Elements;
    type SerializeStruct = Fields;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeMap = Never;
    type SerializeStructVariant = Never;

    scalars! {
        Logical as bool: serialize_bool(bool);
        Integer as i32: serialize_i8(i8), serialize_i16(i16), serialize_i32(i32);
        Double as f64: serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64);
        Double as f64: serialize_i64(i64), serialize_f32(f32), serialize_f64(f64);
    }

    fn serialize_char(self, value: char) -> Outcome {
        Ok(Written::Text(value.into()))
    }

    fn serialize_str(self, value: &str) -> Outcome {
        Ok(Written::Text(readable(value)))
    }

    fn serialize_bytes(self, value: &[u8]) -> Outcome {
        Ok(Written::Object(Object::from_bytes(value)))
    }

    fn serialize_none(self) -> Outcome {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Outcome {
        Ok(Written::Object(Object::null()))
    }

    fn serialize_unit_struct(self, name: &str) -> Outcome {
        HANDED.take().filter(|_| name == OBJECT).map_or_else(|| self.serialize_unit(), |it| Ok(Written::Object(it)))
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Outcome {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, name: &'static str, it: &T) -> Outcome {
        Ok(Written::Record(vec![(name, it.serialize(self)?.into())]))
    }

    fn serialize_seq(self, _: Option<usize>) -> Outcome<Elements> {
        Ok(Elements(Vec::new()))
    }

    fn serialize_struct(self, _: &str, length: usize) -> Outcome<Fields> {
        Ok(Fields(Vec::with_capacity(length)))
    }

    fn serialize_tuple(self, _: usize) -> Outcome<Never> {
        formless("a tuple, whose parts have no names,")
    }

    fn serialize_tuple_struct(self, name: &str, _: usize) -> Outcome<Never> {
        formless(name)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Outcome<Never> {
        formless(variant)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Outcome<Never> {
        formless(variant)
    }

    fn serialize_map(self, _: Option<usize>) -> Outcome<Never> {
        formless("a map")
    }
}

struct Elements(Vec<Written>);

impl SerializeSeq for Elements {
    type Ok = Written;
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
        value.serialize(Writer).map(|element| self.0.push(element))
    }

    fn end(self) -> Outcome {
        Ok(Written::Object(vector(&self.0).unwrap_or_else(|| Object::list(self.0.into_iter().map(Object::from)))))
    }
}

struct Fields(Vec<(&'static str, Object)>);

impl SerializeStruct for Fields {
    type Ok = Written;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Outcome<()> {
        value.serialize(Writer).map(|field| self.0.push((name, field.into())))
    }

    fn end(self) -> Outcome {
        Ok(Written::Record(self.0))
    }
}
