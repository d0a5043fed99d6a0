//! From the array IR of one item to a kernel for all of them.
//!
//! With several lanes to an item, every lane runs the item's scalar code and has the same values. Lanes share the turns
//! of the outermost loops that allow it, and outside those the first lane alone writes memory that the others can see.

mod flags;
mod inputs;
mod items;
mod lanes;
mod loops;
pub mod placement;
mod polling;
mod sampling;
mod single;
mod sorting;
mod storage;
mod unrolling;

pub use inputs::{Access, accesses};

use super::{Atom, BlockId, CallArgument, Kernel, Port, Statement, Var, Writer};
use crate::arena::deeper;
use crate::ir::reduction::Arithmetic;
use crate::ir::*;
use crate::plan::{Plan, Precision, Site};
use rustc_hash::{FxHashMap, FxHashSet};
use storage::Place;

/// How items are spread over a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mapping {
    pub lanes: u32,
    /// The size of a group before widening, which makes one work-item of every `width`.
    pub group_size: u32,
    pub width: u32,
    /// How many groups share each long loop of an item.
    pub parts: u32,
    pub is_for_gpu: bool,
    pub has_shuffles: bool,
}

pub struct Lowered {
    pub kernel: Kernel,
    /// The length of each array that goes in an arena, with the slot that it gets.
    pub reservations: Vec<(usize, Scalar, ValueId)>,
}

struct Lowering<'a> {
    w: &'a Writer,
    values: &'a Values,
    sites: &'a [Site],
    nan_site: Option<SiteId>,
    mapping: Mapping,
    accesses: &'a FxHashMap<Source, Access>,
    /// The uniform lengths that an item's part of each sink has.
    widths: &'a FxHashMap<Sink, crate::ir::formula::Formula>,
    placement: FxHashMap<ValueId, Scope>,
    /// Floating values that are written out along with another.
    companions: FxHashMap<ValueId, ValueId>,
    blocks: FxHashMap<Scope, BlockId>,
    atoms: FxHashMap<ValueId, Atom>,
    places: FxHashMap<ValueId, Place>,
    worker: items::Worker,
    storage: storage::Storage,
    flags: flags::Flags,
    /// Whether the lanes are sharing a loop's turns.
    is_divided: bool,
    /// The checks that a loop makes only as it ends, and the draw that its head has made.
    taken_out: Vec<*const Op>,
    exchanges: FxHashMap<(Scalar, usize), super::MemoryId>,
}

pub struct Job<'a> {
    pub name: String,
    pub program: &'a Program,
    pub plan: &'a Plan,
    pub mapping: Mapping,
    pub accesses: &'a FxHashMap<Source, Access>,
    pub widths: &'a FxHashMap<Sink, crate::ir::formula::Formula>,
}

pub fn lower(job: Job) -> Lowered {
    let Job { name, program, plan, mapping, accesses, widths } = job;
    let mut writer = Writer::new(name, mapping.group_size, mapping.lanes);
    writer.kernel().precision = plan.options.precision;
    writer.passes_nan_on = plan.options.precision != Precision::Double && plan.nan_site.is_none();
    let mut reservations = Vec::new();
    items::for_each(&writer, mapping, |worker| {
        let placement = placement::place(program);
        let mut lowering = Lowering {
            w: &writer,
            values: &program.values,
            sites: &plan.sites,
            nan_site: plan.nan_site,
            mapping,
            accesses,
            widths,
            companions: placement::exchanges(&program.values, &placement),
            placement,
            blocks: FxHashMap::default(),
            atoms: FxHashMap::default(),
            places: FxHashMap::default(),
            worker,
            storage: storage::Storage::default(),
            flags: flags::Flags::new(&writer),
            is_divided: false,
            taken_out: Vec::new(),
            exchanges: FxHashMap::default(),
        };
        lowering.begin_item(&program.body);
        let body = writer.block(|| drop(lowering.block(&program.body, &[], vec![])));
        writer.push(Statement::Item { body });
        lowering.end_item();
        reservations = lowering.storage.reservations;
    });
    Lowered { kernel: writer.finish(), reservations }
}

