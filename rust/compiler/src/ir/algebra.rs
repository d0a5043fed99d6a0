//! Factorisations and triangular solves as loops. Each is a sequence of steps that set a line of a matrix, whose cells
//! do not depend on one another. The forms differ only in how they set a line, so all give the same bits.

use super::method::PARITY;
use super::*;

/// The most cells that stay in registers, and the order of the largest matrix whose rows can change places there.
const MOST_CELLS: i64 = 64;
const LARGEST_PIVOTED: i64 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// No loops, and no memory.
    Unrolled,
    /// Cell after cell, in place.
    OneLane,
    /// A map, and then a scatter.
    Lanes,
}

struct Expansion<'a> {
    ir: &'a Builder,
    form: Form,
    order: ValueId,
}

impl Builder {
    pub(super) fn unrolled_algebra(
        &self,
        method: Method,
        operands: &[ValueId],
        cells: ValueId,
    ) -> Option<Vec<ValueId>> {
        let is_at_most = |size, most| self.as_whole(size).is_some_and(|size| size <= most);
        let (order, largest) = (operands[0], if method == Method::Lu { LARGEST_PIVOTED } else { SMALL as i64 });
        (is_at_most(order, largest) && is_at_most(cells, MOST_CELLS) && self.as_whole(cells) != Some(0))
            .then(|| Expansion { ir: self, form: Form::Unrolled, order }.of(method, operands))
    }

    pub(super) fn algebra_in_loops(&self, method: Method, operands: &[ValueId], has_lanes: bool) -> Vec<ValueId> {
        let form = if has_lanes { Form::Lanes } else { Form::OneLane };
        Expansion { ir: self, form, order: operands[0] }.of(method, operands)
    }
}

