//! Each variable is defined once, used in its scope and at its type. Each port and coordinate is taken once.

use super::*;
use crate::ir::Scalar;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Unseen,
    Constant,
    Declared,
    Past,
}

struct Checker<'a> {
    kernel: &'a Kernel,
    standings: Vec<Standing>,
    coordinates: FxHashSet<Coordinate>,
    /// The functions that are in scope.
    functions: Vec<BlockId>,
    flaws: &'a mut Vec<Flaw>,
}

pub fn check(kernel: &Kernel, flaws: &mut Vec<Flaw>) {
    let standings = vec![Standing::Unseen; kernel.vars.len()];
    let mut checker = Checker { kernel, standings, coordinates: FxHashSet::default(), functions: vec![], flaws };
    let mut ports = FxHashSet::default();
    for &(port, var) in &kernel.scalars {
        let is_input = |it: &Memory| matches!(it.space, Space::Global(Port::Input(own, _)) if port == Port::Pitch(own));
        let has_input = !matches!(port, Port::Pitch(_)) || kernel.memories.iter().any(is_input);
        checker.flaws.extend((!ports.insert(port) || !has_input).then_some(Flaw::DanglingPort(port)));
        checker.define(var, Standing::Constant);
    }
    checker.block(kernel.root);
}

impl Checker<'_> {
    fn define(&mut self, var: Var, standing: Standing) {
        match self.standings.get_mut(var.index()).map(|it| std::mem::replace(it, standing)) {
            Some(Standing::Unseen) => {}
            Some(_) => self.flaws.push(Flaw::DefinedTwice(var)),
            None => self.flaws.push(Flaw::Dangling(var)),
        }
    }

    fn block(&mut self, block: BlockId) {
        let outer_functions = self.functions.len();
        for (at, Node { statement, .. }) in placed(self.kernel, block) {
            self.uses(at, statement);
            self.flaws.extend((!is_typed(self.kernel, statement)).then_some(Flaw::Mistyped(at)));
            if let &Statement::Coordinate { coordinate, .. } = statement {
                self.flaws
                    .extend((!self.coordinates.insert(coordinate)).then_some(Flaw::CoordinateSetTwice(coordinate)));
            }
            if let Some(var) = statement.defined() {
                let is_declared = matches!(statement, Statement::Declare { .. });
                self.define(var, if is_declared { Standing::Declared } else { Standing::Constant });
            }
            statement.blocks().iter().for_each(|&inner| self.block(inner));
            match *statement {
                Statement::For { index, .. } => self.standings[index.index()] = Standing::Past,
                Statement::Function { body } => self.functions.push(body),
                Statement::Invoke { function } if !self.functions.contains(&function) => {
                    self.flaws.push(Flaw::DanglingBlock(function))
                }
                _ => {}
            }
        }
        self.functions.truncate(outer_functions);
        for var in self.kernel.nodes(block).iter().filter_map(|node| node.statement.defined()) {
            self.standings[var.index()] = Standing::Past;
        }
    }

    fn uses(&mut self, at: At, statement: &Statement) {
        let (standing, assigned) = (|var: &Var| self.standings[var.index()], statement.assigned());
        let used = statement.operands().into_iter().filter_map(Atom::as_var).chain(assigned.iter().copied());
        self.flaws
            .extend(used.filter(|var| matches!(standing(var), Standing::Unseen | Standing::Past)).map(Flaw::Dangling));
        let is_read_only = |memory: MemoryId| match self.kernel.memories[memory.index()].space {
            Space::Global(port) => !port.is_written(),
            ref other => matches!(other, Space::Constant(_)),
        };
        if assigned.iter().any(|var| standing(var) == Standing::Constant)
            || statement.accesses().into_iter().any(|(memory, _, writes)| writes && is_read_only(memory))
        {
            self.flaws.push(Flaw::ChangesConstant(at));
        }
    }
}

fn is_typed(kernel: &Kernel, statement: &Statement) -> bool {
    let scalar = |atom: Atom| kernel.type_of(atom).scalar;
    let element = |memory: MemoryId| kernel.memories[memory.index()].element;
    let is_index = |atom| matches!(scalar(atom), Scalar::Int | Scalar::Long);
    let are_ints = |atoms: &[Atom]| atoms.iter().all(|&atom| scalar(atom) == Scalar::Int);
    let is_one = |atom: Atom| kernel.type_of(atom).width == 1;
    let is_run = |memory, index, value, mask| {
        is_index(index) && is_one(index) && scalar(value) == element(memory) && scalar(mask) == Scalar::Bool
    };
    // A lone value may stand for a vector of equal ones, but never the other way round.
    let made = statement.defined().or(statement.assigned().pop()).map(|var| kernel.vars[var.index()].width);
    let fits = |&atom: &Atom| made.is_none_or(|width| [1, width].contains(&kernel.type_of(atom).width));
    (matches!(statement, Statement::Vector { .. }) || statement.operands().iter().all(fits))
        && match *statement {
            Statement::Let { var, prim, ref operands } => {
                prim.result(&operands.iter().copied().map(scalar).collect::<Vec<_>>()) == Some(scalar(var.into()))
            }
            Statement::Declare { var, value }
            | Statement::Assign { var, value }
            | Statement::Shuffle { var, value, .. } => scalar(var.into()) == scalar(value),
            Statement::Coordinate { var, .. } => are_ints(&[var.into()]),
            Statement::Load { var, memory, index } => is_index(index) && scalar(var.into()) == element(memory),
            Statement::Store { memory, index, value } => {
                is_index(index) && scalar(value) == element(memory) && is_one(index) && is_one(value)
            }
            Statement::LoadRun { var, memory, index, mask } => is_run(memory, index, var.into(), mask),
            Statement::StoreRun { memory, index, value, mask } => is_run(memory, index, value, mask),
            Statement::Vector { var, op, ref operands } => match (op, operands.as_slice()) {
                (VectorOp::Places, []) => are_ints(&[var.into()]) && !is_one(var.into()),
                (VectorOp::Any, &[mask]) => [mask, var.into()].map(scalar) == [Scalar::Bool; 2] && is_one(var.into()),
                (VectorOp::Lane, &[vector, place]) => {
                    scalar(vector) == scalar(var.into()) && are_ints(&[place]) && is_one(place) && !is_one(vector)
                }
                _ => false,
            },
            Statement::Atomic { var, memory, index, value, .. } => {
                is_index(index) && are_ints(&[var.into(), value]) && element(memory) == Scalar::Int
            }
            Statement::Call { routine, ref arguments, .. } => {
                let passed =
                    |it: &CallArgument| if let &CallArgument::Value(atom) = it { Some(scalar(atom)) } else { None };
                let is_offset =
                    |it: &CallArgument| !matches!(*it, CallArgument::Memory { offset, .. } if !is_index(offset));
                arguments.iter().filter_map(passed).eq(routine.parameters().iter().copied())
                    && arguments.iter().all(is_offset)
            }
            Statement::If { condition, .. } | Statement::BreakIf(condition) => {
                kernel.type_of(condition) == VarType { scalar: Scalar::Bool, width: 1 }
            }
            Statement::For { index, start, end, step, .. } => are_ints(&[index.into(), start, end, step]),
            Statement::Forever { .. }
            | Statement::Item { .. }
            | Statement::Leave
            | Statement::Barrier
            | Statement::Keep { .. }
            | Statement::Function { .. }
            | Statement::Invoke { .. } => true,
        }
}
