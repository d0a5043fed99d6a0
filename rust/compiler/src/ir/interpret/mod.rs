//! Runs one item of a program on the host, for tests. It is strict where a device would go on in silence: a read out of
//! bounds or a value outside its stated range is a `Fault`.

mod bulk;
pub mod dense;

use super::Site;
use super::*;
use crate::parameter::{ObjectId, Parameter};
use crate::routines::Routine;
use nalgebra::DMatrix;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The most turns and array elements of an item, and of one whose work is void, which a device ends at its next poll.
const BUDGET: u64 = 1 << 25;
const VOID_BUDGET: u64 = 1 << 14;

/// All that an item can see outside its program. Routines are OpenCL C, so the world must stand in for them.
pub trait World {
    fn item(&self) -> i32;
    fn stream(&self) -> [u32; 6];
    fn parameter(&self, parameter: Parameter, scalar: Scalar) -> Const;
    /// `None` past the end.
    fn element(&mut self, source: Source, index: usize) -> Option<Const>;
    /// The results of a step end to end, if it gives `length` numbers.
    fn step(&mut self, function: ObjectId, arguments: &[Vec<f64>], length: usize) -> Option<Vec<f64>>;
    /// A generator gets a stream to move on.
    fn call(&mut self, routine: Routine, operands: &[Const], stream: Option<&mut [u32; 6]>) -> f64;
}

/// What an item did.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub raised: BTreeSet<SiteId>,
    /// The sites of the steps that the world was asked to take.
    pub stepped: BTreeSet<SiteId>,
    /// Whether it must be replayed, or broke an assumption. Its writes mean nothing then.
    pub is_void: bool,
    pub writes: FxHashMap<Sink, BTreeMap<usize, Const>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    OutOfBounds {
        array: ValueId,
        index: i64,
    },
    OutOfRange {
        value: ValueId,
        found: i64,
    },
    /// An array is longer than its type allows.
    TooLong(ValueId),
    SortsNan(ValueId),
    WritesBeforeStart(Sink),
    OverBudget,
}

#[derive(Clone)]
enum Datum {
    Scalar(Const),
    Array(Rc<Vec<Const>>),
    Input(Source),
}

struct Machine<'a> {
    values: &'a Values,
    functions: FxHashMap<ValueId, &'a Function>,
    sites: &'a [Site],
    world: &'a mut dyn World,
    /// Each value, with the visit to its scope in which it was worked out.
    data: Vec<Option<(Datum, u64)>>,
    /// How often each scope has been entered.
    visits: Vec<u64>,
    spent: u64,
    claimed: i32,
    effects: Effects,
    /// The first thing that is a fault unless the item turns out void, since passes may move a check past what it
    /// guards.
    suspicion: Option<Fault>,
}

type Step<T = ()> = Result<T, Fault>;

pub fn run(program: &Program, sites: &[Site], world: &mut dyn World) -> Result<Effects, Fault> {
    let (values, data) = (&program.values, vec![None; program.values.0.len()]);
    let (visits, spent, claimed, effects, suspicion) = Default::default();
    let mut machine = Machine {
        values,
        functions: program.functions(),
        sites,
        world,
        data,
        visits,
        spent,
        claimed,
        effects,
        suspicion,
    };
    match machine.block(&program.body) {
        Err(fault) if !(fault == Fault::OverBudget && machine.effects.is_void) => Err(fault),
        _ if machine.effects.is_void => Ok(machine.effects),
        _ => machine.suspicion.map_or(Ok(machine.effects), Err),
    }
}

/// The `rows` by `columns` matrix that `elements` hold, or hold the transpose of.
pub fn matrix(elements: &[Const], [rows, columns]: [usize; 2], transposed: bool) -> DMatrix<f64> {
    let numbers = elements.iter().map(|&element| number(element));
    if transposed {
        DMatrix::from_row_iterator(rows, columns, numbers)
    } else {
        DMatrix::from_iterator(rows, columns, numbers)
    }
}

pub fn number(constant: Const) -> f64 {
    constant.as_double().or(constant.as_whole().map(|whole| whole as f64)).expect("a stream is no number")
}

