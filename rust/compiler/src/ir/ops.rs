//! The operations that have a place in a block.

use super::extended::LongDouble;
use super::step::Step;
use super::{Bulk, Operands, Operator, Prim, Scalar, Scope, SiteId, Type, ValueId, Values};
use crate::routines::Routine;
use serde::{Deserialize, Serialize};
use smallvec::smallvec;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    pub values: Values,
    pub body: Block,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    pub scope: Scope,
    pub ops: Vec<Op>,
}

/// Where an item puts its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Sink {
    /// The elements of a regular result.
    Values(Scalar),
    /// One integer: the type of a regular result, or the start of an encoded one.
    Header,
    Heap,
    /// The item's operands of a cut: a batched matrix product, spread algebra, or a step.
    Operand(u32),
    Partials(u32),
    /// What the host needs for `Plan::endings`.
    Endings,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Op {
    Get {
        result: ValueId,
        array: ValueId,
        index: ValueId,
    },
    /// A copy of `array` with one element changed. Storage assignment makes it in place where it can.
    Update {
        result: ValueId,
        array: ValueId,
        index: ValueId,
        value: ValueId,
    },
    /// The first `from` elements of `array`, and then `fill` up to `to`, which is no less.
    Extend {
        result: ValueId,
        array: ValueId,
        from: ValueId,
        to: ValueId,
        fill: ValueId,
    },
    /// On doubles with no NaN.
    Sort {
        result: ValueId,
        array: ValueId,
        length: ValueId,
        goal: SortGoal,
    },
    Contract(Contract),
    Bulk(Bulk),
    Draw {
        result: ValueId,
        next: ValueId,
        routine: Routine,
        stream: ValueId,
        parameters: Vec<ValueId>,
    },
    /// Notes the site's event for this item where `condition` holds, and goes on.
    Check {
        condition: ValueId,
        site: SiteId,
    },
    /// Takes `size` doubles of the heap.
    Claim {
        result: ValueId,
        size: ValueId,
    },
    Write {
        sink: Sink,
        index: ValueId,
        value: ValueId,
    },
    Step(Step),
    If(If),
    Loop(Loop),
    Function(Function),
    Call(Call),
}

/// It stands in the outermost block, and runs only where it is called. It uses no other operation's result but the
/// names of earlier functions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub name: ValueId,
    pub parameters: Vec<ValueId>,
    pub body: Block,
    pub results: Vec<ValueId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub function: ValueId,
    pub arguments: Vec<ValueId>,
    pub results: Vec<ValueId>,
    /// Whether the function's body may have one.
    pub has_effect: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SortGoal {
    Values,
    /// The stable permutation, from 0.
    Order,
}

