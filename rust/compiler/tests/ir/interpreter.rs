//! What the interpreter computes, and the faults that it does not let pass.

use crate::{input, partial_sums};
use compiler::ir::interpret::{self, Effects, Fault, World, number};
use compiler::ir::*;
use compiler::plan::{Event, Site};
use compiler::routines::Routine;
use compiler::rules::Parameter;

const RESULT: Sink = Sink::Values(Scalar::Double);
const INPUT: [f64; 6] = [1.0, 2.0, 4.0, 8.0, 16.0, f64::NAN];

struct Item(i32);

impl World for Item {
    fn item(&self) -> i32 {
        self.0
    }

    fn stream(&self) -> [u32; 6] {
        [1; 6]
    }

    fn parameter(&self, _: Parameter, _: Scalar) -> Const {
        Const::Int(INPUT.len() as i32)
    }

    fn element(&mut self, _: Source, index: usize) -> Option<Const> {
        INPUT.get(index).copied().map(Const::double)
    }

    fn call(&mut self, routine: Routine, _: &[Const], _: Option<&mut [u32; 6]>) -> f64 {
        panic!("{routine} is called")
    }
}

fn run(build: impl FnOnce(&Builder, ValueId)) -> Result<Effects, Fault> {
    let ir = Builder::default();
    build(&ir, input(&ir, ir.items()));
    let site = Site { event: Event::Replay, location: None, reason: String::new() };
    interpret::run(&ir.finish(), &[site], &mut Item(0))
}

fn result(effects: Result<Effects, Fault>) -> Vec<f64> {
    effects.unwrap().writes[&RESULT].values().copied().map(number).collect()
}

#[test]
fn a_loop_gathers_its_turns() {
    let sums = [0, 1, 3].map(|item| result(interpret::run(&partial_sums(), &[], &mut Item(item))));
    assert_eq!(sums, [[0.0], [3.0], [21.0]]);
}

#[test]
fn a_product_heeds_transposition() {
    let effects = run(|ir, array| {
        let [left, right] = [true, false].map(|transposed| Factor { array, transposed });
        let product = ir.contract(left, right, [2, 2, 1].map(|size| ir.of(size)));
        ir.each(ir.of(2), |index| ir.write(RESULT, index, ir.get(product, index)));
    });
    assert_eq!(result(effects), [5.0, 20.0]);
}

#[test]
fn a_read_is_in_bounds_even_after_a_failed_check() {
    let effects = run(|ir, array| {
        ir.check(true, SiteId(0));
        ir.get(array, ir.items());
    });
    assert!(matches!(effects, Err(Fault::OutOfBounds { index: 6, .. })), "{effects:?}");
}

#[test]
fn a_value_keeps_within_its_range() {
    let effects =
        run(|ir, _| _ = ir.scan(ir.items(), &[(ir.of(0), Range::new(0, 3))], |_, it| (vec![ir.add(it[0], 1)], vec![])));
    assert!(matches!(effects, Err(Fault::OutOfRange { found: 4, .. })), "{effects:?}");
}

#[test]
fn no_key_of_a_sort_is_nan() {
    let effects = run(|ir, array| _ = ir.sort(array, ir.items(), SortGoal::Values));
    assert!(matches!(effects, Err(Fault::SortsNan(_))), "{effects:?}");
}

#[test]
fn a_void_item_leaves_an_endless_loop() {
    let effects = run(|ir, _| {
        ir.check(true, SiteId(0));
        ir.close_loop(ir.open_loop(None), vec![], None);
    });
    assert!(effects.unwrap().is_void);
}
