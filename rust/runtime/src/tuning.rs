//! The sizes and times that are a matter of tuning, but for those of one model, such as `opencl/pace.rs`.

use std::time::Duration;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

// Caches.

pub const DISK_CACHE_BYTES: u64 = 256 * MIB as u64;
/// Each write looks at every file.
pub const DISK_CACHE_FILES: usize = 2000;
/// For each engine.
pub const PROGRAMS_KEPT: usize = 64;
/// The built-in engine's programs are made of these.
pub const NATIVE_FUNCTIONS_KEPT: usize = 256;
/// Users' functions, each with its plans.
pub const FUNCTIONS_KEPT: usize = 128;
pub const PLANS_PER_FUNCTION: usize = 16;
pub const SIZE_MISSES_BEFORE_GENERALISING: u32 = 2;
/// A function's first call of so many items gets a plan for its own sizes.
pub const LARGE_CALL_ITEMS: u64 = 20_000;
pub const ROUNDS_BEFORE_DOUBTING_ALL: u32 = 3;

// Memory.

/// What a job aims to stay within. One work-group's arenas and one item's buffers may take more.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub scratch_bytes: u64,
    /// For the buffers of all the chunks in flight.
    pub chunk_bytes: u64,
}

/// Where a device's memory is the host's. With the staging buffers, this stays under 300 MB.
pub const HOST_ALLOWANCE: Allowance = Allowance { scratch_bytes: 128 * MIB as u64, chunk_bytes: 64 * MIB as u64 };
pub const GPU_ALLOWANCE: Allowance = Allowance { scratch_bytes: 4096 * MIB as u64, chunk_bytes: 4096 * MIB as u64 };
/// The rest of a GPU's memory is left to the driver and the display.
pub const USABLE_MEMORY_PERCENT: u64 = 80;
/// The most of a device's memory that the pool holds between calls.
pub const POOLED_MEMORY_PERCENT: u64 = 25;
/// A pooled buffer serves a request that is smaller by this much and a quarter.
pub const POOL_SLACK_BYTES: u64 = 16 * KIB as u64;
pub const POOLED_BUFFERS: usize = 256;
pub const FIRST_HEAP_DOUBLES_PER_ITEM: u64 = 32;
pub const MIN_HEAP_DOUBLES: u64 = 1 << 16;
/// An item stops at its first overflow, and may need more later.
pub const GROWTH_FACTOR: u64 = 4;

/// With few items, the built-in engine's arenas start with as much as can be cleared in a small part of one item's time.
pub const FEW_ITEMS_PER_THREAD: u64 = 8;
pub const SPARE_ELEMENTS_PER_SECOND: f64 = 2e7;
pub const MOST_SPARE_ELEMENTS: u64 = 1 << 22;

// Grids and chunks.

pub const LANES_PER_GPU_UNIT: u64 = 2048;
pub const MAX_GROUPS_PER_GPU_UNIT: u64 = 32;
/// With scratch, a GPU's grid is this many waves. A wave is as many work-groups as run at once.
pub const SCRATCH_WAVES: u64 = 2;
pub const GROUPS_PER_CPU_CORE: u64 = 32;
/// Each kernel ends with a part of the device idle, so a job is split for overlap only into chunks of so many waves.
pub const MIN_WAVES_PER_CHUNK: u64 = 4;
pub const MIN_TRANSFER_BYTES_PER_CHUNK: u64 = 8 * MIB as u64;
pub const MAX_OVERLAPPED_CHUNKS: u64 = 4;
/// A job is not split when its kernels or its transfers take less than this part of its time.
pub const MIN_OVERLAP_GAIN: f64 = 0.1;
/// Where kernels overlap too, they have no tails. A chunk then costs about this, and needs so many lanes.
pub const SECONDS_PER_CHUNK: f64 = 4e-4;
pub const FEWEST_LANES_PER_GPU_UNIT: u64 = 256;
pub const TYPICAL_BYTES_PER_SECOND: f64 = 25e9;
/// For balance, when several devices take chunks as they become free.
pub const CHUNKS_PER_DEVICE: u64 = 8;
/// A job that shows its progress goes in up to so many chunks, unless its last run says that it will be short.
pub const PROGRESS_STEPS: u64 = 32;
pub const SHORT_JOB_SECONDS: f64 = 1.0;
/// Keeps the rows of a chunk aligned.
pub const CHUNK_ITEMS_MULTIPLE: u64 = 256;

/// What a driver's launch aims at. The guesses behind it are rough, and none should pass half a second.
pub const LAUNCH_SECONDS: f64 = 0.2;
/// A chunk that runs out of time is cut into so many.
pub const SHORTER_CHUNKS: u64 = 8;

// The built-in engine.

/// What a thread's chunk aims at, and what its temporaries stay within, so that they stay in the cache.
pub const CHUNK_SECONDS: f64 = 1e-3;
pub const THREAD_CHUNK_BYTES: u64 = 4 * MIB as u64;
/// A GPU is asked for help with a function that takes the engine this long, in one call or in many.
pub const SECONDS_WORTH_HELP: f64 = 2.0;
/// A helper that is so many times quicker takes half the items at once.
pub const FAR_QUICKER: f64 = 8.0;

// Transfers.

/// A chunk's small transfers share one pinned buffer, and the kernels' queue.
pub const MAILBOX_BYTES: usize = MIB;
pub const RING_PIECES: usize = 4;
pub const PIECE_BYTES: usize = 16 * MIB;
pub const MIN_STEP_BYTES: usize = 2 * MIB;
/// A smaller input is not worth a kernel that decodes it.
pub const MIN_CODED_BYTES: usize = 8 * MIB;
pub const MAX_COPY_THREADS: usize = 16;
pub const CREW_STAYS_AWAKE: Duration = Duration::from_millis(6);
pub const MIN_PARALLEL_COPY_BYTES: usize = MIB;
pub const COPY_GRAIN_BYTES: usize = 64 * KIB;
/// More would keep the threads from the first uploads for too long.
pub const MOST_BYTES_BACKED_EARLY: usize = 24 * MIB;
pub const PAGE_BYTES: usize = 4 * KIB;
pub const HUGE_PAGE_BYTES: usize = 2 * MIB;

// Waiting.

pub const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A CPU device needs the core that would spin.
pub const CPU_SPIN: Duration = Duration::from_micros(60);
pub const GPU_SPIN: Duration = Duration::from_millis(20);
/// After spinning for a GPU, each nap is the time waited so far over this, which bounds what napping adds.
pub const NAP_DIVISOR: u32 = 200;

/// The most items that go to a step at once. Progress and interrupts are seen to in between.
pub const ITEMS_PER_REQUEST: usize = 512;
