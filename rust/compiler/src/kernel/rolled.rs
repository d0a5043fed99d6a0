//! Keeps the loops of a very long kernel rolled. It takes a driver many seconds to build, and a third fewer so.
//!
//!     for i = 0, n, 1 { ... }      =>      for i = 0, n, 1 { unroll never; ... }

use super::{Kernel, Statement, Unrolling};

/// As a multiple of the longest function.
const VERY_LONG: f64 = 2.5;

pub fn run(kernel: &mut Kernel, longest_function: usize) {
    if kernel.length() as f64 <= VERY_LONG * longest_function as f64 {
        return;
    }
    let statements = kernel.blocks.iter().flat_map(|block| &block.nodes).map(|node| &node.statement);
    let bodies =
        statements.filter_map(|it| if let Statement::For { body, .. } = it { Some(body.index()) } else { None });
    for body in bodies.collect::<Vec<_>>() {
        if kernel.blocks[body].unrolling == Unrolling::AsItLikes {
            kernel.blocks[body].unrolling = Unrolling::Never;
        }
    }
}
