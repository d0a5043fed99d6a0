//! Running sums, products and extremes. Sums and products follow R's long double at any length.

use super::builtin::{Builtin, Lower};
use super::sums::{Summer, TINY, Terms};
use crate::entry::Trait::*;
use crate::eval::{Args, Profiler};
use crate::host::Kind;
use crate::ir::extended::{LongDouble, Wide};
use crate::ir::{Mark, Operator, Prim, Range, ValueId};
use crate::sites::Eval;
use crate::syntax::NA_REAL;
use crate::value::{Attributes, Value, Vector};
use crate::vector::Vectors;

/// The exponents at which a long double of 64 digits or more overflows, and comes to 0.
const LONG_EXPONENTS: [i32; 2] = [16384, -16445];
const EXPONENTS: Range = Range::new(-(1 << 20), 1 << 20);

const OVERFLOWS: &str = "a cumulative sum of integers overflows";

const fn running(name: &'static str, lower: Lower) -> Builtin {
    Builtin::strict(name, &["x"], lower).group("Math").is(&[Pure]).probe("gappy", "f(x), f(x > 0), f(x[0L])")
}

pub const BUILTINS: &[Builtin] = &[
    running("cumsum", |cx, args| along(cx, args, Kind::Integer, sums)),
    running("cumprod", |cx, args| {
        along(cx, args, Kind::Double, |cx, x| Summer::new(cx).products(&Terms::of(cx, x, cx.ir.of(false)))[1])
    }),
    running("cummax", |cx, args| along(cx, args, Kind::Integer, |cx, x| extremes(cx, x, Operator::MaxOrNan))),
    running("cummin", |cx, args| along(cx, args, Kind::Integer, |cx, x| extremes(cx, x, Operator::MinOrNan))),
];

/// The doubles that `scan` makes, under the names of x and in its type, if that is `least` or higher.
fn along(cx: &mut Profiler, args: &Args, least: Kind, scan: fn(&Vectors, &Vector) -> ValueId) -> Eval<Value> {
    if args["x"] == Value::Null {
        return Ok(cx.short_vector(Kind::Double, vec![]).into());
    }
    let x = cx.numbers(&args["x"])?;
    let (data, tag) = (scan(cx, &x), cx.ir.max(x.tag, least.code()));
    let attributes = Attributes::default().with("names", cx.attribute(&Value::Vector(x.clone()), "names")?);
    Ok(cx.tagged(cx.vector(Kind::Double, x.len, data).with_attributes(attributes), tag).into())
}

fn extremes(cx: &Vectors, x: &Vector, operator: Operator) -> ValueId {
    let terms = Terms::of(cx, x, cx.ir.of(false));
    cx.ir.prefixes(operator, x.len, |index| vec![(terms.at)(index)])[0]
}

/// Integers add up exactly in any order, until their sum first overflows.
fn integer_sums(cx: &Vectors, x: &Vector) -> ValueId {
    let (ir, terms, limit) = (cx.ir, Terms::of(cx, x, cx.ir.of(false)), f64::from(i32::MAX));
    let reach = ir.range(x.data).high.saturating_mul(ir.range(x.len).high);
    if ir.range(x.data).low >= 0 && reach <= i32::MAX.into() {
        let sums = ir.prefixes(Operator::Add, x.len, |index| vec![ir.get(x.data, index)])[0];
        return cx.stored_as(&cx.vector(Kind::Integer, x.len, sums), Kind::Double);
    }
    let scanned = ir.prefixes(Operator::Excursion, x.len, |index| {
        let term = (terms.at)(index);
        vec![term, ir.min(0.0, term), ir.max(0.0, term)]
    });
    let overflows = |index| ir.or(ir.lt(ir.get(scanned[1], index), -limit), ir.lt(limit, ir.get(scanned[2], index)));
    cx.warn_if(ir.exists(x.len, overflows), OVERFLOWS);
    ir.tabulate(x.len, |index| ir.select(overflows(index), NA_REAL, ir.get(scanned[0], index)))
}

fn sums(cx: &Vectors, x: &Vector) -> ValueId {
    if x.kind != Kind::Double && cx.is_double_precision() {
        return integer_sums(cx, x);
    }
    let (ir, summer, terms) = (cx.ir, Summer::new(cx), Terms::of(cx, x, cx.ir.of(false)));
    let is_double = cx.is_of_kind(x, Kind::Double);
    let scanned = ir.scan(x.len, &[(ir.of(0.0), Range::ANY); 3], |index, state| {
        let term = (terms.at)(index);
        let scaled = ir.add(state[0], summer.scaled(term));
        let is_too_large = ir.lt(f64::from(i32::MAX), summer.abs(summer.unscaled(scaled)));
        let overflows = ir.and(ir.not(is_double), is_too_large);
        let scaled = ir.select(ir.is_nan(state[0]), state[0], ir.select(overflows, NA_REAL, scaled));
        let (plain, value) = (summer.unscaled(scaled), summer.long.add(Wide::from_parts(&state[1..]), Wide::of(term)));
        let sum = ir.guarded(is_double, plain, || summer.exactly(plain, value, ir.of(false)));
        ([vec![scaled], summer.long.state(value)].concat(), vec![sum, cx.flag_as_int(overflows)])
    });
    cx.warn_if(ir.exists(x.len, |index| ir.eq(ir.get(scanned[4], index), 1)), OVERFLOWS);
    scanned[3]
}

