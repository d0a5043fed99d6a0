//! What a resumable kernel keeps between launches: a structure for each work-item.

use super::Emitter;
use crate::ir::Scalar;
use crate::kernel::{Kernel, MemoryId, Port, Space, Statement, VarType};

/// No less than the size of `twister_cache`. Without that, each launch would draw again all that earlier ones did.
const TWISTER_BYTES: u64 = 2688;

struct Field {
    name: String,
    ty: VarType,
    /// That of an array.
    length: Option<u32>,
}

fn fields(kernel: &Kernel) -> Vec<Field> {
    let root = kernel.nodes(kernel.root).iter().map(|node| &node.statement);
    let declared = root.take_while(|it| !matches!(it, Statement::Keep { .. })).filter_map(Statement::defined);
    let vars = declared.map(|var| Field { name: var.to_string(), ty: kernel.vars[var.index()], length: None });
    let arrays = (0..).map(MemoryId).zip(&kernel.memories).filter_map(|(id, memory)| {
        let ty = VarType { scalar: memory.element, width: 1 };
        if let Space::Private(length) = memory.space {
            Some(Field { name: id.to_string(), ty, length: Some(length) })
        } else {
            None
        }
    });
    vars.chain(arrays).collect()
}

/// No less than the structure's size, whatever a driver pads it with.
pub fn state_bytes(kernel: &Kernel) -> u64 {
    let bytes = |Field { ty, length, .. }: &Field| {
        let each = u64::from(ty.width) * if ty.scalar == Scalar::Stream { 48 } else { 8 };
        each * u64::from(length.unwrap_or(1) + 1)
    };
    fields(kernel).iter().map(bytes).sum::<u64>() + 128 + if kernel.twists() { TWISTER_BYTES } else { 0 }
}

impl Emitter<'_> {
    pub(super) fn state_type(&mut self) {
        if self.places.contains_key(&Port::State) {
            self.line(0, "typedef struct {");
            if self.twists {
                self.line(1, "twister_cache twister;");
            }
            for Field { name, ty, length } in fields(self.kernel) {
                // A `bool` has no fixed size.
                let ty = if ty.scalar == Scalar::Bool { VarType { scalar: Scalar::Int, ..ty } } else { ty };
                self.line(
                    1,
                    format!("{} {name}{};", self.type_name(ty), length.map_or(String::new(), |it| format!("[{it}]"))),
                );
            }
            self.line(0, "} kept_state;\n");
        }
    }

    pub(super) fn keep(&mut self, state: MemoryId, is_restored: bool) {
        let place = "get_global_id(0) + get_global_id(1) * get_global_size(0)";
        self.line(
            1,
            format!("{{ __global kept_state *kept = (__global kept_state *){} + {place};", self.memory(state)),
        );
        if self.twists {
            self.line(2, if is_restored { "*twister = kept->twister;" } else { "kept->twister = *twister;" });
        }
        for Field { name, length, .. } in fields(self.kernel) {
            let (head, own) = match length {
                Some(length) => (format!("for (int i = 0; i < {length}; i++) "), format!("{name}[i]")),
                None => (String::new(), name),
            };
            self.line(
                2,
                if is_restored { format!("{head}{own} = kept->{own};") } else { format!("{head}kept->{own} = {own};") },
            );
        }
        self.line(1, "}");
    }
}
