//! The routines as the build script compiled them, once for each width of a processor's registers.

use jit::Lanes;

// `NAMES`, which is sorted, and `addresses`.
include!(concat!(env!("OUT_DIR"), "/routines.rs"));

/// Where a routine's code is. With `is_single`, one that takes the kernel's own `real` takes floats.
pub fn address(name: &str, lanes: Lanes, is_single: bool) -> usize {
    let in_single = is_single.then(|| NAMES.binary_search(&format!("single::{name}").as_str()).ok()).flatten();
    let place = in_single.or(NAMES.binary_search(&name).ok());
    addresses(lanes as u32)[place.unwrap_or_else(|| panic!("the routine {name} was not compiled"))]
}
