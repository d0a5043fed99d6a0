//! Moving bytes within the host, on many threads. One thread copies at a fraction of a GPU link's speed.

use crate::crew::{in_background, with_crew};
use crate::numbers::Blank;
use crate::tuning::{COPY_GRAIN_BYTES, HUGE_PAGE_BYTES, MIN_PARALLEL_COPY_BYTES, MOST_BYTES_BACKED_EARLY, PAGE_BYTES};
use std::mem::MaybeUninit;
use std::ops::Range;

pub(crate) const WORD_BYTES: usize = size_of::<u64>();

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
            return self.gather(offset, to, copy_bytes);
        }
        let copy = |start, grain: &mut Blank| self.gather(offset + start, grain, copy_bytes);
        with_crew(|crew| crew.start(to, COPY_GRAIN_BYTES, copy).finish());
    }

    /// The same on one thread, for bytes that a device will read.
    pub fn stage(&self, offset: usize, to: &mut Blank) {
        self.gather(offset, to, stream_bytes);
    }

    /// Its size in words, unless a run would split one.
    pub fn words(&self) -> Option<usize> {
        self.run.is_multiple_of(WORD_BYTES).then(|| self.bytes() / WORD_BYTES)
    }

    /// The stretches of `span` that make up so many bytes from `offset` on.
    pub fn parts(self, mut offset: usize, bytes: usize) -> impl Iterator<Item = &'a [u8]> {
        let end = offset + bytes;
        std::iter::from_fn(move || {
            (offset < end).then(|| {
                let (run, within) = (offset / self.run, offset % self.run);
                let part = &self.span[run * self.stride + within..][..(end - offset).min(self.run - within)];
                offset += part.len();
                part
            })
        })
    }

    fn gather(&self, offset: usize, mut to: &mut Blank, copy: impl Fn(&[u8], &mut Blank)) {
        for part in self.parts(offset, to.len()) {
            copy(part, to.split_off_mut(..part.len()).expect("the parts add up to it"));
        }
    }
}

