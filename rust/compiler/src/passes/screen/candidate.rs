//! The sums that can be screened, and the tests that screen them.

use crate::ir::*;
use rustc_hash::FxHashSet;

/// The roundings of 2^31 terms stay within it.
const MARGIN: f64 = 1.0 / (1u64 << 20) as f64;

/// A compensated sum with no negative term, or its square root, that each turn of a loop makes.
pub struct Candidate<'a> {
    pub value: ValueId,
    pub plain: ValueId,
    pub precise: ValueId,
    pub has_root: bool,
    /// The inner loop that makes the sum, unless it is unrolled.
    pub maker: Option<&'a Op>,
}

/// The pass itself.
pub struct Screener;

/// Whether this is the test that spares most candidates their compensation.
pub fn is_screen(values: &Values, condition: ValueId) -> bool {
    let above = values.made_by(Prim::Or, condition).map_or(condition, |[above, _]| above);
    let raised = values.made_by(Prim::Less, above).and_then(|[raised, _]| values.made_by(Prim::Fma, raised));
    raised.is_some_and(|[_, factor, _]| values.constant(factor) == Some(Const::double(1.0 + MARGIN)))
}

/// Whether one sum is below another, even if both are estimates. Roundings among the tiniest numbers are not within the
/// margin, so that alone is not enough.
pub fn is_well_below(ir: &Builder, sum: ValueId, other: ValueId) -> ValueId {
    ir.lt(ir.fma(sum, ir.of(1.0 + MARGIN), ir.of(f64::MIN_POSITIVE)), other)
}

/// An unrolled sum with its products fused, which is as near the true one and takes fewer instructions.
pub fn fused(ir: &Builder, sum: ValueId, terms: usize) -> ValueId {
    let Some([rest, term]) = ir.made_by(Prim::Add, sum).filter(|_| terms > 0) else { return sum };
    let rest = fused(ir, rest, terms - 1);
    ir.made_by(Prim::Mul, term).map_or_else(|| ir.add(rest, term), |[a, b]| ir.fma(a, b, rest))
}

pub fn uses(values: &Values, users: impl IntoIterator<Item = ValueId>, used: ValueId) -> bool {
    let mut seen = FxHashSet::default();
    users.into_iter().for_each(|user| values.reach(user, &mut seen, |_| {}));
    seen.contains(&used)
}

impl<'a> Candidate<'a> {
    pub fn of(values: &Values, it: &'a Loop, value: ValueId) -> Option<Self> {
        let root = values.made_by(Prim::Math(Math::Sqrt), value).map(|[operand]| operand);
        let [plain, precise] = values.made_by(Prim::Refine, root.unwrap_or(value))?;
        let maker = it.body.ops.iter().find(|op| op.results().contains(&plain));
        let suits = values[precise].scope == it.body.scope && bounds::is_never_negative(values, plain);
        suits.then_some(Self { value, plain, precise, has_root: root.is_some(), maker })
    }

    /// The sum at which the candidate is `level`.
    pub fn sum_at(&self, ir: &Builder, level: ValueId) -> ValueId {
        if self.has_root { ir.mul(level, level) } else { level }
    }
}
