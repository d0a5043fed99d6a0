//! Where each value of a program comes from, and properties that spread along those paths.

use crate::ir::*;

#[derive(Clone, Default)]
pub enum Origin {
    /// An input, a constant or an index.
    #[default]
    Outside,
    /// It is one of these, or holds their elements.
    Copies(Vec<ValueId>),
    Prim(Prim, Operands),
    /// A sum of the first, or of products with the second.
    Sum(ValueId, Option<ValueId>),
    /// An operation works it out from these. Its shadow takes the loops that it stands for.
    Whole(Vec<ValueId>),
    /// A place or a count that depends on these.
    Place(Vec<ValueId>),
    Draw(crate::routines::Routine, Vec<ValueId>),
    /// A parameter, with the argument of each call.
    Passed(Vec<ValueId>),
    /// A result of a call: the function's own, and then the arguments of this call.
    Returned(Vec<ValueId>),
}

pub struct Flow(Vec<Origin>);

impl std::ops::Index<ValueId> for Flow {
    type Output = Origin;

    fn index(&self, value: ValueId) -> &Origin {
        &self.0[value.index()]
    }
}

impl Origin {
    pub fn sources(&self) -> Vec<ValueId> {
        match self {
            Origin::Outside => vec![],
            Origin::Copies(all)
            | Origin::Whole(all)
            | Origin::Place(all)
            | Origin::Draw(_, all)
            | Origin::Passed(all) => all.clone(),
            Origin::Prim(_, all) => all.to_vec(),
            Origin::Returned(all) => all[..1].to_vec(),
            &Origin::Sum(first, second) => [first].into_iter().chain(second).collect(),
        }
    }
}

impl Flow {
    pub fn new(program: &Program) -> Flow {
        let floating = |data: &ValueData| match &data.def {
            Def::Prim(prim, operands) => Origin::Prim(*prim, operands.clone()),
            Def::Pack(elements) => Origin::Copies(elements.to_vec()),
            _ => Origin::Outside,
        };
        let mut flow = Flow(program.values.0.iter().map(floating).collect());
        let functions = program.functions();
        program.body.walk(&mut |op| match op {
            Op::Call(call) => flow.record_call(call, functions[&call.function]),
            other => flow.record(other),
        });
        flow
    }

    fn record_call(&mut self, call: &Call, function: &Function) {
        for (&parameter, &argument) in std::iter::zip(&function.parameters, &call.arguments) {
            self.0[parameter.index()] = Origin::Passed([self[parameter].sources(), vec![argument]].concat());
        }
        for (&result, &own) in std::iter::zip(&call.results, &function.results) {
            self.0[result.index()] = Origin::Returned([&[own], call.arguments.as_slice()].concat());
        }
    }

    fn record(&mut self, op: &Op) {
        let mut set = |value: ValueId, origin| self.0[value.index()] = origin;
        match *op {
            Op::Get { result, array, .. } | Op::Sort { result, array, goal: SortGoal::Values, .. } => {
                set(result, Origin::Copies(vec![array]))
            }
            Op::Update { result, array, value, .. } | Op::Extend { result, array, fill: value, .. } => {
                set(result, Origin::Copies(vec![array, value]))
            }
            Op::Contract(ref it) => set(it.result, Origin::Sum(it.left.array, Some(it.right.array))),
            Op::Bulk(ref it) => it.results.iter().for_each(|&result| set(result, Origin::Whole(it.operands.clone()))),
            Op::Draw { result, routine, ref parameters, .. } => set(result, Origin::Draw(routine, parameters.clone())),
            Op::If(ref it) => it.merges.iter().for_each(|merge| set(merge.result, Origin::Copies(merge.from.into()))),
            Op::Loop(ref it) => {
                for carried in &it.carried {
                    set(carried.current, Origin::Copies(vec![carried.initial, carried.next]));
                    set(carried.result, Origin::Copies(vec![carried.initial, carried.next]));
                }
                for Output { gather, operands, into, results } in &it.outputs {
                    let origin = match *gather {
                        Gather::Collect | Gather::Filter | Gather::Min | Gather::Max => {
                            Origin::Copies(vec![operands[0]])
                        }
                        Gather::Add | Gather::Sum | Gather::InOrder(_) => Origin::Sum(operands[0], None),
                        Gather::Dot => Origin::Sum(operands[0], Some(operands[1])),
                        Gather::Histogram(_) => Origin::Copies([operands[0]].into_iter().chain(*into).collect()),
                        Gather::Reduce(_) | Gather::Scan(_) => Origin::Whole(operands.clone()),
                        Gather::Count | Gather::WhichMin => Origin::Place(operands.clone()),
                    };
                    results.iter().for_each(|&result| set(result, origin.clone()));
                }
            }
            _ => {}
        }
    }

    /// For each value, whether it is one of `ends`, or one of those comes from it.
    pub fn leading_to(&self, mut ends: Vec<ValueId>) -> Vec<bool> {
        let mut found = vec![false; self.0.len()];
        while let Some(value) = ends.pop() {
            if !std::mem::replace(&mut found[value.index()], true) {
                ends.extend(self[value].sources());
            }
        }
        found
    }

    /// The least property that `holds` gives, from a value and the property so far. It must be monotone.
    pub fn least(&self, holds: impl Fn(ValueId, &dyn Fn(&ValueId) -> bool) -> bool) -> Vec<bool> {
        let values = || (0..self.0.len()).map(ValueId::new);
        let mut found = vec![false; self.0.len()];
        // Sources come before what they make, except round a loop.
        loop {
            let mut has_grown = false;
            for value in values() {
                if !found[value.index()] && holds(value, &|source| found[source.index()]) {
                    (found[value.index()], has_grown) = (true, true);
                }
            }
            if !has_grown {
                return found;
            }
        }
    }
}
