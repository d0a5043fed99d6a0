//! Tests on small programs and kernels that are built by hand, so that they need neither R nor a device.

mod array_verifier;
mod interpreter;
mod kernel_verifier;
mod snapshots;

use compiler::ir::{Builder, Def, Gather, Program, Range, Scalar, Sink, Source, Type, ValueId};
use compiler::kernel::{Kernel, Writer};
use compiler::rules::ObjectId;

fn input(ir: &Builder, length: ValueId) -> ValueId {
    let def = Def::Input { source: Source::Object(ObjectId(0)), length };
    ir.float(def, Type::Array { element: Scalar::Double, length: None }, Range::ANY)
}

/// A loop that sums the first `item` elements of the input, and a write of the sum.
fn partial_sums() -> Program {
    let ir = Builder::default();
    let input = input(&ir, ir.items());
    let sum = ir.reduce(ir.item(), |index| vec![(Gather::Add, vec![ir.get(input, index)])])[0][0];
    ir.write(Sink::Values(Scalar::Double), 0, ir.mul(sum, 3.0));
    ir.finish()
}

fn kernel(lanes: u32, write: impl FnOnce(&Writer)) -> Kernel {
    let writer = Writer::new("test".into(), lanes, lanes);
    write(&writer);
    writer.finish()
}
