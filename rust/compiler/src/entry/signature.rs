//! What evaluation knows of a builtin: how it takes its arguments, its traits, and how it dispatches.

use super::function_trait::Trait;
use std::ops::RangeInclusive;

const MOST_TRAITS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Convention {
    /// Its arguments are forced in order.
    Strict,
    /// Its arguments may be promises.
    Lazy,
    /// It sees the call, and the frame that the call is in.
    Syntax,
}

/// What a strict builtin is handed. A choice is split before the call, and a class is dispatched on, unless this says not.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Plain,
    AnyClass,
    /// The last argument is only stored.
    AnyLast,
    Anything,
}

pub struct Signature {
    pub name: &'static str,
    /// One that sees the call names only those that it reads by their place.
    pub formals: &'static [&'static str],
    /// How many arguments one that sees the call may have.
    pub arity: RangeInclusive<usize>,
    pub convention: Convention,
    pub takes: Takes,
    /// Its group generic.
    pub group: Option<&'static str>,
    /// The function whose methods it has, where that goes by another name.
    pub alias_of: Option<&'static str>,
    /// As in `Facts`.
    pub dispatches_on: &'static [&'static str],
    pub options: &'static [&'static str],
    traits: [Option<Trait>; MOST_TRAITS],
}

impl Signature {
    pub const fn new(name: &'static str, formals: &'static [&'static str], convention: Convention) -> Signature {
        let (group, alias_of, traits) = (None, None, [None; MOST_TRAITS]);
        Signature {
            name,
            formals,
            arity: 0..=usize::MAX,
            convention,
            takes: Takes::Plain,
            group,
            alias_of,
            dispatches_on: &[],
            options: &[],
            traits,
        }
    }

    pub const fn add_traits(&mut self, mut more: &[Trait]) {
        let mut free = 0;
        while let [first, rest @ ..] = more {
            if self.traits[free].is_none() {
                (self.traits[free], more) = (Some(*first), rest);
            }
            free += 1;
        }
    }

    pub fn traits(&self) -> impl Iterator<Item = Trait> {
        self.traits.into_iter().flatten()
    }

    pub fn is(&self, wanted: Trait) -> bool {
        self.traits.contains(&Some(wanted))
    }

    /// Whether R has no default for the formal at this place.
    pub fn needs(&self, place: usize) -> bool {
        match self.formals[place] {
            "..." => false,
            "value" => true,
            _ => place == 0 && !self.is(Trait::NeedsNoArgument),
        }
    }
}

pub trait Signatures {
    fn find(&self, name: &str) -> Option<&'static Signature>;
}
