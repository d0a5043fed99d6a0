//! The flaws that no text can have, since the parser derives what they get wrong.

use compiler::diagnostic::Failure;

mod of_programs {
    use super::Failure;
    use compiler::ir::verify::{Flaw, check, flaws};
    use compiler::ir::*;

    const PARTIAL_SUMS: &str = "
        count = item
        x = input object(0) count
        loop i < count {
          term = get x, i
          sum = yield reduce(add) term
        }
        tripled = mul sum, 3.0
        write values(double) 0, tripled";

    struct Parts<'a> {
        values: &'a mut Vec<ValueData>,
        sum: &'a mut Loop,
        /// The value that is written, which floats.
        written: &'a mut ValueId,
        root: &'a mut Scope,
    }

    /// `damage` gives the flaw that it causes.
    fn assert_caught(damage: impl FnOnce(Parts) -> Flaw) {
        let mut program = text::parse(PARTIAL_SUMS).unwrap().program;
        assert_eq!(flaws(&program), []);
        let [Op::Loop(sum), Op::Write { value: written, .. }] = &mut program.body.ops[..] else { panic!("{program}") };
        let expected = damage(Parts { values: &mut program.values.0, sum, written, root: &mut program.body.scope });
        assert_eq!(flaws(&program), [expected]);
    }

    #[test]
    fn the_body_is_the_root() {
        assert_caught(|it| {
            *it.root = Scope(9);
            it.values[it.sum.outputs[0].results[0].index()].scope = Scope(9);
            Flaw::NoRoot
        });
    }

    #[test]
    fn each_block_has_its_own_scope() {
        assert_caught(|it| {
            it.sum.body.scope = Scope::ROOT;
            it.values.iter_mut().for_each(|value| value.scope = Scope::ROOT);
            Flaw::ScopeRepeated(Scope::ROOT)
        });
    }

    #[test]
    fn a_value_exists() {
        assert_caught(|it| {
            *it.written = ValueId(999);
            Flaw::Dangling(ValueId(999))
        });
    }

    #[test]
    fn a_value_is_not_made_of_itself() {
        assert_caught(|it| {
            it.values[it.written.index()].def = Def::Prim(Prim::Neg, vec![*it.written].into());
            Flaw::Dangling(*it.written)
        });
    }

    #[test]
    fn a_result_belongs_to_its_block() {
        assert_caught(|it| {
            let element = it.sum.outputs[0].operands[0];
            it.values[element.index()].scope = Scope::ROOT;
            Flaw::Misplaced(element)
        });
    }

    #[test]
    fn an_index_knows_the_count_of_its_loop() {
        assert_caught(|it| {
            it.values[it.sum.index.index()].def = Def::Index { count: None };
            Flaw::WrongCount(it.sum.index)
        });
    }

    #[test]
    fn a_uniform_value_needs_only_parameters() {
        assert_caught(|it| {
            it.values[it.written.index()].uniform = true;
            Flaw::NotUniform(*it.written)
        });
    }

    #[test]
    fn the_report_names_the_pass_and_every_flaw() {
        let mut program = text::parse(PARTIAL_SUMS).unwrap().program;
        program.body.scope = Scope(9);
        let Err(Failure::Bug(report)) = check(&program, "careless") else { panic!("it passed") };
        assert!(["`careless`", "NoRoot", "Misplaced"].iter().all(|part| report.contains(part)), "{report}");
    }
}

mod of_kernels {
    use super::Failure;
    use compiler::kernel::verify::{Flaw, check, flaws};
    use compiler::kernel::*;

    const ROOT: BlockId = BlockId(0);
    const INNER: BlockId = BlockId(1);

    fn flaws_of(write: impl FnOnce(&Writer)) -> Vec<Flaw> {
        let writer = Writer::new("test".into(), 1, 1);
        write(&writer);
        flaws(&writer.finish())
    }

    #[test]
    fn blocks_form_a_tree() {
        assert_eq!(flaws_of(|w| w.push(Statement::Forever { body: ROOT })), [Flaw::OwnedTwice(ROOT)]);
        let shared_arm = |w: &Writer| w.push(Statement::If { condition: true.into(), arms: [w.block(|| {}); 2] });
        assert_eq!(flaws_of(shared_arm), [Flaw::OwnedTwice(INNER)]);
        assert_eq!(flaws_of(|w| _ = w.block(|| _ = w.declare(0))), [Flaw::Unreachable((INNER, 0))]);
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
    fn the_report_names_the_pass_and_every_flaw() {
        let kernel = text::parse("kernel test\nx = declare 0\nx := 0.5\nleave").unwrap().kernel;
        let Err(Failure::Bug(report)) = check(&kernel, "careless") else { panic!("it passed") };
        assert!(["`careless`", "Mistyped", "StrayExit"].iter().all(|part| report.contains(part)), "{report}");
    }
}
