//! Cuts the text of either IR into tokens, and reads what the two have in common.

use super::words::{NAMED_CONSTANTS, snake_case};
use crate::ir::{Const, Prim};
use crate::routines::Routine;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor, value::Error};

pub type Result<T = ()> = std::result::Result<T, Error>;

/// Each of these is a token, and so is any run of other characters.
const SIGNS: [char; 12] = ['(', ')', '[', ']', '{', '}', ',', '=', ':', '<', '&', '|'];
const LINE_END: &str = "\n";

pub struct Tokens<'a> {
    /// Each with its line. No line is empty.
    all: Vec<(&'a str, usize)>,
    at: usize,
}

pub fn fail<T>(message: impl std::fmt::Display) -> Result<T> {
    Err(de::Error::custom(message))
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut all = Vec::new();
        for (number, line) in (1..).zip(text.lines()) {
            let runs = line.split('#').take(1).flat_map(str::split_whitespace);
            let pieces = runs.flat_map(|run| run.split_inclusive(SIGNS));
            let tokens = pieces.flat_map(|it| <[_; 2]>::from(it.split_at(it.trim_end_matches(SIGNS).len())));
            let before = all.len();
            all.extend(tokens.filter(|token| !token.is_empty()).map(|token| (token, number)));
            all.extend((all.len() > before).then_some((LINE_END, number)));
        }
        Tokens { all, at: 0 }
    }

    /// The line of the next token.
    pub fn line(&self) -> usize {
        self.all.get(self.at).or(self.all.last()).map_or(1, |&(_, line)| line)
    }

    /// Empty at the end of the text.
    pub fn peek(&self) -> &'a str {
        self.all.get(self.at).map_or("", |&(token, _)| token)
    }

    pub fn is_done(&self) -> bool {
        self.at == self.all.len()
    }

    /// Whether the rest of the line has this token.
    pub fn has_ahead(&self, token: &str) -> bool {
        self.all[self.at..].iter().take_while(|it| it.0 != LINE_END).any(|it| it.0 == token)
    }

    /// Whether these tokens come after the next `skipped`.
    pub fn is_ahead(&self, skipped: usize, tokens: &[&str]) -> bool {
        self.all.iter().skip(self.at + skipped).take(tokens.len()).map(|it| it.0).eq(tokens.iter().copied())
    }

    pub fn expected<T>(&self, wanted: &str) -> Result<T> {
        match self.peek() {
            "" => fail(format!("expected {wanted} before the text ends")),
            LINE_END => fail(format!("expected {wanted} before the line ends")),
            found => fail(format!("expected {wanted}, and found `{found}`")),
        }
    }

    /// Takes the next token if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        self.all.get(self.at).and_then(|&(token, _)| read(token)).inspect(|_| self.at += 1)
    }

    pub fn need<T>(&mut self, wanted: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        self.take(read).map_or_else(|| self.expected(wanted), Ok)
    }

    pub fn one_of(&mut self, words: &[&str]) -> Option<&'a str> {
        self.take(|token| words.contains(&token).then_some(token))
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.one_of(&[token]).is_some()
    }

    pub fn expect(&mut self, token: &str) -> Result {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    pub fn end_line(&mut self) -> Result {
        if self.eat(LINE_END) { Ok(()) } else { self.expected("the end of the line") }
    }

    /// Whether a list of operands goes on.
    pub fn has_operand(&self) -> bool {
        !["", LINE_END, "|"].contains(&self.peek())
    }

    pub fn name(&mut self) -> Result<&'a str> {
        let is_name =
            |it: &&str| it.starts_with(char::is_alphabetic) && NAMED_CONSTANTS.iter().all(|named| named.0 != *it);
        self.need("a name", |token| Some(token).filter(is_name))
    }

    /// The number in a word such as `site3`.
    pub fn numbered(&mut self, prefix: &str) -> Result<u32> {
        self.need(&format!("a word such as `{prefix}0`"), |token| token.strip_prefix(prefix)?.parse().ok())
    }

    /// A number or a variant of an enum, as `words::word` spells it.
    pub fn word<T: DeserializeOwned>(&mut self) -> Result<T> {
        T::deserialize(self)
    }

    pub fn maybe<T: DeserializeOwned>(&mut self) -> Option<T> {
        let before = self.at;
        self.word().inspect_err(|_| self.at = before).ok()
    }

    pub fn routine(&mut self) -> Result<Routine> {
        self.need("a routine", Routine::find)
    }

    pub fn prim(&mut self) -> Result<Option<Prim>> {
        if self.eat("routine") {
            return Ok(Some(Prim::Routine(self.routine()?)));
        }
        let prim = self.maybe().or_else(|| self.maybe().map(Prim::Math)).or_else(|| self.maybe().map(Prim::Mark));
        Ok(prim.or_else(|| self.maybe().map(Prim::Convert)))
    }

    pub fn constant(&mut self) -> Option<Const> {
        let plain = self.take(|token| match NAMED_CONSTANTS.iter().find(|named| named.0 == token) {
            Some(&(_, constant)) => Some(constant),
            None if !token.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => None,
            None if token.starts_with("0x") => u64::from_str_radix(&token[2..], 16).ok().map(Const::Double),
            None if token.ends_with('L') => token[..token.len() - 1].parse().ok().map(Const::Long),
            None if token.contains(['.', 'e']) => token.parse().ok().map(Const::double),
            None => token.parse().ok().map(Const::Int),
        });
        plain.or_else(|| self.maybe())
    }

    fn in_brackets<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let inner = read(self)?;
        self.expect(")").map(|()| inner)
    }
}

impl<'de> de::Deserializer<'de> for &mut Tokens<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.take(|token| token.parse().ok()) {
            Some(flag) => visitor.visit_bool(flag),
            None => visitor.visit_i64(self.need("a number", |token| token.parse().ok())?),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, name: &str, variants: &[&str], visitor: V) -> Result<V::Value> {
        let variant = self.need(&format!("a word of `{name}`"), |token| {
            variants.iter().position(|variant| snake_case(variant).eq(token.chars()))
        })?;
        visitor.visit_enum(Variant(self, variant as u32))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct seq
        tuple_struct map struct identifier ignored_any
    }
}

impl<'de> de::SeqAccess<'de> for &mut Tokens<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        self.eat(",");
        seed.deserialize(&mut **self).map(Some)
    }
}

/// The tokens after the name of the variant with this number.
struct Variant<'t, 'a>(&'t mut Tokens<'a>, u32);

impl<'de> de::EnumAccess<'de> for Variant<'_, '_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<(T::Value, Self)> {
        seed.deserialize(self.1.into_deserializer()).map(|variant| (variant, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, '_> {
    type Error = Error;

    fn unit_variant(self) -> Result {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value> {
        self.0.in_brackets(|tokens| seed.deserialize(tokens))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.0.in_brackets(|tokens| visitor.visit_seq(tokens))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &[&str], visitor: V) -> Result<V::Value> {
        self.tuple_variant(fields.len(), visitor)
    }
}
