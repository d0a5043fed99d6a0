//! Makes programs, folding and sharing as it goes. The front end and every pass build through it.

use super::*;
use crate::arena::hash_at;
use crate::parameter::Parameter;
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::cell::{Cell, Ref, RefCell};
use std::hash::BuildHasher;

/// A value, or a Rust constant that stands for one.
pub trait Operand: Copy {
    fn value(self, ir: &Builder) -> ValueId;
}

impl Operand for ValueId {
    fn value(self, _: &Builder) -> ValueId {
        self
    }
}

macro_rules! constant_operands {
    ($($rust:ty => $make:expr),*) => {$(
        impl Operand for $rust {
            fn value(self, ir: &Builder) -> ValueId {
                ir.constant($make(self))
            }
        }
    )*};
}
constant_operands!(bool => Const::Bool, i32 => Const::Int, i64 => Const::Long, f64 => Const::double);

struct ScopeData {
    depth: u32,
    open: bool,
    is_loop: bool,
    /// The block that took over this one's operations.
    spliced_into: Option<Scope>,
    first_value: ValueId,
}

/// What a caller must know of a function.
#[derive(Clone)]
pub(super) struct Callee {
    pub results: Vec<(Type, Range)>,
    pub has_effect: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Costly {
    Sort(SortGoal),
    Bulk(Method),
}

/// With its operands.
type Computation = (Costly, Vec<ValueId>);

/// Its methods take `&self`, so that calls nest as expressions do.
pub struct Builder {
    values: RefCell<Values>,
    /// Each floating value, with its `hash_of`. A table that held their definitions too would soon outgrow the cache.
    floating: RefCell<HashTable<(u32, ValueId)>>,
    pub(super) gets: RefCell<FxHashMap<[ValueId; 2], ValueId>>,
    /// Arrays whose element is a little arithmetic on its index, as that index and that element.
    pub(super) views: RefCell<FxHashMap<ValueId, [ValueId; 2]>>,
    /// The results of each sort and bulk operation.
    pub(super) costly: RefCell<FxHashMap<Computation, Vec<ValueId>>>,
    pub(super) checks: RefCell<FxHashMap<(ValueId, SiteId), Scope>>,
    pub(super) callees: RefCell<FxHashMap<ValueId, Callee>>,
    pub(super) makes_checks: Cell<bool>,
    scopes: RefCell<Vec<ScopeData>>,
    open: RefCell<Vec<Block>>,
    pub(super) loops: Cell<usize>,
}

impl Default for Builder {
    fn default() -> Builder {
        let (values, floating, gets, views, costly, checks, callees, scopes, open, loops) = Default::default();
        let builder = Builder {
            values,
            floating,
            gets,
            views,
            costly,
            checks,
            callees,
            makes_checks: true.into(),
            scopes,
            open,
            loops,
        };
        builder.enter();
        builder
    }
}

/// Its low bits follow the newest operand, so that values which are made together are sought together.
fn hash_of(def: &Def, ty: Type, range: Range) -> u32 {
    let hash = FxBuildHasher.hash_one((def, ty, range)) as u32;
    let Def::Prim(_, operands) = def else { return hash };
    operands.iter().max().map_or(hash, |newest| (hash & 0xfe00_003f).wrapping_add(newest.0.wrapping_mul(2)))
}

fn spread(hash: u32) -> u64 {
    hash_at(hash, hash >> 25)
}

macro_rules! prim_methods {
    ($($method:ident $prim:ident ($($operand:ident),*);)*) => {$(
        pub fn $method(&self, $($operand: impl Operand),*) -> ValueId {
            self.prim(Prim::$prim, &[$($operand.value(self)),*])
        }
    )*};
}

impl Builder {
    pub fn finish(&self) -> Program {
        let body = self.leave();
        let mut values = self.values.take();
        for value in &mut values.0 {
            value.scope = self.resolve(value.scope);
        }
        Program { values, body }
    }

    /// Growing is slow where a program does not fit the cache.
    pub fn reserve(&self, values: usize) {
        self.values.borrow_mut().0.reserve(values);
        self.floating.borrow_mut().reserve(values, |&(hash, _)| spread(hash));
    }

    pub fn values(&self) -> Ref<'_, Values> {
        self.values.borrow()
    }

    pub fn size(&self) -> usize {
        self.values().0.len()
    }

    pub fn def(&self, value: ValueId) -> Def {
        self.values()[value].def.clone()
    }

    pub fn ty(&self, value: ValueId) -> Type {
        self.values()[value].ty
    }

    pub fn scalar(&self, value: ValueId) -> Scalar {
        self.ty(value).scalar()
    }

    pub fn range(&self, value: ValueId) -> Range {
        self.values()[value].range
    }

    pub fn is_uniform(&self, value: ValueId) -> bool {
        self.values()[value].uniform
    }

    pub fn as_const(&self, value: ValueId) -> Option<Const> {
        self.values().constant(value)
    }

    pub fn as_whole(&self, value: ValueId) -> Option<i64> {
        self.values().whole(value)
    }

