//! A kernel's parameters. A device may take as few as 128, so inputs beyond its limit come packed in one buffer.

use crate::kernel::{Kernel, Port};

/// For the pack, and for what a resumable kernel adds.
const PARAMETERS_KEPT_FREE: usize = 4;

#[derive(Clone, Debug)]
pub struct Parameters {
    pub own: Vec<Port>,
    /// If there are any, their buffer is the first parameter.
    pub packed: Vec<Port>,
    /// Whether each buffer of its own is one that the driver has allocated, and so aligned for any type.
    pub are_aligned: bool,
}

impl Parameters {
    pub fn new(kernel: &Kernel, most_bytes: u32) -> Parameters {
        let mut own = kernel.ports();
        let excess = (own.len() + PARAMETERS_KEPT_FREE).saturating_sub(most_bytes as usize / 8);
        let can_be_packed =
            |port: &mut Port| matches!(port, Port::Parameter(..) | Port::Uniform(_) | Port::Pitch(_) | Port::Input(..));
        // Numbers come first among the ports, and cost less to pack than buffers do.
        let packed = own.extract_if(.., can_be_packed).take(excess).collect();
        Parameters { own, packed, are_aligned: false }
    }

    /// With the ports that another form of the kernel has besides, at the end.
    pub fn extended(&self, kernel: &Kernel) -> Parameters {
        let more = kernel.ports().into_iter().filter(|port| !self.own.contains(port) && !self.packed.contains(port));
        Parameters { own: self.own.iter().copied().chain(more).collect(), ..self.clone() }
    }

    pub fn all(&self) -> impl Iterator<Item = Port> {
        self.own.iter().chain(&self.packed).copied()
    }
}
