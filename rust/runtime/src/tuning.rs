pub const DISK_CACHE_BYTES: u64 = 256 << 20;
pub const FUNCTIONS_KEPT: usize = 128;
pub const PLANS_PER_FUNCTION: usize = 16;
pub const SIZE_MISSES_BEFORE_GENERALISING: u32 = 2;
pub const ROUNDS_BEFORE_DOUBTING_ALL: u32 = 3;
