//! How a product of a shared matrix with the vectors of many items is cut into tiles.

use crate::launch::Target;

#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    pub(super) routine: &'static str,
    pub(super) local_doubles: u32,
    pub group_size: u32,
    /// The rows and the items that one group makes.
    pub rows: u32,
    pub items: u32,
}

impl Tiling {
    pub fn new(target: &Target) -> Tiling {
        let on_cpu = |routine, rows| Tiling { routine, local_doubles: 0, group_size: 1, rows, items: 64 };
        if target.is_built_in {
            on_cpu("product_by_panels", 3 * target.vector_width)
        } else if Tiling::has_own_order(target) {
            Tiling { routine: "product_by_warps", local_doubles: 4704, group_size: 256, rows: 128, items: 64 }
        } else if target.is_gpu && target.max_group_size >= 256 || target.lanes.is_some_and(|lanes| lanes > 1) {
            Tiling { routine: "product_by_tiles", local_doubles: 2048, group_size: 256, rows: 64, items: 64 }
        } else {
            on_cpu("product_by_work_items", 24)
        }
    }

    /// Tensor cores add in their own way. All others take each sum's terms one by one.
    fn has_own_order(target: &Target) -> bool {
        !target.must_agree && target.nvidia_capability.is_some_and(|capability| capability >= 80)
    }
}
