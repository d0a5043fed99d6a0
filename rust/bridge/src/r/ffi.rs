//! R's C interface: extendr's declarations, and those that it lacks.

#![allow(improper_ctypes, reason = "SEXP points to an opaque type")]

pub use extendr_ffi::*;
use std::ffi::{c_char, c_int, c_void};

unsafe extern "C" {
    pub fn ALTREP(object: SEXP) -> c_int;
    pub fn R_CheckUserInterrupt();
    pub fn R_ClosureExpr(closure: SEXP) -> SEXP;
    pub fn R_lsInternal3(environment: SEXP, all: c_int, sorted: c_int) -> SEXP;
    pub fn R_tryCatchError(
        body: unsafe extern "C" fn(*mut c_void) -> SEXP,
        body_data: *mut c_void,
        handler: unsafe extern "C" fn(SEXP, *mut c_void) -> SEXP,
        handler_data: *mut c_void,
    ) -> SEXP;
    pub fn Rf_eval(expression: SEXP, environment: SEXP) -> SEXP;
    pub fn Rf_getCharCE(string: SEXP) -> cetype_t;
    pub fn Rf_installTrChar(name: SEXP) -> SEXP;
    pub fn Rf_translateCharUTF8(string: SEXP) -> *const c_char;
    pub fn Rf_type2char(kind: SEXPTYPE) -> *const c_char;
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
#[expect(dead_code, reason = "only C makes these")]
pub enum BindingType {
    Unbound,
    Value,
    Missing,
    Delayed,
    Forced,
    Active,
}

// From `src/compat.c`.
unsafe extern "C" {
    pub fn gpuapply_same_altrep_class(one: SEXP, other: SEXP) -> c_int;
    pub fn gpuapply_attributes(object: SEXP) -> SEXP;
    pub fn gpuapply_binding_type(symbol: SEXP, frame: SEXP) -> BindingType;
    pub fn gpuapply_bound_promise(symbol: SEXP, frame: SEXP) -> SEXP;
    pub fn gpuapply_bound_value(symbol: SEXP, frame: SEXP) -> SEXP;
}

unsafe extern "C-unwind" {
    /// R documents that `clean_up` may leave by an exception.
    #[allow(clashing_extern_declarations)]
    pub fn R_UnwindProtect(
        body: unsafe extern "C" fn(*mut c_void) -> SEXP,
        body_data: *mut c_void,
        clean_up: extern "C-unwind" fn(*mut c_void, c_int),
        clean_up_data: *mut c_void,
        continuation: SEXP,
    ) -> SEXP;
}
