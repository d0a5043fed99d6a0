//! How the text of either IR spells constants and the variants of enums.

use crate::arena::Table;
use crate::ir::{Const, Prim};
use crate::syntax::{NA_INTEGER, NA_REAL};
use std::fmt::Debug;

pub const NAMED_CONSTANTS: [(&str, Const); 7] = [
    ("true", Const::Bool(true)),
    ("false", Const::Bool(false)),
    ("na_int", Const::Int(NA_INTEGER)),
    ("na", Const::Double(NA_REAL.to_bits())),
    ("nan", Const::Double(f64::NAN.to_bits())),
    ("inf", Const::Double(f64::INFINITY.to_bits())),
    ("-inf", Const::Double(f64::NEG_INFINITY.to_bits())),
];

pub fn snake_case(name: &str) -> impl Iterator<Item = char> {
    let letters = name.char_indices();
    letters.flat_map(|(at, c)| (at > 0 && c.is_uppercase()).then_some('_').into_iter().chain(c.to_lowercase()))
}

/// Runs of letters, digits and underscores, each with the character that ends it.
fn pieces(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_sign = |c: char| !c.is_alphanumeric() && c != '_';
    text.split_inclusive(is_sign).map(move |piece| piece.split_at(piece.trim_end_matches(is_sign).len()))
}

/// A variant as Rust writes it, but in lower case and with bare numbers for ids: `extent(0, 1)`.
pub fn word(variant: impl Debug) -> String {
    let written = format!("{variant:?}").replace(" { ", "(").replace(" }", ")").replace(": ", ":");
    let (mut word, mut is_in_id) = (String::new(), false);
    for (run, sign) in pieces(&written) {
        let was_in_id = std::mem::replace(&mut is_in_id, run.ends_with("Id"));
        if !is_in_id && sign != ":" {
            word.extend(snake_case(run).chain(sign.chars().filter(|&c| !was_in_id && c != '[' && c != ']')));
        }
    }
    word
}

pub fn prim(prim: Prim) -> String {
    match prim {
        Prim::Routine(routine) => format!("routine {}", routine.name()),
        Prim::Math(function) => word(function),
        Prim::Mark(mark) => word(mark),
        Prim::Convert(to) => word(to),
        _ => word(prim),
    }
}

/// It keeps all the bits.
pub fn constant(constant: Const) -> String {
    match (NAMED_CONSTANTS.iter().find(|named| named.1 == constant), constant) {
        (Some(&(name, _)), _) => name.into(),
        (_, Const::Double(bits)) if f64::from_bits(bits).is_nan() => format!("{bits:#x}"),
        (_, Const::Long(value)) => format!("{value}L"),
        (_, Const::Stream(_)) => word(constant),
        _ => constant.to_string(),
    }
}

/// Numbers the names of values and of blocks, as in `v12` and `b3`, in the order that they appear.
pub fn renumber(text: &str) -> String {
    renumber_with(&renumber_with(text, 'v'), 'b')
}

fn renumber_with(text: &str, prefix: char) -> String {
    let (mut numbers, mut renumbered) = (Table::default(), String::with_capacity(text.len()));
    for (run, sign) in pieces(text) {
        let next = numbers.len();
        match run.strip_prefix(prefix).and_then(|it| it.parse::<u32>().ok()) {
            Some(old) => renumbered += &format!("{prefix}{}{sign}", numbers.entry(old).or_insert(next)),
            None => renumbered.extend([run, sign]),
        }
    }
    renumbered
}

/// `results = head operands`, with no space to spare.
pub fn line(results: &[String], head: &str, operands: &[String]) -> String {
    let assigned = if results.is_empty() { String::new() } else { results.join(", ") + " = " };
    format!("{assigned}{head} {}", operands.join(", ")).trim_end().into()
}
