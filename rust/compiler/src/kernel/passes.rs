//! The passes over the kernel IR, in order. The kernel is verified after each.

use super::lower::Mapping;
use super::verify::{Verified, check};
use super::{Kernel, Port, barriers, hasty, memory, pausing, pieces, rolled, widen};
use crate::diagnostic::Failure;

pub struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Kernel, Mapping),
}

pub const SHAPING: &[Pass] = &[
    Pass {
        name: "widen",
        run: |kernel, mapping| {
            if mapping.width > 1 {
                *kernel = widen::run(kernel, mapping.width);
            }
        },
    },
    Pass {
        name: "one_item",
        run: |kernel, mapping| {
            let has_scratch = kernel.ports().iter().any(|port| matches!(port, Port::Scratch(_)));
            if mapping.is_for_gpu && mapping.lanes == 1 && !has_scratch {
                kernel.take_one_item();
            }
        },
    },
];

/// Only for a driver's kernel whose items turn out too long for one launch.
pub const PAUSING: &[Pass] = &[Pass { name: "pausing", run: |kernel, _| *kernel = pausing::run(kernel) }];

/// Only where a kernel has NVIDIA's forms of the routines, and does not pause.
pub const FOR_NVIDIA: &[Pass] = &[Pass { name: "hasty", run: |kernel, _| hasty::run(kernel) }];

pub const CUTTING: &[Pass] = &[
    Pass { name: "rolled", run: |kernel, mapping| rolled::run(kernel, mapping.longest_function) },
    Pass { name: "pieces", run: |kernel, mapping| pieces::run(kernel, mapping.longest_function) },
];

pub const ORDERING: &[Pass] = &[
    Pass { name: "memory", run: |kernel, _| memory::run(kernel) },
    Pass { name: "barriers", run: |kernel, _| barriers::run(kernel) },
];

pub fn run<'k>(kernel: &'k mut Kernel, passes: &[Pass], mapping: Mapping) -> Result<Verified<'k>, Failure> {
    let (last, earlier) = passes.split_last().expect("there is a pass");
    for pass in earlier {
        (pass.run)(kernel, mapping);
        check(kernel, pass.name)?;
    }
    (last.run)(kernel, mapping);
    check(kernel, last.name)
}
