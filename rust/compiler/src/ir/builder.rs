//! Makes programs, folding and sharing as it goes. The front end and every pass build through it.

use super::*;
use crate::routines::Routine;
use crate::rules::Parameter;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, Ref, RefCell};

/// Arms with no operations and no more arithmetic than this become selects.
const SPECULATION_BUDGET: usize = 24;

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
    /// The block that took over this one's operations.
    spliced_into: Option<Scope>,
    first_value: ValueId,
}

/// Its methods take `&self`, so that calls nest as expressions do.
pub struct Builder {
    values: RefCell<Values>,
    floating: RefCell<FxHashMap<(Def, Type, Range), ValueId>>,
    gets: RefCell<FxHashMap<[ValueId; 2], ValueId>>,
    /// Arrays whose element is a little arithmetic on its index, as that index and that element.
    pub(super) views: RefCell<FxHashMap<ValueId, [ValueId; 2]>>,
    checks: RefCell<FxHashMap<(ValueId, SiteId), Scope>>,
    scopes: RefCell<Vec<ScopeData>>,
    open: RefCell<Vec<Block>>,
    pub(super) loops: Cell<usize>,
}

impl Default for Builder {
    fn default() -> Builder {
        let (values, floating, gets, views, checks, scopes, open, loops) = Default::default();
        let builder = Builder { values, floating, gets, views, checks, scopes, open, loops };
        builder.enter();
        builder
    }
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
        scopes.push(ScopeData { depth, open: true, spliced_into: None, first_value });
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

    pub fn depth(&self) -> usize {
        self.open.borrow().len()
    }

    pub(super) fn scope(&self) -> Scope {
        self.open.borrow().last().expect("a block is open").scope
    }

    fn resolve(&self, mut scope: Scope) -> Scope {
        while let Some(outer) = self.scopes.borrow()[scope.index()].spliced_into {
            scope = outer;
        }
        scope
    }

    fn is_open(&self, scope: Scope) -> bool {
        self.scopes.borrow()[self.resolve(scope).index()].open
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
        let key = (def, ty, range);
        if let Some(&known) = self.floating.borrow().get(&key) {
            return known;
        }
        let def = key.0.clone();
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
        self.floating.borrow_mut().insert(key, value);
        value
    }

