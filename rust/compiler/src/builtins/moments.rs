//! Means, variances and covariances, by R's formulas and with its roundings.

use super::builtin::{Builtin, Lower};
use super::summaries::integer_sum;
use super::sums::{Estimate, Summer, TINY, Terms, Total};
use crate::entry::Takes;
use crate::eval::{Args, Profiler};
use crate::host::Kind;
use crate::ir::extended::{Rounding, Wide};
use crate::ir::{Builder, Gather, Mark, Math, Prim, Scalar, ValueId};
use crate::sites::Eval;
use crate::syntax::NA_REAL;
use crate::value::{Value, Vector};
use crate::vector::{Use, Vectors};

const fn moment(name: &'static str, formals: &'static [&'static str], lower: Lower) -> Builtin {
    Builtin::strict(name, formals, lower).takes(Takes::AnyClass)
}

pub const BUILTINS: &[Builtin] = &[
    // As mean() makes it. A centre is only subtracted from the elements, so it need not follow a sum that cancels.
    moment(".mean", &["x"], |cx, args| of_vector(cx, args, |cx, x| mean(cx, x, Use::Result))),
    moment(".centre", &["x"], |cx, args| of_vector(cx, args, |cx, x| mean(cx, x, Use::Centre))),
    // Whether the order of the elements could change R's mean.
    moment(".mean_needs_order", &["x"], |cx, args| {
        let x = cx.numbers(&args["x"])?;
        let (ir, summer, terms) = (cx.ir, Summer::new(cx), Terms::of(cx, &x, cx.ir.of(false)));
        let needs_order = || summer.needs_order(x.len, &summer.estimated_two_passes(&terms).0);
        let is_double = ir.and(cx.is_double_precision(), cx.is_of_kind(&x, Kind::Double));
        Ok(cx.boolean(ir.rarely(ir.guarded(is_double, ir.of(false), needs_order))))
    }),
    // As rowMeans() makes it, in one pass.
    moment(".plain_mean", &["x"], |cx, args| {
        of_vector(cx, args, |cx, x| Summer::new(cx).plain_mean(&Terms::of(cx, x, cx.ir.of(false))))
    }),
    // The sum of products of deviations from the centres, over n - 1; and the root of that for x with itself.
    moment(".comoment", &["x", "y", "x_centre", "y_centre"], |cx, args| comoment(cx, args, ["x", "y"], false)),
    moment(".deviation", &["x", "x_centre"], |cx, args| comoment(cx, args, ["x", "x"], true)),
    // The covariance, the correlation and both variances, as pairwise.complete.obs makes them.
    moment(".pairwise_moments", &["x", "y"], pairwise),
    // The square root, worked out in a long double.
    moment(".long_root", &["x"], |cx, args| {
        let x = only_double(cx, &args["x"])?;
        let (ir, long) = (cx.ir, Summer::new(cx).long);
        Ok(cx.scalar(Kind::Double, ir.refine(ir.math(Math::Sqrt, x), long.to_double(long.root(Wide::of(x))))))
    }),
];

/// A vector, and what is subtracted from each element.
struct Centred<'a> {
    terms: Terms<'a>,
    centre: Wide<ValueId>,
}

/// An estimate of the sum of the products of two vectors' deviations.
struct Products {
    plain: ValueId,
    value: Wide<ValueId>,
    /// No less than the sum of their sizes.
    size: ValueId,
    is_poor: ValueId,
    is_out_of_range: ValueId,
}

fn of_vector(cx: &mut Profiler, args: &Args, summary: fn(&Vectors, &Vector) -> ValueId) -> Eval<Value> {
    let x = cx.numbers(&args["x"])?;
    Ok(cx.scalar(Kind::Double, summary(cx, &x)))
}

fn only_double(cx: &mut Profiler, value: &Value) -> Eval<ValueId> {
    cx.only_element(value, "a number").map(|element| cx.convert(element, Kind::Double))
}

