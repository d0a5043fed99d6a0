//! The kernels of dense algebra between stages. Each is one call of a routine.

use crate::emit::tiling::Tiling;
use crate::launch::KERNEL_NAME;
use crate::routines::Routine;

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

/// Each row of groups takes an item, and the routine gets the last `numbers` arguments too.
pub fn spread(routine: Routine, group_size: u32, numbers: usize) -> String {
    let [declared, passed] = ["int ", ""].map(|ty| String::from_iter((0..numbers).map(|at| format!(", {ty}n{at}"))));
    format!(
        "__kernel __attribute__((reqd_work_group_size({group_size}, 1, 1)))\n\
         void {KERNEL_NAME}(__global double *given, __global double *made, int given_each, int made_each, int count,\n    \
         int phase, int start, int end{declared}) {{\n  \
         __local double work[64];\n  \
         long item = get_group_id(1);\n  \
         if (item < count) {}(given + item * given_each, made + item * made_each, work, phase, start, end{passed});\n}}\n\n",
        routine.name()
    )
}