    pub fn as_bool(&self, value: ValueId) -> Option<bool> {
        self.as_whole(value).map(|whole| whole != 0)
    }

    /// The length, if it is a constant small enough to unroll.
    pub fn as_small(&self, length: ValueId) -> Option<usize> {
        self.as_whole(length).map(|length| length as usize).filter(|&length| length <= SMALL)
    }

    pub fn made_by<const N: usize>(&self, prim: Prim, value: ValueId) -> Option<[ValueId; N]> {
        self.values().made_by(prim, value)
    }

    // Blocks

    pub fn enter(&self) {
        let mut scopes = self.scopes.borrow_mut();
        let mut open = self.open.borrow_mut();
        let (depth, first_value) = (open.len() as u32, ValueId::new(self.size()));
        open.push(Block { scope: Scope::new(scopes.len()), ops: Vec::new() });
        scopes.push(ScopeData { depth, open: true, is_loop: false, spliced_into: None, first_value });
    }

    pub fn leave(&self) -> Block {
        let block = self.open.borrow_mut().pop().expect("a block is open");
        self.scopes.borrow_mut()[block.scope.index()].open = false;
        block
    }

    /// Opens a block again, where it was first made.
    pub fn resume(&self, block: Block) {
        self.scopes.borrow_mut()[block.scope.index()].open = true;
        self.open.borrow_mut().push(block);
    }

    /// Moves a block's operations to the end of the open one.
    pub fn splice(&self, block: Block) {
        self.scopes.borrow_mut()[block.scope.index()].spliced_into = Some(self.scope());
        block.ops.into_iter().for_each(|op| self.push(op));
    }

    pub(super) fn enter_loop(&self) {
        self.enter();
        self.scopes.borrow_mut()[self.scope().index()].is_loop = true;
    }

    pub fn is_in_loop(&self) -> bool {
        self.open.borrow().iter().any(|block| self.scopes.borrow()[block.scope.index()].is_loop)
    }

    pub fn depth(&self) -> usize {
        self.open.borrow().len()
    }

    pub fn scope(&self) -> Scope {
        self.open.borrow().last().expect("a block is open").scope
    }

    fn resolve(&self, mut scope: Scope) -> Scope {
        while let Some(outer) = self.scopes.borrow()[scope.index()].spliced_into {
            scope = outer;
        }
        scope
    }

    pub fn is_open(&self, scope: Scope) -> bool {
        self.scopes.borrow()[self.resolve(scope).index()].open
    }

    pub fn makes_checks(&self) -> bool {
        self.makes_checks.get()
    }

    pub fn is_visible(&self, value: ValueId) -> bool {
        self.is_open(self.values()[value].scope)
    }

    /// Whether the value belongs to the innermost open block.
    pub fn is_local(&self, value: ValueId) -> bool {
        self.resolve(self.values()[value].scope) == self.scope()
    }

    /// How many loops with operations in them have been made. It measures how much code there is.
    pub fn loops(&self) -> usize {
        self.loops.get()
    }

    pub(super) fn push(&self, op: Op) {
        self.open.borrow_mut().last_mut().expect("a block is open").ops.push(op);
    }

    // Floating values

    fn add_value(&self, data: ValueData) -> ValueId {
        let mut values = self.values.borrow_mut();
        values.0.push(data);
        ValueId::new(values.0.len() - 1)
    }

    pub fn float(&self, def: Def, ty: Type, range: Range) -> ValueId {
        let hash = hash_of(&def, ty, range);
        let is_same = |it: &ValueData| it.def == def && it.ty == ty && it.range == range;
        let is_known = |&(own, value): &(u32, ValueId)| own == hash && is_same(&self.values()[value]);
        if let Some(&(_, known)) = self.floating.borrow().find(spread(hash), is_known) {
            return known;
        }
        let (scope, uniform) = match &def {
            Def::Prim(_, operands) | Def::Pack(operands) => {
                let values = self.values();
                let scopes = operands.iter().map(|&operand| self.resolve(values[operand].scope));
                let scope = scopes.max_by_key(|scope| self.scopes.borrow()[scope.index()].depth);
                let foldable = !matches!(def, Def::Pack(_) | Def::Prim(Prim::Routine(_), _));
                (scope.unwrap_or(Scope::ROOT), foldable && operands.iter().all(|&operand| values[operand].uniform))
            }
            other => (Scope::ROOT, matches!(other, Def::Const(_) | Def::Parameter(_))),
        };
        let value = self.add_value(ValueData { def, ty, range, scope, uniform });
        self.floating.borrow_mut().insert_unique(spread(hash), (hash, value), |it| spread(it.0));
        value
    }

    pub(super) fn pin(&self, def: Def, ty: Type, range: Range) -> ValueId {
        self.add_value(ValueData { def, ty, range, scope: self.scope(), uniform: false })
    }

    /// For the parser, which learns what a result is only from the whole operation.
    pub(super) fn amend(&self, value: ValueId, data: ValueData) {
        self.values.borrow_mut().0[value.index()] = data;
    }

    /// The result of an operation, in the open block.
    pub(super) fn result(&self, ty: Type, range: Range) -> ValueId {
        self.pin(Def::Pinned { at_most: None }, ty, range)
    }

