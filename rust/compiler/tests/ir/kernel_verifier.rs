//! Each test writes a kernel that breaks one rule.

use crate::kernel;
use compiler::diagnostic::Failure;
use compiler::ir::{Prim, Scalar, Source};
use compiler::kernel::verify::{Flaw, check, flaws};
use compiler::kernel::*;
use compiler::routines::Routine;

const ROOT: BlockId = BlockId(0);
const INNER: BlockId = BlockId(1);

fn flaws_of(write: impl FnOnce(&Writer)) -> Vec<Flaw> {
    flaws(&kernel(32, write))
}

fn is_first_lane(w: &Writer) -> Atom {
    w.eq(w.coordinate(Coordinate::Member), 0)
}

/// A store, a loop of stores and a load, after the memory pass and then `damage`.
fn flaws_of_threaded(damage: impl FnOnce(&mut [Block])) -> Vec<Flaw> {
    let mut kernel = kernel(1, |w| {
        let memory = w.memory(Space::Private(4), Scalar::Int);
        w.store(memory, 0, 1);
        w.count(0, 4, 1, |index| w.store(memory, index, 2));
        w.load(memory, 0);
    });
    memory::run(&mut kernel);
    assert_eq!(flaws(&kernel), []);
    damage(&mut kernel.blocks);
    flaws(&kernel)
}

#[test]
fn there_is_one_root() {
    assert_eq!(flaws_of(|w| w.push(Statement::Forever { body: ROOT })), [Flaw::OwnedTwice(ROOT)]);
    let shared_arm = |w: &Writer| w.push(Statement::If { condition: true.into(), arms: [w.block(|| {}); 2] });
    assert_eq!(flaws_of(shared_arm), [Flaw::OwnedTwice(INNER)]);
}

#[test]
fn every_node_is_reachable() {
    assert_eq!(flaws_of(|w| _ = w.block(|| _ = w.declare(0))), [Flaw::Unreachable((INNER, 0))]);
    let after_leaving = |w: &Writer| {
        let body = w.block(|| [Statement::Leave, Statement::Barrier].into_iter().for_each(|it| w.push(it)));
        w.push(Statement::Item { body });
    };
    assert_eq!(flaws_of(after_leaving), [Flaw::Unreachable((INNER, 1))]);
}

#[test]
fn all_that_is_named_exists() {
    let found = flaws_of(|w| {
        w.store(MemoryId(7), 0, Var(8));
        w.push(Statement::Forever { body: BlockId(9) });
    });
    assert_eq!(found, [Flaw::Dangling(Var(8)), Flaw::DanglingMemory(MemoryId(7)), Flaw::DanglingBlock(BlockId(9))]);
}

#[test]
fn a_variable_does_not_outlive_its_block() {
    let found = flaws_of(|w| {
        w.count(0, 4, 1, |index| _ = w.declare(index));
        w.add(Var(0), Var(1));
    });
    assert_eq!(found, [Flaw::Dangling(Var(0)), Flaw::Dangling(Var(1))]);
}

#[test]
fn a_variable_is_defined_once() {
    let found = flaws_of(|w| w.push(Statement::Declare { var: w.declare(0), value: 1.into() }));
    assert_eq!(found, [Flaw::DefinedTwice(Var(0))]);
}

#[test]
fn a_pitch_has_its_input() {
    let pitch = Port::Pitch(Source::Product(0));
    assert_eq!(flaws_of(|w| _ = w.port(pitch, Scalar::Long)), [Flaw::DanglingPort(pitch)]);
}

#[test]
fn a_coordinate_is_set_once() {
    let found = flaws_of(|w| _ = [Coordinate::Group, Coordinate::Member, Coordinate::Group].map(|it| w.coordinate(it)));
    assert_eq!(found, [Flaw::CoordinateSetTwice(Coordinate::Group)]);
}

#[test]
fn an_item_has_one_lane_or_a_whole_group() {
    assert_eq!(flaws_of(|w| w.kernel().lanes = 8), [Flaw::Lanes]);
}

#[test]
fn types_agree() {
    let found = flaws_of(|w| {
        let memory = w.memory(Space::Private(1), Scalar::Double);
        w.push(Statement::Let { var: w.new_var(Scalar::Int), prim: Prim::Add, operands: vec![1.into(), 1.0.into()] });
        w.store(memory, 0, 1);
        w.load(memory, 0.0);
        w.count(0, 4.0, 1, |_| {});
        w.push(Statement::If { condition: 1.into(), arms: [w.block(|| {}), w.block(|| {})] });
        w.push(Statement::Call { var: None, routine: Routine::named("r_gamma"), arguments: vec![] });
        w.push(Statement::Declare { var: w.new_var(Scalar::Long), value: 1.into() });
    });
    assert_eq!(found, (0..7).map(|at| Flaw::Mistyped((ROOT, at))).collect::<Vec<_>>());
}

