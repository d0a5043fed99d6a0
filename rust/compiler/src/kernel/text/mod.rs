//! The kernel IR as text, printed and parsed.
//!
//!     kernel items_0 group_size 32 lanes 32 precision double
//!     count: int = port item_count
//!     shared = memory local 32
//!     out: int = memory global status
//!     lane = coordinate member
//!     total = declare 0.0
//!     for i = lane, count, 32 { unroll never
//!       x = load shared[i]              | reads buffer0 s0
//!       more = add total, x
//!       total := more
//!     }
//!
//! It has the array IR's words and constants. A type goes unsaid where it follows from the operands or is `double`, and
//! a vector's is as `double * 8`. The states of the memory pass come after a bar. In a call, `&` marks what the routine
//! changes. Variables are numbered as they appear, and with `{:#}` they keep the numbers that the OpenCL source has.

mod implied;
mod parse;
mod print;

pub use parse::{Parsed, parse};
