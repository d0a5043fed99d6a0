//! An item's sticky flags, the report that it makes of them, and its ways to leave for more memory.

use super::state::{Arena, Lowering, Word};
use crate::ir::*;
use crate::kernel::{Atom, Atomic, Port, Statement};
use crate::launch::report;

const BITS: usize = 31;

impl Lowering<'_> {
    pub(super) fn begin_item(&mut self, body: &Block) {
        // Flags are declared first, since a loop's poll looks at those that later turns raise.
        let mut sites = Vec::from_iter(self.nan_site);
        body.walk(&mut |op| sites.extend(if let &Op::Check { site, .. } = op { Some(site) } else { None }));
        sites.sort_unstable();
        sites.dedup();
        self.flags.can_fail = sites.iter().any(|site| self.sites[site.index()].event.replays());
        for warns in [true, false] {
            let is_wanted = |site: &&SiteId| {
                let event = self.sites[site.index()].event;
                !event.replays() && event.keeps_value() == warns
            };
            let wanted: Vec<_> = sites.iter().filter(is_wanted).copied().collect();
            self.flags.words.extend(wanted.chunks(BITS).map(|sites| Word {
                var: self.w.declare(0),
                warns,
                sites: sites.to_vec(),
            }));
        }
        self.start_clock(body);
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
    pub(super) fn is_void(&self) -> Atom {
        let broken = self.flags.words.iter().filter(|word| !word.warns);
        self.w.lt(0, broken.fold(self.flags.status.into(), |all, word| self.w.or(all, word.var)))
    }

    /// Asks for the scratch memory that the item has left for. The sizes of one that has failed in any lane mean
    /// nothing, so it asks for none.
    fn report_shortage(&self, status: Atom) {
        let w = self.w;
        for (element, word) in [(Scalar::Double, report::DOUBLES_NEEDED), (Scalar::Int, report::INTEGERS_NEEDED)] {
            let Some(&Arena { available, taken, .. }) = self.storage.arenas.get(&element) else { continue };
            w.when(w.and(w.lt(available, taken), w.and(w.eq(status, 0), w.not(self.is_void()))), || {
                w.atomic(Atomic::Max, w.global(Port::Report, Scalar::Int), word, taken);
            });
        }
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
        self.report_shortage(status);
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
