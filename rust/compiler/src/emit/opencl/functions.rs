//! A kernel's functions. Each is passed what it captures, and gives whether the item has left.

use super::Emitter;
use crate::emit::captures::Captures;
use crate::kernel::{BlockId, MemoryId, Space, Var, VarType};
use std::collections::BTreeMap;

impl Emitter<'_> {
    pub(super) fn function(&mut self, body: BlockId) {
        let captures = Captures::of(self.kernel, body);
        let type_of = |var: Var| self.type_name(self.kernel.vars[var.index()]);
        let vars = captures.vars.iter().map(|(&var, &is_changed)| match is_changed {
            true => format!("{} *outer_{var}", type_of(var)),
            false => self.declaration(var),
        });
        let parameters: Vec<_> = vars.chain(self.memories_passed(&captures).into_values()).collect();
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let changed = || captures.vars.iter().filter(|(_, is_changed)| **is_changed).map(|(&var, _)| var);
        self.line(0, format!("__attribute__((noinline)) bool {}_{body}(", self.kernel.name));
        self.line(2, format!("{parameters}) {{"));
        changed().for_each(|var| self.line(1, format!("{} = *outer_{var};", self.declaration(var))));
        self.nested(1, "", body);
        changed().for_each(|var| self.line(1, format!("*outer_{var} = {var};")));
        self.line(1, "return false;");
        self.line(1, "item_ends:");
        let outlasting: Vec<_> = changed().filter(|var| self.outlasting.contains(var)).collect();
        outlasting.iter().for_each(|var| self.line(1, format!("*outer_{var} = {var};")));
        self.line(1, "return true;");
        self.line(0, "}\n");
    }

    pub(super) fn invocation(&self, function: BlockId) -> String {
        let captures = Captures::of(self.kernel, function);
        let vars = captures.vars.iter().map(|(var, &is_changed)| format!("{}{var}", if is_changed { "&" } else { "" }));
        let arguments: Vec<_> = vars.chain(self.memories_passed(&captures).into_keys()).collect();
        format!("{}_{function}({})", self.kernel.name, arguments.join(", "))
    }

    /// Their names and declarations. The memories of one port have one name.
    fn memories_passed(&self, captures: &Captures) -> BTreeMap<String, String> {
        let declared = |&id: &MemoryId| {
            let memory = &self.kernel.memories[id.index()];
            let element = self.type_name(VarType { scalar: memory.element, width: 1 });
            let declaration = match memory.space {
                Space::Global(port) => self.pointer(port),
                Space::Local(_) => format!("__local {element} *{id}"),
                Space::Private(_) => format!("{element} *restrict {id}"),
                Space::Constant(_) => return None,
            };
            Some((self.memory(id), declaration))
        };
        let twister = self.twists.then(|| ("twister".into(), "twister_cache *twister".into()));
        captures.memories.iter().filter_map(declared).chain(twister).collect()
    }
}
