//! Compiles the routines as C++ for the built-in engine, once for each width of vector that a processor may have.

#[path = "src/routines/definitions.rs"]
mod definitions;

use definitions::{Definition, Definitions, OF_THE_SYSTEM, identifiers, own_elementary};
use std::path::{Path, PathBuf};
use std::{env, fs};

const AVX2: &[&str] = &["-mavx2", "-mfma", "-mbmi2"];
const AVX512: &[&str] = &["-mavx2", "-mfma", "-mbmi2", "-mavx512f", "-mavx512dq", "-mavx512vl"];
/// Of a routine's source, with all that it uses.
const MOST_INLINED_BYTES: usize = 1600;

fn main() {
    println!("cargo::rerun-if-changed=routines");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let mut definitions = Definitions::default();
    read(Path::new("routines"), &mut definitions);
    let (source, names) = translation(&definitions);
    fs::write(out.join("routines.cpp"), source).expect("the build folder can be written");

    let is_x86 = env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|it| it == "x86_64");
    let widths: &[(u32, &[&str])] = if is_x86 { &[(2, &[]), (4, AVX2), (8, AVX512)] } else { &[(2, &[])] };
    let (mut tables, mut arms) = (String::new(), String::new());
    for &(lanes, flags) in widths {
        compile(&out.join("routines.cpp"), lanes, flags);
        tables += &format!("safe static GPUAPPLY_ROUTINES_{lanes}: [usize; NAMES.len()];");
        arms += &format!("{lanes} => &GPUAPPLY_ROUTINES_{lanes},");
    }
    let count = names.len();
    let rust = format!(
        "const NAMES: [&str; {count}] = {names:?};
         fn addresses(lanes: u32) -> &'static [usize] {{
             unsafe extern \"C\" {{ {tables} }}
             match lanes {{ {arms} _ => unreachable!(\"no such processor\") }}
         }}"
    );
    fs::write(out.join("routines.rs"), rust).expect("the build folder can be written");
}

fn read(folder: &Path, definitions: &mut Definitions) {
    let mut paths: Vec<_> = fs::read_dir(folder).expect("it exists").map(|it| it.expect("it is read").path()).collect();
    paths.sort();
    for path in paths.iter().filter(|path| !path.ends_with("opencl")) {
        if path.is_dir() {
            read(path, definitions);
        } else if path.extension().is_some_and(|it| it == "cl") {
            definitions.add_file(path, &fs::read_to_string(path).expect("it is text"));
        }
    }
}

/// Whether generated code can call it: it takes and gives nothing but numbers, vectors and pointers.
fn is_callable(definition: &Definition, definitions: &Definitions) -> bool {
    let is_plain =
        |part: &str| part.contains('*') || identifiers(part).next().is_none_or(|ty| definitions.find(ty).is_none());
    definition
        .signature
        .as_ref()
        .is_some_and(|[result, parameters]| is_plain(result) && parameters.split(',').all(is_plain))
}

/// A call makes its caller store all its vectors, which costs more than a short routine does.
fn with_inlining(definitions: &Definitions) -> Definitions {
    let mut marked = definitions.clone();
    for definition in marked.all.iter_mut().filter(|it| it.signature.is_some() && !it.text.starts_with("__attribute__"))
    {
        if definitions.link(&definition.name, &own_elementary).len() <= MOST_INLINED_BYTES {
            definition.text.insert_str(0, "INLINE ");
        }
    }
    marked
}

/// The source, and the names in its table of addresses.
fn translation(definitions: &Definitions) -> (String, Vec<String>) {
    let callable: Vec<_> = definitions.all.iter().filter(|it| is_callable(it, definitions)).collect();
    let takes_reals =
        |it: &&&Definition| it.signature.iter().flatten().flat_map(|it| identifiers(it)).any(|it| it == "real");
    let names = |list: Vec<&Definition>| list.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
    let (all, single) = (names(callable.clone()), names(callable.iter().filter(takes_reals).copied().collect()));
    let inlining = with_inlining(definitions);
    let linked = |names: &[String]| {
        let text = inlining
            .link(&names.join(" "), &own_elementary)
            .replace("_Pragma(\"unroll\")", "_Pragma(\"GCC unroll 32\")");
        ["double8", "long8", "int8", "uint8"]
            .iter()
            .fold(text, |text, ty| text.replace(&format!("({ty})("), &format!("filled<{ty}>(")))
    };
    let (in_double, in_single) = (linked(&all), linked(&single));
    let mut names: Vec<_> = all.into_iter().chain(single.iter().map(|name| format!("single::{name}"))).collect();
    names.extend(OF_THE_SYSTEM.map(String::from));
    names.sort();
    let table: String = names.iter().map(|name| format!("  ADDRESS({name}),\n")).collect();
    let source = format!(
        "#include \"prelude.h\"\nnamespace {{\ntypedef double real;\n{in_double}\
         namespace single {{\ntypedef float real;\n{in_single}}}\n}}\n\
         extern \"C\" void *const TABLE[] = {{\n{table}}};\n"
    );
    (source, names)
}

fn compile(source: &Path, lanes: u32, flags: &[&str]) {
    let mut build = cc::Build::new();
    build.cpp(true).cpp_link_stdlib(None).std("c++17").opt_level(2).debug(false).warnings(false);
    // Arithmetic rounds as it is written, and a double may be read as one lane of a vector.
    let always = ["-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing", "-fno-exceptions", "-Wno-psabi"];
    build.flags(always).flags(flags);
    if env::var_os("CARGO_CFG_WINDOWS").is_some() && build.get_compiler().is_like_gnu() {
        // With Windows' unwind tables GCC 12 fails on these routines, and nothing unwinds through them.
        build.flag("-fno-asynchronous-unwind-tables");
        // It does not align the stack for wide vectors there.
        build.flags((!flags.is_empty()).then_some("-Wa,-muse-unaligned-vector-move"));
    }
    build.define("LANES", &*lanes.to_string()).define("TABLE", &*format!("GPUAPPLY_ROUTINES_{lanes}"));
    build.include("routines/native").file(source).compile(&format!("routines{lanes}"));
}
