//! Finds the dense algebra that all of a GPU's groups could share, where items are few and large. Groups cannot wait for
//! one another, so `cut.rs` takes it out, and it runs as a series of launches.
//!
//!     r = cholesky a       =>      stage 1: each item writes its a
//!     ... r ...                    stage 2: a launch for each panel, and one to update the rest
//!                                  stage 3: ... the item's r ...

use crate::ir::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algebra {
    Product,
    Cholesky,
    Lu,
    Solve,
}

/// An operand, as its routine takes it.
#[derive(Clone, Copy, Debug)]
pub struct Matrix {
    pub array: ValueId,
    pub extents: [ValueId; 2],
    /// Whether the array has its transpose.
    pub is_mirrored: bool,
}

#[derive(Clone, Debug)]
pub struct Spread {
    pub algebra: Algebra,
    /// A product's rows, inner extent and columns, or else the numbers among the operands of the `Method`.
    pub numbers: Vec<ValueId>,
    pub is_left_transposed: bool,
    pub matrices: Vec<Matrix>,
    /// Each with the factors of its length. A number has none.
    pub results: Vec<(ValueId, Vec<ValueId>)>,
}

/// What every item works out, with sizes that are the same for all.
pub fn candidates(program: &Program) -> Vec<Spread> {
    let has_shared_sizes = |it: &Spread| it.numbers.iter().all(|&number| program.values[number].uniform);
    program.body.ops.iter().filter_map(candidate).filter(has_shared_sizes).collect()
}

fn candidate(op: &Op) -> Option<Spread> {
    let plain = |array, extents| Matrix { array, extents, is_mirrored: false };
    let (algebra, numbers, matrices, lengths) = match op {
        &Op::Contract(Contract { left, right, rows, inner, columns, .. }) => {
            let right = Matrix { is_mirrored: right.transposed, ..plain(right.array, [inner, columns]) };
            let matrices = vec![plain(left.array, [rows, inner]), right];
            (Algebra::Product, vec![rows, inner, columns], matrices, vec![vec![rows, columns]])
        }
        Op::Bulk(Bulk { method, operands, .. }) => match (method, &operands[..]) {
            (Method::Cholesky, &[n, a]) => (Algebra::Cholesky, vec![n], vec![plain(a, [n; 2])], vec![vec![n; 2]]),
            (Method::Lu, &[n, a]) => (Algebra::Lu, vec![n], vec![plain(a, [n; 2])], vec![vec![n; 2], vec![n], vec![]]),
            (Method::Solve, &[n, triangle, rows, sides, columns, ref flags @ ..]) => {
                let matrices = vec![plain(triangle, [rows, n]), plain(sides, [n, columns])];
                (Algebra::Solve, [&[n, rows, columns], flags].concat(), matrices, vec![vec![n, columns]])
            }
            _ => return None,
        },
        _ => return None,
    };
    let is_left_transposed = matches!(op, Op::Contract(it) if it.left.transposed);
    Some(Spread {
        algebra,
        numbers,
        is_left_transposed,
        matrices,
        results: op.results().into_iter().zip(lengths).collect(),
    })
}
