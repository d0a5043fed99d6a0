//! Typed indices, so that nodes stay small and analyses can keep side tables.

/// Declares an index type that prints with a prefix, as in `v12`.
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }
    };
}
pub(crate) use index_type;

/// Runs one step of a recursion whose depth follows the length of the user's code.
pub fn deeper<T>(step: impl FnOnce() -> T) -> T {
    // The bridge's own large stack looks used up to `stacker`, which would map a new one for every step.
    if stacker::remaining_stack() == Some(0) { step() } else { stacker::maybe_grow(128 << 10, 4 << 20, step) }
}
