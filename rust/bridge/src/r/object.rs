//! Reading R objects. Every method checks the type that R's accessors take on trust.

use super::Type;
use super::ffi::{self, SEXP};
use super::jump::guarded;
use super::shelter::Slot;
use compiler::syntax::Name;
use extendr_api::{GetSexp, Robj};
use std::ffi::CStr;
use std::iter::successors;

/// An R object that is safe from the garbage collector. Two are equal if they are the same object.
pub struct Object {
    raw: SEXP,
    _slot: Slot,
}

impl Clone for Object {
    fn clone(&self) -> Self {
        // SAFETY: `self` holds it.
        unsafe { Self::held(self.raw) }
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}

impl From<Robj> for Object {
    fn from(object: Robj) -> Self {
        // SAFETY: `object` holds it.
        unsafe { Self::held(object.get()) }
    }
}

impl From<Object> for Robj {
    fn from(object: Object) -> Self {
        // SAFETY: the object is live until it is dropped.
        unsafe { Self::from_sexp(object.raw) }
    }
}

/// An argument or the reply of an entry point that runs for each call or item, and so does not go through extendr.
/// extendr notes every address that it sees in a table that only grows: a million calls with new vectors took 15 MB
/// more of the host's memory that way, and none this way.
#[repr(transparent)]
pub struct Bare(SEXP);

impl From<Bare> for Object {
    fn from(argument: Bare) -> Self {
        // SAFETY: R holds the arguments of a call.
        unsafe { Self::held(argument.0) }
    }
}

impl Default for Bare {
    fn default() -> Self {
        // SAFETY: R sets it once, as it starts.
        Self(unsafe { ffi::R_NilValue })
    }
}

/// R must be given it before anything more is allocated.
impl From<Object> for Bare {
    fn from(reply: Object) -> Self {
        Self(reply.raw)
    }
}

impl Object {
    /// Takes hold of the object that some calls of R's C interface return.
    pub(super) fn from_r(calls: impl FnOnce() -> SEXP + Copy) -> Self {
        let slot = Slot::new();
        let raw = guarded(calls);
        // SAFETY: R returns live objects, and nothing has allocated since.
        unsafe { slot.hold(raw) };
        Self { raw, _slot: slot }
    }

    /// # Safety
    /// Something else must keep `raw` from the garbage collector during this call.
    pub(super) unsafe fn held(raw: SEXP) -> Self {
        let slot = Slot::new();
        // SAFETY: the caller vouches that it is live.
        unsafe { slot.hold(raw) };
        Self { raw, _slot: slot }
    }

    pub(super) fn raw(&self) -> SEXP {
        self.raw
    }

    /// The pointer, once the object is known to have one of these types.
    pub(super) fn raw_of(&self, types: &[Type]) -> SEXP {
        assert!(types.contains(&self.type_of()), "expected an R object of {types:?}, not {:?}", self.type_of());
        self.raw()
    }

    pub(super) fn checked_index(&self, index: usize) -> isize {
        assert!(index < self.len(), "index {index} is outside an R vector");
        index as isize
    }

    /// Runs an accessor that suits the object's type. Only the methods of an ALTREP class can make it jump.
    pub(super) fn accessing<T: Copy>(&self, access: impl FnOnce() -> T + Copy) -> T {
        // SAFETY: every object has this flag.
        if unsafe { ffi::ALTREP(self.raw()) } == 0 { access() } else { guarded(access) }
    }

    /// Identifies the object for as long as it is held.
    pub fn address(&self) -> usize {
        self.raw() as usize
    }

    pub fn type_of(&self) -> Type {
        // SAFETY: every object has a type.
        unsafe { ffi::TYPEOF(self.raw()) }
    }

    pub fn type_name(&self) -> Name {
        // SAFETY: R has a static name for each type of object.
        unsafe { CStr::from_ptr(ffi::Rf_type2char(self.type_of())) }.to_string_lossy().into()
    }

    pub fn is_null(&self) -> bool {
        self.type_of() == Type::NILSXP
    }

    pub fn is_function(&self) -> bool {
        matches!(self.type_of(), Type::CLOSXP | Type::BUILTINSXP | Type::SPECIALSXP)
    }

    pub fn is_s4(&self) -> bool {
        // SAFETY: this reads a bit that every object has.
        unsafe { ffi::Rf_isS4(self.raw()) }.into()
    }

    pub fn is_missing_argument(&self) -> bool {
        // SAFETY: R set this constant when it started.
        self.raw() == unsafe { ffi::R_MissingArg }
    }

    /// R's `identical()`, which here tells -0 from 0.
    pub fn is_identical(&self, other: &Self) -> bool {
        const BITS_AND_ENVIRONMENTS: i32 = 1 | 16;
        // SAFETY: it takes any two objects.
        self == other
            || guarded(|| unsafe { ffi::R_compute_identical(self.raw(), other.raw(), BITS_AND_ENVIRONMENTS) }).into()
    }

