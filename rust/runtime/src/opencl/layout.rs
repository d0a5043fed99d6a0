//! Fits a launch to a device: how many items make a chunk, how many work-groups run it, and how large their arenas
//! and the heap are. This is arithmetic alone.

use super::pace::Pace;
use crate::demand::{ARENA_ELEMENTS, Demand, HEAP_ELEMENT_BYTES, MAX_ARENA_ELEMENTS, MAX_COUNT, STATUS_BYTES};
use crate::engine::Workload;
use crate::numbers::element_bytes;
use crate::operands::{Operand, Recipe, Role};
use crate::tuning::*;
use crate::{Allocation, DeviceInfo, Error, Result, Settings};
use compiler::launch::{BufferId, Grid, Kernel, Target, report};

/// NVIDIA's limit on the second dimension of a grid.
const MAX_TILE_ROWS: u64 = 65_535;
/// The most chunks in flight: one that the device computes, and one that the host transfers.
pub(crate) const MAX_SLOTS: usize = 2;

/// What a job may use of a device.
#[derive(Clone)]
pub(crate) struct Limits {
    pub target: Target,
    pub in_place: bool,
    pub total_bytes: u64,
    pub allocation_bytes: u64,
    pub allowance: Allowance,
    pub launch_seconds: f64,
}

impl Limits {
    pub fn new(device: &DeviceInfo, settings: &Settings) -> Self {
        let in_place = !device.target.is_gpu && !settings.always_stage;
        Self {
            target: device.target.clone(),
            in_place,
            total_bytes: settings.memory_cap.unwrap_or(u64::MAX).min(u64::MAX / 4),
            allocation_bytes: device.max_allocation_bytes / 8 * 8,
            allowance: if device.shares_host_memory { HOST_ALLOWANCE } else { GPU_ALLOWANCE },
            launch_seconds: settings.launch_seconds.unwrap_or(LAUNCH_SECONDS),
        }
    }

    pub fn pace(&self, demand: &Demand) -> Pace<'_> {
        Pace { target: &self.target, seconds: self.launch_seconds / (1.0 + demand.caution.excess) }
    }

    /// The rows of a chunk span their whole matrix, which may be more than one buffer can.
    pub fn uses_in_place(&self, operand: &Operand) -> bool {
        self.in_place
            && operand.item_bytes > 0
            && !operand.is_aliased
            && match operand.role {
                Role::Rows { bytes, .. } => bytes.len() as u64 <= self.allocation_bytes,
                Role::Columns(_) | Role::Output(_) => true,
                _ => false,
            }
    }

    /// The work-groups that run at once.
    fn wave(&self, group_size: u32) -> u64 {
        let most = if self.target.is_gpu { MAX_GROUPS_PER_GPU_UNIT } else { 1 };
        let per_unit = (LANES_PER_GPU_UNIT / u64::from(group_size)).clamp(1, most);
        u64::from(self.target.compute_units) * per_unit
    }
}

#[derive(Debug)]
pub(crate) struct Layout {
    pub chunk_items: u64,
    /// The chunks in flight, each with buffers of its own.
    pub slots: usize,
    /// Whether their kernels may overlap. Those that write to a common buffer, such as the scratch, may not.
    pub are_side_by_side: bool,
    /// The elements of one arena, or 0 if no kernel has that kind.
    pub arena_capacity: [u64; 2],
    pub arenas: u64,
    /// In doubles, or 0 if no kernel has a heap.
    pub heap_capacity: u64,
}

/// The bytes that are not yet spoken for.
struct Budget {
    left: u64,
    allocation: u64,
}

impl Budget {
    fn spend(&mut self, what: Allocation, needed: u64) -> Result<()> {
        let available = self.left.min(self.allocation);
        if needed > available {
            return Err(Error::OutOfMemory { what, needed, available });
        }
        self.left -= needed;
        Ok(())
    }
}

