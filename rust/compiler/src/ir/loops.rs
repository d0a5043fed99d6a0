//! Building loops. Short ones over Rust closures are unrolled on the spot.

use super::*;

/// The most values that the element of a view is made of.
const VIEW_BUDGET: usize = 24;

/// A loop whose body is the builder's open block.
pub struct OpenLoop {
    pub index: ValueId,
    pub may_not_end: bool,
    count: Option<ValueId>,
    /// Initial and current values.
    carried: Vec<[ValueId; 2]>,
    outputs: Vec<(Gather, Vec<ValueId>, Option<ValueId>)>,
}

impl OpenLoop {
    /// Returns the output's place among the loop's.
    pub fn gather(&mut self, gather: Gather, operands: Vec<ValueId>) -> usize {
        self.gather_into(gather, operands, None)
    }

    pub fn gather_into(&mut self, gather: Gather, operands: Vec<ValueId>, into: Option<ValueId>) -> usize {
        let output = (gather, operands, into);
        self.outputs.iter().position(|known| *known == output).unwrap_or_else(|| {
            self.outputs.push(output);
            self.outputs.len() - 1
        })
    }
}

pub struct LoopResults {
    pub carried: Vec<ValueId>,
    pub outputs: Vec<Vec<ValueId>>,
}

impl Builder {
    pub fn open_loop(&self, count: Option<ValueId>) -> OpenLoop {
        self.enter_loop();
        let turns = count.map_or(Range::LENGTH.high, |count| self.range(count).high);
        let index = self.pin(Def::Index { count }, Type::Scalar(Scalar::Int), Range::new(0, (turns - 1).max(0)));
        OpenLoop { index, may_not_end: false, count, carried: Vec::new(), outputs: Vec::new() }
    }

    /// A value that passes from turn to turn, always within `range`.
    pub fn carry(&self, open: &mut OpenLoop, initial: ValueId, ty: Type, range: Range) -> ValueId {
        let current = self.variable(ty, range);
        open.carried.push([initial, current]);
        current
    }

    pub fn close_loop(&self, open: OpenLoop, nexts: Vec<ValueId>, proceed: Option<ValueId>) -> LoopResults {
        let OpenLoop { index, may_not_end, count, carried, mut outputs } = open;
        // A sum starts at 0, so -0 leaves no trace in it.
        for (_, operands, _) in outputs.iter_mut().filter(|it| matches!(it.0, Gather::Sum | Gather::Add | Gather::Dot))
        {
            operands.iter_mut().for_each(|operand| *operand = self.with_either_zero(*operand));
        }
        let body = self.leave();
        let carried: Vec<_> = std::iter::zip(carried, nexts)
            .map(|([initial, current], next)| Carried {
                initial,
                current,
                next,
                result: self.variable(self.ty(current), self.range(current)),
            })
            .collect();
        let outputs: Vec<_> = outputs
            .into_iter()
            .map(|(gather, operands, into)| {
                let results = self.gathered(gather, operands[0], into, count.expect("only a counted loop gathers"));
                Output { gather, operands, into, results }
            })
            .collect();
        let results = LoopResults {
            carried: carried.iter().map(|it| if it.next == it.current { it.initial } else { it.result }).collect(),
            outputs: outputs.iter().map(|output| output.results.clone()).collect(),
        };
        let proceed = proceed.filter(|&proceed| self.as_bool(proceed) != Some(true));
        for output in outputs.iter().filter(|output| output.gather == Gather::Collect && proceed.is_none()) {
            if self.is_view(output.operands[0], index) {
                self.views.borrow_mut().insert(output.results[0], [index, output.operands[0]]);
            }
        }
        self.loops.set(self.loops.get() + usize::from(!body.ops.is_empty()));
        self.push(Op::Loop(Loop { count, index, body, carried, proceed, outputs, may_not_end }));
        results
    }

