//! The directive `compile NAME`, for R code that ends in a call of the apply family. It gives the refusal, or else the
//! set-up, the rules, the sites and the program before any pass. `NAME` is that of its answers in `recorded.rs`.
//!
//! The programs and kernels of several schedules are also made, and must parse from their text.

use crate::cases::{Case, Outcome};
use crate::recorded::Recorded;
use compiler::diagnostic::{Diagnostic, Failure};
use compiler::launch::Target;
use compiler::plan::{Explanation, Options, Plan};

pub fn run(case: &Case) -> Outcome {
    let ([name], "compile") = (&case.options[..], case.command.as_str()) else { return Err("it has no name".into()) };
    let mut host = Recorded::of(name, &case.input)?;
    let mut plan = match Plan::compile(&mut host, Options::default()) {
        Ok(plan) => plan,
        Err(Failure::Refused(diagnostics)) => return Ok(Some(diagnostics.iter().map(refusal).collect())),
        Err(Failure::Bug(bug)) => return Err(bug),
    };
    let binding = plan.bind(&mut host).map_err(|_| "its own rules do not hold")?;
    let mut explain = |target| plan.explain(&mut host, &binding, &target).map_err(|failure| format!("{failure:?}"));
    let explanations = targets().map(&mut explain).into_iter().collect::<Result<Vec<_>, _>>()?;
    explanations.iter().try_for_each(parse_stages)?;

    let Explanation { setup, rules, checks, replays, .. } = &explanations[0];
    let parts = [("set-up", setup), ("rule", rules), ("before launch", checks), ("site", replays)];
    let lines = parts.into_iter().flat_map(|(kind, lines)| lines.iter().map(move |line| format!("# {kind}: {line}\n")));
    Ok(Some(lines.collect::<String>() + &crate::array::print(&plan.program)?))
}

fn refusal(Diagnostic { location, reason, hint }: &Diagnostic) -> String {
    let place = location.as_ref().map_or(String::new(), |it| format!(" `{}`", it.text));
    format!("refused{place}: {reason}\nhint: {hint}\n")
}

/// A lane to an item, a warp to an item, and items in vectors.
fn targets() -> [Target; 3] {
    [(true, None), (true, Some(32)), (false, Some(1))].map(|(is_gpu, lanes)| Target {
        is_gpu,
        is_built_in: !is_gpu,
        must_agree: false,
        has_company: false,
        max_parameter_bytes: 4096,
        compute_units: 1,
        max_group_size: 256,
        local_memory_bytes: 48 << 10,
        has_doubles: true,
        vector_width: if is_gpu { 1 } else { 8 },
        nvidia_capability: is_gpu.then_some(90),
        lanes,
    })
}

fn parse_stages(explanation: &Explanation) -> Result<(), String> {
    let same = |text: &str, again: String| match text.trim() == again.trim() {
        true => Ok(()),
        false => Err(format!("the text\n{text}\nis parsed as\n{again}")),
    };
    for text in explanation.array_ir.split("\n\n") {
        same(text, crate::array::print(&compiler::ir::text::parse(text)?.program)?)?;
    }
    for text in explanation.kernel_ir.split("\n\n") {
        same(text, crate::kernel::print(&compiler::kernel::text::parse(text)?.kernel)?)?;
    }
    Ok(())
}