/// Asks for the line that lies a page ahead, where the processor would not.
#[cfg(target_arch = "x86_64")]
pub(crate) fn fetch_ahead(line: &[u8]) {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
    // SAFETY: a prefetch may name any address.
    unsafe { _mm_prefetch(line.as_ptr().wrapping_add(PAGE_BYTES).cast(), _MM_HINT_T1) };
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn fetch_ahead(_line: &[u8]) {}

fn copy_bytes(from: &[u8], to: &mut Blank) {
    assert_eq!(from.len(), to.len());
    // SAFETY: the slices have one length, and a mutable slice overlaps no other.
    unsafe { to.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(from.as_ptr(), from.len()) };
}

/// Writes past the caches, which a device is slow to read.
#[cfg(target_arch = "x86_64")]
fn stream_bytes(from: &[u8], to: &mut Blank) {
    use std::arch::x86_64::{__m128i, _mm_loadu_si128, _mm_sfence, _mm_stream_si128};
    const LINE_BYTES: usize = 64;
    assert_eq!(from.len(), to.len());
    let start = to.as_ptr().align_offset(LINE_BYTES).min(to.len());
    let end = to.len() - (to.len() - start) % LINE_BYTES;
    copy_bytes(&from[..start], &mut to[..start]);
    copy_bytes(&from[end..], &mut to[end..]);
    for (from, to) in
        std::iter::zip(from[start..end].chunks_exact(LINE_BYTES), to[start..end].chunks_exact_mut(LINE_BYTES))
    {
        let (source, target) = (from.as_ptr().cast::<__m128i>(), to.as_mut_ptr().cast::<__m128i>());
        fetch_ahead(from);
        for at in 0..LINE_BYTES / size_of::<__m128i>() {
            // SAFETY: the vector lies within the line, the target is aligned, and the fence precedes its next use.
            unsafe { _mm_stream_si128(target.add(at), _mm_loadu_si128(source.add(at))) };
        }
    }
    // SAFETY: every x86-64 processor has it.
    unsafe { _mm_sfence() };
}

#[cfg(not(target_arch = "x86_64"))]
use copy_bytes as stream_bytes;

/// Faults in a fresh result while the device computes it. Each huge page goes to one thread, as several would each
/// clear a page of their own.
pub(crate) fn touch_pages(result: &mut Blank) {
    let touch = |_, part: &mut Blank| part.iter_mut().step_by(PAGE_BYTES).for_each(|byte| _ = byte.write(0));
    if result.len() < MIN_PARALLEL_COPY_BYTES {
        return touch(0, result);
    }
    let (head, aligned) = result.split_at_mut(result.as_ptr().align_offset(HUGE_PAGE_BYTES).min(result.len()));
    with_crew(|crew| {
        let parts = [(aligned, HUGE_PAGE_BYTES), (head, COPY_GRAIN_BYTES)];
        parts.map(|(part, grain)| crew.start(part, grain, touch)).iter().for_each(|task| task.finish());
    });
}

/// Has the system back a fresh result with memory, on other threads, while inputs are sent. No byte of it changes.
pub(crate) fn start_backing(result: Range<usize>) {
    if !cfg!(target_os = "linux") || result.len() < MIN_PARALLEL_COPY_BYTES {
        return;
    }
    let end = result.end.min(result.start + MOST_BYTES_BACKED_EARLY) / PAGE_BYTES * PAGE_BYTES;
    let mut start = result.start.next_multiple_of(PAGE_BYTES);
    while start < end {
        let is_huge = start.is_multiple_of(HUGE_PAGE_BYTES) && start + HUGE_PAGE_BYTES <= end;
        let part = start..end.min((start + 1).next_multiple_of(HUGE_PAGE_BYTES / if is_huge { 1 } else { 4 }));
        start = part.end;
        in_background(move || back(part));
    }
}

#[cfg(target_os = "linux")]
fn back(pages: Range<usize>) {
    // SAFETY: it neither reads nor writes, and fails on what is no longer mapped.
    unsafe { libc::madvise(pages.start as *mut _, pages.len(), libc::MADV_POPULATE_WRITE) };
}

#[cfg(not(target_os = "linux"))]
fn back(_pages: Range<usize>) {}

pub(crate) fn ask_for_huge_pages(result: &mut Blank) {
    advise(result, Advice::HugePages);
}

/// Frees most of the memory of a large slice that will not be read again, before its owner does.
pub fn give_back_pages(spent: &mut [MaybeUninit<u8>]) {
    advise(spent, Advice::NotNeeded);
}

enum Advice {
    HugePages,
    NotNeeded,
}

#[cfg(target_os = "linux")]
fn advise(memory: &mut Blank, advice: Advice) {
    if let Some(aligned) = memory.get_mut(memory.as_ptr().align_offset(HUGE_PAGE_BYTES)..)
        && aligned.len() >= HUGE_PAGE_BYTES
    {
        let bytes = aligned.len() - aligned.len() % HUGE_PAGE_BYTES;
        let advice = match advice {
            Advice::HugePages => libc::MADV_HUGEPAGE,
            Advice::NotNeeded => libc::MADV_DONTNEED,
        };
        // SAFETY: the range is within the slice, which stays mapped, and whose contents may change.
        unsafe { libc::madvise(aligned.as_mut_ptr().cast(), bytes, advice) };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise(_memory: &mut Blank, _advice: Advice) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn staging_keeps_every_byte_at_any_alignment() {
        let bytes: Vec<u8> = (0..1_500_000u32).map(|at| (at % 251) as u8).collect();
        for (run, shift) in [(1, 0), (255, 3), (1000, 8), (300_001, 63)] {
            let source = Source::strided(&bytes, 5, run, run + 7, 4);
            let mut staged = vec![MaybeUninit::new(0); shift + source.bytes() - 1];
            source.stage(1, &mut staged[shift..]);
            // SAFETY: every byte began as 0.
            let staged = staged[shift..].iter().map(|byte| unsafe { byte.assume_init() });
            assert!(staged.eq(bytes[5..].chunks(run + 7).take(4).flat_map(|it| &it[..run]).copied().skip(1)));
        }
    }
}
