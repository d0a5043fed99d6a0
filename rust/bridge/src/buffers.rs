//! The host's memory for a launch: R's own vectors for inputs, and new ones for outputs.

use crate::host::RHost;
use crate::r::{Object, Type};
use compiler::host::Kind;
use compiler::launch::{Buffer, BufferId, Element, Launch, Outcome};
use compiler::syntax::{NA_INTEGER, Name};
use runtime::{Data, Input, Output};
use rustc_hash::FxHashMap;

pub struct Buffers {
    held: Vec<Held>,
    /// What the devices' string ids stand for.
    pub strings: Vec<Name>,
}

enum Held {
    Numbers { vector: Object, rows: u64 },
    StringIds { ids: Vec<i32>, rows: u64 },
    Output(Object),
    Temporary,
}

impl Buffers {
    pub fn new(host: &RHost, launch: &Launch) -> Self {
        let mut strings = StringTable::new(&launch.strings);
        let mut input = |vector: &Object, rows| match vector.type_of() {
            Type::STRSXP => Held::StringIds { ids: vector.strings().map(|text| strings.id(text)).collect(), rows },
            _ => Held::Numbers { vector: vector.clone(), rows },
        };
        let held = launch.buffers.iter().zip(0..).map(|(buffer, id)| match *buffer {
            Buffer::Shared { object, .. } => input(host.object(object), 0),
            Buffer::Sliced { object, width, .. } => {
                input(host.object(object), rows(host.object(object), launch.items, width))
            }
            Buffer::Temporary { .. } => Held::Temporary,
            Buffer::Output { element, width } => {
                let length = launch.items.saturating_mul(width) as usize;
                Held::Output(Object::vector(output_type(launch, BufferId(id), element), length))
            }
        });
        Self { held: held.collect(), strings: strings.texts }
    }

    pub fn data(&mut self) -> Vec<Data<'_>> {
        self.held.iter_mut().map(Held::data).collect()
    }

    pub fn output(&self, buffer: BufferId) -> &Object {
        let Held::Output(vector) = &self.held[buffer.0 as usize] else { panic!("{buffer:?} is not an output") };
        vector
    }
}

impl Held {
    fn data(&mut self) -> Data<'_> {
        match self {
            Self::Numbers { vector, rows } => {
                let is_double = vector.type_of() == Type::REALSXP;
                let values =
                    if is_double { Input::Doubles(vector.doubles()) } else { Input::Integers(vector.integers()) };
                Data::Input { values, rows: *rows }
            }
            Self::StringIds { ids, rows } => Data::Input { values: Input::Integers(ids), rows: *rows },
            Self::Output(vector) => Data::Output(match vector.type_of() {
                Type::REALSXP => Output::Doubles(vector.doubles_to_fill()),
                _ => Output::Integers(vector.integers_to_fill()),
            }),
            Self::Temporary => Data::Temporary,
        }
    }
}

/// The rows of an object that is read as a matrix of `width` columns. Several margins of an array may make up the rows.
fn rows(vector: &Object, items: u64, width: u64) -> u64 {
    let extents = vector.attribute("dim");
    if extents.len() == 2 && extents.number(0) as u64 >= items {
        return extents.number(0) as u64;
    }
    (vector.len() as u64).checked_div(width).unwrap_or(items)
}

fn output_type(launch: &Launch, buffer: BufferId, element: Element) -> Type {
    match (element, &launch.outcome) {
        (Element::Double, _) => Type::REALSXP,
        (Element::Integer, Outcome::Regular { values, kind: Kind::Logical, .. }) if *values == buffer => Type::LGLSXP,
        (Element::Integer, _) => Type::INTSXP,
    }
}

struct StringTable {
    texts: Vec<Name>,
    ids: FxHashMap<Name, i32>,
}

impl StringTable {
    fn new(first: &[Name]) -> Self {
        Self { texts: first.to_vec(), ids: first.iter().cloned().zip(0..).collect() }
    }

    fn id(&mut self, text: Option<Name>) -> i32 {
        let Some(text) = text else { return NA_INTEGER };
        *self.ids.entry(text).or_insert_with_key(|text| {
            self.texts.push(text.clone());
            i32::try_from(self.texts.len() - 1).expect("there are fewer than 2^31 different strings")
        })
    }
}