/// `value` times two to the power of `exponent`.
#[derive(Clone, Copy)]
struct Scaled {
    value: Wide<ValueId>,
    exponent: ValueId,
}

impl Summer<'_, '_> {
    /// The product of all the factors, and the array of the products up to each.
    pub fn products(&self, factors: &Terms) -> [ValueId; 2] {
        let ir = self.ir;
        let start = [1.0, 1.0, 0.0].map(|part| (ir.of(part), Range::ANY));
        let read = |state: &[ValueId]| Scaled { value: Wide::from_parts(&state[1..3]), exponent: state[3] };
        let rounded = |state: &[ValueId]| ir.mark(Mark::Like, &[self.rounded(read(state)), state[0]]);
        let scanned = ir.scan(factors.len, &[&start[..], &[(ir.of(0), EXPONENTS)]].concat(), |index, state| {
            let factor = (factors.at)(index);
            let next = [vec![ir.mul(state[0], factor)], self.times(read(state), factor)].concat();
            (next.clone(), vec![rounded(&next)])
        });
        [rounded(&scanned), scanned[4]]
    }

    /// Both parts of the product, and its exponent.
    fn times(&self, product: Scaled, factor: ValueId) -> Vec<ValueId> {
        let (ir, plain) = (self.ir, self.ir.mul(product.value.head, factor));
        let state = |value, exponent| [self.long.state(value), vec![exponent]].concat();
        if !self.has_long_range() {
            return state(Wide::of(plain), product.exponent);
        }
        let is_moderate = ir.and(ir.lt(TINY, self.abs(plain)), ir.lt(self.abs(plain), 1.0 / TINY));
        ir.branch(ir.rarely(ir.not(ir.and(is_moderate, ir.eq(product.exponent, 0)))), |is_extreme| {
            if !is_extreme {
                return state(self.long.multiply(product.value, Wide::of(factor)), product.exponent);
            }
            let shifts = [product.value.head, factor].map(|it| ir.prim(Prim::Exponent, &[it]));
            let shifted = |value, shift| ir.prim(Prim::Scale, &[value, ir.neg(shift)]);
            let own: Vec<_> = product.value.parts().into_iter().map(|part| shifted(part, shifts[0])).collect();
            let factor = shifted(factor, shifts[1]);
            let exponent = ir.add(product.exponent, ir.add(shifts[0], shifts[1]));
            let [most, least] = LONG_EXPONENTS;
            let beyond = ir.select(ir.lt(most, exponent), f64::INFINITY, ir.select(ir.lt(exponent, least), 0.0, 1.0));
            let plain = ir.mul(ir.mul(own[0], factor), beyond);
            let is_ordinary = ir.and(ir.is_finite(plain), ir.ne(plain, 0.0));
            let value = self.long.state(self.long.multiply(Wide::from_parts(&own), Wide::of(factor)));
            let exponent = ir.select(is_ordinary, ir.clamp(exponent, least, most), 0);
            vec![ir.select(is_ordinary, value[0], plain), ir.select(is_ordinary, value[1], 0.0), exponent]
        })
    }

    fn has_long_range(&self) -> bool {
        self.long.format != LongDouble::Double
    }

    fn rounded(&self, Scaled { value, exponent }: Scaled) -> ValueId {
        let (ir, rest) = (self.ir, self.long.state(value)[1]);
        // Adding a rest of 0 would lose the sign of a zero.
        let nearest = ir.select(ir.eq(rest, 0.0), value.head, ir.add(value.head, rest));
        ir.guarded(ir.rarely(ir.ne(exponent, 0)), nearest, || {
            let scale = |value, exponent| ir.prim(Prim::Scale, &[value, exponent]);
            let result = scale(nearest, exponent);
            // A subnormal result has been rounded twice, which what is left over puts right.
            let left = ir.add(ir.sub(value.head, scale(result, ir.neg(exponent))), rest);
            let correction = scale(left, exponent);
            let needs_it = ir.and(ir.lt(self.abs(result), f64::MIN_POSITIVE), ir.ne(correction, 0.0));
            ir.select(needs_it, ir.add(result, correction), result)
        })
    }
}
