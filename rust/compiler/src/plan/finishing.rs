//! Makes a plan of what the profiler has left: its program, its sites and the rules that it needs.

use super::launching::Plan;
use crate::diagnostic::{Diagnostic, Failure};
use crate::eval::{Layout, Profiler};
use crate::ir::ending::Endings;
use crate::ir::formula::Formula;
use crate::ir::rewrite::{Copier, Rewrite, rewrite};
use crate::ir::*;
use crate::parameter::Parameter;
use crate::passes::{doubts, prune};
use crate::setup::{Options, is_small_size};
use crate::stages::{Profile, ResultForm};
use rustc_hash::FxHashSet;

/// A site's number must fit an item's status.
const MOST_SITES: usize = u16::MAX as usize - 1;
/// A driver's compiler takes 256 brackets within one another, and a kernel adds some of its own.
const MOST_NESTED_BLOCKS: usize = 200;

pub(super) fn limit(reason: &str) -> Failure {
    Failure::Refused(vec![Diagnostic {
        location: None,
        reason: reason.into(),
        hint: "split the work into smaller calls".into(),
    }])
}

fn nesting(block: &Block) -> usize {
    let inner = block.ops.iter().flat_map(Op::blocks);
    inner.map(|(block, _)| 1 + nesting(block)).max().unwrap_or(0)
}

/// Puts one size in the place of those that the rules hold equal to it, so that their loops can merge.
struct Unifier<'s>(&'s [[ValueId; 2]]);

impl<'a> Rewrite<'a> for Unifier<'_> {
    fn block(&mut self, copier: &mut Copier<'a>, block: &'a Block) {
        if block.scope == Scope::ROOT {
            let mut parent: Vec<_> = (0..copier.old.0.len()).map(ValueId::new).collect();
            let root = |parent: &[ValueId], value| {
                std::iter::successors(Some(value), |&it: &ValueId| Some(parent[it.index()]).filter(|&up| up != it))
                    .last()
            };
            let is_parameter = |value: ValueId| matches!(copier.old[value].def, Def::Parameter(_));
            for pair in self.0.iter().filter(|[_, kept]| is_parameter(*kept) || copier.old.whole(*kept).is_some()) {
                let [a, b] = pair.map(|size| root(&parent, size).expect("a size is its own root at least"));
                let (replaced, kept) = if is_parameter(a) && (a > b || !is_parameter(b)) { (a, b) } else { (b, a) };
                parent[replaced.index()] = kept;
            }
            for &size in self.0.iter().flatten() {
                let kept = copier.value(root(&parent, size).expect("a size is its own root at least"));
                copier.bind(size, kept);
            }
        }
        block.ops.iter().for_each(|op| self.op(copier, op));
    }
}

/// A type that seemed to differ between items may turn out not to, once loops have settled.
fn drop_settled_tag(program: &mut Program, result: &mut ResultForm) {
    if let ResultForm::Regular { kind, is_tagged, .. } = result
        && let Some(at) = program.body.ops.iter().position(|op| {
            let settled = Some(kind.code().into());
            matches!(*op, Op::Write { sink: Sink::Header, value, .. } if program.values.whole(value) == settled)
        })
    {
        program.body.ops.remove(at);
        *is_tagged = false;
    }
}

/// Keeps only the sites that the program still has, and numbers them anew.
fn number_sites(profiler: &Profiler, program: &mut Program) -> Vec<Site> {
    let mut sites = Vec::new();
    let all_sites = profiler.found.borrow().list.clone();
    let mut numbers = vec![None; all_sites.len()];
    program.body.edit(&mut |block| {
        for op in &mut block.ops {
            if let Op::Check { site, .. } | Op::Step(Step { site, .. }) = op {
                let (position, event, reason) = all_sites[site.index()].clone();
                *site = *numbers[site.index()].get_or_insert_with(|| {
                    sites.push(Site { event, code: position.user, reason });
                    SiteId::new(sites.len() - 1)
                });
            }
        }
    });
    sites
}

