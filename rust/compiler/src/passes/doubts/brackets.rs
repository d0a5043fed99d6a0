//! Finds the solvers that users write themselves to narrow a bracket, as bisection does.
//!
//!     mid = (low + high) / 2
//!     if f(mid) > 0: high = mid, else: low = mid
//!
//! Such a search ends where `f` is all error. Either answer there keeps the solution within its tolerance, as with any
//! solver, so R need not decide.

use super::flow::{Flow, Origin};
use crate::ir::*;
use crate::passes::analysis::slice;
use rustc_hash::{FxHashMap, FxHashSet};

/// The blocks of the loops in which a test chooses which end of a bracket moves.
pub fn searches(program: &Program, flow: &Flow) -> FxHashSet<Scope> {
    let mut found = FxHashSet::default();
    program.body.walk(&mut |op| {
        if matches!(op, Op::Loop(it) if narrows_bracket(&program.values, flow, it)) {
            op.walk(&mut |inner| found.extend(inner.blocks().iter().map(|(block, _)| block.scope)));
        }
    });
    found
}

fn narrows_bracket(values: &Values, flow: &Flow, it: &Loop) -> bool {
    let currents = it.carried.iter().map(|carried| carried.current);
    let ends: FxHashSet<_> = currents.filter(|&current| values[current].ty == Type::Scalar(Scalar::Double)).collect();
    let narrows = |(condition, choices): (ValueId, Vec<[ValueId; 2]>)| {
        // Each end that moves on this side of the test, with the point that it moves to.
        let moves = |side: usize| -> Vec<_> {
            choices
                .iter()
                .map(|choice| [choice[1 - side], choice[side]])
                .filter(|[end, _]| ends.contains(end))
                .collect()
        };
        let (if_true, if_false) = (moves(0), moves(1));
        if if_true.is_empty() || if_false.is_empty() {
            return false;
        }
        let tried = slice(values, &it.body, &[condition]).1;
        let is_between =
            |point, pair: [ValueId; 2]| tried.contains(&point) && pair.iter().all(|&end| depends(flow, point, end));
        if_true.iter().any(|&[one, point]| {
            if_false.iter().any(|&[other, other_point]| {
                one != other && is_between(point, [one, other]) && is_between(other_point, [one, other])
            })
        })
    };
    ends.len() >= 2 && choices(values, it).into_iter().any(narrows)
}

/// What each condition in a turn chooses between, on the way to the carried values.
fn choices(values: &Values, it: &Loop) -> FxHashMap<ValueId, Vec<[ValueId; 2]>> {
    let (mut all, mut seen) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
    let mut roots: Vec<_> = it.carried.iter().map(|carried| carried.next).collect();
    it.body.walk(&mut |op| {
        if let Op::If(branch) = op {
            all.entry(branch.condition).or_default().extend(branch.merges.iter().map(|merge| merge.from));
            roots.extend(branch.merges.iter().flat_map(|merge| merge.from));
        }
    });
    for root in roots {
        values.reach(root, &mut seen, |part| {
            if let Some([test, a, b]) = values.made_by(Prim::Select, part) {
                all.entry(test).or_default().push([a, b]);
            }
        });
    }
    all
}

/// Whether `point` follows from `end` with no rounding to whole numbers, in this turn or an earlier one.
fn depends(flow: &Flow, point: ValueId, end: ValueId) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![point]);
    while let Some(value) = pending.pop() {
        match &flow[value] {
            _ if value == end => return true,
            _ if !seen.insert(value) => {}
            Origin::Prim(Prim::Select, operands) => pending.extend(&operands[1..]),
            Origin::Prim(Prim::Add | Prim::Sub | Prim::Mul | Prim::Div | Prim::Math(Math::Sqrt), sources) => {
                pending.extend(sources)
            }
            Origin::Copies(sources) => pending.extend(sources),
            _ => {}
        }
    }
    false
}
