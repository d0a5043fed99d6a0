//! What is true of the R that is running: its version, its arithmetic and its methods.

use super::context::Setup;
use crate::host::{Description, Query};
use crate::ir::Precision;
use crate::ir::extended::LongDouble;
use crate::parameter::ObjectId;
use crate::rules::Rule;
use crate::syntax::{Literal, Name};

impl Setup<'_> {
    pub fn follows(&self, name: &Name) -> bool {
        let questions = &mut *self.questions.borrow_mut();
        *questions.followed.entry(name.clone()).or_insert_with(|| {
            let holds = questions.host.follows(name);
            questions.rules.push(Rule::Follows { name: name.clone(), holds });
            holds
        })
    }

    pub fn is_double_precision(&self) -> bool {
        self.options.precision == Precision::Double
    }

    /// Single precision makes up for its few digits with the best sums that it can have.
    pub fn long_double(&self) -> LongDouble {
        if !self.is_double_precision() {
            return LongDouble::Wider;
        }
        let handle = self.ask(self.call_on(".long_double_digits", [])).handle;
        LongDouble::with_digits(self.questions.borrow().host.number(handle, 0) as i32)
    }

    /// Those of `methods` that the workspace has, or that the user or a package has registered.
    pub fn foreign_methods(&self, methods: &[Name]) -> Vec<Name> {
        let mut new: Vec<_> =
            methods.iter().filter(|it| !self.questions.borrow().is_foreign.contains_key(*it)).cloned().collect();
        new.sort_unstable();
        new.dedup();
        if !new.is_empty() {
            self.questions.borrow_mut().is_foreign.extend(new.iter().map(|method| (method.clone(), false)));
            let found = self.strings_of(self.object(Query::ForeignMethods(new.into())));
            self.questions.borrow_mut().is_foreign.extend(found.into_iter().map(|method| (method, true)));
        }
        methods.iter().filter(|method| self.questions.borrow().is_foreign[*method]).cloned().collect()
    }

    pub fn has_foreign_methods_for(&self, classes: Vec<Name>) -> bool {
        !self.strings_of(self.object(Query::ForeignMethodsFor(classes.into()))).is_empty()
    }

    pub fn strings_of(&self, object: ObjectId) -> Vec<Name> {
        match matches!(self.ask(object).description, Description::Atomic { .. }).then(|| self.pin(object)) {
            Some(Literal::Character(strings)) => strings.into_iter().flatten().collect(),
            _ => vec![],
        }
    }

    /// The names that a set-up function gives for some names. They hold for as long as R's version does.
    pub fn ask_names(&self, function: &str, arguments: &[&[Name]]) -> Vec<Name> {
        let literal = |names: &&[Name]| Query::Literal(Literal::Character(names.iter().cloned().map(Some).collect()));
        self.strings_of(self.call_on(function, arguments.iter().map(|it| self.object(literal(it)))))
    }
}
