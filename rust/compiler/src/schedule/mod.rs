//! Picks how items are spread over a device, from a rough model of the time that each choice would take.

mod cost;
mod forecast;
mod mappings;
mod memo;
mod sizes;

pub use mappings::Workload;
pub use memo::Memo;
