//! R leaves a call by `longjmp` on an error, an interrupt or an exiting handler, which would skip Rust's destructors.
//! Here such a jump is paused, Rust unwinds to its entry point, and `src/init.c` lets the jump go on.

use super::ffi::{self, SEXP};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::panic::{catch_unwind, resume_unwind};
use std::ptr::null_mut;

thread_local! {
    /// Where R notes the target of a paused jump.
    static CONTINUATION: SEXP = {
        // SAFETY: both calls take no pointer but the fresh token, which is preserved for good.
        unsafe {
            let token = ffi::R_MakeUnwindCont();
            ffi::R_PreserveObject(token);
            token
        }
    };
    static PAUSED: Cell<bool> = const { Cell::new(false) };
}

/// Runs calls of R's C interface that may jump. `Copy` ensures that `calls` owns nothing that needs dropping.
pub(super) fn guarded<F: FnOnce() -> T + Copy, T: Copy>(calls: F) -> T {
    unsafe extern "C" fn body<F: FnOnce() -> T + Copy, T>(data: *mut c_void) -> SEXP {
        // SAFETY: `data` is the `frame` below, which outlives this call.
        let (calls, result) = unsafe { &mut *data.cast::<(F, Option<T>)>() };
        *result = Some(calls());
        // SAFETY: R set this constant when it started.
        unsafe { ffi::R_NilValue }
    }

    extern "C-unwind" fn pause(_: *mut c_void, jumping: c_int) {
        if jumping != 0 {
            PAUSED.set(true);
            resume_unwind(Box::new(()));
        }
    }

    // R must not run again before the paused jump has gone on, even if someone caught the unwinding.
    pause(null_mut(), PAUSED.get().into());
    let mut frame = (calls, None);
    let continuation = CONTINUATION.with(|token| *token);
    // SAFETY: `body` gets the type that it expects, and a jump skips only frames without destructors.
    unsafe { ffi::R_UnwindProtect(body::<F, T>, (&raw mut frame).cast(), pause, null_mut(), continuation) };
    frame.1.expect("the body ran to its end")
}

pub fn is_paused() -> bool {
    PAUSED.get()
}

/// Lets R see to Ctrl-C and its time limits, and says whether it wants to leave.
pub fn interrupted() -> bool {
    // SAFETY: the call has no arguments, and its jump is guarded.
    catch_unwind(|| guarded(|| unsafe { ffi::R_CheckUserInterrupt() })).is_err()
}

/// The jump that the caller must now continue, or null.
#[unsafe(no_mangle)]
extern "C" fn gpuapply_take_paused_jump() -> SEXP {
    if PAUSED.replace(false) { CONTINUATION.with(|token| *token) } else { null_mut() }
}
