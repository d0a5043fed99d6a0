//! The functions of `inst/library`, which are written in R for the compiler.

use crate::code::{Code, MAX_NODES};
use crate::r::Object;
use compiler::syntax::{Function, Name};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::rc::Rc;

pub struct Library(FxHashMap<Name, Definition>);

struct Definition {
    /// The call of `function`.
    source: Object,
    /// Each function has its own range of node numbers, whatever the order in which they are converted.
    first_node: u32,
    converted: OnceCell<Rc<Function>>,
}

impl Library {
    /// `definitions` is a named list of calls of `function`.
    pub fn new(definitions: &Object) -> Self {
        let names = definitions.attribute("names");
        let entries = names.strings().zip(definitions.elements()).zip(1..).map(|((name, source), position)| {
            let first_node = position * (MAX_NODES + 1);
            (name.unwrap_or_default(), Definition { source, first_node, converted: OnceCell::new() })
        });
        Self(entries.collect())
    }

    pub fn function(&self, name: &str) -> Option<Rc<Function>> {
        let definition = self.0.get(name)?;
        let convert = || {
            let parts: Vec<_> = definition.source.cells().map(|(_, part)| part).collect();
            let code = Code::convert(&parts[1], &parts[2], definition.first_node);
            code.ok().expect("the library keeps within the limits on code").function
        };
        Some(definition.converted.get_or_init(convert).clone())
    }
}
