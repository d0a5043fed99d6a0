//! The directives for programs: `print`, `verify`, `interpret`, and the name of a pass.
//!
//! A pass takes the options `has_lanes`, `has_many_items`, `has_large_matrices`, and `on_cpu` or `on_gpu` for a toolkit.
//! What it leaves must verify, and do what its input does.

use crate::cases::{Case, Outcome};
use crate::world::{ITEMS, Item, sites, summary};
use compiler::ir::formula::Formula;
use compiler::ir::interpret::{Effects, Fault, World, matrix, number};
use compiler::ir::rewrite::{Refold, rewrite};
use compiler::ir::text::{Parsed, parse};
use compiler::ir::*;
use compiler::passes::cut::{self, Cut};
use compiler::passes::{self, Context, batch, doubts, prune, split};
use compiler::routines::Toolkit;
use std::collections::BTreeMap;

/// It gives a program for each stage.
type Staging = fn(&Program) -> Vec<Program>;

/// The passes that stand outside the pipeline.
const OTHER_PASSES: [(&str, Staging); 5] = [
    ("prune", |program| vec![program.clone()]),
    ("doubts", |program| vec![doubts::run(program)]),
    ("endings", |program| vec![doubts::endings::run(program.clone()).0]),
    ("split", |program| split::stages(program, PARTS)),
    ("cut", |program| {
        let cuts = cuts(program);
        (0..cuts.len()).map(Some).chain([None]).map(|own| cut::stage(program, &sites(), &cuts, own)).collect()
    }),
];
const PARTS: u32 = 2;

fn pipeline() -> impl Iterator<Item = &'static passes::Pass> {
    passes::EARLY.iter().chain(passes::LATE).copied().flatten()
}

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    pipeline().map(|pass| pass.name).chain(OTHER_PASSES.map(|pass| pass.0))
}

/// The text of a program, which must parse to a sound program with the same text.
pub fn print(program: &Program) -> Result<String, String> {
    let text = program.to_string();
    let again = parse(&text).map_err(|error| format!("{error} in\n{text}"))?.program;
    match [program, &again].map(verify::flaws).concat() {
        flaws if !flaws.is_empty() => Err(format!("{flaws:?} in\n{program:#}")),
        _ if again.to_string() != text => Err(format!("the text\n{text}is parsed as\n{again}")),
        _ => Ok(text),
    }
}

pub fn run(case: &Case) -> Outcome {
    let Parsed { program, names } = match parse(&case.input) {
        Err(error) if case.command == "print" => return Ok(Some(error)),
        parsed => parsed?,
    };
    let named = |text: String| names.iter().fold(text, |text, (value, name)| text.replace(&format!("{value:?}"), name));
    if case.command == "verify" {
        return Ok(Some(verify::flaws(&program).iter().map(|flaw| named(format!("{flaw:?}\n"))).collect()));
    }
    let text = print(&program)?;
    let interpret = |number| match Item::new(number).run(&program) {
        Ok(effects) => summary(&effects) + "\n",
        Err(fault) => named(format!("{fault:?}\n")),
    };
    match case.command.as_str() {
        "print" => Ok(Some(text)),
        "interpret" => Ok(Some((0..if case.has("all_items") { ITEMS } else { 1 }).map(interpret).collect())),
        _ => run_pass(case, &program, text),
    }
}

fn run_pass(case: &Case, program: &Program, text: String) -> Outcome {
    let name = case.command.as_str();
    let context = Context {
        has_lanes: case.has("has_lanes"),
        has_many_items: case.has("has_many_items"),
        has_large_matrices: case.has("has_large_matrices"),
        toolkit: [("on_cpu", Toolkit::Cpu), ("on_gpu", Toolkit::Group)]
            .into_iter()
            .find(|it| case.has(it.0))
            .map_or(Toolkit::None, |it| it.1),
    };
    let mut stages = match (pipeline().find(|it| it.name == name), OTHER_PASSES.iter().find(|it| it.0 == name)) {
        (Some(pass), _) => vec![(pass.run)(program, context).unwrap_or_else(|| program.clone())],
        (_, Some((_, run))) => run(program),
        _ => return Err("there is no such pass".into()),
    };
    stages.iter_mut().for_each(|stage| drop(prune::run(stage)));
    let found = stages.iter().map(print).collect::<Result<Vec<_>, _>>()?.join("# The next stage.\n");

    compare(program, &stages, name).map_err(|difference| format!("{difference} in\n{found}"))?;

    // Every pass folds and prunes, so that alone is not its own doing.
    let mut folded = rewrite(program, &Builder::default(), &mut Refold);
    prune::run(&mut folded);
    let idle = if ["fold", "prune"].contains(&name) { text } else { folded.to_string() };
    Ok((found != idle).then_some(found))
}

