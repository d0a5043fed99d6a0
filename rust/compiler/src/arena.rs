//! Typed indices, so that nodes stay small and analyses can keep side tables.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

/// A side table in which neighbouring indices are neighbours too, so that a walk over a long program stays in the cache.
pub type Table<Index, T> = HashMap<Index, T, BuildHasherDefault<InOrder>>;
pub type Set<Index> = HashSet<Index, BuildHasherDefault<InOrder>>;

#[derive(Default)]
pub struct InOrder(u32);

impl Hasher for InOrder {
    fn write(&mut self, _: &[u8]) {
        unreachable!("a table's key is one index");
    }

    fn write_u32(&mut self, index: u32) {
        self.0 = index;
    }

    fn finish(&self) -> u64 {
        hash_at(self.0, self.0)
    }
}

/// A table takes its `place` from a hash's low bits, and a `tag` for the key from the top seven.
pub fn hash_at(place: u32, tag: u32) -> u64 {
    u64::from(tag) << 57 | u64::from(place)
}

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

/// Lets a context do all that the smaller one within it can, so that a function asks for the least that serves it.
macro_rules! delegate {
    ($outer:ident . $field:ident : $inner:ident) => {
        impl<'a> std::ops::Deref for $outer<'a> {
            type Target = $inner<'a>;

            fn deref(&self) -> &$inner<'a> {
                &self.$field
            }
        }

        impl std::ops::DerefMut for $outer<'_> {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.$field
            }
        }
    };
}
pub(crate) use delegate;
