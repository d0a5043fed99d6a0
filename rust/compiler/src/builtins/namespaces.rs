//! `package::name`.

use crate::eval::Profiler;
use crate::sites::Eval;
use crate::syntax::{Call, Name};
use crate::value::{Id, Value};

/// R's function for `::`.
pub const EXPORTED: &str = "getExportedValue";

pub fn namespaced(cx: &mut Profiler, call: &Call, frame: Id) -> Eval<Value> {
    let getter = if call.is("::") { EXPORTED } else { ".in_namespace" };
    match call.arguments.iter().filter_map(|argument| argument.value.as_name()).collect::<Vec<_>>().as_slice() {
        [package, name] if matches!(&**package, "base" | "stats" | "utils" | "gpuapply") => {
            require_in_package(cx, getter, package, name, frame)?;
            cx.lookup_global(name, &**package == "gpuapply")
        }
        [package, name] if cx.is_in_library_code(frame) => Ok(Value::Known(format!("{package}::{name}").into())),
        [package, name] => cx.call_host(getter, &[cx.strings([package.clone()]), cx.strings([name.clone()])]),
        _ => cx.fail("`::` takes two names"),
    }
}

/// R's own functions are known by their names alone, so R is asked whether the user has named the right package.
pub fn require_in_package(cx: &mut Profiler, getter: &str, package: &Name, name: &str, frame: Id) -> Eval<()> {
    if cx.is_in_library_code(frame)
        || cx.exists(cx.call_on(getter, [cx.string_object(package), cx.string_object(name)]))
    {
        return Ok(());
    }
    cx.fail(format!("`{name}` is not in the package {package}"))
}
