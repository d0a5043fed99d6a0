//! The vectors of `src/matrix.c`, each of which owns a `Matrix`.

#![allow(improper_ctypes, reason = "SEXP points to an opaque type")]

use super::ffi::{self, SEXP};
use super::jump::guarded;
use super::{Object, Type};
use runtime::{Format, Resident};
use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::ops::Deref;
use std::rc::Rc;

unsafe extern "C" {
    fn gpuapply_matrix_of(vector: SEXP) -> *const Matrix;
    fn gpuapply_new_matrix_vector(kind: c_int, matrix: *mut Matrix) -> SEXP;
    fn gpuapply_find_matrix_vector(object: SEXP) -> SEXP;
}

pub struct Matrix {
    pub format: Format,
    pub len: usize,
    pub place: RefCell<Place>,
    pub copy: Cell<HostCopy>,
    /// How many elements have been read from the device one by one.
    pub peeks: Cell<u32>,
}

#[derive(Clone)]
pub enum Place {
    Device(Rc<Resident>),
    /// It was read from a file or a connection, and goes to the device of its first use.
    Stored(Rc<Vec<u8>>),
}

#[derive(Clone, Copy)]
pub enum HostCopy {
    /// Or there is none.
    Stale,
    /// `hash` is that of the values as they were fetched. R may have written to a copy that `is_lent`.
    Fetched { hash: u64, is_lent: bool },
}

#[derive(Clone)]
pub struct MatrixVector(Object);

impl MatrixVector {
    pub fn new(kind: Type, matrix: Matrix) -> Self {
        let (kind, matrix) = (kind as c_int, Box::into_raw(Box::new(matrix)));
        // SAFETY: the vector's finalizer drops the box.
        Self(Object::from_r(|| unsafe { gpuapply_new_matrix_vector(kind, matrix) }))
    }

    /// Whatever its attributes are.
    pub fn within(object: &Object) -> Option<Self> {
        // SAFETY: it takes any object.
        Some(Object::from_r(|| unsafe { gpuapply_find_matrix_vector(object.raw()) }))
            .filter(|it| !it.is_null())
            .map(Self)
    }

    /// `NULL` until one is set.
    pub fn host_copy(&self) -> Object {
        // SAFETY: it is an ALTREP vector.
        Object::from_r(|| unsafe { ffi::R_altrep_data2(self.0.raw()) })
    }

    pub fn set_host_copy(&self, copy: &Object) {
        let copy = copy.raw_of(&[self.0.type_of()]);
        // SAFETY: it is an ALTREP vector, whose methods expect a copy of its own type.
        guarded(|| unsafe { ffi::R_set_altrep_data2(self.0.raw(), copy) });
    }
}

impl Deref for MatrixVector {
    type Target = Matrix;

    fn deref(&self) -> &Matrix {
        // SAFETY: the vector had its matrix when it was made or found, and its finalizer waits while it is held.
        unsafe { gpuapply_matrix_of(self.0.raw()).as_ref() }.expect("the gpuMatrix has not been freed")
    }
}

impl From<MatrixVector> for Object {
    fn from(vector: MatrixVector) -> Self {
        vector.0
    }
}