    pub(super) fn pin(&self, def: Def, ty: Type, range: Range) -> ValueId {
        self.add_value(ValueData { def, ty, range, scope: self.scope(), uniform: false })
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
        self.float(Def::Pack(elements), ty, range)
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

    // Operations

    pub fn get(&self, array: ValueId, index: impl Operand) -> ValueId {
        let index = index.value(self);
        let (element, range) = (Type::Scalar(self.scalar(array)), self.range(array));
        match self.def(array) {
            Def::Empty => return self.filler(element, range),
            Def::Pack(elements) => {
                if let Some(picked) = self.pick(&elements, index) {
                    return picked;
                }
            }
            _ => {}
        }
        let view = self.views.borrow().get(&array).copied();
        if let Some([turn, element]) = view {
            return self.substitute(element, turn, index);
        }
        if let Some(&known) = self.gets.borrow().get(&[array, index]).filter(|&&known| self.is_visible(known)) {
            return known;
        }
        let result = self.result(element, if range == Range::NONE { Range::of(element.scalar()) } else { range });
        self.push(Op::Get { result, array, index });
        self.gets.borrow_mut().insert([array, index], result);
        result
    }

    fn substitute(&self, value: ValueId, old: ValueId, new: ValueId) -> ValueId {
        match self.def(value) {
            Def::Prim(prim, operands) if value > old => {
                self.prim(prim, &operands.into_iter().map(|it| self.substitute(it, old, new)).collect::<Vec<_>>())
            }
            _ if value == old => new,
            _ => value,
        }
    }

    /// One of a few scalars, with no memory.
    fn pick(&self, elements: &[ValueId], index: ValueId) -> Option<ValueId> {
        if let Some(index) = self.as_whole(index) {
            return Some(elements[(index.max(0) as usize).min(elements.len() - 1)]);
        }
        let step = |pair: &[ValueId]| bounds::constant_difference(&self.values(), pair[1], pair[0]);
        let is_whole =
            self.scalar(elements[0]) == Scalar::Int && elements.iter().all(|&it| self.range(it).low > i32::MIN.into());
        if let Some(by @ (1 | -1)) = elements.get(..2).filter(|_| is_whole).and_then(step)
            && elements.windows(2).all(|pair| step(pair) == Some(by))
        {
            return Some(if by > 0 { self.add(index, elements[0]) } else { self.sub(elements[0], index) });
        }
        let (&last, others) = elements.split_last()?;
        (elements.len() <= 4 || others.iter().all(|&other| other == last)).then(|| {
            others
                .iter()
                .enumerate()
                .rfold(last, |rest, (at, &value)| self.select(self.eq(index, at as i32), value, rest))
        })
    }

    pub fn update(&self, array: ValueId, index: ValueId, value: ValueId) -> ValueId {
        if let Def::Pack(mut elements) = self.def(array)
            && (elements.len() <= 4 || self.as_const(index).is_some())
        {
            for (at, element) in elements.iter_mut().enumerate() {
                *element = self.select(self.eq(index, at as i32), value, *element);
            }
            return self.pack(self.scalar(array), elements);
        }
        let result = self.variable(self.ty(array), self.range(array).join(self.range(value)));
        self.push(Op::Update { result, array, index, value });
        self.gets.borrow_mut().insert([result, index], value);
        result
    }

    pub fn extend(&self, array: ValueId, from: ValueId, to: ValueId, fill: ValueId) -> ValueId {
        if from == to {
            return array;
        }
        let result = self.variable(self.array_type(self.scalar(array), to), self.range(array).join(self.range(fill)));
        self.push(Op::Extend { result, array, from, to, fill });
        result
    }

    pub fn sort(&self, array: ValueId, length: ValueId, goal: SortGoal) -> ValueId {
        let result = match goal {
            SortGoal::Order => {
                let range = Range::new(0, (self.range(length).high - 1).max(0));
                self.result(self.array_type(Scalar::Int, length), range)
            }
            _ => self.result(self.array_type(Scalar::Double, length), Range::ANY),
        };
        self.push(Op::Sort { result, array, length, goal });
        result
    }

    pub fn contract(&self, left: Factor, right: Factor, [rows, inner, columns]: [ValueId; 3]) -> ValueId {
        let result = self.result(self.array_type(Scalar::Double, self.area(rows, columns)), Range::ANY);
        self.push(Op::Contract(Contract { result, left, right, rows, inner, columns }));
        result
    }

    /// The number drawn, and the stream's next state.
    pub fn draw(&self, routine: Routine, stream: ValueId, parameters: Vec<ValueId>) -> [ValueId; 2] {
        // The only generator of integers draws places.
        let at_most = (routine.result() == Scalar::Int).then(|| self.max(parameters[0], 1));
        let range = at_most.map_or(Range::ANY, |most| Range::new(1, self.range(most).high.max(2)));
        let result = self.pin(Def::Pinned { at_most }, Type::Scalar(routine.result()), range);
        let next = self.result(Type::Scalar(Scalar::Stream), Range::ANY);
        self.push(Op::Draw { result, next, routine, stream, parameters });
        [result, next]
    }

    pub fn check(&self, condition: impl Operand, site: SiteId) {
        let condition = condition.value(self);
        let made = self.checks.borrow().get(&(condition, site)).is_some_and(|&scope| self.is_open(scope));
        if !made && self.as_bool(condition) != Some(false) {
            self.checks.borrow_mut().insert((condition, site), self.scope());
            self.push(Op::Check { condition, site });
        }
    }

    pub fn claim(&self, size: ValueId) -> ValueId {
        let result = self.result(Type::Scalar(Scalar::Int), Range::LENGTH);
        self.push(Op::Claim { result, size });
        result
    }

    pub fn write(&self, sink: Sink, index: impl Operand, value: ValueId) {
        self.push(Op::Write { sink, index: index.value(self), value });
    }

    // Branches

    /// `arm` is called with true and with false, unless the condition is a constant.
    pub fn branch(&self, condition: ValueId, mut arm: impl FnMut(bool) -> Vec<ValueId>) -> Vec<ValueId> {
        if let Some(taken) = self.as_bool(condition) {
            return arm(taken);
        }
        let [(first, from_first), (second, from_second)] = [true, false].map(|taken| {
            self.enter();
            let yielded = arm(taken);
            (self.leave(), yielded)
        });
        self.merge(condition, [first, second], from_first.into_iter().zip(from_second).map(Into::into).collect())
    }

    /// `value()` where `condition` holds, and it is safe to work out; else `otherwise`.
    pub fn guarded(&self, condition: ValueId, otherwise: ValueId, mut value: impl FnMut() -> ValueId) -> ValueId {
        self.branch(condition, |taken| vec![if taken { value() } else { otherwise }])[0]
    }

    /// Joins two finished arms, and gives a result for each pair of values.
    pub fn merge(&self, condition: ValueId, arms: [Block; 2], pairs: Vec<[ValueId; 2]>) -> Vec<ValueId> {
        let only_checks = arms.iter().flat_map(|arm| &arm.ops).all(|op| matches!(op, Op::Check { .. }));
        if only_checks && self.is_cheap(&arms, &pairs) {
            for (arm, taken) in arms.into_iter().zip([condition, self.not(condition)]) {
                for op in arm.ops {
                    if let Op::Check { condition, site } = op {
                        self.check(self.and(taken, condition), site);
                    }
                }
            }
            return pairs.into_iter().map(|[a, b]| if a == b { a } else { self.select(condition, a, b) }).collect();
        }
        let mut merges: Vec<Merge> = Vec::new();
        let results = pairs.into_iter().map(|from @ [a, b]| {
            let is_scalar = !self.ty(a).is_array();
            if a == b {
                return a;
            } else if is_scalar && from.iter().all(|&value| self.was_there_before(value, &arms)) {
                return self.select(condition, a, b);
            } else if let Some(same) = merges.iter().find(|merge| is_scalar && merge.from == from) {
                return same.result;
            }
            let result = self.variable(self.ty(a).join(self.ty(b)), self.range(a).join(self.range(b)));
            merges.push(Merge { result, from });
            result
        });
        let results = results.collect();
        self.push(Op::If(If { condition, arms, merges }));
        results
    }

    fn was_there_before(&self, value: ValueId, arms: &[Block; 2]) -> bool {
        arms.iter().all(|arm| value < self.scopes.borrow()[arm.scope.index()].first_value)
            || self.as_const(value).is_some()
    }

    /// Whether the arithmetic of both arms costs less than a branch.
    fn is_cheap(&self, arms: &[Block; 2], pairs: &[[ValueId; 2]]) -> bool {
        let changed = pairs.iter().filter(|[a, b]| a != b).flatten().copied();
        let mut pending: Vec<_> = changed.chain(arms.iter().flat_map(|arm| &arm.ops).flat_map(Op::operands)).collect();
        if pending.iter().any(|&value| self.ty(value).is_array()) {
            return false;
        }
        let (mut seen, mut cost) = (FxHashSet::default(), 0);
        while let Some(value) = pending.pop().filter(|_| cost <= SPECULATION_BUDGET) {
            if let Def::Prim(prim, operands) = self.def(value)
                && !self.was_there_before(value, arms)
                && seen.insert(value)
            {
                cost += prim.cost();
                pending.extend(operands);
            }
        }
        cost <= SPECULATION_BUDGET
    }
}
