//! Notes what R answers while a job is compiled, so that tests can compile it again with no R.

use super::launching::Plan;
use crate::diagnostic::Location;
use crate::entry::{ClassTrait, Facts};
use crate::host::{Answer, Description, Handle, Host, Query};
use crate::setup::Options;
use crate::syntax::{Function, Literal, Name, NodeId};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// An object is named by the number of its handle, and is noted whole, whatever is asked of it. What R says of nearly
/// every name is left out: that the library has no definition or entry, and that a stand-in follows its original.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Note {
    Items(u64),
    Answer(u32, Query<u32>, Description),
    Warned(u32),
    Contents(u32, Literal),
    Length(u32, u64),
    Extents(u32, Vec<u64>),
    Code(u32, Rc<Function>),
    Location(u32, NodeId, Location),
    /// The library defines this function.
    Library(Name),
    Facts(Name, Rc<Facts>),
    ClassTraits(Name, Rc<[ClassTrait]>),
    Differs(Name),
}

/// A refusal is as good as a plan.
pub fn record(host: &mut dyn Host) -> Vec<Note> {
    let mut recorder = Recorder { notes: vec![Note::Items(host.items())], host };
    if let Ok(plan) = Plan::compile(&mut recorder, Options::default())
        && let Ok(binding) = plan.bind(&mut recorder)
    {
        let places = plan.sites.iter().filter_map(|site| binding.code_of(site));
        places.for_each(|(closure, node)| drop(recorder.locate(closure, node)));
    }
    recorder.notes
}

struct Recorder<'a> {
    host: &'a mut dyn Host,
    notes: Vec<Note>,
}

impl Recorder<'_> {
    fn note(&mut self, note: Option<Note>) {
        self.notes.extend(note.filter(|note| !self.notes.contains(note)));
    }
}

impl Host for Recorder<'_> {
    fn ask(&mut self, query: &Query<Handle>) -> Answer {
        let answer = self.host.ask(query);
        let Answer { handle: object @ Handle(number), ref description, warned } = answer;
        self.note(Some(Note::Answer(number, query.map(|it| it.0), description.clone())));
        self.note(warned.then_some(Note::Warned(number)));
        let whole = match description {
            _ if matches!(query, Query::Literal(_)) => None,
            Description::Atomic { .. } => Some(Note::Contents(number, self.contents(object))),
            Description::List { .. } | Description::Other { .. } => Some(Note::Length(number, self.length(object))),
            Description::Closure { .. } => Some(Note::Code(number, self.code(object))),
            _ => None,
        };
        self.note(whole);
        if let Description::Atomic { outline, .. } | Description::List { outline } = description {
            let extents = (0..outline.rank).map(|axis| self.extent(object, axis)).collect();
            self.note((outline.rank > 0).then_some(Note::Extents(number, extents)));
        }
        answer
    }

    fn items(&self) -> u64 {
        self.host.items()
    }

    fn length(&self, object: Handle) -> u64 {
        self.host.length(object)
    }

    fn extent(&self, object: Handle, axis: u32) -> u64 {
        self.host.extent(object, axis)
    }

    fn number(&self, object: Handle, index: u64) -> f64 {
        self.host.number(object, index)
    }

    fn contents(&self, object: Handle) -> Literal {
        self.host.contents(object)
    }

    fn code(&mut self, closure: Handle) -> Rc<Function> {
        self.host.code(closure)
    }

    fn library(&mut self, name: &str) -> Option<Rc<Function>> {
        self.host.library(name).inspect(|_| self.note(Some(Note::Library(name.into()))))
    }

    fn facts(&mut self, function: &str) -> Option<Rc<Facts>> {
        self.host.facts(function).inspect(|facts| self.note(Some(Note::Facts(function.into(), facts.clone()))))
    }

    fn class_traits(&mut self, class: &str) -> Rc<[ClassTrait]> {
        let traits = self.host.class_traits(class);
        self.note((!traits.is_empty()).then(|| Note::ClassTraits(class.into(), traits.clone())));
        traits
    }

    fn follows(&mut self, name: &Name) -> bool {
        let follows = self.host.follows(name);
        self.note((!follows).then(|| Note::Differs(name.clone())));
        follows
    }

    fn locate(&mut self, closure: Handle, node: NodeId) -> Location {
        let location = self.host.locate(closure, node);
        self.note(Some(Note::Location(closure.0, node, location.clone())));
        location
    }
}
