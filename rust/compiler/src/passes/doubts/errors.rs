//! Shadows that bound how far a double is from R's, by a running error analysis (Higham, Accuracy and Stability of
//! Numerical Algorithms, chapter 3). An operation on exact operands rounds as R's does, and so has no error.
//!
//! The low digits of a bound depend on what it was made from. Two values that are equal and have equal bounds are
//! therefore copies, which R finds equal too.

use super::classes::Classes;
use super::flow::Flow;
use super::shadows::{Domain, Gathers, Shadowed};
use crate::arena::Set;
use crate::ir::accuracy::Accuracy;
use crate::ir::*;
use crate::routines::Routine;

/// OpenCL allows `exp` and `log` three last digits, and R's library takes one more. It allows the others up to six.
const OF_EXP: f64 = 4.0 * f64::EPSILON;
const OF_ELEMENTARY: f64 = 8.0 * f64::EPSILON;
/// Doubles that agree to within this share are close. A random one has too little behind it to have lost more.
const CLOSE: f64 = 32768.0 * f64::EPSILON;
const OF_RANDOM: f64 = 16.0 * f64::EPSILON;
/// Round a loop, bounds grow exponentially where errors do not. So one that is fed back is held to this share.
const FED_BACK: f64 = 65536.0 * f64::EPSILON;

pub struct Errors<'a> {
    values: &'a Values,
    flow: Flow,
    classes: Classes,
    used: Set<ValueId>,
    /// All that is read, other than by a check that does not count.
    heeded: Set<ValueId>,
    /// Whether a value leads to a comparison or a step. No other needs a bound.
    matters: Vec<bool>,
}