fn compare(program: &Program, stages: &[Program], pass: &str) -> Result<(), String> {
    let mut has_result = false;
    for number in 0..ITEMS {
        let before = Item::new(number).run(program).map_err(|fault| format!("the input meets {fault:?}"))?;
        let mut after =
            run_stages(program, stages, pass, number).map_err(|it| format!("item {number} meets {it:?}"))?;
        has_result |= !before.is_void && !before.writes.is_empty();
        // Its checks are new.
        if pass == "doubts" {
            after.raised = before.raised.clone();
        }
        let [before, after] = [&before, &after].map(summary);
        if before != after {
            return Err(format!("item {number} did `{before}`, and now does `{after}`"));
        }
    }
    if has_result { Ok(()) } else { Err("no item has a result to compare".into()) }
}

fn run_stages(program: &Program, stages: &[Program], pass: &str, number: i32) -> Result<Effects, Fault> {
    let (mut item, (last, earlier)) = (Item::new(number), stages.split_last().unwrap());
    for (at, stage) in (0..).zip(earlier) {
        let (source, own) = match pass {
            "cut" => (Source::Product(at), made_at_cut(&mut item, program, stage, at)?),
            _ => (Source::Partials(at), partials(&mut item, stage, at)?),
        };
        let of_earlier_items = vec![Const::double(f64::NAN); number as usize * own.len()];
        item.made.insert(source, [of_earlier_items, own].concat());
    }
    item.run(last)
}

fn cuts(program: &Program) -> Vec<Cut> {
    cut::cuts(&program.body, &Vec::from_iter(batch::candidates(program).into_iter().map(Cut::Product)))
}

/// What a cut makes of what the stage before it writes.
fn made_at_cut(item: &mut Item, program: &Program, stage: &Program, at: u32) -> Result<Vec<Const>, Fault> {
    let effects = item.run(stage)?;
    let vector: Vec<_> = effects.writes[&Sink::Operand(at)].values().copied().collect();
    let size = |size| Formula::new(&program.values, size).evaluate(|it, scalar| item.parameter(it, scalar));
    let batch = match &cuts(program)[at as usize] {
        &Cut::Product(batch) => batch,
        Cut::Spread(_) => unreachable!("none was chosen"),
        Cut::Step(step) => {
            let length = step.results.iter().map(|it| number(size(it.length)) as usize).sum();
            let (asks, arguments) = (number(vector[0]) == 1.0, vector[1..].iter().copied().map(number).collect());
            let results = item.step(step.function, &[arguments], length).filter(|_| asks && !effects.is_void);
            let answer = results.map_or(vec![0.0; 1 + length], |results| [vec![1.0], results].concat());
            return Ok(answer.into_iter().map(Const::double).collect());
        }
    };
    let extents @ [outer, inner] = [batch.outer, batch.inner].map(|it| number(size(it)) as usize);
    let shared: Vec<_> = (0..outer * inner).map_while(|at| item.element(Source::Object(batch.matrix), at)).collect();
    let product = matrix(&shared, extents, batch.transposed) * matrix(&vector, [inner, 1], false);
    Ok(product.iter().copied().map(Const::double).collect())
}

fn partials(item: &mut Item, stage: &Program, at: u32) -> Result<Vec<Const>, Fault> {
    let mut written = BTreeMap::new();
    for part in 0..PARTS as i32 {
        let mut stage = stage.clone();
        let parts = stage.values.0.iter_mut().filter(|value| value.def == Def::Part);
        parts.for_each(|value| value.def = Def::Const(Const::Int(part)));
        written.extend(&item.run(&stage)?.writes[&Sink::Partials(at)]);
    }
    Ok(written.into_values().collect())
}
