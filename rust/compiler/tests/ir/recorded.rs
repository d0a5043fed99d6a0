//! A host that gives the answers that R once gave, in any order.
//!
//! They are in `profiler/answers`, a file for each case. When the profiler comes to ask something new, install the
//! package where `Rscript` finds it, and run the tests with `RECORD=1`. A case may not reach `inst/library`, so that none
//! of that is frozen in its answers.

use compiler::diagnostic::Location;
use compiler::entry::{ClassTrait, Facts};
use compiler::host::{Answer, Handle, Host, Query};
use compiler::plan::recording::Note;
use compiler::syntax::{Function, Literal, NA_INTEGER, NA_REAL, Name, NodeId};
use std::fs;
use std::path::Path;
use std::rc::Rc;

pub struct Recorded(Vec<Note>);

/// Gives what `pick` takes from the first note that matches.
macro_rules! noted {
    ($host:expr, $note:pat $(if $guard:expr)? => $pick:expr) => {
        $host.0.iter().find_map(|note| match note {
            $note $(if $guard)? => Some($pick),
            _ => None,
        })
    };
}

fn record(code: &str, path: &Path) -> Result<Vec<Note>, String> {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join(path.file_name().unwrap());
    let (source, notes) = (scratch.with_extension("R"), scratch.with_extension("notes"));
    fs::write(&source, code).unwrap();
    let mut command = std::process::Command::new("Rscript");
    let output = command.arg("../../tools/record.R").args([&source, &notes]).output().unwrap();
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    postcard::from_bytes(&fs::read(notes).unwrap()).map_err(|_| "the installed package is another build".into())
}

fn unrecorded<T>(question: impl std::fmt::Debug) -> T {
    panic!("R was never asked {question:?}: record the case again")
}

impl Recorded {
    /// A file of answers begins with the code that they are for.
    pub fn of(name: &str, code: &str) -> Result<Recorded, String> {
        let path = Path::new("tests/ir/profiler/answers").join(name).with_extension("ron");
        let lines = code.lines().filter(|line| !line.starts_with('#'));
        let head: String = lines.map(|line| format!("// {line}\n")).collect();
        if std::env::var_os("RECORD").is_some() {
            let lines: String = record(code, &path)?.iter().map(|it| ron::to_string(it).unwrap() + "\n").collect();
            fs::write(&path, head.clone() + &lines).unwrap();
        }
        let text = fs::read_to_string(&path).unwrap_or_default();
        let lines = text.strip_prefix(&head).ok_or("its code is new: record the case again")?.lines();
        let notes =
            lines.map(ron::from_str).collect::<Result<_, _>>().map_err(|it| format!("{it}: record it again"))?;
        let host = Recorded(notes);
        noted!(host, Note::Library(name) => format!("it reaches the library's `{name}`")).map_or(Ok(host), Err)
    }

    fn literal(&self, Handle(object): Handle) -> Option<&Literal> {
        noted!(self, Note::Contents(own, it) | Note::Answer(own, Query::Literal(it), _) if *own == object => it)
    }
}

impl Host for Recorded {
    fn ask(&mut self, query: &Query<Handle>) -> Answer {
        let query = query.map(|it| it.0);
        let found = noted!(self, Note::Answer(object, asked, it) if *asked == query => (*object, it.clone()));
        let (object, description) = found.unwrap_or_else(|| unrecorded(query));
        Answer { handle: Handle(object), description, warned: self.0.contains(&Note::Warned(object)) }
    }

    fn items(&self) -> u64 {
        noted!(self, &Note::Items(items) => items).unwrap()
    }

    fn length(&self, object: Handle) -> u64 {
        match self.literal(object) {
            Some(Literal::Logical(all) | Literal::Integer(all)) => all.len() as u64,
            Some(Literal::Double(all)) => all.len() as u64,
            Some(Literal::Character(all)) => all.len() as u64,
            _ => noted!(self, &Note::Length(own, length) if own == object.0 => length).unwrap_or(0),
        }
    }

    fn extent(&self, object: Handle, axis: u32) -> u64 {
        noted!(self, Note::Extents(own, extents) if *own == object.0 => extents[axis as usize]).unwrap()
    }

    fn number(&self, object: Handle, index: u64) -> f64 {
        match self.literal(object) {
            Some(Literal::Logical(all) | Literal::Integer(all)) if all[index as usize] == NA_INTEGER => NA_REAL,
            Some(Literal::Logical(all) | Literal::Integer(all)) => all[index as usize].into(),
            Some(Literal::Double(all)) => f64::from_bits(all[index as usize]),
            other => panic!("{other:?} has no numbers"),
        }
    }

    fn contents(&self, object: Handle) -> Literal {
        self.literal(object).cloned().unwrap_or(Literal::Null)
    }

    fn code(&mut self, closure: Handle) -> Rc<Function> {
        noted!(self, Note::Code(own, code) if *own == closure.0 => code.clone()).unwrap()
    }

    fn library(&mut self, _: &str) -> Option<Rc<Function>> {
        None
    }

    fn facts(&mut self, function: &str) -> Option<Rc<Facts>> {
        noted!(self, Note::Facts(own, facts) if **own == *function => facts.clone())
    }

    fn class_traits(&mut self, class: &str) -> Rc<[ClassTrait]> {
        noted!(self, Note::ClassTraits(own, traits) if **own == *class => traits.clone()).unwrap_or_default()
    }

    fn follows(&mut self, name: &Name) -> bool {
        !self.0.contains(&Note::Differs(name.clone()))
    }

    fn locate(&mut self, closure: Handle, node: NodeId) -> Location {
        let found = noted!(self, Note::Location(own, at, it) if (*own, *at) == (closure.0, node) => it.clone());
        found.unwrap_or_else(|| unrecorded((closure, node)))
    }
}
