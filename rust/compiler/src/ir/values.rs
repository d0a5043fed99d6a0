//! The values of a program, and what is known of each.

use super::{Const, MAX_LENGTH, Prim, Scalar};
use crate::arena::index_type;
use crate::parameter::{ObjectId, Parameter};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

index_type!(ValueId, "v");
index_type!(
    /// Names a block. A value can be used in the block of its scope, and in those within it.
    Scope,
    "s"
);

impl Scope {
    pub const ROOT: Scope = Scope(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Scalar(Scalar),
    /// `length` is there when a constant bounds it.
    Array {
        element: Scalar,
        length: Option<u32>,
    },
}

impl Type {
    /// The type itself, or that of its elements.
    pub fn scalar(self) -> Scalar {
        match self {
            Type::Scalar(element) | Type::Array { element, .. } => element,
        }
    }

    pub fn is_array(self) -> bool {
        matches!(self, Type::Array { .. })
    }

    pub fn length(self) -> Option<u32> {
        match self {
            Type::Array { length, .. } => length,
            Type::Scalar(_) => None,
        }
    }

    /// A type that holds both, which have the same elements.
    pub fn join(self, other: Type) -> Type {
        if self == other { self } else { Type::Array { element: self.scalar(), length: None } }
    }
}

/// Bounds on a whole number, or on the elements of an array of them. Other types have `Range::ANY`, or for
/// doubles `Range::NEVER_NEGATIVE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const ANY: Range = Range::new(i64::MIN, i64::MAX);
    pub const NONE: Range = Range::new(i64::MAX, i64::MIN);
    /// A double that is +0 or more, or NaN.
    pub const NEVER_NEGATIVE: Range = Range::new(0, i64::MAX);
    pub const LENGTH: Range = Range::new(0, MAX_LENGTH as i64);
    /// Every integer but NA.
    pub const INTEGER: Range = Range::new(-(i32::MAX as i64), i32::MAX as i64);

    pub const fn new(low: i64, high: i64) -> Range {
        Range { low, high }
    }

    pub fn of(scalar: Scalar) -> Range {
        if scalar == Scalar::Int { Range::new(i32::MIN.into(), i32::MAX.into()) } else { Range::ANY }
    }

    pub fn join(self, other: Range) -> Range {
        Range::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn meet(self, other: Range) -> Range {
        Range::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub fn within(self, other: Range) -> bool {
        other.join(self) == other
    }

    /// Rounds outward to a few thresholds, so that a loop's ranges settle in a few turns.
    pub fn widen(self) -> Range {
        let low = [1, 0, Range::INTEGER.low, i32::MIN.into()].into_iter().find(|&low| low <= self.low);
        let high = [MAX_LENGTH.into(), Range::INTEGER.high].into_iter().find(|&high| high >= self.high);
        Range::new(low.unwrap_or(i64::MIN), high.unwrap_or(i64::MAX))
    }
}

/// Where a read-only array comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Source {
    Object(ObjectId),
    /// What an earlier cut made for all items, a column each: a matrix product, or the results of spread algebra or of a step.
    Product(u32),
    /// What the parts of an earlier stage made of their shares of a loop.
    Partials(u32),
}

/// Kept within the value, since following a pointer for each is what slows the passes down on a long program.
pub type Operands = smallvec::SmallVec<[ValueId; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Def {
    Const(Const),
    Parameter(Parameter),
    /// The item's number, from 0.
    Item,
    /// Which share of a long loop this group runs.
    Part,
    /// The first state of the item's random stream.
    Stream,
    Input {
        source: Source,
        length: ValueId,
    },
    /// An array that is never read.
    Empty,
    Prim(Prim, Operands),
    /// An array of these scalars.
    Pack(Operands),
    /// The turn of a loop, from 0.
    Index {
        count: Option<ValueId>,
    },
    /// Made by an `Op`.
    Pinned {
        at_most: Option<ValueId>,
    },
    /// An array that an `Op` changed, merged or carried, and that is worth changing again in place.
    Variable,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ValueData {
    pub def: Def,
    pub ty: Type,
    pub range: Range,
    pub scope: Scope,
    /// The host can work it out from the parameters.
    pub uniform: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Values(pub Vec<ValueData>);

impl std::ops::Index<ValueId> for Values {
    type Output = ValueData;

    fn index(&self, value: ValueId) -> &ValueData {
        &self.0[value.index()]
    }
}

impl Values {
    pub fn constant(&self, value: ValueId) -> Option<Const> {
        match self[value].def {
            Def::Const(constant) => Some(constant),
            _ => None,
        }
    }

    pub fn whole(&self, value: ValueId) -> Option<i64> {
        self.constant(value)?.as_whole()
    }

    /// The operands of a floating value. They were all made before it.
    pub fn operands(&self, value: ValueId) -> &[ValueId] {
        match &self[value].def {
            Def::Prim(_, operands) | Def::Pack(operands) => operands,
            _ => &[],
        }
    }

    /// The operands of `value`, if `prim` made it.
    pub fn made_by<const N: usize>(&self, prim: Prim, value: ValueId) -> Option<[ValueId; N]> {
        match &self[value].def {
            Def::Prim(found, operands) if *found == prim => operands.as_slice().try_into().ok(),
            _ => None,
        }
    }

    pub fn is_pinned(&self, value: ValueId) -> bool {
        matches!(self[value].def, Def::Index { .. } | Def::Pinned { .. } | Def::Variable)
    }

    /// Adds `value`, and all that it is computed from, to `seen`, calling `found` on each one that is new.
    pub fn reach(&self, value: ValueId, seen: &mut FxHashSet<ValueId>, mut found: impl FnMut(ValueId)) {
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            if seen.insert(value) {
                found(value);
                pending.extend(self.operands(value));
            }
        }
    }
}
