//! Parses a program just as it is written. Nothing is folded, and what is ill-typed is left to the verifier.

use super::implied::{self, ENDS, Facts};
use super::tokens::{Result, Tokens, fail};
use crate::ir::*;
use crate::parameter::ObjectId;
use rustc_hash::FxHashMap;

pub struct Parsed {
    pub program: Program,
    pub names: FxHashMap<ValueId, String>,
}

/// A result's name, with what the text says of it.
#[derive(Default)]
struct Declaration<'a> {
    name: &'a str,
    ty: Option<Type>,
    range: Option<Range>,
    def: Option<Def>,
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    ir: &'a Builder,
    by_name: FxHashMap<&'a str, ValueId>,
    names: FxHashMap<ValueId, String>,
    /// The results of the line being read.
    declared: Vec<Declaration<'a>>,
}

/// A name may be used again once its block has ended.
pub fn parse(text: &str) -> std::result::Result<Parsed, String> {
    let (ir, (by_name, names, declared)) = (&Builder::default(), Default::default());
    let mut parser = Parser { tokens: Tokens::new(text), ir, by_name, names, declared };
    while !parser.tokens.is_done() {
        parser.line(&mut |_| Ok(false)).map_err(|error| format!("line {}: {error}", parser.tokens.line()))?;
    }
    Ok(Parsed { program: ir.finish(), names: parser.names })
}

impl Declaration<'_> {
    fn facts(&self, implied: Facts) -> Facts {
        let Facts { def, ty, range } = implied.clone().retyped(self.ty.unwrap_or(implied.ty));
        Facts { def: self.def.clone().unwrap_or(def), ty, range: self.range.unwrap_or(range) }
    }
}

fn range(text: &str) -> Option<Range> {
    let end = |text: &str, open| match ENDS.iter().find(|named| named.0 == text) {
        Some(&(_, end)) => Some(end),
        None if text.is_empty() => Some(open),
        None => text.parse().ok(),
    };
    let Some((low, high)) = text.split_once("..") else { return (text == "none").then_some(Range::NONE) };
    Some(Range::new(end(low, i64::MIN)?, end(high, i64::MAX)?))
}

/// Reads a line that only a certain block may have, if this is one.
type OwnLines<'f, P> = &'f mut dyn FnMut(&mut P) -> Result<bool>;

impl<'a> Parser<'a> {
    fn value(&mut self) -> Result<ValueId> {
        self.tokens.eat(",");
        match self.tokens.constant() {
            Some(constant) => Ok(self.ir.constant(constant)),
            None => self.tokens.need("a known name or a constant", |name| self.by_name.get(name).copied()),
        }
    }

    fn values(&mut self) -> Result<Vec<ValueId>> {
        std::iter::from_fn(|| self.tokens.has_operand().then(|| self.value())).collect()
    }

    fn ty(&mut self) -> Result<Option<Type>> {
        let Some(element) = self.tokens.maybe() else { return Ok(None) };
        if !self.tokens.eat("[") {
            return Ok(Some(Type::Scalar(element)));
        }
        let length = self.tokens.maybe();
        self.tokens.expect("]").map(|()| Some(Type::Array { element, length }))
    }

