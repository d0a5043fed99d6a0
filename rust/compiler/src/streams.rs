//! The host's side of the items' random-number streams.
//!
//! The generator is L'Ecuyer's MRG32k3a. A state is `.Random.seed[2:7]`: three words for each of its two components,
//! oldest first. Each item starts 2^127 steps after the one before, as with `parallel::nextRNGStream()`.
//! `routines/random/stream.cl` is the device's side.

use std::array::from_fn;
use std::iter::successors;
use std::sync::LazyLock;

const MODULI: [u32; 2] = [4_294_967_087, 4_294_944_443];
const STREAM_LENGTH_BITS: usize = 127;
/// The device takes one jump for each digit of an item's number, which is an `int`.
const DIGIT_BITS: usize = 5;
const DIGITS: usize = 31_usize.div_ceil(DIGIT_BITS);

/// A number of steps of the generator, as a matrix for each component.
#[derive(Clone, Copy)]
struct Jump([[[u32; 3]; 3]; 2]);

const STEP: Jump = Jump([
    [[0, 1, 0], [0, 0, 1], [MODULI[0] - 810_728, 1_403_580, 0]],
    [[0, 1, 0], [0, 0, 1], [MODULI[1] - 1_370_589, 0, 527_612]],
]);

const STAY: Jump = Jump([[[1, 0, 0], [0, 1, 0], [0, 0, 1]]; 2]);

/// Entry `bit` skips 2^`bit` streams.
static STREAM_JUMPS: LazyLock<Vec<Jump>> = LazyLock::new(|| {
    let powers_of_two = successors(Some(STEP), |jump| Some(jump.then(jump)));
    powers_of_two.skip(STREAM_LENGTH_BITS).take(u64::BITS as usize).collect()
});

/// For each place of an item's number and each digit there, the two row-major matrices that skip so many streams.
static DIGIT_JUMPS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let multiples = |unit| successors(Some(STAY), move |jump| Some(jump.then(unit))).take(1 << DIGIT_BITS);
    let jumps = STREAM_JUMPS.iter().step_by(DIGIT_BITS).take(DIGITS).flat_map(multiples);
    jumps.flat_map(|jump| jump.0).flatten().flatten().collect()
});

impl Jump {
    fn then(&self, next: &Self) -> Self {
        Self(from_fn(|component| {
            let matrix = self.0[component];
            next.0[component]
                .map(|row| from_fn(|column| dot(row, matrix.map(|other| other[column]), MODULI[component])))
        }))
    }

    fn apply(&self, state: [u32; 6]) -> [u32; 6] {
        from_fn(|word| {
            let (component, row) = (word / 3, word % 3);
            dot(self.0[component][row], from_fn(|k| state[3 * component + k]), MODULI[component])
        })
    }
}

fn dot(left: [u32; 3], right: [u32; 3], modulus: u32) -> u32 {
    let sum: u128 = left.into_iter().zip(right).map(|(a, b)| u128::from(a) * u128::from(b)).sum();
    (sum % u128::from(modulus)) as u32
}

/// The buffer that `stream_of_item` reads on the device: the first item's state, then the jumps of the digits.
pub fn table(first: [u32; 6]) -> Vec<u32> {
    [&first[..], &DIGIT_JUMPS].concat()
}

/// The state that an item starts from. Items count from 0.
pub fn of_item(first: [u32; 6], item: u64) -> [u32; 6] {
    let jumps = STREAM_JUMPS.iter().enumerate().filter(|(bit, _)| (item >> bit) & 1 == 1);
    jumps.fold(first, |state, (_, jump)| jump.apply(state))
}

/// One step of the generator: R's `runif(1)`.
pub fn uniform(state: &mut [u32; 6]) -> f64 {
    *state = STEP.apply(*state);
    let difference = f64::from(state[2]) - f64::from(state[5]);
    let modulus = f64::from(MODULI[0]);
    let wrapped = if difference > 0.0 { difference } else { difference + modulus };
    // R multiplies by the reciprocal, which rounds differently from a division.
    wrapped * (modulus + 1.0).recip()
}

#[cfg(test)]
mod tests {
    use super::*;

    // Expected values are from R 4.2.2, after set.seed(1, kind = "L'Ecuyer-CMRG").
    const FIRST: [u32; 6] = [1280795612, 4125696813, 3852956682, 3691408899, 4072619880, 1489374793];

    #[test]
    fn uniform_is_runif() {
        let mut state = FIRST;
        let draws: [f64; 3] = from_fn(|_| uniform(&mut state));
        assert_eq!(draws, [0.6775328286287442, 0.4273457228876442, 0.9103805304875483]);
        assert_eq!(state, [471000765, 1803868724, 1257461568, 1855986652, 4263399996, 1642374239]);
    }

    #[test]
    fn items_follow_next_rng_stream() {
        assert_eq!(of_item(FIRST, 0), FIRST);
        assert_eq!(of_item(FIRST, 1), [4246464, 4063011236, 3823334500, 1620595781, 533443421, 594164961]);
        assert_eq!(of_item(FIRST, 2), [317200966, 4111358687, 3963491408, 4008664794, 3440239341, 3686943199]);
        assert_eq!(of_item(FIRST, 100_000), [3604129869, 1654252410, 1523924338, 3087012937, 664718230, 101976247]);
    }

    #[test]
    fn table_holds_the_state_and_row_major_jumps() {
        let table = table(FIRST);
        let (state, jumps) = table.split_at(6);
        assert_eq!(state, FIRST);
        assert_eq!(jumps.len(), (18 * DIGITS) << DIGIT_BITS);
        for (entry, words) in jumps.chunks(18).enumerate() {
            let (place, digit) = (entry >> DIGIT_BITS, entry as u64 % (1 << DIGIT_BITS));
            let jump = Jump(from_fn(|component| from_fn(|row| from_fn(|k| words[9 * component + 3 * row + k]))));
            assert_eq!(jump.apply(FIRST), of_item(FIRST, digit << (place * DIGIT_BITS)));
        }
    }
}
