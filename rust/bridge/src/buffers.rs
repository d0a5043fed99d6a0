//! The memory for a launch: R's own vectors or resident values for inputs, and new ones for outputs.

use crate::fault::Fault;
use crate::host::RHost;
use crate::memory::{allocating, host_vector};
use crate::r::{MatrixVector, Object, Type};
use compiler::host::Kind;
use compiler::launch::{Buffer, BufferId, Element, Launch, Outcome};
use compiler::syntax::{NA_INTEGER, Name};
use runtime::{Codes, Data, DeviceId, ElementType, Format, Input, Resident, Settings};
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub struct Buffers {
    held: Vec<Held>,
    /// What the devices' string ids stand for.
    pub strings: Vec<Name>,
    /// Of resident inputs that had been edited, or were on no device yet.
    pub bytes_sent: u64,
}

enum Held {
    Numbers { vector: Object, rows: u64 },
    StringIds { ids: Vec<i32>, rows: u64 },
    Resident { values: Rc<Resident>, rows: u64 },
    Output(Object),
    Kinds(Object),
    Kept(Rc<Resident>),
    Temporary,
}

impl Buffers {
    /// `device` is that of all resident values. With `keeps`, regular results become one.
    pub fn new(
        host: &RHost,
        launch: &Launch,
        device: DeviceId,
        settings: &Settings,
        keeps: bool,
    ) -> Result<Self, Fault> {
        let (mut strings, mut bytes_sent) = (StringTable::new(&launch.strings), 0);
        let mut input = |handle, rows| {
            let vector = host.object(handle);
            Ok(match host.resident(handle) {
                Some(matrix) => {
                    let (values, bytes) = matrix.send(device, settings)?;
                    bytes_sent += bytes;
                    Held::Resident { values, rows }
                }
                None if vector.type_of() == Type::STRSXP => {
                    Held::StringIds { ids: vector.strings().map(|text| strings.id(text)).collect(), rows }
                }
                None => Held::Numbers { vector: vector.clone(), rows },
            })
        };
        let output = |id, element, length| {
            let kind = output_type(launch, id, element);
            if !keeps || !matches!(launch.outcome, Outcome::Regular { values, .. } if values == id) {
                return host_vector(kind, length).map(Held::Output);
            }
            let element = if element == Element::Double { ElementType::Double } else { ElementType::Int };
            let format = Format { element, is_logical: kind == Type::LGLSXP };
            allocating(device, settings, |device| device.blank(format, length)).map(Held::Kept)
        };
        let kinds = if let Outcome::Regular { kinds, .. } = launch.outcome { kinds } else { None };
        let held = launch.buffers.iter().zip(0..).map(|(buffer, id)| match *buffer {
            Buffer::Shared { object, .. } => input(object, 0),
            Buffer::Sliced { object, width, .. } => input(object, rows(host.object(object), launch.items, width)),
            Buffer::Temporary { .. } => Ok(Held::Temporary),
            Buffer::Output { .. } if kinds == Some(BufferId(id)) => {
                host_vector(Type::RAWSXP, Codes::bytes_for(launch.items as usize)).map(Held::Kinds)
            }
            Buffer::Output { element, width } => {
                output(BufferId(id), element, launch.items.saturating_mul(width) as usize)
            }
        });
        Ok(Self { held: held.collect::<Result<_, Fault>>()?, strings: strings.texts, bytes_sent })
    }

    pub fn data(&mut self) -> Vec<Data<'_>> {
        self.held.iter_mut().map(Held::data).collect()
    }

    pub fn output(&self, buffer: BufferId) -> Object {
        match &self.held[buffer.0 as usize] {
            Held::Output(vector) | Held::Kinds(vector) => vector.clone(),
            Held::Kept(values) => MatrixVector::of(values.clone()).into(),
            _ => panic!("{buffer:?} is not an output"),
        }
    }
}

impl Held {
    fn data(&mut self) -> Data<'_> {
        match self {
            Self::Numbers { vector, rows } => Data::Input { values: vector.as_input(), rows: *rows },
            Self::StringIds { ids, rows } => Data::Input { values: Input::Integers(ids), rows: *rows },
            Self::Resident { values, rows } => Data::Resident { values, rows: *rows },
            Self::Output(vector) => Data::Output(vector.as_output()),
            Self::Kinds(packed) => Data::Codes(Codes::new(packed.bytes_to_fill())),
            Self::Kept(values) => Data::Kept(values),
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
