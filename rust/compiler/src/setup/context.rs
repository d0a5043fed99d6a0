//! Objects of the host's: naming them, and asking about them.

use super::options::Options;
use super::questions::Questions;
use crate::entry::Signatures;
use crate::host::{Answer, Description, Host, Query};
use crate::ir::Builder;
use crate::parameter::ObjectId;
use crate::rules::Rule;
use crate::syntax::{Function, Literal, NA_INTEGER, Name};
use std::cell::RefCell;
use std::rc::Rc;

pub struct Setup<'a> {
    pub ir: &'a Builder,
    pub options: &'a Options,
    /// The closure that computes an item.
    pub job: ObjectId,
    pub questions: RefCell<Questions<'a>>,
    pub(super) signatures: &'static dyn Signatures,
}

impl<'a> Setup<'a> {
    pub fn new(
        ir: &'a Builder,
        host: &'a mut dyn Host,
        signatures: &'static dyn Signatures,
        options: &'a Options,
    ) -> Setup<'a> {
        let setup = Setup { ir, options, job: ObjectId(0), questions: RefCell::new(Questions::new(host)), signatures };
        Setup { job: setup.object(Query::Job), ..setup }
    }
}

impl Setup<'_> {
    pub fn object(&self, query: Query<ObjectId>) -> ObjectId {
        let questions = &mut *self.questions.borrow_mut();
        *questions.objects.entry(query.clone()).or_insert_with(|| {
            let object = ObjectId::new(questions.queries.len());
            let is_open = matches!(
                query,
                Query::Job
                    | Query::Variable { .. }
                    | Query::MayAct { .. }
                    | Query::Dots { .. }
                    | Query::ForeignMethods(_)
                    | Query::ForeignMethodsFor(_)
            );
            if !is_open && query.objects().iter().all(|part| questions.closed.contains(part)) {
                questions.closed.insert(object);
            }
            questions.queries.push(query);
            object
        })
    }

    pub fn query_of(&self, object: ObjectId) -> Query<ObjectId> {
        self.questions.borrow().queries[object.index()].clone()
    }

    pub fn ask(&self, object: ObjectId) -> Answer {
        self.questions.borrow_mut().ask(object)
    }

    pub fn is_closed(&self, object: ObjectId) -> bool {
        self.questions.borrow().closed.contains(&object)
    }

    pub fn is_resident(&self, object: ObjectId) -> bool {
        self.questions.borrow().resident.contains(&object)
    }

    pub fn set_resident(&self, object: ObjectId, is_resident: bool) {
        let resident = &mut self.questions.borrow_mut().resident;
        _ = if is_resident { resident.insert(object) } else { resident.remove(&object) };
    }

    /// The object that R gets by calling one of its own functions, or one of the library's set-up functions.
    pub fn call_object(&self, function: &str, arguments: Vec<(Option<Name>, ObjectId)>) -> ObjectId {
        self.object(Query::Call { function: self.object(Query::Global(function.into())), arguments })
    }

    /// `call_object`, where no argument has a name.
    pub fn call_on(&self, function: &str, arguments: impl IntoIterator<Item = ObjectId>) -> ObjectId {
        self.call_object(function, arguments.into_iter().map(|it| (None, it)).collect())
    }

    /// Whether that call gives `TRUE`. The plan is specialised on the answer.
    pub fn holds(&self, function: &str, arguments: impl IntoIterator<Item = ObjectId>) -> bool {
        self.pin(self.call_on(function, arguments)) == Literal::Logical(vec![1])
    }

    pub fn string_object(&self, string: &str) -> ObjectId {
        self.object(Query::Literal(Literal::Character(vec![Some(string.into())])))
    }

    pub fn integer_object(&self, number: i32) -> ObjectId {
        self.object(Query::Literal(Literal::Integer(vec![number])))
    }

    /// Whether R has it, or can compute it with no error.
    pub fn exists(&self, object: ObjectId) -> bool {
        self.ask(object).description != Description::Failed
    }

    /// An atomic object's elements, which the plan is then specialised on.
    pub fn pin(&self, object: ObjectId) -> Literal {
        let handle = self.ask(object).handle;
        let questions = &mut *self.questions.borrow_mut();
        let contents = questions.host.contents(handle);
        let is_pinned = |rule: &Rule| matches!(rule, Rule::Equals { object: pinned, .. } if *pinned == object);
        if !questions.closed.contains(&object) && !questions.rules.iter().any(is_pinned) {
            questions.rules.push(Rule::Equals { object, contents: contents.clone() });
        }
        contents
    }

    pub fn intern(&self, string: &Option<Name>) -> i32 {
        let Some(string) = string else { return NA_INTEGER };
        let questions = &mut *self.questions.borrow_mut();
        *questions.string_ids.entry(string.clone()).or_insert_with(|| {
            questions.strings.push(string.clone());
            questions.strings.len() as i32 - 1
        })
    }

    /// Automatic row names stay in R's short form, which is all that tells them from rows that were picked.
    pub fn attribute_object(&self, object: ObjectId, name: &str) -> ObjectId {
        match name {
            "row.names" => self.call_on(".stored_row_names", [object]),
            _ => self.object(Query::Attribute { object, name: name.into() }),
        }
    }

    pub fn library(&self, name: &str) -> Option<Rc<Function>> {
        self.questions.borrow_mut().host.library(name)
    }
}
