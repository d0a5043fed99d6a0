//! Sums as R makes them, in order and in a long double.
//!
//! Following R's roundings is slow, and leaves no room for lanes. So a compensated sum comes first, with a bound on how
//! far R's can be from it, and R's way is taken only where that leaves the rounded result of a short vector in doubt.
//! That bound holds for any order. A plain pass over the terms gives a smaller one, and so ends most doubts cheaply.

use crate::host::Kind;
use crate::ir::extended::{LongDouble, Rounding, Wide};
use crate::ir::{Builder, Gather, Mark, Math, Operand, Range, Scalar, Type, ValueId};
use crate::value::Vector;
use crate::vector::Vectors;

/// Sums of up to this many terms are R's to the bit. Longer ones are correctly rounded.
const LONGEST_EXACT: i32 = 100;
/// Fewer terms than this leave R's sum so little room that a closer look seldom helps.
const FEWEST_TO_LOOK_AT: i64 = 17;
/// No sum of terms that are scaled by this overflows.
const SCALE: f64 = 1.0 / (1u64 << 32) as f64;
/// A long sum below this share of the sum of its terms' sizes has lost digits that R loses in its own way.
const CANCELLED: f64 = 1.0 / (1u64 << 32) as f64;
/// Below this, a pair of doubles may not have all its digits.
pub const TINY: f64 = 1e-270;
/// A term is dwarfed where the terms' sizes add up to this many times its own.
const DWARFING: f64 = (1u64 << 40) as f64;
/// A product with one more than this is exact only for a number of 26 digits or fewer.
const SPLIT: f64 = (1u64 << 27) as f64;
const OUT_OF_RANGE: &str = "a sum comes near the end of a double's range";

pub type Gathers = Vec<(Gather, Vec<ValueId>)>;

/// The doubles to add.
pub struct Terms<'a> {
    pub len: ValueId,
    pub at: Box<dyn Fn(ValueId) -> ValueId + 'a>,
    pub are_never_negative: bool,
}

impl<'a> Terms<'a> {
    /// A vector's elements, with 0 for NA if `drops_na`.
    pub fn of(cx: &'a Vectors, vector: &'a Vector, drops_na: ValueId) -> Terms<'a> {
        Terms::with_filler(cx, vector, drops_na, 0.0)
    }

    pub fn with_filler(cx: &'a Vectors, vector: &'a Vector, drops_na: ValueId, filler: f64) -> Terms<'a> {
        let at = move |index| {
            let element = cx.ir.get(vector.data, index);
            cx.ir.select(cx.ir.and(drops_na, cx.is_na(element)), filler, cx.convert(element, Kind::Double))
        };
        Terms { len: vector.len, at: Box::new(at), are_never_negative: cx.ir.is_never_negative(vector.data) }
    }
}

/// A result in about 106 bits, before it is held against R's.
#[derive(Clone, Copy)]
pub struct Estimate<'a> {
    /// The same in plain doubles, which is what R gives if a term is not finite.
    pub plain: ValueId,
    pub value: Wide<ValueId>,
    /// How far R's long double can be from it. `None` where R's way costs no more than to find that out.
    pub slack: Option<ValueId>,
    /// A smaller slack, which takes a pass over the terms and holds only for the order that they have.
    pub closer_slack: Option<&'a dyn Fn() -> ValueId>,
    pub cancels: ValueId,
    /// It has lost digits of its own, so that it does not serve even where R's last bit is out of reach.
    pub is_poor: ValueId,
    pub is_out_of_range: ValueId,
}

/// A compensated sum, with the sum of the squares of its terms.
pub struct Total {
    pub plain: ValueId,
    pub value: Wide<ValueId>,
    pub squares: ValueId,
    pub cancels: ValueId,
    pub is_poor: ValueId,
    pub overflows: ValueId,
}

pub struct Summer<'a, 'p> {
    pub cx: &'a Vectors<'p>,
    pub ir: &'a Builder,
    /// R's own arithmetic, and that of estimates.
    pub long: Rounding<'a, Builder>,
    pub wide: Rounding<'a, Builder>,
}

