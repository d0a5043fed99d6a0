//! The arithmetic of each reduction, written once for unrolled loops, kernels and the interpreter.

use super::extended::{Rounding, Wide};
use super::{Arithmetic, Builder, Const, Gather, Math, Operator, Prim, Scalar, ValueId};

impl Gather {
    pub fn operator(self) -> Option<Operator> {
        match self {
            Gather::Reduce(operator) | Gather::Scan(operator) | Gather::Histogram(operator) => Some(operator),
            _ => None,
        }
    }

    pub fn is_reduction(self) -> bool {
        !matches!(self, Gather::Collect | Gather::Filter | Gather::Scan(_) | Gather::Histogram(_))
    }

    /// Whether lanes may each take some turns, and combine their states.
    pub fn may_be_shared(self) -> bool {
        !matches!(self, Gather::Filter | Gather::InOrder(_))
    }

    /// The state before any turn.
    pub fn start<A: Arithmetic>(self, with: &A, element: Scalar) -> Vec<A::Value> {
        let zero = Const::whole(element, 0);
        let state = match self {
            Gather::Reduce(operator) | Gather::Scan(operator) => return operator.neutral(with, element),
            Gather::Count => vec![Const::Int(0)],
            Gather::Sum | Gather::InOrder(_) => vec![zero, zero],
            Gather::WhichMin => vec![Const::double(f64::NAN), Const::Int(-1)],
            _ => vec![zero],
        };
        state.into_iter().map(|constant| with.constant(constant)).collect()
    }

    /// The state after turn 0, with less arithmetic than a step from the start.
    pub fn first<A: Arithmetic>(self, with: &A, operands: &[A::Value]) -> Vec<A::Value> {
        let start = self.start(with, with.scalar(operands[0]));
        match self {
            Gather::Sum | Gather::InOrder(_) => {
                vec![with.prim(Prim::Add, &[operands[0], start[0]]), operands.get(1).copied().unwrap_or(start[1])]
            }
            Gather::Min | Gather::Max if with.scalar(operands[0]) != Scalar::Double => operands.to_vec(),
            _ => self.step(with, &start, operands, with.constant(Const::Int(0))),
        }
    }

    pub fn step<A: Arithmetic>(
        self,
        with: &A,
        state: &[A::Value],
        operands: &[A::Value],
        index: A::Value,
    ) -> Vec<A::Value> {
        let value = operands[0];
        match self {
            Gather::Count => self.combine(with, state, &[with.prim(Prim::Convert(Scalar::Int), operands)]),
            Gather::Sum => two_sum(with, state, value),
            Gather::Dot => vec![with.prim(Prim::Fma, &[value, operands[1], state[0]])],
            Gather::InOrder(format) => {
                let long = Rounding { with, format };
                long.state(long.add(Wide::from_parts(state), Wide::from_parts(operands)))
            }
            Gather::WhichMin => {
                // The best is NaN until there is one, and then no comparison with it holds.
                let is_number = with.prim(Prim::Equal, &[value, value]);
                let no_better = with.prim(Prim::LessEqual, &[state[0], value]);
                let better = with.prim(Prim::And, &[is_number, with.prim(Prim::Not, &[no_better])]);
                choose(with, better, &[value, index], state)
            }
            _ => self.combine(with, state, operands),
        }
    }

    /// The state of two runs of turns together.
    pub fn combine<A: Arithmetic>(self, with: &A, a: &[A::Value], b: &[A::Value]) -> Vec<A::Value> {
        let pair = |prim, at: usize| with.prim(prim, &[a[at], b[at]]);
        match self {
            Gather::Reduce(operator) | Gather::Scan(operator) => operator.apply(with, a, b),
            Gather::Count | Gather::Dot => vec![pair(Prim::Add, 0)],
            Gather::Sum => two_sum(with, &[a[0], pair(Prim::Add, 1)], b[0]),
            Gather::WhichMin => {
                let b_is_empty = with.prim(Prim::Less, &[b[1], with.constant(Const::Int(0))]);
                let first_of_tie = with.prim(Prim::And, &[pair(Prim::Equal, 0), pair(Prim::Less, 1)]);
                let a_wins = with.prim(Prim::Or, &[pair(Prim::Less, 0), first_of_tie]);
                choose(with, with.prim(Prim::Or, &[a_wins, b_is_empty]), a, b)
            }
            Gather::Collect | Gather::Filter | Gather::Histogram(_) | Gather::InOrder(_) => {
                unreachable!("it has no such states")
            }
        }
    }

    pub fn finish<V: Copy>(self, state: &[V]) -> Vec<V> {
        match self {
            Gather::WhichMin => vec![state[1]],
            _ => state.to_vec(),
        }
    }
}

/// Knuth's error-free sum: the second part of the state gathers what each addition rounds away.
fn two_sum<A: Arithmetic>(with: &A, state: &[A::Value], term: A::Value) -> Vec<A::Value> {
    let sum = with.prim(Prim::Add, &[state[0], term]);
    let lost = with.prim(Prim::SumError, &[state[0], term, sum]);
    vec![sum, with.prim(Prim::Add, &[state[1], lost])]
}

fn choose<A: Arithmetic>(with: &A, test: A::Value, a: &[A::Value], b: &[A::Value]) -> Vec<A::Value> {
    std::iter::zip(a, b).map(|(&a, &b)| with.prim(Prim::Select, &[test, a, b])).collect()
}

impl Builder {
    pub fn refine(&self, plain: ValueId, precise: ValueId) -> ValueId {
        self.prim(Prim::Refine, &[plain, precise])
    }

    pub fn rarely(&self, condition: ValueId) -> ValueId {
        self.prim(Prim::Rarely, &[condition])
    }

    /// The worth of a double's last digit.
    pub fn last_digit(&self, value: ValueId) -> ValueId {
        self.mul(self.binade(value), f64::EPSILON)
    }

    /// The greatest power of two up to a double's size.
    pub fn binade(&self, value: ValueId) -> ValueId {
        self.prim(Prim::Binade, &[value, self.of(0.0)])
    }

    /// Whether a double is a multiple of 2^-8, as counts and their halves are. Sums of such numbers are exact.
    pub fn is_coarse(&self, value: ValueId) -> ValueId {
        let scaled = self.mul(value, 256.0);
        self.eq(self.math(Math::Round, scaled), scaled)
    }
}
