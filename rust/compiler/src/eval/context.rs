//! The profiler's own state, and its way to the builtins.

use super::arm::Guard;
use super::budget::Budget;
use super::matching::Args;
use super::outlines::Outlines;
use super::recursive_call::Recursion;
use super::stand_in::StandIn;
use crate::arena::delegate;
use crate::entry::{Signature, Signatures};
use crate::host::Host;
use crate::ir::Builder;
use crate::parameter::ObjectId;
use crate::scope::{Invoked, Lessons, Scopes};
use crate::setup::{Options, Setup};
use crate::sites::{Eval, Sites};
use crate::syntax::{Call, Name};
use crate::value::{Id, Value};
use crate::vector::Vectors;
use rustc_hash::{FxHashMap, FxHashSet};

/// All that evaluation knows of builtins.
pub trait Builtins: Signatures {
    fn apply(&self, cx: &mut Profiler, args: &Args) -> Eval<Value>;
    fn expand(&self, cx: &mut Profiler, builtin: &Signature, call: &Call, frame: Id) -> Eval<Value>;
}

/// The widest context. Only what takes this one can run R code.
pub struct Profiler<'a> {
    pub scopes: Scopes<'a>,
    pub(super) builtins: &'static dyn Builtins,
    pub(super) budget: Budget,
    pub(super) imports: Imports,
    pub(super) guards: Vec<Guard>,
    pub(super) recursions: Vec<Recursion>,
    pub(super) outlines: Outlines,
    pub(super) standing_in: Option<StandIn>,
    /// How the next frame comes to be.
    pub invoking: Invoked,
    /// The frames that have a loop running, each with the targets of its `break` and `next`.
    pub exits: Vec<(Id, [Id; 2])>,
    pub notes: Notes,
}

delegate!(Profiler.scopes: Scopes);

#[derive(Default)]
pub(super) struct Imports {
    pub values: FxHashMap<ObjectId, Value>,
    /// How many numbers have become kernel arguments.
    pub numbers: usize,
}

/// What has been seen of the job so far.
#[derive(Default)]
pub struct Notes {
    pub has_cells: bool,
    /// The job is one large computation, so work on long vectors is the item's own and not set-up.
    pub is_sole_item: bool,
    /// R has yet to finish some items' values.
    pub(super) leaves_steps: bool,
    /// Each formula that the item has made, with the frame that made it.
    pub formulas: FxHashMap<ObjectId, Id>,
    /// The user's variables, each with what it last held.
    pub variables: Vec<(Name, String)>,
    /// The addresses of the user's functions that have been entered.
    pub(super) scanned: FxHashSet<usize>,
    /// A frame of each of those.
    pub(super) entered: Vec<Id>,
}

impl<'a> Profiler<'a> {
    pub fn new(
        ir: &'a Builder,
        host: &'a mut dyn Host,
        builtins: &'static dyn Builtins,
        options: &'a Options,
        lessons: &'a mut Lessons,
    ) -> Profiler<'a> {
        let sites = Sites::new(Setup::new(ir, host, builtins, options), lessons.assumes_nothing);
        let scopes = Scopes::new(Vectors::new(sites), lessons);
        let (budget, imports, guards, recursions, outlines, standing_in, exits, notes) = Default::default();
        let invoking = Invoked::default();
        Profiler {
            scopes,
            builtins,
            budget,
            imports,
            guards,
            recursions,
            outlines,
            standing_in,
            invoking,
            exits,
            notes,
        }
    }
}
