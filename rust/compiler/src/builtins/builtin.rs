//! The entry of a builtin: its signature, its lowering, and the cases on which it is compared with R.

use crate::entry::{Convention, Facts, Signature, Takes, Trait};
use crate::eval::{Args, Profiler};
use crate::sites::Eval;
use crate::syntax::Call;
use crate::value::{Id, Value};

pub type Lower = fn(&mut Profiler, &Args) -> Eval<Value>;
pub type Expand = fn(&mut Profiler, &Call, Id) -> Eval<Value>;

#[derive(Clone, Copy)]
pub enum Lowering {
    OfArguments(Lower),
    OfSyntax(Expand),
}

/// R's code, as `R/entries.R` describes it.
#[derive(Clone, Copy)]
struct Probe {
    items: &'static str,
    cases: &'static str,
    needs_device: bool,
}

pub struct Builtin {
    pub signature: Signature,
    pub(super) lowering: Lowering,
    package: &'static str,
    probe: Option<Probe>,
    examples: Option<&'static str>,
}

impl Builtin {
    const fn new(signature: Signature, lowering: Lowering) -> Builtin {
        let is_primitive = matches!(signature.name.as_bytes(), [b'.', b'a'..=b'z', ..]);
        let package = if is_primitive { "gpuapply" } else { "base" };
        Builtin { signature, lowering, package, probe: None, examples: None }
    }

    pub(super) const fn strict(name: &'static str, formals: &'static [&'static str], lower: Lower) -> Builtin {
        Builtin::new(Signature::new(name, formals, Convention::Strict), Lowering::OfArguments(lower))
    }

    pub(super) const fn lazy(name: &'static str, formals: &'static [&'static str], lower: Lower) -> Builtin {
        Builtin::new(Signature::new(name, formals, Convention::Lazy), Lowering::OfArguments(lower))
    }

    pub(super) const fn syntax(name: &'static str, expand: Expand) -> Builtin {
        Builtin::new(Signature::new(name, &[], Convention::Syntax), Lowering::OfSyntax(expand)).takes(Takes::Anything)
    }

    /// Its package, where that is not base. A primitive of the library is ours.
    pub(super) const fn of(self, package: &'static str) -> Builtin {
        Builtin { package, ..self }
    }

    /// Adds to the traits that it has.
    pub(super) const fn is(mut self, traits: &[Trait]) -> Builtin {
        self.signature.add_traits(traits);
        self
    }

    pub(super) const fn arity(mut self, least: usize, most: usize) -> Builtin {
        self.signature.arity = least..=most;
        self
    }

    /// The first formals of one that sees the call, which it reads by their place.
    pub(super) const fn in_order(mut self, formals: &'static [&'static str]) -> Builtin {
        self.signature.formals = formals;
        self
    }

    pub(super) const fn takes(mut self, takes: Takes) -> Builtin {
        self.signature.takes = takes;
        self
    }

    pub(super) const fn group(mut self, group: &'static str) -> Builtin {
        self.signature.group = Some(group);
        self
    }

    pub(super) const fn alias_of(mut self, function: &'static str) -> Builtin {
        self.signature.alias_of = Some(function);
        self
    }

    pub(super) const fn dispatches_on(mut self, generics: &'static [&'static str]) -> Builtin {
        self.signature.dispatches_on = generics;
        self
    }

    pub(super) const fn options(mut self, options: &'static [&'static str]) -> Builtin {
        self.signature.options = options;
        self
    }

    /// Takes the place of any probe that its family gave it.
    pub(super) const fn probe(self, items: &'static str, cases: &'static str) -> Builtin {
        Builtin { probe: Some(Probe { items, cases, needs_device: false }), ..self }
    }

    pub(super) const fn device_probe(self, items: &'static str, cases: &'static str) -> Builtin {
        Builtin { probe: Some(Probe { items, cases, needs_device: true }), ..self }
    }

    pub(super) const fn example(self, calls: &'static str) -> Builtin {
        Builtin { examples: Some(calls), ..self }
    }

    pub fn facts(&self) -> Facts {
        let Signature { alias_of, dispatches_on, .. } = &self.signature;
        Facts {
            package: self.package.into(),
            traits: self.signature.traits().collect(),
            dispatches_on: alias_of.iter().chain(*dispatches_on).map(|&it| it.into()).collect(),
            options: self.signature.options.iter().map(|&it| it.into()).collect(),
            hint: None,
        }
    }

    /// Its probe and its examples, as they would stand in an entry of the library.
    pub fn cases(&self) -> Vec<String> {
        let probe = self.probe.map(|Probe { items, cases, needs_device }| {
            format!("{}({items}, {cases})", if needs_device { "device_probe" } else { "probe" })
        });
        probe.into_iter().chain(self.examples.map(|calls| format!("example({calls})"))).collect()
    }
}
