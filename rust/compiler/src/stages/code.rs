//! A kernel's code, for the engine that is to run it.

use super::rounds::GROUP_SIZE;
use crate::diagnostic::{Diagnostic, Failure};
use crate::emit::{Parameters, native, opencl, tiling::Tiling};
use crate::ir::Precision;
use crate::kernel::lower::Mapping;
use crate::kernel::verify::check;
use crate::kernel::{self, CUTTING, FOR_NVIDIA, Kernel, ORDERING, PAUSING, Port, SHAPING};
use crate::launch::{Argument, Code, Pausing, Resumable, Target};
use crate::passes::spread::Algebra;
use crate::routines::Routine;
use std::sync::{Arc, OnceLock};

#[derive(Debug)]
struct Pausable {
    /// Before its accesses were ordered.
    shaped: Kernel,
    mapping: Mapping,
    parameters: Parameters,
    target: Target,
    resumable: OnceLock<Result<Resumable, String>>,
}

/// Takes a kernel from how it was lowered to how it is run.
pub fn of_items(kernel: &mut Kernel, mapping: Mapping, target: &Target) -> Result<(Code, Parameters), Failure> {
    check(kernel, "lower")?;
    let shaped = kernel::run(kernel, SHAPING, mapping)?;
    let parameters = Parameters::new(shaped.kernel(), target.max_parameter_bytes);
    let parameters = Parameters { are_aligned: target.is_gpu, ..parameters };
    if target.is_built_in {
        let cut = kernel::run(kernel, CUTTING, mapping)?;
        return Ok((Code::Native(Arc::new(native::kernel(&cut, target))), parameters));
    }
    let (shaped, resumable) = (kernel.clone(), OnceLock::new());
    if target.has_nvidia_routines() {
        kernel::run(kernel, FOR_NVIDIA, mapping)?;
    }
    let source = source(kernel, mapping, &parameters, target)?;
    let pausable = Pausable { shaped, mapping, parameters: parameters.clone(), target: target.clone(), resumable };
    Ok((Code::OpenCl { source, resumable: Some(Arc::new(pausable)) }, parameters))
}

pub fn of_product(tiling: Tiling, transposed: bool, target: &Target) -> Result<Code, Failure> {
    if target.is_built_in {
        return Ok(Code::Native(Arc::new(native::product(tiling, transposed, target))));
    }
    of_routine(&opencl::product(tiling, transposed), target)
}

pub fn of_spread(algebra: Algebra, numbers: usize, target: &Target) -> Result<Code, Failure> {
    let routine = match algebra {
        Algebra::Product => "spread_product",
        Algebra::Cholesky => "spread_cholesky",
        Algebra::Lu => "spread_lu",
        Algebra::Solve => "spread_solve",
    };
    of_routine(&opencl::spread(Routine::named(routine), GROUP_SIZE, numbers), target)
}

fn of_routine(kernel: &str, target: &Target) -> Result<Code, Failure> {
    let source = opencl::program(kernel, target, Precision::Double);
    Ok(Code::OpenCl { source: source.ok_or_else(lacks_doubles)?.into(), resumable: None })
}

pub fn source(
    kernel: &mut Kernel,
    mapping: Mapping,
    parameters: &Parameters,
    target: &Target,
) -> Result<Arc<str>, Failure> {
    kernel::run(kernel, CUTTING, mapping)?;
    let text = opencl::kernel(&kernel::run(kernel, ORDERING, mapping)?, parameters);
    Ok(opencl::program(&text, target, kernel.precision).ok_or_else(lacks_doubles)?.into())
}

impl Pausable {
    fn make(&self) -> Result<Resumable, Failure> {
        let mut kernel = self.shaped.clone();
        let parameters = self.parameters.extended(kernel::run(&mut kernel, PAUSING, self.mapping)?.kernel());
        let argument = |port: &Port| match port {
            Port::Slice => Argument::Slice,
            Port::State => Argument::State,
            _ => Argument::Report,
        };
        Ok(Resumable {
            source: source(&mut kernel, self.mapping, &parameters, &self.target)?,
            arguments: parameters.own[self.parameters.own.len()..].iter().map(argument).collect(),
            state_bytes: opencl::state_bytes(&kernel),
        })
    }
}

impl Pausing for Pausable {
    fn resumable(&self) -> Result<&Resumable, String> {
        self.resumable
            .get_or_init(|| self.make().map_err(|failure| format!("{failure:?}")))
            .as_ref()
            .map_err(String::clone)
    }
}

fn lacks_doubles() -> Failure {
    Failure::Refused(vec![Diagnostic {
        location: None,
        reason: "FUN uses a distribution or a special function that needs double precision whatever `.precision` is, \
                 and this device has none"
            .into(),
        hint: "leave `.device` out, or choose another".into(),
    }])
}