/// A variance asks for the mean that its caller most often has already.
fn mean(cx: &Vectors, x: &Vector, purpose: Use) -> ValueId {
    let (ir, summer) = (cx.ir, Summer::new(cx));
    let key = |purpose| ([x.data, x.len, x.tag], purpose);
    let made = |purpose| cx.memos.means.borrow().get(&key(purpose)).copied().filter(|&mean| ir.is_visible(mean));
    if let Some(known) = made(Use::Result).or_else(|| made(purpose)) {
        return known;
    }
    let terms = Terms::of(cx, x, ir.of(false));
    let mean = ir.branch(cx.is_of_kind(x, Kind::Double), |is_double| match (is_double, x.kind) {
        (true, _) => vec![summer.mean(&terms, purpose)],
        (false, Kind::Double) => vec![summer.plain_mean(&terms)],
        (false, _) => {
            let (total, has_na) = integer_sum(cx, x, ir.of(false));
            vec![ir.select(has_na, NA_REAL, summer.whole_mean(ir.convert(Scalar::Long, total), x.len))]
        }
    })[0];
    cx.memos.means.borrow_mut().insert(key(purpose), mean);
    mean
}

fn comoment(cx: &mut Profiler, args: &Args, names: [&str; 2], takes_root: bool) -> Eval<Value> {
    let vectors = [cx.numbers(&args[names[0]])?, cx.numbers(&args[names[1]])?];
    let centres = names.map(|name| if name == "x" { &args["x_centre"] } else { &args["y_centre"] });
    let centres = [only_double(cx, centres[0])?, only_double(cx, centres[1])?];
    let len = common_length(cx, [vectors[0].len, vectors[1].len]);
    let [x, y] = [0, 1].map(|side| Centred {
        terms: Terms { len, ..Terms::of(cx, &vectors[side], cx.ir.of(false)) },
        centre: Wide::of(centres[side]),
    });
    let is_square = vectors[0].data == vectors[1].data && centres[0] == centres[1];
    Ok(cx.scalar(Kind::Double, Summer::new(cx).comoment([&x, &y], is_square, takes_root)))
}

fn common_length(cx: &Vectors, [a, b]: [ValueId; 2]) -> ValueId {
    cx.same_size(a, b).unwrap_or_else(|| cx.ir.min(a, b))
}

fn pairwise(cx: &mut Profiler, args: &Args) -> Eval<Value> {
    let vectors = [cx.numbers(&args["x"])?, cx.numbers(&args["y"])?];
    let (ir, summer, len) = (cx.ir, Summer::new(cx), common_length(cx, [vectors[0].len, vectors[1].len]));
    let [x, y] = vectors.each_ref().map(|vector| {
        let terms = Terms { len, ..Terms::of(cx, vector, ir.of(false)) };
        let (plain, centre, is_tiny) = summer.ordered_mean(&terms);
        let rounded = summer.exactly(plain, centre, is_tiny);
        // The rounded mean stands for the head, so that its checks count as used.
        let rest = ir.add(ir.sub(centre.head, rounded), summer.long.state(centre)[1]);
        Centred { terms, centre: Wide { head: rounded, rest: centre.rest.map(|_| rest) } }
    });
    let moments = [[&x, &y], [&x, &x], [&y, &y]].map(|pair| {
        let (plain, value, is_out_of_range) = summer.ordered_comoment(pair);
        (summer.exactly(plain, value, is_out_of_range), value)
    });
    let numbers = vec![moments[0].0, summer.correlation(moments), moments[1].0, moments[2].0];
    Ok(cx.short_vector(Kind::Double, numbers).into())
}

impl Summer<'_, '_> {
    fn whole_mean(&self, total: ValueId, len: ValueId) -> ValueId {
        let (ir, head, count) = (self.ir, self.ir.convert(Scalar::Double, total), self.count(len));
        let rest = ir.convert(Scalar::Double, ir.sub(total, ir.convert(Scalar::Long, head)));
        let mean = self.long.divide(Wide { head, rest: Some(rest) }, Wide::of(count));
        ir.refine(ir.div(head, count), self.long.to_double(mean))
    }

    /// The sum over the count: plainly, in R's way, and whether that has too few digits.
    fn ordered_mean(&self, terms: &Terms) -> (ValueId, Wide<ValueId>, ValueId) {
        let count = self.count(terms.len);
        let results = self.rolled(terms.len, |index| {
            let term = (terms.at)(index);
            vec![(Gather::Add, vec![self.scaled(term)]), self.in_order(Wide::of(term))]
        });
        let mean = self.long.divide(Wide::from_parts(&results[1]), Wide::of(count));
        (self.unscaled(self.ir.div(results[0][0], count)), mean, self.is_tiny(results[1][0]))
    }

