//! Making R objects, and calling R.

use super::ffi::SEXP;
use super::jump::guarded;
use super::shelter::Slot;
use super::{Object, Type, ffi};
use compiler::syntax::{Literal, Name};
use std::ffi::c_void;
use std::ptr::null_mut;

impl Object {
    pub fn null() -> Self {
        // SAFETY: R set this constant when it started.
        unsafe { Self::held(ffi::R_NilValue) }
    }

    pub fn symbol(name: &str) -> Self {
        let name = Self::of_text(Some(name));
        // SAFETY: `name` is a string.
        Self::from_r(|| unsafe { ffi::Rf_installTrChar(name.raw()) })
    }

    /// Numbers are left uninitialised, so that a large result's pages are first touched by its values.
    pub fn vector(kind: Type, length: usize) -> Self {
        let length = length.try_into().unwrap_or(isize::MAX);
        // SAFETY: R checks the type and the length.
        Self::from_r(|| unsafe { ffi::Rf_allocVector(kind, length) })
    }

    /// A vector of numbers, or `None` if R has no memory for it.
    pub fn try_vector(kind: Type, length: usize) -> Option<Self> {
        /// Catching an error costs about as much as a whole small call.
        const LEAST_RISKY_LENGTH: usize = 1 << 20;

        /// The vector goes straight into `slot`. As a value of R's `tryCatch()` it would count as shared for good.
        unsafe extern "C" fn allocate(request: *mut c_void) -> SEXP {
            // SAFETY: this is the `request` below, and R checks the type and the length.
            unsafe {
                let (kind, length, slot, vector) = &mut *request.cast::<(Type, isize, &Slot, Option<SEXP>)>();
                slot.hold(*vector.insert(ffi::Rf_allocVector(*kind, *length)));
                ffi::R_NilValue
            }
        }

        unsafe extern "C" fn give_up(condition: SEXP, _: *mut c_void) -> SEXP {
            condition
        }

        if length < LEAST_RISKY_LENGTH {
            return Some(Self::vector(kind, length));
        }
        let slot = Slot::new();
        let mut request = (kind, length.try_into().unwrap_or(isize::MAX), &slot, None::<SEXP>);
        let address = (&raw mut request).cast();
        // SAFETY: `request` outlives the call, and an error jumps over no frame but that of `allocate`.
        guarded(|| unsafe { ffi::R_tryCatchError(allocate, address, give_up, null_mut()) });
        request.3.map(|vector| Self::from_r(|| vector))
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut vector = Self::vector(Type::RAWSXP, bytes.len());
        vector.bytes_to_fill().iter_mut().zip(bytes).for_each(|(slot, &byte)| _ = slot.write(byte));
        vector
    }

    pub fn duplicate(&self) -> Self {
        // SAFETY: it takes any object.
        Self::from_r(|| unsafe { ffi::Rf_duplicate(self.raw()) })
    }

    /// A logical or integer vector.
    pub fn from_integers(kind: Type, values: impl ExactSizeIterator<Item = i32>) -> Self {
        let mut vector = Self::vector(kind, values.len());
        vector.integers_to_fill().iter_mut().zip(values).for_each(|(slot, value)| _ = slot.write(value));
        vector
    }

    pub fn from_doubles(values: impl ExactSizeIterator<Item = f64>) -> Self {
        let mut vector = Self::vector(Type::REALSXP, values.len());
        vector.doubles_to_fill().iter_mut().zip(values).for_each(|(slot, value)| _ = slot.write(value));
        vector
    }

    pub fn from_strings<S: AsRef<str>>(texts: impl ExactSizeIterator<Item = Option<S>>) -> Self {
        let vector = Self::vector(Type::STRSXP, texts.len());
        for (index, text) in texts.enumerate() {
            let (index, string) = (vector.checked_index(index), Self::of_text(text.as_ref().map(S::as_ref)));
            // SAFETY: the types are right, and the index was checked.
            guarded(|| unsafe { ffi::SET_STRING_ELT(vector.raw(), index, string.raw()) });
        }
        vector
    }

