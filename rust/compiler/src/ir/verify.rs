//! Checks the rules of the array IR in one walk, and reports all that it finds.

use super::*;
use crate::diagnostic::Failure;
use rustc_hash::{FxHashMap, FxHashSet};

const BOOL: Type = Type::Scalar(Scalar::Bool);
const INT: Type = Type::Scalar(Scalar::Int);
const STREAM: Type = Type::Scalar(Scalar::Stream);
const DOUBLES: Type = Type::Array { element: Scalar::Double, length: None };

#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    /// The program's body is not the root scope.
    NoRoot,
    /// Two blocks have one scope.
    ScopeRepeated(Scope),
    /// A value does not exist, is used where it is not in scope, or is made of a later one.
    Dangling(ValueId),
    DefinedTwice(ValueId),
    /// An operation makes a value that floats, or that claims another block.
    Misplaced(ValueId),
    Mistyped(ValueId),
    /// An operation has too few or too many parts.
    Malformed(Scope),
    /// An output's operator lacks a neutral element, or is not associative or cannot be stored in these types.
    UnfitOperator(Scope),
    /// A loop's index has another count than the loop, which would prove false bounds.
    WrongCount(ValueId),
    /// The host could not work out a value that is marked uniform, or that must be.
    NotUniform(ValueId),
    /// A function stands within a block, or uses a result from outside it.
    NotClosed(ValueId),
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Unseen,
    InScope,
    Past,
}

struct Verifier<'a> {
    values: &'a Values,
    standings: Vec<Standing>,
    /// The values in scope, in the order that they came into it.
    in_scope: Vec<ValueId>,
    scopes: FxHashSet<Scope>,
    functions: FxHashMap<ValueId, &'a Function>,
    flaws: Vec<Flaw>,
}

pub fn flaws(program: &Program) -> Vec<Flaw> {
    let (values, standings) = (&program.values, vec![Standing::Unseen; program.values.0.len()]);
    let mut verifier = Verifier {
        values,
        standings,
        in_scope: vec![],
        scopes: FxHashSet::default(),
        functions: program.functions(),
        flaws: vec![],
    };
    verifier.require(program.body.scope == Scope::ROOT, Flaw::NoRoot);
    verifier.block(&program.body, &[], &[]);
    verifier.flaws
}

pub fn check(program: &Program, pass: &str) -> Result<(), Failure> {
    let flaws = flaws(program);
    if flaws.is_empty() {
        Ok(())
    } else {
        Err(Failure::Bug(format!("the pass `{pass}` broke the array IR: {flaws:?}")))
    }
}

/// Whether a gather can take its operator on a tuple of these types.
fn suits(gather: Gather, parts: &[Scalar]) -> bool {
    let can_be_stored = parts.iter().all(|part| matches!(part, Scalar::Int | Scalar::Double));
    match gather {
        Gather::Scan(Operator::Add) | Gather::Histogram(Operator::Add) => parts == [Scalar::Int],
        Gather::Reduce(operator) => operator.has_neutral() && (operator.commutes() || can_be_stored),
        Gather::Scan(operator) => operator.has_neutral() && can_be_stored,
        Gather::Histogram(_) => parts.len() == 1 && can_be_stored,
        _ => true,
    }
}

impl<'a> Verifier<'a> {
    fn require(&mut self, holds: bool, flaw: Flaw) {
        self.flaws.extend((!holds).then_some(flaw));
    }

