//! On NVIDIA's GPUs, `exp`, `log` and division each branch to deal with extreme numbers, and no work of another turn
//! overlaps a branch. A loop that stores nothing first runs with forms that only note such a number, and again if one did.
//!
//!     for i: s = s + exp(x[i])      =>      before = s
//!                                           for i: s = s + hasty_exp(x[i], &doubt)
//!                                           if doubt: s = before; for i: s = s + exp(x[i])

use super::*;
use crate::ir::{Const, Math, Precision, Prim, Scalar};
use crate::routines::Routine;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// In statements. Two forms of a longer loop, or of those of a longer kernel, would not repay their build.
const LONGEST_TURN: usize = 150;
const LONGEST_KERNEL: usize = 2000;
const FEWEST_TURNS: i32 = 16;
/// More variables leave the registers no room for many turns at once.
const SMALL_STATE: usize = 8;
/// That of the dearest operation with no branch.
const PLAIN_COST: usize = 5;

/// What the turns of a loop do.
#[derive(Default)]
struct Turn {
    length: usize,
    has_function: bool,
    defined: BTreeSet<Var>,
    assigned: BTreeSet<Var>,
}

pub fn run(kernel: &mut Kernel) {
    if kernel.precision != Precision::Double || kernel.length() > LONGEST_KERNEL || kernel.twists() {
        return;
    }
    let w = Writer::over(kernel.clone());
    for (at, block) in kernel.blocks.iter().enumerate() {
        let own = BlockId::new(at);
        w.kernel().blocks[at].nodes.clear();
        for Node { statement, .. } in &block.nodes {
            w.within(own, || match turn_of(kernel, statement) {
                Some(turn) => twice(&w, kernel, statement, &turn),
                None => w.push(statement.clone()),
            });
        }
    }
    *kernel = w.finish();
}

fn hasty_form(kernel: &Kernel, statement: &Statement) -> Option<Routine> {
    let &Statement::Let { var, prim, .. } = statement else { return None };
    let name = match prim {
        _ if kernel.vars[var.index()] != (VarType { scalar: Scalar::Double, width: 1 }) => return None,
        Prim::Math(Math::Exp) => "hasty_exp",
        Prim::Math(Math::Log) => "hasty_log",
        Prim::Div => "hasty_quotient",
        _ => return None,
    };
    Some(Routine::named(name))
}

/// `None` unless the statement is a loop that gains.
fn turn_of(kernel: &Kernel, statement: &Statement) -> Option<Turn> {
    let &Statement::For { end, body, .. } = statement else { return None };
    let (mut turn, mut pending) = (Turn::default(), vec![body]);
    while let Some(block) = pending.pop() {
        for Node { statement, .. } in kernel.nodes(block) {
            match *statement {
                Statement::Let { prim, .. } if hasty_form(kernel, statement).is_some() => {
                    turn.has_function |= prim != Prim::Div
                }
                Statement::Let { prim, .. } if prim.cost() <= PLAIN_COST => {}
                Statement::Declare { .. } | Statement::Assign { .. } | Statement::Load { .. } => {}
                Statement::If { arms, .. } => pending.extend(arms),
                _ => return None,
            }
            turn.length += 1;
            turn.defined.extend(statement.defined());
            turn.assigned.extend(statement.assigned());
        }
    }
    let is_short = matches!(end, Atom::Const(Const::Int(turns)) if turns < FEWEST_TURNS);
    (turn.has_function && turn.length <= LONGEST_TURN && !is_short).then_some(turn)
}

fn twice(w: &Writer, kernel: &Kernel, repetition: &Statement, turn: &Turn) {
    let state: Vec<_> = turn.assigned.difference(&turn.defined).copied().collect();
    let before: Vec<_> = state.iter().map(|&var| w.copy(var.into())).collect();
    let doubt = w.declare(0);
    let unrolling = Unrolling::Times(if state.len() > SMALL_STATE || turn.length > LONGEST_TURN / 2 { 3 } else { 8 });
    Hastener { w, kernel, doubt, unrolling, renamed: FxHashMap::default() }.copy(repetition);
    w.kernel().blocks[repetition.blocks()[0].index()].unrolling = Unrolling::Never;
    w.when(w.lt(0, doubt), || {
        w.assign_all(&state, &before);
        w.push(repetition.clone());
    });
}

/// Copies a loop, with variables of its own.
struct Hastener<'a> {
    w: &'a Writer,
    kernel: &'a Kernel,
    doubt: Var,
    unrolling: Unrolling,
    renamed: FxHashMap<Var, Var>,
}

impl Hastener<'_> {
    fn var(&self, var: Var) -> Var {
        self.renamed.get(&var).copied().unwrap_or(var)
    }

    fn block(&mut self, block: BlockId) -> BlockId {
        let (w, kernel) = (self.w, self.kernel);
        w.block(|| kernel.nodes(block).iter().for_each(|node| self.copy(&node.statement)))
    }

    fn copy(&mut self, statement: &Statement) {
        let (w, kernel) = (self.w, self.kernel);
        let renamed = |atom: Atom| atom.as_var().map_or(atom, |var| self.var(var).into());
        let operands: Vec<_> = statement.operands().into_iter().map(renamed).collect();
        self.renamed.extend(statement.defined().map(|var| (var, w.new_typed_var(kernel.vars[var.index()]))));
        let copy = match (statement, hasty_form(kernel, statement)) {
            (&Statement::Let { var, .. }, Some(routine)) => {
                let arguments = operands.into_iter().map(CallArgument::Value);
                let arguments = arguments.chain([CallArgument::Reference(self.doubt)]).collect();
                Statement::Call { var: Some(self.var(var)), routine, arguments }
            }
            (&Statement::Let { var, prim, .. }, None) => {
                Statement::Let { var: self.var(var), prim, operands: operands.into() }
            }
            (&Statement::Declare { var, .. }, _) => Statement::Declare { var: self.var(var), value: operands[0] },
            (&Statement::Assign { var, .. }, _) => Statement::Assign { var: self.var(var), value: operands[0] },
            (&Statement::Load { var, memory, .. }, _) => {
                Statement::Load { var: self.var(var), memory, index: operands[0] }
            }
            (&Statement::If { arms, .. }, _) => {
                Statement::If { condition: operands[0], arms: arms.map(|arm| self.block(arm)) }
            }
            (&Statement::For { index, start, end, step, body }, _) => {
                let body = self.block(body);
                w.within(body, || w.unroll(self.unrolling));
                Statement::For { index: self.var(index), start, end, step, body }
            }
            _ => unreachable!("a turn has no other statement"),
        };
        w.push(copy);
    }
}
