//! Building bulk operations, and the loops that they stand for.

use super::builder::Costly;
use super::method::PARITY;
use super::*;

impl Builder {
    pub fn bulk(&self, method: Method, operands: Vec<ValueId>) -> Vec<ValueId> {
        let extents = method.extents(&operands).into_iter();
        let (count, length) =
            (operands[0], extents.reduce(|rows, columns| self.area(rows, columns)).expect("it has one"));
        if let Some(results) = method.is_algebra().then(|| self.unrolled_algebra(method, &operands, length)).flatten() {
            return results;
        }
        let array = |element, length, range| self.result(self.array_type(element, length), range);
        let up_to = |limit| Range::new(1, self.range(limit).high.max(2));
        let result = |(at, &ty): (usize, &Type)| match (method, at) {
            (Method::Lu, 1) | (Method::Kept, 0) => array(Scalar::Int, count, self.places(count)),
            (Method::Lu, 2) => self.result(ty, PARITY),
            (Method::Pool, 0) => array(Scalar::Int, length, up_to(count)),
            (Method::Places, 0) => array(Scalar::Int, length, up_to(operands[2])),
            _ if ty.is_array() => array(Scalar::Double, length, Range::ANY),
            _ => self.result(ty, Range::ANY),
        };
        self.once(Costly::Bulk(method), &operands, || {
            let results: Vec<_> = method.signature()[1].iter().enumerate().map(result).collect();
            self.push(Op::Bulk(Bulk { method, operands: operands.clone(), results: results.clone() }));
            results
        })
    }

    /// The same as loops, whose inner ones lanes can share if there are any.
    pub fn bulk_in_loops(&self, method: Method, operands: &[ValueId], has_lanes: bool) -> Vec<ValueId> {
        match (method, operands) {
            _ if method.is_algebra() => self.algebra_in_loops(method, operands, has_lanes),
            (Method::Fourier, &[length, re, im, cosines, sines]) => self.fourier(length, [re, im], [cosines, sines]),
            (Method::Pool, &[n, places, size]) => vec![self.taken_from_pool(n, places, size)],
            _ => unreachable!("a pass makes the others, and only for a routine"),
        }
    }

    fn taken_from_pool(&self, n: ValueId, places: ValueId, size: ValueId) -> ValueId {
        let pool = self.tabulate(n, |place| self.add(place, 1));
        self.scan(size, &[(pool, self.range(pool))], |turn, state| {
            let last = self.sub(self.sub(n, 1), turn);
            let place = self.clamp(self.sub(self.max(self.get(places, turn), 1), 1), 0, last);
            let taken = self.get(state[0], place);
            (vec![self.update(state[0], place, self.get(state[0], last))], vec![taken])
        })[1]
    }
}
