//! Runs a plan in the IR interpreter, for tests: as the profiler left it and as the last pass did, and if the two
//! differ, after every pass to find the one at fault. R stands in for the routines.

use super::launching::Plan;
use crate::diagnostic::Failure;
use crate::host::{Description, Handle, Host, Query};
use crate::ir::formula::Formula;
use crate::ir::interpret::{self, Effects, World, dense, matrix, number};
use crate::ir::{Const, Program, Scalar, Sink, Source};
use crate::parameter::{ObjectId, Parameter};
use crate::passes::spread::Algebra;
use crate::passes::{self, Context};
use crate::routines::{Routine, Toolkit};
use crate::rules::Binding;
use crate::stages::{Executable, Stage};
use crate::syntax::{Literal, NA_INTEGER, Name};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Matrix products may be reordered, so programs that agree may differ by this share.
const TOLERANCE: f64 = 1e-9;

struct Rehearsal<'a> {
    host: &'a mut dyn Host,
    binding: &'a Binding,
    stream: &'a dyn Fn(u64) -> [u32; 6],
    string_ids: FxHashMap<Name, i32>,
    /// What a cut made has only the columns up to this item's.
    inputs: FxHashMap<Source, Vec<Const>>,
    item: u64,
}

impl Plan {
    /// What each item of the latest launch does, given the table of string ids and the first state of an item's stream.
    pub fn rehearse(
        &self,
        host: &mut dyn Host,
        binding: &Binding,
        strings: &[Name],
        stream: &dyn Fn(u64) -> [u32; 6],
    ) -> Result<Vec<Effects>, Failure> {
        let (items, executable) = (host.items(), self.latest_executable().expect("there was a launch"));
        let string_ids = strings.iter().cloned().zip(0..).collect();
        let mut rehearsal = Rehearsal { host, binding, stream, string_ids, inputs: FxHashMap::default(), item: 0 };
        let rehearse = |item| {
            rehearsal.item = item;
            let first = rehearsal.run(self, &self.program, "profile")?;
            match rehearsal.run_all(self, executable) {
                Ok(last) if self.agree(&first, &last) => Ok(last),
                last => {
                    Err(rehearsal.blame(self, executable, &first).and(last).err().unwrap_or(rehearsal.changed("cut")))
                }
            }
        };
        (0..items).map(rehearse).collect()
    }

    fn agree(&self, a: &Effects, b: &Effects) -> bool {
        let alike = |(a, b): (&Const, &Const)| {
            let [x, y] = [*a, *b].map(number);
            x == y || (x.is_nan() && y.is_nan()) || (x - y).abs() <= TOLERANCE * x.abs().max(1.0)
        };
        let is_written_alike = |sink| {
            let [a, b] = [a, b].map(|it| it.writes.get(sink).cloned().unwrap_or_default());
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(alike)
        };
        (a.is_void && b.is_void)
            || (a.raised == b.raised && a.writes.keys().chain(b.writes.keys()).all(is_written_alike))
    }
}

/// What an item wrote for a cut.
fn written(effects: &Effects, cut: u32) -> Vec<Const> {
    effects.writes.get(&Sink::Operand(cut)).into_iter().flat_map(|all| all.values().copied()).collect()
}

