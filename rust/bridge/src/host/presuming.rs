//! Looking through R's tables of methods is the slowest question that every call asks, and its answer rarely changes. A
//! call that repeats the last one takes the last answer, and looks while its device works.

use super::{Presumption, RHost};
use compiler::syntax::Name;
use std::rc::Rc;

impl RHost {
    pub(super) fn foreign_methods_for(&self, classes: &Rc<[Name]>) -> Vec<Name> {
        let last = self.may_presume.then(|| self.session.package.methods().last_found_for(classes)).flatten();
        let Some(methods) = last else { return self.look_for_methods(classes) };
        self.presumed.borrow_mut().push(Presumption { classes: classes.clone(), methods: methods.clone() });
        methods
    }

    /// Nothing that a plan has given counts before this has said so.
    pub fn has_presumed_rightly(&self) -> bool {
        let presumed = &mut *self.presumed.borrow_mut();
        presumed.retain(|it| self.look_for_methods(&it.classes) != it.methods);
        presumed.is_empty()
    }

    fn look_for_methods(&self, classes: &[Name]) -> Vec<Name> {
        let methods = self.session.package.methods();
        self.methods_listed.get_or_init(|| methods.list_again());
        methods.foreign_for(classes)
    }
}