    /// Whether `element` is a few cheap operations on `index` and on values from before its loop.
    fn is_view(&self, element: ValueId, index: ValueId) -> bool {
        let mut pending = vec![element];
        for _ in 0..VIEW_BUDGET {
            let Some(value) = pending.pop() else { return true };
            match self.def(value) {
                _ if value <= index || self.is_visible(value) => {}
                Def::Prim(prim, operands) if prim.cost() == 1 => pending.extend(operands),
                _ => return false,
            }
        }
        false
    }

    fn gathered(&self, gather: Gather, value: ValueId, into: Option<ValueId>, count: ValueId) -> Vec<ValueId> {
        let (element, range, turns) = (self.scalar(value), self.range(value), self.range(count).high);
        let scalar = |range| self.result(Type::Scalar(element), range);
        let int = Type::Scalar(Scalar::Int);
        let of_sum = if self.is_never_negative(value) { Range::NEVER_NEGATIVE } else { Range::ANY };
        let added_to = |start: Range| {
            let [low, high] = [range.low.min(0), range.high.max(0)].map(|end| end.saturating_mul(turns));
            Range::new(start.low.saturating_add(low), start.high.saturating_add(high)).meet(Range::of(element))
        };
        let parts = |operator: Operator| operator.scalars(element).into_iter();
        match gather {
            Gather::Collect | Gather::Filter => vec![self.result(self.array_type(element, count), range)],
            Gather::Count => vec![self.pin(Def::Pinned { at_most: Some(count) }, int, Range::new(0, turns))],
            Gather::Add if element != Scalar::Double => vec![scalar(added_to(Range::new(0, 0)))],
            Gather::Add => vec![scalar(of_sum)],
            Gather::Sum | Gather::InOrder(_) => vec![scalar(of_sum), scalar(Range::ANY)],
            Gather::Min | Gather::Max if element != Scalar::Double && self.range(count).low > 0 => vec![scalar(range)],
            Gather::Dot => vec![scalar(Range::of(element))],
            Gather::Reduce(operator) => {
                parts(operator).map(|it| self.result(Type::Scalar(it), Range::of(it))).collect()
            }
            Gather::Scan(Operator::Add) => {
                vec![self.result(self.array_type(element, count), added_to(Range::new(0, 0)))]
            }
            Gather::Scan(operator) => {
                parts(operator).map(|it| self.result(self.array_type(it, count), Range::of(it))).collect()
            }
            Gather::Histogram(operator) => {
                let into = into.expect("a histogram starts from an array");
                let range = match operator {
                    Operator::Add if self.range(into) != Range::NONE => added_to(self.range(into)),
                    Operator::Min | Operator::Max | Operator::Last => self.range(into).join(range),
                    _ => Range::of(element),
                };
                vec![self.variable(self.ty(into), range)]
            }
            Gather::WhichMin => vec![self.result(int, Range::new(-1, turns - 1))],
        }
    }

    /// The array of `element(i)` for each `i` below `length`.
    pub fn tabulate(&self, length: ValueId, mut element: impl FnMut(ValueId) -> ValueId) -> ValueId {
        self.reduce(length, |index| vec![(Gather::Collect, vec![element(index)])])[0][0]
    }

