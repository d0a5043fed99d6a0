//! Lists of any length, kept as columns.

use super::context::Vectors;
use crate::ir::{Gather, LoopResults, MAX_LENGTH, OpenLoop, Range, Scalar, Type, ValueId};
use crate::sites::Eval;
use crate::value::{Attributes, Column, Leaf, Shape, Table, Value};

/// A column that a loop is gathering. Numbers are places among the loop's outputs or carried values.
pub enum Gathering {
    Same(ValueId),
    Scalars(usize),
    Arrays { heap: usize, starts: Box<Gathering>, lengths: Box<Gathering> },
}

impl Gathering {
    pub fn finish(&self, results: &LoopResults) -> Column {
        match self {
            &Gathering::Same(value) => Column::Same(value),
            &Gathering::Scalars(place) => Column::Scalars(results.outputs[place][0]),
            Gathering::Arrays { heap, starts, lengths } => Column::Arrays {
                heap: results.carried[*heap],
                used: results.carried[heap + 1],
                starts: Box::new(starts.finish(results)),
                lengths: Box::new(lengths.finish(results)),
            },
        }
    }
}

impl Vectors<'_> {
    /// Puts `part` after the first `used` elements of `heap`. Gives the heap and its new use.
    fn append(&self, heap: ValueId, used: ValueId, part: ValueId, length: ValueId) -> [ValueId; 2] {
        let ir = self.ir;
        // No arena holds the longest length, so an item that reaches it goes no further.
        let total = ir.add(used, ir.min(length, ir.sub(MAX_LENGTH, used)));
        let total = ir.clamp(total, 0, MAX_LENGTH);
        let filler = ir.filler(Type::Scalar(ir.scalar(heap)), ir.range(part));
        [ir.overwrite(ir.extend(heap, used, total, filler), used, part, length), total]
    }

    /// Has the open loop gather a leaf of each turn. What it must carry is added to `nexts`.
    pub fn gather_leaf(&self, open: &mut OpenLoop, nexts: &mut Vec<ValueId>, leaf: Leaf) -> Gathering {
        let (ir, value) = (self.ir, self.fill(leaf, None));
        match leaf.length {
            length if !ir.is_local(value) && !length.is_some_and(|it| ir.is_local(it)) => Gathering::Same(value),
            None => Gathering::Scalars(open.gather(Gather::Collect, vec![value])),
            Some(length) => {
                let empty = ir.empty(leaf.ty.scalar());
                let range = ir.range(value).join(ir.range(ir.filler(Type::Scalar(leaf.ty.scalar()), ir.range(value))));
                let heap = ir.carry(open, empty, ir.ty(empty), range);
                let used = ir.carry(open, ir.of(0), Type::Scalar(Scalar::Int), Range::LENGTH);
                let place = nexts.len();
                nexts.extend(self.append(heap, used, value, length));
                let [starts, lengths] =
                    [used, length].map(|it| Box::new(self.gather_leaf(open, nexts, self.length_leaf(Some(it)))));
                Gathering::Arrays { heap: place, starts, lengths }
            }
        }
    }

    /// The table of `element(i)` for each `i` below `len`, all of which `shape` holds.
    pub fn tabulate_list(&self, len: ValueId, shape: &Shape, element: impl FnOnce(ValueId) -> Value) -> Table {
        let mut open = self.ir.open_loop(Some(len));
        let (leaves, mut nexts) = (self.flatten(&element(open.index), shape), Vec::new());
        let gatherings: Vec<_> = leaves.into_iter().map(|leaf| self.gather_leaf(&mut open, &mut nexts, leaf)).collect();
        let results = self.ir.close_loop(open, nexts, None);
        let columns = gatherings.iter().map(|it| it.finish(&results)).collect();
        Table { len, shape: shape.clone(), columns, is_packed: true, attributes: Attributes::default() }
    }

    pub fn column_at(&self, column: &Column, index: ValueId) -> ValueId {
        let ir = self.ir;
        match column {
            &Column::Same(value) => value,
            &Column::Scalars(array) => ir.get(array, index),
            Column::Arrays { heap, starts, lengths, .. } => {
                let start = self.column_at(starts, index);
                ir.tabulate(self.column_at(lengths, index), |at| ir.get(*heap, ir.add(start, at)))
            }
        }
    }

    /// `index` must be within the table.
    pub fn table_element(&self, table: &Table, index: ValueId) -> Value {
        self.rebuild(&table.shape, &mut table.columns.iter().map(|column| self.column_at(column, index)))
    }

    /// A list or table as a table whose elements have this shape, with a real array for every column.
    pub fn as_table(&self, list: &Value, shape: &Shape) -> Table {
        let table = match list {
            Value::Table(table) if table.shape == *shape => (**table).clone(),
            Value::Table(table) => self.tabulate_list(table.len, shape, |index| self.table_element(table, index)),
            Value::List(list) => {
                let columns =
                    self.flatten(&Value::Never, shape).into_iter().map(|leaf| Column::Same(self.fill(leaf, None)));
                let empty = Table {
                    len: self.ir.of(0),
                    shape: shape.clone(),
                    columns: columns.collect(),
                    is_packed: true,
                    attributes: Attributes::default(),
                };
                let store = |table, (at, element)| {
                    self.store(self.grow(&self.spread(table), self.ir.of(at + 1)), self.ir.of(at), element)
                };
                (0..).zip(&list.elements).fold(empty, store)
            }
            other => unreachable!("{other:?} is not a list"),
        };
        Table { attributes: list.attributes().cloned().unwrap_or_default(), ..self.spread(table) }
    }

    fn spread(&self, mut table: Table) -> Table {
        let ir = self.ir;
        let scalars = |column: &Column| match *column {
            Column::Same(value) => Column::Scalars(ir.tabulate(table.len, |_| value)),
            _ => column.clone(),
        };
        if table.columns.iter().any(|column| matches!(column, &Column::Same(array) if ir.ty(array).is_array())) {
            let leaves = self.flatten(&self.table_element(&table, ir.of(0)), &table.shape);
            for (column, leaf) in table.columns.iter_mut().zip(leaves) {
                if let (&Column::Same(heap), Some(length)) = (&*column, leaf.length) {
                    // An array that every element shares has a length that they share too.
                    let used = ir.select(ir.lt(0, table.len), length, 0);
                    let [starts, lengths] = [ir.of(0), length].map(|it| Box::new(Column::Same(it)));
                    *column = Column::Arrays { heap, used, starts, lengths };
                    table.is_packed = false;
                }
            }
        }
        for column in &mut table.columns {
            match column {
                Column::Arrays { starts, lengths, .. } => [**starts, **lengths] = [scalars(starts), scalars(lengths)],
                other => *other = scalars(other),
            }
        }
        table
    }

    /// Makes a spread table longer. The caller stores every new element.
    pub fn grow(&self, table: &Table, len: ValueId) -> Table {
        let ir = self.ir;
        let mut grown = Table { len, ..table.clone() };
        for array in grown.columns.iter_mut().flat_map(scalar_arrays) {
            *array = ir.extend(*array, table.len, len, ir.filler(Type::Scalar(ir.scalar(*array)), ir.range(*array)));
        }
        grown
    }

    /// Sets an element of a spread table whose shape holds `element`.
    pub fn store(&self, mut table: Table, index: ValueId, element: &Value) -> Table {
        let ir = self.ir;
        for (column, leaf) in table.columns.iter_mut().zip(self.flatten(element, &table.shape)) {
            let values = match (&mut *column, leaf.length) {
                (Column::Arrays { heap, used, .. }, Some(length)) => {
                    let start = *used;
                    [*heap, *used] = self.append(*heap, start, self.fill(leaf, None), length);
                    vec![start, length]
                }
                _ => vec![self.fill(leaf, None)],
            };
            for (array, value) in scalar_arrays(column).into_iter().zip(values) {
                *array = ir.update(*array, index, value);
            }
        }
        Table { is_packed: false, ..table }
    }

    /// A shape for the elements of a list, and for `more`.
    pub fn element_shape(&self, list: &Value, more: &[Value]) -> Eval<Shape> {
        let own = match list {
            Value::Table(table) => vec![table.shape.clone()],
            Value::List(list) => list.elements.iter().map(|element| self.shape_of(element)).collect(),
            _ => vec![],
        };
        self.join_all(own.into_iter().chain(more.iter().map(|value| self.shape_of(value))))
    }

    pub fn flatten_table(&self, list: &Value, shape: &Shape, leaves: &mut Vec<Leaf>) {
        let table = (*list != Value::Never).then(|| self.as_table(list, shape));
        let len = table.as_ref().map(|table| table.len);
        leaves.push(self.length_leaf(len));
        for (at, model) in self.flatten(&Value::Never, shape).into_iter().enumerate() {
            let mut column = table.as_ref().map(|table| table.columns[at].clone());
            let elements = if model.ty.is_array() {
                let heap = if let Some(Column::Arrays { heap, used, .. }) = column { Some((heap, used)) } else { None };
                leaves.extend([self.length_leaf(heap.map(|it| it.1)), self.array_leaf(model.ty.scalar(), heap)]);
                vec![Scalar::Int; 2]
            } else {
                vec![model.ty.scalar()]
            };
            let arrays = column.as_mut().map(scalar_arrays);
            for (at, element) in elements.into_iter().enumerate() {
                leaves.push(self.array_leaf(element, arrays.as_ref().map(|arrays| *arrays[at]).zip(len)));
            }
        }
    }

    pub fn rebuild_table(&self, shape: &Shape, leaves: &mut dyn Iterator<Item = ValueId>) -> Table {
        let mut next = || leaves.next().expect("a shape has as many leaves as ever");
        let len = next();
        let column = |model: Leaf| match model.ty {
            Type::Scalar(_) => Column::Scalars(next()),
            Type::Array { .. } => {
                let (used, heap) = (next(), next());
                let [starts, lengths] = [next(), next()].map(|array| Box::new(Column::Scalars(array)));
                Column::Arrays { heap, used, starts, lengths }
            }
        };
        let columns = self.flatten(&Value::Never, shape).into_iter().map(column).collect();
        Table { len, shape: shape.clone(), columns, is_packed: false, attributes: Attributes::default() }
    }
}

/// The arrays of a spread column that have one scalar for each element.
fn scalar_arrays(column: &mut Column) -> Vec<&mut ValueId> {
    match column {
        Column::Same(_) => unreachable!("the table is spread"),
        Column::Scalars(array) => vec![array],
        Column::Arrays { starts, lengths, .. } => {
            [starts, lengths].into_iter().flat_map(|it| scalar_arrays(it)).collect()
        }
    }
}
