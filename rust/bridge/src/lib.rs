//! Connects R to the compiler and the runtime: R objects in, data out. This file and
//! `matrix/entry_points.rs` have the entry points, which `src/init.c` registers.

mod buffers;
mod builtins;
mod cache;
mod call;
mod code;
mod devices;
mod entry;
mod explanation;
mod fault;
mod functions;
mod host;
mod interpreter;
mod inventory;
mod launching;
mod library;
mod lifting;
mod matrix;
mod memory;
mod methods;
mod originals;
mod package;
mod packing;
mod placement;
mod progress;
mod r;
mod report;
mod results;
mod scout;
mod session;
mod settings;
mod soonest;
mod stack;
mod steps;
mod values;
mod watch;

use call::Call;
use entry::{entry, read};
use extendr_api::{Robj, extendr};
use r::{Bare, Object, Type};
use session::Session;
use settings::CachePlace;

#[extendr]
fn start_session(package: Robj) -> Robj {
    entry(|| {
        Session::start(read(package));
        Ok(Object::null())
    })
}

/// Waits for users' kernels, and for drivers' builds.
#[extendr]
fn end_session() -> Robj {
    entry(|| {
        runtime::finish_errands();
        memory::settle_all()?;
        Ok(Object::null())
    })
}

#[unsafe(export_name = "wrap__run_job")]
extern "C" fn run_job(job: Bare, function: Bare, items: Bare, settings: Bare, results: Bare) -> Bare {
    entry(|| {
        let call = Call::new(job.into(), &function.into(), read(items), settings.into())?;
        call.run(&results.into())?;
        Ok(Object::null())
    })
}

#[extendr]
fn explain_job(job: Robj, function: Robj, items: Robj, settings: Robj) -> Robj {
    entry(|| Call::new(job.into(), &function.into(), read(items), settings.into())?.explain())
}

#[unsafe(export_name = "wrap__split_values")]
extern "C" fn split_values(values: Bare, width: Bare, kinds: Bare, attributes: Bare, items: Bare) -> Bare {
    entry(|| Ok(values::split(&mut values.into(), read(width), &kinds.into(), &attributes.into(), read(items))))
}

/// The six words of an item's state, from those of the first item. Items count from 1.
#[unsafe(export_name = "wrap__item_state")]
extern "C" fn item_state(first: Bare, item: Bare) -> Bare {
    entry(|| {
        let first = Object::from(first);
        let state =
            compiler::streams::of_item(std::array::from_fn(|k| first.integers()[k] as u32), read::<u64>(item) - 1);
        Ok(Object::from_integers(Type::INTSXP, state.into_iter().map(|word| word as i32)))
    })
}

/// Calls `action`, and gives the name of a variable in or around `environments` that it changed, or `NULL`.
#[unsafe(export_name = "wrap__changed_variable")]
extern "C" fn changed_variable(environments: Bare, action: Bare) -> Bare {
    entry(|| {
        let snapshot = watch::Snapshot::take(Object::from(environments).elements());
        Object::call(&action.into(), &[]).evaluate(&Object::base_namespace());
        Ok(snapshot.first_change().as_deref().into())
    })
}

#[extendr]
fn fingerprint_code(closures: Robj) -> Robj {
    entry(|| Ok(originals::fingerprint(&closures.into()).as_str().into()))
}

#[extendr]
fn builtin_entries() -> Robj {
    entry(|| Ok(builtins::entries()))
}

/// For tests.
#[extendr]
fn check_entries(functions: Robj, classes: Robj) -> Robj {
    entry(|| Ok(builtins::misreading(&functions.into(), &classes.into())))
}

#[extendr]
fn any_foreign_method(methods: Robj) -> Robj {
    entry(|| Ok(Object::written(&!Session::current().package.methods().foreign(&read::<Vec<_>>(methods)).is_empty())))
}

#[extendr]
fn is_like_first(list: Robj) -> Robj {
    entry(|| Ok(packing::is_like_first(&list.into())))
}

#[extendr]
fn attribute_of_each(list: Robj, name: Robj) -> Robj {
    entry(|| Ok(packing::attribute_of_each(&list.into(), &read::<String>(name))))
}

#[extendr]
fn list_devices(settings: Robj) -> Robj {
    entry(|| inventory::devices(Session::current(), &read(settings)))
}

#[extendr]
fn list_cache(place: Robj, clear: Robj) -> Robj {
    entry(|| cache::files(Session::current(), read::<Option<CachePlace>>(place).map(Into::into), read(clear)))
}

/// For tests: what R answers while the job is compiled, as bytes.
#[extendr]
fn record_job(job: Robj, items: Robj) -> Robj {
    entry(|| {
        let mut host = host::RHost::new(Session::current(), job.into(), read(items));
        let notes = stack::with_deep_stack(&mut host, compiler::plan::recording::record);
        Ok(Object::from_bytes(&postcard::to_stdvec(&notes).expect("notes are plain data")))
    })
}

/// For tests: makes the driver call after the next `calls` fail, once. `NULL` takes that back.
#[extendr]
fn fail_driver_call(calls: Robj) -> Robj {
    entry(|| {
        runtime::fail_driver_call_after(read(calls));
        Ok(Object::null())
    })
}

/// For tests: pretends that the system has reset the drivers' devices.
#[extendr]
fn reset_devices() -> Robj {
    entry(|| {
        runtime::reset_devices();
        Ok(Object::null())
    })
}