impl Lowering<'_> {
    /// A floating value is written out when it is first needed, in the block that placement chose.
    fn atom(&mut self, value: ValueId) -> Atom {
        if let Some(atom) = self.atoms.get(&value).copied().or_else(|| self.worked_out_by_host(value)) {
            return *self.atoms.entry(value).or_insert(atom);
        }
        let (w, data) = (self.w, &self.values[value]);
        let atom = match &data.def {
            &Def::Const(constant) => Atom::Const(constant),
            &Def::Parameter(parameter) => w.port(Port::Parameter(parameter, data.ty.scalar()), data.ty.scalar()),
            Def::Item => w.within(self.blocks[&Scope::ROOT], || self.item_number()),
            Def::Part => self.worker.group,
            Def::Stream => w.within(self.blocks[&Scope::ROOT], || self.first_stream()),
            Def::Prim(prim, operands) => {
                let mut atoms = deeper(|| self.atoms_of(operands));
                w.within(self.block_of(value), || {
                    if matches!(prim, Prim::Div | Prim::Rem)
                        && data.ty.scalar() != Scalar::Double
                        && self.values[operands[1]].range.low < 1
                    {
                        atoms[1] = w.max(atoms[1], Atom::Const(Const::whole(data.ty.scalar(), 1)));
                    }
                    if *prim == Prim::IsNa {
                        self.watch(atoms[0]);
                    }
                    w.prim(*prim, &atoms)
                })
            }
            other => panic!("{value} is used before it is made: {other:?}"),
        };
        self.atoms.insert(value, atom);
        if let Some(&companion) = self.companions.get(&value) {
            self.atom(companion);
        }
        atom
    }

    fn atoms_of(&mut self, values: &[ValueId]) -> Vec<Atom> {
        values.iter().map(|&value| self.atom(value)).collect()
    }

    fn block_of(&self, value: ValueId) -> BlockId {
        self.blocks[self.placement.get(&value).unwrap_or(&Scope::ROOT)]
    }

    /// Lowers a block into the open one. It may change or free the arrays that it makes and those that it `owns`, once
    /// it is done with them. Gives those of `yielded` that it still owns.
    fn block(&mut self, block: &Block, yielded: &[ValueId], mut owned: Vec<ValueId>) -> Vec<ValueId> {
        self.blocks.insert(block.scope, self.w.current());
        let is_array = |value: &ValueId| self.values[*value].ty.is_array();
        let mut last_uses: FxHashMap<ValueId, usize> = FxHashMap::default();
        for (at, reads) in block.ops.iter().map(Op::reads).chain([yielded.to_vec()]).enumerate() {
            last_uses.extend(reads.into_iter().filter(is_array).map(|array| (array, at)));
        }
        for (at, op) in block.ops.iter().enumerate() {
            owned
                .extract_if(.., |array| last_uses.get(array).is_none_or(|&last| last < at))
                .for_each(|array| self.release(array));
            let dying: Vec<_> = owned.iter().copied().filter(|array| last_uses[array] == at).collect();
            if !self.taken_out.contains(&std::ptr::from_ref(op)) {
                deeper(|| self.op(op, dying));
            }
            owned.extend(op.results().into_iter().filter(|result| self.values[*result].ty.is_array()));
        }
        owned.extract_if(.., |array| !yielded.contains(array)).for_each(|array| self.release(array));
        owned
    }

    /// `dying` are the arrays that nothing reads after this operation.
    fn op(&mut self, op: &Op, dying: Vec<ValueId>) {
        let w = self.w;
        match *op {
            Op::Get { result, array, index } => {
                let element = self.get(array, index);
                self.atoms.insert(result, element);
            }
            Op::Update { result, array, index, value } => {
                let [index, value] = [index, value].map(|it| self.atom(it));
                let slot = self.own(array, result, dying.contains(&array));
                self.store_once(slot, index, value);
            }
            Op::Extend { result, array, from, to, fill } => {
                self.extend(result, array, [from, to, fill], dying.contains(&array))
            }
            Op::Sort { result, array, length, goal } => self.sort(result, array, length, goal, dying.contains(&array)),
            Op::Contract(_) => unreachable!("products are expanded"),
            Op::Draw { result, next, routine, stream, ref parameters } => {
                let parameters = self.atoms_of(parameters).into_iter().map(CallArgument::Value);
                let (state, var) = (w.declare(self.atom(stream)), w.new_var(routine.result()));
                w.push(Statement::Call {
                    var: Some(var),
                    routine,
                    arguments: [CallArgument::Reference(state)].into_iter().chain(parameters).collect(),
                });
                self.atoms.extend([(result, var.into()), (next, state.into())]);
            }
            Op::Check { condition, site } => {
                let condition = self.atom(condition);
                self.raise(condition, site);
            }
            Op::Claim { result, size } => {
                let size = self.atom(size);
                let start = self.claim(size);
                self.atoms.insert(result, start);
            }
            Op::Write { sink, index, value } => self.write(sink, index, value),
            Op::If(ref it) => self.branch(it, dying),
            Op::Loop(ref it) => self.repetition(it, op, &dying),
        }
    }

    fn scalar_var(&self, value: ValueId) -> Var {
        self.w.declare(Atom::Const(Const::whole(self.values[value].ty.scalar(), 0)))
    }

    fn branch(&mut self, it: &If, dying: Vec<ValueId>) {
        let (w, condition) = (self.w, self.atom(it.condition));
        let (arrays, scalars): (Vec<&Merge>, Vec<_>) =
            it.merges.iter().partition(|merge| self.values[merge.result].ty.is_array());
        let vars: Vec<_> = scalars.iter().map(|merge| self.scalar_var(merge.result)).collect();
        let (holders, mut homes) = (self.storage.holders.clone(), Vec::new());
        let arms = [0, 1].map(|side| {
            self.storage.holders = holders.clone();
            w.block(|| {
                let from: Vec<_> = arrays.iter().map(|merge| merge.from[side]).collect();
                let owned = self.block(&it.arms[side], &from, dying.clone());
                let values = self.atoms_of(&scalars.iter().map(|merge| merge.from[side]).collect::<Vec<_>>());
                w.assign_all(&vars, &values);
                if side == 0 {
                    // The first arm's arrays stay where they are, and the second arm's join them.
                    let is_once = |at: usize| owned.contains(&from[at]) && !from[..at].contains(&from[at]);
                    homes = (0..from.len()).map(|at| self.own(from[at], arrays[at].result, is_once(at))).collect();
                } else {
                    self.move_into(&homes, &from, &owned);
                }
            })
        });
        w.push(Statement::If { condition, arms });
        self.storage.holders = holders;
        dying.into_iter().for_each(|array| self.release(array));
        std::iter::zip(arrays, homes).for_each(|(merge, home)| self.hold(merge.result, home));
        self.atoms.extend(std::iter::zip(scalars, vars).map(|(merge, var)| (merge.result, var.into())));
    }
}

/// The arrays that a loop reads in its turns.
fn read_within(it: &Loop) -> FxHashSet<ValueId> {
    it.body.ops.iter().flat_map(Op::reads).chain(it.yielded()).collect()
}

impl std::fmt::Display for Mapping {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Mapping { lanes, width, parts, .. } = *self;
        if parts > 1 {
            return write!(f, "a kernel with {parts} groups of {lanes} lanes per item");
        }
        write!(f, "a kernel with {lanes} lane{} per item", if lanes == 1 { "" } else { "s" })?;
        match (lanes, width) {
            (_, 1) => Ok(()),
            (1, _) => write!(f, ", and {width} items to a vector"),
            _ => write!(f, ", in one vector"),
        }
    }
}
