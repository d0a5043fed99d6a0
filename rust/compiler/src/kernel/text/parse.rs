//! Parses a kernel just as it is written. What is ill-typed or out of place is left to the verifier.

use super::implied::{self, PLAIN};
use crate::ir::text::tokens::{Result, Tokens, fail};
use crate::kernel::verify::At;
use crate::kernel::*;
use rustc_hash::FxHashMap;

pub struct Parsed {
    pub kernel: Kernel,
    pub names: FxHashMap<Var, String>,
    /// The line that each statement begins on.
    pub lines: FxHashMap<At, usize>,
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    w: &'a Writer,
    vars: FxHashMap<&'a str, Var>,
    /// The variables of the open blocks.
    in_scope: Vec<Var>,
    memories: FxHashMap<&'a str, MemoryId>,
    functions: FxHashMap<&'a str, BlockId>,
    names: FxHashMap<Var, String>,
    lines: FxHashMap<At, usize>,
}

/// A name, and its type if the text says it.
type Declaration<'a> = (&'a str, Option<VarType>);

/// A name may be used again once its block has ended. The first line may leave out all that follows the kernel's name.
pub fn parse(text: &str) -> std::result::Result<Parsed, String> {
    let (w, (vars, in_scope, memories, functions, names, lines)) =
        (Writer::new(String::new(), 1, 1), Default::default());
    let mut parser = Parser { tokens: Tokens::new(text), w: &w, vars, in_scope, memories, functions, names, lines };
    parser.kernel().map_err(|error| format!("line {}: {error}", parser.tokens.line()))?;
    let Parser { names, lines, .. } = parser;
    Ok(Parsed { kernel: w.finish(), names, lines })
}

impl<'a> Parser<'a> {
    fn kernel(&mut self) -> Result {
        self.tokens.expect("kernel")?;
        self.w.kernel().name = self.tokens.name()?.into();
        while self.tokens.has_operand() {
            match self.tokens.name()? {
                "group_size" => self.w.kernel().group_size = self.tokens.word()?,
                "lanes" => self.w.kernel().lanes = self.tokens.word()?,
                "precision" => self.w.kernel().precision = self.tokens.word()?,
                other => return fail(format!("a kernel has no `{other}`")),
            }
        }
        self.tokens.end_line()?;
        while !self.tokens.is_done() {
            self.line()?;
        }
        Ok(())
    }

    fn var(&mut self) -> Result<Var> {
        self.tokens.need("a known name", |name| self.vars.get(name).copied())
    }

