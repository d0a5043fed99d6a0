//! Writes a function from structured code. An operation with no effect is made once, before the loops that it does not
//! depend on.

use crate::form::*;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// A value that leaves more loops than this holds a register for long, and saves little.
const MOST_LOOPS_LEFT: usize = 2;

/// Its methods take `&self`, so that calls nest as expressions do.
pub struct Builder {
    pub lanes: Lanes,
    /// The function's parameter.
    pub frame: Value,
    state: RefCell<State>,
}

struct State {
    function: Function,
    origins: Vec<Origin>,
    constants: FxHashMap<(Type, u64), Value>,
    made: FxHashMap<(Op, Type, Values), Value>,
    /// `None` after a block has ended.
    here: Option<Place>,
    is_scope_open: Vec<bool>,
    scope: usize,
    /// Where each open loop begins, and whether operations may leave it.
    loops: Vec<(Place, bool)>,
}

#[derive(Clone, Copy, PartialEq)]
struct Place {
    block: Block,
    scope: usize,
    /// The number of loops around it.
    depth: usize,
}

struct Origin {
    place: Place,
    /// Its instruction's place in the block.
    position: Option<usize>,
}

const TOP: Place = Place { block: Block(0), scope: 0, depth: 0 };

impl State {
    fn value(&mut self, data: ValueData, origin: Origin) -> Value {
        self.function.values.push(data);
        self.origins.push(origin);
        Value(self.origins.len() as u32 - 1)
    }

    fn here(&self) -> Place {
        Place { scope: self.scope, depth: self.loops.len(), ..self.here.expect("a block is open") }
    }

    fn push(&mut self, place: Place, op: Op, ty: Option<Type>, operands: &[Value]) -> Option<Value> {
        let position = Some(self.function[place.block].instructions.len());
        let result = ty.map(|ty| self.value(ValueData { ty, constant: None }, Origin { place, position }));
        self.function[place.block].instructions.push(Instruction { op, operands: operands.into(), result });
        result
    }

    fn best_place(&self, op: Op, operands: &[Value]) -> Place {
        let here = self.here();
        if matches!(op, Op::Div | Op::Sqrt) || self.function[here.block].is_cold {
            return here;
        }
        let least = operands.iter().map(|it| self.origins[it.0 as usize].place.depth).max().unwrap_or(0);
        let left = self.loops.iter().skip(least).rev().take(MOST_LOOPS_LEFT).take_while(|(_, may_leave)| *may_leave);
        left.last().map_or(here, |&(place, _)| place)
    }

    fn end(&mut self, end: End) {
        let block = self.here.take().expect("a block is open").block;
        self.function[block].end = Some(end);
    }
}

impl Builder {
    pub fn new(lanes: Lanes) -> Builder {
        let (frame, function) = (Value(0), Function { lanes, values: vec![], blocks: vec![], order: vec![] });
        let state = State {
            function,
            origins: vec![],
            constants: FxHashMap::default(),
            made: FxHashMap::default(),
            here: None,
            is_scope_open: vec![true],
            scope: 0,
            loops: vec![],
        };
        let builder = Builder { lanes, frame, state: RefCell::new(state) };
        builder.enter(builder.block(false), &[Type::Long]);
        builder
    }

    /// Ends the open block by returning `result`.
    pub fn finish(self, result: Value) -> Function {
        let mut state = self.state.into_inner();
        if state.here.is_some() {
            state.end(End::Return(result));
        }
        crate::prune::run(&mut state.function);
        state.function
    }

    pub fn ty(&self, value: Value) -> Type {
        self.state.borrow().function[value].ty
    }

    /// A vector has these bits in each lane.
    pub fn constant(&self, ty: Type, bits: u64) -> Value {
        let state = &mut *self.state.borrow_mut();
        let known = state.constants.get(&(ty, bits)).copied();
        known.unwrap_or_else(|| {
            let value = state.value(ValueData { ty, constant: Some(bits) }, Origin { place: TOP, position: None });
            *state.constants.entry((ty, bits)).or_insert(value)
        })
    }

    pub fn long(&self, number: i64) -> Value {
        self.constant(Type::Long, number as u64)
    }

    pub fn as_constant(&self, value: Value) -> Option<i64> {
        self.state.borrow().function[value].constant.map(|bits| bits as i64)
    }

    pub(crate) fn maker(&self, value: Value) -> Option<(Op, Values)> {
        let state = self.state.borrow();
        let Origin { place, position } = state.origins[value.0 as usize];
        let instruction = &state.function[place.block].instructions[position?];
        Some((instruction.op, instruction.operands.clone()))
    }

    pub(crate) fn depth(&self, value: Value) -> usize {
        self.state.borrow().origins[value.0 as usize].place.depth
    }

