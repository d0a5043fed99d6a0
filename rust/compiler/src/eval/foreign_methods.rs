//! Methods that are not R's own. R's `median()` calls those of `sort` and `mean`, and the library's would not.

use super::context::Profiler;
use super::methods::method_names;
use super::stand_in::StandIn;
use crate::sites::Eval;
use crate::syntax::Name;
use crate::value::Value;

/// Those of the values that R's functions make for their own use.
const CLASSES_WITHIN: [&str; 8] =
    ["array", "data.frame", "default", "double", "factor", "integer", "matrix", "numeric"];

const INNER_GENERICS: [&str; 5] = ["as.vector", "c", "is.na", "length", "rep"];

impl Profiler<'_> {
    /// Refuses a call in which R's function may come to a foreign method, going by the arguments that are known.
    pub fn check_stand_in(&mut self, function: &Name, arguments: &[Value]) -> Eval<StandIn> {
        let is_object = |value: &&Value| !self.classes(value).is_empty();
        let (objects, plain): (Vec<_>, Vec<_>) = arguments.iter().filter(|it| !it.is_function()).partition(is_object);
        let implicit = plain.into_iter().flat_map(|value| self.dispatch_classes(value)).map(|(class, _)| class);
        let implicit = implicit.collect();
        let mut stand_in = StandIn { function: function.clone(), classes: vec![] };
        for object in objects {
            let classes = self.classes(object);
            // The library would take a package's vector for its bare numbers, unless it has the method.
            let has_method = |class: &Name| {
                function.ends_with(&format!(".{class}")) || self.library(&format!("{function}.{class}")).is_some()
            };
            if matches!(object, Value::Vector(_)) && !function.contains("::") && !classes.iter().any(has_method) {
                stand_in.meet_strangers(self, classes);
            } else {
                stand_in.meet(self, classes);
            }
        }
        self.refuse_methods_for(&stand_in, implicit).map(|()| stand_in)
    }

    /// The same, for an object that the library has come upon.
    pub fn check_object(&mut self, stand_in: &StandIn, object: &Value) -> Eval<()> {
        let mut wider = stand_in.clone();
        wider.meet(self, self.classes(object));
        if wider.classes == stand_in.classes { Ok(()) } else { self.refuse_methods_for(&wider, vec![]) }
    }

    fn refuse_methods_for(&mut self, StandIn { function, classes }: &StandIn, implicit: Vec<Name>) -> Eval<()> {
        // Reading all that R's function calls is slow, and mostly there is no method to come to.
        let others = classes.iter().chain(&implicit).filter(|class| !CLASSES_WITHIN.contains(&&***class));
        let mut candidates =
            [CLASSES_WITHIN.map(Name::from).to_vec()].into_iter().chain(others.map(|it| vec![it.clone()]));
        if !candidates.any(|classes| self.has_foreign_methods_for(classes)) {
            return Ok(());
        }
        let group = self.group_of(function).map(Name::from);
        let called: &[Name] = &[function.clone()].into_iter().chain(group).collect::<Vec<_>>();
        let mut methods = self.ask_names(".methods_within", &[called, classes, &implicit]);
        let classes = self.ask_names(".classes_within", &[called, classes]);
        if !classes.is_empty() {
            for name in self.ask_names(".functions_within", &[called, &classes]) {
                if self.is_internal_generic(&name) {
                    let group = self.group_of(&name);
                    methods.extend(classes.iter().flat_map(|class| method_names(&name, group, class)));
                }
            }
        }
        self.foreign_methods(&methods).first().map_or(Ok(()), |method| self.refuse_method(function, method))
    }

    /// A foreign method of one of R's internal generics that the default method of `function` may come to.
    pub fn inner_method(&mut self, function: &Name, object: &Value) -> Option<Name> {
        let classes = self.classes(object);
        if classes.is_empty() || !self.has_foreign_methods_for(classes.clone()) {
            return None;
        }
        let mut generics = self.ask_names(".functions_within", &[std::slice::from_ref(function), &[]]);
        generics.retain(|name| name != function && INNER_GENERICS.contains(&&**name));
        let methods = generics.iter().flat_map(|name| classes.iter().flat_map(|it| method_names(name, None, it)));
        self.foreign_methods(&methods.collect::<Vec<_>>()).first().cloned()
    }

    /// Refuses an object with a foreign method of one of the generics that this builtin's entry names.
    pub fn refuse_methods_of(&mut self, function: &str, object: &Value) -> Eval<()> {
        let generics = self.builtins.find(function).expect("it is a builtin").dispatches_on;
        let classes = self.classes(object);
        let pairs = classes.iter().flat_map(|class| generics.iter().map(move |generic| (generic, class)));
        let methods: Vec<Name> = pairs.map(|(generic, class)| format!("{generic}.{class}").into()).collect();
        self.foreign_methods(&methods).first().map_or(Ok(()), |method| self.refuse_method(function, method))
    }

    pub fn refuse_method<T>(&self, function: &str, method: &str) -> Eval<T> {
        self.unsupported(format!("R's `{function}()` may call the method `{method}`, which a device would pass over"))
    }
}
