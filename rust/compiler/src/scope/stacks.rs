//! A table in a slot, used as a stack of records.

use super::context::Scopes;
use super::state::Slot;
use crate::ir::{MAX_LENGTH, ValueId};
use crate::sites::Eval;
use crate::value::{Column, Table, Value};

impl Scopes<'_> {
    /// How many records there are.
    pub fn records(&self, stack: &Slot) -> ValueId {
        if let Value::Table(table) = self.state.get(stack) { table.len } else { self.ir.of(0) }
    }

    pub fn record_at(&self, stack: &Slot, index: ValueId) -> Value {
        let Value::Table(table) = self.state.get(stack) else { unreachable!("it has had a record") };
        self.table_element(&table, index)
    }

    pub fn push_record(&mut self, stack: &Slot, record: &Value) -> Eval<Value> {
        let records = self.state.get(stack);
        let table = self.as_table(&records, &self.element_shape(&records, std::slice::from_ref(record))?);
        let grown = self.grow(&table, self.ir.add(self.ir.min(table.len, MAX_LENGTH - 1), 1));
        self.state.set(stack.clone(), self.store(grown, table.len, record).into());
        Ok(Value::Null)
    }

    /// Drops all but the first `len` records, and frees their part of each heap.
    pub fn keep_records(&mut self, stack: &Slot, len: ValueId) {
        let (ir, Value::Table(table)) = (self.ir, self.state.get(stack)) else { return };
        let mut kept = Table { len: ir.max(len, 0), ..(*table).clone() };
        for column in &mut kept.columns {
            if let Column::Arrays { used, starts, .. } = column {
                *used = ir.guarded(ir.lt(len, table.len), *used, || self.column_at(starts, len));
            }
        }
        self.state.set(stack.clone(), kept.into());
    }
}
