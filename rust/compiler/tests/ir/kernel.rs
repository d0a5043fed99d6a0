//! The directives for kernels: `print`, `verify`, `emit`, and the name of a pass.
//!
//! A pass takes the options `for_gpu`, and `by_two` or `by_eight` for vectors. What it leaves must verify. With
//! `threaded`, the memory pass runs first. No function may have more than 6 statements.

use crate::cases::{Case, Outcome};
use compiler::emit::{Parameters, opencl};
use compiler::kernel::lower::Mapping;
use compiler::kernel::text::{Parsed, parse};
use compiler::kernel::*;
use compiler::routines::Toolkit;

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    passes().map(|pass| pass.name)
}

fn passes() -> impl Iterator<Item = &'static Pass> {
    [SHAPING, PAUSING, FOR_NVIDIA, CUTTING, ORDERING].into_iter().flatten()
}

/// The text of a kernel, which must parse to a sound kernel with the same text.
pub fn print(kernel: &Kernel) -> Result<String, String> {
    let text = kernel.to_string();
    let again = parse(&text).map_err(|error| format!("{error} in\n{text}"))?.kernel;
    match [kernel, &again].map(verify::flaws).concat() {
        flaws if !flaws.is_empty() => Err(format!("{flaws:?} in\n{kernel:#}")),
        _ if again.to_string() != text => Err(format!("the text\n{text}is parsed as\n{again}")),
        _ => Ok(text),
    }
}

pub fn run(case: &Case) -> Outcome {
    let Parsed { mut kernel, names, lines } = match parse(&case.input) {
        Err(error) if case.command == "print" => return Ok(Some(error)),
        parsed => parsed?,
    };
    if case.command == "verify" {
        let quoted = |line: usize| format!("`{}`", case.input.lines().nth(line - 1).unwrap().trim());
        let places = lines.iter().map(|(at, &line)| (format!("{at:?}"), quoted(line)));
        let spellings: Vec<_> = places.chain(names.into_iter().map(|(var, name)| (format!("{var:?}"), name))).collect();
        let named = |flaw| spellings.iter().fold(format!("{flaw:?}\n"), |text, (old, new)| text.replace(old, new));
        return Ok(Some(verify::flaws(&kernel).iter().map(named).collect()));
    } else if case.has("threaded") {
        memory::run(&mut kernel);
    }
    let text = print(&kernel)?;
    match case.command.as_str() {
        "print" => Ok(Some(text)),
        "emit" => Ok(Some(opencl::kernel(&verify::check(&kernel, "parse").unwrap(), &Parameters::new(&kernel, 4096)))),
        name => {
            let pass = passes().find(|pass| pass.name == name).ok_or("there is no such pass")?;
            let mapping = mapping(case, &kernel);
            (pass.run)(&mut kernel, mapping);
            Ok(Some(print(&kernel)?).filter(|found| *found != text))
        }
    }
}

fn mapping(case: &Case, kernel: &Kernel) -> Mapping {
    let width = [("by_two", 2), ("by_eight", 8)].into_iter().find(|it| case.has(it.0)).map_or(1, |it| it.1);
    let (lanes, group_size, is_for_gpu) = (kernel.lanes, kernel.group_size, case.has("for_gpu"));
    Mapping {
        lanes,
        group_size,
        width,
        parts: 1,
        is_for_gpu,
        is_built_in: false,
        has_shuffles: false,
        toolkit: Toolkit::None,
        inward: 0,
        overlapped: 0,
        longest_function: 6,
    }
}
