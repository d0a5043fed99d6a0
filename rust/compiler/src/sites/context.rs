//! Sites, and the ways in which a path ends for all its items.

use super::position::Position;
use super::stop::{Eval, Rare, Stop};
use crate::arena::delegate;
use crate::ir::{Assumption, Event, SiteId, ValueId};
use crate::setup::Setup;
use crate::value::{Id, Signal};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

pub const GENERAL_HINT: &str = "compute this outside FUN, or rewrite it with the functions in ?gpuapply-supported";

/// What `tryCatch()` or `suppressWarnings()` does with a signal: jump to a target, or else drop it. An error that
/// has no target is left to R.
#[derive(Clone, Copy)]
pub struct Handler {
    pub signal: Signal,
    pub target: Option<Id>,
}

pub struct Sites<'a> {
    pub setup: Setup<'a>,
    pub position: Position,
    /// The frame that the present call is made from.
    pub caller: Option<Id>,
    pub handlers: Vec<Handler>,
    /// How many of R's loops are running.
    pub loops_open: usize,
    /// With the usual assumptions, every item would fail.
    pub(super) assumes_nothing: bool,
    pub found: RefCell<Found>,
}

delegate!(Sites.setup: Setup);

#[derive(Default)]
pub struct Found {
    pub list: Vec<(Position, Event, String)>,
    known: FxHashMap<(u64, Event, String), SiteId>,
    /// Conditions that a builtin has found, under which the item jumps to a handler once the builtin is done.
    pub pending: Vec<(ValueId, Id)>,
    /// Assumptions that are plainly false somewhere, and so are not made where it is less plain.
    pub(super) refuted: FxHashSet<Assumption>,
    pub draws: bool,
    /// How many places may warn, under a handler or not.
    pub warnings: usize,
}

impl<'a> Sites<'a> {
    pub fn new(setup: Setup<'a>, assumes_nothing: bool) -> Sites<'a> {
        let (position, caller, handlers, loops_open, found) = Default::default();
        Sites { setup, position, caller, handlers, loops_open, assumes_nothing, found }
    }
}

impl Sites<'_> {
    pub fn key(&self, detail: impl Hash) -> u64 {
        FxBuildHasher.hash_one((self.position.key, detail))
    }

    pub fn site_at(&self, position: Position, event: Event, reason: &str) -> SiteId {
        self.site_with_key(position.user_key, position, event, reason)
    }

    pub fn site_of(&self, rare: &Rare) -> SiteId {
        self.site_at(rare.position, rare.event, &rare.reason)
    }

    pub(super) fn site_with_key(&self, key: u64, position: Position, event: Event, reason: &str) -> SiteId {
        let sites = &mut *self.found.borrow_mut();
        *sites.known.entry((key, event, reason.into())).or_insert_with(|| {
            sites.list.push((position, event, reason.into()));
            SiteId::new(sites.list.len() - 1)
        })
    }

    pub fn rare(&self, reason: impl Into<String>, hint: Option<&str>) -> Rc<Rare> {
        Rc::new(Rare {
            position: self.position,
            caller: self.caller,
            reason: reason.into(),
            hint: hint.map(Into::into),
            event: Event::Replay,
            is_compiled_code: false,
        })
    }

    /// R replays the items that get here, whatever their handlers. It most likely raises an error.
    pub fn leave_to_r<T>(&self, reason: impl Into<String>) -> Eval<T> {
        Err(Stop::Rare(self.rare(reason, None)))
    }

    /// R can go on from here, but a device cannot.
    pub fn unsupported<T>(&self, reason: impl Into<String>) -> Eval<T> {
        self.unsupported_with_hint(reason, GENERAL_HINT)
    }

    /// The same, with a way forward of its own.
    pub fn unsupported_with_hint<T>(&self, reason: impl Into<String>, hint: &str) -> Eval<T> {
        Err(Stop::Rare(self.rare(reason, Some(hint))))
    }

    /// Refuses the whole call, on whatever path this is.
    pub fn refuse<T>(&self, reason: impl Into<String>, hint: &str) -> Eval<T> {
        Err(Stop::Refused(self.rare(reason, Some(hint))))
    }
}
