//! Finds the loops whose turns `overlapping` can overlap.

use crate::ir::*;

/// Each is copied for each of the turns that overlap.
const MOST_OPS: usize = 16;

/// The loops whose turns only read, and that a driver would not overlap itself. There are at most 64.
pub fn waiting_loops(program: &Program) -> Vec<&Loop> {
    fn visit<'p>(values: &Values, block: &'p Block, found: &mut Vec<&'p Loop>) {
        for op in &block.ops {
            let rare_arm = if let Op::If(it) = op { it.rare_arm(values) } else { None };
            match op {
                Op::Loop(it) if found.len() < 64 && waits(values, it) => found.push(it),
                _ => (op.blocks().into_iter().enumerate().filter(|it| Some(it.0) != rare_arm))
                    .for_each(|(_, (inner, _))| visit(values, inner, found)),
            }
        }
    }
    let mut found = Vec::new();
    visit(&program.values, &program.body, &mut found);
    found
}

fn waits(values: &Values, it: &Loop) -> bool {
    let is_light = |op: &Op| match op {
        Op::If(it) => it.merges.iter().all(|merge| !values[merge.result].ty.is_array()),
        other => matches!(other, Op::Get { .. } | Op::Check { .. }),
    };
    let stores = it.outputs.iter().any(|output| !output.gather.is_reduction());
    let is_plain = it.is_parallel() && it.body.size() <= MOST_OPS && !it.body.any(|op| !is_light(op));
    is_plain && it.body.any(|op| matches!(op, Op::Get { .. })) && (stores || it.body.any(|op| matches!(op, Op::If(_))))
}
