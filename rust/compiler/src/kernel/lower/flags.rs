//! An item's sticky flags, the report that it makes of them, and its ways to leave early.

use super::Lowering;
use crate::ir::*;
use crate::kernel::{Atom, Atomic, Port, Statement, Var, Writer};
use crate::launch::report;
use crate::plan::Event;

/// How many turns pass between looks at the host's interrupt.
const TURNS_PER_POLL: i32 = 1 << 16;
const BITS: usize = 31;

pub struct Flags {
    /// 0, or 1 + the site that sends the item back to R.
    status: Var,
    /// Words with a bit for each of their sites, which all warn or all break an assumption.
    words: Vec<Word>,
    turns: Option<Var>,
    can_fail: bool,
    /// Whether lanes may have different statuses.
    is_divided: bool,
}

struct Word {
    var: Var,
    warns: bool,
    sites: Vec<SiteId>,
}

impl Flags {
    pub fn new(w: &Writer) -> Flags {
        Flags { status: w.declare(0), words: Vec::new(), turns: None, can_fail: false, is_divided: false }
    }
}

/// Whether a loop may run long enough that it must look up now and then.
pub fn needs_poll(it: &Loop) -> bool {
    it.count.is_none() || it.has_long_turns()
}

impl Lowering<'_> {
    pub(super) fn begin_item(&mut self, body: &Block) {
        // Flags are declared first, since a loop's poll looks at those that later turns raise.
        let mut sites = Vec::from_iter(self.nan_site);
        body.walk(&mut |op| sites.extend(if let &Op::Check { site, .. } = op { Some(site) } else { None }));
        sites.sort_unstable();
        sites.dedup();
        self.flags.can_fail = sites.iter().any(|site| self.sites[site.index()].event == Event::Replay);
        for warns in [true, false] {
            let is_wanted = |site: &&SiteId| {
                matches!((self.sites[site.index()].event, warns), (Event::Warning, true) | (Event::Broken(_), false))
            };
            let wanted: Vec<_> = sites.iter().filter(is_wanted).copied().collect();
            self.flags.words.extend(wanted.chunks(BITS).map(|sites| Word {
                var: self.w.declare(0),
                warns,
                sites: sites.to_vec(),
            }));
        }
        if body.any(|op| matches!(op, Op::Loop(it) if needs_poll(it))) {
            // A GPU's light items are many and the word is slow to read, so they first look after one stint.
            let is_light = !body.any(|op| matches!(op, Op::Loop(it) if it.has_long_turns()));
            let waits = is_light && self.mapping.is_for_gpu && self.mapping.lanes == 1;
            self.flags.turns = Some(self.w.declare(if waits { TURNS_PER_POLL } else { 0 }));
            self.w.kernel().clock = self.flags.turns;
            if !waits {
                let is_interrupted = self.in_any_lane(self.is_interrupted());
                self.w.push(Statement::BreakIf(is_interrupted));
            }
        }
    }

    fn is_interrupted(&self) -> Atom {
        self.w.lt(0, self.w.load(self.w.global(Port::Interrupt, Scalar::Int), 0))
    }

    pub(super) fn raise(&mut self, condition: Atom, site: SiteId) {
        let w = self.w;
        match self.flags.words.iter().find_map(|word| Some((word.var, word.sites.iter().position(|&it| it == site)?))) {
            Some((word, bit)) => w.assign(word, w.or(word, w.select(condition, 1 << bit, 0))),
            None => {
                self.flags.is_divided |= self.is_divided;
                w.assign(self.flags.status, w.select(condition, site.0 as i32 + 1, self.flags.status));
            }
        }
    }

    /// Whether this lane's work on the item is void.
    fn is_void(&self) -> Atom {
        let broken = self.flags.words.iter().filter(|word| !word.warns);
        self.w.lt(0, broken.fold(self.flags.status.into(), |all, word| self.w.or(all, word.var)))
    }

    /// Counts turns, and every so many ends an item that the host has stopped or whose work is void.
    pub(super) fn poll(&mut self, more_turns: i32) {
        let (w, Some(turns)) = (self.w, self.flags.turns) else { return };
        w.assign(turns, w.add(turns, more_turns));
        w.when(w.lt(TURNS_PER_POLL, turns), || {
            w.assign(turns, 0);
            let must_leave = self.in_any_lane(w.or(self.is_interrupted(), self.is_void()));
            w.when(must_leave, || w.push(Statement::Leave));
        });
    }

    /// Counts the turns of a loop that does not poll.
    pub(super) fn count_turns(&self, count: Atom) {
        if let Some(turns) = self.flags.turns {
            self.w.assign(turns, self.w.min(self.w.add(turns, self.w.clamp(count, 0, TURNS_PER_POLL)), TURNS_PER_POLL));
        }
    }

    /// Ends the item for want of memory. A void item's sizes mean nothing, so it asks for none.
    pub(super) fn leave_for_more(&self, word: usize, needed: Atom) {
        let w = self.w;
        w.when(w.not(self.is_void()), || _ = w.atomic(Atomic::Max, w.global(Port::Report, Scalar::Int), word, needed));
        w.push(Statement::Leave);
    }

    pub(super) fn claim(&mut self, size: Atom) -> Atom {
        let (w, start) = (self.w, self.w.declare(0));
        let is_void = self.in_any_lane(self.is_void());
        w.when(is_void, || w.push(Statement::Leave));
        let (report, capacity) = (w.global(Port::Report, Scalar::Int), w.port(Port::HeapCapacity, Scalar::Int));
        w.when(self.is_writer(), || {
            w.assign(start, w.atomic(Atomic::Add, report, report::HEAP_USED, size));
            // Past 2^31 the count is held there, so that it never wraps round to look small.
            w.when(w.lt(start, 0), || _ = w.atomic(Atomic::Min, report, report::HEAP_USED, i32::MIN));
        });
        let start = self.of_first_lane(start.into());
        let is_full = w.or(w.lt(start, 0), w.lt(w.long(capacity), w.add(w.long(start), w.long(size))));
        w.when(is_full, || w.push(Statement::Leave));
        start
    }

    pub(super) fn end_item(&mut self) {
        let (w, item) = (self.w, self.worker.item);
        let status = self.flags.status.into();
        let status = if self.flags.is_divided { self.across_lanes(Gather::Max, &[status])[0] } else { status };
        let report = || w.global(Port::Report, Scalar::Int);
        if self.flags.can_fail {
            w.when(w.and(w.lt(0, status), self.is_writer()), || {
                w.store(w.global(Port::Status, Scalar::Int), item, status);
                w.atomic(Atomic::Max, report(), report::ANY_STATUS, 1);
            });
        }
        for word in &self.flags.words {
            let is_set = w.lt(0, word.var);
            w.when(if word.warns { w.and(is_set, w.eq(status, 0)) } else { is_set }, || {
                for (bit, site) in word.sites.iter().enumerate() {
                    w.when(w.lt(0, w.and(word.var, 1 << bit)), || {
                        _ = w.atomic(Atomic::Min, report(), report::SITES + site.index(), item)
                    });
                }
            });
        }
    }
}
