//! Data of few different values, such as genotypes, scores and flags, as one byte for each 8-byte word. A host reads its
//! memory faster than it can send it.

use crate::copy::{Source, WORD_BYTES, fetch_ahead};
use crate::numbers::Blank;
use compiler::syntax::NA_REAL;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

const QUIET_BIT: u64 = 1 << 51;
const LINE_WORDS: usize = 8;
const SAMPLED_LINES: u64 = 64;
/// So many words have different codes under one multiplier in seven.
const MOST_WORDS: usize = 32;
const MULTIPLIERS_TRIED: u64 = 200;

pub(crate) struct Palette {
    /// By code.
    pub words: [u64; 256],
    multiplier: u64,
    has_missed: AtomicBool,
}

impl Palette {
    /// Going by a sample. That easily misses `NA`, so both its forms are among the words in any case.
    pub fn guess(source: Source) -> Option<Palette> {
        let (count, mut found) = (source.words()?, vec![NA_REAL.to_bits(), NA_REAL.to_bits() ^ QUIET_BIT]);
        // Even steps could meet the same few places of a pattern that repeats, as a grid's does.
        for first in (0..SAMPLED_LINES).map(|line| (scrambled(line) % count.max(1) as u64) as usize) {
            let line = source.parts(first * WORD_BYTES, LINE_WORDS.min(count - first) * WORD_BYTES);
            for word in line.flat_map(|part| part.as_chunks().0).map(|it| u64::from_ne_bytes(*it)) {
                found.extend((!found.contains(&word)).then_some(word));
            }
            if found.len() > MOST_WORDS {
                return None;
            }
        }
        (0..MULTIPLIERS_TRIED)
            .map(|seed| Palette::with(&found, scrambled(seed) | 1))
            .find(|it| found.iter().all(|word| it.words.contains(word)))
    }

    fn with(words: &[u64], multiplier: u64) -> Palette {
        let mut palette = Palette { words: [words[0]; 256], multiplier, has_missed: false.into() };
        for &word in words {
            palette.words[usize::from(palette.code(word))] = word;
        }
        palette
    }

    fn code(&self, word: u64) -> u8 {
        (word.wrapping_mul(self.multiplier) >> 56) as u8
    }

    /// Fills `codes` for the words from number `first` on.
    pub fn encode(&self, source: Source, first: usize, mut codes: &mut Blank) {
        if self.has_missed() {
            return;
        }
        let mut wrong_bits = 0;
        let mut encode = |words: &[[u8; WORD_BYTES]], codes: &mut Blank| {
            for (word, place) in words.iter().map(|it| u64::from_ne_bytes(*it)).zip(codes) {
                wrong_bits |= word ^ self.words[usize::from(*place.write(self.code(word)))];
            }
        };
        for words in source.parts(first * WORD_BYTES, codes.len() * WORD_BYTES).map(|it| it.as_chunks().0) {
            let own = codes.split_off_mut(..words.len()).expect("each word has a place");
            let ((lines, rest), (places, rest_places)) =
                (words.as_chunks::<LINE_WORDS>(), own.as_chunks_mut::<LINE_WORDS>());
            for (line, places) in lines.iter().zip(places) {
                fetch_ahead(line.as_flattened());
                encode(line, places);
            }
            encode(rest, rest_places);
        }
        if wrong_bits != 0 {
            self.has_missed.store(true, Relaxed);
        }
    }

    /// Whether it has met a word that it lacks. No codes count then.
    pub fn has_missed(&self) -> bool {
        self.has_missed.load(Relaxed)
    }
}

fn scrambled(number: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&number.to_ne_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numbers::bytes_of;
    use std::mem::MaybeUninit;

    #[test]
    fn a_grid_has_too_many_values() {
        let grid: Vec<f64> = (0..1 << 16).map(|at| f64::from(at % 256)).collect();
        assert!(Palette::guess(Source::whole(bytes_of(&grid))).is_none());
    }

    #[test]
    fn keeps_every_bit_and_notices_any_other() {
        let mut values = [1.0, 0.0, f64::NAN].repeat(5000);
        (values[77], values[78]) = (NA_REAL, f64::from_bits(NA_REAL.to_bits() ^ QUIET_BIT));
        let decoded = |values: &[f64]| {
            let (source, mut codes) = (Source::whole(bytes_of(values)), vec![MaybeUninit::new(0); values.len() - 3]);
            let palette = Palette::guess(source).unwrap();
            palette.encode(source, 3, &mut codes);
            // SAFETY: every byte began as 0.
            let words = codes.iter().map(|code| palette.words[usize::from(unsafe { code.assume_init() })]);
            (!palette.has_missed()).then(|| words.collect::<Vec<_>>())
        };
        assert_eq!(decoded(&values), Some(values[3..].iter().map(|it| it.to_bits()).collect()));
        for place in [100, values.len() - 1] {
            let mut values = values.clone();
            values[place] = -0.0;
            assert_eq!(decoded(&values), None);
        }
    }
}