    /// The array of the values that `turn` says to keep, and their number.
    pub fn filter(&self, count: ValueId, mut turn: impl FnMut(ValueId) -> [ValueId; 2]) -> [ValueId; 2] {
        if let Some(small @ 1..) = self.as_small(count) {
            self.enter();
            let turns: Vec<_> = (0..small as i32).map(|index| turn(self.of(index))).collect();
            let attempt = self.leave();
            if turns.iter().all(|&[_, keep]| self.as_const(keep).is_some()) {
                self.splice(attempt);
                let kept: Vec<_> = turns
                    .iter()
                    .filter(|[_, keep]| self.as_bool(*keep) == Some(true))
                    .map(|[value, _]| *value)
                    .collect();
                return [self.pack(self.scalar(turns[0][0]), kept.clone()), self.of(kept.len() as i32)];
            }
        }
        let mut open = self.open_loop(Some(count));
        let [value, keep] = turn(open.index);
        if let Some(keeps_all) = self.as_bool(keep).or((self.as_whole(count) == Some(0)).then_some(false)) {
            open.gather(Gather::Collect, vec![value]);
            return [self.close_loop(open, vec![], None).outputs[0][0], if keeps_all { count } else { self.of(0) }];
        }
        open.gather(Gather::Filter, vec![value, keep]);
        open.gather(Gather::Count, vec![keep]);
        let outputs = self.close_loop(open, vec![], None).outputs;
        [outputs[0][0], outputs[1][0]]
    }

    /// An array for each part of the tuples that `turn` gives, with those up to each combined.
    pub fn prefixes(
        &self,
        operator: Operator,
        count: ValueId,
        mut turn: impl FnMut(ValueId) -> Vec<ValueId>,
    ) -> Vec<ValueId> {
        self.reduce(count, |index| vec![(Gather::Scan(operator), turn(index))]).remove(0)
    }

    /// `into`, with values combined into its bins. `turn` gives a value, a bin, and whether there is such a bin.
    pub fn histogram(
        &self,
        operator: Operator,
        into: ValueId,
        count: ValueId,
        mut turn: impl FnMut(ValueId) -> [ValueId; 3],
    ) -> ValueId {
        if let Some(count) = self.as_small(count) {
            return (0..count as i32).fold(into, |bins, index| self.put(operator, bins, turn(self.of(index))));
        }
        let mut open = self.open_loop(Some(count));
        let operands = turn(open.index);
        open.gather_into(Gather::Histogram(operator), operands.into(), Some(into));
        self.close_loop(open, vec![], None).outputs[0][0]
    }

    /// One turn of a histogram.
    pub fn put(&self, operator: Operator, bins: ValueId, [value, bin, keep]: [ValueId; 3]) -> ValueId {
        self.guarded(keep, bins, || {
            let old = if operator == Operator::Last { value } else { self.get(bins, bin) };
            self.update(bins, bin, operator.apply(self, &[old], &[value])[0])
        })
    }

    pub fn each(&self, count: ValueId, mut turn: impl FnMut(ValueId)) {
        self.reduce(count, |index| {
            turn(index);
            vec![]
        });
    }

    /// Whether `test` holds at any index.
    pub fn exists(&self, count: ValueId, mut test: impl FnMut(ValueId) -> ValueId) -> ValueId {
        self.lt(0, self.reduce(count, |index| vec![(Gather::Max, vec![self.convert(Scalar::Int, test(index))])])[0][0])
    }

    /// The results of each gather that `turn` lists.
    pub fn reduce(
        &self,
        count: ValueId,
        mut turn: impl FnMut(ValueId) -> Vec<(Gather, Vec<ValueId>)>,
    ) -> Vec<Vec<ValueId>> {
        if let Some(count) = self.as_small(count) {
            let turns: Vec<_> = (0..count as i32).map(|index| turn(self.of(index))).collect();
            let Some(first) = turns.first() else { return self.reduce_nothing(turn) };
            let column = |at: usize| turns.iter().map(|turn| turn[at].1.clone()).collect::<Vec<_>>();
            return first.iter().enumerate().map(|(at, (gather, _))| self.gather_now(*gather, &column(at))).collect();
        }
        self.reduce_in_loop(count, turn)
    }

    /// The same, and never unrolled.
    pub fn reduce_in_loop(
        &self,
        count: ValueId,
        turn: impl FnOnce(ValueId) -> Vec<(Gather, Vec<ValueId>)>,
    ) -> Vec<Vec<ValueId>> {
        let mut open = self.open_loop(Some(count));
        let places: Vec<_> =
            turn(open.index).into_iter().map(|(gather, operands)| open.gather(gather, operands)).collect();
        let outputs = self.close_loop(open, vec![], None).outputs;
        places.into_iter().map(|place| outputs[place].clone()).collect()
    }

