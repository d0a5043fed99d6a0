//! From a plan's program to kernels for one schedule.

use super::profile::{Profile, ResultForm};
use super::stage::{ItemStage, ProductStage, SpreadStage, Stage, StepStage};
use super::{code, roundings};
use crate::diagnostic::Failure;
use crate::emit::tiling::Tiling;
use crate::ir::formula::Formula;
use crate::ir::{Builder, Const, Precision, Program, Range, Sink, Source, Span, ValueId, Values};
use crate::kernel::lower::{self, Access, Mapping};
use crate::launch::{Code, KERNEL_NAME, Roundings, Slicing, Target};
use crate::passes::cut::{Cut, copied_columns};
use crate::passes::split;
use crate::passes::spread::Algebra;
use rustc_hash::FxHashMap;
use std::slice;

pub struct Executable {
    pub target: Target,
    pub(super) roundings: Option<Roundings>,
    /// A kernel over items comes before each cut that needs one, and the last one gives the results.
    pub stages: Vec<Stage>,
    pub accesses: FxHashMap<Source, Access>,
    pub(super) widths: FxHashMap<Sink, Formula>,
    /// That of each `Source::Product`.
    pub(super) product_widths: Vec<Formula>,
    pub(super) tiling: Tiling,
}

impl Executable {
    pub fn new(
        profile: &Profile,
        cuts: &[Cut],
        mut programs: Vec<Program>,
        mut mappings: Vec<Mapping>,
        target: &Target,
    ) -> Result<Executable, Failure> {
        let is_portable = profile.options.precision == Precision::Double
            && !target.has_nvidia_routines()
            && !cuts.iter().any(|cut| matches!(cut, Cut::Spread(it) if it.algebra == Algebra::Product))
            && !programs.iter().any(|it| roundings::calls_system(it) || roundings::has_tuned_product(it));
        let orders = std::iter::zip(&programs, &mappings).map(|(program, &mapping)| roundings::order(program, mapping));
        let roundings = is_portable.then(|| Roundings { orders: orders.collect() });
        let (mut widths, tiling) = (FxHashMap::default(), Tiling::new(target));
        if let [mapping @ Mapping { parts: parts @ 2.., .. }] = mappings[..] {
            for (at, it) in (0..).zip(split::long_loops(&programs[0])) {
                widths.insert(
                    Sink::Partials(at),
                    Formula::constant(Const::Int((parts as usize * split::partials(it)) as i32)),
                );
            }
            programs = split::stages(&programs[0], parts);
            programs.iter().try_for_each(|stage| crate::ir::verify::check(stage, "split"))?;
            mappings = [vec![mapping; programs.len() - 1], vec![Mapping { parts: 1, ..mapping }]].concat();
        }
        let mut accesses = lower::accesses(&programs);
        let (mut between, mut product_widths) = (Vec::new(), Vec::new());
        for (at, cut) in (0..).zip(cuts) {
            let (stage, [operand_width, product_width]) = stage_of(cut, at, &profile.program.values, target)?;
            if let Stage::Product(product) = &stage {
                accesses.insert(Source::Object(product.matrix), Access::Whole);
            }
            between.push(stage);
            widths.insert(Sink::Operand(at), operand_width);
            product_widths.push(product_width);
        }
        let mut between = between.into_iter();
        if let ResultForm::Regular { kind, width, .. } = &profile.result {
            widths.insert(Sink::Values(kind.scalar()), width.clone());
        }

        widths.insert(Sink::Endings, profile.endings.width());

        let mut stages = Vec::new();
        for (program, mapping) in programs.into_iter().zip(mappings) {
            let mut next = between.next();
            let is_sliced = |&it: &_| matches!(accesses[&Source::Object(it)], Access::Sliced(Slicing::Columns, _));
            if let (Some(Stage::Product(product)), Some(input)) =
                (&mut next, copied_columns(&program).filter(is_sliced))
            {
                product.vectors = Some(input);
                stages.extend(next);
                continue;
            }
            let job = lower::Job {
                name: KERNEL_NAME.into(),
                program: &program,
                precision: profile.options.precision,
                sites: &profile.sites,
                nan_site: profile.nan_site,
                mapping,
                accesses: &accesses,
                widths: &widths,
            };
            let lower::Lowered { mut kernel, reservations } = lower::lower(job);
            let (code, parameters) = code::of_items(&mut kernel, mapping, target)?;
            stages.push(Stage::Items(Box::new(ItemStage { mapping, program, kernel, parameters, code, reservations })));
            stages.extend(next);
        }
        Ok(Executable { target: target.clone(), roundings, stages, accesses, widths, product_widths, tiling })
    }