    fn data(&self, value: ValueId) -> Option<&'a ValueData> {
        self.values.0.get(value.index())
    }

    /// Gives how the value stood before.
    fn bring_into_scope(&mut self, value: ValueId) -> Standing {
        let before = std::mem::replace(&mut self.standings[value.index()], Standing::InScope);
        self.in_scope.extend((before != Standing::InScope).then_some(value));
        before
    }

    fn define(&mut self, defined: &[ValueId], scope: Scope) {
        for &value in defined {
            let Some(data) = self.data(value) else { return self.flaws.push(Flaw::Dangling(value)) };
            let before = self.bring_into_scope(value);
            let was_used_early = before != Standing::Unseen && self.flaws.contains(&Flaw::Dangling(value));
            self.require(before == Standing::Unseen || was_used_early, Flaw::DefinedTwice(value));
            self.require(self.values.is_pinned(value) && data.scope == scope, Flaw::Misplaced(value));
            self.require(!data.uniform, Flaw::NotUniform(value));
        }
    }

    fn read(&mut self, mut pending: Vec<ValueId>) {
        while let Some(value) = pending.pop() {
            match self.data(value).map(|_| self.bring_into_scope(value)) {
                Some(Standing::InScope) => {}
                Some(before) if !self.values.is_pinned(value) => {
                    let operands = self.values.operands(value);
                    if let Some(&later) = operands.iter().find(|&&operand| operand >= value) {
                        self.flaws.push(Flaw::Dangling(later));
                        continue;
                    } else if before == Standing::Unseen {
                        self.floating(value);
                    }
                    pending.extend(operands);
                }
                _ => self.flaws.push(Flaw::Dangling(value)),
            }
        }
    }

    fn floating(&mut self, value: ValueId) {
        let (values, data) = (self.values, &self.values[value]);
        let operands = values.operands(value);
        let scalars = || operands.iter().map(|&operand| values[operand].ty.scalar());
        let is_typed = match data.def {
            Def::Prim(Prim::Mark(Mark::IfUsed), _) => data.ty == BOOL && values[operands[1]].ty == BOOL,
            _ if operands.iter().any(|&operand| values[operand].ty.is_array()) => false,
            Def::Const(constant) => data.ty == Type::Scalar(constant.scalar()),
            Def::Prim(prim, _) => prim.result(&scalars().collect::<Vec<_>>()).map(Type::Scalar) == Some(data.ty),
            Def::Pack(_) => {
                data.ty.length() == Some(operands.len() as u32) && scalars().all(|it| it == data.ty.scalar())
            }
            Def::Item | Def::Part => data.ty == INT,
            Def::Stream => data.ty == STREAM,
            Def::Parameter(_) => !data.ty.is_array(),
            _ => data.ty.is_array(),
        };
        self.require(is_typed, Flaw::Mistyped(value));
        let can_be_uniform = match data.def {
            Def::Prim(Prim::Routine(_), _) => false,
            Def::Prim(..) => operands.iter().all(|&operand| values[operand].uniform),
            _ => matches!(data.def, Def::Const(_) | Def::Parameter(_)),
        };
        self.require(can_be_uniform || !data.uniform, Flaw::NotUniform(value));
    }

    fn block(&mut self, block: &Block, given: &[ValueId], yielded: &[ValueId]) {
        let (outer, is_new) = (self.in_scope.len(), self.scopes.insert(block.scope));
        self.require(is_new, Flaw::ScopeRepeated(block.scope));
        self.define(given, block.scope);
        for op in &block.ops {
            self.read(op.operands());
            let given: Vec<_> = match op {
                Op::Loop(it) => it.carried.iter().map(|carried| carried.current).chain([it.index]).collect(),
                Op::Function(it) => it.parameters.clone(),
                _ => vec![],
            };
            op.blocks().into_iter().for_each(|(inner, yielded)| self.block(inner, &given, &yielded));
            self.define(&op.results(), block.scope);
            self.types(op, block.scope);
        }
        self.read(yielded.to_vec());
        self.in_scope.drain(outer..).for_each(|value| self.standings[value.index()] = Standing::Past);
    }

    /// Lengths of arrays are bounds, which passes may know more or less of, so only their elements must agree.
    fn expect(&mut self, wanted: Type, values: &[ValueId]) {
        for &value in values {
            let agrees = |it: &ValueData| (it.ty.scalar(), it.ty.is_array()) == (wanted.scalar(), wanted.is_array());
            self.require(self.data(value).is_none_or(agrees), Flaw::Mistyped(value));
        }
    }

    fn signature(&mut self, sides: [(&[ValueId], &[Type]); 2], scope: Scope) {
        self.require(sides.iter().all(|(values, types)| values.len() == types.len()), Flaw::Malformed(scope));
        for (&value, &ty) in sides.into_iter().flat_map(|(values, types)| std::iter::zip(values, types)) {
            self.expect(ty, &[value]);
        }
    }

    fn type_of(&self, value: ValueId) -> Type {
        self.data(value).map_or(INT, |data| data.ty)
    }

    /// The types of an element and of an array, for the elements that `model` is or has.
    fn types_like(&self, model: ValueId) -> [Type; 2] {
        let element = self.type_of(model).scalar();
        [Type::Scalar(element), Type::Array { element, length: None }]
    }

    fn types(&mut self, op: &Op, scope: Scope) {
        match *op {
            Op::Get { result, array, index } => {
                let [element, whole] = self.types_like(array);
                self.expect(whole, &[array]);
                self.expect(INT, &[index]);
                self.expect(element, &[result]);
            }
            Op::Update { result, array, value, .. } | Op::Extend { result, array, fill: value, .. } => {
                let ([element, whole], operands) = (self.types_like(array), op.operands());
                self.expect(whole, &[array, result]);
                self.expect(INT, &operands[1..operands.len() - 1]);
                self.expect(element, &[value]);
            }
            Op::Sort { result, array, goal, .. } => {
                let element = if goal == SortGoal::Order { Scalar::Int } else { Scalar::Double };
                self.expect(DOUBLES, &[array]);
                self.expect(INT, &op.operands()[1..]);
                self.expect(Type::Array { element, length: None }, &[result]);
            }
            Op::Contract(ref it) => {
                self.expect(DOUBLES, &[it.left.array, it.right.array, it.result]);
                self.expect(INT, &[it.rows, it.inner, it.columns]);
            }
            Op::Bulk(Bulk { method, ref operands, ref results }) => {
                let [takes, gives] = method.signature();
                self.signature([(operands, takes), (results, gives)], scope);
            }
            Op::Draw { result, next, routine, stream, ref parameters } => {
                self.require(parameters.len() == routine.parameters().len(), Flaw::Malformed(scope));
                self.expect(STREAM, &[stream, next]);
                self.expect(Type::Scalar(routine.result()), &[result]);
                for (&parameter, &scalar) in std::iter::zip(parameters, routine.parameters()) {
                    self.expect(Type::Scalar(scalar), &[parameter]);
                }
            }
            Op::Check { condition, .. } => self.expect(BOOL, &[condition]),
            Op::Step(ref it) => {
                self.require(!it.results.is_empty(), Flaw::Malformed(scope));
                for &Span { array, length } in it.spans() {
                    self.expect(DOUBLES, &[array]);
                    self.expect(INT, &[length]);
                    self.require(self.data(length).is_none_or(|data| data.uniform), Flaw::NotUniform(length));
                }
            }
            Op::Claim { result, size } => self.expect(INT, &[size, result]),
            Op::Write { sink, index, value } => {
                let element = match sink {
                    Sink::Values(element) => element,
                    Sink::Header => Scalar::Int,
                    Sink::Heap | Sink::Operand(_) | Sink::Partials(_) | Sink::Endings => Scalar::Double,
                };
                self.expect(INT, &[index]);
                self.expect(Type::Scalar(element), &[value]);
            }
            Op::If(ref it) => {
                self.expect(BOOL, &[it.condition]);
                it.merges.iter().for_each(|merge| self.expect(self.type_of(merge.result), &merge.from));
            }
            Op::Loop(ref it) => self.repetition(it),
            Op::Function(ref it) => self.require(scope == Scope::ROOT && self.is_closed(op), Flaw::NotClosed(it.name)),
            Op::Call(ref it) => self.call(it, scope),
        }
    }

    fn is_closed(&self, function: &Op) -> bool {
        let (mut seen, mut is_closed) = (FxHashSet::default(), true);
        let is_outer = |it| self.values.is_pinned(it) && self.values[it].scope == Scope::ROOT;
        for read in function.reads().into_iter().filter(|&read| self.data(read).is_some()) {
            self.values
                .reach(read, &mut seen, |part| is_closed &= !is_outer(part) || self.functions.contains_key(&part));
        }
        is_closed
    }

    fn call(&mut self, it: &Call, scope: Scope) {
        let Some(&function) = self.functions.get(&it.function) else {
            return self.flaws.push(Flaw::Mistyped(it.function));
        };
        let pairs = [(&function.parameters, &it.arguments), (&function.results, &it.results)];
        let hides_effect = !it.has_effect && function.body.ops.iter().any(Op::has_effect);
        self.require(
            pairs.iter().all(|(own, passed)| own.len() == passed.len()) && !hides_effect,
            Flaw::Malformed(scope),
        );
        for (&own, &passed) in pairs.into_iter().flat_map(|(own, passed)| std::iter::zip(own, passed)) {
            self.expect(self.type_of(own), &[passed]);
        }
    }

    fn repetition(&mut self, it: &Loop) {
        let is_counted_alike = |index: &ValueData| index.def == Def::Index { count: it.count };
        self.require(self.data(it.index).is_none_or(is_counted_alike), Flaw::WrongCount(it.index));
        self.expect(INT, it.count.as_slice());
        self.expect(BOOL, it.proceed.as_slice());
        for carried in &it.carried {
            self.expect(self.type_of(carried.current), &[carried.initial, carried.next, carried.result]);
        }
        for Output { gather, operands, into, results } in &it.outputs {
            let [element, array] = operands.first().map_or([INT; 2], |&first| self.types_like(first));
            let double = Type::Scalar(Scalar::Double);
            let parts = gather.operator().map_or(vec![], |operator| operator.scalars(element.scalar()));
            let tuple: Vec<_> = parts.iter().copied().map(Type::Scalar).collect();
            let arrays: Vec<_> = parts.iter().map(|&element| Type::Array { element, length: None }).collect();
            let (takes, gives): (&[Type], &[Type]) = match gather {
                Gather::Collect => (&[element], &[array]),
                Gather::Filter => (&[element, BOOL], &[array]),
                Gather::Count => (&[BOOL], &[INT]),
                Gather::Reduce(_) => (&tuple, &tuple),
                Gather::Scan(_) => (&tuple, &arrays),
                Gather::Histogram(_) => (&[&tuple[..], &[INT, BOOL]].concat(), &[array]),
                Gather::InOrder(_) if operands.len() > 1 => (&[double, double], &[double, double]),
                Gather::Sum | Gather::InOrder(_) => (&[double], &[double, double]),
                Gather::Dot => (&[double, double], &[double]),
                Gather::WhichMin => (&[double], &[INT]),
            };
            let is_whole = it.count.is_some() && into.is_some() == matches!(gather, Gather::Histogram(_));
            self.require(is_whole, Flaw::Malformed(it.body.scope));
            self.require(suits(*gather, &parts), Flaw::UnfitOperator(it.body.scope));
            self.signature([(operands, takes), (results, gives)], it.body.scope);
            self.expect(array, into.as_slice());
        }
    }
}
