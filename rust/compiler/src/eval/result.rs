//! Writes the item's value: straight into the result if all items agree in form, and else encoded on a heap.

use super::context::Profiler;
use super::loops::Repetition;
use crate::host::Kind;
use crate::ir::{MAX_LENGTH, Operand, Range, Scalar, Sink, ValueId};
use crate::launch::encoding;
use crate::parameter::ObjectId;
use crate::sites::Eval;
use crate::syntax::Name;
use crate::value::{Arg, Attributes, Choice, Value, Vector, is_of_library};
use std::rc::Rc;

/// How the items' results are laid out. Sizes are uniform values.
pub enum Layout {
    Regular { kind: Kind, is_tagged: bool, width: ValueId, dim: Vec<ValueId>, attributes: Vec<(Name, ObjectId)> },
    Encoded { objects: Vec<ObjectId>, has_steps: bool },
}

struct Encoder<'e, 'a> {
    cx: &'e Profiler<'a>,
    objects: Vec<ObjectId>,
    /// False on the first walk, which only measures.
    writes: bool,
}

impl Profiler<'_> {
    pub(super) fn write_result(&mut self, value: &Value) -> Eval<Layout> {
        let ir = self.ir;
        if let Value::Vector(vector) = value
            && let Some(attributes) = self.shared_attributes(vector)
        {
            ir.each(vector.len, |index| {
                ir.write(Sink::Values(vector.kind.scalar()), index, ir.get(vector.data, index))
            });
            let is_tagged = ir.as_whole(vector.tag) != Some(vector.kind.code().into());
            if is_tagged {
                ir.write(Sink::Header, 0, vector.tag);
            }
            return Ok(Layout::Regular {
                kind: vector.kind,
                is_tagged,
                width: vector.len,
                dim: vector.attributes.dim.clone(),
                attributes,
            });
        }
        let mut encoder = Encoder { cx: self, objects: Vec::new(), writes: false };
        let start = ir.claim(encoder.value(value, ir.of(0)));
        ir.write(Sink::Header, 0, start);
        encoder.writes = true;
        encoder.value(value, start);
        Ok(Layout::Encoded { objects: encoder.objects, has_steps: self.notes.leaves_steps })
    }

    /// The attributes of a vector that makes a regular result.
    fn shared_attributes(&self, vector: &Vector) -> Option<Vec<(Name, ObjectId)>> {
        let sizes_agree = vector.attributes.dim.iter().chain([&vector.len]).all(|&size| self.ir.is_uniform(size));
        let shared = |(name, value): &(Name, Value)| Some((name.clone(), self.answered_origin(value)?));
        vector
            .attributes
            .others
            .iter()
            .map(shared)
            .collect::<Option<_>>()
            .filter(|_| sizes_agree && vector.kind != Kind::Character)
    }

    fn answered_origin(&self, value: &Value) -> Option<ObjectId> {
        self.origin_of(value).filter(|&origin| self.exists(origin))
    }

    /// The value with all that was put off computed. What cannot go back to R is a rare path.
    pub(super) fn complete(&mut self, value: &Value) -> Eval<Value> {
        let is_plain = |value: &Value| {
            matches!(value, Value::Never | Value::Null | Value::Vector(_) | Value::Choice(_))
                || (matches!(value, Value::List(_)) && self.stand_in(value).is_none())
                || (matches!(value, Value::Object(_)) && !self.rests_on_own_frame(value))
        };
        let has_notes = |it: &Value| it.attributes().is_some_and(|it| it.others.iter().any(|it| is_of_library(&it.0)));
        let completed = match value {
            _ if !value.has_within(&|it| !is_plain(it) || has_notes(it)) => return Ok(value.clone()),
            Value::Choice(_) => return self.each(value, &mut |cx, alternative| cx.complete(alternative)),
            Value::Later(_) => return self.demand(value).and_then(|value| self.complete(&value)),
            Value::Vector(_) => value.clone(),
            Value::Object(_) => return self.unsupported("FUN cannot return a formula that it has made"),
            Value::List(_) if self.stand_in(value).is_some() => {
                let kind = self.stand_in(value).expect("it is one");
                let maker = format!(".returned_{kind}");
                if self.library(&maker).is_none() {
                    return self.unsupported(format!("FUN cannot return a value of type {kind}"));
                }
                return self.call_named(&maker, std::slice::from_ref(value)).and_then(|step| self.complete(&step));
            }
            Value::List(list) => Value::list(list.elements.iter().map(|it| self.complete(it)).collect::<Eval<_>>()?),
            Value::Table(table) => {
                let repetition = Repetition::plain(Some(table.len));
                self.repeat(repetition, &mut |cx, index| cx.complete(&cx.table_element(table, index)))?
            }
            other => return self.unsupported(format!("FUN cannot return {}", self.describe(other))),
        };
        let mut attributes = value.attributes().cloned().unwrap_or_default();
        attributes.others.retain(|(name, _)| !is_of_library(name));
        for (_, attribute) in &mut attributes.others {
            *attribute = self.complete(attribute)?;
        }
        if !attributes.others.iter().any(|(_, attribute)| self.holds_step(attribute)) {
            return Ok(completed.with_attributes(attributes));
        }
        let dim = (!attributes.dim.is_empty()).then(|| Arg::named("dim", self.integers(attributes.dim.clone())));
        let others = attributes.others.into_iter().map(|(name, value)| Arg::named(&name, value));
        let args = [Arg::plain(completed.with_attributes(Attributes::default()))].into_iter().chain(dim).chain(others);
        self.step(&self.strings(["structure"]), args.collect(), false)
    }
}