impl Layout {
    /// Sets aside the least that one item and one work-group need, and then shares out the rest.
    pub fn new(work: &Workload, limits: &Limits, demand: &Demand) -> Result<Self> {
        let Workload { recipe, operands, .. } = *work;
        let mut budget = Budget { left: limits.total_bytes, allocation: limits.allocation_bytes };
        budget.spend(Allocation::Bookkeeping, bookkeeping_bytes(work))?;
        budget.spend(Allocation::Streams, operands.streams.len() as u64)?;
        for (index, operand) in operands.buffers.iter().enumerate() {
            budget.spend(Allocation::Buffer(BufferId(index as u32)), operand.least_bytes())?;
        }
        let has_heap = recipe.has_heap();
        let least_heap = if has_heap { demand.heap.required } else { 0 };
        let max_heap = MAX_COUNT.min(limits.allocation_bytes / HEAP_ELEMENT_BYTES);
        if least_heap > max_heap {
            return Err(too_many(Allocation::Heap, least_heap, max_heap, HEAP_ELEMENT_BYTES));
        }
        budget.spend(Allocation::Heap, least_heap * HEAP_ELEMENT_BYTES)?;
        let (arena_capacity, arenas) = fit_scratch(work, limits, demand, &mut budget)?;

        let heap_room = max_heap.min(least_heap + budget.left / HEAP_ELEMENT_BYTES);
        let heap_per_item = if has_heap { demand.heap.wanted.clamp(least_heap, heap_room) } else { 0 };
        let buffer_bytes = STATUS_BYTES + operands.buffers.iter().map(|operand| operand.item_bytes).sum::<u64>();
        let room = budget.left + buffer_bytes + least_heap * HEAP_ELEMENT_BYTES;
        let item_bytes = buffer_bytes + heap_per_item * HEAP_ELEMENT_BYTES;
        let fitting = |is_one_chunk: bool| {
            let is_free = |it: &&Operand| limits.uses_in_place(it) || (is_one_chunk && it.serves_as_it_lies());
            let allocated = item_bytes - operands.buffers.iter().filter(is_free).map(|it| it.item_bytes).sum::<u64>();
            (room / item_bytes).min(limits.allowance.chunk_bytes / allocated).max(1)
        };
        let largest = largest_chunk(work, limits, demand).min(max_heap / heap_per_item.max(1));
        let is_one_chunk = work.dispenser.count() <= largest.min(fitting(true));
        let fitting = fitting(is_one_chunk);
        let slots = if is_one_chunk || limits.in_place { 1 } else { fitting.min(MAX_SLOTS as u64) };
        let chunk_items = even_chunk(work.dispenser.count(), largest.min(fitting / slots));

        let spare_heap = (room / slots - chunk_items * buffer_bytes) / HEAP_ELEMENT_BYTES;
        let min_heap = if has_heap { MIN_HEAP_DOUBLES.min(spare_heap).min(max_heap) } else { 0 };
        let heap_capacity = (chunk_items * heap_per_item).max(min_heap);
        let are_side_by_side = slots > 1 && may_overlap_kernels(work, limits, demand);
        Ok(Self { chunk_items, slots: slots as usize, are_side_by_side, arena_capacity, arenas, heap_capacity })
    }

    /// The work-groups of a `Grid::Workers` kernel for a chunk of `items`.
    pub fn groups(&self, kernel: &Kernel, limits: &Limits, items: u64) -> u64 {
        let most = self.arenas.checked_div(kernel.arenas_per_group()).unwrap_or(u64::MAX);
        let most = most.min(useful_groups(kernel, limits, items));
        // With equal turns, no last turn runs on a few groups alone.
        let needed = items.div_ceil(kernel.grid.items_per_group().into());
        needed.div_ceil(needed.div_ceil(most))
    }
}

/// The reports, the statuses of one item, and what rounding adds to each buffer.
fn bookkeeping_bytes(work: &Workload) -> u64 {
    const OTHER_BUFFERS: usize = 6;
    (MAX_SLOTS * (report_bytes(work.recipe) + 8 * (work.operands.buffers.len() + OTHER_BUFFERS))) as u64
}

pub(crate) fn report_bytes(recipe: Recipe) -> usize {
    (report::SITES + recipe.sites) * size_of::<u32>()
}

fn too_many(what: Allocation, needed: u64, available: u64, bytes_each: u64) -> Error {
    Error::OutOfMemory { what, needed: needed.saturating_mul(bytes_each), available: available * bytes_each }
}

