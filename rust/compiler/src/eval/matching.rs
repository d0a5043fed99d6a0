//! R's rules for matching arguments to formals.

use crate::entry::Signature;
use crate::value::{Arg, Value};

/// Arguments by formal, with `Value::Missing` for those not given.
pub struct Matched {
    pub values: Vec<Value>,
    pub dots: Vec<Arg>,
}

pub fn match_arguments(formals: &[&str], args: Vec<Arg>) -> Result<Matched, String> {
    let mut matched = Matched { values: vec![Value::Missing; formals.len()], dots: Vec::new() };
    for (place, arg) in places_of(formals, &args)?.into_iter().zip(args) {
        match place {
            Some(formal) => matched.values[formal] = arg.value,
            None => matched.dots.push(arg),
        }
    }
    Ok(matched)
}

/// The formal of each argument that is not in `...`. R has three passes: exact names, then partial ones before `...`,
/// then positions.
pub fn places_of(formals: &[&str], args: &[Arg]) -> Result<Vec<Option<usize>>, String> {
    let dots_at = formals.iter().position(|&formal| formal == "...");
    let before_dots = dots_at.unwrap_or(formals.len());
    let mut places: Vec<Option<usize>> = vec![None; args.len()];
    for is_exact in [true, false] {
        let taken_before = places.clone();
        for (at, arg) in args.iter().enumerate().filter(|(at, _)| taken_before[*at].is_none()) {
            let Some(name) = arg.name.as_deref() else { continue };
            let fits = |&formal: &usize| match is_exact {
                true => formals[formal] == name && Some(formal) != dots_at,
                false => {
                    formal < before_dots && formals[formal].starts_with(name) && !taken_before.contains(&Some(formal))
                }
            };
            match (0..formals.len()).filter(fits).collect::<Vec<_>>()[..] {
                [] => {}
                [formal] if !places.contains(&Some(formal)) => places[at] = Some(formal),
                _ => return Err(format!("the argument `{name}` is matched more than once")),
            }
        }
    }
    let mut free = (0..before_dots).filter(|&formal| !places.contains(&Some(formal))).collect::<Vec<_>>().into_iter();
    for (arg, place) in args.iter().zip(&mut places) {
        *place = place.or_else(|| if arg.name.is_none() { free.next() } else { None });
    }
    if dots_at.is_none() && places.contains(&None) { Err("there is an unused argument".into()) } else { Ok(places) }
}

/// A builtin's arguments: `args["x"]` is `Value::Missing` if it was not given.
pub struct Args {
    pub builtin: &'static Signature,
    values: Vec<Value>,
    pub dots: Vec<Arg>,
}

impl Args {
    pub fn new(builtin: &'static Signature, Matched { values, dots }: Matched) -> Args {
        Args { builtin, values, dots }
    }

    pub fn dot_values(&self) -> Vec<Value> {
        self.dots.iter().map(|arg| arg.value.clone()).collect()
    }
}

impl std::ops::Index<&str> for Args {
    type Output = Value;

    fn index(&self, formal: &str) -> &Value {
        &self.values[self.builtin.formals.iter().position(|&name| name == formal).expect("the builtin has this formal")]
    }
}
