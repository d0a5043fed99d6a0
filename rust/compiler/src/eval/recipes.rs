//! Calls that R makes once, as set-up, because their arguments are the same for all items.

use super::context::Profiler;
use crate::entry::Trait;
use crate::host::Query;
use crate::parameter::ObjectId;
use crate::syntax::{Literal, Name};
use crate::value::{Arg, Value};

impl Profiler<'_> {
    pub(super) fn is_set_up_function(&self, name: &Name) -> bool {
        let is_defined = || self.exists(self.object(Query::Global(name.clone())));
        self.is(name, Trait::Pure) || (name.starts_with('.') && self.is_in_library() && is_defined())
    }

    /// The call as set-up, if the function is pure and all its arguments are shared.
    pub(super) fn recipe(&self, name: &Name, args: &[Arg], values: &[Value]) -> Option<ObjectId> {
        let is_native_primitive =
            name.starts_with('.') && (self.builtins.find(name).is_some() || self.library(name).is_some());
        if is_native_primitive || !(self.is(name, Trait::Pure) || name.starts_with('.')) {
            return None;
        }
        // R labels the columns of several series by the code of the arguments.
        let count = |class| values.iter().filter(|value| self.inherits(value, class)).count();
        if count("mts") > 0 && count("ts") > 1 {
            return None;
        }
        // Code would reach it quoted, and it would make a label of that.
        if self.is(name, Trait::TakesBareName) && values.iter().any(|it| it.is_shared("language")) {
            return None;
        }
        // R would look for the variables of the item's own formula in the wrong place.
        if values.iter().any(|it| self.is_own_formula(it))
            && !self.ask_names(".fitters_among", &[std::slice::from_ref(name)]).is_empty()
        {
            return None;
        }
        let has_gaps = &**name == "[" && args.len() > 2 && values.iter().any(Value::is_missing);
        let argument = |(arg, value): (&Arg, &Value)| {
            let origin = match value {
                // R cannot be handed an empty index, and along an axis TRUE selects as much.
                Value::Missing if has_gaps && self.has_cells_on_all_axes(&values[0]) => {
                    self.object(Query::Literal(Literal::Logical(vec![1])))
                }
                _ if !name.starts_with('.')
                    && !self.is(name, Trait::SetUpOnAnyClass)
                    && !self.classes(value).iter().all(|class| self.serves_in_set_up(class)) =>
                {
                    return None;
                }
                value if name.starts_with('.') => self.origin_of(value)?,
                value => self.shared_origin(value)?,
            };
            Some((arg.name.clone(), origin))
        };
        let arguments: Vec<_> = args.iter().zip(values).map(argument).collect::<Option<_>>()?;
        let is_resident = arguments.iter().any(|&(_, object)| self.is_resident(object));
        if self.is(name, Trait::ReadsSymbols) && args.iter().any(|arg| arg.name.is_none()) {
            return self.recipe_with_symbols(name, args, values, arguments).filter(|_| !is_resident);
        }
        // A method can tell an empty index from TRUE.
        if has_gaps && !is_resident && !self.classes(&values[0]).is_empty() {
            let gaps = Literal::Logical(values.iter().map(|value| value.is_missing().into()).collect());
            let head = [(None, self.object(Query::Literal(gaps)))];
            return Some(self.call_object(".subset_with_gaps", head.into_iter().chain(arguments).collect()));
        }
        let recipe = self.call_object(name, arguments);
        self.set_resident(recipe, is_resident);
        Some(recipe)
    }

    fn has_cells_on_all_axes(&self, value: &Value) -> bool {
        match value {
            Value::Vector(it) => it.attributes.dim.iter().all(|&extent| self.ir.as_whole(extent) != Some(0)),
            other => self.origin_of(other).is_some_and(|origin| self.holds(".has_cells", [origin])),
        }
    }

    /// R is handed each variable under its own name. It would deparse any other argument's value in place of its code.
    fn recipe_with_symbols(
        &self,
        name: &Name,
        args: &[Arg],
        values: &[Value],
        arguments: Vec<(Option<Name>, ObjectId)>,
    ) -> Option<ObjectId> {
        let is_frame = |value: &Value| self.inherits(value, "data.frame");
        let has_columns = |value: &Value| is_frame(value) || self.inherits(value, "ts");
        let deparses = self.is(name, Trait::Deparses)
            || (self.is(name, Trait::DeparsesBesideFrames) && values.iter().any(has_columns))
            || args.iter().any(|arg| arg.name.as_deref() == Some("deparse.level"));
        let is_code =
            |(arg, value): (&Arg, &Value)| arg.name.is_none() && self.label_of(arg).is_none() && !is_frame(value);
        if deparses && args.iter().zip(values).any(is_code) {
            return None;
        }
        let symbols = Literal::Character(args.iter().map(|arg| self.label_of(arg)).collect());
        let head = [Query::Global(name.clone()), Query::Literal(symbols)].map(|query| (None, self.object(query)));
        Some(self.call_object(".call_with_symbols", head.into_iter().chain(arguments).collect()))
    }
}