fn useful_groups(kernel: &Kernel, limits: &Limits, items: u64) -> u64 {
    let (group_size, items_per_group) = (kernel.grid.group_size(), kernel.grid.items_per_group());
    let most = if !limits.target.is_gpu {
        GROUPS_PER_CPU_CORE * u64::from(limits.target.compute_units)
    } else if kernel.arenas_per_group() > 0 {
        SCRATCH_WAVES * limits.wave(group_size)
    } else {
        MAX_COUNT / u64::from(group_size)
    };
    items.div_ceil(items_per_group.into()).min(most).max(1)
}

/// The capacity of each kind of arena, and the number of arenas.
fn fit_scratch(work: &Workload, limits: &Limits, demand: &Demand, budget: &mut Budget) -> Result<([u64; 2], u64)> {
    let recipe = work.recipe;
    let least_arenas = recipe.kernels().map(Kernel::arenas_per_group).max().unwrap_or(0);
    let sizes = ARENA_ELEMENTS.map(element_bytes);
    let mut capacity = [0; 2];
    let used = || (0..2).filter(|&index| least_arenas > 0 && recipe.uses_scratch(ARENA_ELEMENTS[index]));
    for index in used() {
        capacity[index] = demand.arenas[index].required;
        if capacity[index] > MAX_ARENA_ELEMENTS {
            return Err(too_many(Allocation::Scratch, capacity[index], MAX_ARENA_ELEMENTS, sizes[index]));
        }
        budget.spend(Allocation::Scratch, capacity[index].saturating_mul(sizes[index] * least_arenas))?;
    }
    for index in used() {
        let bytes_each = sizes[index] * least_arenas;
        let most = (capacity[index] + budget.left / 2 / bytes_each).min(budget.allocation / bytes_each);
        let granted = demand.arenas[index].wanted.min(most).min(MAX_ARENA_ELEMENTS);
        budget.left -= (granted - capacity[index]) * bytes_each;
        capacity[index] = granted;
    }
    let bytes = [0, 1].map(|index| capacity[index] * sizes[index]);
    let arena_bytes = bytes[0] + bytes[1];
    let useful = recipe
        .kernels()
        .map(|kernel| useful_groups(kernel, limits, work.dispenser.count()) * kernel.arenas_per_group())
        .max();
    let room = limits.allowance.scratch_bytes.min(least_arenas * arena_bytes + budget.left / 2);
    let fitting = (room / arena_bytes.max(1)).min(budget.allocation / bytes[0].max(bytes[1]).max(1));
    let arenas = fitting.min(useful.unwrap_or(0)).max(least_arenas);
    budget.left -= (arenas - least_arenas) * arena_bytes;
    Ok((capacity, arenas))
}

/// The most items that a chunk should have, were memory no object.
fn largest_chunk(work: &Workload, limits: &Limits, demand: &Demand) -> u64 {
    let widest = work.operands.buffers.iter().map(|operand| operand.item_bytes).fold(STATUS_BYTES, u64::max);
    let tiled = work.recipe.kernels().filter_map(|kernel| match kernel.grid {
        Grid::Tiles { items_per_group, .. } if limits.target.is_gpu => Some(MAX_TILE_ROWS * u64::from(items_per_group)),
        _ => None,
    });
    let chunks = if limits.in_place { 1 } else { chunks_for_overlap(work, limits, demand) };
    let share =
        work.dispenser.count().div_ceil(chunks.max(work.min_chunks).max(chunks_for_progress(work, limits, demand)));
    let share = if share > CHUNK_ITEMS_MULTIPLE { share.next_multiple_of(CHUNK_ITEMS_MULTIPLE) } else { share };
    let share = share.min(brief_chunk(work.recipe, limits, demand));
    tiled.fold(share.min(limits.allocation_bytes / widest).min(MAX_COUNT), u64::min).max(1)
}

/// The most items whose launches are short. Kernels that pause keep a state for each work-item, and so get few.
pub(crate) fn brief_chunk(recipe: Recipe, limits: &Limits, demand: &Demand) -> u64 {
    let pace = limits.pace(demand);
    let most = |it: &Kernel| if demand.caution.pauses { pace.fewest_items(it) } else { pace.most_items(it) };
    recipe.kernels().map(most).chain(demand.caution.most_items).min().unwrap_or(MAX_COUNT)
}