impl Machine<'_> {
    fn spend(&mut self, amount: usize) -> Step {
        self.spent += amount as u64;
        let budget = if self.effects.is_void { VOID_BUDGET } else { BUDGET };
        if self.spent > budget { Err(Fault::OverBudget) } else { Ok(()) }
    }

    fn visit(&self, value: ValueId) -> u64 {
        self.visits.get(self.values[value].scope.index()).copied().unwrap_or(0)
    }

    fn enter(&mut self, block: &Block) {
        self.visits.resize(self.visits.len().max(block.scope.index() + 1), 0);
        self.visits[block.scope.index()] += 1;
    }

    fn set(&mut self, value: ValueId, datum: Datum) -> Step {
        let ValueData { ty, range, .. } = self.values[value];
        match &datum {
            // A void item's arithmetic may have overflowed.
            Datum::Scalar(constant) => {
                if let Some(found) = constant.as_whole().filter(|&it| !Range::new(it, it).within(range)) {
                    self.suspicion.get_or_insert(Fault::OutOfRange { value, found });
                }
            }
            Datum::Array(elements) if ty.length().is_some_and(|most| elements.len() > most as usize) => {
                return Err(Fault::TooLong(value));
            }
            _ => {}
        }
        self.data[value.index()] = Some((datum, self.visit(value)));
        Ok(())
    }

    fn set_array(&mut self, value: ValueId, elements: Vec<Const>) -> Step {
        self.set(value, Datum::Array(elements.into()))
    }

    fn set_scalars(&mut self, values: &[ValueId], scalars: Vec<Const>) -> Step {
        std::iter::zip(values, scalars).try_for_each(|(&value, scalar)| self.set(value, Datum::Scalar(scalar)))
    }

    fn datum(&mut self, value: ValueId) -> Datum {
        match &self.data[value.index()] {
            Some((datum, visit)) if *visit == self.visit(value) => datum.clone(),
            _ => {
                let datum = self.float(value);
                self.data[value.index()] = Some((datum.clone(), self.visit(value)));
                datum
            }
        }
    }

    fn float(&mut self, value: ValueId) -> Datum {
        let values = self.values;
        Datum::Scalar(match &values[value].def {
            &Def::Const(constant) => constant,
            &Def::Parameter(parameter) => self.world.parameter(parameter, values[value].ty.scalar()),
            Def::Part => Const::Int(0),
            Def::Item => Const::Int(self.world.item()),
            Def::Stream => Const::Stream(self.world.stream()),
            &Def::Input { source, .. } => return Datum::Input(source),
            Def::Empty => return Datum::Array(Rc::default()),
            Def::Pack(elements) => return Datum::Array(self.scalars(elements).into()),
            Def::Prim(Prim::Routine(routine), operands) => {
                let operands = self.scalars(operands);
                Const::double(self.world.call(*routine, &operands, None))
            }
            Def::Prim(prim, operands) => match operands[..] {
                [a] => prim.fold(&[self.scalar(a)]),
                [a, b] => prim.fold(&[self.scalar(a), self.scalar(b)]),
                [a, b, c] => prim.fold(&[self.scalar(a), self.scalar(b), self.scalar(c)]),
                _ => prim.fold(&self.scalars(operands)),
            }
            .expect("the types were verified"),
            Def::Index { .. } | Def::Pinned { .. } | Def::Variable => unreachable!("the scopes were verified"),
        })
    }

    fn scalar(&mut self, value: ValueId) -> Const {
        let Datum::Scalar(constant) = self.datum(value) else { unreachable!("the types were verified") };
        constant
    }

    fn scalars(&mut self, values: &[ValueId]) -> Vec<Const> {
        values.iter().map(|&value| self.scalar(value)).collect()
    }

    fn holds(&mut self, condition: ValueId) -> bool {
        self.scalar(condition) == Const::Bool(true)
    }

    fn whole(&mut self, value: ValueId) -> i64 {
        self.scalar(value).as_whole().expect("the types were verified")
    }

    fn size(&mut self, value: ValueId) -> usize {
        self.whole(value).max(0) as usize
    }

    fn element(&mut self, array: ValueId, index: i64) -> Step<Const> {
        let element = usize::try_from(index).ok().and_then(|at| match self.datum(array) {
            Datum::Input(source) => self.world.element(source, at),
            Datum::Array(elements) => elements.get(at).copied(),
            Datum::Scalar(_) => unreachable!("the types were verified"),
        });
        element.ok_or(Fault::OutOfBounds { array, index })
    }

    fn first_elements(&mut self, array: ValueId, count: usize) -> Step<Vec<Const>> {
        self.spend(count)?;
        (0..count as i64).map(|index| self.element(array, index)).collect()
    }

    /// The value as another can take it over, which copies an input.
    fn owned(&mut self, value: ValueId) -> Step<Datum> {
        let Def::Input { length, .. } = self.values[value].def else { return Ok(self.datum(value)) };
        let length = self.size(length);
        Ok(Datum::Array(self.first_elements(value, length)?.into()))
    }

    fn block(&mut self, block: &Block) -> Step {
        block.ops.iter().try_for_each(|op| self.op(op))
    }

    fn op(&mut self, op: &Op) -> Step {
        match *op {
            Op::Get { result, array, index } => {
                let index = self.whole(index);
                let element = self.element(array, index)?;
                self.set(result, Datum::Scalar(element))
            }
            Op::Update { result, array, index, value } => {
                let index = self.whole(index);
                self.element(array, index)?;
                let Datum::Array(mut elements) = self.owned(array)? else { unreachable!("it has elements") };
                Rc::make_mut(&mut elements)[index as usize] = self.scalar(value);
                self.set(result, Datum::Array(elements))
            }
            Op::Extend { result, array, from, to, fill } => {
                let [from, to] = [from, to].map(|end| self.size(end));
                self.spend(to)?;
                let mut elements = self.first_elements(array, from)?;
                elements.resize(to, self.scalar(fill));
                self.set_array(result, elements)
            }
            Op::Sort { result, array, length, goal } => self.sort(result, array, length, goal),
            Op::Contract(ref it) => self.contract(it),
            Op::Bulk(ref it) => self.bulk(it),
            Op::Draw { result, next, routine, stream, ref parameters } => {
                let Const::Stream(mut state) = self.scalar(stream) else { unreachable!("the types were verified") };
                let parameters = self.scalars(parameters);
                let drawn = self.draw(routine, &parameters, &mut state);
                self.set_scalars(&[result, next], vec![drawn, Const::Stream(state)])
            }
            Op::Check { condition, site } => {
                if self.holds(condition) {
                    self.raise(site);
                }
                Ok(())
            }
            Op::Step(ref it) => self.step(it),
            // A void item leaves here.
            Op::Claim { .. } if self.effects.is_void => Err(Fault::OverBudget),
            Op::Claim { result, size } => {
                let (start, size) = (self.claimed, self.size(size));
                self.spend(size)?;
                self.claimed += size as i32;
                self.set(result, Datum::Scalar(Const::Int(start)))
            }
            Op::Write { sink, index, value } => {
                let index = usize::try_from(self.whole(index)).map_err(|_| Fault::WritesBeforeStart(sink))?;
                let value = self.scalar(value);
                self.effects.writes.entry(sink).or_default().insert(index, value);
                Ok(())
            }
            Op::If(ref it) => {
                let side = usize::from(!self.holds(it.condition));
                self.enter(&it.arms[side]);
                self.block(&it.arms[side])?;
                it.merges
                    .iter()
                    .try_for_each(|merge| self.owned(merge.from[side]).and_then(|it| self.set(merge.result, it)))
            }
            Op::Loop(ref it) => self.repetition(it),
            Op::Function(_) => Ok(()),
            Op::Call(ref it) => {
                let function = self.functions[&it.function];
                self.enter(&function.body);
                self.pass(&it.arguments, &function.parameters)?;
                self.block(&function.body)?;
                self.pass(&function.results, &it.results)
            }
        }
    }

    fn draw(&mut self, routine: Routine, parameters: &[Const], state: &mut [u32; 6]) -> Const {
        let drawn = self.world.call(routine, parameters, Some(state));
        if routine.result() == Scalar::Int { Const::Int(drawn as i32) } else { Const::double(drawn) }
    }

    fn pass(&mut self, from: &[ValueId], to: &[ValueId]) -> Step {
        std::iter::zip(from, to).try_for_each(|(&from, &to)| self.owned(from).and_then(|it| self.set(to, it)))
    }

    fn sort(&mut self, result: ValueId, array: ValueId, length: ValueId, goal: SortGoal) -> Step {
        let length = self.size(length);
        let keys: Vec<_> = self.first_elements(array, length)?.into_iter().map(number).collect();
        if keys.iter().any(|key| key.is_nan()) {
            self.suspicion.get_or_insert(Fault::SortsNan(array));
        }
        let mut order: Vec<_> = (0..length).collect();
        // Adding 0 makes the two zeros a tie.
        order.sort_by(|&a, &b| (keys[a] + 0.0).total_cmp(&(keys[b] + 0.0)));
        let element = |at: usize| if goal == SortGoal::Order { Const::Int(at as i32) } else { Const::double(keys[at]) };
        self.set_array(result, order.into_iter().map(element).collect())
    }

    fn raise(&mut self, site: SiteId) {
        self.effects.raised.insert(site);
        self.effects.is_void |= !self.sites[site.index()].event.keeps_value();
    }

    fn step(&mut self, it: &super::Step) -> Step {
        let mut arguments = Vec::new();
        for argument in &it.arguments {
            let length = self.size(argument.length);
            arguments.push(self.first_elements(argument.array, length)?.into_iter().map(number).collect());
        }
        let lengths: Vec<_> = it.results.iter().map(|result| self.size(result.length)).collect();
        let asks = !self.effects.is_void;
        self.effects.stepped.extend(asks.then_some(it.site));
        let results = asks.then(|| self.world.step(it.function, &arguments, lengths.iter().sum())).flatten();
        if results.is_none() {
            self.raise(it.site);
        }
        let mut numbers = results.into_iter().flatten().chain(std::iter::repeat(0.0)).map(Const::double);
        let mut results = std::iter::zip(&it.results, lengths);
        results.try_for_each(|(result, length)| self.set_array(result.array, numbers.by_ref().take(length).collect()))
    }

    fn contract(&mut self, it: &Contract) -> Step {
        let [rows, inner, columns] = [it.rows, it.inner, it.columns].map(|size| self.size(size));
        self.spend(rows * columns)?;
        let [left, right] = [(it.left, [rows, inner]), (it.right, [inner, columns])].map(|(factor, extents)| {
            Ok(matrix(&self.first_elements(factor.array, extents[0] * extents[1])?, extents, factor.transposed))
        });
        // A sum that starts at 0 is never -0.
        self.set_array(it.result, (left? * right?).iter().map(|sum| Const::double(0.0 + sum)).collect())
    }

    fn matrix(&mut self, array: ValueId, extents: [ValueId; 2]) -> Step<DMatrix<f64>> {
        let extents = extents.map(|extent| self.size(extent));
        Ok(matrix(&self.first_elements(array, extents[0] * extents[1])?, extents, false))
    }

    /// What an output holds before any turn: a state, or elements. A scan's are its tuples in a row, after the neutral one.
    fn begin(&mut self, output: &Output) -> Step<Vec<Const>> {
        Ok(match (output.gather, output.into.map(|into| self.owned(into)).transpose()?) {
            (_, Some(Datum::Array(bins))) => Rc::unwrap_or_clone(bins),
            (Gather::Collect | Gather::Filter, _) => vec![],
            (gather, _) => gather.start(&Folding, self.values[output.operands[0]].ty.scalar()),
        })
    }

    fn repetition(&mut self, it: &Loop) -> Step {
        let count = it.count.map_or(usize::MAX, |count| self.size(count));
        let mut state = it.carried.iter().map(|carried| self.owned(carried.initial)).collect::<Step<Vec<_>>>()?;
        let mut gathered = it.outputs.iter().map(|output| self.begin(output)).collect::<Step<Vec<_>>>()?;
        for turn in 0..count {
            self.spend(1)?;
            self.enter(&it.body);
            let index = Const::Int(turn as i32);
            self.set(it.index, Datum::Scalar(index))?;
            std::iter::zip(&it.carried, state).try_for_each(|(carried, datum)| self.set(carried.current, datum))?;
            self.block(&it.body)?;
            for (output, so_far) in std::iter::zip(&it.outputs, &mut gathered) {
                let operands = self.scalars(&output.operands);
                match output.gather {
                    Gather::Filter if operands[1] == Const::Bool(false) => {}
                    Gather::Collect | Gather::Filter => so_far.push(operands[0]),
                    Gather::Scan(operator) => {
                        so_far.extend(operator.apply(&Folding, &so_far[so_far.len() - operands.len()..], &operands))
                    }
                    Gather::Histogram(_) if operands[2] == Const::Bool(false) => {}
                    Gather::Histogram(operator) => {
                        let (array, index) = (output.results[0], self.whole(output.operands[1]));
                        let bin = usize::try_from(index).ok().and_then(|at| so_far.get_mut(at));
                        let bin = bin.ok_or(Fault::OutOfBounds { array, index })?;
                        *bin = operator.apply(&Folding, &[*bin], &operands)[0];
                    }
                    reduction => *so_far = reduction.step(&Folding, so_far, &operands, index),
                }
            }
            state = it.carried.iter().map(|carried| self.owned(carried.next)).collect::<Step<_>>()?;
            if it.proceed.is_some_and(|proceed| !self.holds(proceed)) {
                break;
            }
        }
        std::iter::zip(&it.carried, state).try_for_each(|(carried, datum)| self.set(carried.result, datum))?;
        std::iter::zip(&it.outputs, gathered).try_for_each(|(output, so_far)| match output.gather {
            Gather::Collect | Gather::Filter | Gather::Histogram(_) => self.set_array(output.results[0], so_far),
            Gather::Scan(_) => output.results.iter().enumerate().try_for_each(|(part, &result)| {
                self.set_array(result, so_far.chunks(output.results.len()).skip(1).map(|tuple| tuple[part]).collect())
            }),
            reduction => self.set_scalars(&output.results, reduction.finish(&so_far)),
        })
    }
}
