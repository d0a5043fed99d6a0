//! A builtin or a function of the library stands in for one of R's only while it does what that original does.

use super::context::Profiler;
use super::matching::match_arguments;
use crate::entry::Trait;
use crate::sites::Eval;
use crate::syntax::{Expr, Function, Name};
use crate::value::Arg;

const HINT: &str = "update gpuapply, or compute this outside FUN";

impl Profiler<'_> {
    /// Steps aside if the running R's function of this name is not the one that ours follows.
    pub fn require_original(&self, name: &Name) -> Eval<()> {
        let is_private = name.starts_with('.') && !name.starts_with("...") && !self.is(name, Trait::Pure);
        if is_private || self.follows(name) {
            return Ok(());
        }
        let reason = format!("this R's `{name}()` does not behave as those that gpuapply was tested against");
        self.unsupported_with_hint(reason, HINT)
    }

    /// Versions of R add arguments. `ours` must neither drop one that R takes, nor take one that R rejects.
    pub fn require_same_arguments(&mut self, name: &Name, ours: &Function, args: &[Arg]) -> Eval<()> {
        if self.is_in_library() {
            return Ok(());
        }
        let question = if mentions_dots(&ours.body) { ".formals_beside_dots" } else { ".formals_in_r" };
        let in_r = self.ask_names(question, &[std::slice::from_ref(name)]);
        if in_r.is_empty() {
            return Ok(());
        }
        let left_over = |formals: Vec<&str>| match_arguments(&formals, args.to_vec()).ok().map(|it| it.dots);
        let by_r = left_over(in_r.iter().map(|formal| &**formal).collect());
        let by_us = left_over(ours.formal_names());
        match (by_r, by_us) {
            (None, Some(_)) => self.fail("there is an unused argument"),
            (Some(by_r), Some(by_us)) if by_r.len() < by_us.len() => self.lacks_argument(name, ours, args),
            (Some(_), None) => self.lacks_argument(name, ours, args),
            _ => Ok(()),
        }
    }

    fn lacks_argument(&self, name: &Name, ours: &Function, args: &[Arg]) -> Eval<()> {
        let is_lacked = |label: &&str| !ours.formals.iter().any(|formal| formal.name.starts_with(label));
        self.unsupported(match args.iter().flat_map(|arg| arg.name.as_deref()).find(is_lacked) {
            Some(label) => format!("`{name}()` does not take `{label}` on a device"),
            None => format!("`{name}()` does not take so many arguments on a device"),
        })
    }
}

/// Whether it has `...`, `..1`, `...length` or their like.
fn mentions_dots(code: &Expr) -> bool {
    let mut found = false;
    code.walk(&mut |part| match part {
        Expr::Symbol(name) => found |= name.starts_with(".."),
        Expr::Function(inner) => found |= mentions_dots(&inner.body),
        _ => {}
    });
    found
}