    /// Whether it was made in the open block, and nothing since may have written memory.
    pub(crate) fn is_fresh(&self, value: Value) -> bool {
        let state = self.state.borrow();
        let Origin { place, position } = state.origins[value.0 as usize];
        let since = &state.function[place.block].instructions[position.unwrap_or(0)..];
        place.block == state.here().block && !since.iter().any(|it| matches!(it.op, Op::Store(_) | Op::Call))
    }

    /// An operation with no effect, as it is given.
    pub(crate) fn pure(&self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let (state, key) = (&mut *self.state.borrow_mut(), (op, ty, Values::from(operands)));
        let known = state.made.get(&key).filter(|it| state.is_scope_open[state.origins[it.0 as usize].place.scope]);
        known.copied().unwrap_or_else(|| {
            let value = state.push(state.best_place(op, operands), op, Some(ty), operands).expect("it has a type");
            state.made.insert(key, value);
            value
        })
    }

    /// An operation that keeps its place among the others.
    pub(crate) fn ordered(&self, op: Op, ty: Option<Type>, operands: &[Value]) -> Option<Value> {
        let state = &mut *self.state.borrow_mut();
        state.push(state.here(), op, ty, operands)
    }

    pub fn call(&self, function: Value, arguments: &[Value], result: Option<Type>) -> Option<Value> {
        self.ordered(Op::Call, result, &[&[function], arguments].concat())
    }

    /// A block that is made in a cold one is cold too.
    pub fn block(&self, is_cold: bool) -> Block {
        let state = &mut *self.state.borrow_mut();
        let is_cold = is_cold || state.here.is_some_and(|here| state.function[here.block].is_cold);
        state.function.blocks.push(BlockData { is_cold, ..BlockData::default() });
        Block(state.function.blocks.len() as u32 - 1)
    }

    /// Opens a block, and gives its parameters.
    pub fn enter(&self, block: Block, types: &[Type]) -> Vec<Value> {
        let state = &mut *self.state.borrow_mut();
        assert!(state.here.replace(Place { block, ..TOP }).is_none(), "the last block has not ended");
        state.function.order.push(block);
        let place = state.here();
        let parameter = |&ty: &Type| state.value(ValueData { ty, constant: None }, Origin { place, position: None });
        let parameters: Vec<_> = types.iter().map(parameter).collect();
        state.function[block].parameters = parameters.clone();
        parameters
    }

    /// False from the end of one block until the next is entered.
    pub fn is_open(&self) -> bool {
        self.state.borrow().here.is_some()
    }

    pub fn jump(&self, to: Block, arguments: Vec<Value>) {
        self.state.borrow_mut().end(End::Jump(to, arguments));
    }

    /// Ends the open block, and gives the blocks for when `truth` holds and for when it does not.
    pub fn branch(&self, truth: Value, are_cold: [bool; 2]) -> [Block; 2] {
        let ([yes, no], (condition, operands, holds)) = (are_cold.map(|it| self.block(it)), self.test(truth));
        self.state.borrow_mut().end(End::Branch(condition, operands, if holds { [yes, no] } else { [no, yes] }));
        [yes, no]
    }

    /// Code that some way to what follows it passes by.
    pub fn scope<T>(&self, write: impl FnOnce() -> T) -> T {
        let outer = {
            let state = &mut *self.state.borrow_mut();
            state.is_scope_open.push(true);
            std::mem::replace(&mut state.scope, state.is_scope_open.len() - 1)
        };
        let written = write();
        let state = &mut *self.state.borrow_mut();
        state.is_scope_open[std::mem::replace(&mut state.scope, outer)] = false;
        written
    }

    /// A loop whose first block has `initial` as its parameters. `write` gets that block and those.
    pub fn repeat(&self, initial: Vec<Value>, may_hoist: bool, write: impl FnOnce(Block, Vec<Value>)) {
        let (head, before) = (self.block(false), self.state.borrow().here());
        let types: Vec<_> = initial.iter().map(|&value| self.ty(value)).collect();
        self.jump(head, initial);
        self.state.borrow_mut().loops.push((before, may_hoist));
        self.scope(|| write(head, self.enter(head, &types)));
        self.state.borrow_mut().loops.pop();
    }

    /// The values of one arm or of the other. `write` is told whether `truth` holds.
    pub fn either(&self, truth: Value, are_cold: [bool; 2], write: impl Fn(bool) -> Vec<Value>) -> Vec<Value> {
        let (after, mut types) = (self.block(false), Vec::new());
        for (arm, holds) in std::iter::zip(self.branch(truth, are_cold), [true, false]) {
            self.scope(|| {
                self.enter(arm, &[]);
                let values = write(holds);
                types = values.iter().map(|&value| self.ty(value)).collect();
                self.jump(after, values);
            });
        }
        self.enter(after, &types)
    }
}
