//! The passes over the kernel IR, in order. The kernel is verified after each.

use super::lower::Mapping;
use super::verify::{Verified, check};
use super::{Kernel, Port, barriers, memory, widen};
use crate::diagnostic::Failure;

struct Pass {
    name: &'static str,
    run: fn(&mut Kernel, Mapping),
}

const PASSES: &[Pass] = &[
    Pass {
        name: "widen",
        run: |kernel, mapping| {
            if mapping.width > 1 {
                *kernel = widen::run(kernel, mapping.width);
            }
        },
    },
    Pass {
        name: "one item",
        run: |kernel, mapping| {
            let has_scratch = kernel.ports().iter().any(|port| matches!(port, Port::Scratch(_)));
            if mapping.is_for_gpu && mapping.lanes == 1 && !has_scratch {
                kernel.take_one_item();
            }
        },
    },
    Pass { name: "memory", run: |kernel, _| memory::run(kernel) },
    Pass { name: "barriers", run: |kernel, _| barriers::run(kernel) },
];

/// Takes a kernel from how it was lowered to how it is printed.
pub fn finish(kernel: &mut Kernel, mapping: Mapping) -> Result<Verified<'_>, Failure> {
    let mut last = "lower";
    for pass in PASSES {
        check(kernel, last)?;
        (pass.run)(kernel, mapping);
        last = pass.name;
    }
    check(kernel, last)
}
