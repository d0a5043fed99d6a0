//! The kernel of a batched matrix product: a call of its tiling's routine.

use crate::emit::tiling::Tiling;
use crate::launch::KERNEL_NAME;

pub fn product(Tiling { routine, local_doubles, group_size, .. }: Tiling, transposed: bool) -> String {
    let (declared, passed) = match local_doubles {
        0 => (String::new(), ""),
        _ => (format!("  __local double tiles[{local_doubles}] __attribute__((aligned(16)));\n"), ", tiles"),
    };
    format!(
        "__kernel __attribute__((reqd_work_group_size({group_size}, 1, 1)))\n\
         void {KERNEL_NAME}(__global const double *restrict matrix, __global const double *restrict vectors,\n    \
         __global double *restrict out, int outer, int inner, int count) {{\n\
         {declared}  {routine}(matrix, vectors, out, outer, inner, count, {transposed}{passed});\n}}\n\n"
    )
}