/// What a `SpreadStage` makes of an item's operands, of which a void item may have written none.
fn worked_out(algebra: Algebra, numbers: &[usize], given: Vec<Const>) -> Vec<f64> {
    let mut given = given.into_iter().chain(std::iter::repeat(Const::double(0.0)));
    let mut next = |extents: [usize; 2], transposed| {
        matrix(&Vec::from_iter(given.by_ref().take(extents[0] * extents[1])), extents, transposed)
    };
    match (algebra, numbers) {
        (Algebra::Product, &[rows, inner, columns, transposed]) => {
            (next([rows, inner], transposed == 1) * next([inner, columns], false)).as_slice().to_vec()
        }
        (Algebra::Cholesky, &[n]) => dense::cholesky(&next([n; 2], false)).as_slice().to_vec(),
        (Algebra::Lu, &[n]) => {
            let mut factors = next([n; 2], false);
            let (rows, parity) = dense::lu(&mut factors);
            factors.iter().copied().chain(rows.into_iter().chain([parity]).map(f64::from)).collect()
        }
        (Algebra::Solve, &[n, rows, columns, is_upper, is_transposed, is_unit]) => {
            let (stored, mut sides) = (next([rows, n], false), next([n, columns], false));
            let triangle = if is_transposed == 1 { stored.transpose() } else { stored };
            dense::solve(&triangle, &mut sides, is_upper == 1, is_unit == 1);
            sides.as_slice().to_vec()
        }
        _ => unreachable!("each has its own numbers"),
    }
}

impl Rehearsal<'_> {
    fn run(&mut self, plan: &Plan, program: &Program, pass: &str) -> Result<Effects, Failure> {
        interpret::run(program, &plan.sites, self).map_err(|fault| {
            Failure::Bug(format!("after the pass `{pass}`, item {} meets {fault:?} in\n{program}", self.item + 1))
        })
    }

    /// The programs that the kernels were made from, with the products and steps between them.
    fn run_all(&mut self, plan: &Plan, executable: &Executable) -> Result<Effects, Failure> {
        let (mut latest, mut stepped) = (Effects::default(), BTreeSet::new());
        for stage in &executable.stages {
            let (cut, width, column) = match stage {
                Stage::Items(stage) => {
                    latest = self.run(plan, &stage.program, "cut")?;
                    continue;
                }
                Stage::Product(stage) => {
                    let extents @ [outer, inner] = [&stage.outer, &stage.inner].map(|it| self.size(it));
                    let mut vector = written(&latest, stage.cut);
                    vector.resize(inner, Const::double(0.0));
                    let shared = matrix(self.input(Source::Object(stage.matrix)), extents, stage.transposed);
                    (stage.cut, outer, (shared * matrix(&vector, [inner, 1], false)).as_slice().to_vec())
                }
                Stage::Spread(stage) => {
                    let made = worked_out(stage.algebra, &self.sizes(&stage.numbers), written(&latest, stage.cut));
                    (stage.cut, made.len(), made)
                }
                Stage::Step(stage) => {
                    let (written, lengths) = (written(&latest, stage.cut), self.sizes(&stage.results));
                    let asks = !latest.is_void && number(written[0]) == 1.0;
                    stepped.extend(asks.then_some(stage.site));
                    let mut rest = written.iter().skip(1).copied().map(number);
                    let split = |length| rest.by_ref().take(length).collect();
                    let arguments: Vec<_> = self.sizes(&stage.arguments).into_iter().map(split).collect();
                    let results = asks.then(|| self.step(stage.function, &arguments, lengths.iter().sum())).flatten();
                    let answer = results.map_or(vec![], |results| [vec![1.0], results].concat());
                    (stage.cut, 1 + lengths.iter().sum::<usize>(), answer)
                }
            };
            let (products, item) = (self.inputs.entry(Source::Product(cut)).or_default(), self.item as usize);
            products.resize(item * width, Const::double(0.0));
            products.extend(column.into_iter().map(Const::double));
            products.resize((item + 1) * width, Const::double(0.0));
        }
        Ok(Effects { stepped, ..latest })
    }

    fn size(&self, formula: &Formula) -> usize {
        number(self.binding.evaluate(self.host, formula)) as usize
    }

    fn sizes(&self, formulas: &[Formula]) -> Vec<usize> {
        formulas.iter().map(|formula| self.size(formula)).collect()
    }

    /// Fails with the first pass after which the item does something else. The program is not cut here.
    fn blame(&mut self, plan: &Plan, executable: &Executable, first: &Effects) -> Result<(), Failure> {
        let has_lanes = executable.kernels().last().is_some_and(|last| last.mapping.lanes > 1);
        let mut program = plan.program.clone();
        let has_many_items = !has_lanes;
        for (list, has_lanes) in [(passes::EARLY, false), (passes::LATE, has_lanes)] {
            program = passes::run_watched(
                program,
                list,
                Context { has_lanes, has_many_items, has_large_matrices: false, toolkit: Toolkit::Group },
                &mut |program, pass| {
                    if plan.agree(first, &self.run(plan, program, pass.name)?) {
                        Ok(())
                    } else {
                        Err(self.changed(pass.name))
                    }
                },
            )?;
        }
        Ok(())
    }

    fn changed(&self, pass: &str) -> Failure {
        Failure::Bug(format!("the pass `{pass}` changed what item {} does", self.item + 1))
    }

    fn input(&mut self, source: Source) -> &[Const] {
        let ids = &mut self.string_ids;
        let id = |text: Option<Name>| {
            let next = ids.len() as i32;
            Const::Int(text.map_or(NA_INTEGER, |text| *ids.entry(text).or_insert(next)))
        };
        self.inputs.entry(source).or_insert_with(|| {
            let Source::Object(object) = source else { return vec![] };
            match self.host.contents(self.binding.handle(object)) {
                Literal::Null => vec![],
                Literal::Logical(wholes) | Literal::Integer(wholes) => wholes.into_iter().map(Const::Int).collect(),
                Literal::Double(bits) => bits.into_iter().map(Const::Double).collect(),
                Literal::Character(texts) => texts.into_iter().map(id).collect(),
            }
        })
    }

    fn doubles(&mut self, numbers: impl Iterator<Item = f64>) -> Handle {
        self.host.ask(&Query::Literal(Literal::Double(numbers.map(f64::to_bits).collect()))).handle
    }
}

