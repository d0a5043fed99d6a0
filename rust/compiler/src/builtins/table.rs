//! All the builtins, as the evaluator sees them.

use super::builtin::{Builtin, Lowering};
use crate::entry::{Signature, Signatures};
use crate::eval::{Args, Builtins, Profiler};
use crate::sites::Eval;
use crate::syntax::Call;
use crate::value::{Id, Value};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

pub const FAMILIES: &[(&str, &[Builtin])] = &[
    ("Control flow", super::control::BUILTINS),
    ("Assignment", super::assignment::BUILTINS),
    ("Conditions", super::conditions::BUILTINS),
    ("Calling functions", super::functionals::BUILTINS),
    ("Scopes", super::scopes::BUILTINS),
    ("Environments", super::environments::BUILTINS),
    ("Code", super::code::BUILTINS),
    ("The running function", super::reflection::BUILTINS),
    ("Options", super::options::BUILTINS),
    ("Methods", super::methods::BUILTINS),
    ("Operators", super::arithmetic::BUILTINS),
    ("Mathematics", super::math::BUILTINS),
    ("Summaries", super::summaries::BUILTINS),
    ("Running summaries", super::running::BUILTINS),
    ("Matrix products", super::products::BUILTINS),
    ("Sequences", super::sequences::BUILTINS),
    ("Combining", super::combine::BUILTINS),
    ("Indexing", super::subset::BUILTINS),
    ("Replacing", super::replacement::BUILTINS),
    ("Attributes", super::attributes::BUILTINS),
    ("Types", super::types::BUILTINS),
    ("From gpuMagic", super::gpumagic::BUILTINS),
    ("Primitives of the library", super::primitives::BUILTINS),
    ("Tabulation, for the library", super::tabulation::BUILTINS),
    ("Routines, for the library", super::routines::BUILTINS),
    ("Parallel operations, for the library", super::parallel::BUILTINS),
    ("Hashing, for the library", super::hashing::BUILTINS),
    ("Moments, for the library", super::moments::BUILTINS),
    ("Errors and signs, for the library", super::inexact::BUILTINS),
    ("Steps in R, for the library", super::steps::BUILTINS),
    ("Jobs, for the twins", super::jobs::BUILTINS),
];

fn find(name: &str) -> Option<&'static Builtin> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Builtin>> = LazyLock::new(|| {
        FAMILIES.iter().flat_map(|(_, family)| *family).map(|builtin| (builtin.signature.name, builtin)).collect()
    });
    BY_NAME.get(name).copied()
}

pub struct Catalogue;

impl Signatures for Catalogue {
    fn find(&self, name: &str) -> Option<&'static Signature> {
        find(name).map(|builtin| &builtin.signature)
    }
}

impl Builtins for Catalogue {
    fn apply(&self, cx: &mut Profiler, args: &Args) -> Eval<Value> {
        match find(args.builtin.name).map(|builtin| builtin.lowering) {
            Some(Lowering::OfArguments(lower)) => lower(cx, args),
            _ => unreachable!("its signature says that it takes arguments"),
        }
    }

    fn expand(&self, cx: &mut Profiler, builtin: &Signature, call: &Call, frame: Id) -> Eval<Value> {
        match find(builtin.name).map(|builtin| builtin.lowering) {
            Some(Lowering::OfSyntax(expand)) => expand(cx, call, frame),
            _ => unreachable!("its signature says that it takes syntax"),
        }
    }
}
