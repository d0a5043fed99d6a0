//! The R package around the bridge: its own functions, and the namespaces of R's that it stands on.

use crate::methods::Methods;
use crate::r::Object;
use serde::Deserialize;
use std::cell::OnceCell;

#[derive(Deserialize)]
pub struct Package {
    /// An integer and a double sequence in R's compact form.
    pub sequences: Vec<Object>,
    namespace: Object,
    r_namespaces: Vec<Object>,
    /// Where the methods of their generics are registered.
    method_tables: Vec<Object>,
    #[serde(skip)]
    methods: OnceCell<Methods>,
    #[serde(skip)]
    set_up: OnceCell<Object>,
}

impl Package {
    /// Calls one of the package's R functions.
    pub fn helper(&self, name: &str, arguments: &[&Object]) -> Object {
        let arguments: Vec<_> = arguments.iter().map(|&value| (None, value.clone())).collect();
        Object::call(&Object::symbol(name), &arguments).evaluate(&self.namespace)
    }

    /// The environment of the library's set-up functions, which base, stats and utils enclose.
    pub fn set_up_environment(&self) -> &Object {
        self.set_up.get_or_init(|| self.helper("set_up_environment", &[]))
    }

    /// That environment, or the namespace of R's that keeps this name to itself.
    pub fn home_of_global(&self, name: &str) -> &Object {
        let (symbol, set_up) = (Object::symbol(name), self.set_up_environment());
        let is_known =
            set_up.frames().take_while(|frame| !frame.is_workspace()).any(|frame| frame.binding(&symbol).is_some());
        self.r_namespaces.iter().find(|home| !is_known && home.binding(&symbol).is_some()).unwrap_or(set_up)
    }

    pub fn methods(&self) -> &Methods {
        self.methods.get_or_init(|| {
            let aliases = self.helper("method_aliases", &[&Object::written(&self.r_namespaces)]).read();
            Methods::new(&self.method_tables, &self.r_namespaces, aliases)
        })
    }

    pub fn is_made_by_r(&self, closure: &Object) -> bool {
        package_of(closure).is_some_and(|home| self.r_namespaces.contains(&home))
    }

    pub fn is_of_another_package(&self, closure: &Object) -> bool {
        package_of(closure).is_some_and(|home| home.namespace_name() != self.namespace.namespace_name())
    }

    pub fn is_home_of_known_functions(&self, environment: &Object) -> bool {
        self.r_namespaces.contains(environment)
            || *environment == self.namespace
            || self.set_up.get() == Some(environment)
    }
}

fn package_of(closure: &Object) -> Option<Object> {
    closure.environment().frames().take_while(|frame| !frame.is_workspace()).find(Object::is_package)
}