    fn atom(&mut self) -> Result<Atom> {
        self.tokens.eat(",");
        self.tokens.constant().map_or_else(|| self.var().map(Atom::Var), |constant| Ok(Atom::Const(constant)))
    }

    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let one = |parser: &mut Self| read(parser).inspect(|_| _ = parser.tokens.eat(","));
        std::iter::from_fn(|| self.tokens.has_operand().then(|| one(self))).collect()
    }

    fn after_bar<T>(&mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.tokens.eat("|") { self.list(read) } else { Ok(vec![]) }
    }

    fn memory(&mut self) -> Result<MemoryId> {
        self.tokens.need("a memory", |name| self.memories.get(name).copied())
    }

    fn index(&mut self) -> Result<Atom> {
        self.tokens.expect("[")?;
        let index = self.atom()?;
        self.tokens.expect("]").map(|()| index)
    }

    fn argument(&mut self) -> Result<CallArgument> {
        let is_written = self.tokens.eat("&");
        Ok(match self.memory() {
            Ok(memory) => CallArgument::Memory { memory, offset: self.index()?, is_written },
            Err(_) if is_written => CallArgument::Reference(self.var()?),
            Err(_) => CallArgument::Value(self.atom()?),
        })
    }

    fn space(&mut self) -> Result<Space> {
        Ok(match self.tokens.name()? {
            "global" => Space::Global(self.tokens.word()?),
            "local" => Space::Local(self.tokens.word()?),
            "private" => Space::Private(self.tokens.word()?),
            "constant" => {
                Space::Constant(self.list(|p| p.tokens.constant().map_or_else(|| p.tokens.expected("a constant"), Ok))?)
            }
            other => return fail(format!("`{other}` is no space")),
        })
    }

    fn buffer(&mut self) -> Result<BufferId> {
        self.tokens.numbered("buffer").map(BufferId)
    }

    fn state(&mut self) -> Result<StateId> {
        self.tokens.numbered("s").map(StateId)
    }

    fn later_state(&mut self) -> Result<StateId> {
        self.tokens.expect("->").and_then(|()| self.state())
    }

    fn link(&mut self) -> Result<Link> {
        let uses = ["reads", "writes", "changes"];
        let how = self.tokens.need("`reads`, `writes` or `changes`", |it| uses.contains(&it).then_some(it))?;
        let (buffer, before) = (self.buffer()?, self.state()?);
        let after = (how != "reads").then(|| self.later_state()).transpose()?;
        Ok(Link { buffer, before, after, reads: how != "writes" })
    }

    fn declaration(&mut self, name: &'a str) -> Result<Declaration<'a>> {
        let scalar = self.tokens.eat(":").then(|| self.tokens.word()).transpose()?;
        let width = if self.tokens.eat("*") { self.tokens.word()? } else { 1 };
        self.tokens.expect("=").map(|()| (name, scalar.map(|scalar| VarType { scalar, width })))
    }

    /// The variable of a declaration. `define` then gives it its name and type.
    fn result(&mut self, declared: Option<Declaration>) -> Result<Var> {
        let Some((name, _)) = declared else { return fail("the result has no name") };
        let again = self.vars.get(name).copied().filter(|known| self.in_scope.contains(known));
        Ok(again.unwrap_or_else(|| self.w.new_typed_var(PLAIN)))
    }

    fn define(&mut self, var: Var, (name, ty): Declaration<'a>, implied: VarType) {
        self.w.kernel().vars[var.index()] = ty.unwrap_or(implied);
        self.vars.insert(name, var);
        self.names.insert(var, name.into());
        self.in_scope.push(var);
    }

    fn line(&mut self) -> Result {
        let block = self.w.current();
        self.lines.insert((block, self.w.kernel().nodes(block).len()), self.tokens.line());
        let statement = if self.tokens.eat("for") {
            Some(self.counted_loop()?)
        } else if self.tokens.eat("clock") {
            self.w.kernel().clock = Some(self.var()?);
            None
        } else if self.tokens.is_ahead(1, &[":", "="]) {
            let var = self.var()?;
            self.tokens.expect(":").and_then(|()| self.tokens.expect("="))?;
            Some(Statement::Assign { var, value: self.atom()? })
        } else if self.tokens.has_ahead("=") {
            let name = self.tokens.name()?;
            let declared = self.declaration(name)?;
            self.definition(declared)?
        } else {
            Some(self.statement(None)?)
        };
        if let Some(statement) = statement {
            let links = self.after_bar(Self::link)?;
            self.w.kernel().blocks[block.index()].nodes.push(Node { statement, links });
        }
        self.tokens.end_line()
    }

    /// A port or a memory is no statement.
    fn definition(&mut self, declared: Declaration<'a>) -> Result<Option<Statement>> {
        if self.tokens.eat("port") {
            let (port, var) = (self.tokens.word()?, self.result(Some(declared))?);
            self.w.kernel().scalars.push((port, var));
            self.define(var, declared, PLAIN);
            return Ok(None);
        } else if self.tokens.eat("memory") {
            let memory = self.w.memory(self.space()?, declared.1.unwrap_or(PLAIN).scalar);
            if self.tokens.eat("|") {
                self.w.kernel().memories[memory.index()].buffer = self.buffer()?;
            }
            self.memories.insert(declared.0, memory);
            return Ok(None);
        }
        let statement = self.statement(Some(declared))?;
        let Some(var) = statement.defined() else { return fail("this statement has no result") };
        let implied = implied::type_of(&self.w.kernel(), &statement);
        self.define(var, declared, implied);
        Ok(Some(statement))
    }

    /// Fields are read in the order that they are written here.
    fn statement(&mut self, name: Option<Declaration>) -> Result<Statement> {
        let p = self;
        if let Some(prim) = p.tokens.prim()? {
            return Ok(Statement::Let { var: p.result(name)?, prim, operands: p.list(Self::atom)?.into() });
        }
        Ok(match p.tokens.name()? {
            "declare" => Statement::Declare { var: p.result(name)?, value: p.atom()? },
            "coordinate" => Statement::Coordinate { var: p.result(name)?, coordinate: p.tokens.word()? },
            "vector" => {
                Statement::Vector { var: p.result(name)?, op: p.tokens.word()?, operands: p.list(Self::atom)?.into() }
            }
            "load" => Statement::Load { var: p.result(name)?, memory: p.memory()?, index: p.index()? },
            "store" => Statement::Store { memory: p.memory()?, index: p.index()?, value: p.atom()? },
            "load_run" => {
                Statement::LoadRun { var: p.result(name)?, memory: p.memory()?, index: p.index()?, mask: p.atom()? }
            }
            "store_run" => {
                Statement::StoreRun { memory: p.memory()?, index: p.index()?, value: p.atom()?, mask: p.atom()? }
            }
            "atomic" => Statement::Atomic {
                var: p.result(name)?,
                atomic: p.tokens.word()?,
                memory: p.memory()?,
                index: p.index()?,
                value: p.atom()?,
            },
            "call" => Statement::Call {
                var: p.result(name).ok(),
                routine: p.tokens.routine()?,
                arguments: p.list(Self::argument)?,
            },
            "shuffle" => Statement::Shuffle { var: p.result(name)?, bits: Some(p.tokens.word()?), value: p.atom()? },
            "broadcast" => Statement::Shuffle { var: p.result(name)?, bits: None, value: p.atom()? },
            "if" => Statement::If {
                condition: p.atom()?,
                arms: [p.block()?, if p.tokens.eat("else") { p.block()? } else { p.w.block(|| {}) }],
            },
            "forever" => Statement::Forever { body: p.block()? },
            "break_if" => Statement::BreakIf(p.atom()?),
            "item" => Statement::Item { body: p.block()? },
            "function" => {
                let (name, body) = (p.tokens.name()?, p.block()?);
                p.functions.insert(name, body);
                Statement::Function { body }
            }
            "invoke" => Statement::Invoke { function: p.tokens.need("a function", |it| p.functions.get(it).copied())? },
            word @ ("save" | "restore") => Statement::Keep { state: p.memory()?, is_restored: word == "restore" },
            "leave" => Statement::Leave,
            "barrier" => Statement::Barrier,
            other => return fail(format!("`{other}` is no statement")),
        })
    }

    fn counted_loop(&mut self) -> Result<Statement> {
        let name = self.tokens.name()?;
        let (declared, outer) = (self.declaration(name)?, self.in_scope.len());
        let (index, start, end, step) = (self.result(Some(declared))?, self.atom()?, self.atom()?, self.atom()?);
        let implied = implied::type_of(&self.w.kernel(), &Statement::For { index, start, end, step, body: BlockId(0) });
        self.define(index, declared, implied);
        let body = self.block()?;
        self.in_scope.truncate(outer);
        Ok(Statement::For { index, start, end, step, body })
    }

    fn block(&mut self) -> Result<BlockId> {
        self.tokens.expect("{")?;
        let (w, outer) = (self.w, self.in_scope.len());
        let unrolling = if self.tokens.eat("unroll") { self.tokens.word()? } else { Unrolling::default() };
        let states = self.after_bar(|p| Ok((p.buffer()?, [p.state()?, p.later_state()?])))?;
        self.tokens.end_line()?;
        let block = w.block(|| {});
        w.kernel().blocks[block.index()] = Block { nodes: vec![], unrolling, states };
        while !self.tokens.eat("}") {
            if self.tokens.is_done() {
                return self.tokens.expected("`}`");
            }
            w.within(block, || self.line())?;
        }
        self.in_scope.truncate(outer);
        Ok(block)
    }
}