    fn estimated_mean(&self, terms: &Terms) -> (Estimate<'static>, ValueId) {
        let (Total { plain, value, squares, cancels, is_poor, overflows }, count) =
            (self.total(terms), self.count(terms.len));
        let is_out_of_range = self.ir.or(overflows, self.is_tiny(value.head));
        let (plain, value) = (self.roughly_over(plain, count), self.wide.divide(value, Wide::of(count)));
        (Estimate { plain, value, slack: None, closer_slack: None, cancels, is_poor, is_out_of_range }, squares)
    }

    fn plain_mean(&self, terms: &Terms) -> ValueId {
        self.settle(terms, self.estimated_mean(terms).0, self.count(terms.len), || {
            let (plain, mean, is_tiny) = self.ordered_mean(terms);
            self.exactly(plain, mean, is_tiny)
        })
    }

    /// How far R's corrected mean can be from the true one, given no less than the mean size of the partial sums of the
    /// deviations. Whatever the first mean was, only three roundings move it: of each deviation, which are on average no
    /// more than `spread`, of each partial sum, and of the result. The 1% covers all errors of the second order.
    fn slack_of_mean(&self, mean: ValueId, spread: ValueId, partial_sum: ValueId) -> ValueId {
        let ir = self.ir;
        ir.mul(ir.add(ir.add(spread, partial_sum), self.abs(mean)), 1.01 * self.long.format.unit())
    }

    /// With no less than the standard deviation.
    fn estimated_two_passes(&self, terms: &Terms) -> (Estimate<'static>, ValueId) {
        let (ir, count, (estimate, squares)) = (self.ir, self.count(terms.len), self.estimated_mean(terms));
        let mean = estimate.value.head;
        let explained = ir.min(ir.mul(mean, mean), f64::MAX);
        let variance = ir.sub(ir.mul(self.roughly_over(squares, count), 1.0 + 2f64.powi(-40)), explained);
        let spread = ir.math(Math::Sqrt, ir.max(TINY, variance));
        // The sum of k of the n deviations is at most sqrt(k (n - k)) standard deviations, on average under 0.4 n.
        let slack = self.slack_of_mean(mean, spread, ir.mul(spread, ir.mul(count, 0.4)));
        (Estimate { slack: Some(slack), ..estimate }, spread)
    }

    /// R corrects a first mean by the mean of the deviations from it.
    fn mean(&self, terms: &Terms, purpose: Use) -> ValueId {
        let (ir, count, (estimate, spread)) = (self.ir, self.count(terms.len), self.estimated_two_passes(terms));
        // R's partial sums are within 2^-38 (spread + |mean|) of these, which is of the second order.
        let closer_slack = || {
            let (mean, len) = (estimate.value.head, terms.len);
            let at = Box::new(|index| ir.sub((terms.at)(index), mean));
            let sizes = self.over_partial_sums(&Terms { len, at, are_never_negative: false }, |sum| self.abs(sum));
            self.slack_of_mean(mean, spread, self.roughly_over(sizes, count))
        };
        let cancels = ir.and(purpose == Use::Result, estimate.cancels);
        self.settle(terms, Estimate { cancels, closer_slack: Some(&closer_slack), ..estimate }, count, || {
            self.among_peers(&[terms], |summer| {
                let (plain, first, is_tiny) = summer.ordered_mean(terms);
                let deviation = |index| summer.long.subtract(Wide::of((terms.at)(index)), first);
                let deviations = summer.rolled(terms.len, |index| vec![summer.in_order(deviation(index))]);
                let correction = summer.long.divide(Wide::from_parts(&deviations[0]), Wide::of(count));
                let is_tiny = ir.or(is_tiny, ir.and(ir.eq(first.head, 0.0), summer.is_tiny(correction.head)));
                summer.exactly(plain, summer.long.add(first, correction), is_tiny)
            })
        })
    }

    fn plain_deviations(&self, pair: [&Centred; 2], index: ValueId) -> [ValueId; 2] {
        pair.map(|it| self.ir.sub((it.terms.at)(index), it.centre.head))
    }

    fn freedom(&self, len: ValueId) -> ValueId {
        self.ir.sub(self.count(len), 1.0)
    }