    /// Its kernels in OpenCL C, to be read. The built-in engine's say the same as its machine code.
    pub fn source(&self) -> Result<String, Failure> {
        let source = |stage: &Stage| match stage {
            Stage::Items(it) if self.target.is_built_in => {
                code::source(&mut it.kernel.clone(), it.mapping, &it.parameters, &self.target).map(|it| it.to_string())
            }
            Stage::Items(it) => Ok(opencl_source(&it.code)),
            Stage::Product(ProductStage { code, .. }) | Stage::Spread(SpreadStage { code, .. }) => {
                Ok(opencl_source(code))
            }
            Stage::Step(_) => Ok(String::new()),
        };
        self.stages.iter().map(source).collect()
    }

    pub fn kernels(&self) -> impl Iterator<Item = &ItemStage> {
        self.stages.iter().filter_map(|stage| if let Stage::Items(items) = stage { Some(&**items) } else { None })
    }
}

fn opencl_source(code: &Code) -> String {
    if let Code::OpenCl { source, .. } = code { source.to_string() } else { String::new() }
}

/// With the doubles that each item writes for it, and those that it reads.
fn stage_of(cut: &Cut, at: u32, values: &Values, target: &Target) -> Result<(Stage, [Formula; 2]), Failure> {
    Ok(match cut {
        Cut::Product(batch) => {
            let [outer, inner] = [batch.outer, batch.inner].map(|size| Formula::new(values, size));
            let widths = [inner.clone(), outer.clone()];
            let code = code::of_product(Tiling::new(target), batch.transposed, target)?;
            let (matrix, transposed) = (batch.matrix, batch.transposed);
            (Stage::Product(ProductStage { cut: at, matrix, vectors: None, transposed, code, outer, inner }), widths)
        }
        Cut::Spread(spread) => {
            let flag = (spread.algebra == Algebra::Product).then_some(Const::Int(spread.is_left_transposed.into()));
            let numbers = spread.numbers.iter().map(|&it| Formula::new(values, it)).chain(flag.map(Formula::constant));
            let (algebra, numbers) = (spread.algebra, Vec::from_iter(numbers));
            let code = code::of_spread(algebra, numbers.len(), target)?;
            let given = total(values, spread.matrices.iter().map(|it| &it.extents[..]));
            let made = total(values, spread.results.iter().map(|(_, extents)| &extents[..]));
            (Stage::Spread(SpreadStage { cut: at, algebra, numbers, code }), [given, made])
        }
        Cut::Step(step) => {
            let lengths = |spans: &[Span]| spans.iter().map(|it| Formula::new(values, it.length)).collect::<Vec<_>>();
            let (arguments, results) = (lengths(&step.arguments), lengths(&step.results));
            let with_flag =
                |spans: &[Span]| total(values, spans.iter().map(|it| slice::from_ref(&it.length)).chain([&[][..]]));
            let widths = [with_flag(&step.arguments), with_flag(&step.results)];
            (Stage::Step(StepStage { cut: at, function: step.function, site: step.site, arguments, results }), widths)
        }
    })
}

/// The sum of these products.
fn total<'a>(values: &Values, products: impl Iterator<Item = &'a [ValueId]>) -> Formula {
    let ir = Builder::default();
    let built =
        |&it: &ValueId| Formula::new(values, it).build(&ir, |it, scalar| ir.parameter(it, scalar, Range::of(scalar)));
    let product = |factors: &[ValueId]| factors.iter().map(built).fold(ir.of(1), |a, b| ir.mul(a, b));
    let sum = products.map(product).fold(ir.of(0), |a, b| ir.add(a, b));
    Formula::new(&ir.values(), sum)
}
