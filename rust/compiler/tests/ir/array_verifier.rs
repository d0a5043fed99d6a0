//! Each test breaks one rule of a sound program.

use crate::partial_sums;
use compiler::diagnostic::Failure;
use compiler::ir::verify::{Flaw, check, flaws};
use compiler::ir::*;

struct Parts<'a> {
    values: &'a mut Vec<ValueData>,
    sum: &'a mut Loop,
    /// The value that is written, which floats.
    written: &'a mut ValueId,
    root: &'a mut Scope,
}

/// `damage` gives the flaws that it causes.
fn assert_caught(damage: impl FnOnce(Parts) -> Vec<Flaw>) {
    let mut program = partial_sums();
    assert_eq!(flaws(&program), []);
    let [Op::Loop(sum), Op::Write { value: written, .. }] = &mut program.body.ops[..] else { panic!("{program}") };
    let expected = damage(Parts { values: &mut program.values.0, sum, written, root: &mut program.body.scope });
    assert_eq!(flaws(&program), expected);
}

#[test]
fn the_body_is_the_root() {
    assert_caught(|it| {
        *it.root = Scope(9);
        it.values[it.sum.outputs[0].results[0].index()].scope = Scope(9);
        vec![Flaw::NoRoot]
    });
}

#[test]
fn each_block_has_its_own_scope() {
    assert_caught(|it| {
        it.sum.body.scope = Scope::ROOT;
        it.values.iter_mut().for_each(|value| value.scope = Scope::ROOT);
        vec![Flaw::ScopeRepeated(Scope::ROOT)]
    });
}

#[test]
fn a_value_does_not_outlive_its_block() {
    assert_caught(|it| {
        *it.written = it.sum.outputs[0].operands[0];
        vec![Flaw::Dangling(*it.written)]
    });
}

#[test]
fn a_value_is_not_used_before_it_is_made() {
    assert_caught(|it| {
        it.sum.outputs[0].operands[0] = *it.written;
        vec![Flaw::Dangling(it.sum.outputs[0].results[0])]
    });
}

#[test]
fn a_value_exists() {
    assert_caught(|it| {
        *it.written = ValueId(999);
        vec![Flaw::Dangling(ValueId(999))]
    });
}

#[test]
fn a_value_is_not_made_of_itself() {
    assert_caught(|it| {
        it.values[it.written.index()].def = Def::Prim(Prim::Neg, vec![*it.written]);
        vec![Flaw::Dangling(*it.written)]
    });
}

#[test]
fn a_value_is_defined_once() {
    assert_caught(|it| {
        it.sum.body.ops.push(it.sum.body.ops[0].clone());
        vec![Flaw::DefinedTwice(it.sum.outputs[0].operands[0])]
    });
}

#[test]
fn a_result_belongs_to_its_block() {
    assert_caught(|it| {
        let element = it.sum.outputs[0].operands[0];
        it.values[element.index()].scope = Scope::ROOT;
        vec![Flaw::Misplaced(element)]
    });
}

#[test]
fn arithmetic_takes_operands_of_one_type() {
    assert_caught(|it| {
        let operands = vec![it.sum.outputs[0].results[0], it.sum.count.unwrap()];
        it.values[it.written.index()].def = Def::Prim(Prim::Add, operands);
        vec![Flaw::Mistyped(*it.written)]
    });
}

#[test]
fn an_operation_takes_operands_of_its_types() {
    assert_caught(|it| {
        *it.written = it.sum.count.unwrap();
        it.sum.proceed = Some(it.sum.index);
        vec![Flaw::Mistyped(it.sum.index), Flaw::Mistyped(*it.written)]
    });
}

#[test]
fn a_gather_has_all_its_parts() {
    assert_caught(|it| {
        it.sum.outputs[0].gather = Gather::Dot;
        vec![Flaw::Malformed(it.sum.body.scope)]
    });
}

#[test]
fn an_index_knows_the_count_of_its_loop() {
    assert_caught(|it| {
        it.values[it.sum.index.index()].def = Def::Index { count: None };
        vec![Flaw::WrongCount(it.sum.index)]
    });
}

#[test]
fn a_uniform_value_needs_only_parameters() {
    assert_caught(|it| {
        it.values[it.written.index()].uniform = true;
        vec![Flaw::NotUniform(*it.written)]
    });
}

#[test]
fn the_report_names_the_pass_and_every_flaw() {
    let mut program = partial_sums();
    program.body.scope = Scope(9);
    let Err(Failure::Bug(report)) = check(&program, "careless") else { panic!("it passed") };
    assert!(["`careless`", "NoRoot", "Misplaced"].iter().all(|part| report.contains(part)), "{report}");
}
