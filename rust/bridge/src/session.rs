//! What lasts from one call to the next.

use crate::fault::Fault;
use crate::functions::{Author, Functions};
use crate::library::Library;
use crate::originals::Originals;
use crate::package::Package;
use crate::r::Object;
use runtime::{PlanCache, Runtime};
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell, RefCell, RefMut};

/// R code that a call runs may call gpuapply again, so nothing but the runtime and the call's plan is borrowed while R runs.
pub struct Session {
    runtime: RefCell<Runtime>,
    pub plans: PlanCache,
    /// The seconds that the built-in engine has spent on each function, by the key of its plans.
    pub spent: RefCell<FxHashMap<u128, f64>>,
    /// That key for the latest call.
    pub last_key: Cell<Option<u128>>,
    pub functions: Functions,
    pub originals: Originals,
    pub package: Package,
    library: OnceCell<Library>,
}

thread_local! {
    /// Never dropped: when the process ends, R and the drivers may be gone already.
    static CURRENT: Cell<Option<&'static Session>> = const { Cell::new(None) };
}

impl Session {
    pub fn start(package: Package) {
        // The runtime outlives a reloaded namespace, since it knows whether this process has used OpenCL.
        let runtime = CURRENT.get().map(|earlier| earlier.runtime.take()).unwrap_or_default();
        CURRENT.set(Some(Box::leak(Box::new(Self {
            runtime: RefCell::new(runtime),
            plans: PlanCache::default(),
            spent: RefCell::default(),
            last_key: Cell::default(),
            functions: Functions::default(),
            originals: Originals::default(),
            package,
            library: OnceCell::new(),
        }))));
    }

    pub fn current() -> &'static Self {
        CURRENT.get().expect("loading the package starts a session")
    }

    pub fn author(&self, function: &Object, alias: Option<&str>) -> Author {
        self.functions.author(&self.package, self.library(), function, alias)
    }

    pub fn library(&self) -> &Library {
        self.library.get_or_init(|| Library::new(&self.package))
    }

    /// R runs during a launch only for a step, for progress or for an interrupt. A call from there is turned away.
    pub fn runtime(&self) -> Result<RefMut<'_, Runtime>, Fault> {
        self.runtime.try_borrow_mut().map_err(|_| Fault::Bug("another call is still using the devices".into()))
    }
}