impl<'a> Errors<'a> {
    /// `used` has the values whose conditional checks count.
    pub fn new(program: &'a Program, mut used: Set<ValueId>) -> Errors<'a> {
        let flow = Flow::new(program);
        let classes = Classes::new(&program.values, &flow);
        let searches = super::brackets::searches(program, &flow);
        used.retain(|&it| {
            program.values[it].ty != Type::Scalar(Scalar::Bool) || !searches.contains(&program.values[it].scope)
        });
        let mut heeded = Set::from_iter(program.body.ops.iter().flat_map(Op::reads));
        heeded.extend(program.values.0.iter().flat_map(|data| match &data.def {
            Def::Prim(Prim::Mark(Mark::IfUsed), pair) if !used.contains(&pair[0]) => &[][..],
            Def::Prim(_, operands) => operands,
            _ => &[],
        }));
        let matters = flow.leading_to(readers_of_bounds(program));
        Errors { values: &program.values, flow, classes, used, heeded, matters }
    }

    fn mark(&self, ir: &Builder, mark: Mark, old: &[ValueId], shadowed: &dyn Fn(ValueId) -> Shadowed) -> Shadowed {
        let new: Vec<_> = old.iter().map(|&operand| shadowed(operand)).collect();
        let (is_inexact, is_random) =
            (|it: &ValueId| self.classes.is_inexact(*it), |it: &ValueId| self.classes.is_random(*it));
        let holds = match mark {
            Mark::Like => return Shadowed { value: new[0].value, ..new[1] },
            Mark::Off => return Shadowed { shadow: Some(ir.add(bound(ir, new[0]), new[1].value)), ..new[0] },
            Mark::Within => return Shadowed { shadow: Some(new[1].value), ..new[0] },
            Mark::Signed(_) => return Shadowed { value: ir.mark(mark, &[new[0].value, new[1].value]), ..new[0] },
            Mark::IfUsed => ir.and(self.used.contains(&old[0]), new[1].value),
            Mark::MayBeExact => ir.of(self.classes.may_be_exact(old[0])),
            Mark::NearStep => self.is_near_step(ir, old[0], shadowed),
            Mark::Near | Mark::Close if !old.iter().any(is_inexact) => ir.of(false),
            Mark::Near | Mark::Close if old.iter().any(is_random) => {
                ir.and(are_close(ir, new[0].value, new[1].value, 2.0 * OF_RANDOM), ir.ne(new[0].value, new[1].value))
            }
            Mark::Close => are_close(ir, new[0].value, new[1].value, CLOSE),
            Mark::Near => {
                let reach = total(ir, [new[0].shadow, new[1].shadow]).unwrap_or(ir.of(0.0));
                ir.and(ir.lt(distance(ir, new[0].value, new[1].value), reach), ir.not(are_copies(ir, new[0], new[1])))
            }
        };
        Shadowed { value: holds, shadow: None }
    }

    fn is_near_step(&self, ir: &Builder, step: ValueId, shadowed: &dyn Fn(ValueId) -> Shadowed) -> ValueId {
        let Def::Prim(prim, old) = &self.values[step].def else { return ir.of(false) };
        let operands: Vec<_> = old.iter().map(|&operand| shadowed(operand).value).collect();
        let inexact = (0..old.len()).filter(|&at| self.classes.is_inexact(old[at]));
        ir.any(inexact.map(|at| {
            let value = operands[at];
            // A random number is never a round one, so such a value came from elsewhere.
            let error = match self.classes.is_random(old[at]) {
                true => ir.select(ir.is_coarse(value), 0.0, ir.mul(size(ir, value), OF_RANDOM)),
                false => bound(ir, shadowed(old[at])),
            };
            let [below, above] = [ir.neg(error), error].map(|shift| moved(ir, *prim, &operands, at, shift));
            ir.or(ir.lt(below, above), ir.lt(above, below))
        }))
    }
}

fn readers_of_bounds(program: &Program) -> Vec<ValueId> {
    let is_test =
        |&it: &ValueId| matches!(program.values[it].def, Def::Prim(Prim::Mark(Mark::Near | Mark::NearStep), _));
    let mut readers: Vec<_> = (0..program.values.0.len()).map(ValueId::new).filter(is_test).collect();
    program.body.walk(&mut |op| readers.extend(if let Op::Step(it) = op { it.operands() } else { vec![] }));
    readers
}

fn size(ir: &Builder, value: ValueId) -> ValueId {
    if ir.is_never_negative(value) { value } else { ir.math(Math::Abs, value) }
}

fn distance(ir: &Builder, a: ValueId, b: ValueId) -> ValueId {
    size(ir, ir.sub(a, b))
}

fn bound(ir: &Builder, it: Shadowed) -> ValueId {
    it.shadow.unwrap_or(ir.of(0.0))
}

fn are_close(ir: &Builder, a: ValueId, b: ValueId, share: f64) -> ValueId {
    let known = if ir.is_uniform(a) { a } else { b };
    let is_zero = ir.as_const(known).and_then(Const::as_double) == Some(0.0);
    ir.and(!is_zero, ir.lt(distance(ir, a, b), ir.mul(size(ir, known), share)))
}

fn are_copies(ir: &Builder, a: Shadowed, b: Shadowed) -> ValueId {
    a.shadow.zip(b.shadow).map_or(ir.of(false), |(of_a, of_b)| ir.and(ir.eq(a.value, b.value), ir.eq(of_a, of_b)))
}

/// The result of `prim` with one operand shifted, unless that makes it infinite or NaN.
fn moved(ir: &Builder, prim: Prim, operands: &[ValueId], at: usize, shift: ValueId) -> ValueId {
    let (mut operands, shifted) = (operands.to_vec(), ir.add(operands[at], shift));
    operands[at] = ir.select(ir.is_finite(shifted), shifted, operands[at]);
    ir.prim(prim, &operands)
}

fn total(ir: &Builder, parts: impl IntoIterator<Item = Option<ValueId>>) -> Option<ValueId> {
    parts.into_iter().flatten().reduce(|sum, part| ir.add(sum, part))
}

/// Operands that differ may round differently too. NaN comes of an infinite operand, whose error does not matter.
fn rounded(ir: &Builder, result: ValueId, inherited: Option<ValueId>) -> Option<ValueId> {
    inherited.map(|error| ir.select(ir.lt(0.0, error), ir.add(error, ir.last_digit(result)), 0.0))
}

fn of_product(ir: &Builder, a: Shadowed, b: Shadowed) -> Option<ValueId> {
    let reach_of_b = total(ir, [Some(size(ir, b.value)), b.shadow]);
    total(ir, [b.shadow.map(|it| ir.mul(size(ir, a.value), it)), a.shadow.zip(reach_of_b).map(|(it, b)| ir.mul(it, b))])
}

/// A factor just above 1 that tells these operands from others.
fn salt(ir: &Builder, operands: &[Shadowed]) -> ValueId {
    let doubles =
        operands.iter().map(|it| it.value).filter(|&it| ir.scalar(it) == Scalar::Double && !ir.is_uniform(it));
    let salted = |so_far, value| ir.prim(Prim::Salt, &[ir.add(so_far, ir.prim(Prim::Salt, &[value]))]);
    doubles
        .fold(None, |so_far, value| Some(so_far.map_or_else(|| ir.prim(Prim::Salt, &[value]), |it| salted(it, value))))
        .unwrap_or(ir.of(1.0))
}

/// A factor just above 1 that tells one order of terms from another.
fn weight(ir: &Builder, index: ValueId) -> ValueId {
    ir.fma(ir.convert(Scalar::Double, index), ir.of(2f64.powi(-30)), ir.of(1.0))
}

fn is_whole(ir: &Builder, value: ValueId, limit: f64) -> ValueId {
    ir.and(ir.eq(ir.math(Math::Round, value), value), ir.lt(size(ir, value), limit))
}

/// The error that a function adds for exact operands.
fn own_error(ir: &Builder, prim: Prim, operands: &[Shadowed], result: ValueId) -> Option<ValueId> {
    let (x, magnitude) = (operands[0].value, size(ir, result));
    let is_power_of_two = || ir.eq(ir.binade(x), x);
    let all_whole =
        |limit| ir.all(operands.iter().map(|it| it.value).chain([result]).map(|it| is_whole(ir, it, limit)));
    let (share, magnitude, is_exact) = match prim {
        Prim::Math(Math::Exp) => {
            (OF_EXP, ir.add(magnitude, ir.min(f64::MIN_POSITIVE, ir.mul(magnitude, 1e16))), ir.eq(x, 0.0))
        }
        Prim::Math(Math::Log) => (OF_EXP, magnitude, ir.of(false)),
        Prim::Math(Math::Cos | Math::Cosh) => (OF_ELEMENTARY, magnitude, ir.eq(x, 0.0)),
        Prim::Math(Math::Log2) => (OF_ELEMENTARY, magnitude, ir.and(is_power_of_two(), is_whole(ir, result, 2000.0))),
        Prim::Math(Math::Log10) => (OF_ELEMENTARY, magnitude, all_whole(1e13)),
        Prim::Routine(routine) => match routine.accuracy() {
            Accuracy::Step | Accuracy::Exact => return None,
            Accuracy::Relative(share) if routine.is_half_at_location() => {
                (share, magnitude, ir.and(ir.eq(x, operands[1].value), ir.eq(result, 0.5)))
            }
            Accuracy::Relative(share) => (share, of_routine(ir, routine, operands, magnitude), ir.of(false)),
            Accuracy::Absolute(share) => (share, ir.add(magnitude, 1.0), ir.of(false)),
            Accuracy::ExactIfWhole(share) => (share, magnitude, all_whole(1e12)),
            Accuracy::Power => {
                let y = operands[1].value;
                let is_plain = ir.any([ir.eq(y, 0.0), ir.eq(y, 1.0), ir.eq(y, 2.0), ir.eq(x, 1.0)]);
                let shifts = ir.and(is_power_of_two(), is_whole(ir, y, f64::INFINITY));
                (OF_EXP, magnitude, ir.any([is_plain, shifts, all_whole(2f64.powi(53))]))
            }
        },
        _ => (OF_ELEMENTARY, magnitude, ir.of(false)),
    };
    Some(ir.select(is_exact, 0.0, ir.mul(ir.mul(magnitude, share), salt(ir, operands))))
}

/// The logarithm of a density may be near 0 where its parts are not.
fn of_routine(ir: &Builder, routine: Routine, operands: &[Shadowed], magnitude: ValueId) -> ValueId {
    let on_log_scale =
        operands.last().filter(|_| routine.is_density()).map_or(ir.of(false), |flag| ir.ne(flag.value, 0));
    ir.select(on_log_scale, ir.add(magnitude, 1.0), magnitude)
}

fn of_function(ir: &Builder, prim: Prim, operands: &[Shadowed], result: ValueId) -> Option<ValueId> {
    let values: Vec<_> = operands.iter().map(|it| it.value).collect();
    let through = |(at, operand): (usize, &Shadowed)| {
        let error = operand.shadow?;
        let change = match prim {
            Prim::Math(Math::Exp) => ir.mul(result, error),
            Prim::Math(Math::Log) => ir.div(error, size(ir, operand.value)),
            Prim::Math(Math::Sin | Math::Cos | Math::Atan | Math::Tanh | Math::Asinh) => error,
            _ => {
                // Towards 0, which stays within most domains.
                let shift = ir.select(ir.lt(0.0, operand.value), ir.neg(error), error);
                ir.fma(
                    ir.last_digit(result),
                    ir.convert(Scalar::Double, ir.lt(0.0, error)),
                    distance(ir, moved(ir, prim, &values, at, shift), result),
                )
            }
        };
        rounded(ir, result, Some(change))
    };
    total(ir, operands.iter().enumerate().map(through).chain([own_error(ir, prim, operands, result)]))
}

/// Whether a product, and a sum of a few thousand like it, is the same in any order and whether fused or not.
fn is_plain_product(ir: &Builder, a: ValueId, b: ValueId) -> ValueId {
    ir.all([ir.is_coarse(a), ir.is_coarse(b), ir.lt(size(ir, ir.mul(a, b)), 2f64.powi(24))])
}

fn error_of(ir: &Builder, prim: Prim, operands: &[Shadowed], result: ValueId) -> Option<ValueId> {
    let unless_copies = |a, b, error: Option<ValueId>| error.map(|error| ir.select(are_copies(ir, a, b), 0.0, error));
    match (prim, operands) {
        (Prim::Neg | Prim::Math(Math::Abs), &[a]) | (Prim::Refine, &[a, _]) => a.shadow,
        (Prim::Add, &[a, b]) => rounded(ir, result, total(ir, [a.shadow, b.shadow])),
        (Prim::Sub, &[a, b]) => unless_copies(a, b, rounded(ir, result, total(ir, [a.shadow, b.shadow]))),
        (Prim::Mul, &[a, b]) => rounded(ir, result, of_product(ir, a, b)),
        (Prim::Div, &[a, b]) => {
            let above = total(ir, [a.shadow, b.shadow.map(|it| ir.mul(size(ir, result), it))]);
            unless_copies(a, b, rounded(ir, result, above.map(|it| ir.div(it, size(ir, b.value)))))
        }
        (Prim::Math(Math::Sqrt), &[a]) => {
            rounded(ir, result, a.shadow.map(|it| ir.div(it, ir.max(result, ir.math(Math::Sqrt, it)))))
        }
        // Only a short matrix product leaves one of these, and a BLAS may or may not fuse it.
        (Prim::Fma, &[a, b, c]) => {
            let product = ir.mul(a.value, b.value);
            let is_exact = ir.any([
                ir.eq(product, 0.0),
                ir.eq(c.value, 0.0),
                ir.and(is_plain_product(ir, a.value, b.value), ir.is_coarse(c.value)),
            ]);
            let own =
                ir.mul(ir.mul(ir.add(size(ir, product), size(ir, c.value)), 2.0 * f64::EPSILON), salt(ir, &[a, b]));
            total(
                ir,
                [rounded(ir, result, total(ir, [of_product(ir, a, b), c.shadow])), Some(ir.select(is_exact, 0.0, own))],
            )
        }
        (Prim::Select, &[test, a, b]) => Some(ir.select(test.value, bound(ir, a), bound(ir, b))),
        (Prim::Min | Prim::Max, &[a, b]) => {
            let [of_a, of_b] = [a, b].map(|it| bound(ir, it));
            let is_near = ir.le(distance(ir, a.value, b.value), ir.add(of_a, of_b));
            Some(ir.select(is_near, ir.max(of_a, of_b), ir.select(ir.eq(result, a.value), of_a, of_b)))
        }
        (Prim::Scale, &[a, exponent]) => a.shadow.map(|it| ir.prim(prim, &[it, exponent.value])),
        _ => of_function(ir, prim, operands, result),
    }
}

impl Domain for Errors<'_> {
    const SCALAR: Scalar = Scalar::Double;

