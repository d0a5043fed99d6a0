//! Takes the last steps of each p-value again, with R's own distribution function.

use crate::host::{Handle, Host, Query};
use crate::ir::ending::{Ending, Endings, MOST_ITEMS, Step};
use crate::ir::formula::Formula;
use crate::ir::interpret::number;
use crate::ir::{Builder, Const, Prim, Scalar};
use crate::routines::Routine;
use crate::rules::Binding;
use crate::syntax::Literal;

/// A number of an item's value, as R has it.
pub struct Correction {
    pub item: usize,
    pub place: usize,
    pub value: f64,
}

impl Endings {
    /// The doubles that each item has in the buffer.
    pub(crate) fn width(&self) -> Formula {
        let ir = Builder::default();
        let width = ir.select(ir.le(ir.items(), MOST_ITEMS), self.slots as i32, 0);
        Formula::new(&ir.values(), width)
    }

    /// `slots` is what the kernel wrote. Items that are `stopped`, in rising order, wrote nothing of use.
    pub fn corrections(
        &self,
        host: &mut dyn Host,
        binding: &Binding,
        slots: &[f64],
        stopped: &[u64],
    ) -> Vec<Correction> {
        let has_ended = |(item, _): &(usize, &[f64])| stopped.binary_search(&(*item as u64)).is_err();
        let items: Vec<_> = slots.chunks_exact(self.slots).enumerate().filter(has_ended).collect();
        self.each.iter().flat_map(|ending| ending.corrections(host, binding, &items)).collect()
    }
}

impl Ending {
    fn corrections(&self, host: &mut dyn Host, binding: &Binding, items: &[(usize, &[f64])]) -> Vec<Correction> {
        let items: Vec<_> = items.iter().filter(|(_, slots)| slots[self.place] > 0.0).collect();
        if items.is_empty() {
            return vec![];
        }
        let mut columns: Vec<Column> = Vec::new();
        for step in &self.steps {
            let of = |places: &[usize]| places.iter().map(|&at| &columns[at]).collect::<Vec<_>>();
            let column = match step {
                &Step::Slot(at, scalar) => Column { scalar, numbers: items.iter().map(|it| it.1[at]).collect() },
                Step::Shared(formula) => {
                    let shared = binding.evaluate(host, formula);
                    Column { scalar: shared.scalar(), numbers: vec![number(shared)] }
                }
                Step::Prim(Prim::Routine(routine), operands) => in_r(host, *routine, &of(operands)),
                Step::Prim(prim, operands) => folded(*prim, &of(operands), items.len()),
            };
            columns.push(column);
        }
        let results = columns.last().expect("an ending has a step");
        let correction = |(at, &&(item, slots)): (usize, &&(usize, &[f64]))| Correction {
            item,
            place: slots[self.place] as usize - 1,
            value: number(results.element(at)),
        };
        items.iter().enumerate().map(correction).collect()
    }
}

/// A step's value for each item, or one for them all.
struct Column {
    scalar: Scalar,
    numbers: Vec<f64>,
}

impl Column {
    fn element(&self, item: usize) -> Const {
        let number = self.numbers[item.min(self.numbers.len() - 1)];
        if self.scalar == Scalar::Double { Const::double(number) } else { Const::whole(self.scalar, number as i64) }
    }
}

fn folded(prim: Prim, operands: &[&Column], items: usize) -> Column {
    let mut row: Vec<_> = operands.iter().map(|column| column.element(0)).collect();
    let scalar = prim.fold(&row).expect("the types were verified").scalar();
    let fold = |item| {
        std::iter::zip(&mut row, operands).for_each(|(place, column)| *place = column.element(item));
        prim.fold(&row).map_or(f64::NAN, number)
    };
    Column { scalar, numbers: (0..items).map(fold).collect() }
}

/// One vectorised call of the function of R's that a routine stands for.
fn in_r(host: &mut dyn Host, routine: Routine, operands: &[&Column]) -> Column {
    let name = Literal::Character(vec![Some(routine.name().into())]);
    let numbers = operands.iter().map(|column| Literal::Double(column.numbers.iter().map(|it| it.to_bits()).collect()));
    let mut ask = |query| -> Handle { host.ask(&query).handle };
    let arguments = [name].into_iter().chain(numbers).map(|literal| (None, ask(Query::Literal(literal)))).collect();
    let function = ask(Query::Global(".call_routine".into()));
    let answer = ask(Query::Call { function, arguments });
    let Literal::Double(results) = host.contents(answer) else { panic!("R has no {}", routine.name()) };
    Column { scalar: Scalar::Double, numbers: results.into_iter().map(f64::from_bits).collect() }
}
