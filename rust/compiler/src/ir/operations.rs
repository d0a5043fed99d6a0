//! Building the operations that have no block of their own. Reads and checks are shared, and short arrays stay scalars.

use super::builder::Costly;
use super::*;
use crate::parameter::ObjectId;
use crate::routines::Routine;
use rustc_hash::FxHashMap;

impl Builder {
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
            return self.substitute(element, turn, &mut FxHashMap::from_iter([(turn, index)]));
        }
        if let Some(&known) = self.gets.borrow().get(&[array, index]).filter(|&&known| self.is_visible(known)) {
            return known;
        }
        let result = self.result(element, if range == Range::NONE { Range::of(element.scalar()) } else { range });
        self.push(Op::Get { result, array, index });
        self.gets.borrow_mut().insert([array, index], result);
        result
    }

    /// `value` anew, with what is `known` in the place of `turn` and of each part that has been done.
    fn substitute(&self, value: ValueId, turn: ValueId, known: &mut FxHashMap<ValueId, ValueId>) -> ValueId {
        if let Some(&new) = known.get(&value) {
            return new;
        }
        let new = match self.def(value) {
            Def::Prim(prim, operands) if value > turn => {
                self.prim(prim, &operands.into_iter().map(|it| self.substitute(it, turn, known)).collect::<Vec<_>>())
            }
            _ => value,
        };
        known.insert(value, new);
        new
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
            return self.pack(self.scalar(array), elements.to_vec());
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

    /// The range of the places in an array.
    pub(super) fn places(&self, length: ValueId) -> Range {
        Range::new(0, (self.range(length).high - 1).max(0))
    }

    /// The results of an earlier operation that is the same, or else those of `make`.
    pub(super) fn once(&self, kind: Costly, operands: &[ValueId], make: impl FnOnce() -> Vec<ValueId>) -> Vec<ValueId> {
        let key = (kind, operands.to_vec());
        let known = self.costly.borrow().get(&key).filter(|results| self.is_visible(results[0])).cloned();
        let results = known.unwrap_or_else(make);
        self.costly.borrow_mut().insert(key, results.clone());
        results
    }

    pub fn sort(&self, array: ValueId, length: ValueId, goal: SortGoal) -> ValueId {
        self.once(Costly::Sort(goal), &[array, length], || {
            let result = match goal {
                SortGoal::Order => self.result(self.array_type(Scalar::Int, length), self.places(length)),
                _ => self.result(self.array_type(Scalar::Double, length), self.range(array)),
            };
            self.push(Op::Sort { result, array, length, goal });
            vec![result]
        })[0]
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

    /// Gives so many `results`, whose lengths end the `operands`: see `Step::operands`.
    pub fn step(&self, function: ObjectId, site: SiteId, operands: &[ValueId], results: usize) -> Vec<ValueId> {
        let result = |&length: &ValueId| self.result(self.array_type(Scalar::Double, length), Range::ANY);
        let results: Vec<_> = operands[operands.len() - results..].iter().map(result).collect();
        self.push(Op::Step(Step::new(function, site, operands, &results)));
        results
    }

    /// Stops the item at a step that cannot be taken, and gives results of these lengths to go on with.
    pub fn forgo_step(&self, site: SiteId, lengths: &[ValueId]) -> Vec<ValueId> {
        self.check(true, site);
        lengths.iter().map(|&length| self.tabulate(length, |_| self.of(0.0))).collect()
    }

    pub fn check(&self, condition: impl Operand, site: SiteId) {
        let condition = condition.value(self);
        let made = self.checks.borrow().get(&(condition, site)).is_some_and(|&scope| self.is_open(scope));
        if !made && self.makes_checks.get() && self.as_bool(condition) != Some(false) {
            self.checks.borrow_mut().insert((condition, site), self.scope());
            self.push(Op::Check { condition, site });
        }
    }

    pub fn making_checks<T>(&self, makes_checks: bool, build: impl FnOnce() -> T) -> T {
        let made_checks = self.makes_checks.replace(makes_checks);
        let built = build();
        self.makes_checks.set(made_checks);
        built
    }

    pub fn claim(&self, size: ValueId) -> ValueId {
        let result = self.result(Type::Scalar(Scalar::Int), Range::LENGTH);
        self.push(Op::Claim { result, size });
        result
    }

    pub fn write(&self, sink: Sink, index: impl Operand, value: ValueId) {
        self.push(Op::Write { sink, index: index.value(self), value });
    }
}

impl Contract {
    /// Where each factor has term `k` of a cell, given the rows, the inner extent and the columns.
    pub fn places(
        &self,
        ir: &Builder,
        [rows, inner, columns]: [ValueId; 3],
        cell: ValueId,
        k: ValueId,
    ) -> [ValueId; 2] {
        let (row, column) = (ir.rem(cell, rows), ir.div(cell, rows));
        [
            if self.left.transposed { ir.flat(k, row, inner) } else { ir.flat(row, k, rows) },
            if self.right.transposed { ir.flat(column, k, columns) } else { ir.flat(k, column, inner) },
        ]
    }
}