    pub fn len(&self) -> usize {
        // SAFETY: it takes any object.
        self.accessing(|| unsafe { ffi::Rf_xlength(self.raw()) }) as usize
    }

    /// The cells of a call or pairlist, as tag and value. A call's first is its function.
    pub fn cells(&self) -> impl Iterator<Item = (Option<Name>, Self)> + use<> {
        self.tagged_cells().map(|(tag, value)| ((tag.type_of() == Type::SYMSXP).then(|| tag.symbol_name()), value))
    }

    fn tagged_cells(&self) -> impl Iterator<Item = (Self, Self)> + use<> {
        let is_cell = |object: &Self| matches!(object.type_of(), Type::LISTSXP | Type::LANGSXP);
        // SAFETY: only cells get here, and a cell holds its parts.
        let rest = move |cell: &Self| Some(unsafe { Self::held(ffi::CDR(cell.raw())) }).filter(is_cell);
        successors(Some(self.clone()).filter(is_cell), rest).map(|cell| {
            // SAFETY: the same.
            [ffi::TAG, ffi::CAR].map(|part| unsafe { Self::held(part(cell.raw())) }).into()
        })
    }

    /// As symbol and value.
    pub fn stored_attributes(&self) -> Vec<(Self, Self)> {
        // SAFETY: every object has a pairlist of attributes.
        Self::from_r(|| unsafe { ffi::gpuapply_attributes(self.raw()) }).tagged_cells().collect()
    }

    pub fn attribute_names(&self) -> Vec<Name> {
        self.stored_attributes().iter().map(|(symbol, _)| symbol.symbol_name()).collect()
    }

    pub fn attribute(&self, name: &str) -> Self {
        let symbol = Self::symbol(name);
        // SAFETY: it takes any object and a symbol.
        Self::from_r(|| unsafe { ffi::Rf_getAttrib(self.raw(), symbol.raw()) })
    }

    pub fn element(&self, index: usize) -> Self {
        let (list, index) = (self.raw_of(&[Type::VECSXP]), self.checked_index(index));
        // SAFETY: the type and the index were checked.
        Self::from_r(|| unsafe { ffi::VECTOR_ELT(list, index) })
    }

    pub fn elements(&self) -> impl Iterator<Item = Self> {
        (0..self.len()).map(|index| self.element(index))
    }

    /// Whether this is one of R's own compact sequences, like `sample`, and has not been expanded.
    pub fn is_compact_like(&self, sample: &Self) -> bool {
        let (vector, sample) = (self.raw(), sample.raw());
        // SAFETY: the class and data are read only of objects that are ALTREP vectors.
        guarded(|| unsafe {
            ffi::ALTREP(vector) != 0
                && ffi::ALTREP(sample) != 0
                && ffi::gpuapply_same_altrep_class(vector, sample) != 0
                && ffi::DATAPTR_OR_NULL(vector).is_null()
        })
    }

    /// An element of a character vector, or `None` for `NA`.
    pub fn string(&self, index: usize) -> Option<Name> {
        let (vector, index) = (self.raw_of(&[Type::STRSXP]), self.checked_index(index));
        // SAFETY: the type and the index were checked.
        let string = Self::from_r(|| unsafe { ffi::STRING_ELT(vector, index) });
        // SAFETY: R set this constant when it started.
        (string.raw() != unsafe { ffi::R_NaString }).then(|| string.text())
    }

    /// The elements of a character vector. `NULL` has none.
    pub fn strings(&self) -> impl Iterator<Item = Option<Name>> {
        (0..self.len()).map(|index| self.string(index))
    }

    pub fn symbol_name(&self) -> Name {
        let symbol = self.raw_of(&[Type::SYMSXP]);
        // SAFETY: the type was checked.
        Self::from_r(|| unsafe { ffi::PRINTNAME(symbol) }).text()
    }

    pub fn formals(&self) -> Self {
        self.closure_part(ffi::get_closure_formals)
    }

    /// As code, even where the closure has been byte-compiled.
    pub fn body(&self) -> Self {
        // SAFETY: `closure_part` passes a closure.
        self.closure_part(|closure| unsafe { ffi::R_ClosureExpr(closure) })
    }

    pub fn environment(&self) -> Self {
        self.closure_part(ffi::get_closure_env)
    }

    fn closure_part(&self, part: unsafe fn(SEXP) -> SEXP) -> Self {
        let closure = self.raw_of(&[Type::CLOSXP]);
        // SAFETY: the type was checked.
        Self::from_r(|| unsafe { part(closure) })
    }
}
