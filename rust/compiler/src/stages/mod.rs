//! A call as a sequence of stages: kernels over items, products batched over items, steps in R, and what R
//! does at the end.

mod binding;
mod code;
mod ending;
mod executable;
mod profile;
mod roundings;
mod rounds;
mod stage;

pub use binding::{Forecast, too_long};
pub use ending::Correction;
pub use executable::Executable;
pub use profile::Profile;
pub(crate) use profile::ResultForm;
pub use roundings::depends_on_order;
pub use rounds::{GROUP_SIZE as SPREAD_LANES, Round, rounds};
pub use stage::{ItemStage, ProductStage, SpreadStage, Stage, StepStage};
