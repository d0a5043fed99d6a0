//! An entry as it crosses between R and Rust.

use super::function_trait::Trait;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Facts {
    pub package: String,
    pub traits: Vec<Trait>,
    /// The generics that R's function comes to where its R code does not show it, besides its own name.
    pub dispatches_on: Vec<String>,
    /// The options that R's function reads.
    pub options: Vec<String>,
    /// The way forward, where it is refused.
    pub hint: Option<String>,
}