    /// A result that merges or changes other values.
    pub(super) fn variable(&self, ty: Type, range: Range) -> ValueId {
        if ty.is_array() { self.pin(Def::Variable, ty, range) } else { self.result(ty, range) }
    }

    pub fn constant(&self, constant: Const) -> ValueId {
        let range = match constant {
            Const::Int(whole) => Range::new(whole.into(), whole.into()),
            Const::Long(whole) => Range::new(whole, whole),
            Const::Double(bits) if bits as i64 >= 0 || f64::from_bits(bits).is_nan() => Range::NEVER_NEGATIVE,
            _ => Range::ANY,
        };
        self.float(Def::Const(constant), Type::Scalar(constant.scalar()), range)
    }

    pub fn of(&self, operand: impl Operand) -> ValueId {
        operand.value(self)
    }

    pub fn parameter(&self, parameter: Parameter, scalar: Scalar, range: Range) -> ValueId {
        self.float(Def::Parameter(parameter), Type::Scalar(scalar), range)
    }

    pub fn items(&self) -> ValueId {
        self.parameter(Parameter::Items, Scalar::Int, Range::new(1, MAX_LENGTH.into()))
    }

    pub fn item(&self) -> ValueId {
        self.items();
        self.float(Def::Item, Type::Scalar(Scalar::Int), Range::new(0, i64::from(MAX_LENGTH) - 1))
    }

    pub fn array_type(&self, element: Scalar, length: ValueId) -> Type {
        Type::Array { element, length: self.as_whole(length).map(|length| length as u32) }
    }

    pub fn empty(&self, element: Scalar) -> ValueId {
        self.float(Def::Empty, Type::Array { element, length: None }, Range::NONE)
    }

    pub fn pack(&self, element: Scalar, elements: Vec<ValueId>) -> ValueId {
        if elements.is_empty() {
            return self.empty(element);
        }
        let range = elements.iter().fold(Range::NONE, |range, &value| range.join(self.range(value)));
        let ty = Type::Array { element, length: Some(elements.len() as u32) };
        self.float(Def::Pack(elements.into()), ty, range)
    }

    prim_methods! {
        add Add(a, b); sub Sub(a, b); mul Mul(a, b); div Div(a, b); rem Rem(a, b); neg Neg(a); fma Fma(a, b, c);
        min Min(a, b); max Max(a, b); clamp Clamp(a, low, high); lt Less(a, b); le LessEqual(a, b); eq Equal(a, b);
        and And(a, b); or Or(a, b); xor Xor(a, b); not Not(a); select Select(test, a, b);
        flat Flat(row, column, rows); area Area(rows, columns); unordered Unordered(a, b);
    }

    pub fn ne(&self, a: impl Operand, b: impl Operand) -> ValueId {
        self.not(self.eq(a, b))
    }

    pub fn is_nan(&self, value: ValueId) -> ValueId {
        self.unordered(value, value)
    }

    pub fn is_finite(&self, value: ValueId) -> ValueId {
        self.lt(self.math(Math::Abs, value), f64::INFINITY)
    }

    pub fn convert(&self, to: Scalar, value: ValueId) -> ValueId {
        self.prim(Prim::Convert(to), &[value])
    }

    pub fn math(&self, function: Math, value: ValueId) -> ValueId {
        self.prim(Prim::Math(function), &[value])
    }

    pub fn all(&self, conditions: impl IntoIterator<Item = ValueId>) -> ValueId {
        conditions.into_iter().fold(self.of(true), |all, condition| self.and(all, condition))
    }

    pub fn any(&self, conditions: impl IntoIterator<Item = ValueId>) -> ValueId {
        conditions.into_iter().fold(self.of(false), |any, condition| self.or(any, condition))
    }

    /// Some value of this type and range, for a path on which it is never read.
    pub fn filler(&self, ty: Type, range: Range) -> ValueId {
        let scalar = || {
            self.constant(Const::whole(
                ty.scalar(),
                if range == Range::NONE { 0 } else { 0.max(range.low).min(range.high) },
            ))
        };
        match ty {
            Type::Scalar(_) => scalar(),
            Type::Array { element, length: Some(length) } if length as usize <= SMALL => {
                self.pack(element, vec![scalar(); length as usize])
            }
            Type::Array { .. } => self.float(Def::Empty, ty, Range::NONE),
        }
    }

    pub(super) fn was_there_before(&self, value: ValueId, arms: &[Block; 2]) -> bool {
        arms.iter().all(|arm| value < self.scopes.borrow()[arm.scope.index()].first_value)
            || self.as_const(value).is_some()
    }
}

impl Arithmetic for Builder {
    type Value = ValueId;

    fn constant(&self, constant: Const) -> ValueId {
        Builder::constant(self, constant)
    }

    fn prim(&self, prim: Prim, operands: &[ValueId]) -> ValueId {
        Builder::prim(self, prim, operands)
    }

    fn scalar(&self, value: ValueId) -> Scalar {
        Builder::scalar(self, value)
    }
}
