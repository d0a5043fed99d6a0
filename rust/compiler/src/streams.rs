//! The host's side of the items' random-number streams.
//!
//! The generator is L'Ecuyer's MRG32k3a. A state is `.Random.seed[2:7]`: three words for each of its two components,
//! oldest first. Each item starts 2^127 steps after the one before, as with `parallel::nextRNGStream()`.
//! `routines/random/stream.cl` is the device's side.

use nalgebra::{Matrix3, Vector3};
use std::array::from_fn;
use std::iter::successors;
use std::sync::LazyLock;

const MODULI: [u128; 2] = [4_294_967_087, 4_294_944_443];
const STREAM_LENGTH_BITS: usize = 127;
/// The device takes one jump for each digit of an item's number, or of a number of steps.
const DIGIT_BITS: usize = 5;
const DIGITS: usize = 31_usize.div_ceil(DIGIT_BITS);

/// A number of steps of the generator, as a matrix for each component. Its products fit before they are reduced.
#[derive(Clone, Copy)]
struct Jump([Matrix3<u128>; 2]);

const STEP: Jump = Jump([
    Matrix3::new(0, 1, 0, 0, 0, 1, MODULI[0] - 810_728, 1_403_580, 0),
    Matrix3::new(0, 1, 0, 0, 0, 1, MODULI[1] - 1_370_589, 0, 527_612),
]);

/// Entry `bit` skips 2^`bit` streams.
static STREAM_JUMPS: LazyLock<Vec<Jump>> = LazyLock::new(|| {
    let powers_of_two = successors(Some(STEP), |jump| Some(jump.then(jump)));
    powers_of_two.skip(STREAM_LENGTH_BITS).take(u64::BITS as usize).collect()
});

/// For steps and then for streams, each place of a number and each digit there: the two row-major matrices that skip so
/// many.
static DIGIT_JUMPS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let multiples = |unit: Jump| {
        successors(Some(Jump([Matrix3::identity(); 2])), move |jump| Some(jump.then(&unit))).take(1 << DIGIT_BITS)
    };
    let units = |first| successors(Some(first), |jump: &Jump| Some(jump.then(jump))).step_by(DIGIT_BITS).take(DIGITS);
    let jumps = [STEP, STREAM_JUMPS[0]].into_iter().flat_map(units).flat_map(multiples);
    jumps.flat_map(|jump| jump.0).flat_map(|matrix| matrix.transpose().data.0).flatten().map(|it| it as u32).collect()
});

impl Jump {
    fn then(&self, next: &Self) -> Self {
        Self(from_fn(|component| (next.0[component] * self.0[component]).map(|it| it % MODULI[component])))
    }

    fn apply(&self, state: [u32; 6]) -> [u32; 6] {
        let moved = [0, 1]
            .map(|component| self.0[component] * Vector3::<u128>::from_fn(|k, _| state[3 * component + k].into()));
        from_fn(|word| (moved[word / 3][word % 3] % MODULI[word / 3]) as u32)
    }
}

/// The buffer that `start_stream` reads on the device: the jumps, and then the state of the first item or of each.
pub fn table(states: &[u32]) -> Vec<u32> {
    [&DIGIT_JUMPS, states].concat()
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
    let modulus = MODULI[0] as f64;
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
    fn table_holds_row_major_jumps_and_the_state() {
        let table = table(&FIRST);
        let (jumps, state) = table.split_at((2 * 18 * DIGITS) << DIGIT_BITS);
        assert_eq!(state, FIRST);
        let jump =
            |words: &[u32]| Jump(from_fn(|part| Matrix3::from_fn(|row, k| words[9 * part + 3 * row + k].into())));
        let jumps: Vec<_> = jumps.chunks(18).map(jump).collect();
        let (of_steps, of_streams) = jumps.split_at(DIGITS << DIGIT_BITS);
        for (entry, jump) in of_streams.iter().enumerate() {
            let (place, digit) = (entry >> DIGIT_BITS, entry as u64 % (1 << DIGIT_BITS));
            assert_eq!(jump.apply(FIRST), of_item(FIRST, digit << (place * DIGIT_BITS)));
        }
        assert_eq!(of_steps[35].apply(FIRST), (0..96).fold(FIRST, |state, _| STEP.apply(state)));
    }
}
