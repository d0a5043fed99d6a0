//! The fast Fourier transform as loops, in Stockham's ordering, with a stage for each prime factor of the length.
//!
//! After a stage, place `frequency * stride + offset` holds that frequency of every stride-th value from `offset` on.

use super::*;

const FACTORS: Range = Range::new(1, MAX_LENGTH as i64);

impl Builder {
    pub(super) fn fourier(&self, n: ValueId, parts: [ValueId; 2], turns: [ValueId; 2]) -> Vec<ValueId> {
        let parts = parts.map(|part| self.tabulate(n, |at| self.get(part, at)));
        self.branch(self.lt(1, n), |has_stages| {
            if !has_stages {
                return parts.into();
            }
            let mut open = self.open_loop(None);
            let parts = parts.map(|part| self.carry(&mut open, part, self.ty(part), Range::ANY));
            let span = self.carry(&mut open, self.max(n, 1), Type::Scalar(Scalar::Int), FACTORS);
            let radix = self.least_factor(span);
            let stride = self.max(self.div(span, radix), 1);
            let next = self.reduce_in_loop(n, |at| {
                self.combined(n, at, [stride, radix], parts, turns).map(|it| (Gather::Collect, vec![it])).into()
            });
            self.close_loop(open, vec![next[0][0], next[1][0], stride], Some(self.lt(1, stride))).carried[..2].into()
        })
    }

    fn least_factor(&self, number: ValueId) -> ValueId {
        let mut open = self.open_loop(None);
        let tried = self.carry(&mut open, self.of(2), Type::Scalar(Scalar::Int), FACTORS);
        let fails = self.and(self.ne(self.rem(number, tried), 0), self.lt(tried, number));
        let next = self.select(fails, self.min(self.add(tried, 1), MAX_LENGTH), tried);
        self.close_loop(open, vec![next], Some(fails)).carried[0]
    }

    fn combined(
        &self,
        n: ValueId,
        at: ValueId,
        [stride, radix]: [ValueId; 2],
        parts: [ValueId; 2],
        turns: [ValueId; 2],
    ) -> [ValueId; 2] {
        let offset = self.rem(at, stride);
        let angle = self.sub(at, offset);
        let start = self.rem(
            self.mul(self.convert(Scalar::Long, angle), self.convert(Scalar::Long, radix)),
            self.convert(Scalar::Long, n),
        );
        let from = self.add(self.convert(Scalar::Int, start), offset);
        let [re, im] = parts.map(|part| (self.get(part, from), Range::ANY));
        let sums = self.scan(self.sub(radix, 1), &[re, im, (self.of(0), Range::LENGTH)], |q, state| {
            let beyond = self.sub(angle, self.sub(n, state[2]));
            let turn = self.clamp(self.select(self.lt(beyond, 0), self.add(beyond, n), beyond), 0, MAX_LENGTH);
            let [x, y] = parts.map(|part| self.get(part, self.add(from, self.mul(self.add(q, 1), stride))));
            let [cosine, sine] = turns.map(|table| self.get(table, turn));
            let re = self.add(state[0], self.sub(self.mul(x, cosine), self.mul(y, sine)));
            (vec![re, self.add(state[1], self.add(self.mul(x, sine), self.mul(y, cosine))), turn], vec![])
        });
        [sums[0], sums[1]]
    }
}