    fn flow(&self) -> &Flow {
        &self.flow
    }

    fn follows(&self, old: ValueId) -> bool {
        self.matters[old.index()] && self.classes.is_inexact(old) && !self.classes.is_random(old)
    }

    fn checked(&self) -> Option<Vec<ValueId>> {
        let read = |mark: ValueId| match &self.values[mark].def {
            Def::Prim(Prim::Mark(Mark::Near), sides) if !sides.iter().any(|&it| self.classes.is_random(it)) => {
                sides.to_vec()
            }
            Def::Prim(Prim::Mark(Mark::NearStep), step) => self.values.operands(step[0]).to_vec(),
            _ => vec![],
        };
        Some(self.heeded.iter().copied().flat_map(read).collect())
    }

    fn shadow_sources(&self, old: ValueId) -> Vec<ValueId> {
        match &self.values[old].def {
            Def::Prim(Prim::Mark(Mark::Within), _) => vec![],
            Def::Prim(Prim::Mark(Mark::Like), pair) => vec![pair[1]],
            _ => self.flow[old].sources(),
        }
    }

    fn prim(&self, ir: &Builder, old: ValueId, prim: Prim, shadowed: &dyn Fn(ValueId) -> Shadowed) -> Shadowed {
        let old_operands = self.values.operands(old);
        let made = if let Prim::Mark(mark) = prim {
            self.mark(ir, mark, old_operands, shadowed)
        } else {
            let operands: Vec<_> = old_operands.iter().map(|&operand| shadowed(operand)).collect();
            let value = ir.prim(prim, &operands.iter().map(|it| it.value).collect::<Vec<_>>());
            Shadowed { value, shadow: self.follows(old).then(|| error_of(ir, prim, &operands, value)).flatten() }
        };
        Shadowed { shadow: made.shadow.filter(|_| self.follows(old)), ..made }
    }

