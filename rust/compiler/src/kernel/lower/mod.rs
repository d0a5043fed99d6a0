//! From the array IR of one item to a kernel for all of them.
//!
//! With several lanes to an item, every lane runs the item's scalar code and has the same values. Lanes share the turns
//! of the outermost loops that allow it, and outside those the first lane alone writes memory that the others can see.

mod access;
mod bulk;
mod fetching;
mod flags;
mod functions;
mod histograms;
mod inputs;
mod items;
mod lanes;
mod loops;
mod mapping;
mod overlapping;
pub mod placement;
mod polling;
mod runs;
mod sampling;
mod single;
mod sorting;
mod state;
mod storage;
mod stretches;
mod unrolling;
mod waiting;

pub use access::{Access, accesses};
pub use mapping::{LoopForms, Mapping};
pub use overlapping::TURNS_AT_ONCE;
pub use state::Reservation;
pub use waiting::waiting_loops;

use super::{Atom, BlockId, CallArgument, Kernel, Port, Statement, Var, Writer};
use crate::arena::Table;
use crate::ir::*;
use crate::passes::terms;
use rustc_hash::FxHashMap;
use state::{Flags, Lowering, Storage};

pub struct Lowered {
    pub kernel: Kernel,
    pub reservations: Vec<Reservation>,
}

pub struct Job<'a> {
    pub name: String,
    pub program: &'a Program,
    pub precision: Precision,
    pub sites: &'a [Site],
    /// In single precision, the assumption that no NaN matters.
    pub nan_site: Option<SiteId>,
    pub mapping: Mapping,
    pub accesses: &'a FxHashMap<Source, Access>,
    pub widths: &'a FxHashMap<Sink, crate::ir::formula::Formula>,
}

pub fn lower(job: Job) -> Lowered {
    let Job { name, program, precision, sites, nan_site, mapping, accesses, widths } = job;
    let mut writer = Writer::new(name, mapping.group_size, mapping.lanes);
    writer.kernel().precision = precision;
    writer.passes_nan_on = precision != Precision::Double && nan_site.is_none();
    let mut reservations = Vec::new();
    items::for_each(&writer, mapping, |worker| {
        let placement = placement::place(program);
        let mut lowering = Lowering {
            w: &writer,
            values: &program.values,
            sites,
            nan_site,
            mapping,
            accesses,
            widths,
            companions: placement::exchanges(&program.values, &placement),
            costs: placement::costs(&program.values, &placement),
            placement,
            blocks: Table::default(),
            atoms: Table::default(),
            places: FxHashMap::default(),
            worker,
            storage: Storage::default(),
            flags: Flags::new(&writer),
            forms: mapping.loop_forms(program),
            tiles: if (2..=128).contains(&mapping.lanes) { terms::tiles(program) } else { Default::default() },
            is_divided: false,
            is_in_rare_arm: false,
            taken_out: Vec::new(),
            exchanges: FxHashMap::default(),
            work: None,
            conventions: FxHashMap::default(),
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
                let mut atoms = self.atoms_of(operands);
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
                self.op(op, dying);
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
            Op::Step(_) => unreachable!("a kernel ends at a step"),
            Op::Contract(ref it) => self.contract(it),
            Op::Bulk(ref it) => self.bulk(it),
            Op::Draw { result, next, routine, stream, ref parameters } => {
                let parameters = self.atoms_of(parameters).into_iter().map(CallArgument::Value);
                let (state, var) = (w.declare(self.atom(stream)), w.new_var(routine.result()));
                let table = routine.takes_streams().then(|| self.read_only(Port::Streams));
                w.push(Statement::Call {
                    var: Some(var),
                    routine,
                    arguments: [CallArgument::Reference(state)].into_iter().chain(table).chain(parameters).collect(),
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
            Op::Function(ref it) => self.function(it),
            Op::Call(ref it) => self.call(it, &dying),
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
        // The results start as those of an arm that has nothing to do, which spares a vector the test of its lanes.
        let is_at_hand = |value| self.atoms.contains_key(&value) || self.values.constant(value).is_some();
        let idle = (0..2).find(|&at| it.arms[at].ops.is_empty() && scalars.iter().all(|it| is_at_hand(it.from[at])));
        let declare = |merge: &&Merge| match idle {
            Some(side) => w.declare(self.atom(merge.from[side])),
            None => self.scalar_var(merge.result),
        };
        let vars: Vec<_> = scalars.iter().map(declare).collect();
        let (was_in_rare_arm, rare_arm) = (self.is_in_rare_arm, it.rare_arm(self.values));
        let (holders, mut homes) = (self.storage.holders.clone(), Vec::new());
        let arms = [0, 1].map(|side| {
            self.storage.holders = holders.clone();
            self.is_in_rare_arm = was_in_rare_arm || rare_arm == Some(side);
            w.block(|| {
                let from: Vec<_> = arrays.iter().map(|merge| merge.from[side]).collect();
                let owned = self.block(&it.arms[side], &from, dying.clone());
                if idle != Some(side) {
                    let values = self.atoms_of(&scalars.iter().map(|merge| merge.from[side]).collect::<Vec<_>>());
                    w.assign_all(&vars, &values);
                }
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
        self.is_in_rare_arm = was_in_rare_arm;
        self.storage.holders = holders;
        dying.into_iter().for_each(|array| self.release(array));
        std::iter::zip(arrays, homes).for_each(|(merge, home)| self.hold(merge.result, home));
        self.atoms.extend(std::iter::zip(scalars, vars).map(|(merge, var)| (merge.result, var.into())));
    }
}
