//! Set-up with arguments that R never evaluates, such as the link in `binomial(logit)`.

use super::context::Profiler;
use crate::entry::Trait;
use crate::host::Query;
use crate::sites::{Eval, Stop};
use crate::syntax::{Literal, Name};
use crate::value::{Arg, Value};

impl Profiler<'_> {
    /// Calls a function that only R has. An argument that fails or has an effect is forced only if R needs it.
    pub(super) fn call_set_up(&mut self, name: &Name, args: Vec<Arg>) -> Eval<Value> {
        for arg in &args {
            if self.force_unless_harmful(name, arg)?.is_none() {
                let attempt = self.arm(|cx| cx.call_without_harmful(name, &args));
                if !matches!(attempt.outcome, Ok(Value::Never) | Err(Stop::Rare(_))) {
                    return self.accept(attempt);
                }
                break;
            }
        }
        // To substitute(), code in the place of its promise would look like what was written.
        let forced = std::iter::zip(self.force_all(args.clone())?, args);
        let args = forced.map(|(forced, written)| if forced.value.is_code() { written } else { forced }).collect();
        self.call_forced(name, None, args)
    }

    fn force_unless_harmful(&mut self, function: &Name, arg: &Arg) -> Eval<Option<Value>> {
        if self.is(function, Trait::TakesBareName) && self.label_of(arg).is_some() {
            return Ok(None);
        }
        let attempt = self.arm(|cx| cx.force_argument(&arg.value));
        attempt.is_harmless().then(|| self.accept(attempt)).transpose()
    }

    /// The value of the call, or `Never` if R evaluates one of those arguments.
    fn call_without_harmful(&mut self, name: &Name, args: &[Arg]) -> Eval<Value> {
        let (mut values, mut symbols) = (Vec::new(), Vec::new());
        for arg in args {
            let value = self.force_unless_harmful(name, arg)?;
            symbols.push(value.is_none().then(|| self.label_of(arg).unwrap_or("unused".into())));
            values.push(value.unwrap_or(Value::Null));
        }
        let recipe = self.recipe(name, args, &values).filter(|&recipe| !self.is_resident(recipe));
        let (Some(Query::Call { function, arguments }), None) =
            (recipe.map(|recipe| self.query_of(recipe)), self.user_method(name, None, &values)?)
        else {
            return Ok(Value::Never);
        };
        // A recipe may have arguments of its own in front.
        let symbols = std::iter::repeat_n(None, arguments.len() - args.len()).chain(symbols).collect();
        let head = [(None, function), (None, self.object(Query::Literal(Literal::Character(symbols))))];
        let call = self.call_object(".call_without", head.into_iter().chain(arguments).collect());
        if self.exists(call) { self.import(call) } else { Ok(Value::Never) }
    }
}
