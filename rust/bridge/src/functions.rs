//! Tells R's own functions from the user's, and remembers the code of the user's.

use crate::code::{Code, Excess};
use crate::library::Library;
use crate::lifting::MOST_LIFTED;
use crate::package::Package;
use crate::r::{Binding, Object, Type};
use compiler::syntax::Name;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

/// What the memos may hold before they start afresh: functions for names, syntax nodes for code.
const NAMES_KEPT: usize = 4_096;
const NODES_KEPT: usize = 50_000;

#[derive(Hash)]
pub enum Author {
    /// A function of base, stats, utils or gpuapply, with its name there, or one of a package that has an entry.
    Known(Name),
    Other,
}

/// Memos by address. Each holds the objects in its keys, so that no address is used again.
#[derive(Default)]
pub struct Functions {
    names: RefCell<FxHashMap<usize, (Object, Name)>>,
    codes: RefCell<Codes>,
}

#[derive(Default)]
struct Codes {
    by_parts: FxHashMap<[usize; 2], ([Object; 2], Rc<Code>)>,
    nodes: usize,
}

impl Functions {
    /// `alias` is the name under which the function was found, which is nearly always its own.
    pub fn author(&self, package: &Package, library: &Library, function: &Object, alias: Option<&str>) -> Author {
        if let Some((_, name)) = self.names.borrow().get(&function.address()) {
            return Author::Known(name.clone());
        }
        let name = match (function.type_of() == Type::CLOSXP).then(|| function.environment()) {
            None => package.helper("primitive_name", &[function]).string(0),
            Some(home) if package.is_home_of_known_functions(&home) => name_in(&home, function, alias),
            Some(home) if home.is_package() => library.entry_of(function, &home),
            Some(_) => None,
        };
        let Some(name) = name else { return Author::Other };
        let mut names = self.names.borrow_mut();
        if names.len() >= NAMES_KEPT {
            names.clear();
        }
        names.insert(function.address(), (function.clone(), name.clone()));
        Author::Known(name)
    }

    pub fn code(&self, package: &Package, closure: &Object) -> Result<Rc<Code>, Excess> {
        let parts = [closure.formals(), closure.body()];
        let key = [parts[0].address(), parts[1].address()];
        if let Some((_, code)) = self.codes.borrow().by_parts.get(&key) {
            return Ok(code.clone());
        }
        // No one edits a package's numbers, and as constants they rule out more of its branches.
        let may_lift = if package.is_of_another_package(closure) { 0 } else { MOST_LIFTED };
        let code = Rc::new(Code::convert(&parts[0], &parts[1], 0, may_lift)?);
        let mut codes = self.codes.borrow_mut();
        if codes.nodes >= NODES_KEPT {
            *codes = Codes::default();
        }
        codes.nodes += code.nodes.len();
        codes.by_parts.insert(key, (parts, code.clone()));
        Ok(code)
    }
}

/// Looks only at what is loaded: a function that someone holds has been. A copy that was serialised counts too.
fn name_in(home: &Object, function: &Object, alias: Option<&str>) -> Option<Name> {
    let is_function = |binding: &Binding| binding.value().is_some_and(|value| value.is_identical(function));
    if let Some(alias) = alias
        && home.binding(&Object::symbol(alias)).is_some_and(|binding| is_function(&binding))
    {
        return Some(alias.into());
    }
    let found = home.bindings().filter(|(_, binding)| is_function(binding));
    let ranked = found.map(|(symbol, binding)| (binding.value() != Some(function), symbol.symbol_name()));
    ranked.filter(|(_, name)| &**name != ".Last.value").min().map(|(_, name)| name)
}
