//! S4 dispatch. R picks the method for the classes of the arguments, and the method compiles from its source.

use super::context::Profiler;
use super::methods::{Method, method_names};
use crate::entry::{Signature, Takes, Trait};
use crate::host::Query;
use crate::parameter::ObjectId;
use crate::scope::Dispatch;
use crate::sites::Eval;
use crate::syntax::Name;
use crate::value::{Env, Value};

/// An instance of the item's own has this class first, and then its own.
const INSTANCE: &str = ".S4";

impl Profiler<'_> {
    fn is_s4(&self, value: &Value) -> bool {
        value.is_shared("S4") || self.has_first_class(value, INSTANCE)
    }

    /// The method of a generic for these arguments, `after` so many others.
    pub fn s4_method(
        &mut self,
        generic: ObjectId,
        name: &Name,
        values: &[Value],
        after: usize,
    ) -> Eval<Option<Method>> {
        let mut arguments = vec![generic, self.string_object(name), self.integer_object(after as i32), self.job];
        for value in values {
            let classes = match value {
                Value::Missing => self.strings(["missing"]),
                _ if self.is_s4(value) => self.strings(self.classes(value).pop()),
                _ => self.call_named("class", std::slice::from_ref(value))?,
            };
            let classes = self.static_contents(&classes)?;
            arguments.push(self.object(Query::Literal(classes)));
        }
        let method = self.import(self.call_on(".s4_method", arguments))?;
        // For `callNextMethod()`, the dispatch counts the methods that were passed over.
        let dispatch =
            Dispatch { sides: vec![true; after + 1], ..Dispatch::new(name, None, vec![], Some(Env::Host(generic))) };
        Ok((method != Value::Null).then_some((method, dispatch)))
    }

    /// The method for one of R's functions, where it is given an instance. The library's own comes first.
    pub(super) fn s4_method_of_known(
        &mut self,
        name: &Name,
        builtin: Option<&Signature>,
        values: &[Value],
    ) -> Eval<Option<Method>> {
        let group = builtin.and_then(|it| it.group);
        let has_stand_in = |value: &Value| {
            self.classes(value)
                .iter()
                .flat_map(|class| method_names(name, group, class))
                .any(|it| self.library(&it).is_some())
        };
        let asks_of_form = builtin.is_some_and(|it| it.takes == Takes::AnyClass);
        if asks_of_form || !values.iter().any(|it| self.is_s4(it)) || values.iter().any(has_stand_in) {
            return Ok(None);
        }
        let generic = match self.outermost(self.user_env()) {
            _ if group.is_some() || self.is(name, Trait::InternalGeneric) => self.object(Query::Global(name.clone())),
            Env::Host(closure) => self.object(Query::Variable { closure, name: name.clone(), callable: true }),
            _ => return Ok(None),
        };
        if !self.exists(generic) {
            return Ok(None);
        }
        let method = self.s4_method(generic, name, values, 0)?;
        Ok(method.filter(|(function, _)| *function != Value::Known(name.clone())))
    }
}
