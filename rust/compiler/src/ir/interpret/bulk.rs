//! What the bulk operations mean.

use super::{Datum, Machine, Step, dense, number};
use crate::ir::{Bulk, Const, Method, ValueId};
use crate::routines::Routine;

impl Machine<'_> {
    pub(super) fn bulk(&mut self, it: &Bulk) -> Step {
        let (count, results) = (self.size(it.operands[0]), &it.results);
        self.spend(count)?;
        match (it.method, &it.operands[1..]) {
            (Method::Fourier, arrays) => {
                let mut given = Vec::new();
                for &array in arrays {
                    given.push(self.first_elements(array, count)?.into_iter().map(number).collect());
                }
                let parts = fourier(given.try_into().expect("the operands were verified"));
                std::iter::zip(results, parts).try_for_each(|(&result, part)| {
                    self.set_array(result, part.into_iter().map(Const::double).collect())
                })
            }
            (Method::Pool, &[places, size]) => {
                let (mut pool, size) = (Vec::from_iter((1..=count as i32).map(Const::Int)), self.size(size));
                let take = |place: Const| pool.swap_remove((number(place) as usize).clamp(1, pool.len()) - 1);
                let taken = self.first_elements(places, size)?.into_iter().map(take).collect();
                self.set_array(results[0], taken)
            }
            (Method::Kept, &[flags]) => {
                let kept = (0..).zip(self.first_elements(flags, count)?).filter(|it| it.1 != Const::Int(0));
                self.set_array(results[0], kept.map(|it| Const::Int(it.0)).collect())
            }
            (Method::Places, &[stream, limit, shrinks]) => {
                let (limit, fall) = (self.whole(limit), i64::from(self.holds(shrinks)));
                let limits = (0..count as i64).map(|turn| vec![Const::Int((limit - fall * turn) as i32)]);
                self.draws(Routine::named("r_place"), stream, limits.collect(), results)
            }
            (Method::Draws(law), &[stream, first, second, first_step, second_step]) => {
                let (steps, mut pairs) = ([first_step, second_step].map(|step| self.whole(step)), Vec::new());
                for turn in 0..count as i64 {
                    pairs.push(vec![self.element(first, turn * steps[0])?, self.element(second, turn * steps[1])?]);
                }
                self.draws(law.generator(), stream, pairs, results)
            }
            _ => self.algebra(it),
        }
    }

    fn draws(&mut self, routine: Routine, stream: ValueId, parameters: Vec<Vec<Const>>, results: &[ValueId]) -> Step {
        let Const::Stream(mut state) = self.scalar(stream) else { unreachable!("the types were verified") };
        let drawn = parameters.iter().map(|parameters| self.draw(routine, parameters, &mut state)).collect();
        self.set_array(results[0], drawn)?;
        self.set(results[1], Datum::Scalar(Const::Stream(state)))
    }

    fn algebra(&mut self, Bulk { method, operands, results }: &Bulk) -> Step {
        let order = operands[0];
        let made = match (method, &operands[1..]) {
            (Method::Cholesky, &[a]) => dense::cholesky(&self.matrix(a, [order; 2])?),
            (Method::Lu, &[a]) => {
                let mut factors = self.matrix(a, [order; 2])?;
                let (rows, parity) = dense::lu(&mut factors);
                self.set_array(results[1], rows.into_iter().map(Const::Int).collect())?;
                self.set(results[2], Datum::Scalar(Const::Int(parity)))?;
                factors
            }
            (Method::Solve, &[triangle, rows, sides, columns, is_upper, is_transposed, is_unit]) => {
                let (stored, mut x) = (self.matrix(triangle, [rows, order])?, self.matrix(sides, [order, columns])?);
                let triangle = if self.holds(is_transposed) { stored.transpose() } else { stored };
                dense::solve(&triangle, &mut x, self.holds(is_upper), self.holds(is_unit));
                x
            }
            _ => unreachable!("the operands were verified"),
        };
        self.set_array(results[0], made.iter().copied().map(Const::double).collect())
    }
}

fn fourier([mut re, mut im, cosines, sines]: [Vec<f64>; 4]) -> [Vec<f64>; 2] {
    let (n, mut span) = (re.len(), re.len());
    while let Some(radix) = (2..=span).find(|radix| span % radix == 0) {
        span /= radix;
        let combined = |at: usize| {
            let angle = at - at % span;
            let from = angle * radix % n + at % span;
            (1..radix).fold((re[from], im[from]), |sums, q| {
                let (x, y, turn) = (re[from + q * span], im[from + q * span], q * angle % n);
                (sums.0 + (x * cosines[turn] - y * sines[turn]), sums.1 + (x * sines[turn] + y * cosines[turn]))
            })
        };
        (re, im) = (0..n).map(combined).unzip();
    }
    [re, im]
}
