//! From a verified kernel to functions of the `jit` crate, for the built-in engine. A group is one call of them.
//!
//! A vector of the kernel's is as many *parts* as it takes registers. All whole numbers have 64 bits.

mod control;
mod expressions;
mod frame;
mod memory;
mod state;

use super::tiling::Tiling;
use crate::kernel::BlockId;
use crate::kernel::verify::Verified;
use crate::launch::{NativeKernel, Target};
use crate::routines;
use frame::Frame;
use jit::{Builder, Lanes, Op, Type};
use state::Emitter;

pub fn kernel(verified: &Verified, target: &Target) -> NativeKernel {
    let kernel = verified.kernel();
    let (bodies, outlasting) = (kernel.functions(), kernel.outlasting());
    let (mut frame, of_routines) = (Frame::new(kernel, &bodies), Lanes::up_to(target.vector_width));
    let lanes = if kernel.vars.iter().any(|var| var.width > 1) { of_routines } else { Lanes::Two };
    let function = |body: BlockId| {
        let builder = Builder::new(lanes);
        let has_left = Emitter::new(kernel, &outlasting, &builder, &mut frame, of_routines).function(body);
        builder.finish(has_left)
    };
    let functions = [kernel.root].into_iter().chain(bodies).map(function).collect();
    frame.finish(functions)
}

/// Its arguments are the matrix, the vectors, the products, the matrix's two extents and the number of items.
pub fn product(tiling: Tiling, transposed: bool, target: &Target) -> NativeKernel {
    let b = Builder::new(Lanes::Two);
    let word = |at: usize| b.argument(Type::Long, 8 * at as i32);
    let [matrix, vectors, products, outer, inner, items] = std::array::from_fn(|at| word(NativeKernel::ARGUMENTS + at));
    let first = b.with(Op::Mul, word(NativeKernel::ROW), tiling.items.into());
    let of_first = |start, length| b.apply(Op::Add, &[start, b.apply(Op::Mul, &[first, b.with(Op::Mul, length, 8)])]);
    let count = b.with(Op::Min, b.apply(Op::Sub, &[items, first]), tiling.items.into());
    let first_row = b.with(Op::Mul, word(NativeKernel::GROUP), tiling.rows.into());
    let buffers = [matrix, of_first(vectors, inner), of_first(products, outer)];
    let routine = routines::address(tiling.routine, Lanes::up_to(target.vector_width), false);
    let sizes = [outer, inner, count, first_row, b.long(transposed.into())];
    b.call(b.long(routine as i64), &[&buffers[..], &sizes].concat(), None);
    let (nothing, words) = (b.long(0), NativeKernel::ARGUMENTS + 6);
    NativeKernel { functions: vec![b.finish(nothing)], links: words, words: words + 1, presets: vec![] }
}
