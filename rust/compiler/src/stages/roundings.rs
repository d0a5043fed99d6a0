//! Whether a stage's last bits depend on how, or where, it runs.

use crate::ir::{Def, Gather, Op, Operator, Prim, Program, Scalar};
use crate::kernel::lower::{Mapping, placement};
use crate::launch::Order;
use crate::passes::is_distributable;
use crate::routines::rests_on_system;

/// Whether lanes that share its loops would round a sum or a product in an order of their own.
pub fn depends_on_order(program: &Program) -> bool {
    let rounds = |output: &crate::ir::Output| match output.gather {
        Gather::Sum | Gather::Dot => true,
        Gather::Reduce(Operator::Add) => program.values[output.operands[0]].ty.scalar() == Scalar::Double,
        _ => false,
    };
    program
        .body
        .any(|op| matches!(op, Op::Loop(it) if it.outputs.iter().any(rounds) && is_distributable(&program.values, it)))
}

pub fn order(program: &Program, mapping: Mapping) -> Order {
    let Mapping { lanes, parts, has_shuffles, inward, .. } = mapping;
    let is_dealt = lanes > 1 && depends_on_order(program);
    if is_dealt { Order { lanes, parts, has_shuffles, inward } } else { Order::PLAIN }
}

/// Whether it calls a function that each system has its own of.
pub fn calls_system(program: &Program) -> bool {
    let mut names = std::collections::BTreeSet::new();
    for value in placement::place(program).into_keys().filter(|&value| !program.values[value].uniform) {
        names.extend(match program.values[value].def {
            Def::Prim(Prim::Math(function), _) => Some(function.opencl_name()),
            Def::Prim(Prim::Atan2, _) => Some("atan2"),
            Def::Prim(Prim::Routine(routine), _) => Some(routine.name()),
            _ => None,
        });
    }
    program
        .body
        .walk(&mut |op| names.extend(if let Op::Draw { routine, .. } = op { Some(routine.name()) } else { None }));
    rests_on_system(&Vec::from_iter(names).join(" "))
}

/// Another engine's loops may add its terms in another order.
pub fn has_tuned_product(program: &Program) -> bool {
    program.body.any(|op| matches!(op, Op::Contract(_)))
}
