//! Splits the routines' files into their top-level definitions, and finds those that some code reaches. The build script
//! uses this file too.

use std::collections::{HashMap, HashSet};

/// The functions that ours take the place of, wherever results must agree between devices.
pub const ELEMENTARY: [&str; 4] = ["exp", "log", "log1p", "expm1"];
/// Those whose last bits are a driver's own, or the C library's.
pub const OF_THE_SYSTEM: [&str; 15] = [
    "log2", "log10", "cos", "sin", "tan", "acos", "asin", "atan", "atan2", "cosh", "sinh", "tanh", "acosh", "asinh",
    "atanh",
];

#[derive(Clone)]
pub struct Definition {
    pub name: String,
    /// With no leading comment.
    pub text: String,
    /// A function's result type and name, and its parameters.
    pub signature: Option<[String; 2]>,
}

#[derive(Clone, Default)]
pub struct Definitions {
    pub all: Vec<Definition>,
    places: HashMap<String, usize>,
}

pub fn identifiers(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let code = text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
    code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')).filter(|word| !word.is_empty())
}

/// A definition starts in column 0, after a blank line.
fn split(file: &str) -> impl Iterator<Item = &str> {
    let starts = file.match_indices("\n\n").map(|(at, _)| at + 2).filter(|&at| !file[at..].starts_with([' ', '\n']));
    let bounds: Vec<_> = [0].into_iter().chain(starts).chain([file.len()]).collect();
    (1..bounds.len()).filter_map(move |at| {
        let mut text = &file[bounds[at - 1]..bounds[at]];
        while text.starts_with("//") {
            text = text.split_once('\n')?.1;
        }
        Some(text.trim()).filter(|text| !text.is_empty())
    })
}

fn for_width(file: &str, size: &str) -> String {
    let file = file.replace("_N(", &if size.is_empty() { "(".into() } else { format!("_{size}(") });
    file.replace("doubleN", &format!("double{size}")).replace("longN", &format!("long{size}"))
}

impl Definition {
    fn parse(text: &str) -> Definition {
        let header =
            text.strip_prefix("__attribute__((").and_then(|rest| rest.split_once("))")).map_or(text, |it| it.1);
        let (before, after) = header.split_at(header.find(['(', '[', '=', ';']).unwrap_or(header.len()));
        let parameters = after.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        let (name, parameters) = match identifiers(header).next() {
            Some("define") => (identifiers(header).nth(1), None),
            Some("typedef") => (identifiers(header).next_back(), None),
            _ => (identifiers(before).next_back(), parameters),
        };
        let signature = parameters.map(|(parameters, _)| [before, parameters].map(String::from));
        Definition { name: name.expect("a definition has a name").into(), text: text.into(), signature }
    }
}

impl Definitions {
    /// A file of the folder `any_width` stands for two: `doubleN exp_N` is `double exp` and `double8 exp_8`.
    pub fn add_file(&mut self, path: &std::path::Path, file: &str) {
        let has_any_width = path.parent().is_some_and(|folder| folder.ends_with("any_width"));
        let file = file.replace("\r\n", "\n");
        let files = if has_any_width { vec![for_width(&file, ""), for_width(&file, "8")] } else { vec![file] };
        for definition in files.iter().flat_map(|file| split(file)).map(Definition::parse) {
            let earlier = self.places.insert(definition.name.clone(), self.all.len());
            assert!(earlier.is_none(), "{} is defined twice", definition.name);
            self.all.push(definition);
        }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.places.get(name).copied()
    }

    /// The definitions that `code` reaches, each after those that it uses. `stand_in` may name another for any name.
    pub fn link(&self, code: &str, stand_in: &dyn Fn(&str) -> Option<String>) -> String {
        let mut linked = String::new();
        self.visit(code, stand_in, &mut HashSet::new(), &mut linked);
        linked
    }

    fn visit(
        &self,
        code: &str,
        stand_in: &dyn Fn(&str) -> Option<String>,
        seen: &mut HashSet<String>,
        to: &mut String,
    ) {
        // The names of a kernel's variables are most of its words.
        for name in identifiers(code).filter(|name| !name[1..].starts_with(|c: char| c.is_ascii_digit())) {
            let other = stand_in(name).filter(|other| self.find(other).is_some());
            let text = match (&other, self.find(name)) {
                (Some(other), _) => other,
                (None, Some(at)) => &self.all[at].text,
                (None, None) => continue,
            };
            if seen.insert(name.into()) {
                self.visit(text, stand_in, seen, to);
                *to += &if other.is_some() {
                    format!("#undef {name}\n#define {name} {text}\n\n")
                } else {
                    format!("{text}\n\n")
                };
            }
        }
    }
}

/// Our own function for one of the `ELEMENTARY`.
pub fn own_elementary(name: &str) -> Option<String> {
    ELEMENTARY.contains(&name).then(|| format!("plain_{name}"))
}
