//! The words that an entry may say of a class.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClassTrait {
    /// Its methods have no effects, and the library may work on it.
    PureMethods,
    /// Its methods have no effects, but only R works on it.
    PureInSetUp,
    /// Its methods are a package's, and the library stands in for them.
    OfPackage,
    /// The library gives it to lists that stand for a type which a device has not.
    StandIn,
    /// Its method of `[` evaluates the indices in a scope of its own.
    QuotesIndices,
    /// `lapply()` hands on elements that have the class too.
    ElementsKeepClass,
    /// Its method of `[<-` finds the value in the last place, with no name.
    FindsValueByPosition,
}
