//! The type that the text leaves unsaid.

use crate::ir::Scalar;
use crate::kernel::*;

pub const PLAIN: VarType = VarType { scalar: Scalar::Double, width: 1 };

/// Of the variable that a statement defines.
pub fn type_of(kernel: &Kernel, statement: &Statement) -> VarType {
    let operands: Vec<_> = statement.operands().into_iter().map(|it| kernel.type_of(it)).collect();
    let scalars: Vec<_> = operands.iter().map(|it| it.scalar).collect();
    let scalar = match *statement {
        Statement::Let { prim, .. } => prim.result(&scalars),
        Statement::Load { memory, .. } | Statement::LoadRun { memory, .. } => {
            Some(kernel.memories[memory.index()].element)
        }
        Statement::Call { routine, .. } => Some(routine.result()),
        Statement::Atomic { .. } | Statement::For { .. } => Some(Scalar::Int),
        _ => scalars.first().copied().or(Some(Scalar::Int)),
    };
    let is_of_lanes = matches!(statement, Statement::Vector { .. });
    let width = operands.iter().map(|it| it.width).max().filter(|_| !is_of_lanes);
    VarType { scalar: scalar.unwrap_or(PLAIN.scalar), width: width.unwrap_or(1) }
}
