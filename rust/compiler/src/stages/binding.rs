//! From the kernels of one schedule to a launch for one call, with every size worked out.

use super::executable::Executable;
use super::profile::{Profile, ResultForm};
use super::rounds::{GROUP_SIZE, Round, rounds};
use super::stage::{ItemStage, ProductStage, SpreadStage, Stage, StepStage};
use crate::diagnostic::{Diagnostic, Failure};
use crate::emit::tiling::Tiling;
use crate::host::{Host, Query};
use crate::ir::formula::Formula;
use crate::ir::{Const, MAX_LENGTH, Program, Scalar, Sink, Source};
use crate::kernel::Port;
use crate::kernel::lower::Access;
use crate::launch::{self, Argument, Buffer, BufferId, Element, Grid, Instructions, Kernel, Launch, Outcome, Slicing};
use crate::parameter::{ObjectId, Parameter};
use crate::rules::Binding;
use crate::syntax::Literal;
use rustc_hash::FxHashMap;

/// What a schedule expects of one call.
#[derive(Clone)]
pub struct Forecast {
    /// The integers and the doubles that an arena needs.
    pub scratch: [u64; 2],
    /// For each kernel over items.
    pub instructions: Vec<Instructions>,
    pub seconds: f64,
}

fn is_buffer(port: Port) -> bool {
    matches!(port, Port::Input(..) | Port::Sink(_)) && port != Port::Sink(Sink::Heap)
}

fn buffer_rank(port: Port) -> (Option<Source>, Option<Sink>) {
    match port {
        Port::Input(source, _) => (Some(source), None),
        Port::Sink(sink) => (None, Some(sink)),
        _ => (None, None),
    }
}

impl Executable {
    pub fn launch(
        &self,
        profile: &Profile,
        host: &mut dyn Host,
        binding: &Binding,
        Forecast { scratch, instructions, seconds }: &Forecast,
    ) -> Result<Launch, Failure> {
        let (buffers, buffer_ids) = Default::default();
        let mut binder = Binder { executable: self, profile, host, binding, buffers, buffer_ids };
        // Each device has its own order of ports, but those that share a call must number its buffers alike.
        let ports = self.kernels().flat_map(|stage| stage.parameters.all()).filter(|port| is_buffer(*port));
        let mut ports: Vec<_> = ports.map(|port| (buffer_rank(port), port)).collect();
        ports.sort_by_key(|it| it.0);
        ports.into_iter().try_for_each(|(_, port)| binder.buffer(port).map(drop))?;
        let mut instructions = instructions.iter().copied();
        let mut stages = Vec::new();
        for stage in &self.stages {
            match stage {
                Stage::Items(stage) => {
                    let instructions = instructions.next().expect("each has a count");
                    stages.push(launch::Stage::Kernel(binder.items(stage, instructions)?))
                }
                Stage::Product(stage) => stages.push(launch::Stage::Kernel(binder.product(stage)?)),
                Stage::Spread(stage) => stages.extend(binder.spread(stage)?.into_iter().map(launch::Stage::Kernel)),
                Stage::Step(stage) => stages.push(launch::Stage::Step(binder.step(stage)?)),
            }
        }
        let (outcome, objects) = binder.outcome()?;
        Ok(Launch {
            seconds: *seconds,
            roundings: self.roundings.clone(),
            items: binder.host.items(),
            endings: binder.buffer_ids.get(&Port::Sink(Sink::Endings)).copied(),
            buffers: binder.buffers,
            stages,
            outcome,
            sites: profile.sites.len(),
            scratch_integers: scratch[0],
            scratch_doubles: scratch[1],
            strings: profile.strings.clone(),
            objects: objects.iter().map(|&object| binding.handle(object)).collect(),
        })
    }
}

struct Binder<'a> {
    executable: &'a Executable,
    profile: &'a Profile,
    host: &'a mut dyn Host,
    binding: &'a Binding,
    buffers: Vec<Buffer>,
    buffer_ids: FxHashMap<Port, BufferId>,
}

pub fn too_long(what: &str, size: u64) -> Failure {
    let reason = format!("{what} has {size} elements, and a device takes at most {MAX_LENGTH}");
    Failure::Refused(vec![Diagnostic {
        location: None,
        reason,
        hint: "split the call, or let each item read only its own row or column".into(),
    }])
}

impl<'a> Binder<'a> {
    fn size(&self, formula: &Formula) -> u64 {
        self.binding.evaluate(self.host, formula).as_whole().expect("sizes are whole") as u64
    }