impl World for Rehearsal<'_> {
    fn item(&self) -> i32 {
        self.item as i32
    }

    fn stream(&self) -> [u32; 6] {
        (self.stream)(self.item)
    }

    fn parameter(&self, parameter: Parameter, scalar: Scalar) -> Const {
        self.binding.parameter(self.host, parameter, scalar)
    }

    fn element(&mut self, source: Source, index: usize) -> Option<Const> {
        self.input(source).get(index).copied()
    }

    fn step(&mut self, function: ObjectId, arguments: &[Vec<f64>], length: usize) -> Option<Vec<f64>> {
        let arguments = arguments.iter().map(|it| (None, self.doubles(it.iter().copied()))).collect();
        let parts = self.host.ask(&Query::Call { function: self.binding.handle(function), arguments });
        let function = self.host.ask(&Query::Global("unlist".into())).handle;
        let all = self.host.ask(&Query::Call { function, arguments: vec![(None, parts.handle)] });
        let has_results = !parts.warned && matches!(all.description, Description::Atomic { .. });
        match has_results.then(|| self.host.contents(all.handle))? {
            Literal::Double(bits) if bits.len() == length => Some(bits.into_iter().map(f64::from_bits).collect()),
            _ => None,
        }
    }

    fn call(&mut self, routine: Routine, operands: &[Const], stream: Option<&mut [u32; 6]>) -> f64 {
        let arguments = [
            self.host.ask(&Query::Literal(Literal::Character(vec![Some(routine.name().into())]))).handle,
            self.doubles(operands.iter().copied().map(number)),
            self.doubles(stream.iter().flat_map(|words| words.map(|word| f64::from(word as i32)))),
        ];
        let function = self.host.ask(&Query::Global(".stand_in".into())).handle;
        let answer = self.host.ask(&Query::Call { function, arguments: arguments.map(|it| (None, it)).into() }).handle;
        assert!(self.host.length(answer) > 0, "R cannot stand in for {}", routine.name());
        if let Some(words) = stream {
            *words = std::array::from_fn(|word| self.host.number(answer, word as u64 + 1) as i32 as u32);
        }
        self.host.number(answer, 0)
    }
}
