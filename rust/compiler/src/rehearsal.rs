//! Runs a plan in the IR interpreter, for tests: as the profiler left it and as the last pass did, and if the two
//! differ, after every pass to find the one at fault. R stands in for the routines.

use crate::diagnostic::Failure;
use crate::executable::Executable;
use crate::host::{Handle, Host, Query};
use crate::ir::interpret::{self, Effects, World, matrix, number};
use crate::ir::{Const, Program, Scalar, Sink, Source};
use crate::passes::{self, Context};
use crate::plan::{Binding, Plan};
use crate::routines::Routine;
use crate::rules::Parameter;
use crate::syntax::{Literal, NA_INTEGER, Name};
use rustc_hash::FxHashMap;

/// Matrix products may be reordered, so programs that agree may differ by this share.
const TOLERANCE: f64 = 1e-9;

struct Rehearsal<'a> {
    host: &'a mut dyn Host,
    binding: &'a Binding,
    stream: &'a dyn Fn(u64) -> [u32; 6],
    string_ids: FxHashMap<Name, i32>,
    /// A batched product has only the columns up to this item's.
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
                    Err(rehearsal.blame(self, executable, &first).and(last).err().unwrap_or(rehearsal.changed("batch")))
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

impl Rehearsal<'_> {
    fn run(&mut self, plan: &Plan, program: &Program, pass: &str) -> Result<Effects, Failure> {
        interpret::run(program, &plan.sites, self).map_err(|fault| {
            Failure::Bug(format!("after the pass `{pass}`, item {} meets {fault:?} in\n{program}", self.item + 1))
        })
    }

    /// The programs that the kernels were made from, with the products between them.
    fn run_all(&mut self, plan: &Plan, executable: &Executable) -> Result<Effects, Failure> {
        for (at, ((batch, sizes), stage)) in (0..).zip(executable.batches.iter().zip(&executable.stages)) {
            let extents @ [outer, inner] =
                sizes.each_ref().map(|it| number(self.binding.evaluate(self.host, it)) as usize);
            let written = self.run(plan, &stage.program, "batch")?.writes.remove(&Sink::Operand(at));
            let vector: Vec<_> = written.unwrap_or_default().into_values().collect();
            let shared = matrix(self.input(Source::Object(batch.matrix)), extents, batch.transposed);
            let products = self.inputs.entry(Source::Product(at)).or_default();
            products.resize(self.item as usize * outer, Const::double(0.0));
            products.extend((shared * matrix(&vector, [inner, 1], false)).iter().copied().map(Const::double));
        }
        self.run(plan, &executable.stages[executable.batches.len()].program, "batch")
    }

    /// Fails with the first pass after which the item does something else. No product is batched here.
    fn blame(&mut self, plan: &Plan, executable: &Executable, first: &Effects) -> Result<(), Failure> {
        let has_lanes = executable.stages[executable.batches.len()].mapping.lanes > 1;
        let mut program = plan.program.clone();
        let has_many_items = !has_lanes;
        for (list, has_lanes) in [(passes::EARLY, false), (passes::LATE, has_lanes)] {
            for pass in list {
                program = passes::run(program, std::slice::from_ref(pass), Context { has_lanes, has_many_items })?;
                if !plan.agree(first, &self.run(plan, &program, pass.name)?) {
                    return Err(self.changed(pass.name));
                }
            }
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
