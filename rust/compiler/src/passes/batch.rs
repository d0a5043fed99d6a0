//! Takes each item's product with a shared matrix out of the item, to be done for all items as one matrix product.
//!
//!     y = A %*% v        =>      stage 1: each item writes its v, as a column of V
//!     ... y ...                  stage 2: Y = A %*% V
//!                                stage 3: ... column of Y ...

use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;
use crate::rules::ObjectId;
use serde::{Deserialize, Serialize};

/// A product that can be batched: `outer` by `inner`, or its transpose, times a vector of the item's.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Batch {
    result: ValueId,
    vector: ValueId,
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

struct Splitter<'b> {
    batches: &'b [Batch],
    /// The batch whose vector this stage writes, if it is not the last stage.
    operand: Option<usize>,
}

/// The stage that writes the vectors of batch `operand`, or else the last stage.
pub fn stage(program: &Program, batches: &[Batch], operand: Option<usize>) -> Program {
    let mut stage = rewrite(program, &Builder::default(), &mut Splitter { batches, operand });
    super::prune::run(&mut stage);
    stage
}

impl<'a> Rewrite<'a> for Splitter<'_> {
    fn op(&mut self, copier: &mut Copier<'a>, op: &'a Op) {
        let ir = copier.ir;
        // Only the last stage reports what happens to an item.
        copier.keeps_effects = self.operand.is_none();
        let Some(at) = self.batches.iter().position(|batch| op.results() == [batch.result]) else {
            return match op {
                &Op::Claim { result, .. } if !copier.keeps_effects => copier.bind(result, ir.of(0)),
                _ => copier.op(self, op),
            };
        };
        let batch = self.batches[at];
        let [vector, outer, inner] = [batch.vector, batch.outer, batch.inner].map(|value| copier.value(value));
        if self.operand == Some(at) {
            ir.each(inner, |index| ir.write(Sink::Operand(at as u32), index, ir.get(vector, index)));
        }
        let products = Def::Input { source: Source::Product(at as u32), length: outer };
        let products = ir.float(products, Type::Array { element: Scalar::Double, length: None }, Range::ANY);
        copier.bind(batch.result, ir.tabulate(outer, |index| ir.get(products, ir.flat(index, ir.item(), outer))));
    }
}