    pub fn from_lines(lines: &[impl AsRef<str>]) -> Self {
        Self::from_strings(lines.iter().map(Some))
    }

    pub fn list(elements: impl ExactSizeIterator<Item = Self>) -> Self {
        let list = Self::vector(Type::VECSXP, elements.len());
        for (index, element) in elements.enumerate() {
            let index = list.checked_index(index);
            // SAFETY: the type is right, and the index was checked.
            list.accessing(|| unsafe { ffi::SET_VECTOR_ELT(list.raw(), index, element.raw()) });
        }
        list
    }

    /// A named list.
    pub fn record(fields: &[(&str, Self)]) -> Self {
        let mut list = Self::list(fields.iter().map(|(_, value)| value.clone()));
        list.set_attribute(&Self::symbol("names"), &Self::from_strings(fields.iter().map(|(name, _)| Some(name))));
        list
    }

    /// For an object that was just made.
    pub fn set_attribute(&mut self, symbol: &Self, value: &Self) {
        let symbol = symbol.raw_of(&[Type::SYMSXP]);
        // SAFETY: R checks that the value suits the object.
        guarded(|| unsafe { ffi::Rf_setAttrib(self.raw(), symbol, value.raw()) });
    }

    /// A call whose arguments stand for themselves: those that are code are quoted.
    pub fn call(function: &Self, arguments: &[(Option<Name>, Self)]) -> Self {
        let cells = arguments.iter().rev().fold(Self::null(), |rest, (name, value)| {
            let (tag, value) = (name.as_deref().map_or_else(Self::null, Self::symbol), value.quoted());
            // SAFETY: `rest` is a pairlist, and the tag is a symbol or `NULL`.
            Self::from_r(|| unsafe {
                let cell = ffi::Rf_cons(value.raw(), rest.raw());
                ffi::SET_TAG(cell, tag.raw());
                cell
            })
        });
        // SAFETY: `cells` is a pairlist.
        Self::from_r(|| unsafe { ffi::Rf_lcons(function.raw(), cells.raw()) })
    }

    fn quoted(&self) -> Self {
        if !matches!(self.type_of(), Type::SYMSXP | Type::LANGSXP | Type::PROMSXP | Type::BCODESXP) {
            return self.clone();
        }
        let quote = Self::symbol("quote").evaluate(&Self::base_namespace());
        // SAFETY: `Rf_lcons` protects its arguments while it allocates.
        Self::from_r(|| unsafe { ffi::Rf_lcons(quote.raw(), ffi::Rf_cons(self.raw(), ffi::R_NilValue)) })
    }

    pub fn evaluate(&self, environment: &Self) -> Self {
        let environment = environment.raw_of(&[Type::ENVSXP]);
        // SAFETY: the type was checked.
        Self::from_r(|| unsafe { ffi::Rf_eval(self.raw(), environment) })
    }
}

impl From<f64> for Object {
    fn from(value: f64) -> Self {
        Self::from_doubles([value].into_iter())
    }
}

impl From<&str> for Object {
    fn from(text: &str) -> Self {
        Self::from_lines(&[text])
    }
}

impl From<bool> for Object {
    fn from(value: bool) -> Self {
        Self::from_integers(Type::LGLSXP, [value.into()].into_iter())
    }
}

impl<T: Into<Object>> From<Option<T>> for Object {
    fn from(value: Option<T>) -> Self {
        value.map_or_else(Self::null, T::into)
    }
}

impl From<&Literal> for Object {
    fn from(literal: &Literal) -> Self {
        match literal {
            Literal::Null => Self::null(),
            Literal::Logical(values) => Self::from_integers(Type::LGLSXP, values.iter().copied()),
            Literal::Integer(values) => Self::from_integers(Type::INTSXP, values.iter().copied()),
            Literal::Double(bits) => Self::from_doubles(bits.iter().copied().map(f64::from_bits)),
            Literal::Character(texts) => Self::from_strings(texts.iter().map(Option::as_ref)),
        }
    }
}