/// A matrix product of doubles, `rows` by `columns`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contract {
    pub result: ValueId,
    pub left: Factor,
    pub right: Factor,
    pub rows: ValueId,
    pub inner: ValueId,
    pub columns: ValueId,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Factor {
    pub array: ValueId,
    pub transposed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct If {
    pub condition: ValueId,
    pub arms: [Block; 2],
    pub merges: Vec<Merge>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Merge {
    pub result: ValueId,
    pub from: [ValueId; 2],
}

/// A `for` or a `while`. With a count, nothing carried and no early end it is a map, whose turns may run in any order,
/// and whose outputs reduce, scan, filter or bin their values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loop {
    pub count: Option<ValueId>,
    pub index: ValueId,
    pub body: Block,
    pub carried: Vec<Carried>,
    /// Read at the end of each turn: false ends the loop.
    pub proceed: Option<ValueId>,
    pub outputs: Vec<Output>,
    /// Not ending is an effect, so such a loop stays even if nothing reads its results.
    pub may_not_end: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Carried {
    pub initial: ValueId,
    pub current: ValueId,
    pub next: ValueId,
    pub result: ValueId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Output {
    pub gather: Gather,
    pub operands: Vec<ValueId>,
    /// The array that a histogram starts from. It is read before the loop, and changed in place where it can be.
    pub into: Option<ValueId>,
    pub results: Vec<ValueId>,
}

/// How the values of all turns become results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Gather {
    /// value -> array
    Collect,
    /// value, keep -> array
    Filter,
    /// keep -> how many turns keep
    Count,
    /// tuple -> all of them combined, in order unless the operator commutes
    Reduce(Operator),
    /// tuple -> an array for each part, of the turns up to each combined
    Scan(Operator),
    /// value, bin, keep -> `into`, with each kept value combined into its bin, in order
    Histogram(Operator),
    /// value -> the plain sum, and what its roundings lost
    Sum,
    /// a, b -> the sum of products, fused
    Dot,
    /// head and maybe rest -> both parts of their sum, rounded at each turn as R rounds it
    InOrder(LongDouble),
    /// value -> the first turn with the least value that is not NaN, or -1
    WhichMin,
}

#[allow(non_upper_case_globals)]
impl Gather {
    pub const Add: Gather = Gather::Reduce(Operator::Add);
    pub const Min: Gather = Gather::Reduce(Operator::Min);
    pub const Max: Gather = Gather::Reduce(Operator::Max);
}

impl If {
    /// The arm that seldom runs. A long one that gives a flag, opposite an empty one, mostly deals with NA.
    pub fn rare_arm(&self, values: &Values) -> Option<usize> {
        let gives_flag = matches!(&self.merges[..], [only] if values[only.result].ty == Type::Scalar(Scalar::Bool));
        let is_marked = values.made_by::<1>(Prim::Rarely, self.condition).is_some();
        is_marked.then_some(0).or((gives_flag && self.arms[0].ops.is_empty()).then_some(1))
    }
}

impl Loop {
    /// The count of a loop that has outputs.
    pub fn turns(&self) -> ValueId {
        self.count.expect("only a counted loop gathers")
    }

    pub fn is_parallel(&self) -> bool {
        self.count.is_some() && self.carried.is_empty() && self.proceed.is_none()
    }

    /// An inner loop of two turns is no longer than its body written twice.
    pub fn has_long_turns(&self, values: &Values) -> bool {
        self.body.any(|op| match op {
            Op::Loop(it) => it.count.and_then(|count| values.whole(count)).is_none_or(|turns| turns > 2),
            _ => matches!(op, Op::Call(_) | Op::Sort { .. } | Op::Contract(_) | Op::Bulk(_)),
        })
    }

    /// The values that are read at the end of each turn.
    pub fn yielded(&self) -> impl Iterator<Item = ValueId> {
        let gathered = self.outputs.iter().flat_map(|output| &output.operands).copied();
        self.carried.iter().map(|carried| carried.next).chain(self.proceed).chain(gathered)
    }
}

impl Op {
    /// The values that it reads before any block of its own runs.
    pub fn operands(&self) -> Vec<ValueId> {
        match self {
            &Op::Get { array, index, .. } => vec![array, index],
            &Op::Update { array, index, value, .. } => vec![array, index, value],
            &Op::Extend { array, from, to, fill, .. } => vec![array, from, to, fill],
            &Op::Sort { array, length, .. } => vec![array, length],
            Op::Contract(it) => vec![it.left.array, it.right.array, it.rows, it.inner, it.columns],
            Op::Bulk(it) => it.operands.clone(),
            Op::Draw { stream, parameters, .. } => [&[*stream], parameters.as_slice()].concat(),
            &Op::Check { condition, .. } | &Op::If(If { condition, .. }) => vec![condition],
            Op::Step(it) => it.operands(),
            &Op::Claim { size, .. } => vec![size],
            Op::Function(_) => vec![],
            Op::Call(it) => [&[it.function], it.arguments.as_slice()].concat(),
            &Op::Write { index, value, .. } => vec![index, value],
            Op::Loop(it) => {
                let initials = it.carried.iter().map(|carried| carried.initial);
                it.count.into_iter().chain(initials).chain(it.outputs.iter().filter_map(|output| output.into)).collect()
            }
        }
    }

    pub fn results(&self) -> Operands {
        match self {
            &Op::Get { result, .. }
            | &Op::Update { result, .. }
            | &Op::Extend { result, .. }
            | &Op::Sort { result, .. }
            | &Op::Claim { result, .. }
            | &Op::Contract(Contract { result, .. }) => smallvec![result],
            Op::Bulk(it) => it.results[..].into(),
            &Op::Draw { result, next, .. } => smallvec![result, next],
            Op::Step(it) => it.results.iter().map(|result| result.array).collect(),
            Op::Check { .. } | Op::Write { .. } => smallvec![],
            Op::Function(it) => smallvec![it.name],
            Op::Call(it) => it.results[..].into(),
            Op::If(it) => it.merges.iter().map(|merge| merge.result).collect(),
            Op::Loop(it) => {
                let gathered = it.outputs.iter().flat_map(|output| &output.results).copied();
                it.carried.iter().map(|carried| carried.result).chain(gathered).collect()
            }
        }
    }

    /// Its blocks, each with the values that are read at its end.
    pub fn blocks(&self) -> Vec<(&Block, Vec<ValueId>)> {
        match self {
            Op::If(it) => {
                let yielded = |arm: usize| it.merges.iter().map(|merge| merge.from[arm]).collect();
                vec![(&it.arms[0], yielded(0)), (&it.arms[1], yielded(1))]
            }
            Op::Loop(it) => vec![(&it.body, it.yielded().collect())],
            Op::Function(it) => vec![(&it.body, it.results.clone())],
            _ => vec![],
        }
    }

    pub fn blocks_mut(&mut self) -> &mut [Block] {
        match self {
            Op::If(it) => &mut it.arms,
            Op::Loop(Loop { body, .. }) | Op::Function(Function { body, .. }) => std::slice::from_mut(body),
            _ => &mut [],
        }
    }

    /// Visits this operation and all within it, outer ones first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Op)) {
        visit(self);
        match self {
            Op::If(it) => it.arms.iter().for_each(|arm| arm.walk(visit)),
            Op::Loop(Loop { body, .. }) | Op::Function(Function { body, .. }) => body.walk(visit),
            _ => {}
        }
    }

    /// Every value that it, or anything within it, reads directly.
    pub fn reads(&self) -> Vec<ValueId> {
        let mut read = Vec::new();
        self.walk(&mut |op| {
            read.extend(op.operands());
            read.extend(op.blocks().into_iter().flat_map(|(_, yielded)| yielded));
        });
        read
    }

    pub fn has_effect(&self) -> bool {
        let mut found = false;
        self.walk(&mut |op| {
            found |= matches!(op, Op::Check { .. } | Op::Claim { .. } | Op::Write { .. })
                || matches!(op, Op::Loop(Loop { may_not_end: true, .. }) | Op::Call(Call { has_effect: true, .. }))
        });
        found && !matches!(self, Op::Function(_))
    }
}

impl Block {
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Op)) {
        self.ops.iter().for_each(|op| op.walk(visit));
    }

    /// How many operations it has, with those within them.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.walk(&mut |_| size += 1);
        size
    }

    pub fn any(&self, test: impl Fn(&Op) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |op| found = found || test(op));
        found
    }

    pub fn seeds_twister(&self) -> bool {
        self.any(|op| matches!(op, &Op::Draw { routine, .. } if routine == Routine::twister()))
    }

    /// Visits the blocks within this one, and then this one.
    pub fn edit(&mut self, visit: &mut impl FnMut(&mut Block)) {
        for inner in self.ops.iter_mut().flat_map(Op::blocks_mut) {
            inner.edit(visit);
        }
        visit(self);
    }
}
