//! Writes a kernel, statement by statement.

use super::*;
use crate::ir::{Arithmetic, Const, Precision, Prim, Scalar};
use rustc_hash::FxHashMap;
use std::cell::{RefCell, RefMut};

impl From<Var> for Atom {
    fn from(var: Var) -> Atom {
        Atom::Var(var)
    }
}

macro_rules! constant_atoms {
    ($($rust:ty => $make:expr),*) => {$(
        impl From<$rust> for Atom {
            fn from(value: $rust) -> Atom {
                Atom::Const($make(value))
            }
        }
    )*};
}
constant_atoms!(bool => Const::Bool, i32 => Const::Int, i64 => Const::Long, f64 => Const::double);

/// Its methods take `&self`, so that calls nest as expressions do.
pub struct Writer {
    kernel: RefCell<Kernel>,
    open: RefCell<Vec<BlockId>>,
    /// The first memory of each port.
    globals: RefCell<FxHashMap<Port, MemoryId>>,
    scalars: RefCell<FxHashMap<Port, Var>>,
    /// Whether arithmetic gives the first operand that is NaN, whatever the device would.
    pub passes_nan_on: bool,
}

macro_rules! prim_methods {
    ($($method:ident $prim:ident ($($operand:ident),*);)*) => {$(
        pub fn $method(&self, $($operand: impl Into<Atom>),*) -> Atom {
            self.prim(Prim::$prim, &[$($operand.into()),*])
        }
    )*};
}

impl Arithmetic for Writer {
    type Value = Atom;

    fn constant(&self, constant: Const) -> Atom {
        Atom::Const(constant)
    }

    fn prim(&self, prim: Prim, operands: &[Atom]) -> Atom {
        let constant = |atom: &Atom| if let &Atom::Const(constant) = atom { Some(constant) } else { None };
        let whole = |at: usize| operands.get(at).and_then(constant).and_then(Const::as_whole);
        if let Some(folded) = operands.iter().map(constant).collect::<Option<Vec<_>>>().and_then(|it| prim.fold(&it)) {
            return Atom::Const(folded);
        } else if let (Prim::Select, Some(test)) = (prim, whole(0)) {
            return self.copy(operands[if test != 0 { 1 } else { 2 }]);
        } else if matches!((prim, whole(1)), (Prim::Add, Some(0)) | (Prim::Mul, Some(1))) {
            return self.copy(operands[0]);
        }
        let scalars: Vec<_> = operands.iter().map(|&operand| self.scalar(operand)).collect();
        let scalar = prim.result(&scalars).unwrap_or_else(|| panic!("{prim:?} does not take {scalars:?}"));
        let var =
            self.new_typed_var(VarType { scalar, width: operands.iter().map(|&it| self.width(it)).fold(1, u32::max) });
        self.push(Statement::Let { var, prim, operands: operands.into() });
        if !self.passes_nan_on
            || scalar != Scalar::Double
            || matches!(prim, Prim::Select | Prim::Min | Prim::Max | Prim::Routine(_))
        {
            return var.into();
        }
        let doubles = operands.iter().filter(|&&operand| self.scalar(operand) == Scalar::Double);
        doubles
            .rfold(var.into(), |rest, &operand| self.select(self.prim(Prim::Unordered, &[operand; 2]), operand, rest))
    }

    fn scalar(&self, value: Atom) -> Scalar {
        self.kernel.borrow().type_of(value).scalar
    }
}

impl Writer {
    pub fn new(name: String, group_size: u32, lanes: u32) -> Writer {
        let (root, blocks) = (BlockId(0), vec![Block::default()]);
        let kernel = Kernel {
            name,
            group_size,
            lanes,
            precision: Precision::Double,
            scalars: vec![],
            clock: None,
            vars: vec![],
            memories: vec![],
            blocks,
            root,
        };
        Writer::over(kernel)
    }

    /// Goes on at the end of the root.
    pub fn over(kernel: Kernel) -> Writer {
        let ports =
            kernel.memories.iter().enumerate().rev().filter_map(|(at, it)| Some((it.port()?, MemoryId::new(at))));
        Writer {
            globals: RefCell::new(ports.collect()),
            scalars: RefCell::new(kernel.scalars.iter().copied().collect()),
            open: RefCell::new(vec![kernel.root]),
            kernel: RefCell::new(kernel),
            passes_nan_on: false,
        }
    }

    pub fn finish(self) -> Kernel {
        self.kernel.into_inner()
    }

