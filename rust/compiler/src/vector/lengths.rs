//! Lengths and extents that are safe for every item, also one that has failed.

use super::context::Vectors;
use crate::host::Kind;
use crate::ir::{MAX_LENGTH, Scalar, ValueId};
use crate::value::{Value, Vector};

pub const TOO_LONG: &str = "a vector is too long for a device";

impl Vectors<'_> {
    pub fn as_length(&self, element: ValueId) -> ValueId {
        let (ir, whole) = (self.ir, self.convert(element, Kind::Integer));
        let [is_not_negative, is_short] = [self.at_most(0, whole), self.at_most(whole, MAX_LENGTH)];
        self.fail_if(ir.not(is_not_negative), "a length is negative or missing");
        self.replay_if(ir.not(is_short), TOO_LONG);
        if ir.scalar(element) == Scalar::Double {
            let is_huge = ir.not(ir.or(self.fits_integer(element), ir.is_nan(element)));
            self.replay_if(is_huge, TOO_LONG);
        }
        ir.clamp(ir.select(is_short, whole, 0), 0, MAX_LENGTH)
    }

    pub fn add_lengths(&self, a: ValueId, b: ValueId) -> ValueId {
        let ir = self.ir;
        if self.never_negative(&[(a, -1), (b, -1)], MAX_LENGTH.into()) {
            return ir.add(a, b);
        }
        let room = ir.sub(MAX_LENGTH, a);
        self.replay_if(ir.lt(room, b), TOO_LONG);
        ir.clamp(ir.add(a, ir.min(b, room)), 0, MAX_LENGTH)
    }

    /// The value with the length of each array as the product of its extents, which proves its indices in range.
    pub fn with_areas(&self, value: &Value) -> Value {
        value.map_vectors(&|it| {
            let area = it.attributes.dim.iter().copied().reduce(|area, extent| self.ir.area(area, extent));
            Vector { len: area.filter(|_| self.ir.as_const(it.len).is_none()).unwrap_or(it.len), ..it.clone() }
        })
    }

    /// `with_areas`, for the arguments of the function that is being profiled.
    pub fn as_parameters(&self, value: &Value) -> Value {
        self.with_areas(value).map_vectors(&|it| {
            self.memos.fitting.borrow_mut().insert(it.attributes.dim.to_vec());
            it.clone()
        })
    }

    /// Extents and their product. For items that would need too long a vector, those that are not known are 0.
    pub fn extents(&self, extents: &[ValueId]) -> (ValueId, Vec<ValueId>) {
        let ir = self.ir;
        let most = extents.iter().fold(1i64, |product, &extent| product.saturating_mul(ir.range(extent).high));
        let size =
            extents.iter().fold(ir.of(1.0), |product, &extent| ir.mul(product, ir.convert(Scalar::Double, extent)));
        let fits = ir.le(size, f64::from(MAX_LENGTH));
        let is_known = most <= MAX_LENGTH.into() || self.memos.fitting.borrow().contains(extents);
        let fits = if is_known || self.rely_on(fits) { ir.of(true) } else { fits };
        self.replay_if(ir.not(fits), "an array is too large for a device");
        let extents = self.empty_unless(fits, extents);
        (extents.iter().fold(ir.of(1), |area, &extent| ir.area(area, extent)), extents)
    }

    /// The extents of an array that has no cells unless it `fits`. Constants stay so, where another extent can be the 0.
    pub fn empty_unless(&self, fits: ValueId, extents: &[ValueId]) -> Vec<ValueId> {
        let ir = self.ir;
        let known: Vec<_> = extents.iter().filter_map(|&extent| ir.as_whole(extent)).collect();
        let area = known.iter().fold(1i64, |area, &extent| area.saturating_mul(extent));
        let stays = |extent| known.len() < extents.len() && area <= MAX_LENGTH.into() && ir.as_whole(extent).is_some();
        extents.iter().map(|&extent| if stays(extent) { extent } else { ir.select(fits, extent, 0) }).collect()
    }
}
