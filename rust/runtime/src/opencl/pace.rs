//! Keeps launches short. A system resets a GPU that is busy for two seconds, and Ctrl-C gets through only between them.
//!
//! Kernels count instructions, and this file turns those into seconds on a device that is the slowest of its kind. What a
//! launch really takes only ever makes it more careful. However a job is cut up, its results are the same.

use crate::tuning::LANES_PER_GPU_UNIT;
use compiler::launch::{Grid, Kernel, Target};

/// Instructions a second: of a CPU's core, of one lane of a GPU, and of a whole unit with few or many ways for doubles.
const CPU_RATE: f64 = 1e9;
const LANE_RATE: f64 = 5e7;
const UNIT_RATES: [f64; 2] = [2e9, 3e10];

#[derive(Clone, Copy)]
pub(crate) struct Pace<'a> {
    pub target: &'a Target,
    /// What a launch may take.
    pub seconds: f64,
}

impl Pace<'_> {
    /// The instructions that each of so many work-items may run in one launch.
    pub fn budget(self, work_items: u64) -> f64 {
        let Target { is_gpu, compute_units, .. } = *self.target;
        if !is_gpu {
            return self.seconds * CPU_RATE / work_items.div_ceil(compute_units.into()) as f64;
        }
        let unit_rate = UNIT_RATES[usize::from(self.target.has_quick_doubles())];
        self.seconds * LANE_RATE.min(unit_rate * f64::from(compute_units) / work_items as f64)
    }

    /// Smaller chunks would leave much of the device idle.
    pub fn fewest_items(self, kernel: &Kernel) -> u64 {
        let busy = u64::from(self.target.compute_units) * if self.target.is_gpu { LANES_PER_GPU_UNIT / 4 } else { 1 };
        busy.div_ceil(work_items_of_one(kernel)) * u64::from(kernel.grid.items_per_group())
    }

    /// For the smallest chunk of a job of so many items. A kernel that can pause takes far longer to build, so only what
    /// is foreseen counts.
    pub fn needs_pauses(self, kernel: &Kernel, items: u64) -> bool {
        let groups = self.fewest_items(kernel).min(items).div_ceil(kernel.grid.items_per_group().into());
        kernel.instructions.foreseen > self.budget(groups * work_items_of_one(kernel))
    }

    pub fn most_items(self, kernel: &Kernel) -> u64 {
        let fewest = self.fewest_items(kernel);
        let work_items = fewest / u64::from(kernel.grid.items_per_group()) * work_items_of_one(kernel);
        (fewest as f64 * (self.budget(work_items) / kernel.instructions.likely).max(1.0)) as u64
    }
}

/// Those that the items of one group have.
fn work_items_of_one(kernel: &Kernel) -> u64 {
    match kernel.grid {
        Grid::Workers { group_size, .. } => group_size.into(),
        Grid::Tiles { group_size, across, .. } => u64::from(group_size) * across.max(1),
    }
}
