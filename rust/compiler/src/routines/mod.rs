//! The crate's folder `routines`: special functions, distributions, generators, sorting and products.
//!
//! They have one source for all engines. A driver gets those that its kernel reaches, as OpenCL C. For the built-in
//! engine the build script compiles all but the folder `opencl` as C++.

mod compiled;
mod definitions;

pub use compiled::address;
pub use definitions::own_elementary;

use crate::arena::index_type;
use crate::scalar::Scalar;
use definitions::{Definition, Definitions, OF_THE_SYSTEM, identifiers};
use include_dir::{Dir, include_dir};
use std::sync::LazyLock;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/routines");
static LIBRARY: LazyLock<Library> = LazyLock::new(Library::read);

index_type!(Routine, "routine");

/// An engine's routines for whole arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Toolkit {
    None,
    /// The folder `cpu`, for the built-in engine.
    Cpu,
    /// The folder `opencl/group`, for the lanes of an item on a GPU.
    Group,
}

impl Toolkit {
    pub fn routine(self, name: &str) -> Option<Routine> {
        match self {
            Toolkit::None => None,
            Toolkit::Cpu => Routine::find(&format!("cpu_{name}")),
            Toolkit::Group => Routine::find(&format!("group_{name}")),
        }
    }
}

struct Library {
    definitions: Definitions,
    /// For each definition, its result and its scalar parameters.
    scalars: Vec<(Scalar, Vec<Scalar>)>,
}

impl Library {
    fn read() -> Library {
        fn add(folder: &Dir, definitions: &mut Definitions) {
            for file in folder.files().filter(|file| file.path().extension().is_some_and(|it| it == "cl")) {
                definitions.add_file(file.path(), file.contents_utf8().expect("it is text"));
            }
            folder.dirs().for_each(|inner| add(inner, definitions));
        }
        let mut definitions = Definitions::default();
        add(&FILES, &mut definitions);
        Library { scalars: definitions.all.iter().map(scalars_of).collect(), definitions }
    }
}

fn scalars_of(definition: &Definition) -> (Scalar, Vec<Scalar>) {
    let scalar = |declaration: &str| match identifiers(declaration).next() {
        _ if declaration.contains('*') => None,
        Some("double" | "real") => Some(Scalar::Double),
        Some("long") => Some(Scalar::Long),
        Some("int") => Some(Scalar::Int),
        _ => None,
    };
    let [result, parameters] = definition.signature.clone().unwrap_or_default();
    (scalar(&result).unwrap_or(Scalar::Double), parameters.split(',').filter_map(scalar).collect())
}

pub fn mentions_doubles(code: &str) -> bool {
    identifiers(code).any(|word| word == "double")
}

/// Whether it calls a function whose last bits differ from one system to another.
pub fn rests_on_system(code: &str) -> bool {
    identifiers(code).chain(identifiers(&link(code, &|_| None))).any(|word| OF_THE_SYSTEM.contains(&word))
}

/// The definitions that `code` reaches, each after those that it uses. `stand_in` may name another for any name.
pub fn link(code: &str, stand_in: &dyn Fn(&str) -> Option<String>) -> String {
    LIBRARY.definitions.link(code, stand_in)
}

impl Routine {
    pub fn find(name: &str) -> Option<Routine> {
        LIBRARY.definitions.find(name).map(Routine::new)
    }

    /// A routine that the compiler itself relies on.
    pub fn named(name: &str) -> Routine {
        Routine::find(name).unwrap_or_else(|| panic!("there is no routine {name}"))
    }

    /// A program that calls it may draw from a Mersenne Twister, which no vector holds and which cannot jump ahead.
    pub fn twister() -> Routine {
        Routine::named("r_seed_twister")
    }

    /// Whether a generator is handed the call's table of streams.
    pub fn takes_streams(self) -> bool {
        self.definition().signature.iter().flatten().any(|part| part.contains("const uint *table"))
    }

    fn definition(self) -> &'static Definition {
        &LIBRARY.definitions.all[self.index()]
    }

    pub fn name(self) -> &'static str {
        &self.definition().name
    }

    pub fn parameters(self) -> &'static [Scalar] {
        &LIBRARY.scalars[self.index()].1
    }

    /// Whether it works in double precision, where others take the kernel's own `real`.
    pub fn takes_doubles(self) -> bool {
        self.definition().signature.iter().flatten().any(|part| mentions_doubles(part))
    }

    /// Whether it may give NA for numbers, which means that only R can tell its value.
    pub fn may_leave_to_r(self) -> bool {
        identifiers(&link(self.name(), &|_| None)).any(|word| word == "LEFT_TO_R")
    }

    pub fn result(self) -> Scalar {
        LIBRARY.scalars[self.index()].0
    }
}
