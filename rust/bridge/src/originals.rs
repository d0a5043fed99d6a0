//! Remembers whether each stand-in follows its original, for as long as that original stays as it is.

use crate::code::Code;
use crate::package::Package;
use crate::r::Object;
use compiler::syntax::Name;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};
use xxhash_rust::xxh3::Xxh3;

#[derive(Default)]
pub struct Originals {
    verdicts: RefCell<FxHashMap<Name, Verdict>>,
    is_judging: Cell<bool>,
}

#[derive(Deserialize)]
struct Verdict {
    follows: bool,
    parts: Vec<Part>,
}

/// One of the closures that an original is made of, and where it was bound.
#[derive(Deserialize)]
struct Part {
    home: Object,
    symbol: Object,
    closure: Object,
}

impl Part {
    fn is_in_place(&self) -> bool {
        self.home.binding(&self.symbol).is_some_and(|binding| binding.value() == Some(&self.closure))
    }
}

impl Originals {
    /// `settings` are those of the call that asks, if it has any.
    pub fn are_followed(&self, package: &Package, name: &Name, settings: Option<&Object>) -> bool {
        // A probe must be able to run the stand-ins that it is to judge.
        if self.is_judging.get() {
            return true;
        }
        if let Some(verdict) = self.verdicts.borrow().get(name).filter(|it| it.parts.iter().all(Part::is_in_place)) {
            return verdict.follows;
        }
        let verdict = self.judge(package, name, settings);
        let follows = verdict.follows;
        self.verdicts.borrow_mut().insert(name.clone(), verdict);
        follows
    }

    fn judge(&self, package: &Package, name: &str, settings: Option<&Object>) -> Verdict {
        struct Judging<'a>(&'a Cell<bool>);
        impl Drop for Judging<'_> {
            fn drop(&mut self) {
                self.0.set(false);
            }
        }

        self.is_judging.set(true);
        let _even_if_interrupted = Judging(&self.is_judging);
        package.helper("judge_stand_in", &[&name.into(), &Object::written(&settings)]).read()
    }
}

/// Equal for lists of closures with equal formals and bodies.
pub fn fingerprint(closures: &Object) -> String {
    let mut hasher = Xxh3::new();
    for closure in closures.elements() {
        Code::convert(&closure.formals(), &closure.body(), 0, 0).ok().map(|code| code.fingerprint).hash(&mut hasher);
    }
    format!("{:016x}", hasher.finish())
}
