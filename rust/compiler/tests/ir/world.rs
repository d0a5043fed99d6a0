//! What the cases' programs are run on: 5 items, and inputs that are 40 by 5, with ties and both signs.

use compiler::ir::interpret::{self, Effects, Fault, World, number};
use compiler::ir::*;
use compiler::parameter::{ObjectId, Parameter};
use compiler::routines::Routine;
use std::collections::HashMap;

pub const ITEMS: i32 = 5;
const EXTENTS: [i32; 2] = [40, ITEMS];
const LENGTH: i32 = EXTENTS[0] * EXTENTS[1];

#[derive(Default)]
pub struct Item {
    pub number: i32,
    /// What earlier stages have made, from the start of all items' elements.
    pub made: HashMap<Source, Vec<Const>>,
}

impl World for Item {
    fn item(&self) -> i32 {
        self.number
    }

    fn stream(&self) -> [u32; 6] {
        [1; 6]
    }

    fn parameter(&self, parameter: Parameter, scalar: Scalar) -> Const {
        match parameter {
            Parameter::Items => Const::Int(ITEMS),
            Parameter::Length(_) => Const::Int(LENGTH),
            Parameter::Extent(_, axis) => Const::Int(EXTENTS[axis as usize]),
            Parameter::Number(..) => Const::whole(scalar, 3),
        }
    }

    /// Eighths, so that sums are the same in any order.
    fn element(&mut self, source: Source, index: usize) -> Option<Const> {
        let Source::Object(object) = source else { return self.made[&source].get(index).copied() };
        let eighths = (index * index + 7 * index + 11 * object.index()) % 61;
        (index < LENGTH as usize).then(|| Const::double((eighths as f64 - 20.0) / 8.0))
    }

    /// It fails where its arguments add up to less than 0.
    fn step(&mut self, _: ObjectId, arguments: &[Vec<f64>], length: usize) -> Option<Vec<f64>> {
        let sum: f64 = arguments.iter().flatten().sum();
        (sum >= 0.0).then(|| (0..length).map(|at| sum + at as f64).collect())
    }

    /// Any function of the operands will do.
    fn call(&mut self, _: Routine, operands: &[Const], stream: Option<&mut [u32; 6]>) -> f64 {
        let drawn = stream.map_or(0, |words| {
            words[0] += 1;
            words[0]
        });
        operands.iter().copied().map(number).sum::<f64>() + f64::from(drawn)
    }
}

impl Item {
    pub fn new(number: i32) -> Item {
        Item { number, ..Item::default() }
    }

    pub fn run(&mut self, program: &Program) -> Result<Effects, Fault> {
        interpret::run(program, &sites(), self)
    }
}

/// `site0` has R replay the item, and the other sites warn.
pub fn sites() -> [Site; 4] {
    let events = [Event::Replay, Event::Warning, Event::Warning, Event::Warning];
    events.map(|event| Site { event, code: None, reason: String::new() })
}

/// All that matters of what an item did, in one line.
pub fn summary(effects: &Effects) -> String {
    if effects.is_void {
        return "void".into();
    }
    let written = effects.writes.iter().filter(|(sink, _)| **sink != Sink::Endings).map(|(sink, elements)| {
        let elements: Vec<_> = elements.iter().map(|(at, element)| format!("[{at}] {element}")).collect();
        format!("{sink:?} {}", elements.join(", "))
    });
    let mut parts: Vec<_> = written.chain(effects.raised.iter().map(SiteId::to_string)).collect();
    parts.sort();
    parts.join("; ")
}