impl Encoder<'_, '_> {
    fn advance(&self, at: ValueId, by: impl Operand) -> ValueId {
        let ir = self.cx.ir;
        // No heap holds the longest length, so an item that reaches it writes nothing.
        ir.clamp(ir.add(at, ir.min(by, ir.sub(MAX_LENGTH, at))), 0, MAX_LENGTH)
    }

    fn words(&self, at: ValueId, words: &[ValueId]) -> ValueId {
        let ir = self.cx.ir;
        for (offset, &word) in (0..).zip(words).filter(|_| self.writes) {
            ir.write(Sink::Heap, ir.add(at, offset), ir.convert(Scalar::Double, word));
        }
        self.advance(at, words.len() as i32)
    }

    /// Gives the place after the value.
    fn value(&mut self, value: &Value, at: ValueId) -> ValueId {
        let (cx, ir) = (self.cx, self.cx.ir);
        let is_costly = !matches!(value, Value::Vector(it) if it.kind != Kind::Character && it.attributes.is_empty() && ir.as_small(it.len).is_some());
        if let Some(origin) =
            Some(value).filter(|it| is_costly && **it != Value::Null).and_then(|it| cx.answered_origin(it))
        {
            let known = self.objects.iter().position(|&known| known == origin);
            let place = known.unwrap_or(self.objects.len());
            self.objects.extend(known.is_none().then_some(origin));
            return self.words(at, &[ir.of(encoding::SHARED), ir.of(place as i32)]);
        }
        let end = match value {
            Value::Choice(choice) => return self.choice(choice, 0, at),
            Value::Vector(vector) => self.vector(vector, at),
            Value::List(list) => {
                let at = self.words(at, &[ir.of(encoding::LIST), ir.of(list.elements.len() as i32)]);
                list.elements.iter().fold(at, |at, element| self.value(element, at))
            }
            Value::Table(table) => {
                let at = self.words(at, &[ir.of(encoding::LIST), table.len]);
                ir.scan(table.len, &[(at, Range::LENGTH)], |index, at| {
                    (vec![self.value(&cx.table_element(table, index), at[0])], vec![])
                })[0]
            }
            _ => return self.words(at, &[ir.of(encoding::NULL)]),
        };
        let attributes = value.attributes().expect("vectors and lists have attributes");
        let dim = (!attributes.dim.is_empty()).then(|| (Name::from("dim"), cx.integers(attributes.dim.clone())));
        let all: Vec<_> = dim.into_iter().chain(attributes.others.iter().cloned()).collect();
        let at = self.words(end, &[ir.of(all.len() as i32)]);
        all.into_iter().fold(at, |at, (name, value)| {
            let at = self.words(at, &[ir.of(cx.intern(&Some(name)))]);
            self.value(&value, at)
        })
    }

    fn choice(&mut self, choice: &Rc<Choice>, from: usize, at: ValueId) -> ValueId {
        let ir = self.cx.ir;
        let is_this =
            if from + 1 == choice.alternatives.len() { ir.of(true) } else { ir.eq(choice.selector, from as i32) };
        ir.branch(is_this, |taken| {
            vec![if taken { self.value(&choice.alternatives[from], at) } else { self.choice(choice, from + 1, at) }]
        })[0]
    }

    fn vector(&self, vector: &Vector, at: ValueId) -> ValueId {
        let (cx, ir) = (self.cx, self.cx.ir);
        let at = self.words(at, &[vector.tag, vector.len]);
        if self.writes {
            let is_double = cx.is_of_kind(vector, Kind::Double);
            ir.each(vector.len, |index| {
                let element = ir.get(vector.data, index);
                let as_integer = ir.convert(Scalar::Double, cx.convert(element, Kind::Integer));
                ir.write(
                    Sink::Heap,
                    ir.add(at, index),
                    ir.select(is_double, ir.convert(Scalar::Double, element), as_integer),
                );
            });
        }
        self.advance(at, vector.len)
    }
}
