//! Applying the rules to a call.

use crate::host::{Description, Handle, Host, Query};
use crate::ir::formula::Formula;
use crate::ir::{Const, Scalar, Site};
use crate::parameter::{ObjectId, Parameter};
use crate::syntax::{Literal, NA_INTEGER, Name, NodeId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Rule {
    /// The question has an answer like this.
    Answers {
        object: ObjectId,
        query: Query<ObjectId>,
        description: Description,
        warned: bool,
    },
    /// The object holds just these values, which decided the program's structure.
    Equals {
        object: ObjectId,
        contents: Literal,
    },
    Holds(Formula),
    /// Whether the stand-in of this name does what R's own function does.
    Follows {
        name: Name,
        holds: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// A size differs.
    Size,
    Other,
}

/// The objects of one call that a plan's rules accepted.
#[derive(Default)]
pub struct Binding {
    handles: Vec<Option<Handle>>,
}

impl Binding {
    /// Applies the rules in order, which runs the set-up.
    pub fn new(rules: &[Rule], host: &mut dyn Host) -> Result<Binding, Mismatch> {
        let mut binding = Binding::default();
        for rule in rules {
            match rule {
                Rule::Answers { object, query, description, warned } => {
                    let answer = host.ask(&binding.resolve(query));
                    if answer.description != *description || answer.warned != *warned {
                        return Err(Mismatch::Other);
                    }
                    binding.set(*object, answer.handle);
                }
                Rule::Equals { object, contents } if host.contents(binding.handle(*object)) != *contents => {
                    return Err(Mismatch::Other);
                }
                Rule::Holds(condition) if binding.evaluate(host, condition) != Const::Bool(true) => {
                    return Err(if condition.reads_only_sizes() { Mismatch::Size } else { Mismatch::Other });
                }
                Rule::Follows { name, holds } if host.follows(name) != *holds => return Err(Mismatch::Other),
                Rule::Equals { .. } | Rule::Holds(_) | Rule::Follows { .. } => {}
            }
        }
        Ok(binding)
    }

    /// The closure and the call in it that a site stands for.
    pub fn code_of(&self, site: &Site) -> Option<(Handle, NodeId)> {
        site.code.map(|(closure, node)| (self.handle(closure), node))
    }

    pub(crate) fn set(&mut self, object: ObjectId, handle: Handle) {
        self.handles.resize(self.handles.len().max(object.index() + 1), None);
        self.handles[object.index()] = Some(handle);
    }

    pub(crate) fn handle(&self, object: ObjectId) -> Handle {
        self.handles[object.index()].expect("a question comes after those that it refers to")
    }

    pub(crate) fn resolve(&self, query: &Query<ObjectId>) -> Query<Handle> {
        query.map(|object| self.handle(object))
    }

    pub(crate) fn evaluate(&self, host: &dyn Host, formula: &Formula) -> Const {
        formula.evaluate(|parameter, scalar| self.parameter(host, parameter, scalar))
    }

    /// A size that no integer holds counts as the largest one.
    pub(crate) fn parameter(&self, host: &dyn Host, parameter: Parameter, scalar: Scalar) -> Const {
        let size = |size: u64| Const::Int(size.try_into().unwrap_or(i32::MAX));
        match parameter {
            Parameter::Items => size(host.items()),
            Parameter::Length(object) => size(host.length(self.handle(object))),
            Parameter::Extent(object, axis) => size(host.extent(self.handle(object), axis)),
            Parameter::Number(object, index) => match host.number(self.handle(object), index.into()) {
                number if scalar == Scalar::Double => Const::double(number),
                number if number.is_nan() => Const::Int(NA_INTEGER),
                number => Const::Int(number as i32),
            },
        }
    }
}
