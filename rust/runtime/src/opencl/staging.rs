//! Transfers through pinned memory, which a GPU reads and writes several times as fast as any other.
//!
//! Small ones go through a chunk's mailbox, in the kernels' queue, so that a small job needs one wait. Large ones go
//! piece by piece through a ring, in a queue of their own, while the host copies the next piece and kernels run.

use crate::Result;
use crate::copy::Source;
use crate::crew::with_crew;
use crate::numbers::Blank;
use crate::opencl::objects::{Context, Event, Memory, Pinned, Queue};
use crate::tuning::{COPY_GRAIN_BYTES, MAILBOX_BYTES, MIN_STEP_BYTES, PIECE_BYTES, RING_PIECES};
use crate::waiting::Waiter;
use std::collections::VecDeque;
use std::ops::Range;
use std::slice;

const CACHE_LINE_BYTES: usize = 64;
/// A thread that finds no more to do in one piece goes on to the next, rather than wait for the others.
const PIECES_FILLED_AT_ONCE: usize = 2;

pub(crate) struct Mailbox {
    pinned: Pinned,
    used: usize,
}

/// The place in a mailbox that a read will fill.
pub(crate) struct Delivery(Range<usize>);

impl Mailbox {
    pub fn new(context: &Context, queue: &Queue) -> Result<Self> {
        Ok(Self { pinned: context.pin(queue, MAILBOX_BYTES)?, used: 0 })
    }

    /// Gives `None` if there is no room.
    pub fn send(&mut self, queue: &Queue, from: Source, to: &Memory) -> Result<Option<Event>> {
        let Some(place) = self.reserve(from.bytes()) else { return Ok(None) };
        // SAFETY: the place is within the mailbox, and nothing else uses it before `clear`.
        unsafe {
            let start = self.pinned.start.add(place.start);
            from.copy(0, slice::from_raw_parts_mut(start.cast(), place.len()));
            queue.write(to, 0, start, place.len()).map(Some)
        }
    }

    /// Gives `None` if there is no room.
    pub fn order(&mut self, queue: &Queue, from: &Memory, bytes: usize) -> Result<Option<(Delivery, Event)>> {
        let Some(place) = self.reserve(bytes) else { return Ok(None) };
        // SAFETY: the place is within the mailbox, and nothing else uses it before `clear`.
        let event = unsafe { queue.read(from, 0, self.pinned.start.add(place.start), bytes)? };
        Ok(Some((Delivery(place), event)))
    }

    /// # Safety
    /// The delivery must be this mailbox's, and its read must have ended well.
    pub unsafe fn open(&self, Delivery(place): &Delivery) -> &[u8] {
        // SAFETY: the read has set these bytes.
        unsafe { slice::from_raw_parts(self.pinned.start.add(place.start), place.len()) }
    }

    /// # Safety
    /// Every command that uses the mailbox must have ended.
    pub unsafe fn clear(&mut self) {
        self.used = 0;
    }

    fn reserve(&mut self, bytes: usize) -> Option<Range<usize>> {
        let place = self.used..self.used + bytes;
        (place.end <= MAILBOX_BYTES).then(|| {
            self.used = place.end.next_multiple_of(CACHE_LINE_BYTES);
            place
        })
    }
}

/// Sets the bytes from an offset on.
pub(crate) type Fill<'a> = dyn Fn(usize, &mut Blank) + Sync + 'a;

pub(crate) struct Ring {
    /// Pinning is slow, so pieces are made as they are needed.
    pieces: Vec<Piece>,
    next: usize,
    /// Nothing in it ever waits for a kernel.
    queue: Queue,
}

struct Piece {
    pinned: Pinned,
    last_use: Option<Event>,
}

impl Ring {
    pub fn new(queue: Queue) -> Self {
        Self { pieces: Vec::new(), next: 0, queue }
    }

