//! What an item leaves for R to do once it has run: making text, and printing. Each is a *step*, a list of a function's
//! name, its arguments and the user's code that it stands for. `R/afterwards.R` reads them.

use super::context::Profiler;
use crate::host::Query;
use crate::scope::Slot;
use crate::sites::Eval;
use crate::value::{Arg, Attributes, Table, Value};

const STEP: &str = "gpuapply_step";

impl Profiler<'_> {
    /// `is_reported` unless it is no work of the user's.
    pub fn step(&mut self, function: &Value, args: Vec<Arg>, is_reported: bool) -> Eval<Value> {
        let code =
            self.position.user.filter(|_| is_reported).map_or(Value::Null, |(closure, node)| {
                Value::quoted_call(self.object(Query::Syntax { closure, node }))
            });
        let (names, values): (Vec<_>, _) = args.into_iter().map(|it| (it.name.unwrap_or_default(), it.value)).unzip();
        let parts = vec![function.clone(), Value::list(values), self.strings(names), code];
        Ok(Value::list(parts).with_attributes(Attributes::default().with("class", self.strings([STEP]))))
    }

    pub fn do_afterwards(&mut self, step: &Value) -> Eval<Value> {
        let step = self.complete(step)?;
        self.push_record(&Slot::Effects, &step)
    }

    pub(super) fn holds_step(&self, value: &Value) -> bool {
        let is_step = |value| self.has_first_class(value, STEP);
        match value {
            Value::Table(table) => self.table_holds_step(table),
            _ => is_step(value) || value.parts().into_iter().any(|part| self.holds_step(part)),
        }
    }

    fn table_holds_step(&self, table: &Table) -> bool {
        let probe = self.ir.open_loop(Some(table.len));
        let element = self.table_element(table, probe.index);
        self.ir.leave();
        self.holds_step(&element) || table.attributes.others.iter().any(|(_, it)| self.holds_step(it))
    }

    /// The item's result, as one step that has its value and its effects, if it leaves anything for R.
    pub(super) fn with_steps(&mut self, value: &Value) -> Eval<Value> {
        let (effects, holds_step) = (self.state.get(&Slot::Effects), self.holds_step(value));
        let has_effects = self.ir.lt(0, self.records(&Slot::Effects));
        self.notes.leaves_steps = holds_step || self.ir.as_bool(has_effects) != Some(false);
        self.branch(self.ir.or(has_effects, holds_step), |cx, is_unfinished| {
            let parts = vec![Arg::plain(value.clone()), Arg::plain(effects.clone())];
            if is_unfinished { cx.step(&cx.strings(["item"]), parts, false) } else { Ok(value.clone()) }
        })
    }
}
