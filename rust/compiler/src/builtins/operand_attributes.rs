//! The attributes that a result gets from its operands.

use crate::eval::Profiler;
use crate::ir::ValueId;
use crate::sites::Eval;
use crate::value::{Attributes, Value, Vector, is_label};
use crate::vector::Recycled;

impl Recycled {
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

    /// The result with the class that it inherits. Dispatch is decided when compiling, so each class gets a branch.
    pub fn with_class(&self, cx: &mut Profiler, result: &Vector, from: usize) -> Eval<Value> {
        let has_class = |at: &usize| self.vectors[*at].attributes.has("class");
        let Some(at) = (from..self.vectors.len()).find(has_class) else { return Ok(result.clone().into()) };
        let is_last_left = at + 1 == self.vectors.len() && (0..at).all(|at| has_class(&at));
        let attributes = result.attributes.clone().with("class", self.vectors[at].attributes.get("class"));
        cx.branch(cx.ir.or(self.is_full[at], is_last_left), |cx, is_full| match is_full {
            true => Ok(result.with_attributes(attributes.clone()).into()),
            false => self.with_class(cx, result, at + 1),
        })
    }

    /// The attributes of an operator's result, but for its class. Only arithmetic `keeps_all`.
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
        for name in names().filter(|name| &***name != "class") {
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
        Ok(cx.empty_unless(fits, &array.attributes.dim))
    }
}