    fn items(&mut self, stage: &ItemStage, instructions: Instructions) -> Result<Kernel, Failure> {
        let (group_size, items_per_group) = (stage.kernel.group_size, stage.mapping.group_size / stage.mapping.lanes);
        let grid = match stage.mapping.parts {
            1 => Grid::Workers { group_size, items_per_group, arenas_per_group: items_per_group },
            parts => Grid::Tiles { group_size, across: parts.into(), items_per_group },
        };
        let mut bind = |ports: &[Port]| ports.iter().map(|&port| self.argument(port, &stage.program)).collect();
        let [own, packed]: [Result<Vec<_>, _>; 2] = [bind(&stage.parameters.own), bind(&stage.parameters.packed)];
        let pack = Some(packed?).filter(|packed| !packed.is_empty()).map(Argument::Packed);
        Ok(Kernel { code: stage.code.clone(), grid, arguments: pack.into_iter().chain(own?).collect(), instructions })
    }

    fn product(&mut self, stage: &ProductStage) -> Result<Kernel, Failure> {
        let (outer, inner) = (self.size(&stage.outer), self.size(&stage.inner));
        let matrix = self.buffer(Port::Input(Source::Object(stage.matrix), Scalar::Double))?;
        let written = Port::Sink(Sink::Operand(stage.cut));
        let vectors =
            self.buffer(stage.vectors.map_or(written, |it| Port::Input(Source::Object(it), Scalar::Double)))?;
        let products = self.buffer(Port::Input(Source::Product(stage.cut), Scalar::Double))?;
        let buffers = [matrix, vectors, products].map(Argument::Buffer);
        let sizes = [Argument::Integer(outer as i32), Argument::Integer(inner as i32), Argument::ItemCount];
        let Tiling { group_size, rows, items, .. } = self.executable.tiling;
        let grid = Grid::Tiles { group_size, across: outer.div_ceil(rows.into()), items_per_group: items };
        let instructions = Instructions::known(inner as f64 * f64::from(rows * items / group_size));
        Ok(Kernel { code: stage.code.clone(), grid, arguments: [buffers, sizes].concat(), instructions })
    }

    fn spread(&mut self, stage: &SpreadStage) -> Result<Vec<Kernel>, Failure> {
        let (sink, numbers) = (Sink::Operand(stage.cut), Vec::from_iter(stage.numbers.iter().map(|it| self.size(it))));
        let [given, made] = [Port::Sink(sink), Port::Input(Source::Product(stage.cut), Scalar::Double)];
        let buffers = [self.buffer(given)?, self.buffer(made)?].map(Argument::Buffer);
        let whole = |number: u64| Argument::Integer(number as i32);
        let widths = [&self.executable.widths[&sink], &self.executable.product_widths[stage.cut as usize]];
        let first = [&buffers[..], &widths.map(|it| whole(self.size(it))), &[Argument::ItemCount]].concat();
        let kernel = |Round { phase, start, end, groups, instructions }| Kernel {
            code: stage.code.clone(),
            grid: Grid::Tiles { group_size: GROUP_SIZE, across: groups, items_per_group: 1 },
            arguments: first
                .iter()
                .cloned()
                .chain([&[phase as u64, start, end], &numbers[..]].concat().into_iter().map(whole))
                .collect(),
            instructions: Instructions::known(instructions),
        };
        Ok(rounds(stage.algebra, &numbers).into_iter().map(kernel).collect())
    }

    fn step(&mut self, stage: &StepStage) -> Result<launch::Step, Failure> {
        let sizes = |lengths: &[Formula]| lengths.iter().map(|it| self.size(it) as usize).collect::<Vec<_>>();
        let (arguments, results) = (sizes(&stage.arguments), sizes(&stage.results));
        let total = arguments.iter().chain(&results).fold(0, |total: u64, &size| total.saturating_add(size as u64));
        if total > MAX_LENGTH as u64 {
            return Err(too_long("what an item hands to R", total));
        }
        let (function, question) =
            (self.binding.handle(stage.function), self.buffer(Port::Sink(Sink::Operand(stage.cut)))?);
        let answer = self.buffer(Port::Input(Source::Product(stage.cut), Scalar::Double))?;
        Ok(launch::Step { function, site: stage.site.index(), question, answer, arguments, results })
    }

