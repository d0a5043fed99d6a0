//! An array that a branch chooses is fused if each arm maps it, or passes on one from before.
//!
//!     a = if c:                                s = if c: sum x
//!       s = sum x                              ... if c: x[j] / s else: x[j] ...
//!       loop i < n: collect x[i] / s     =>
//!     else: x
//!     ... a[j] ...

use super::choice::has_costly_effects;
use super::graph::{Cost, Edges, Element, Side, Turn};
use crate::ir::*;
use crate::passes::analysis::{Arrays, slice};

impl<'a> Edges<'a> {
    pub fn either(&self, values: &Values, arrays: &Arrays, of: &'a If, merge: &Merge) -> Option<(Element<'a>, Cost)> {
        let mut cost = Cost::default();
        let [first, second] = [0, 1].map(|side| {
            let (side, own) = self.side(values, arrays, &of.arms[side], merge.from[side])?;
            cost.work += own.work;
            cost.sources.extend(own.sources);
            Some(side)
        });
        let sides = [first?, second?];
        sides.iter().any(|side| matches!(side, Side::Made(..))).then_some((Element::Either(of, sides), cost))
    }

    fn side(&self, values: &Values, arrays: &Arrays, arm: &'a Block, array: ValueId) -> Option<(Side<'a>, Cost)> {
        if values[array].scope != arm.scope {
            let mut cost = Cost::default();
            self.read(array, &mut cost);
            return Some((Side::Passed(array), cost));
        }
        let (of, output) = arm.ops.iter().find_map(|op| {
            let Op::Loop(of) = op else { return None };
            of.collecting(array).map(|it| (of, it))
        })?;
        let is_of_arm = |value: &ValueId| values[*value].scope == arm.scope && values.is_pinned(*value);
        let mut needed: Vec<_> = slice(values, &of.body, &output.operands).1.into_iter().filter(is_of_arm).collect();
        needed.sort_unstable();
        let is_plain = of.is_parallel()
            && arrays.whole_uses[&array].len() == 1
            && !has_costly_effects(values, of, output)
            && needed.iter().all(|&value| !values[value].ty.is_array());
        let turn = Turn { of, value: output.operands[0] };
        is_plain.then(|| (Side::Made(turn, needed), self.cost(values, of, &output.operands)))
    }
}
