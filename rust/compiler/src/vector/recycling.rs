//! Operands of different lengths.

use super::context::Vectors;
use crate::ir::ValueId;
use crate::value::Vector;
use std::rc::Rc;

/// Vectors that are read side by side.
pub struct Recycled {
    pub len: ValueId,
    pub vectors: Vec<Rc<Vector>>,
    /// Whether each is as long as the result.
    pub is_full: Vec<ValueId>,
}

impl Recycled {
    pub fn new(cx: &Vectors, vectors: Vec<Rc<Vector>>) -> Recycled {
        let len = vectors.iter().map(|vector| vector.len).reduce(|a, b| longer(cx, a, b)).expect("there is an operand");
        let is_full = |vector: &Rc<Vector>| match cx.ir.eq(vector.len, len) {
            is_full if cx.ir.is_uniform(is_full) => {
                cx.ir.of(cx.same_size(vector.len, len).is_some() || cx.decide(is_full))
            }
            is_full => is_full,
        };
        Recycled { len, is_full: vectors.iter().map(is_full).collect(), vectors }
    }

    /// The warning that operators give, and other functions do not.
    pub fn warn_of_remainder(&self, cx: &Vectors) {
        // Two arrays are as long as each other, or else an error.
        if self.vectors.iter().all(|vector| !vector.attributes.dim.is_empty()) {
            return;
        }
        for (vector, _) in std::iter::zip(&self.vectors, &self.is_full).filter(|it| cx.ir.as_bool(*it.1) != Some(true))
        {
            let divides = cx.ir.eq(cx.ir.rem(self.len, vector.len), 0);
            if !cx.rely_on(divides) {
                cx.warn_if(cx.ir.not(divides), "a length is not a multiple of a shorter one");
            }
        }
    }

    pub fn elements(&self, cx: &Vectors, index: ValueId) -> Vec<ValueId> {
        let ir = cx.ir;
        let element = |(vector, &is_full): (&Rc<Vector>, _)| {
            // A vector that runs down the columns of a matrix repeats by the matrix's own number of rows.
            let rows = self.vectors.iter().filter_map(|it| it.attributes.dim.first());
            let period = || {
                rows.into_iter()
                    .find(|&&rows| cx.same_size(rows, vector.len).is_some())
                    .map_or(vector.len, |&rows| rows)
            };
            ir.get(vector.data, if ir.as_bool(is_full) == Some(true) { index } else { ir.rem(index, period()) })
        };
        std::iter::zip(&self.vectors, &self.is_full).map(element).collect()
    }
}

/// The length that two recycle to.
fn longer(cx: &Vectors, a: ValueId, b: ValueId) -> ValueId {
    let ir = cx.ir;
    let is_empty = ir.eq(ir.min(a, b), 0);
    match (ir.as_whole(a), ir.as_whole(b)) {
        (Some(1), _) => b,
        (_, Some(1)) => a,
        _ => match cx.same_size(a, b) {
            Some(same) => same,
            None if !ir.is_uniform(a) || !ir.is_uniform(b) => ir.select(is_empty, 0, ir.max(a, b)),
            None if cx.decide(is_empty) => ir.of(0),
            None if cx.decide(ir.lt(a, b)) => b,
            None => a,
        },
    }
}
