//! The kernel of a batched matrix product: a call of one of the routines in `routines/products.cl`.

use crate::launch::Target;

#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    routine: &'static str,
    local_doubles: u32,
    pub group_size: u32,
    /// The rows and the items that one group makes.
    pub rows: u32,
    pub items: u32,
}

impl Tiling {
    pub fn new(target: &Target) -> Tiling {
        if target.nvidia_capability.is_some_and(|capability| capability >= 80) {
            Tiling { routine: "product_by_warps", local_doubles: 4704, group_size: 256, rows: 128, items: 64 }
        } else if target.is_gpu && target.max_group_size >= 256 || target.lanes.is_some_and(|lanes| lanes > 1) {
            Tiling { routine: "product_by_tiles", local_doubles: 2048, group_size: 256, rows: 64, items: 64 }
        } else {
            Tiling { routine: "product_by_panels", local_doubles: 0, group_size: 1, rows: 24, items: 64 }
        }
    }

    pub fn kernel(self, name: &str, transposed: bool) -> String {
        let Tiling { routine, local_doubles, group_size, .. } = self;
        let (declared, passed) = match local_doubles {
            0 => (String::new(), ""),
            _ => (format!("  __local double tiles[{local_doubles}] __attribute__((aligned(16)));\n"), ", tiles"),
        };
        format!(
            "__kernel __attribute__((reqd_work_group_size({group_size}, 1, 1)))\n\
             void {name}(__global const double *restrict matrix, __global const double *restrict vectors,\n    \
             __global double *restrict out, int outer, int inner, int items) {{\n\
             {declared}  {routine}(matrix, vectors, out, outer, inner, items, {transposed}{passed});\n}}\n\n"
        )
    }
}