    fn gathers(&self, ir: &Builder, gather: Gather, index: ValueId, operands: &[Shadowed]) -> Gathers {
        let (term, weighted) = (operands[0], |value| (Gather::Dot, vec![value, weight(ir, index)]));
        match gather {
            Gather::Min | Gather::Max => {
                let key = if gather == Gather::Min { term.value } else { ir.neg(term.value) };
                let furthest = ir.sub(key, bound(ir, term));
                vec![
                    (Gather::WhichMin, vec![key]),
                    (Gather::Collect, vec![bound(ir, term)]),
                    (Gather::Min, vec![furthest]),
                ]
            }
            Gather::Dot => {
                let (other, inherited) = (operands[1], of_product(ir, term, operands[1]).unwrap_or(ir.of(0.0)));
                let product = size(ir, ir.mul(term.value, other.value));
                let flags = [ir.not(is_plain_product(ir, term.value, other.value)), ir.ne(product, 0.0)];
                let counts = flags.map(|flag| (Gather::Add, vec![ir.convert(Scalar::Int, flag)]));
                [vec![weighted(inherited), weighted(product)], counts.into()].concat()
            }
            _ => vec![weighted(bound(ir, term))],
        }
    }

    fn reduced(&self, ir: &Builder, gather: Gather, count: ValueId, result: ValueId, of: &[Vec<ValueId>]) -> ValueId {
        let inherited = || rounded(ir, result, Some(of[0][0])).expect("it was given one");
        match gather {
            Gather::Min | Gather::Max => {
                let (place, key) = (of[0][0], if gather == Gather::Min { result } else { ir.neg(result) });
                let own = ir.guarded(ir.le(0, place), ir.of(0.0), || ir.get(of[1][0], ir.max(place, 0)));
                ir.select(ir.lt(of[2][0], ir.sub(key, own)), ir.sub(key, of[2][0]), own)
            }
            Gather::Dot => {
                let (magnitude, rough_terms, terms) = (of[1][0], of[2][0], of[3][0]);
                let never_rounds = ir.and(ir.eq(rough_terms, 0), ir.lt(magnitude, 2f64.powi(36)));
                let own = ir.mul(magnitude, ir.mul(ir.convert(Scalar::Double, count), f64::EPSILON));
                ir.add(inherited(), ir.select(ir.or(never_rounds, ir.le(terms, 1)), 0.0, own))
            }
            _ => inherited(),
        }
    }

    /// A step is for what turns on the last bits of its arguments, as LAPACK's signs do, so those must be R's own.
    fn is_unfit(&self, old: ValueId) -> bool {
        self.classes.is_inexact(old) && (self.classes.is_random(old) || !self.classes.may_be_exact(old))
    }

    fn hand_over(&self, ir: &Builder, element: Shadowed, site: SiteId) {
        ir.check(ir.ne(bound(ir, element), 0.0), site);
    }

    /// A value that is mostly error has cancelled, and keeps its bound.
    fn fed_back(&self, ir: &Builder, value: ValueId, error: ValueId) -> ValueId {
        let magnitude = size(ir, value);
        ir.select(ir.le(magnitude, ir.mul(error, 16.0)), error, ir.min(error, ir.mul(magnitude, FED_BACK)))
    }
}
