//! What `src/matrix.c` asks of a matrix. None of these calls R.

use crate::memory::is_busy;
use crate::r::{HostCopy, Matrix, Place};
use crate::session::Session;
use runtime::Settings;
use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A few elements of a long vector are read one by one. For more, all are fetched.
const MOST_PEEKS: u32 = 1024;
const LEAST_PEEKED_LENGTH: usize = 1 << 16;

#[unsafe(no_mangle)]
extern "C" fn gpuapply_matrix_length(matrix: &Matrix) -> isize {
    matrix.len as isize
}

/// Says whether the host's copy is there to be used.
#[unsafe(no_mangle)]
extern "C" fn gpuapply_matrix_lend_copy(matrix: &Matrix, is_writable: c_int) -> c_int {
    let HostCopy::Fetched { hash, is_lent } = matrix.copy.get() else { return 0 };
    matrix.copy.set(HostCopy::Fetched { hash, is_lent: is_lent || is_writable != 0 });
    1
}

/// Says whether it has set `value`. If not, the host's copy must serve, whose fetching can wait and fail.
#[unsafe(no_mangle)]
extern "C" fn gpuapply_matrix_peek(matrix: &Matrix, index: usize, value: *mut f64) -> c_int {
    let is_worth_it = matrix.len >= LEAST_PEEKED_LENGTH && matrix.peeks.get() < MOST_PEEKS;
    if !matches!(matrix.copy.get(), HostCopy::Stale) || !is_worth_it {
        return 0;
    }
    matrix.peeks.set(matrix.peeks.get() + 1);
    let found = catch_unwind(AssertUnwindSafe(|| peek(matrix, index))).ok().flatten();
    // SAFETY: C passes the address of a variable of its own.
    found.map(|found| unsafe { value.write(found) }).is_some().into()
}

/// R may not run here, so nothing could interrupt a wait, and a busy device is left alone.
fn peek(matrix: &Matrix, index: usize) -> Option<f64> {
    let Place::Device(resident) = matrix.place.borrow().clone() else { return None };
    let device = Some(resident.device()).filter(|&device| !is_busy(device))?;
    let mut runtime = Session::current().runtime().ok()?;
    runtime.residence(device, &Settings::default(), &mut || false, |it| it.element(&resident, index)).ok()
}

#[unsafe(no_mangle)]
extern "C" fn gpuapply_matrix_free(matrix: Option<Box<Matrix>>) {
    drop(matrix);
}
