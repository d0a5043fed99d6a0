//! Shadows that say how a value depends on the signs of eigenvectors and singular vectors, which LAPACK chooses.
//!
//! Each vector has a code, and a value that changes sign with some vectors has the exclusive or of their codes. So
//! squares, and the terms of V f(D) V', have 0. R replays an item in which any other value escapes.

use super::flow::{Flow, Origin};
use super::shadows::{Domain, Gathers, Shadowed};
use crate::ir::*;

/// The shadow of a value that changes in more than its sign.
const MIXED: i32 = -1;
/// A zero has any sign. This is its code among the terms of a sum.
const ANY: [i32; 2] = [i32::MAX, i32::MIN];

pub struct Signs<'a> {
    values: &'a Values,
    flow: Flow,
    is_signed: Vec<bool>,
    site: SiteId,
}

impl<'a> Signs<'a> {
    /// `None` if no such vector is among the `live` values.
    pub fn new(program: &'a Program, live: &[ValueId]) -> Option<Signs<'a>> {
        let values = &program.values;
        let site_of = |&value: &ValueId| match values[value].def {
            Def::Prim(Prim::Mark(Mark::Signed(site)), _) => Some(site),
            _ => None,
        };
        let (site, flow) = (live.iter().filter_map(site_of).min()?, Flow::new(program));
        let is_signed = flow.least(|value, is_signed| match &flow[value] {
            Origin::Draw(..) => false,
            origin => site_of(&value).is_some() || origin.sources().iter().any(is_signed),
        });
        Some(Signs { values, flow, is_signed, site })
    }
}

fn code(ir: &Builder, it: Shadowed) -> ValueId {
    it.shadow.unwrap_or(ir.of(0))
}

fn mixed_if(ir: &Builder, condition: ValueId, otherwise: impl Operand) -> ValueId {
    ir.select(condition, MIXED, otherwise)
}

fn is_zero(ir: &Builder, it: Shadowed) -> ValueId {
    ir.and(ir.eq(it.value, ir.constant(Const::whole(ir.scalar(it.value), 0))), ir.le(0, code(ir, it)))
}

fn product(ir: &Builder, a: Shadowed, b: Shadowed, value: ValueId) -> Shadowed {
    let [a, b] = [a, b].map(|it| code(ir, it));
    Shadowed { value, shadow: Some(mixed_if(ir, ir.lt(ir.min(a, b), 0), ir.xor(a, b))) }
}

fn of_sum(ir: &Builder, a: Shadowed, b: Shadowed) -> ValueId {
    let [of_a, of_b] = [a, b].map(|it| code(ir, it));
    ir.select(is_zero(ir, a), of_b, mixed_if(ir, ir.and(ir.ne(of_a, of_b), ir.not(is_zero(ir, b))), of_a))
}

/// Thirty bits that follow from a key, and are not all 0.
fn code_of_key(ir: &Builder, key: ValueId) -> ValueId {
    let fraction = ir.sub(ir.prim(Prim::Salt, &[key]), 1.0);
    mixed_if(ir, ir.is_nan(key), ir.max(ir.convert(Scalar::Int, ir.mul(fraction, 2f64.powi(34))), 1))
}

impl Domain for Signs<'_> {
    const SCALAR: Scalar = Scalar::Int;

    fn flow(&self) -> &Flow {
        &self.flow
    }

    fn follows(&self, old: ValueId) -> bool {
        self.is_signed[old.index()]
    }

    fn prim(&self, ir: &Builder, old: ValueId, prim: Prim, shadowed: &dyn Fn(ValueId) -> Shadowed) -> Shadowed {
        let operands: Vec<_> = self.values.operands(old).iter().map(|&operand| shadowed(operand)).collect();
        if let (Prim::Mark(_), &[a, key]) = (prim, &operands[..]) {
            return product(ir, a, Shadowed { shadow: Some(code_of_key(ir, key.value)), ..key }, a.value);
        }
        let value = ir.prim(prim, &operands.iter().map(|it| it.value).collect::<Vec<_>>());
        if !self.follows(old) {
            return Shadowed { value, shadow: None };
        }
        let any = |test: &dyn Fn(ValueId) -> ValueId| ir.any(operands.iter().map(|&it| test(code(ir, it))));
        let (any_mixed, any_signed) = (|| any(&|code| ir.lt(code, 0)), || any(&|code| ir.ne(code, 0)));
        let shadow = match (prim, &operands[..]) {
            (Prim::Mul | Prim::Div, &[a, b]) => return product(ir, a, b, value),
            (Prim::Neg | Prim::Rarely, &[a]) | (Prim::Refine, &[a, _]) | (Prim::SumError, &[_, _, a]) => code(ir, a),
            (Prim::Add | Prim::Sub, &[a, b]) => of_sum(ir, a, b),
            (Prim::Fma, &[a, b, c]) => of_sum(ir, product(ir, a, b, ir.mul(a.value, b.value)), c),
            (Prim::Select, &[test, a, b]) => {
                mixed_if(ir, ir.ne(code(ir, test), 0), ir.select(test.value, code(ir, a), code(ir, b)))
            }
            (Prim::Equal, &[a, b]) => mixed_if(ir, ir.lt(of_sum(ir, a, b), 0), 0),
            (Prim::Math(Math::Abs) | Prim::Binade | Prim::Exponent, _) => mixed_if(ir, any_mixed(), 0),
            // What makes a NaN or an infinity has a check of its own.
            (Prim::Unordered | Prim::IsNa, _) => ir.of(0),
            (Prim::Less, &[a, b]) if b.value == ir.of(f64::INFINITY) && ir.is_never_negative(a.value) => ir.of(0),
            (Prim::And | Prim::Or, &[a, b]) if ir.scalar(value) == Scalar::Bool => {
                let settles = |it: Shadowed| {
                    ir.and(ir.eq(code(ir, it), 0), if prim == Prim::Or { it.value } else { ir.not(it.value) })
                };
                mixed_if(ir, ir.and(any_signed(), ir.not(ir.or(settles(a), settles(b)))), 0)
            }
            _ => mixed_if(ir, any_signed(), 0),
        };
        Shadowed { value, shadow: Some(shadow) }
    }

    /// The least and the greatest code.
    fn gathers(&self, ir: &Builder, gather: Gather, _: ValueId, operands: &[Shadowed]) -> Gathers {
        let term = match (gather, operands) {
            (Gather::Dot, &[a, b]) => product(ir, a, b, ir.mul(a.value, b.value)),
            _ => operands[0],
        };
        let is_sum = matches!(gather, Gather::Add | Gather::Sum | Gather::InOrder(_) | Gather::Dot);
        let code_or = |any| match is_sum {
            true => ir.select(is_zero(ir, term), any, code(ir, term)),
            false => mixed_if(ir, ir.ne(code(ir, term), 0), 0),
        };
        vec![(Gather::Min, vec![code_or(ANY[0])]), (Gather::Max, vec![code_or(ANY[1])])]
    }

    fn reduced(&self, ir: &Builder, _: Gather, _: ValueId, _: ValueId, of: &[Vec<ValueId>]) -> ValueId {
        let (least, greatest) = (of[0][0], of[1][0]);
        mixed_if(ir, ir.lt(least, greatest), ir.select(ir.eq(least, greatest), least, 0))
    }

    fn escape(&self, ir: &Builder, it: Shadowed) {
        if let Some(code) = it.shadow {
            let is_nothing = if ir.scalar(it.value) == Scalar::Double { is_zero(ir, it) } else { ir.of(false) };
            ir.check(ir.and(ir.ne(code, 0), ir.not(is_nothing)), self.site);
        }
    }
}
