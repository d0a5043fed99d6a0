//! The limits on how much code one profile may put in place.

/// The limits of an attempt to unroll.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub steps: usize,
    pub loops: usize,
}

#[derive(Default)]
pub struct Budget {
    /// The calls that have been followed, and those that are under way.
    pub steps: usize,
    pub nesting: usize,
    /// How many calls of functions within themselves have been put in place.
    pub inner_calls: usize,
    pub allowance: Option<Allowance>,
}