    /// Returns before the last pieces arrive: see `last_use`. No kernel may be using `to`.
    pub fn upload(
        &mut self,
        context: &Context,
        waiter: &mut Waiter,
        bytes: usize,
        fill: &Fill,
        to: &Memory,
    ) -> Result<()> {
        let (mut steps, mut filling) = (steps(bytes), VecDeque::new());
        with_crew(|crew| {
            loop {
                while filling.len() < PIECES_FILLED_AT_ONCE
                    && let Some(step) = steps.next()
                {
                    let index = self.advance(context)?;
                    let piece = &self.pieces[index];
                    piece.last_use.iter().try_for_each(|event| waiter.wait(event))?;
                    // SAFETY: a step fits a piece. Its last use has ended, and its next will wait for this task.
                    let room = unsafe { slice::from_raw_parts_mut(piece.pinned.start.cast(), step.len()) };
                    let task = crew.start(room, COPY_GRAIN_BYTES, move |start, grain| fill(step.start + start, grain));
                    filling.push_back((index, task, step));
                }
                let Some((index, task, step)) = filling.pop_front() else { return Ok(()) };
                task.finish();
                let piece = &mut self.pieces[index];
                // SAFETY: the task has set these bytes, and the piece's next use will wait for this one.
                piece.last_use = Some(unsafe { self.queue.write(to, step.start, piece.pinned.start, step.len())? });
                self.queue.flush()?;
            }
        })
    }

    /// Hands the first `bytes` of `from` to `receive`, in order and with their offsets. Its kernels have ended.
    pub fn download(
        &mut self,
        context: &Context,
        waiter: &mut Waiter,
        from: &Memory,
        bytes: usize,
        receive: &mut dyn FnMut(usize, &[u8]),
    ) -> Result<()> {
        let mut steps = steps(bytes);
        let mut ordered = VecDeque::new();
        loop {
            while ordered.len() < RING_PIECES
                && let Some(step) = steps.next()
            {
                let index = self.advance(context)?;
                let piece = &mut self.pieces[index];
                // SAFETY: a step fits a piece. The host is done with it, and the queue orders the device's uses.
                piece.last_use = Some(unsafe { self.queue.read(from, step.start, piece.pinned.start, step.len())? });
                self.queue.flush()?;
                ordered.push_back((index, step));
            }
            let Some((index, step)) = ordered.pop_front() else { return Ok(()) };
            let piece = &self.pieces[index];
            piece.last_use.iter().try_for_each(|event| waiter.wait(event))?;
            // SAFETY: the read has set these bytes, and the piece is not used again before `receive` returns.
            receive(step.start, unsafe { slice::from_raw_parts(piece.pinned.start, step.len()) });
        }
    }

    /// Small jobs then need only the first piece.
    pub fn rewind(&mut self) {
        self.next = 0;
    }

    /// The end of the latest transfer.
    pub fn last_use(&self) -> Option<&Event> {
        self.pieces.get((self.next + RING_PIECES - 1) % RING_PIECES)?.last_use.as_ref()
    }

    fn advance(&mut self, context: &Context) -> Result<usize> {
        let index = self.next;
        if index == self.pieces.len() {
            self.pieces.push(Piece { pinned: context.pin(&self.queue, PIECE_BYTES)?, last_use: None });
        }
        self.next = (index + 1) % RING_PIECES;
        Ok(index)
    }
}

/// The first and the last are short, since nothing overlaps with those. No step splits an element.
fn steps(bytes: usize) -> impl Iterator<Item = Range<usize>> {
    let after = move |last: &Range<usize>| {
        let (done, left) = (last.end, bytes - last.end);
        let step = (done / 2).min(left / 3).next_multiple_of(CACHE_LINE_BYTES).clamp(MIN_STEP_BYTES, PIECE_BYTES);
        (left > 0).then(|| done..done + step.min(left))
    };
    std::iter::successors(after(&(0..0)), after)
}
