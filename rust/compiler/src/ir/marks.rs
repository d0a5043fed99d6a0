//! What the profiler says of values that may not be R's to the bit. `passes/doubts` works each mark out, so that none is
//! left in a plan.

use super::SiteId;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mark {
    /// value, condition: the condition, or false if nothing but such conditions uses the value, which may be an array.
    IfUsed,
    /// False if the double carries an error on every path, so that R's last bit is out of reach.
    MayBeExact,
    /// Two doubles are within their errors of each other, and one is not a copy of the other.
    Near,
    /// Two doubles agree in nearly all their digits, and either carries an error, whose size is not worked out.
    Close,
    /// The step function that made this value jumps within the error of its operands.
    NearStep,
    /// value, error: the value, which is off by this much more than its operands make it.
    Off,
    /// value, error: the value, which is off by this much in all.
    Within,
    /// value, model: the value, which is as far off as this plainer form of it.
    Like,
    /// value, key: the value, whose sign is R's choice. Equal keys share a choice, and NaN leaves more than a sign open.
    Signed(SiteId),
}