impl<'a, 'p> Summer<'a, 'p> {
    pub fn new(cx: &'a Vectors<'p>) -> Self {
        let rounding = |format| Rounding { with: cx.ir, format };
        Summer { cx, ir: cx.ir, long: rounding(cx.long_double()), wide: rounding(LongDouble::Wider) }
    }

    pub fn abs(&self, value: ValueId) -> ValueId {
        self.ir.math(Math::Abs, value)
    }

    pub fn count(&self, len: ValueId) -> ValueId {
        self.ir.convert(Scalar::Double, len)
    }

    /// A quotient whose last bit does not matter. The divisor is most often shared, and then this takes no division.
    pub fn roughly_over(&self, value: ValueId, divisor: ValueId) -> ValueId {
        self.ir.mul(value, self.ir.div(1.0, divisor))
    }

    pub fn is_tiny(&self, value: ValueId) -> ValueId {
        self.ir.and(self.ir.lt(self.abs(value), TINY), self.ir.ne(value, 0.0))
    }

    /// `Builder::reduce`, for code that seldom runs and so is not worth unrolling.
    pub fn rolled(&self, len: ValueId, turn: impl Fn(ValueId) -> Gathers) -> Vec<Vec<ValueId>> {
        if self.is_few(len) { self.ir.reduce(len, turn) } else { self.ir.reduce_in_loop(len, turn) }
    }

    fn is_few(&self, len: ValueId) -> bool {
        self.ir.as_small(len).is_some_and(|len| len <= 4)
    }

    pub fn in_order(&self, term: Wide<ValueId>) -> (Gather, Vec<ValueId>) {
        (Gather::InOrder(self.long.format), term.parts())
    }

    /// What gathers the plain sum, which has R's NA, NaN and infinities and overflows only at the end.
    pub fn scaled(&self, term: ValueId) -> ValueId {
        self.ir.mul(term, SCALE)
    }

    pub fn unscaled(&self, sum: ValueId) -> ValueId {
        self.ir.mul(sum, 1.0 / SCALE)
    }

    /// A result of R's way. Only a long double's range can have kept it finite where this one is not.
    pub fn exactly(&self, plain: ValueId, value: Wide<ValueId>, is_out_of_range: ValueId) -> ValueId {
        let (ir, precise) = (self.ir, self.long.to_double(value));
        let result = ir.refine(plain, precise);
        let overflows = ir.and(ir.is_finite(plain), ir.not(ir.is_finite(precise)));
        self.cx.replay_if_used(result, ir.or(overflows, is_out_of_range), OUT_OF_RANGE);
        result
    }

    /// What `exact` makes of some `data` in R's way, with quicker additions as long as no item's data rule them out.
    pub fn among_peers(&self, data: &[&Terms], exact: impl Fn(&Summer) -> ValueId) -> ValueId {
        let (ir, len) = (self.ir, data[0].len);
        let is_worthwhile = self.long.format == LongDouble::Extended && !self.is_few(len);
        let Some(site) = is_worthwhile.then(|| self.cx.assumption("a term dwarfs another")).flatten() else {
            return exact(self);
        };
        let dwarfs = data.iter().map(|terms| {
            let ends = self.rolled(len, |index| {
                let size = self.abs((terms.at)(index));
                // What is left of a difference has too few digits to lose any.
                let split = ir.mul(size, SPLIT + 1.0);
                let is_short = ir.eq(ir.fma(size, ir.of(-SPLIT), split), size);
                vec![(Gather::Min, vec![ir.select(is_short, f64::INFINITY, size)]), (Gather::Add, vec![size])]
            });
            let (least, total) = (ends[0][0], ends[1][0]);
            ir.and(ir.lt(ir.mul(least, DWARFING), total), ir.is_finite(total))
        });
        let dwarfs = ir.any(dwarfs.collect::<Vec<_>>());
        let result = exact(&Summer { long: Rounding { with: ir, format: LongDouble::Peers }, ..Summer::new(self.cx) });
        ir.check(ir.mark(Mark::IfUsed, &[result, dwarfs]), site);
        result
    }