    fn argument(&mut self, port: Port, program: &Program) -> Result<Argument, Failure> {
        Ok(match port {
            Port::Parameter(parameter, scalar) => match self.binding.parameter(self.host, parameter, scalar) {
                Const::Int(size) if size > MAX_LENGTH && !matches!(parameter, Parameter::Number(..)) => {
                    return Err(too_long("a vector", size as u64));
                }
                Const::Int(whole) => Argument::Integer(whole),
                other => Argument::Double(other.as_double().expect("parameters are integers or doubles")),
            },
            // A double is how eight bytes of any kind are passed.
            Port::Uniform(value) => {
                let value = self.binding.evaluate(self.host, &Formula::new(&program.values, value));
                Argument::Double(
                    value.as_whole().map(|whole| f64::from_bits(whole as u64)).or(value.as_double()).unwrap_or(0.0),
                )
            }
            Port::Width(sink) => Argument::Integer(self.size(&self.executable.widths[&sink]) as i32),
            Port::Sink(Sink::Heap) => Argument::Heap,
            Port::Input(..) | Port::Sink(_) => Argument::Buffer(self.buffer(port)?),
            Port::Pitch(source) => {
                let ports = self.executable.kernels().flat_map(|stage| stage.parameters.all());
                Argument::Pitch(
                    self.buffer(
                        ports
                            .into_iter()
                            .find(|port| matches!(port, Port::Input(own, _) if *own == source))
                            .expect("it is read"),
                    )?,
                )
            }
            Port::FirstItem => Argument::FirstItem,
            Port::ItemCount => Argument::ItemCount,
            Port::Report => Argument::Report,
            Port::Status => Argument::Status,
            Port::Interrupt => Argument::Interrupt,
            Port::Budget => Argument::Budget,
            Port::Slice => Argument::Slice,
            Port::State => Argument::State,
            Port::Streams => Argument::Streams,
            Port::StreamPerItem => Argument::StreamPerItem,
            Port::Scratch(element) => Argument::Scratch(element),
            Port::ScratchCapacity(element) => Argument::ScratchCapacity(element),
            Port::HeapCapacity => Argument::HeapCapacity,
        })
    }

    fn buffer(&mut self, port: Port) -> Result<BufferId, Failure> {
        let port = if let Port::Input(Source::Partials(at), _) = port { Port::Sink(Sink::Partials(at)) } else { port };
        if let Some(&known) = self.buffer_ids.get(&port) {
            return Ok(known);
        }
        let buffer = match (port, &self.profile.result) {
            (Port::Input(Source::Object(object), scalar), _) => self.input(object, scalar.into())?,
            (Port::Input(Source::Product(at), _), _) => {
                Buffer::Temporary { width: self.size(&self.executable.product_widths[at as usize]) }
            }
            (Port::Sink(sink @ (Sink::Operand(_) | Sink::Partials(_))), _) => {
                Buffer::Temporary { width: self.size(&self.executable.widths[&sink]) }
            }
            (Port::Sink(Sink::Endings), _) => {
                Buffer::Output { element: Element::Double, width: self.size(&self.executable.widths[&Sink::Endings]) }
            }
            (Port::Sink(Sink::Values(scalar)), ResultForm::Regular { width, .. }) => {
                Buffer::Output { element: scalar.into(), width: self.size(width) }
            }
            _ => Buffer::Output { element: Element::Integer, width: 1 },
        };
        let id = BufferId(self.buffers.len() as u32);
        self.buffers.push(buffer);
        Ok(*self.buffer_ids.entry(port).or_insert(id))
    }

    fn input(&self, id: ObjectId, element: Element) -> Result<Buffer, Failure> {
        let object = self.binding.handle(id);
        let length = self.host.length(object);
        Ok(match &self.executable.accesses[&Source::Object(id)] {
            Access::Whole if length > MAX_LENGTH as u64 => return Err(too_long(&self.profile.name_of(id), length)),
            Access::Whole => Buffer::Shared { object, element },
            &Access::Sliced(slicing, ref rows) => {
                let rows = rows.as_ref().map_or(length, |rows| self.size(rows));
                Buffer::Sliced {
                    object,
                    element,
                    slicing,
                    width: if slicing == Slicing::Rows { length / rows.max(1) } else { rows },
                }
            }
        })
    }

    fn outcome(&mut self) -> Result<(Outcome, &'a [ObjectId]), Failure> {
        let header = Port::Sink(Sink::Header);
        match self.profile.result {
            ResultForm::Encoded { ref objects, has_steps } => {
                Ok((Outcome::Encoded { starts: self.buffer(header)?, has_steps }, objects))
            }
            ResultForm::Regular { kind, is_tagged, ref dim, ref attributes, .. } => {
                let extents = Literal::Integer(dim.iter().map(|extent| self.size(extent) as i32).collect());
                let dim = (!dim.is_empty()).then(|| ("dim".into(), self.host.ask(&Query::Literal(extents)).handle));
                let attributes = dim
                    .into_iter()
                    .chain(attributes.iter().map(|(name, object)| (name.clone(), self.binding.handle(*object))))
                    .collect();
                let (values, kinds) = (
                    self.buffer(Port::Sink(Sink::Values(kind.scalar())))?,
                    is_tagged.then(|| self.buffer(header)).transpose()?,
                );
                Ok((Outcome::Regular { values, kind, kinds, attributes }, &[]))
            }
        }
    }
}

impl From<Scalar> for Element {
    fn from(scalar: Scalar) -> Element {
        if scalar == Scalar::Double { Element::Double } else { Element::Integer }
    }
}
