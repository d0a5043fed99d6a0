//! Functions of R's and of packages that no stand-in speaks for. They compile from their own R code.

use super::context::Profiler;
use crate::host::Query;
use crate::scope::Dispatch;
use crate::sites::{Eval, GENERAL_HINT, Rare, Stop};
use crate::syntax::Name;
use crate::value::{Arg, Code, Value};
use std::rc::Rc;

impl Profiler<'_> {
    /// The value of one of R's own functions by its source, or `None` if a device cannot follow that.
    pub(super) fn call_source(&mut self, name: &Name, args: &[Arg], dispatch: Option<Dispatch>) -> Eval<Option<Value>> {
        let source = self.call_on(".source_of", [self.object(Query::Global(name.clone()))]);
        let attempt = self.arm(|cx| match cx.import(source) {
            Ok(Value::Closure(closure)) => {
                let standing_in = cx.standing_in.take();
                let outcome = cx.call_closure(&closure, args.to_vec(), dispatch);
                cx.standing_in = standing_in;
                outcome
            }
            _ => cx.unsupported("it has no R code"),
        });
        match &attempt.outcome {
            Err(stop) if stop.is_refusal() => Ok(None),
            _ => self.accept(attempt).map(Some),
        }
    }

    /// Where R code hands over to C or Fortran.
    pub fn meet_compiled_code<T>(&self) -> Eval<T> {
        let rare = self.rare("its work is done by compiled code, which a device cannot run", Some(GENERAL_HINT));
        Err(Stop::Rare(Rc::new(Rare { is_compiled_code: true, ..Rc::unwrap_or_clone(rare) })))
    }

    /// In the user's own code, a call that ends in compiled code may well be on a rare path.
    pub(super) fn leaving_package(&self, stop: Stop) -> Stop {
        let code = self.caller.map(|caller| self.state.frame(caller).code);
        match (stop, code) {
            (Stop::Rare(rare), Some(Code::User { closure, .. })) if rare.is_compiled_code && self.is_users(closure) => {
                Stop::Rare(Rc::new(Rare { is_compiled_code: false, ..Rc::unwrap_or_clone(rare) }))
            }
            (stop, _) => stop,
        }
    }
}