    fn declaration(&mut self) -> Result<Declaration<'a>> {
        let name = self.tokens.name()?;
        if !self.tokens.eat(":") {
            return Ok(Declaration { name, ..Declaration::default() });
        }
        let (ty, range) = (self.ty()?, self.tokens.take(range));
        let def = match self.tokens.one_of(&["at_most", "pinned", "variable"]) {
            Some("at_most") => Some(Def::Pinned { at_most: Some(self.value()?) }),
            Some("pinned") => Some(Def::Pinned { at_most: None }),
            other => other.map(|_| Def::Variable),
        };
        Ok(Declaration { name, ty, range, def })
    }

    fn next_declared(&mut self) -> Result<Declaration<'a>> {
        if self.declared.is_empty() { fail("a result has no name") } else { Ok(self.declared.remove(0)) }
    }

    fn bind(&mut self, name: &'a str, value: ValueId) {
        self.by_name.insert(name, value);
        self.names.insert(value, name.into());
    }

    /// The value for the line's result at this place. `define` then says what it is.
    fn result(&mut self, at: usize) -> Result<ValueId> {
        let Some(declared) = self.declared.get(at) else { return fail("a result has no name") };
        let again = self.by_name.get(declared.name).copied().filter(|&known| self.ir.is_visible(known));
        let Facts { def, ty, range } = Facts::plain();
        Ok(again.unwrap_or_else(|| self.ir.pin(def, ty, range)))
    }

    fn results(&mut self) -> Result<Vec<ValueId>> {
        (0..self.declared.len()).map(|at| self.result(at)).collect()
    }

    fn define(&mut self, results: &[ValueId], implied: Vec<Facts>, scope: Scope) -> Result {
        for (&result, implied) in results.iter().zip(implied.into_iter().chain(std::iter::repeat(Facts::plain()))) {
            let declared = self.next_declared()?;
            let Facts { def, ty, range } = declared.facts(implied);
            self.ir.amend(result, ValueData { def, ty, range, scope, uniform: false });
            self.bind(declared.name, result);
        }
        Ok(())
    }

    fn only_result(&mut self, scope: Scope, implied: impl FnOnce(&Values) -> Facts) -> Result<ValueId> {
        let (result, implied) = (self.result(0)?, implied(&self.ir.values()));
        self.define(&[result], vec![implied], scope).map(|()| result)
    }

    fn begin_line(&mut self) -> Result {
        if self.declared.is_empty() && self.tokens.has_ahead("=") {
            while self.declared.is_empty() || self.tokens.eat(",") {
                let declaration = self.declaration()?;
                self.declared.push(declaration);
            }
            self.tokens.expect("=")?;
        }
        Ok(())
    }

    fn end_line(&mut self) -> Result {
        if self.declared.is_empty() { self.tokens.end_line() } else { fail("there are more names than results") }
    }

    fn line(&mut self, own: OwnLines<Self>) -> Result {
        self.begin_line()?;
        if self.tokens.eat("if") {
            return self.branch();
        } else if self.tokens.eat("loop") {
            self.repetition()?;
        } else if self.tokens.eat("function") {
            self.function()?;
        } else if own(self)? {
        } else if let Some(def) = self.floating()? {
            let declared = self.next_declared()?;
            let Facts { def, ty, range } = declared.facts(implied::floating(&self.ir.values(), def));
            if self.by_name.get(declared.name).is_some_and(|&known| self.ir.is_visible(known)) {
                return fail(format!("`{}` has a value already", declared.name));
            }
            self.bind(declared.name, self.ir.float(def, ty, range));
        } else {
            let op = self.op()?;
            let implied = implied::results(&self.ir.values(), &op);
            self.define(&op.results(), implied, self.ir.scope())?;
            self.ir.push(op);
        }
        self.end_line()
    }

    fn floating(&mut self) -> Result<Option<Def>> {
        if let Some(prim) = self.tokens.prim()? {
            return Ok(Some(Def::Prim(prim, self.values()?.into())));
        }
        let words = ["pack", "input", "item", "part", "first_stream", "empty"];
        Ok(match self.tokens.one_of(&words) {
            Some("pack") => Some(Def::Pack(self.values()?.into())),
            Some("input") => Some(Def::Input { source: self.tokens.word()?, length: self.value()? }),
            Some("item") => Some(Def::Item),
            Some("part") => Some(Def::Part),
            Some("first_stream") => Some(Def::Stream),
            Some(_) => Some(Def::Empty),
            None => self.tokens.maybe().map(Def::Parameter),
        })
    }

    /// Fields are read in the order that they are written here.
    fn op(&mut self) -> Result<Op> {
        let p = self;
        Ok(match p.tokens.name()? {
            "get" => Op::Get { result: p.result(0)?, array: p.value()?, index: p.value()? },
            "update" => Op::Update { result: p.result(0)?, array: p.value()?, index: p.value()?, value: p.value()? },
            "extend" => Op::Extend {
                result: p.result(0)?,
                array: p.value()?,
                from: p.value()?,
                to: p.value()?,
                fill: p.value()?,
            },
            "sort" => Op::Sort { result: p.result(0)?, goal: p.tokens.word()?, array: p.value()?, length: p.value()? },
            "contract" => {
                let [left, right] = [p.is_transposed()?, p.is_transposed()?];
                Op::Contract(Contract {
                    result: p.result(0)?,
                    left: Factor { array: p.value()?, transposed: left },
                    right: Factor { array: p.value()?, transposed: right },
                    rows: p.value()?,
                    inner: p.value()?,
                    columns: p.value()?,
                })
            }
            "bulk" => Op::Bulk(Bulk { results: p.results()?, method: p.tokens.word()?, operands: p.values()? }),
            "draw" => Op::Draw {
                result: p.result(0)?,
                next: p.result(1)?,
                routine: p.tokens.routine()?,
                stream: p.value()?,
                parameters: p.values()?,
            },
            "call" => Op::Call(Call {
                results: (0..p.declared.len()).map(|at| p.result(at)).collect::<Result<_>>()?,
                has_effect: p.tokens.eat("with_effect"),
                function: p.value()?,
                arguments: p.values()?,
            }),
            "check" => Op::Check { site: SiteId(p.tokens.numbered("site")?), condition: p.value()? },
            "step" => {
                let (site, function) = (SiteId(p.tokens.numbered("site")?), ObjectId(p.tokens.numbered("object")?));
                let results = (0..p.declared.len()).map(|at| p.result(at)).collect::<Result<Vec<_>>>()?;
                Op::Step(Step::new(function, site, &p.values()?, &results))
            }
            "claim" => Op::Claim { result: p.result(0)?, size: p.value()? },
            "write" => Op::Write { sink: p.tokens.word()?, index: p.value()?, value: p.value()? },
            other => return fail(format!("`{other}` is no operation, or none that may stand here")),
        })
    }

    fn is_transposed(&mut self) -> Result<bool> {
        if self.tokens.eat("transposed") { Ok(true) } else { self.tokens.expect("plain").map(|()| false) }
    }

    /// Reads from `{` to `}` into the open block, and leaves it.
    fn block(&mut self, own: OwnLines<Self>) -> Result<Block> {
        self.tokens.expect("{")?;
        self.end_line()?;
        while !self.tokens.eat("}") {
            if self.tokens.is_done() {
                return self.tokens.expected("`}`");
            }
            self.line(own)?;
        }
        Ok(self.ir.leave())
    }

    fn branch(&mut self) -> Result {
        let condition = self.value()?;
        self.ir.enter();
        let first = self.block(&mut |_| Ok(false))?;
        self.ir.enter();
        let second = if self.tokens.eat("else") { self.block(&mut |_| Ok(false))? } else { self.ir.leave() };
        self.end_line()?;
        let mut merges = Vec::new();
        while self.begin_line().map(|()| self.tokens.eat("merge"))? {
            let from = [self.value()?, self.value()?];
            merges.push(Merge { result: self.only_result(self.ir.scope(), |it| implied::merged(it, from))?, from });
            self.end_line()?;
        }
        self.ir.push(Op::If(If { condition, arms: [first, second], merges }));
        Ok(())
    }

    fn function(&mut self) -> Result {
        let (declaration, mut parameters, mut results) = (self.declaration()?, vec![], vec![]);
        self.declared.push(declaration);
        let name = self.only_result(self.ir.scope(), |_| Facts::any(Type::Scalar(Scalar::Int)))?;
        self.ir.enter();
        let body = self.block(&mut |p| {
            match p.tokens.one_of(&["take", "give"]) {
                Some("take") => parameters.push(p.only_result(p.ir.scope(), |_| Facts::plain())?),
                Some(_) => results = p.values()?,
                None => return Ok(false),
            }
            Ok(true)
        })?;
        self.ir.push(Op::Function(Function { name, parameters, body, results }));
        Ok(())
    }

    fn repetition(&mut self) -> Result {
        let (outer, declaration) = (self.ir.scope(), self.declaration()?);
        self.declared.push(declaration);
        let count = self.tokens.eat("<").then(|| self.value()).transpose()?;
        let may_not_end = self.tokens.eat("may_not_end");
        self.ir.enter();
        let index = self.only_result(self.ir.scope(), |it| implied::index(it, count))?;
        let (mut initials, mut carried, mut outputs, mut proceed) = (FxHashMap::default(), vec![], vec![], None);
        let body = self.block(&mut |p| {
            match p.tokens.one_of(&["carry", "next", "yield", "while"]) {
                Some("carry") => {
                    let initial = p.value()?;
                    initials.insert(p.only_result(p.ir.scope(), |it| implied::current(it, initial))?, initial);
                }
                Some("next") => {
                    let (current, next) = (p.value()?, p.value()?);
                    let Some(initial) = initials.remove(&current) else { return fail("`next` needs its own `carry`") };
                    let result = p.only_result(outer, |it| implied::last(it, current))?;
                    carried.push(Carried { initial, current, next, result });
                }
                Some("yield") => {
                    let (gather, into) = (p.tokens.word()?, p.tokens.eat("into").then(|| p.value()).transpose()?);
                    let (operands, results) = (p.values()?, p.results()?);
                    let implied = implied::gathered(&p.ir.values(), gather, &operands, into, count);
                    p.define(&results, implied, outer)?;
                    outputs.push(Output { gather, operands, into, results });
                }
                Some(_) => proceed = Some(p.value()?),
                None => return Ok(false),
            }
            Ok(true)
        })?;
        if !initials.is_empty() {
            return fail("a `carry` has no `next`");
        }
        self.ir.push(Op::Loop(Loop { count, index, body, carried, proceed, outputs, may_not_end }));
        Ok(())
    }
}
