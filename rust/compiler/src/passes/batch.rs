//! Finds each item's products with a shared matrix. `cut.rs` takes one out, to be done for all items as one product.
//!
//!     y = A %*% v        =>      stage 1: each item writes its v, as a column of V
//!     ... y ...                  stage 2: Y = A %*% V
//!                                stage 3: ... column of Y ...

use crate::ir::*;
use crate::parameter::ObjectId;
use serde::{Deserialize, Serialize};

/// A product that can be batched: `outer` by `inner`, or its transpose, times a vector of the item's.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Batch {
    pub result: ValueId,
    pub vector: ValueId,
    pub matrix: ObjectId,
    pub transposed: bool,
    pub outer: ValueId,
    pub inner: ValueId,
}

/// The products that every item works out, with sizes that are the same for all.
pub fn candidates(program: &Program) -> Vec<Batch> {
    let values = &program.values;
    let shared = |factor: Factor| {
        if let Def::Input { source: Source::Object(object), .. } = values[factor.array].def {
            Some(object)
        } else {
            None
        }
    };
    let candidate = |op: &Op| {
        let &Op::Contract(Contract { result, left, right, rows, inner, columns }) = op else { return None };
        let batch = match (shared(left), shared(right)) {
            (Some(matrix), None) if values.whole(columns) == Some(1) => {
                Batch { result, vector: right.array, matrix, transposed: left.transposed, outer: rows, inner }
            }
            (None, Some(matrix)) if values.whole(rows) == Some(1) => {
                Batch { result, vector: left.array, matrix, transposed: !right.transposed, outer: columns, inner }
            }
            _ => return None,
        };
        (values[batch.outer].uniform && values[inner].uniform).then_some(batch)
    };
    program.body.ops.iter().filter_map(candidate).collect()
}
