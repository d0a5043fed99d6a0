//! What each variable holds at the point that is being written. The other files add their methods to the emitter.

use super::frame::{Frame, bits};
use crate::arena::Table;
use crate::ir::{Const, Precision, Scalar};
use crate::kernel::{Atom, BlockId, Kernel, Var, VarType};
use jit::{Address, Block, Builder, Condition, Lanes, Op, Stored, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

pub const STREAM_WORDS: usize = 6;

/// A variable's values, part by part. Each part of a stream is six.
pub type Held = Vec<Value>;

pub struct Emitter<'a> {
    pub kernel: &'a Kernel,
    pub outlasting: &'a FxHashSet<Var>,
    pub b: &'a Builder,
    pub frame: &'a mut Frame,
    /// Which build of the routines to call.
    pub of_routines: Lanes,
    /// A variable that is not here is a port, or has not left its home.
    pub held: Table<Var, Held>,
    /// What homes are known to hold.
    pub at_home: Table<Var, Held>,
    /// The conditions that seldom hold.
    pub rare: FxHashSet<Var>,
    /// Where `BreakIf` and `Leave` go.
    pub loop_exits: Vec<Join>,
    pub item_exit: Option<Join>,
    pub changed: FxHashMap<BlockId, Rc<[Var]>>,
}

/// A block at which ways meet, and the variables that may differ between them.
pub struct Join {
    pub block: Block,
    pub vars: Rc<[Var]>,
    pub is_reached: bool,
}

impl<'a> Emitter<'a> {
    pub fn new(
        kernel: &'a Kernel,
        outlasting: &'a FxHashSet<Var>,
        b: &'a Builder,
        frame: &'a mut Frame,
        of_routines: Lanes,
    ) -> Emitter<'a> {
        let (held, at_home, rare, loop_exits, item_exit, changed) = Default::default();
        Emitter { kernel, outlasting, b, frame, of_routines, held, at_home, rare, loop_exits, item_exit, changed }
    }

    pub fn is_single(&self) -> bool {
        self.kernel.precision != Precision::Double
    }

    pub fn parts(&self, width: u32) -> usize {
        width.div_ceil(self.b.lanes as u32) as usize
    }

    /// The type of each of its values. Doubles hold the words of a vector of streams.
    pub fn type_of(&self, ty: VarType) -> Type {
        match (ty.scalar, ty.width) {
            (Scalar::Double, 1) if self.is_single() => Type::Float,
            (Scalar::Double, 1) => Type::Double,
            (_, 1) => Type::Long,
            (Scalar::Double | Scalar::Stream, _) => Type::Doubles,
            (Scalar::Bool, _) => Type::Mask,
            (Scalar::Int | Scalar::Long, _) => Type::Longs,
        }
    }

    pub fn types_of(&self, var: Var) -> Vec<Type> {
        let ty = self.kernel.vars[var.index()];
        vec![self.type_of(ty); self.parts(ty.width) * if ty.scalar == Scalar::Stream { STREAM_WORDS } else { 1 }]
    }

    pub fn values(&mut self, atom: Atom) -> Held {
        let (b, ty) = (self.b, self.type_of(self.kernel.type_of(atom)));
        match atom {
            Atom::Const(Const::Stream(words)) => words.map(|word| b.long((word as i32).into())).into(),
            Atom::Const(constant) => vec![b.constant(ty, bits(constant, self.kernel.precision))],
            Atom::Var(var) => self.held.get(&var).cloned().unwrap_or_else(|| {
                let (types, port) = (self.types_of(var), self.kernel.scalars.iter().find(|it| it.1 == var));
                let offset = port.map(|it| self.frame.ports[&it.0]).unwrap_or_else(|| self.home(var));
                if types.len() > 1 || ty.is_vector() {
                    self.fetch(offset, &types)
                } else {
                    vec![b.argument(ty, offset)]
                }
            }),
        }
    }

    pub fn scalar(&mut self, atom: Atom) -> Value {
        self.values(atom)[0]
    }

    /// The atom as a vector of this width, which may be 1.
    pub fn widened(&mut self, atom: Atom, width: u32) -> Held {
        let (b, ty, values) = (self.b, self.kernel.type_of(atom), self.values(atom));
        if ty.width == width {
            return values;
        }
        let spread = |value: Value| match (ty.scalar, b.as_constant(value)) {
            (Scalar::Bool, Some(truth)) => b.constant(Type::Mask, -truth as u64),
            (Scalar::Bool, None) => b.compare(Condition::Less, b.constant(Type::Longs, 0), b.splat(value)),
            (Scalar::Stream, _) => b.splat(b.convert(Type::Double, b.with(Op::And, value, u32::MAX.into()), false)),
            _ => b.splat(value),
        };
        values.into_iter().map(spread).collect::<Vec<_>>().repeat(self.parts(width))
    }

    pub fn in_frame(&self, offset: i32, stored: Stored) -> Address {
        Address { base: self.b.with(Op::Add, self.b.frame, offset.into()), index: self.b.long(0), stored }
    }

    fn bytes_of(&self, ty: Type) -> usize {
        if ty.is_vector() { 8 * self.b.lanes as usize } else { 8 }
    }

    /// Puts values end to end in the frame.
    pub fn put(&self, offset: i32, values: &[Value]) {
        for (at, &value) in values.iter().enumerate() {
            let value = if self.b.ty(value) == Type::Mask { self.as_number(value) } else { value };
            self.b.store(self.in_frame(offset + (at * self.bytes_of(self.b.ty(value))) as i32, Stored::AsItIs), value);
        }
    }

    pub fn fetch(&self, offset: i32, types: &[Type]) -> Held {
        let fetch = |(at, &ty): (usize, &Type)| {
            self.load_as(ty, |ty| {
                self.b.load(ty, self.in_frame(offset + (at * self.bytes_of(ty)) as i32, Stored::AsItIs))
            })
        };
        types.iter().enumerate().map(fetch).collect()
    }

    /// Memory holds a mask as numbers.
    pub fn load_as(&self, ty: Type, load: impl FnOnce(Type) -> Value) -> Value {
        match ty {
            Type::Mask => self.b.compare(Condition::Less, self.b.constant(Type::Longs, 0), load(Type::Longs)),
            _ => load(ty),
        }
    }

    /// 1 or 0 for a truth.
    pub fn as_number(&self, truth: Value) -> Value {
        let [one, zero] = [1, 0].map(|number| self.b.constant(Type::Longs, number));
        if self.b.ty(truth) == Type::Mask { self.b.select(truth, one, zero) } else { truth }
    }

    pub fn home(&mut self, var: Var) -> i32 {
        let bytes = self.types_of(var).into_iter().map(|ty| self.bytes_of(ty)).sum();
        self.frame.home(var, bytes)
    }
}
