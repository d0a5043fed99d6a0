//! What all sequences share, be they vectors, lists, tables or lists of the host's: a length, and elements.

use super::context::Profiler;
use super::loops::Repetition;
use crate::host::{Kind, Query};
use crate::ir::{Range, SMALL, ValueId};
use crate::parameter::Parameter;
use crate::scope::Slot;
use crate::sites::Eval;
use crate::value::{List, Opaque, Shape, Table, Value, Vector};

impl<'a> Profiler<'a> {
    pub fn length(&mut self, value: &Value) -> Eval<ValueId> {
        Ok(match value {
            Value::Null => self.ir.of(0),
            Value::Vector(it) => it.len,
            Value::List(it) => self.ir.of(it.elements.len() as i32),
            Value::Table(it) => it.len,
            Value::Object(it) if value.is_list() => {
                let len = self.size(it.id, Parameter::Length(it.id));

                let holds_items =
                    matches!(self.query_of(it.id), Query::Variable { closure, .. } if closure == self.job);
                if holds_items { len } else { self.constant_if_small(len) }
            }
            Value::Closure(_) | Value::Known(_) => self.ir.of(1),
            Value::Opaque(Opaque::Text | Opaque::TryError) => self.ir.of(1),
            Value::Missing => return self.fail("an argument is missing"),
            other => return self.unsupported(format!("a device cannot take the length of {}", self.describe(other))),
        })
    }

    /// The element at a position that is within the sequence. One that was put off stays so.
    pub fn element(&mut self, sequence: &Value, position: ValueId) -> Eval<Value> {
        let ir = self.ir;
        let position = if matches!(sequence, Value::List(_) | Value::Object(_)) {
            self.constant_if_small(position)
        } else {
            position
        };
        match (sequence, ir.as_whole(position)) {
            (Value::Vector(it), at) => {
                let element = it.with_data(ir.of(1), ir.pack(it.kind.scalar(), vec![ir.get(it.data, position)]));
                let place = |at: i64| self.integer_object(at as i32 + 1);
                let shared = it.origin.zip(at).filter(|_| self.as_literal(&element).is_none());
                let origin = shared.map(|(whole, at)| self.call_on(".subset2", [whole, place(at)]));
                Ok(Vector { origin, ..element }.into())
            }
            (Value::Table(it), _) => Ok(self.table_element(it, position)),
            (Value::List(it), Some(at)) if (at as usize) < it.elements.len() => Ok(it.elements[at as usize].clone()),
            (Value::Object(it), Some(at)) => self.import(self.object(Query::Element { list: it.id, index: at as u32 })),
            (Value::List(it), None) if !it.elements.is_empty() => {
                self.prefer_constant(position)?;
                self.switch(position, it.elements.len(), &mut |_, at| Ok(it.elements[at].clone()))
            }
            (Value::Object(_), None) => {
                if self.length(sequence).map(|len| ir.as_small(len))?.is_some() {
                    self.prefer_constant(position)?;
                }
                let packed = self.call_host(".pack", std::slice::from_ref(sequence))?;
                self.call_named(".unpacked", &[packed, self.scalar(Kind::Integer, ir.add(position, 1))])
            }
            _ => self.fail("there is no such element"),
        }
    }

    /// The list of `body` of each element. A sequence whose elements differ in more than their numbers is unrolled.
    pub fn over_elements(
        &mut self,
        sequence: &Value,
        assigned: &[Slot],
        may_peel: bool,
        body: &mut dyn FnMut(&mut Profiler<'a>, Value) -> Eval<Value>,
    ) -> Eval<Value> {
        if sequence.is_function() {
            return self.unsupported("a loop over a function");
        }
        let count = self.length(sequence)?;
        let mut turn = |cx: &mut Profiler<'a>, index| {
            let element = cx.element(sequence, index).and_then(|element| cx.demand(&element))?;
            body(cx, element)
        };
        let is_varied = match sequence {
            Value::Vector(it) => it.kind == Kind::Character && it.origin.is_some(),
            other => !matches!(other, Value::Table(_)),
        };
        let count = if is_varied { self.constant_if_small(count) } else { count };
        match self.ir.as_whole(count) {
            Some(count) if is_varied && (count as usize <= SMALL || matches!(sequence, Value::List(_))) => {
                self.unroll(count as usize, &mut turn)
            }
            _ => self.repeat(Repetition { count: Some(count), assigned, may_peel, may_not_end: false }, &mut turn),
        }
    }

    /// A list with its elements one by one, if their number is known.
    pub fn as_short_list(&mut self, list: &Value) -> Eval<Value> {
        match list {
            Value::Null => Ok(Value::list(vec![])),
            Value::Table(table) => match self.ir.as_small(self.constant_if_small(table.len)) {
                Some(len) => {
                    let elements = (0..len as i32).map(|at| self.table_element(table, self.ir.of(at))).collect();
                    Ok(List { elements, attributes: table.attributes.clone(), origin: None }.into())
                }
                None => Ok(list.clone()),
            },
            other => self.open(other),
        }
    }

    /// A table with the elements of `more` after its own, which its shape must hold.
    pub fn append_list(&mut self, table: &Value, more: &Value) -> Eval<Value> {
        let Value::Table(table) = table else { unreachable!("it is a table") };
        let ir = self.ir;
        let len = self.length(more).map(|count| self.add_lengths(table.len, count))?;
        let grown = self.grow(table, len);
        let place = |index| ir.add(table.len, index);
        Ok(match more {
            Value::List(list) => {
                (0..).zip(&list.elements).fold(grown, |all, (at, element)| self.store(all, place(ir.of(at)), element))
            }
            Value::Table(more) => {
                let shape = Shape::Table(Box::new(table.shape.clone()), Default::default());
                let leaves =
                    |table: Table| self.flatten(&table.into(), &shape).into_iter().map(|leaf| self.fill(leaf, None));
                let mut open = ir.open_loop(Some(more.len));
                let any_length = |leaf| {
                    if ir.ty(leaf).is_array() { Range::of(ir.scalar(leaf)) } else { Range::LENGTH }
                };
                let loose = |leaf| ir.ty(leaf).join(ir.ty(ir.empty(ir.scalar(leaf))));
                let state: Vec<_> = leaves(grown.clone())
                    .map(|it| {
                        ir.carry(
                            &mut open,
                            it,
                            if ir.ty(it).is_array() { loose(it) } else { ir.ty(it) },
                            any_length(it),
                        )
                    })
                    .collect();
                let Value::Table(current) = self.rebuild(&shape, &mut state.into_iter()) else {
                    unreachable!("it is a table")
                };
                let next = self.store((*current).clone(), place(open.index), &self.table_element(more, open.index));
                let finals = ir.close_loop(open, leaves(next).collect(), None).carried;
                return Ok(self.rebuild(&shape, &mut [len].into_iter().chain(finals.into_iter().skip(1))));
            }
            _ => grown,
        }
        .into())
    }
}