/// Kernels that overlap each take longer, so the last run must have shown that all of them are short.
fn may_overlap_kernels(
    Workload { recipe, operands, dispenser, .. }: &Workload,
    limits: &Limits,
    demand: &Demand,
) -> bool {
    demand.kernel_seconds_per_item.is_some_and(|each| each * (dispenser.count() as f64) < limits.launch_seconds)
        && !demand.caution.pauses
        && recipe.stages.iter().all(|stage| stage.as_kernel().is_some_and(|it| it.arenas_per_group() == 0))
        && operands.buffers.iter().all(|operand| operand.resident().is_none())
}

/// More chunks hide kernels behind transfers, but each adds a launch and a tail to the kernels' time.
fn chunks_for_overlap(work: &Workload, limits: &Limits, demand: &Demand) -> u64 {
    let moved =
        work.operands.buffers.iter().filter(|it| !matches!(it.role, Role::Temporary) && it.resident().is_none());
    let moved_bytes: u64 = moved.map(|operand| operand.item_bytes).sum();
    let transfer = moved_bytes as f64 / TYPICAL_BYTES_PER_SECOND;
    let (items, has_tiles) =
        (work.dispenser.count(), work.recipe.kernels().any(|it| matches!(it.grid, Grid::Tiles { .. })));
    if let Some(kernel) =
        demand.kernel_seconds_per_item.filter(|_| !has_tiles && may_overlap_kernels(work, limits, demand))
    {
        // The second chunk costs little, but each later one waits for a slot.
        let hidden = kernel.min(transfer) * items as f64 / SECONDS_PER_CHUNK;
        let wanted = if hidden < 1.0 { 1 } else { (hidden.sqrt() as u64).clamp(2, MAX_OVERLAPPED_CHUNKS) };
        let work_items = |it: &Kernel| items * u64::from(it.grid.group_size()) / u64::from(it.grid.items_per_group());
        let busy = u64::from(limits.target.compute_units) * FEWEST_LANES_PER_GPU_UNIT;
        return work.recipe.kernels().map(|it| work_items(it) / busy).fold(wanted, u64::min).max(1);
    }
    if demand
        .kernel_seconds_per_item
        .is_some_and(|kernel| kernel.min(transfer) < MIN_OVERLAP_GAIN * (kernel + transfer))
    {
        return 1;
    }
    full_chunks(work, limits)
        .min(work.dispenser.count() * moved_bytes / MIN_TRANSFER_BYTES_PER_CHUNK)
        .clamp(1, MAX_OVERLAPPED_CHUNKS)
}

/// Progress shows only as chunks end, so a job whose items are counted is split, unless it is known to be short.
fn chunks_for_progress(work: &Workload, limits: &Limits, demand: &Demand) -> u64 {
    let is_short =
        demand.kernel_seconds_per_item.is_some_and(|each| each * (work.dispenser.count() as f64) < SHORT_JOB_SECONDS);
    if work.operands.finished.is_none() || is_short { 1 } else { full_chunks(work, limits).min(PROGRESS_STEPS) }
}

/// The most chunks that each keep the device busy.
fn full_chunks(work: &Workload, limits: &Limits) -> u64 {
    let waves = |kernel: &Kernel| match kernel.grid {
        Grid::Workers { group_size, items_per_group, .. } => {
            work.dispenser.count() / u64::from(items_per_group) / limits.wave(group_size)
        }
        Grid::Tiles { group_size, across, items_per_group } => {
            (work.dispenser.count() / u64::from(items_per_group)).saturating_mul(across) / limits.wave(group_size)
        }
    };
    work.recipe.kernels().map(waves).min().unwrap_or(0) / MIN_WAVES_PER_CHUNK
}

/// The size of the fewest chunks of at most `largest` items, made about equal.
fn even_chunk(items: u64, largest: u64) -> u64 {
    let even = items.div_ceil(items.div_ceil(largest).max(1)).max(1);
    let aligned = even.next_multiple_of(CHUNK_ITEMS_MULTIPLE);
    if even < items && aligned <= largest { aligned } else { even }
}

#[cfg(test)]
mod tests;
