//! Each width of vector that this processor has computes what Rust does.

use jit::{Address, Builder, Code, Condition, Lanes, Op, Rounding, Stored, Type, Value};

const AWKWARD: [f64; 16] =
    [0.0, -0.0, 1.0, -1.0, 0.5, 1.5, 2.5, -2.5, 1e-310, 1e300, -1e300, 7.25, 3e15, f64::INFINITY, f64::NAN, -9.0];

/// Runs `write` on each pair of awkward numbers, one at a time and then in vectors.
fn agrees(write: impl Fn(&Builder, Value, Value) -> Value, expected: impl Fn(f64, f64) -> f64) {
    let (xs, ys): (Vec<f64>, Vec<f64>) = AWKWARD.iter().flat_map(|&x| AWKWARD.map(|y| (x, y))).unzip();
    for (lanes, ty) in [2, 4, 8].map(Lanes::up_to).into_iter().flat_map(|it| [(it, Type::Double), (it, Type::Doubles)])
    {
        let builder = Builder::new(lanes);
        let at = |word: i32| Address {
            base: builder.argument(Type::Long, 8 * word),
            index: builder.long(0),
            stored: Stored::AsItIs,
        };
        builder.store(at(2), write(&builder, builder.load(ty, at(0)), builder.load(ty, at(1))));
        let zero = builder.long(0);
        let code = Code::new(&builder.finish(zero)).unwrap();
        let mut found = vec![0.0; xs.len()];
        for first in (0..xs.len()).step_by(if ty.is_vector() { lanes as usize } else { 1 }) {
            let mut frame =
                [xs[first..].as_ptr(), ys[first..].as_ptr(), found[first..].as_mut_ptr()].map(|it| it as u64);
            // SAFETY: the frame has the three addresses that the function reads, each with a whole vector behind it.
            unsafe { (code.entry)(frame.as_mut_ptr()) };
        }
        for ((&x, &y), found) in xs.iter().zip(&ys).zip(found) {
            let expected = expected(x, y);
            let is_same = found.to_bits() == expected.to_bits() || (found.is_nan() && expected.is_nan());
            assert!(is_same, "{x} and {y} give {found}, not {expected}, as {ty:?} with {lanes:?}");
        }
    }
}

#[test]
fn arithmetic_rounds_as_it_is_written() {
    agrees(|b, x, y| b.apply(Op::Sub, &[b.apply(Op::Mul, &[x, y]), x]), |x, y| x * y - x);
    agrees(|b, x, y| b.apply(Op::Div, &[b.apply(Op::Add, &[x, y]), y]), |x, y| (x + y) / y);
    agrees(|b, x, y| b.apply(Op::Fma, &[x, y, x]), |x, y| x.mul_add(y, x));
    agrees(|b, x, _| b.apply(Op::Sqrt, &[x]), |x, _| x.sqrt());
}

#[test]
fn roundings_keep_signs_and_ties() {
    agrees(|b, x, _| b.apply(Op::Round(Rounding::Nearest), &[x]), |x, _| x.round_ties_even());
    agrees(|b, x, _| b.apply(Op::Round(Rounding::Down), &[x]), |x, _| x.floor());
    agrees(|b, x, _| b.apply(Op::Round(Rounding::Up), &[x]), |x, _| x.ceil());
    agrees(|b, x, _| b.apply(Op::Round(Rounding::TowardsZero), &[x]), |x, _| x.trunc());
}

#[test]
fn only_one_condition_holds_of_nan() {
    let holds = |condition, x: f64, y: f64| match condition {
        Condition::Less => x < y,
        Condition::LessEqual => x <= y,
        Condition::Equal => x == y,
        Condition::Unordered => x.is_nan() || y.is_nan(),
    };
    for it in [Condition::Less, Condition::LessEqual, Condition::Equal, Condition::Unordered] {
        agrees(|b, x, y| b.select(b.compare(it, x, y), x, y), |x, y| if holds(it, x, y) { x } else { y });
        agrees(|b, x, y| b.select(b.not(b.compare(it, x, y)), x, y), |x, y| if holds(it, x, y) { y } else { x });
    }
}

#[test]
fn more_values_than_registers_are_spilled() {
    let write = |b: &Builder, x, y| {
        let terms: Vec<_> = std::iter::successors(Some(x), |&it| Some(b.apply(Op::Add, &[it, y]))).take(80).collect();
        terms.into_iter().rev().reduce(|sum, term| b.apply(Op::Sub, &[term, sum])).unwrap()
    };
    agrees(write, |x, y| {
        let terms: Vec<_> = std::iter::successors(Some(x), |it| Some(it + y)).take(80).collect();
        terms.into_iter().rev().reduce(|sum, term| term - sum).unwrap()
    });
}
