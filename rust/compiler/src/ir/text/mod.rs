//! The array IR as text, printed and parsed.
//!
//!     n = length(0)                     # a parameter
//!     x = input object(0) n
//!     loop i < n {                      # or `loop i {`, with `while`
//!       last = carry 0.0
//!       xi = get x, i
//!       step = sub xi, last
//!       final = next last, xi           # these three kinds of line end a turn
//!       sum, lost = yield sum step
//!       while true
//!     }
//!     is_low = less sum, 0.0
//!     if is_low {
//!       first = get x, 0
//!     }
//!     result = merge first, final
//!     write values(double) 0, result
//!
//!     function f {
//!       a = take
//!       give a                          # as many lines as it needs may come between
//!     }
//!     b = call f, 1.0
//!
//! A line is `results = word operands`. What follows from the operands goes unsaid, and the rest follows a result's
//! name: `k: int 1..9`, `y: double[4]`. An operation needs a line in `print.rs` and one in `parse.rs`, and a line in
//! `implied.rs` if its results are not doubles. A variant of an enum such as `Prim` or `Gather` needs none.
//!
//! Values are numbered as they appear. With `{:#}` they keep their own numbers, which flaws and faults give.

mod implied;
mod parse;
mod print;
pub(crate) mod tokens;
pub(crate) mod words;

pub use parse::{Parsed, parse};