pub(super) fn make_plan(profiler: &Profiler, layout: Layout, options: Options) -> Result<Plan, Failure> {
    let formula = |&size: &ValueId| Formula::new(&profiler.ir.values(), size);
    let (mut result, mut used): (_, FxHashSet<_>) = match layout {
        Layout::Regular { kind, is_tagged, width, dim, attributes } => {
            let used = attributes.iter().map(|&(_, object)| object).collect();
            (
                ResultForm::Regular {
                    kind,
                    is_tagged,
                    width: formula(&width),
                    dim: dim.iter().map(formula).collect(),
                    attributes,
                },
                used,
            )
        }
        Layout::Encoded { objects, has_steps } => {
            (ResultForm::Encoded { objects: objects.clone(), has_steps }, objects.into_iter().collect())
        }
    };
    let mut program = profiler.ir.finish();
    crate::ir::verify::check(&program, "profile")?;
    // A replay draws from the item's stream even if the kernel does not.
    let draws = profiler.found.borrow().draws;
    prune::run(&mut program);
    let program = rewrite(&program, &Builder::default(), &mut Unifier(&profiler.questions.borrow().equal_sizes));
    let (program, endings) = match options.precision {
        Precision::Double => doubts::endings::run(program),
        _ => (program, Endings::default()),
    };
    let mut program = doubts::run(&program);

    drop_settled_tag(&mut program, &mut result);

    let mut sites = number_sites(profiler, &mut program);
    let no_nan = Assumption::NO_NAN;
    let nan_site = (options.precision != Precision::Double && !options.doubt_all && !options.doubted.contains(&no_nan))
        .then(|| {
            sites.push(Site { event: Event::Broken(no_nan), code: None, reason: "NA meets single precision".into() });
            SiteId::new(sites.len() - 1)
        });
    if sites.len() > MOST_SITES {
        return Err(limit("FUN can fail in too many places"));
    }
    if nesting(&program.body) > MOST_NESTED_BLOCKS {
        return Err(limit(&format!("branches and loops lie more than {MOST_NESTED_BLOCKS} deep within one another")));
    }
    let is_for_host = |op: &mut Op| match *op {
        Op::Check { condition, site } => {
            program.values[condition].uniform && matches!(sites[site.index()].event, Event::Replay | Event::Error)
        }
        _ => false,
    };
    let checks = program.body.ops.extract_if(.., is_for_host).filter_map(|op| match op {
        Op::Check { condition, site } => Some((Formula::new(&program.values, condition), site.index())),
        _ => None,
    });
    let checks = checks.collect();

    let mut parameters = vec![(Parameter::Items, Scalar::Int)];
    for value in prune::run(&mut program) {
        match program.values[value].def {
            Def::Input { source: Source::Object(object), .. } => drop(used.insert(object)),
            Def::Parameter(parameter) => parameters.push((parameter, program.values[value].ty.scalar())),
            _ => {}
        }
    }
    program.body.walk(&mut |op| used.extend(if let Op::Step(step) = op { Some(step.function) } else { None }));
    used.extend(sites.iter().filter_map(|site| Some(site.code?.0)));
    crate::ir::verify::check(&program, "compile")?;
    let questions = profiler.questions.borrow();
    let is_open = |&size: &Parameter| {
        matches!(size, Parameter::Length(_) | Parameter::Extent(..))
            && (options.any_sizes || !is_small_size(questions.value_of(size, Scalar::Int)))
    };
    let open_sizes = parameters.iter().map(|&(size, _)| size).filter(is_open).collect();
    let (rules, strings, variables) =
        (questions.needed_rules(used), questions.strings.clone(), profiler.notes.variables.clone());
    let profile = Profile {
        options,
        sites,
        draws,
        nan_site,
        rules,
        checks,
        program,
        parameters,
        open_sizes,
        result,
        endings,
        strings,
        variables,
    };
    Ok(Plan { profile, schedules: Default::default() })
}
