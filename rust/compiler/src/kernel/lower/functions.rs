//! Functions and their calls. Arguments and results pass through variables and slots that are the function's alone.
//! An array of which it only reads elements is lent: its slot is pointed at the caller's memory.

use super::state::{Convention, Lowering, Passed, SlotId};
use crate::ir::*;
use crate::kernel::{Statement, Var};

/// It holds the copies that are made for one call.
const BORROWER: ValueId = ValueId(u32::MAX - 1);

fn is_used_whole(function: &Function, array: ValueId) -> bool {
    let uses = |op: &Op| {
        !matches!(op, Op::Get { .. })
            && (op.operands().contains(&array) || op.blocks().iter().any(|(_, yielded)| yielded.contains(&array)))
    };
    function.results.contains(&array) || function.body.any(uses)
}

fn chosen<T: Copy>(all: &[T], flags: &[bool], wanted: bool) -> Vec<T> {
    std::iter::zip(all, flags).filter(|it| *it.1 == wanted).map(|it| *it.0).collect()
}

impl Lowering<'_> {
    pub(super) fn function(&mut self, it: &Function) {
        let (w, outer_holders) = (self.w, self.storage.holders.clone());
        let [parameters, results] = [&it.parameters, &it.results].map(|values| self.passage(values, it.name));
        let ([scalars, arrays], [scalar_results, array_results]) =
            (self.by_kind(&it.parameters), self.by_kind(&it.results));
        self.atoms.extend(std::iter::zip(scalars, &parameters.vars).map(|(scalar, &var)| (scalar, var.into())));
        std::iter::zip(&arrays, &parameters.slots).for_each(|(&array, &slot)| self.hold(array, slot));
        let is_lent = |(&array, &slot)| self.is_in_arena(slot) && !is_used_whole(it, array);
        let are_lent: Vec<_> = std::iter::zip(&arrays, &parameters.slots).map(is_lent).collect();
        let body = w.block(|| {
            let owned = self.block(&it.body, &array_results, chosen(&arrays, &are_lent, false));
            w.assign_all(&results.vars, &self.atoms_of(&scalar_results));
            self.move_into(&results.slots, &array_results, &owned);
        });
        w.push(Statement::Function { body });
        // A call may come while any array of the caller's is alive, so none may have a slot that the function can use.
        let slots = (0..self.storage.slots.len()).map(SlotId::new);
        self.storage.holders = slots.map(|slot| (slot, it.name)).collect();
        self.storage.holders.extend(outer_holders);
        self.conventions.insert(it.name, Convention { body, parameters, are_lent, results });
    }

    pub(super) fn call(&mut self, it: &Call, dying: &[ValueId]) {
        let (w, Convention { body, parameters, are_lent, results }) = (self.w, self.conventions[&it.function].clone());
        let ([scalars, arrays], [scalar_results, array_results]) =
            (self.by_kind(&it.arguments), self.by_kind(&it.results));
        w.assign_all(&parameters.vars, &self.atoms_of(&scalars));
        let [given, lent] = [false, true].map(|is_lent| chosen(&arrays, &are_lent, is_lent));
        let spent: Vec<_> = dying.iter().copied().filter(|array| !lent.contains(array)).collect();
        self.move_into(&chosen(&parameters.slots, &are_lent, false), &given, &spent);
        for (slot, array) in std::iter::zip(chosen(&parameters.slots, &are_lent, true), lent) {
            self.lend(array, slot, BORROWER);
        }
        w.push(Statement::Invoke { function: body });
        self.release(BORROWER);
        self.atoms
            .extend(std::iter::zip(scalar_results, results.vars).map(|(result, var)| (result, w.copy(var.into()))));
        std::iter::zip(array_results, results.slots).for_each(|(result, slot)| self.take_over(result, slot));
    }

    fn passage(&mut self, values: &[ValueId], holder: ValueId) -> Passed {
        let [scalars, arrays] = self.by_kind(values);
        let vars: Vec<Var> = scalars.into_iter().map(|scalar| self.scalar_var(scalar)).collect();
        let slot = |array: ValueId| {
            let slot = self.free_slot(self.values[array].ty);
            self.storage.holders.insert(slot, holder);
            slot
        };
        Passed { vars, slots: arrays.into_iter().map(slot).collect() }
    }

    /// The scalars, and the arrays.
    fn by_kind(&self, values: &[ValueId]) -> [Vec<ValueId>; 2] {
        [false, true]
            .map(|is_array| values.iter().copied().filter(|&it| self.values[it].ty.is_array() == is_array).collect())
    }
}