    pub fn total(&self, terms: &Terms) -> Total {
        let ir = self.ir;
        let results = ir.reduce(terms.len, |index| {
            let term = (terms.at)(index);
            let size = if terms.are_never_negative { term } else { self.abs(term) };
            let square = ir.mul(term, term);
            vec![(Gather::Sum, vec![term]), (Gather::Dot, vec![size, ir.of(SCALE)]), (Gather::Add, vec![square])]
        });
        let (plain, lost, sizes, squares) = (results[0][0], results[0][1], results[1][0], results[2][0]);
        let value = self.wide.add(Wide::of(plain), Wide::of(lost));
        let reach = self.unscaled(sizes);
        let is_whole = ir.all([ir.eq(lost, 0.0), ir.is_coarse(plain), ir.lt(reach, 2f64.powi(40))]);
        let is_small = ir.lt(self.abs(value.head), ir.mul(reach, CANCELLED));
        // An infinite term explains an infinite sum. It explains NaN only with another, which may be an overflow.
        let infinities_meet = ir.and(ir.eq(sizes, f64::INFINITY), ir.is_nan(plain));
        let loses_digits = ir.and(is_small, ir.not(is_whole));
        let cancels = ir.and(ir.of(!terms.are_never_negative), ir.or(loses_digits, infinities_meet));
        let may_be_exact = ir.mark(Mark::MayBeExact, &[plain]);
        let is_unexplained = ir.or(ir.is_finite(sizes), ir.and(infinities_meet, ir.not(may_be_exact)));
        let may_overflow = ir.all([ir.not(ir.is_finite(plain)), ir.lt(f64::MAX / 2.0, reach), is_unexplained]);
        // Where R's way is at hand, the slack needs the squares anyway.
        let has_order = ir.and(self.is_short(terms.len), may_be_exact);
        let is_poor = ir.and(has_order, ir.eq(squares, f64::INFINITY));
        Total { plain, value, squares, cancels, is_poor, overflows: ir.and(ir.not(has_order), may_overflow) }
    }

    /// The sum of `worth` over the partial sums of the terms, in plain doubles. Each is off by less than 2^-46 of the sum
    /// of the sizes of a short vector's terms.
    pub fn over_partial_sums(&self, terms: &Terms, worth: impl Fn(ValueId) -> ValueId) -> ValueId {
        let ir = self.ir;
        let mut open = ir.open_loop(Some(terms.len));
        let before = ir.carry(&mut open, ir.of(0.0), Type::Scalar(Scalar::Double), Range::ANY);
        let partial = ir.add(before, (terms.at)(open.index));
        open.gather(Gather::Add, vec![worth(partial)]);
        ir.close_loop(open, vec![partial], None).outputs[0][0]
    }

    /// `sum()`.
    pub fn sum(&self, terms: &Terms) -> ValueId {
        let (ir, signed) = (self.ir, !terms.are_never_negative);
        let exact = || {
            let results = ir.reduce(terms.len, |index| {
                let term = (terms.at)(index);
                vec![(Gather::Add, vec![if signed { self.scaled(term) } else { term }]), self.in_order(Wide::of(term))]
            });
            let value = Wide::from_parts(&results[1]);
            match signed {
                true => self.exactly(self.unscaled(results[0][0]), value, ir.of(false)),
                false => ir.refine(results[0][0], self.long.to_double(value)),
            }
        };
        match ir.as_small(terms.len) {
            Some(1) => ir.add((terms.at)(ir.of(0)), 0.0),
            Some(_) if self.cx.is_double_precision() => exact(),
            _ => {
                let Total { plain, value, cancels, is_poor, overflows, .. } = self.total(terms);
                let is_out_of_range = ir.and(signed, overflows);
                self.settle(
                    terms,
                    Estimate { plain, value, slack: None, closer_slack: None, cancels, is_poor, is_out_of_range },
                    1.0,
                    exact,
                )
            }
        }
    }

