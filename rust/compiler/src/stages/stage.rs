//! The kinds of stage. Each takes all the items of a chunk before the next begins.

use crate::emit::Parameters;
use crate::ir::formula::Formula;
use crate::ir::{Program, SiteId};
use crate::kernel;
use crate::kernel::lower::{Mapping, Reservation};
use crate::launch::Code;
use crate::parameter::ObjectId;
use crate::passes::spread::Algebra;

pub enum Stage {
    Items(Box<ItemStage>),
    Product(ProductStage),
    Spread(SpreadStage),
    Step(StepStage),
}

/// A kernel that runs items.
pub struct ItemStage {
    pub mapping: Mapping,
    pub program: Program,
    pub kernel: kernel::Kernel,
    pub(super) parameters: Parameters,
    pub(super) code: Code,
    pub reservations: Vec<Reservation>,
}

/// One product of a shared matrix, `outer` by `inner`, with a column from each item.
pub struct ProductStage {
    /// The number of its `Sink::Operand` and its `Source::Product`.
    pub cut: u32,
    pub matrix: ObjectId,
    /// An input whose columns are the items' vectors, so that no kernel need write those.
    pub vectors: Option<ObjectId>,
    pub transposed: bool,
    pub(super) code: Code,
    pub outer: Formula,
    pub inner: Formula,
}

/// Dense algebra of each item's, which many groups share.
pub struct SpreadStage {
    pub cut: u32,
    pub algebra: Algebra,
    /// The last arguments of its routine.
    pub numbers: Vec<Formula>,
    pub(super) code: Code,
}

/// A function that R calls for each item that asks.
pub struct StepStage {
    pub cut: u32,
    pub function: ObjectId,
    pub site: SiteId,
    /// The length of each.
    pub arguments: Vec<Formula>,
    pub results: Vec<Formula>,
}
