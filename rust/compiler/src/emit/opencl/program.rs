//! A whole program: a kernel's text, after the routines that it reaches.

use crate::ir::Precision;
use crate::launch::Target;
use crate::routines::{Routine, link, mentions_doubles, own_elementary};

/// `None` if it needs doubles that are not there.
pub fn program(kernel: &str, target: &Target, precision: Precision) -> Option<String> {
    let is_double = precision == Precision::Double;
    // Other drivers' functions may be slow, or lose NA.
    let has_own_elementary = is_double && !target.has_nvidia_routines();
    let twists = kernel.contains(Routine::twister().name());
    let routines = link(kernel, &|name| {
        let variant = |kind: &str| Some(format!("{name}_{kind}")).filter(|it| Routine::find(it).is_some());
        let fitting = match target.has_doubles {
            true if has_own_elementary => own_elementary(name),
            true => variant("for_nvidia").filter(|_| is_double),
            false => variant("in_floats"),
        };
        fitting
            .or_else(|| variant("untwisted").filter(|_| !twists))
            .or_else(|| variant("in_doubles").filter(|_| is_double && target.is_gpu && target.has_quick_doubles()))
    });
    let needs_doubles = is_double || mentions_doubles(&routines);
    let lines = [
        needs_doubles.then(|| "#pragma OPENCL EXTENSION cl_khr_fp64 : enable".into()),
        Some("#pragma OPENCL FP_CONTRACT OFF".into()),
        target.nvidia_capability.map(|capability| format!("#define NVIDIA_CAPABILITY {capability}")),
        Some(format!("typedef {} real;\n\n{routines}", if is_double { "double" } else { "float" })),
        (precision == Precision::Fast).then(|| "#pragma OPENCL FP_CONTRACT ON".into()),
        Some(kernel.into()),
    ];
    (target.has_doubles || !needs_doubles).then(|| lines.into_iter().flatten().collect::<Vec<String>>().join("\n"))
}
