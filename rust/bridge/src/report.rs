//! What a call cost, as `gpuLastRun()` gives it.

use crate::soonest::Why;
use compiler::diagnostic::Location;
use runtime::{Costs, Origin};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    pub device: Vec<String>,
    pub why: Why,
    /// The code that R evaluated once for each item.
    pub r_steps: Vec<String>,
    #[serde(with = "CacheName")]
    pub cache: Origin,
    pub compile_seconds: f64,
    pub transfer_seconds: f64,
    pub bytes_sent: u64,
    pub kernel_seconds: f64,
    pub step_seconds: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Origin", rename_all = "lowercase")]
enum CacheName {
    Memory,
    Disk,
    #[serde(rename = "miss")]
    Source,
}

impl Report {
    pub fn add_run(&mut self, costs: &Costs) {
        self.cache = self.cache.max(costs.build);
        self.compile_seconds += costs.build_seconds;
        self.bytes_sent += costs.bytes_sent;
        self.kernel_seconds += costs.kernel_seconds;
    }

    pub fn add_steps(&mut self, locations: impl Iterator<Item = Option<Location>>) {
        for text in locations.map(|location| location.map_or("FUN".into(), |location| location.text)) {
            if !self.r_steps.contains(&text) {
                self.r_steps.push(text);
            }
        }
    }

    /// Set-up runs while the call compiles, so its times move from there to where they belong.
    pub fn add_set_up(&mut self, set_up: &Self) {
        self.cache = self.cache.max(set_up.cache);
        self.transfer_seconds += set_up.transfer_seconds;
        self.bytes_sent += set_up.bytes_sent;
        self.kernel_seconds += set_up.kernel_seconds;
        self.step_seconds += set_up.step_seconds;
        self.compile_seconds -=
            (set_up.transfer_seconds + set_up.kernel_seconds + set_up.step_seconds).min(self.compile_seconds);
    }
}
