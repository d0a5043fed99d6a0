//! R's strings as UTF-8, and back.
//!
//! A string that is not valid in its encoding has no such form. Each of its bytes beyond ASCII is held as a character
//! for private use, so that it differs from all other strings, and returns to R as it was.

use super::ffi::{self, cetype_t};
use super::jump::guarded;
use super::{Object, Type};
use compiler::syntax::Name;
use std::ffi::CStr;

/// The character that holds a byte is this, plus 256 times the place of the string's encoding, plus the byte.
const HOLDERS: u32 = 0x10_FC00;
const ENCODINGS: [cetype_t; 4] = [cetype_t::CE_NATIVE, cetype_t::CE_UTF8, cetype_t::CE_LATIN1, cetype_t::CE_BYTES];

impl Object {
    /// Of one of R's strings.
    pub(super) fn text(&self) -> Name {
        let string = self.raw_of(&[Type::CHARSXP]);
        // SAFETY: the type was checked, and the bytes end in a zero and live while the string is held.
        let stored = unsafe { CStr::from_ptr(ffi::R_CHAR(string)) }.to_bytes();
        if stored.is_ascii() {
            return str::from_utf8(stored).expect("ASCII is UTF-8").into();
        }
        // SAFETY: the type was checked.
        let encoding = unsafe { ffi::Rf_getCharCE(string) };
        let held = || stored.iter().map(|&byte| holder_of(byte, encoding)).collect::<String>().into();
        if encoding == cetype_t::CE_BYTES {
            return held();
        }
        // SAFETY: the result ends in a zero, and lives until the `.Call` returns.
        let translated = unsafe { CStr::from_ptr(guarded(|| ffi::Rf_translateCharUTF8(string))) }.to_bytes();
        // R writes a byte that it cannot translate as `<ff>`.
        let [before, after] = [stored, translated].map(|bytes| bytes.iter().filter(|&&byte| byte == b'<').count());
        match str::from_utf8(translated) {
            Ok(text) if before == after && held_encoding(text).is_none() => text.into(),
            _ => held(),
        }
    }

    /// One of R's strings, or its `NA`.
    pub(super) fn of_text(text: Option<&str>) -> Self {
        match text {
            // SAFETY: R set this constant when it started.
            None => Self::from_r(|| unsafe { ffi::R_NaString }),
            Some(text) => match held_encoding(text) {
                Some(encoding) => Self::of_encoded(&with_bytes(text, |it| vec![it]), encoding),
                None => Self::of_encoded(text.as_bytes(), cetype_t::CE_UTF8),
            },
        }
    }

    fn of_encoded(bytes: &[u8], encoding: cetype_t) -> Self {
        let length = bytes.len().try_into().expect("a string fits in R");
        // SAFETY: R copies `length` bytes.
        Self::from_r(|| unsafe { ffi::Rf_mkCharLenCE(bytes.as_ptr().cast(), length, encoding) })
    }
}

/// For a message, which must be valid: a held byte is shown as R shows it.
pub(super) fn readable(text: &str) -> String {
    String::from_utf8(with_bytes(text, |byte| format!("<{byte:02x}>").into_bytes()))
        .expect("only characters were swapped")
}

fn holder_of(byte: u8, encoding: cetype_t) -> char {
    let holder = HOLDERS + 256 * encoding as u32 + u32::from(byte);
    if byte.is_ascii() { byte.into() } else { char::from_u32(holder).expect("it is a character") }
}

fn byte_in(holder: char) -> Option<(u8, cetype_t)> {
    let [.., place, byte] = u32::from(holder).checked_sub(HOLDERS)?.to_be_bytes();
    (!byte.is_ascii()).then(|| (byte, ENCODINGS[usize::from(place)]))
}

/// That of a text that holds bytes.
fn held_encoding(text: &str) -> Option<cetype_t> {
    text.chars().find_map(byte_in).map(|(_, encoding)| encoding)
}

/// The text's UTF-8, with what `write` makes of each held byte in its place.
fn with_bytes(text: &str, write: impl Fn(u8) -> Vec<u8>) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match byte_in(character) {
            Some((byte, _)) => bytes.extend(write(byte)),
            None => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}
