//! What `gpuExplain()` gets.

use crate::soonest::Why;
use compiler::plan::Explanation;
use serde::Serialize;

#[derive(Serialize)]
pub struct Explained {
    pub device: String,
    pub why: Why,
    pub items: u64,
    #[serde(with = "Sections")]
    pub plan: Explanation,
    /// The stages of a second run, for items that need a step in R.
    pub steps: Vec<String>,
}

#[derive(Serialize)]
#[serde(remote = "Explanation")]
struct Sections {
    variables: Vec<String>,
    rules: Vec<String>,
    checks: Vec<String>,
    setup: Vec<String>,
    schedule: Vec<String>,
    replays: Vec<String>,
    array_ir: String,
    kernel_ir: String,
    source: String,
}
