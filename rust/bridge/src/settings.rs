//! The user's choices for a call, which R has checked.

use compiler::plan::Precision;
use runtime::{Choice, DiskCache};
use serde::Deserialize;

/// What R's `job_settings()` makes.
#[derive(Deserialize)]
pub struct Settings {
    pub choice: Wanted,
    #[serde(with = "PrecisionName")]
    pub precision: Precision,
    /// A regular result is to stay on the device.
    pub keep: bool,
    /// The device is only a default, which gives way to that of resident operands.
    pub follows_data: bool,
    /// No item after one that fails is wanted.
    pub ends_at_error: bool,
    /// How often the call was cut short for an item that did not fail after all.
    pub false_alarms: Option<f64>,
    /// A weight for each device.
    pub shares: Option<Vec<f64>>,
    threads: Option<f64>,
    /// Tests set these five. `helper` is a pattern for the device that stands in for a GPU.
    lanes: Option<f64>,
    vector_width: Option<f64>,
    launch_seconds: Option<f64>,
    pub parameter_bytes: Option<f64>,
    pub helper: Option<String>,
    /// In bytes.
    memory: Option<f64>,
    cache: Option<CachePlace>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Wanted {
    Best,
    Gpu,
    Cpu,
    All,
    #[serde(rename = "built-in")]
    BuiltIn,
    Interpreter,
    Pattern(String),
    /// Counted from 1.
    Numbers(Vec<f64>),
}

#[derive(Deserialize)]
#[serde(remote = "Precision", rename_all = "lowercase")]
enum PrecisionName {
    Double,
    Single,
    Fast,
}

#[derive(Clone, Deserialize)]
pub struct CachePlace {
    folder: String,
    build: String,
}

impl From<CachePlace> for DiskCache {
    fn from(place: CachePlace) -> Self {
        Self::new(place.folder, place.build)
    }
}

impl Settings {
    pub fn disk(&self) -> Option<DiskCache> {
        self.cache.clone().map(Into::into)
    }

    pub fn lanes(&self) -> Option<u32> {
        self.lanes.map(|lanes| lanes as u32)
    }

    /// Which device may take over from the built-in engine, or help it.
    pub fn helper(&self) -> Choice {
        self.helper.clone().map_or(Choice::Gpu, Choice::Pattern)
    }

    pub fn for_runtime(&self) -> runtime::Settings {
        runtime::Settings {
            memory_cap: self.memory.map(|bytes| bytes as u64),
            disk: self.disk(),
            always_stage: false,
            threads: self.threads.map(|threads| threads as usize),
            vector_width: self.vector_width.map(|width| width as u32),
            launch_seconds: self.launch_seconds,
        }
    }
}
