//! Converts R's parsed code to the compiler's syntax.

use crate::lifting::Use;
use crate::r::{Object, Type};
use compiler::diagnostic::Diagnostic;
use compiler::syntax::{Argument, Call, Expr, Formal, Function, NodeId};
use std::hash::Hash;
use std::rc::Rc;
use xxhash_rust::xxh3::Xxh3;

pub const MAX_NODES: u32 = 200_000;
const MAX_NESTING: u32 = 2_000;

pub struct Code {
    pub function: Rc<Function>,
    pub fingerprint: u128,
    /// By number, from the function's own.
    pub nodes: Vec<Node>,
}

pub struct Node {
    pub object: Object,
    /// The `srcref` of the nearest statement or function around the node, where R kept one.
    pub source: Option<Object>,
}

#[derive(Clone, Copy)]
pub enum Excess {
    Nodes,
    Nesting,
}

impl From<Excess> for Diagnostic {
    fn from(excess: Excess) -> Self {
        let (reason, hint) = match excess {
            Excess::Nodes => (
                format!("a function has more than {MAX_NODES} calls, names and constants"),
                "keep data in variables outside the function, and write repeated code as a loop",
            ),
            Excess::Nesting => (
                format!("a function nests calls more than {MAX_NESTING} deep"),
                "split the longest expression into several statements",
            ),
        };
        Self { location: None, reason, hint: hint.into() }
    }
}

impl Code {
    /// Numbers the nodes in the order that they are written, from `first_node`. Up to `may_lift` numbers become objects,
    /// whose values are not in the fingerprint.
    pub fn convert(formals: &Object, body: &Object, first_node: u32, may_lift: u32) -> Result<Self, Excess> {
        let mut converter = Converter { first_node, may_lift, nodes: Vec::new(), visited: 0 };
        let place = Place { depth: 0, source: None, usage: Use::Other };
        let function = converter.function(body, formals, body, place)?;
        let mut hasher = Xxh3::new();
        function.hash(&mut hasher);
        Ok(Self { function, fingerprint: hasher.digest128(), nodes: converter.nodes })
    }
}

struct Converter {
    first_node: u32,
    may_lift: u32,
    nodes: Vec<Node>,
    visited: u32,
}

#[derive(Clone, Copy)]
struct Place<'a> {
    depth: u32,
    source: Option<&'a Object>,
    usage: Use,
}

impl Converter {
    fn number(&mut self, object: &Object, place: Place) -> NodeId {
        self.nodes.push(Node { object: object.clone(), source: place.source.cloned() });
        NodeId(self.first_node + self.nodes.len() as u32 - 1)
    }

    fn expression(&mut self, object: &Object, place: Place) -> Result<Expr, Excess> {
        self.visited += 1;
        if self.visited > MAX_NODES {
            return Err(Excess::Nodes);
        }
        match object.type_of() {
            Type::SYMSXP if object.is_missing_argument() => Ok(Expr::Missing),
            Type::SYMSXP => Ok(Expr::Symbol(object.symbol_name())),
            Type::LANGSXP if place.depth >= MAX_NESTING => Err(Excess::Nesting),
            Type::LANGSXP => self.call(object, Place { depth: place.depth + 1, ..place }),
            _ => {
                let is_constant = object.is_null() || (object.len() == 1 && object.attribute_names().is_empty());
                let literal = is_constant.then(|| object.to_literal()).flatten();
                let is_lifted = self.may_lift > 0 && literal.as_ref().is_some_and(|it| place.usage.lifts(it));
                self.may_lift -= u32::from(is_lifted);
                Ok(literal
                    .filter(|_| !is_lifted)
                    .map_or_else(|| Expr::Embedded(self.number(object, place)), Expr::Literal))
            }
        }
    }

    fn call(&mut self, call: &Object, place: Place) -> Result<Expr, Excess> {
        let cells: Vec<_> = call.cells().collect();
        if let [(_, callee), (_, formals), (_, body), ..] = &cells[..]
            && callee.type_of() == Type::SYMSXP
            && &*callee.symbol_name() == "function"
            && matches!(formals.type_of(), Type::NILSXP | Type::LISTSXP)
        {
            return Ok(Expr::Function(self.function(call, formals, body, place)?));
        }
        let node = self.number(call, place);
        let callee = self.expression(&cells[0].1, place)?;
        // Braces have a `srcref` for each of their cells.
        let sources = call.attribute("srcref");
        let has_sources = sources.type_of() == Type::VECSXP && sources.len() == cells.len();
        let (is_alone, mut arguments) = (cells.len() == 2, Vec::with_capacity(cells.len() - 1));
        for (index, (name, value)) in cells.into_iter().enumerate().skip(1) {
            let source = has_sources.then(|| sources.element(index));
            let usage = place.usage.within(&callee, index - 1, is_alone);
            let value = self.expression(&value, Place { source: source.as_ref().or(place.source), usage, ..place })?;
            arguments.push(Argument { name, value });
        }
        Ok(Expr::Call(Rc::new(Call { node, callee, arguments })))
    }

    fn function(&mut self, own: &Object, formals: &Object, body: &Object, at: Place) -> Result<Rc<Function>, Excess> {
        let (node, at) = (self.number(own, at), Place { usage: Use::Other, ..at });
        let formals = formals.cells().map(|(name, default)| {
            let default = Some(self.expression(&default, at)?).filter(|default| *default != Expr::Missing);
            Ok(Formal { name: name.unwrap_or_default(), default })
        });
        let formals = formals.collect::<Result<_, _>>()?;
        Ok(Rc::new(Function { node, formals, body: self.expression(body, at)? }))
    }
}
