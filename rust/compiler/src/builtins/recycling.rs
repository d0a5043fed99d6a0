//! Operands of different lengths, and the attributes that their result gets.

use crate::ir::ValueId;
use crate::profile::value::*;
use crate::profile::{Eval, Profiler};
use std::rc::Rc;

/// Vectors that are read side by side.
pub struct Recycled {
    pub len: ValueId,
    pub vectors: Vec<Rc<Vector>>,
    /// Whether each is as long as the result.
    is_full: Vec<ValueId>,
}

impl Recycled {
    pub fn new(cx: &Profiler, vectors: Vec<Rc<Vector>>) -> Recycled {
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
    pub fn warn_of_remainder(&self, cx: &Profiler) {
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

    pub fn elements(&self, cx: &Profiler, index: ValueId) -> Vec<ValueId> {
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

    /// The attribute of the first operand that has it and is as long as the result.
    fn inherited(&self, cx: &mut Profiler, name: &str, from: usize) -> Eval<Value> {
        let Some(at) = (from..self.vectors.len()).find(|&at| self.vectors[at].attributes.has(name)) else {
            return Ok(Value::Null);
        };
        cx.branch(self.is_full[at], |cx, is_full| match self.vectors[at].attributes.get(name) {
            own if is_full && self.vectors[at + 1..].iter().all(|it| !it.attributes.has(name)) => Ok(own),
            own if is_full => cx.each(&own, &mut |cx, own| {
                if *own == Value::Null { self.inherited(cx, name, at + 1) } else { Ok(own.clone()) }
            }),
            _ => self.inherited(cx, name, at + 1),
        })
    }

    /// All the attributes of the first operand that is as long as the result, as R's mathematical functions give.
    pub fn with_first_attributes(&self, cx: &mut Profiler, result: &Vector, from: usize) -> Eval<Value> {
        if self.vectors[from..].iter().all(|vector| vector.attributes.is_empty()) {
            return Ok(result.clone().into());
        }
        // An empty result has attributes only from the first of one or two operands.
        let keeps = match (self.vectors.len(), from) {
            (1 | 2, 0) => cx.ir.of(true),
            _ => cx.usually(cx.ir.lt(0, self.len), "an operand is empty"),
        };
        cx.branch(cx.ir.and(keeps, self.is_full[from]), |cx, is_full| match is_full {
            true => Ok(result.with_attributes(self.vectors[from].attributes.clone()).into()),
            false => self.with_first_attributes(cx, result, from + 1),
        })
    }

    /// The attributes of an operator's result. Only arithmetic `keeps_all`.
    pub fn operator_attributes(&self, cx: &mut Profiler, keeps_all: bool) -> Eval<Attributes> {
        let mut attributes = Attributes { dim: self.dim(cx, keeps_all)?, others: vec![] };
        let has_array = self.vectors.iter().any(|vector| !vector.attributes.dim.is_empty());
        if has_array && attributes.dim.is_empty() && self.vectors.iter().any(|vector| vector.attributes.has("names")) {
            cx.replay_if(cx.ir.of(true), "an array loses its dimensions to a named vector");
        }
        let label = if attributes.dim.is_empty() { "names" } else { "dimnames" };
        let names = || self.vectors.iter().flat_map(|vector| &vector.attributes.others).map(|(name, _)| name);
        if keeps_all && !names().all(|name| is_label(name)) {
            cx.replay_if(cx.ir.eq(self.len, 0), "which attributes an empty result keeps depends on how R stores it");
        }
        for name in names() {
            if !attributes.has(name) && (&**name == label || (keeps_all && !is_label(name)) || &**name == "tsp") {
                attributes.set(name, self.inherited(cx, name, 0)?);
            }
        }
        if keeps_all && attributes.has("names") {
            // To R's arithmetic, a first operand with no names has as many as an empty result needs.
            let are_lost = cx.ir.and(cx.is_null(&self.vectors[0].attributes.get("names")), cx.ir.eq(self.len, 0));
            let stay = cx.usually(cx.ir.not(are_lost), "a named operand is empty");
            let names = cx.branch(stay, |_, stay| Ok(if stay { attributes.get("names") } else { Value::Null }))?;
            attributes.set("names", names);
        }
        Ok(attributes)
    }

    fn dim(&self, cx: &mut Profiler, is_arithmetic: bool) -> Eval<Vec<ValueId>> {
        let ir = cx.ir;
        let arrays: Vec<_> =
            (0..self.vectors.len()).filter(|&at| !self.vectors[at].attributes.dim.is_empty()).collect();
        let Some(&first) = arrays.first() else { return Ok(vec![]) };
        let (array, mut fits) = (&self.vectors[first], self.is_full[first]);
        if let Some(other) = arrays.get(1).map(|&at| &self.vectors[at].attributes.dim) {
            if other.len() != array.attributes.dim.len() {
                return cx.fail("the arrays are not conformable");
            }
            let agree = std::iter::zip(&array.attributes.dim, other)
                .map(|(&a, &b)| if cx.same_size(a, b).is_some() { ir.of(true) } else { ir.eq(a, b) });
            fits = ir.all(agree);
            cx.fail_if(ir.not(fits), "the arrays are not conformable");
        } else if ir.as_bool(fits) == Some(false)
            && (ir.as_whole(self.len) == Some(0) || (is_arithmetic && ir.as_whole(array.len) == Some(1)))
        {
            cx.warn_if(ir.lt(0, self.len), "an array of one element is recycled");
            return Ok(vec![]);
        } else {
            cx.replay_if(ir.not(fits), "an array is not as long as the other operand");
        }
        Ok(array.attributes.dim.iter().map(|&extent| ir.select(fits, extent, 0)).collect())
    }
}

/// The length that two recycle to.
fn longer(cx: &Profiler, a: ValueId, b: ValueId) -> ValueId {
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
