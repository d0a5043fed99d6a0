//! Whose code a function is, and so which place a refusal quotes.

use super::context::Profiler;
use crate::host::Query;
use crate::parameter::ObjectId;
use crate::sites::{Position, Rare};

impl Profiler<'_> {
    /// The place to quote: the user's own call, where the trouble lies within a function of another package.
    pub fn blamed(&self, rare: &Rare) -> Position {
        let callers = self.state.callers(rare.caller);
        let places = [rare.position].into_iter().chain(callers.map(|frame| self.state.frame(frame).position));
        // Code that `eval()` runs is by whoever evaluates it.
        let mut evaluated = None;
        for place in places {
            match place.user {
                Some((closure, _)) if closure == self.job => {}
                Some((closure, _)) if self.holds(".is_function_of_code", [closure]) => {
                    evaluated = evaluated.or(Some(place))
                }
                Some((closure, _)) if self.is_users(closure) => return evaluated.unwrap_or(place),
                Some(_) => evaluated = None,
                None => {}
            }
        }
        evaluated.unwrap_or(rare.position)
    }

    /// Whether a function lies in no package, or in the one that FUN does.
    pub(super) fn is_users(&self, closure: ObjectId) -> bool {
        let fun = self.object(Query::Variable { closure: self.job, name: "FUN".into(), callable: true });
        self.holds(".is_of_same_author", [closure, fun])
    }

    pub(super) fn is_of_package(&self, closure: ObjectId) -> bool {
        self.holds(".is_of_package", [closure])
    }
}