    pub fn kernel(&self) -> RefMut<'_, Kernel> {
        self.kernel.borrow_mut()
    }

    pub fn new_var(&self, scalar: Scalar) -> Var {
        self.new_typed_var(VarType { scalar, width: 1 })
    }

    pub fn new_typed_var(&self, ty: VarType) -> Var {
        let vars = &mut self.kernel().vars;
        vars.push(ty);
        Var::new(vars.len() - 1)
    }

    pub fn width(&self, value: Atom) -> u32 {
        self.kernel.borrow().type_of(value).width
    }

    pub fn vector(&self, op: VectorOp, operands: &[Atom], ty: VarType) -> Atom {
        let var = self.new_typed_var(ty);
        self.push(Statement::Vector { var, op, operands: operands.into() });
        var.into()
    }

    /// Speaks of the loop whose body is open.
    pub fn unroll(&self, unrolling: Unrolling) {
        self.kernel().blocks[self.current().index()].unrolling = unrolling;
    }

    pub fn current(&self) -> BlockId {
        *self.open.borrow().last().expect("a block is open")
    }

    pub fn push(&self, statement: Statement) {
        self.kernel().blocks[self.current().index()].nodes.push(statement.into());
    }

    /// Has `write` add to the end of a block. In an enclosing one, that is before the statement being written.
    pub fn within<T>(&self, block: BlockId, write: impl FnOnce() -> T) -> T {
        self.open.borrow_mut().push(block);
        let written = write();
        self.open.borrow_mut().pop();
        written
    }

    pub fn block(&self, write: impl FnOnce()) -> BlockId {
        self.kernel().blocks.push(Block::default());
        let block = BlockId::new(self.kernel().blocks.len() - 1);
        self.within(block, write);
        block
    }

    prim_methods! {
        add Add(a, b); sub Sub(a, b); mul Mul(a, b); div Div(a, b); rem Rem(a, b); min Min(a, b); max Max(a, b);
        clamp Clamp(a, low, high); lt Less(a, b); le LessEqual(a, b); eq Equal(a, b); and And(a, b); or Or(a, b);
        not Not(a); select Select(test, a, b);
    }

    pub fn convert(&self, to: Scalar, value: impl Into<Atom>) -> Atom {
        let value = value.into();
        if self.scalar(value) == to { value } else { self.prim(Prim::Convert(to), &[value]) }
    }

    pub fn long(&self, value: impl Into<Atom>) -> Atom {
        self.convert(Scalar::Long, value)
    }

    pub fn declare(&self, value: impl Into<Atom>) -> Var {
        let value = value.into();
        self.declare_as(value, self.width(value))
    }

    pub fn declare_as(&self, value: Atom, width: u32) -> Var {
        let var = self.new_typed_var(VarType { scalar: self.scalar(value), width });
        self.push(Statement::Declare { var, value });
        var
    }

    /// The value as it is now, whatever is assigned later.
    pub fn copy(&self, value: Atom) -> Atom {
        if let Atom::Const(_) = value { value } else { self.declare(value).into() }
    }

    pub fn assign(&self, var: Var, value: impl Into<Atom>) {
        let value = value.into();
        if value != Atom::Var(var) {
            self.push(Statement::Assign { var, value });
        }
    }

    /// Assigns all at once, so that a value may be one of the variables.
    pub fn assign_all(&self, vars: &[Var], values: &[Atom]) {
        let is_changed = |at: usize| matches!(values[at], Atom::Var(var) if vars[..at].contains(&var));
        let values: Vec<_> =
            (0..vars.len()).map(|at| if is_changed(at) { self.copy(values[at]) } else { values[at] }).collect();
        std::iter::zip(vars, values).for_each(|(&var, value)| self.assign(var, value));
    }

    pub fn coordinate(&self, coordinate: Coordinate) -> Atom {
        let var = self.new_var(Scalar::Int);
        self.push(Statement::Coordinate { var, coordinate });
        var.into()
    }

    /// A scalar that the host passes.
    pub fn port(&self, port: Port, scalar: Scalar) -> Atom {
        Atom::Var(*self.scalars.borrow_mut().entry(port).or_insert_with(|| {
            let var = self.new_var(scalar);
            self.kernel().scalars.push((port, var));
            var
        }))
    }

    /// A memory in a buffer of its own.
    pub fn memory(&self, space: Space, element: Scalar) -> MemoryId {
        let memories = &mut self.kernel().memories;
        let id = MemoryId::new(memories.len());
        if let Space::Global(port) = space {
            self.globals.borrow_mut().entry(port).or_insert(id);
        }
        memories.push(Memory { space, element, buffer: BufferId::new(id.index()) });
        id
    }

    /// The one memory for all of what the host passes through `port`.
    pub fn global(&self, port: Port, element: Scalar) -> MemoryId {
        let known = self.globals.borrow().get(&port).copied();
        known.unwrap_or_else(|| self.memory(Space::Global(port), element))
    }

    /// Notes that two memories may overlap.
    pub fn alias(&self, a: MemoryId, b: MemoryId) {
        let memories = &mut self.kernel().memories;
        let (kept, merged) = (memories[a.index()].buffer, memories[b.index()].buffer);
        memories.iter_mut().filter(|memory| memory.buffer == merged).for_each(|memory| memory.buffer = kept);
    }

    pub fn load(&self, memory: MemoryId, index: impl Into<Atom>) -> Atom {
        let (scalar, index) = (self.kernel().memories[memory.index()].element, index.into());
        let var = self.new_typed_var(VarType { scalar, width: self.width(index) });
        self.push(Statement::Load { var, memory, index });
        var.into()
    }

    pub fn store(&self, memory: MemoryId, index: impl Into<Atom>, value: impl Into<Atom>) {
        self.push(Statement::Store { memory, index: index.into(), value: value.into() });
    }

    pub fn atomic(&self, atomic: Atomic, memory: MemoryId, index: usize, value: impl Into<Atom>) -> Atom {
        let var = self.new_var(Scalar::Int);
        self.push(Statement::Atomic { var, atomic, memory, index: (index as i32).into(), value: value.into() });
        var.into()
    }

    pub fn when(&self, condition: Atom, write: impl FnOnce()) {
        match condition {
            Atom::Const(Const::Bool(true)) => write(),
            Atom::Const(_) => {}
            _ => self.push(Statement::If { condition, arms: [self.block(write), self.block(|| {})] }),
        }
    }

    pub fn count(&self, start: impl Into<Atom>, end: impl Into<Atom>, step: impl Into<Atom>, write: impl FnOnce(Atom)) {
        let index = self.new_var(Scalar::Int);
        let (start, end, step) = (start.into(), end.into(), step.into());
        self.push(Statement::For { index, start, end, step, body: self.block(|| write(index.into())) });
    }

    pub fn forever(&self, write: impl FnOnce()) {
        self.push(Statement::Forever { body: self.block(write) });
    }
}
