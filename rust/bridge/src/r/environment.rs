//! Reading environments without running any R code.

use super::ffi::BindingType;
use super::jump::guarded;
use super::{Object, Type, ffi};
use compiler::syntax::Name;
use std::ffi::CStr;
use std::iter::successors;

/// What a name is bound to in one frame.
pub enum Binding {
    Value(Object),
    /// An argument or a lazily loaded object, with its value if it has been forced.
    Promise {
        promise: Object,
        value: Option<Object>,
    },
    /// A formal with no argument and no default.
    Missing,
    Active,
}

impl Binding {
    /// The value, where R need not run to give it.
    pub fn value(&self) -> Option<&Object> {
        match self {
            Self::Value(value) | Self::Promise { value: Some(value), .. } => Some(value),
            _ => None,
        }
    }
}

impl Object {
    pub fn base_namespace() -> Self {
        // SAFETY: R set this constant when it started.
        unsafe { Self::held(ffi::R_BaseNamespace) }
    }

    pub fn workspace() -> Self {
        // SAFETY: R set this constant when it started.
        unsafe { Self::held(ffi::R_GlobalEnv) }
    }

    pub fn is_workspace(&self) -> bool {
        // SAFETY: R set this constant when it started.
        self.raw() == unsafe { ffi::R_GlobalEnv }
    }

    /// Whether this is a namespace or an attached package.
    pub fn is_package(&self) -> bool {
        let frame = self.raw_of(&[Type::ENVSXP]);
        // SAFETY: the type was checked.
        guarded(|| unsafe {
            frame == ffi::R_BaseEnv || ffi::R_IsNamespaceEnv(frame).into() || ffi::R_IsPackageEnv(frame).into()
        })
    }

    /// The package whose namespace this is.
    pub fn namespace_name(&self) -> Option<Name> {
        let bound = |frame: &Self, name| frame.binding(&Self::symbol(name))?.value().cloned();
        bound(&bound(self, ".__NAMESPACE__.").filter(|it| it.type_of() == Type::ENVSXP)?, "spec")?.string(0)
    }

    /// This environment and those that enclose it, but for the empty one.
    pub fn frames(&self) -> impl Iterator<Item = Self> + use<> {
        // SAFETY: R set this constant when it started.
        let is_frame = |frame: &Self| frame.raw() != unsafe { ffi::R_EmptyEnv };
        successors(Some(self.clone()).filter(is_frame), move |frame| {
            let frame = frame.raw_of(&[Type::ENVSXP]);
            // SAFETY: the type was checked.
            Some(Self::from_r(|| unsafe { ffi::get_parent_env(frame) })).filter(is_frame)
        })
    }

    /// The first of `frames` that binds a symbol, with its binding. Each call looks up every name in FUN, so this does
    /// not take hold of the frames in between.
    pub fn nearest_binding(&self, symbol: &Self) -> Option<(Self, Binding)> {
        let (mut frame, name) = (self.raw_of(&[Type::ENVSXP]), symbol.raw_of(&[Type::SYMSXP]));
        // SAFETY: the types were checked, and each environment but the empty one has a parent.
        let found = Self::from_r(move || unsafe {
            while frame != ffi::R_EmptyEnv && ffi::gpuapply_binding_type(name, frame) == BindingType::Unbound {
                frame = ffi::get_parent_env(frame);
            }
            frame
        });
        let frame = found.frames().next()?;
        frame.binding(symbol).map(|binding| (frame, binding))
    }

    pub fn binding(&self, symbol: &Self) -> Option<Binding> {
        let (frame, symbol) = (self.raw_of(&[Type::ENVSXP]), symbol.raw_of(&[Type::SYMSXP]));
        // SAFETY: the types were checked, and this is called only for a binding that has a value.
        let value = || Self::from_r(|| unsafe { ffi::gpuapply_bound_value(symbol, frame) });
        // SAFETY: the types were checked, and this is called only for a binding that is a promise.
        let promise = || Self::from_r(|| unsafe { ffi::gpuapply_bound_promise(symbol, frame) });
        // SAFETY: the types were checked.
        Some(match guarded(|| unsafe { ffi::gpuapply_binding_type(symbol, frame) }) {
            BindingType::Unbound => return None,
            BindingType::Value => Binding::Value(value()),
            BindingType::Missing => Binding::Missing,
            BindingType::Delayed => Binding::Promise { promise: promise(), value: None },
            BindingType::Forced => Binding::Promise { promise: promise(), value: Some(value()) },
            BindingType::Active => Binding::Active,
        })
    }