    /// The result of a sum of `terms` over `divisor`: from the estimate, or else by `exact`.
    pub fn settle(
        &self,
        terms: &Terms,
        estimate: Estimate,
        divisor: impl Operand,
        exact: impl Fn() -> ValueId,
    ) -> ValueId {
        let (cx, ir, Estimate { plain, value, slack, is_out_of_range, .. }) = (self.cx, self.ir, estimate);
        let estimated = ir.refine(plain, value.head);
        if !cx.is_double_precision() {
            return estimated;
        } else if self.is_few(terms.len) || cx.options.takes_steps {
            return exact();
        }
        let is_short = self.is_short(terms.len);
        let needs_order = self.needs_order(terms.len, &estimate);
        let assumed =
            (ir.as_bool(is_short) == Some(false)).then(|| cx.assumption("the terms of a sum cancel")).flatten();
        let is_assumed = ir.of(assumed.is_some());
        let result = ir.branch(ir.rarely(ir.and(ir.not(is_assumed), needs_order)), |takes_order| {
            if takes_order {
                return vec![exact()];
            }
            cx.replay_if_used(estimated, is_out_of_range, OUT_OF_RANGE);
            let error = ir.guarded(ir.not(is_short), ir.of(0.0), || self.error(terms, value, slack, ir.of(divisor)));
            vec![ir.mark(Mark::Off, &[estimated, error])]
        })[0];
        assumed.into_iter().for_each(|site| ir.check(ir.mark(Mark::IfUsed, &[result, needs_order]), site));
        result
    }

    /// Single precision promises no last bit.
    pub fn is_short(&self, len: ValueId) -> ValueId {
        match self.ir.le(len, LONGEST_EXACT) {
            _ if !self.cx.is_double_precision() => self.ir.of(false),
            is_short if self.ir.is_uniform(is_short) => self.ir.of(self.cx.decide(is_short)),
            _ => self.cx.at_most(len, LONGEST_EXACT),
        }
    }

    /// Whether R's result could be another than the estimate, and one that is promised.
    pub fn needs_order(&self, len: ValueId, estimate: &Estimate) -> ValueId {
        let (ir, is_short) = (self.ir, self.is_short(len));
        let may_be_exact = ir.mark(Mark::MayBeExact, &[estimate.plain]);
        let mut is_unsure = estimate.slack.map_or(ir.of(true), |slack| self.rounds_apart(estimate.value, slack));
        let may_help = self.long.format == LongDouble::Extended && ir.range(len).high >= FEWEST_TO_LOOK_AT;
        if let Some(closer_slack) = estimate.closer_slack.filter(|_| may_help) {
            let looks_closer = ir.rarely(ir.all([is_short, may_be_exact, is_unsure]));
            is_unsure = ir.guarded(looks_closer, ir.of(false), || self.rounds_apart(estimate.value, closer_slack()));
        }
        let may_differ = ir.or(self.cx.options.takes_steps, ir.select(is_short, is_unsure, estimate.cancels));
        ir.or(estimate.is_poor, ir.and(may_be_exact, may_differ))
    }

    /// Whether numbers within `slack` of `value` have different nearest doubles.
    fn rounds_apart(&self, value: Wide<ValueId>, slack: ValueId) -> ValueId {
        let (ir, rest) = (self.ir, self.wide.state(value)[1]);
        ir.lt(ir.add(value.head, ir.sub(rest, slack)), ir.add(value.head, ir.add(rest, slack)))
    }

    /// How far R's result can be from the correctly rounded one. Only a comparison of the result keeps this code.
    fn error(&self, terms: &Terms, value: Wide<ValueId>, slack: Option<ValueId>, divisor: ValueId) -> ValueId {
        let ir = self.ir;
        let results = ir.reduce(terms.len, |index| {
            let (term, additions) = ((terms.at)(index), self.count(ir.sub(terms.len, index)));
            let is_fine = self.cx.flag_as_int(ir.not(ir.is_coarse(term)));
            vec![(Gather::Dot, vec![self.abs(term), additions]), (Gather::Max, vec![is_fine])]
        });
        let (partial_sums, are_coarse) = (results[0][0], ir.lt(results[1][0], 1));
        let of_additions = ir.mul(ir.div(partial_sums, divisor), self.long.format.unit());
        let slack = slack.unwrap_or(ir.fma(self.abs(value.head), ir.of(self.long.format.unit()), of_additions));
        let never_rounds = ir.all([are_coarse, ir.is_coarse(value.head), ir.lt(of_additions, 2f64.powi(-9))]);
        let is_certain = ir.or(never_rounds, ir.not(self.rounds_apart(value, slack)));
        ir.select(is_certain, 0.0, ir.add(ir.add(slack, of_additions), ir.last_digit(value.head)))
    }
}
