//! What the memory pass, the barrier pass and the emitter make of small kernels. `cargo insta review` updates them.

use crate::kernel;
use compiler::emit;
use compiler::ir::Scalar;
use compiler::kernel::*;
use compiler::routines::Routine;
use insta::assert_snapshot;

/// `write` gets two local memories, each a buffer of its own.
fn threaded(lanes: u32, write: impl FnOnce(&Writer, [MemoryId; 2])) -> String {
    let mut kernel = kernel(lanes, |w| write(w, [Scalar::Double; 2].map(|it| w.memory(Space::Local(32), it))));
    memory::run(&mut kernel);
    barriers::run(&mut kernel);
    verify::check(&kernel, "barriers").unwrap();
    kernel.to_string()
}

/// `write` gets a boolean, an int, a long and a double.
fn emitted(write: impl FnOnce(&Writer, [Var; 4])) -> String {
    let kernel = kernel(1, |w| write(w, [w.declare(true), w.declare(-1), w.declare(2i64), w.declare(0.5)]));
    emit::kernel(&verify::check(&kernel, "test").unwrap())
}

#[test]
fn memory_through_a_branch() {
    let text = threaded(1, |w, [changed, read]| {
        w.store(changed, 0, 1.0);
        w.when(w.lt(w.load(read, 0), 0.0), || w.store(changed, 0, w.load(read, 1)));
        w.load(changed, 0);
    });
    assert_snapshot!(text);
}

#[test]
fn memory_through_a_loop() {
    let text = threaded(1, |w, [changed, read]| {
        w.count(1, 8, 1, |at| w.store(changed, at, w.add(w.load(changed, w.sub(at, 1)), w.load(read, at))));
        w.load(changed, 7);
    });
    assert_snapshot!(text);
}

#[test]
fn memory_through_a_call() {
    let text = threaded(1, |w, [from, to]| {
        w.store(from, 0, 1.0);
        let memories = [(from, false), (to, true)].map(|(memory, is_written)| CallArgument::Memory {
            memory,
            offset: 0.into(),
            is_written,
        });
        let arguments = memories.into_iter().chain([1, 32, 1, 0, 1].map(|it| CallArgument::Value(it.into()))).collect();
        w.push(Statement::Call { var: None, routine: Routine::named("merge_values"), arguments });
        w.store(from, 0, w.load(to, 0));
    });
    assert_snapshot!(text);
}

#[test]
fn barriers_between_lanes() {
    let text = threaded(32, |w, [shared, _]| {
        let lane = w.coordinate(Coordinate::Member);
        w.count(0, 8, 1, |_| {
            w.store(shared, lane, 1.0);
            w.load(shared, 0);
        });
    });
    assert_snapshot!(text);
}

#[test]
fn conversions() {
    let text = emitted(|w, vars| {
        for to in [Scalar::Int, Scalar::Long, Scalar::Double] {
            vars.into_iter().for_each(|var| _ = w.convert(to, var));
        }
    });
    assert_snapshot!(text);
}

#[test]
fn select() {
    assert_snapshot!(emitted(|w, vars| vars.into_iter().for_each(|var| _ = w.select(vars[0], var, w.declare(var)))));
}

#[test]
fn clamp() {
    assert_snapshot!(emitted(|w, [_, int, long, _]| _ = [w.clamp(int, i32::MIN, 9), w.clamp(long, -1i64, 9i64)]));
}
