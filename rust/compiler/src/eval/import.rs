//! Turns the host's objects into values. Sizes and numbers become parameters, so that other data can reuse the plan.

use super::context::Profiler;
use crate::entry::Trait;
use crate::host::{Description, Form, Kind, Outline, Query};
use crate::ir::{Const, Def, Range, SMALL, Source, ValueId};
use crate::parameter::{ObjectId, Parameter};
use crate::sites::Eval;
use crate::syntax::{Literal, NA_INTEGER};
use crate::value::{Attributes, Closure, Code, Env, List, Object, Value, Vector};
use std::rc::Rc;

/// Vectors up to this length are kernel arguments, until there are this many numbers.
const ARGUMENT_LENGTH: usize = 4;
const MOST_NUMBERS: usize = 256;
/// The longest list of the host's that is taken apart element by element.
const LONGEST_OPENED_LIST: i64 = 512;

impl Profiler<'_> {
    pub fn import(&mut self, object: ObjectId) -> Eval<Value> {
        let answer = self.ask(object);
        if answer.warned {
            self.warn_of(object, self.ir.of(true), "R warns of this");
            self.settle()?;
        }
        self.set_resident(object, matches!(answer.description, Description::Atomic { form: Form::Resident, .. }));
        if let Some(known) = self.imports.values.get(&object).filter(|known| self.is_in_scope(known)) {
            return Ok(known.clone());
        }
        let value = match answer.description {
            Description::Failed => return self.fail("R cannot evaluate this"),
            Description::Active => return self.read_active_binding(object),
            Description::Null => Value::Null,
            Description::Atomic { kind, form, outline } => self.import_vector(object, kind, form, &outline, None)?,
            Description::List { outline } => {
                Value::Object(Rc::new(Object { id: object, type_name: "list".into(), outline }))
            }
            // An S4 generic stands for the function that it was made of, until there is a method for plain values.
            Description::Other { type_name, outline } if &*type_name == "closure" && !outline.class.is_empty() => {
                self.import(self.call_on(".plain_function", [object, self.job]))?
            }
            Description::Other { type_name, outline } => {
                Value::Object(Rc::new(Object { id: object, type_name, outline }))
            }
            Description::Known { name } => Value::Known(name),
            Description::Closure { fingerprint, .. } => {
                let function = self.questions.borrow_mut().host.code(answer.handle);
                let code = Code::User { closure: object, fingerprint };
                Value::Closure(Rc::new(Closure { function, env: Env::Host(object), code }))
            }
        };
        self.imports.values.insert(object, value.clone());
        Ok(value)
    }

    /// Each reading calls the binding's function.
    fn read_active_binding(&mut self, binding: ObjectId) -> Eval<Value> {
        let is_read_alone = match self.query_of(binding) {
            Query::Variable { callable, .. } => !callable,
            Query::Call { function, .. } => {
                matches!(self.query_of(function), Query::Global(it) if self.is(&it, Trait::ReadsOneVariable))
            }
            _ => false,
        };
        match self.import(self.call_on("identity", [binding]))? {
            function @ Value::Closure(_) if is_read_alone => self.call(&function, vec![]),
            _ => self.unsupported("a device cannot read this active binding"),
        }
    }

    fn is_in_scope(&self, value: &Value) -> bool {
        !matches!(value, Value::Vector(it) if !self.ir.is_visible(it.data))
            && value.parts().into_iter().all(|it| self.is_in_scope(it))
    }

    /// `len` is given for labels, which are as long as what they label.
    fn import_vector(
        &mut self,
        object: ObjectId,
        kind: Kind,
        form: Form,
        outline: &Outline,
        len: Option<ValueId>,
    ) -> Eval<Value> {
        let ir = self.ir;
        let is_label = len.is_some();
        let (len, dim) = len.map_or_else(|| self.sizes_of(object, outline.rank), |len| (len, vec![]));
        let small = ir.as_small(len).filter(|&len| len == 0 || form != Form::Resident);
        let is_switch = small == Some(1) && matches!(kind, Kind::Logical | Kind::Character) && !is_label;
        let data = match small {
            Some(0) => ir.empty(kind.scalar()),
            Some(_) if self.is_closed(object) || is_switch => self.literal_vector(&self.pin(object)).data,
            _ if form == (Form::Sequence { rises: false }) => {
                let first = self.number(object, 0, kind);
                ir.tabulate(len, |index| ir.sub(first, ir.convert(kind.scalar(), index)))
            }
            _ if form == (Form::Sequence { rises: true }) => {
                let first = self.number(object, 0, kind);
                let is_usual = self.rely_on(ir.eq(first, ir.constant(Const::whole(kind.scalar(), 1))));
                let first = if is_usual { ir.of(1) } else { first };
                ir.tabulate(len, |index| ir.convert(kind.scalar(), ir.add(ir.convert(ir.scalar(first), index), first)))
            }
            Some(len @ ..=ARGUMENT_LENGTH) if kind != Kind::Character && self.imports.numbers < MOST_NUMBERS => {
                self.imports.numbers += len;
                ir.pack(kind.scalar(), (0..len as u32).map(|index| self.number(object, index, kind)).collect())
            }
            _ => {
                let range =
                    if kind == Kind::Logical { Range::new(NA_INTEGER.into(), 1) } else { Range::of(kind.scalar()) };
                ir.float(
                    Def::Input { source: Source::Object(object), length: len },
                    ir.array_type(kind.scalar(), len),
                    range,
                )
            }
        };
        let pool = if kind == Kind::Character { vec![object] } else { vec![] };
        let attributes = self.import_attributes(object, outline, len, dim)?;
        Ok(Vector { kind, tag: ir.of(kind.code()), len, data, pool, attributes, origin: Some(object) }.into())
    }

    fn import_attributes(
        &mut self,
        object: ObjectId,
        outline: &Outline,
        len: ValueId,
        dim: Vec<ValueId>,
    ) -> Eval<Attributes> {
        if outline.has_labelled_dim {
            return self.unsupported_with_hint(
                "the extents of an array have names, which a device would lose",
                "remove them first, with dim(x) <- as.vector(dim(x)), and set its dimnames again",
            );
        }
        let mut others = Vec::new();
        for name in outline.attributes.iter().filter(|name| &***name != "dim") {
            let attribute = self.attribute_object(object, name);
            let value = match &**name {
                "class" => self.literal(&Literal::Character(outline.class.iter().cloned().map(Some).collect())),
                "names" => self.import_labels(attribute, len)?,
                "dimnames" => {
                    let Value::Object(list) = self.import(attribute)? else { continue };
                    let attributes =
                        self.import_attributes(attribute, &list.outline, self.ir.of(dim.len() as i32), vec![])?;
                    let labels = (0..).zip(&dim).map(|(index, &extent)| {
                        self.import_labels(self.object(Query::Element { list: attribute, index }), extent)
                    });
                    List { elements: labels.collect::<Eval<_>>()?, attributes, origin: Some(attribute) }.into()
                }
                _ => self.import(attribute)?,
            };
            others.push((name.clone(), value));
        }
        Ok(Attributes { dim, others })
    }

    pub fn import_labels(&mut self, object: ObjectId, len: ValueId) -> Eval<Value> {
        match self.ask(object).description {
            Description::Atomic { kind, form, outline } => self.import_vector(object, kind, form, &outline, Some(len)),
            _ => Ok(Value::Null),
        }
    }

    /// One of the host's lists with its elements imported. Any other value is as it was.
    pub fn open(&mut self, value: &Value) -> Eval<Value> {
        let Value::Object(object) = value else { return Ok(value.clone()) };
        if !value.is_list() {
            return self.unsupported(format!("a device cannot take {} apart", self.describe(value)));
        }
        let len = self.fixed_length(object.id);
        if len as i64 > LONGEST_OPENED_LIST {
            return self.unsupported(format!("this needs a shared list of at most {LONGEST_OPENED_LIST} elements"));
        }
        let elements = (0..len as u32).map(|index| self.import(self.object(Query::Element { list: object.id, index })));
        let elements = elements.collect::<Eval<_>>()?;
        let dim =
            (0..object.outline.rank).map(|axis| self.size(object.id, Parameter::Extent(object.id, axis))).collect();
        let mut attributes = self.import_attributes(object.id, &object.outline, self.ir.of(len as i32), dim)?;
        if let names @ Value::Vector(_) = attributes.get("names")
            && len <= SMALL
        {
            attributes.set("names", self.literal(&self.static_contents(&names)?));
        }
        Ok(List { elements, attributes, origin: Some(object.id) }.into())
    }

    /// Has R call `function` on values that are all shared.
    pub fn call_host(&mut self, function: &str, arguments: &[Value]) -> Eval<Value> {
        let origins = arguments.iter().map(|value| Some((None, self.origin_of(value)?))).collect::<Option<_>>();
        match origins {
            Some(origins) => self.import(self.call_object(function, origins)),
            None => {
                self.prefer_constants(arguments)?;
                self.differs_by_item("an argument that only R can work on")
            }
        }
    }
}
