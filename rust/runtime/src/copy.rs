//! Moving bytes within the host, on many threads. One thread copies at a fraction of a GPU link's speed.

use crate::tuning::{COPY_GRAIN_BYTES, HUGE_PAGE_BYTES, MAX_COPY_THREADS, MIN_PARALLEL_COPY_BYTES, PAGE_BYTES};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

pub(crate) type Blank = [MaybeUninit<u8>];

/// The calling thread works too.
static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let helpers = thread::available_parallelism().ok()?.get().min(MAX_COPY_THREADS) - 1;
    let builder = ThreadPoolBuilder::new().num_threads(helpers).thread_name(|_| "gpuapply-copy".into());
    (helpers > 0).then(|| builder.build().ok())?
});

/// `runs` runs of `run` bytes, which begin `stride` bytes apart in `span`. They travel with no gaps between them.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub span: &'a [u8],
    run: usize,
    stride: usize,
    runs: usize,
}

impl<'a> Source<'a> {
    pub fn whole(span: &'a [u8]) -> Self {
        Self { span, run: span.len(), stride: span.len(), runs: 1 }
    }

    pub fn strided(bytes: &'a [u8], start: usize, run: usize, stride: usize, runs: usize) -> Self {
        let span = if runs == 0 { &[] } else { &bytes[start..][..(runs - 1) * stride + run] };
        if run == stride { Self::whole(span) } else { Self { span, run, stride, runs } }
    }

    pub fn bytes(&self) -> usize {
        self.run * self.runs
    }

    /// Fills `to` with the bytes from `offset` on.
    pub fn copy(&self, offset: usize, to: &mut Blank) {
        if to.len() < MIN_PARALLEL_COPY_BYTES {
            return self.gather(offset, to);
        }
        in_parallel(to, COPY_GRAIN_BYTES, |start, grain| self.gather(offset + start, grain));
    }

    fn gather(&self, mut offset: usize, mut to: &mut Blank) {
        while !to.is_empty() {
            let (run, within) = (offset / self.run, offset % self.run);
            let from = &self.span[run * self.stride + within..][..to.len().min(self.run - within)];
            let (part, rest) = to.split_at_mut(from.len());
            // SAFETY: the slices have one length, and a mutable slice overlaps no other.
            unsafe { part.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(from.as_ptr(), from.len()) };
            (offset, to) = (offset + from.len(), rest);
        }
    }
}

/// Calls `work` on each grain, with its offset.
fn in_parallel(all: &mut Blank, grain: usize, work: impl Fn(usize, &mut Blank) + Sync) {
    let count = all.len().div_ceil(grain);
    let grains = Mutex::new(all.chunks_mut(grain).enumerate());
    let next = || grains.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work_off = || std::iter::from_fn(next).for_each(|(index, part)| work(index * grain, part));
    let Some(pool) = &*HELPERS else { return work_off() };
    let helpers = pool.current_num_threads().min(count.saturating_sub(1));
    let busy = AtomicUsize::new(0);
    pool.in_place_scope(|scope| {
        for _ in 0..helpers {
            scope.spawn(|_| {
                let _busy = Busy::enter(&busy);
                work_off();
            });
        }
        work_off();
        // The scope would sleep, and waking takes longer than the last grains do.
        while busy.load(Ordering::Relaxed) > 0 {
            thread::yield_now();
        }
    });
}

struct Busy<'a>(&'a AtomicUsize);

impl<'a> Busy<'a> {
    fn enter(count: &'a AtomicUsize) -> Self {
        count.fetch_add(1, Ordering::Relaxed);
        Self(count)
    }
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Faults in a fresh result while the device computes it. Each huge page goes to one thread, as several would each
/// clear a page of their own.
pub(crate) fn touch_pages(result: &mut Blank) {
    if result.len() < MIN_PARALLEL_COPY_BYTES {
        return;
    }
    let touch = |part: &mut Blank| part.iter_mut().step_by(PAGE_BYTES).for_each(|byte| _ = byte.write(0));
    let (head, aligned) = result.split_at_mut(result.as_ptr().align_offset(HUGE_PAGE_BYTES).min(result.len()));
    in_parallel(aligned, HUGE_PAGE_BYTES, |_, part| touch(part));
    in_parallel(head, COPY_GRAIN_BYTES, |_, part| touch(part));
}

#[cfg(target_os = "linux")]
pub(crate) fn ask_for_huge_pages(result: &mut Blank) {
    if let Some(aligned) = result.get_mut(result.as_ptr().align_offset(HUGE_PAGE_BYTES)..)
        && aligned.len() >= HUGE_PAGE_BYTES
    {
        let bytes = aligned.len() - aligned.len() % HUGE_PAGE_BYTES;
        // SAFETY: the range is within the slice, and this advice changes no contents.
        unsafe { libc::madvise(aligned.as_mut_ptr().cast(), bytes, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn ask_for_huge_pages(_result: &mut Blank) {}