impl Expansion<'_> {
    fn of(&self, method: Method, operands: &[ValueId]) -> Vec<ValueId> {
        match (method, &operands[1..]) {
            (Method::Cholesky, &[matrix]) => vec![self.cholesky(matrix)],
            (Method::Lu, &[matrix]) => self.lu(matrix),
            (Method::Solve, &[triangle, rows, sides, columns, is_upper, is_transposed, is_unit]) => {
                let ir = self.ir;
                let entry = |i, j| {
                    ir.get(triangle, ir.flat(ir.select(is_transposed, j, i), ir.select(is_transposed, i, j), rows))
                };
                vec![self.solve(entry, sides, columns, is_upper, is_unit)]
            }
            _ => unreachable!("the operands were verified"),
        }
    }

    fn cholesky(&self, matrix: ValueId) -> ValueId {
        let (ir, n) = (self.ir, self.order);
        // Lanes work on the transpose, in which the cells of a row lie side by side.
        let is_transposed = self.form == Form::Lanes;
        let cell = |i, j| if is_transposed { self.cell(j, i) } else { self.cell(i, j) };
        let root = self.change(n, self.array(ir.area(n, n), |_| ir.of(0.0)), |i, root| {
            let root = self.set_line(root, ir.sub(n, i), |root, step| {
                let j = ir.add(i, step);
                let factors = |k| [i, j].map(|column| ir.get(root, cell(k, column)));
                [cell(i, j), self.less_products(ir.get(matrix, self.cell(i, j)), i, factors)]
            });
            let diagonal = ir.math(Math::Sqrt, ir.get(root, cell(i, i)));
            self.set_line(ir.update(root, cell(i, i), diagonal), self.after(i), |root, step| {
                let place = cell(i, self.beyond(i, step));
                [place, ir.div(ir.get(root, place), diagonal)]
            })
        });
        if !is_transposed {
            return root;
        }
        ir.tabulate(ir.area(n, n), |at| ir.get(root, cell(ir.rem(at, n), ir.div(at, n))))
    }

    /// In Crout's order: a column of L, and then a row of U.
    fn lu(&self, matrix: ValueId) -> Vec<ValueId> {
        let (ir, n) = (self.ir, self.order);
        let initial = [
            (self.changeable(matrix, ir.area(n, n)), Range::ANY),
            (self.array(n, |row| row), ir.places(n)),
            (ir.of(1), PARITY),
        ];
        self.steps(n, &initial, |k, state| {
            let reduced = |a, i, j| {
                let factors = |m| [ir.get(a, self.cell(i, m)), ir.get(a, self.cell(m, j))];
                [self.cell(i, j), self.less_products(ir.get(a, self.cell(i, j)), k, factors)]
            };
            let a = self.set_line(state[0], ir.sub(n, k), |a, step| reduced(a, ir.add(k, step), k));
            let row = self.pivot_row(a, k);
            let a = self.swap_rows(a, n, k, row);
            let pivot = ir.get(a, self.cell(k, k));
            let reciprocal = ir.select(ir.eq(pivot, 0.0), 1.0, ir.div(1.0, pivot));
            let a = self.set_line(a, self.after(k), |a, step| {
                let place = self.cell(self.beyond(k, step), k);
                [place, ir.mul(ir.get(a, place), reciprocal)]
            });
            let a = self.set_line(a, self.after(k), |a, step| reduced(a, k, self.beyond(k, step)));
            vec![a, self.swap_rows(state[1], ir.of(1), k, row), ir.select(ir.eq(row, k), state[2], ir.neg(state[2]))]
        })
    }

    /// The first row from `k` on whose cell in column `k` is largest. NaN neither takes the lead nor loses it.
    fn pivot_row(&self, a: ValueId, k: ValueId) -> ValueId {
        let (ir, n) = (self.ir, self.order);
        let found = ir.reduce(ir.sub(n, k), |step| {
            let size = ir.math(Math::Abs, ir.get(a, self.cell(ir.add(k, step), k)));
            let key = ir.select(ir.is_nan(size), ir.select(ir.eq(step, 0), f64::INFINITY, -1.0), size);
            vec![(Gather::Reduce(Operator::FirstMax), vec![key, ir.add(k, step)])]
        });
        ir.clamp(found[0][1], k, ir.sub(n, 1))
    }

    /// `lower` is not above `upper`.
    fn swap_rows(&self, a: ValueId, columns: ValueId, upper: ValueId, lower: ValueId) -> ValueId {
        let (ir, n) = (self.ir, self.order);
        if self.form == Form::Unrolled {
            return self.array(ir.area(n, columns), |at| {
                let (i, j) = (ir.rem(at, n), ir.div(at, n));
                let column = self.array(n, |row| ir.get(a, self.cell(row, j)));
                let others = ir.select(ir.and(ir.lt(upper, i), ir.eq(i, lower)), ir.get(column, upper), ir.get(a, at));
                ir.select(ir.eq(i, upper), ir.get(column, lower), others)
            });
        }
        let held =
            ir.reduce(columns, |j| [lower, upper].map(|i| (Gather::Collect, vec![ir.get(a, self.cell(i, j))])).into());
        std::iter::zip([upper, lower], held).fold(a, |a, (i, row)| {
            ir.histogram(Operator::Last, a, columns, |j| [ir.get(row[0], j), self.cell(i, j), ir.of(true)])
        })
    }

    /// Each unknown, once it is found, is taken out of the equations that are left.
    fn solve(
        &self,
        entry: impl Fn(ValueId, ValueId) -> ValueId,
        sides: ValueId,
        columns: ValueId,
        is_upper: ValueId,
        is_unit: ValueId,
    ) -> ValueId {
        let (ir, n) = (self.ir, self.order);
        self.change(columns, self.changeable(sides, ir.area(n, columns)), |column, x| {
            self.change(n, x, |done, x| {
                let k = ir.select(is_upper, self.after(done), done);
                let rest = ir.get(x, self.cell(k, column));
                let unknown = ir.guarded(ir.not(is_unit), rest, || ir.div(rest, entry(k, k)));
                self.set_line(ir.update(x, self.cell(k, column), unknown), self.after(done), |x, step| {
                    let i = ir.add(ir.select(is_upper, 0, ir.add(k, 1)), step);
                    let place = self.cell(i, column);
                    [place, ir.sub(ir.get(x, place), ir.mul(entry(i, k), unknown))]
                })
            })
        })
    }

    fn cell(&self, row: ValueId, column: ValueId) -> ValueId {
        self.ir.flat(row, column, self.order)
    }

    /// How many rows there are after row `k`, and each of them.
    fn after(&self, k: ValueId) -> ValueId {
        self.ir.sub(self.ir.sub(self.order, 1), k)
    }

    fn beyond(&self, k: ValueId, step: ValueId) -> ValueId {
        self.ir.add(self.ir.add(k, 1), step)
    }

    fn unrolled(&self, count: ValueId) -> Option<impl Iterator<Item = ValueId>> {
        let count = self.ir.as_whole(count).filter(|_| self.form == Form::Unrolled)?;
        Some((0..count as i32).map(|index| self.ir.of(index)))
    }

    fn array(&self, length: ValueId, element: impl FnMut(ValueId) -> ValueId) -> ValueId {
        let Some(indices) = self.unrolled(length) else { return self.ir.tabulate(length, element) };
        let elements: Vec<_> = indices.map(element).collect();
        self.ir.pack(self.ir.scalar(elements[0]), elements)
    }

    fn changeable(&self, array: ValueId, length: ValueId) -> ValueId {
        if self.form == Form::Unrolled { self.array(length, |at| self.ir.get(array, at)) } else { array }
    }

    fn steps(
        &self,
        count: ValueId,
        initial: &[(ValueId, Range)],
        turn: impl Fn(ValueId, &[ValueId]) -> Vec<ValueId>,
    ) -> Vec<ValueId> {
        match self.unrolled(count) {
            Some(indices) => indices.fold(initial.iter().map(|it| it.0).collect(), |state, index| turn(index, &state)),
            None => self.ir.scan(count, initial, |index, state| (turn(index, state), vec![])),
        }
    }

    /// Steps that change one double, or one array of them.
    fn change(&self, count: ValueId, initial: ValueId, turn: impl Fn(ValueId, ValueId) -> ValueId) -> ValueId {
        self.steps(count, &[(initial, Range::ANY)], |index, state| vec![turn(index, state[0])])[0]
    }

    fn less_products(&self, start: ValueId, count: ValueId, factors: impl Fn(ValueId) -> [ValueId; 2]) -> ValueId {
        self.change(count, start, |k, rest| {
            let [a, b] = factors(k);
            self.ir.sub(rest, self.ir.mul(a, b))
        })
    }

    /// `cell` gives a place and its new value, from the array and a step. It reads no other place of the line.
    fn set_line(&self, array: ValueId, count: ValueId, cell: impl Fn(ValueId, ValueId) -> [ValueId; 2]) -> ValueId {
        let ir = self.ir;
        if self.form == Form::Lanes {
            let line = ir.tabulate(count, |step| cell(array, step)[1]);
            return ir.histogram(Operator::Last, array, count, |step| {
                [ir.get(line, step), cell(array, step)[0], ir.of(true)]
            });
        }
        self.change(count, array, |step, array| {
            let [place, value] = cell(array, step);
            ir.update(array, place, value)
        })
    }
}