    /// Runs `turn` only to learn its types.
    fn reduce_nothing(&self, mut turn: impl FnMut(ValueId) -> Vec<(Gather, Vec<ValueId>)>) -> Vec<Vec<ValueId>> {
        let gathers = turn(self.open_loop(None).index);
        self.leave();
        gathers.into_iter().map(|(gather, operands)| self.gather_nothing(gather, self.scalar(operands[0]))).collect()
    }

    fn gather_nothing(&self, gather: Gather, element: Scalar) -> Vec<ValueId> {
        match gather {
            Gather::Collect | Gather::Filter => vec![self.empty(element)],
            Gather::Scan(operator) => operator.scalars(element).into_iter().map(|part| self.empty(part)).collect(),
            _ => gather.finish(&gather.start(self, element)),
        }
    }

    /// The results of a gather over one turn or more, given the operands of each.
    pub fn gather_now(&self, gather: Gather, turns: &[Vec<ValueId>]) -> Vec<ValueId> {
        match gather {
            Gather::Collect => {
                vec![self.pack(self.scalar(turns[0][0]), turns.iter().map(|operands| operands[0]).collect())]
            }
            Gather::Scan(operator) => {
                let mut state = gather.start(self, self.scalar(turns[0][0]));
                let mut parts = vec![vec![]; state.len()];
                for operands in turns {
                    state = operator.apply(self, &state, operands);
                    std::iter::zip(&mut parts, &state).for_each(|(part, &value)| part.push(value));
                }
                parts.into_iter().map(|part| self.pack(self.scalar(part[0]), part)).collect()
            }
            _ => {
                let first = gather.first(self, &turns[0]);
                let later = turns.iter().zip(0..).skip(1);
                let state =
                    later.fold(first, |state, (operands, index)| gather.step(self, &state, operands, self.of(index)));
                gather.finish(&state)
            }
        }
    }

    /// Runs `turn` in order on a state, each part of which stays within its range. `turn` gives the next state, and
    /// values to collect. Returns the last state and then the arrays.
    pub fn scan(
        &self,
        count: ValueId,
        initial: &[(ValueId, Range)],
        mut turn: impl FnMut(ValueId, &[ValueId]) -> (Vec<ValueId>, Vec<ValueId>),
    ) -> Vec<ValueId> {
        if let Some(count @ 1..=4) = self.as_small(count) {
            let mut state: Vec<_> = initial.iter().map(|&(value, _)| value).collect();
            let mut rows = Vec::new();
            for index in 0..count as i32 {
                let (next, row) = turn(self.of(index), &state);
                state = next;
                rows.push(row);
            }
            let column = |at: usize| self.pack(self.scalar(rows[0][at]), rows.iter().map(|row| row[at]).collect());
            state.extend((0..rows[0].len()).map(column));
            return state;
        }
        let mut open = self.open_loop(Some(count));
        let state: Vec<_> =
            initial.iter().map(|&(value, range)| self.carry(&mut open, value, self.ty(value), range)).collect();
        let (nexts, row) = turn(open.index, &state);
        let places: Vec<_> = row.into_iter().map(|value| open.gather(Gather::Collect, vec![value])).collect();
        let LoopResults { mut carried, outputs } = self.close_loop(open, nexts, None);
        carried.extend(places.into_iter().map(|place| outputs[place][0]));
        carried
    }

    /// `array` with `length` elements of `part` written from `start` on.
    pub fn overwrite(&self, array: ValueId, start: ValueId, part: ValueId, length: ValueId) -> ValueId {
        self.histogram(Operator::Last, array, length, |index| {
            [self.get(part, index), self.add(start, index), self.of(true)]
        })
    }
}