    /// Whether the products of finite deviations have left a double's range. They have not if either kind is all 0.
    fn products_leave_range(&self, pair: [&Centred; 2], size: ValueId) -> ValueId {
        let (ir, len) = (self.ir, pair[0].terms.len);
        let are_finite = ir.all(pair.map(|it| ir.is_finite(it.centre.head)));
        // Deviations are multiples of the last digit of their centre, unless that is 0.
        let may_vanish = ir.any(pair.map(|it| ir.lt(self.abs(it.centre.head), 1e-100)));
        let vanish = ir.guarded(ir.rarely(ir.and(may_vanish, ir.lt(size, TINY))), ir.of(false), || {
            let largest = self.rolled(len, |index| {
                self.plain_deviations(pair, index).map(|it| (Gather::Max, vec![self.abs(it)])).to_vec()
            });
            ir.all(
                largest.iter().map(|it| ir.and(ir.lt(0.0, it[0]), ir.lt(ir.mul(largest[0][0], largest[1][0]), TINY))),
            )
        });
        ir.or(vanish, ir.and(are_finite, ir.not(ir.is_finite(size))))
    }

    /// The comoment: plainly, in R's way, and whether only a long double has the range for it.
    fn ordered_comoment(&self, pair: [&Centred; 2]) -> (ValueId, Wide<ValueId>, ValueId) {
        let (ir, len) = (self.ir, pair[0].terms.len);
        let results = self.rolled(len, |index| {
            let [a, b] = pair.map(|it| self.long.subtract(Wide::of((it.terms.at)(index)), it.centre));
            let [plain_a, plain_b] = self.plain_deviations(pair, index);
            let plain = ir.mul(plain_a, plain_b);
            vec![(Gather::Add, vec![plain]), self.in_order(self.long.multiply(a, b))]
        });
        let value = self.long.divide(Wide::from_parts(&results[1]), Wide::of(self.freedom(len)));
        (ir.div(results[0][0], self.freedom(len)), value, self.products_leave_range(pair, self.abs(results[0][0])))
    }

    fn plain_product(&self, pair: [&Centred; 2], index: ValueId) -> ValueId {
        let [a, b] = self.plain_deviations(pair, index);
        self.ir.mul(a, b)
    }

    /// From the exact deviations.
    fn products_in_two_passes(&self, pair: [&Centred; 2], is_square: bool) -> Products {
        let ir = self.ir;
        let results = ir.reduce(pair[0].terms.len, |index| {
            let ([a, b], product) = (self.plain_deviations(pair, index), self.plain_product(pair, index));
            let [a_lost, b_lost] = [(pair[0], a), (pair[1], b)]
                .map(|(it, rounded)| ir.prim(Prim::SumError, &[(it.terms.at)(index), ir.neg(it.centre.head), rounded]));
            let lost = ir.fma(a, b_lost, ir.fma(b, a_lost, ir.fma(a, b, ir.neg(product))));
            vec![(Gather::Sum, vec![product]), (Gather::Add, vec![lost]), (Gather::Add, vec![self.abs(product)])]
        });
        let (plain, size) = (results[0][0], results[if is_square { 0 } else { 2 }][0]);
        let value = self.wide.add(Wide::of(plain), Wide::of(ir.add(results[0][1], results[1][0])));
        Products { plain, value, size, is_poor: ir.of(false), is_out_of_range: self.products_leave_range(pair, size) }
    }