#[test]
fn a_vector_is_no_lone_value() {
    let found = flaws_of(|w| {
        let vector = w.declare(1.0);
        w.kernel().vars[vector.index()].width = 4;
        w.declare_as(vector.into(), 1);
    });
    assert_eq!(found, [Flaw::Mistyped((ROOT, 1))]);
}

#[test]
fn constants_do_not_change() {
    let found = flaws_of(|w| {
        w.port(Port::ItemCount, Scalar::Int);
        w.assign(Var(0), 1);
        w.store(w.global(Port::Streams, Scalar::Int), 0, 1);
    });
    assert_eq!(found, [Flaw::ChangesConstant((ROOT, 0)), Flaw::ChangesConstant((ROOT, 1))]);
}

#[test]
fn an_exit_stands_in_what_it_ends() {
    let found = flaws_of(|w| [Statement::BreakIf(true.into()), Statement::Leave].into_iter().for_each(|it| w.push(it)));
    assert_eq!(found, [Flaw::StrayExit((ROOT, 0)), Flaw::StrayExit((ROOT, 1))]);
}

#[test]
fn barriers_stand_under_uniform_control() {
    let barrier = |w: &Writer| w.push(Statement::Barrier);
    assert_eq!(flaws_of(|w| w.when(w.eq(w.coordinate(Coordinate::Group), 0), || barrier(w))), []);
    assert_eq!(flaws_of(|w| w.when(is_first_lane(w), || barrier(w))), [Flaw::Divergent((INNER, 0))]);
    let shared_loop = |w: &Writer| w.count(w.coordinate(Coordinate::Member), 40, 32, |_| barrier(w));
    assert_eq!(flaws_of(shared_loop), [Flaw::Divergent((INNER, 0))]);
    let uneven_loop = |w: &Writer| {
        w.forever(|| {
            barrier(w);
            w.push(Statement::BreakIf(is_first_lane(w)));
        })
    };
    assert_eq!(flaws_of(uneven_loop), [Flaw::Divergent((INNER, 0))]);
}

#[test]
fn lanes_leave_together() {
    let found = flaws_of(|w| {
        let body = w.block(|| {
            w.when(is_first_lane(w), || w.push(Statement::Leave));
            w.push(Statement::Barrier);
        });
        w.push(Statement::Item { body });
    });
    assert_eq!(found, [Flaw::Divergent((BlockId(2), 0))]);
}

#[test]
fn a_state_is_used_up_once() {
    let found = flaws_of_threaded(|blocks| blocks[0].nodes[1].links[0].before = StateId(0));
    assert_eq!(found, [Flaw::StaleState((ROOT, 1), StateId(0))]);
}

#[test]
fn a_load_does_not_move_past_a_store() {
    let found = flaws_of_threaded(|blocks| blocks[0].nodes.swap(1, 2));
    assert!(matches!(found[..], [Flaw::StaleState((ROOT, 1), _)]), "{found:?}");
}

#[test]
fn a_state_is_made_once() {
    let found = flaws_of_threaded(|blocks| {
        blocks[0].nodes[1].links[0].after = Some(StateId(1));
        blocks[0].nodes[2].links[0].before = StateId(1);
    });
    assert_eq!(found, [Flaw::StateMadeTwice(StateId(1))]);
}

#[test]
fn every_access_is_linked() {
    assert_eq!(flaws_of_threaded(|blocks| blocks[0].nodes[2].links.clear()), [Flaw::Unlinked((ROOT, 2))]);
    assert!(flaws_of_threaded(|blocks| blocks[1].states.clear()).contains(&Flaw::Unlinked((ROOT, 1))));
}

#[test]
fn the_report_names_the_pass_and_every_flaw() {
    let kernel = kernel(1, |w| {
        w.assign(w.declare(0), 0.5);
        w.push(Statement::Leave);
    });
    let Err(Failure::Bug(report)) = check(&kernel, "careless") else { panic!("it passed") };
    assert!(["`careless`", "Mistyped", "StrayExit"].iter().all(|part| report.contains(part)), "{report}");
}