    /// Whether one of `frames` binds this symbol to a function other than the one that a namespace of `homes` has by
    /// that name, or `is_known` to have registered under it. Each call asks this of many names, so it holds no object.
    pub fn names_foreign_function(&self, is_known: bool, frames: &[Self], homes: &[Self]) -> bool {
        let symbol = self.raw_of(&[Type::SYMSXP]);
        // SAFETY: frames and homes are environments, and a value is read only from a binding that has one.
        guarded(|| unsafe {
            let binding = |frame: &Self| ffi::gpuapply_binding_type(symbol, frame.raw());
            let is_own = || is_known || homes.iter().any(|home| binding(home) != BindingType::Unbound);
            frames.iter().any(|frame| match binding(frame) {
                BindingType::Unbound | BindingType::Missing => false,
                BindingType::Delayed | BindingType::Active => !is_own(),
                BindingType::Value | BindingType::Forced => {
                    let value = ffi::gpuapply_bound_value(symbol, frame.raw());
                    let is_at_home = |home: &Self| home.raw() == ffi::get_closure_env(value);
                    match ffi::TYPEOF(value) {
                        Type::CLOSXP => !(homes.iter().any(is_at_home) && is_own()),
                        other => matches!(other, Type::BUILTINSXP | Type::SPECIALSXP),
                    }
                }
            })
        })
    }

    pub fn bound_names(&self) -> Self {
        let frame = self.raw_of(&[Type::ENVSXP]);
        // SAFETY: the type was checked.
        Self::from_r(|| unsafe { ffi::R_lsInternal3(frame, 1, 0) })
    }

    /// Of two results of `bound_names`.
    pub fn has_same_strings(&self, other: &Self) -> bool {
        let [a, b] = [self, other].map(|it| it.raw_of(&[Type::STRSXP]));
        // SAFETY: both are plain character vectors of that length.
        let is_same =
            |index: usize| unsafe { ffi::STRING_ELT(a, index as isize) == ffi::STRING_ELT(b, index as isize) };
        self.len() == other.len() && (0..self.len()).all(is_same)
    }

    /// Of a result of `bound_names`. It takes hold of only those that it gives.
    pub fn strings_ending_in(&self, endings: &[String]) -> Vec<Name> {
        let has_ending = |&index: &usize| {
            // SAFETY: this is a plain character vector, `index` is within it, and its strings end in a zero.
            let name = unsafe { CStr::from_ptr(ffi::R_CHAR(ffi::STRING_ELT(self.raw(), index as isize))) }.to_bytes();
            // The locale's bytes are those of UTF-8 only for ASCII.
            !name.is_ascii() || endings.iter().any(|ending| name.ends_with(ending.as_bytes()))
        };
        let likely = (0..self.len()).filter(has_ending).filter_map(|index| self.string(index));
        likely.filter(|name| endings.iter().any(|ending| name.ends_with(ending))).collect()
    }

    /// Every symbol of this frame, with its binding.
    pub fn bindings(&self) -> impl Iterator<Item = (Self, Binding)> {
        let names = self.bound_names();
        (0..names.len() as isize).filter_map(move |index| {
            // SAFETY: `names` is a character vector, and `index` is within it.
            let symbol = Self::from_r(|| unsafe { ffi::Rf_installTrChar(ffi::STRING_ELT(names.raw(), index)) });
            self.binding(&symbol).map(|binding| (symbol, binding))
        })
    }

    pub fn define(&self, name: &str, value: &Self) {
        let (frame, symbol) = (self.raw_of(&[Type::ENVSXP]), Self::symbol(name));
        // SAFETY: the type was checked.
        guarded(|| unsafe { ffi::Rf_defineVar(symbol.raw(), value.raw(), frame) });
    }
}
