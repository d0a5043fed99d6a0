//! What the text leaves unsaid of a value. Where a value is otherwise, the text says so.

use crate::ir::*;
use crate::parameter::Parameter;

#[derive(Clone)]
pub struct Facts {
    pub def: Def,
    pub ty: Type,
    pub range: Range,
}

/// The ends of a range that have no number.
pub const ENDS: [(&str, i64); 2] = [("most", MAX_LENGTH as i64), ("most-1", MAX_LENGTH as i64 - 1)];

const INT: Type = Type::Scalar(Scalar::Int);
const DOUBLE: Type = Type::Scalar(Scalar::Double);
const STREAM: Type = Type::Scalar(Scalar::Stream);

impl Facts {
    fn new(ty: Type, range: Range) -> Facts {
        Facts { def: Def::Pinned { at_most: None }, ty, range }
    }

    pub fn any(ty: Type) -> Facts {
        Facts::new(ty, Range::of(ty.scalar()))
    }

    /// For a result that the other functions here do not know.
    pub fn plain() -> Facts {
        Facts::any(DOUBLE)
    }

    fn changing(ty: Type, range: Range) -> Facts {
        if ty.is_array() { Facts { def: Def::Variable, ty, range } } else { Facts::new(ty, range) }
    }

    /// With other elements, the range is no longer implied.
    pub fn retyped(self, ty: Type) -> Facts {
        let keeps_range = ty.scalar() == self.ty.scalar() || self.def == Def::Empty;
        Facts { ty, range: if keeps_range { self.range } else { Range::of(ty.scalar()) }, ..self }
    }
}

fn array(values: &Values, element: Scalar, length: ValueId) -> Type {
    Type::Array { element, length: values.whole(length).map(|length| length as u32) }
}

fn places(count: Range) -> Range {
    Range::new(0, count.high.max(1) - 1)
}

pub fn floating(values: &Values, def: Def) -> Facts {
    let doubles = Type::Array { element: Scalar::Double, length: None };
    let facts = match &def {
        Def::Parameter(Parameter::Items) => Facts::new(INT, Range::new(1, MAX_LENGTH.into())),
        Def::Parameter(Parameter::Length(_) | Parameter::Extent(..)) | Def::Part => Facts::new(INT, Range::LENGTH),
        Def::Item => Facts::new(INT, places(Range::LENGTH)),
        Def::Stream => Facts::any(STREAM),
        Def::Input { .. } => Facts::any(doubles),
        Def::Empty => Facts::new(doubles, Range::NONE),
        Def::Pack(elements) => {
            let element = elements.first().map_or(Scalar::Double, |&first| values[first].ty.scalar());
            let range = elements.iter().fold(Range::NONE, |range, &it| range.join(values[it].range));
            Facts::new(Type::Array { element, length: Some(elements.len() as u32) }, range)
        }
        Def::Prim(prim, operands) => {
            let scalar = prim.result(&operands.iter().map(|&it| values[it].ty.scalar()).collect::<Vec<_>>());
            let facts = |scalar| Facts::new(Type::Scalar(scalar), bounds::range_of(values, *prim, operands, scalar));
            scalar.map_or(Facts::plain(), facts)
        }
        _ => Facts::plain(),
    };
    Facts { def, ..facts }
}

/// For an operation with no blocks.
pub fn results(values: &Values, op: &Op) -> Vec<Facts> {
    let (element, range) = (|it: ValueId| values[it].ty.scalar(), |it: ValueId| values[it].range);
    match *op {
        Op::Get { array, .. } => vec![Facts::new(Type::Scalar(element(array)), range(array))],
        Op::Update { array, value, .. } => vec![Facts::changing(values[array].ty, range(array).join(range(value)))],
        Op::Extend { array: old, to, fill, .. } => {
            vec![Facts::changing(array(values, element(old), to), range(old).join(range(fill)))]
        }
        Op::Sort { length, goal: SortGoal::Order, .. } => {
            vec![Facts::new(array(values, Scalar::Int, length), places(range(length)))]
        }
        Op::Sort { array: keys, length, .. } => vec![Facts::new(array(values, Scalar::Double, length), range(keys))],
        Op::Contract(_) => vec![Facts::any(Type::Array { element: Scalar::Double, length: None })],
        Op::Bulk(Bulk { method, .. }) if method != Method::Lu => {
            method.signature()[1].iter().copied().map(Facts::any).collect()
        }
        Op::Bulk(Bulk { ref operands, .. }) => {
            let rows = operands.first().map(|&n| Facts::new(array(values, Scalar::Int, n), places(range(n))));
            let cells = Facts::any(Type::Array { element: Scalar::Double, length: None });
            [cells].into_iter().chain(rows).chain([Facts::new(INT, Range::new(-1, 1))]).collect()
        }
        Op::Draw { routine, .. } => vec![Facts::any(Type::Scalar(routine.result())), Facts::any(STREAM)],
        Op::Step(ref it) => it.results.iter().map(|it| Facts::any(array(values, Scalar::Double, it.length))).collect(),
        Op::Claim { .. } => vec![Facts::new(INT, Range::LENGTH)],
        _ => vec![],
    }
}

pub fn merged(values: &Values, from: [ValueId; 2]) -> Facts {
    let [a, b] = from.map(|it| &values[it]);
    Facts::changing(a.ty.join(b.ty), a.range.join(b.range))
}

pub fn index(values: &Values, count: Option<ValueId>) -> Facts {
    Facts { def: Def::Index { count }, ty: INT, range: places(count.map_or(Range::LENGTH, |it| values[it].range)) }
}

pub fn current(values: &Values, initial: ValueId) -> Facts {
    Facts::changing(values[initial].ty, Range::of(values[initial].ty.scalar()))
}

pub fn last(values: &Values, current: ValueId) -> Facts {
    Facts::changing(values[current].ty, values[current].range)
}

pub fn gathered(
    values: &Values,
    gather: Gather,
    operands: &[ValueId],
    into: Option<ValueId>,
    count: Option<ValueId>,
) -> Vec<Facts> {
    let (Some(&first), Some(count)) = (operands.first(), count) else { return vec![] };
    let (ValueData { ty, range, .. }, turns) = (&values[first], values[count].range.high);
    let is_plus = *ty == DOUBLE && bounds::is_never_negative(values, first);
    vec![match gather {
        Gather::Collect | Gather::Filter => Facts::new(array(values, ty.scalar(), count), *range),
        Gather::Count => Facts { def: Def::Pinned { at_most: Some(count) }, ty: INT, range: Range::new(0, turns) },
        Gather::WhichMin => Facts::new(INT, Range::new(-1, turns.saturating_sub(1))),
        Gather::Add | Gather::Sum | Gather::InOrder(_) if is_plus => Facts::new(DOUBLE, Range::NEVER_NEGATIVE),
        Gather::Reduce(_) => return operands.iter().map(|&part| Facts::any(values[part].ty)).collect(),
        Gather::Scan(_) => {
            return operands.iter().map(|&part| Facts::any(array(values, values[part].ty.scalar(), count))).collect();
        }
        Gather::Histogram(_) => Facts::changing(into.map_or(*ty, |it| values[it].ty), Range::of(ty.scalar())),
        _ => Facts::any(*ty),
    }]
}