    /// From the elements themselves, so that it shares its loop with the means. It is poor if they dwarf the deviations.
    fn products_in_one_pass(&self, pair: [&Centred; 2], is_square: bool) -> Products {
        let (ir, wide, len) = (self.ir, &self.wide, pair[0].terms.len);
        let results = ir.reduce(len, |index| {
            let [x, y] = pair.map(|it| (it.terms.at)(index));
            let product = ir.mul(x, y);
            let of_products = [(Gather::Sum, vec![product]), (Gather::Add, vec![ir.fma(x, y, ir.neg(product))])];
            let of_each =
                [x, y].into_iter().flat_map(|it| [(Gather::Sum, vec![it]), (Gather::Add, vec![ir.mul(it, it)])]);
            of_products.into_iter().chain(of_each).collect()
        });
        let [x_sum, y_sum] = [2, 4].map(|at| wide.add(Wide::of(results[at][0]), Wide::of(results[at][1])));
        let products = wide.add(Wide::of(results[0][0]), Wide::of(ir.add(results[0][1], results[1][0])));
        let (count, [x_centre, y_centre]) = (self.count(len), pair.map(|it| it.centre));
        let y_deviations = wide.subtract(y_sum, wide.multiply(Wide::of(count), y_centre));
        let explained = wide.add(wide.multiply(x_sum, y_centre), wide.multiply(y_deviations, x_centre));
        let value = wide.subtract(products, explained);

        let root_of_product = |[a, b]: [ValueId; 2]| ir.mul(ir.math(Math::Sqrt, a), ir.math(Math::Sqrt, b));
        let squares = [results[3][0], results[5][0]];
        let deviations = [0, 1].map(|side| {
            let centre = pair[side].centre.head;
            ir.sub(ir.mul(squares[side], 1.0 + 2f64.powi(-44)), ir.mul(ir.mul(centre, centre), count))
        });
        let (size, reach) =
            if is_square { (value.head, squares[0]) } else { (root_of_product(deviations), root_of_product(squares)) };
        let is_good = ir.all([ir.lt(ir.mul(reach, 2f64.powi(-26)), size), ir.lt(TINY, size), ir.is_finite(value.head)]);
        let is_poor = ir.and(ir.all(pair.map(|it| ir.is_finite(it.centre.head))), ir.not(is_good));
        let model = self.rolled(len, |index| vec![(Gather::Add, vec![self.plain_product(pair, index)])])[0][0];
        Products {
            plain: ir.mark(Mark::Like, &[value.head, model]),
            value,
            size,
            is_poor,
            is_out_of_range: ir.of(false),
        }
    }

    fn comoment(&self, pair: [&Centred; 2], is_square: bool, takes_root: bool) -> ValueId {
        let (ir, len) = (self.ir, pair[0].terms.len);
        let has_order_to_fall_back_on = ir.as_bool(self.is_short(len)) == Some(true);
        let Products { plain, value, size, is_poor, is_out_of_range } = match has_order_to_fall_back_on {
            true => self.products_in_one_pass(pair, is_square),
            false => self.products_in_two_passes(pair, is_square),
        };
        let freedom = self.freedom(len);
        let finish = |with: &Rounding<Builder>, plain, value| match takes_root {
            true => (ir.math(Math::Sqrt, plain), with.root(value)),
            false => (plain, value),
        };
        let (plain, value) =
            finish(&self.wide, self.roughly_over(plain, freedom), self.wide.divide(value, Wide::of(freedom)));
        // An addition is off by at most a unit of its sum's binade. A product is rounded three times, and their mean once.
        let slack_for = |binades| {
            let slack = ir.mul(ir.fma(size, ir.of(4.2), binades), self.long.format.unit());
            match takes_root {
                true => ir.mul(ir.div(slack, size), ir.mul(value.head, 0.75)),
                false => self.roughly_over(slack, freedom),
            }
        };
        // No partial sum of R's is above `size`, nor further from the plain one than 2^-45 of it.
        let terms = Terms { len, at: Box::new(|index| self.plain_product(pair, index)), are_never_negative: is_square };
        let closer_slack = || {
            let margin = ir.mul(size, 2f64.powi(-20));
            slack_for(self.over_partial_sums(&terms, |sum| ir.binade(ir.add(self.abs(sum), margin))))
        };
        let estimate = Estimate {
            plain,
            value,
            slack: Some(slack_for(ir.mul(ir.binade(ir.mul(size, 1.001)), freedom))),
            closer_slack: Some(&closer_slack),
            cancels: ir.of(false),
            is_poor,
            is_out_of_range,
        };
        self.settle(&terms, estimate, freedom, || {
            let data = pair.map(|it| &it.terms);
            self.among_peers(&data[..if is_square { 1 } else { 2 }], |summer| {
                let (plain, value, is_out_of_range) = summer.ordered_comoment(pair);
                let (plain, value) = finish(&summer.long, plain, value);
                summer.exactly(plain, value, is_out_of_range)
            })
        })
    }

    /// From the covariance and both variances, each rounded and not.
    fn correlation(&self, [xy, xx, yy]: [(ValueId, Wide<ValueId>); 3]) -> ValueId {
        let (ir, long) = (self.ir, &self.long);
        let plain = ir.div(xy.0, ir.mul(ir.math(Math::Sqrt, xx.0), ir.math(Math::Sqrt, yy.0)));
        let precise = long.to_double(long.divide(xy.1, long.multiply(long.root(xx.1), long.root(yy.1))));
        ir.refine(plain, precise)
    }
}
