//! Questions to the host. Each answer that shapes the program becomes a match rule.
//!
//! `Setup` is the smallest of the profiler's contexts. It can build IR and ask about what all items share.

mod context;
mod decisions;
mod entries;
mod options;
mod questions;
mod r_options;
mod running_r;
mod sizes;

pub use context::Setup;
pub use options::Options;
pub use r_options::ROption;
pub use sizes::is_small_size;
