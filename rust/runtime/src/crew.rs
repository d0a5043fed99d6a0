//! The threads that help with copies. Waking them takes longer than copying a few megabytes does, so they stay awake
//! for a moment after each.

use crate::numbers::Blank;
use crate::tuning::{CREW_STAYS_AWAKE, MAX_COPY_THREADS};
use rayon::{Scope, ThreadPool, ThreadPoolBuilder, Yield};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::thread;
use std::time::Instant;

/// The calling thread works too.
static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let helpers = thread::available_parallelism().ok()?.get().min(MAX_COPY_THREADS) - 1;
    let builder = ThreadPoolBuilder::new().num_threads(helpers).thread_name(|_| "gpuapply-copy".into());
    (helpers > 0).then(|| builder.build().ok())?
});

/// When the helpers may sleep again, as `microseconds` counts.
static BEDTIME: AtomicU64 = AtomicU64::new(0);

/// Starts tasks on memory that stays borrowed for `'a`.
pub(crate) struct Crew<'s, 'a>(Option<(&'s ThreadPool, &'s Scope<'a>)>);

/// Takes a grain, with its offset.
type Work<'a> = dyn Fn(usize, &mut Blank) + Send + Sync + 'a;

/// Grains of memory, each of which goes to the first thread that is free.
pub(crate) struct Task<'a> {
    grains: Vec<Mutex<&'a mut Blank>>,
    grain_bytes: usize,
    work: Box<Work<'a>>,
    next: AtomicUsize,
    busy: AtomicUsize,
}

/// The child of a fork has none of its parent's threads.
fn helpers() -> Option<&'static ThreadPool> {
    static OWNER: LazyLock<u32> = LazyLock::new(std::process::id);
    HELPERS.as_ref().filter(|_| *OWNER == std::process::id())
}

/// For work that nobody waits for, and that may as well be left undone.
pub(crate) fn in_background(work: impl FnOnce() + Send + 'static) {
    if let Some(pool) = helpers() {
        keep_awake(pool);
        pool.spawn(work);
    }
}

/// No helper is at work on its tasks once this returns.
pub(crate) fn with_crew<'a, T>(run: impl FnOnce(&Crew<'_, 'a>) -> T) -> T {
    match helpers() {
        Some(pool) => pool.in_place_scope(|scope| run(&Crew(Some((pool, scope))))),
        None => run(&Crew(None)),
    }
}

impl<'a> Crew<'_, 'a> {
    pub fn start(
        &self,
        all: &'a mut Blank,
        grain_bytes: usize,
        work: impl Fn(usize, &mut Blank) + Send + Sync + 'a,
    ) -> Arc<Task<'a>> {
        let grains = all.chunks_mut(grain_bytes).map(Mutex::new).collect();
        let task = Arc::new(Task { grains, grain_bytes, work: Box::new(work), next: 0.into(), busy: 0.into() });
        if let Some((pool, scope)) = self.0.filter(|_| task.grains.len() > 1) {
            keep_awake(pool);
            for task in std::iter::repeat_n(task.clone(), pool.current_num_threads().min(task.grains.len() - 1)) {
                scope.spawn(move |_| task.work_off());
            }
        }
        task
    }
}

impl Task<'_> {
    /// Helps, and then waits for the last grains without sleeping.
    pub fn finish(&self) {
        self.work_off();
        while self.busy.load(SeqCst) > 0 {
            thread::yield_now();
        }
    }

    fn work_off(&self) {
        let _busy = Busy::enter(&self.busy);
        let claims = std::iter::repeat_with(|| self.next.fetch_add(1, SeqCst));
        for (at, grain) in claims.map_while(|at| Some((at, self.grains.get(at)?))) {
            (self.work)(at * self.grain_bytes, &mut grain.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }
}

/// Counts a thread as busy, until it ends or panics.
struct Busy<'a>(&'a AtomicUsize);

impl<'a> Busy<'a> {
    fn enter(count: &'a AtomicUsize) -> Self {
        count.fetch_add(1, SeqCst);
        Self(count)
    }
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

fn microseconds() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_micros() as u64
}

fn keep_awake(pool: &ThreadPool) {
    let look_for_work = |_: rayon::BroadcastContext| {
        while microseconds() < BEDTIME.load(Relaxed) {
            if rayon::yield_now() == Some(Yield::Idle) {
                thread::yield_now();
            }
        }
    };
    let now = microseconds();
    if BEDTIME.swap(now + CREW_STAYS_AWAKE.as_micros() as u64, Relaxed) <= now {
        // One helper wakes the others, while this thread gets on with the copy.
        pool.spawn(move || rayon::spawn_broadcast(look_for_work));
    }
}
