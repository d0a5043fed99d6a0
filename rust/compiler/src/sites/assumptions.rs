//! What nearly always holds. An item that shows otherwise has FUN compiled again.

use super::context::Sites;
use crate::ir::{Assumption, Event, SiteId, ValueId};

impl Sites<'_> {
    /// What breaks `Assumption::COMPLETE`.
    pub const MISSING: &'static str = "a value is missing";

    /// A site for something that is taken to hold, unless an item has shown that it does not.
    pub fn assumption(&self, what: &str) -> Option<SiteId> {
        let own = Assumption(self.key(what));
        let assumption = if what == Sites::MISSING { Assumption::COMPLETE } else { own };
        let is_doubted = self.options.doubt_all
            || self.assumes_nothing
            || self.options.doubted.contains(&assumption)
            || self.found.borrow().refuted.contains(&own);
        (!is_doubted).then(|| self.site_at(self.position, Event::Broken(assumption), what))
    }

    pub fn has_assumed(&self) -> bool {
        self.found.borrow().list.iter().any(|(_, event, _)| matches!(event, Event::Broken(_)))
    }

    pub fn assume(&self, condition: ValueId, site: SiteId) {
        // Code that is known to raise nothing may still take the other way.
        self.ir.making_checks(true, || self.ir.check(self.ir.not(condition), site));
    }

    /// Gives a constant true in place of a condition that nearly always holds.
    pub fn usually(&self, condition: ValueId, what: &str) -> ValueId {
        let ir = self.ir;
        match (ir.as_bool(condition), self.assumption(what)) {
            (Some(false), _) => drop(self.found.borrow_mut().refuted.insert(Assumption(self.key(what)))),
            (None, _) if ir.is_uniform(condition) => return ir.of(self.decide(condition)),
            (None, Some(site)) => {
                self.assume(condition, site);
                return ir.of(true);
            }
            _ => {}
        }
        condition
    }
}
